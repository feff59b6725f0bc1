"""A Wald test of linear combinations."""

from betahat.document import Document
from betahat.document.phrases import callouts, level_text
from betahat.inference.hypothesis import WaldTest, written
from betahat.language import Language
from betahat.report.tested import by_columns, cells, p_cells, result_line


def lay_out(result: WaldTest, language: Language) -> Document:
    table = result.table
    equations = [
        f"{written(weights, result.names, language)} = {language.format(value, '.10g')}"
        for weights, value in zip(result.weights, table["value"], strict=True)
    ]
    figures = ("estimate", "std_error", "lower", "upper")
    columns = [
        (language("testing.hypothesis"), equations),
        *((language(f"testing.{name}"), cells(language, table[name])) for name in figures),
        (language("testing.p_value"), p_cells(language, table["p_value"])),
    ]
    notes = [
        language("testing.wald_note", level=level_text(language, result.level)),
        language.word(result.errors),
    ]
    joint = result_line(
        language, result.test, result.statistic, result.df, result.df_residual, result.p_value
    )
    blocks = [by_columns(columns, notes), joint, *callouts(result.notices, language)]
    return Document(language("testing.wald_title"), language, blocks)
