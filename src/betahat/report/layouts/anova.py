"""The tests of a model's terms."""

from math import nan

import polars as pl

from betahat.document import Document, Text
from betahat.inference.anova import TermTests
from betahat.language import Language
from betahat.report.tested import SYMBOLS, by_columns, cells, p_cells

_DECIMALS = 4  # of a statistic, as R prints it


def lay_out(result: TermTests, language: Language) -> Document:
    """A linear model's table ends in a row for the residuals, as R's does."""
    fit, table = result.fit, result.table()
    if fit.family.is_linear:
        residuals = language("testing.residuals"), fit.df_residual, fit.deviance, fit.dispersion, nan, nan
        table = pl.concat([table, pl.DataFrame([residuals], table.schema, orient="row")])
        sizes = ["df", "sum_sq", "mean_sq"]
    else:
        sizes = ["df", "deviance", *(["df_residual", "residual_deviance"] * (result.kind == "sequential"))]
    columns: list[tuple[str, list[str]]] = [(language("testing.term"), table["term"].to_list())]
    for name in sizes:
        texts = list(map(language.integer, table[name])) if "df" in name else cells(language, table[name])
        columns.append((language(f"testing.{name}"), texts))
    if fit.family.estimates_dispersion:  # otherwise the statistic is the deviance itself
        columns.append((SYMBOLS[result.test], cells(language, table["statistic"].round(_DECIMALS))))
    columns.append((language("testing.p_value"), p_cells(language, table["p_value"])))
    notes: list[Text] = [language(f"testing.{result.kind}")]
    if fit.settings.method == "firth":
        notes.append(language("testing.penalised"))
    title = language("testing.anova_title" if fit.family.is_linear else "testing.deviance_title")
    return Document(title, language, [by_columns(columns, notes)])
