"""A model's summary, in R's layout."""

import math

from betahat.document import Block, Code, Document, KeyValues, Paragraph, Table, Text
from betahat.document.phrases import callouts
from betahat.engine.fit import Fit
from betahat.errors import ModelError
from betahat.inference.covariance import Covariance
from betahat.inference.residuals import residual_distribution
from betahat.inference.statistics import model_statistics
from betahat.inference.tails import two_sided
from betahat.inference.wald import wald_statistics
from betahat.language import Language, Message
from betahat.report import digits

_SHARES = (0, 0.25, 0.5, 0.75, 1)
_DEVIANCE_DIGITS = 5
_LONGEST_FORMULA = 600


def summary_document(
    fit: Fit, covariance: Covariance, language: Language, *, residuals: bool = True
) -> Document:
    """Without `residuals`, it makes no pass over the rows."""
    figures, notices = model_statistics(fit), fit.notices + covariance.notices
    closing = _linear_figures if fit.settings.command == "lm" else _deviance_figures
    blocks = [
        KeyValues(_description(fit, language)),
        *callouts((notice for notice in notices if notice.serious), language),
        *(_residual_blocks(fit, language) if residuals else []),
        *_coefficient_blocks(fit, covariance, language),
        *closing(fit, figures, covariance, language),
        *callouts((notice for notice in notices if not notice.serious), language),
    ]
    return Document(model_name(fit, language), language, blocks)


def model_name(fit: Fit, language: Language) -> str:
    """The kind of model, as a title."""
    if fit.settings.command == "lm":
        return language("printout.linear")
    if fit.family.is_logistic:
        return language("printout.firth" if fit.settings.method == "firth" else "printout.logistic")
    return language("printout.generalised")


def formula_text(fit: Fit) -> Code:
    """The formula, cut short if it would fill a page."""
    text = " ".join(fit.schema.formula.text.splitlines())
    return Code(text if len(text) <= _LONGEST_FORMULA else text[:_LONGEST_FORMULA] + " …")


def event_of(fit: Fit) -> Message | str:
    """What a binomial model gives the probability of, such as "y = 1"."""
    outcome, response = fit.schema.outcome, fit.schema.formula.response
    if outcome.classes:
        return Message("printout.equals", name=outcome.label, value=outcome.classes.event)
    return response[0].name or response[0].label


def _description(fit: Fit, language: Language) -> list[tuple[Text, Text]]:
    outcome, family = fit.schema.outcome, fit.family
    pairs: dict[str, Text] = {"printout.formula": formula_text(fit)}
    if fit.settings.command == "glm":
        pairs["printout.family"] = language("printout.with_link", family=family.name, link=family.link.name)
    if family.is_binomial:
        against = Message("printout.against", other=outcome.classes.other) if outcome.classes else ""
        pairs["printout.event"] = language.word(event_of(fit)) + language.word(against)
    if references := _references(fit):
        pairs["printout.references"] = "; ".join(map(language.word, references))
    if outcome.weights:
        pairs["printout.weights"] = outcome.weights.name or outcome.weights.label
    pairs["printout.rows"] = language.integer(fit.totals.rows)
    return [(language(key), value) for key, value in pairs.items()]


def _references(fit: Fit) -> list[Message]:
    """The first level of each factor, unless it has coefficients of its own wherever it appears."""
    schema, contrasted = fit.schema, set()
    for strand in schema.strands:
        stride = 1
        for index in strand.factors:
            count = len(schema.variables[index].levels or ())
            if all(j < 0 for cell, j in enumerate(strand.columns) if cell // stride % count == 0):
                contrasted.add(index)
            stride *= count
    return [
        Message("printout.equals", name=variable.expr.name or variable.expr.label, value=variable.levels[0])
        for index, variable in enumerate(schema.variables)
        if variable.levels and index in contrasted
    ]


def _residual_blocks(fit: Fit, language: Language) -> list[Block]:
    try:
        residuals = residual_distribution(fit)
    except ModelError:  # the rows are gone, or have changed
        return []
    if fit.settings.command == "glm":
        caption = language("printout.deviance_residuals")
    else:
        caption = language(
            "printout.weighted_residuals" if fit.schema.outcome.weights else "printout.residuals"
        )
    headers = language("printout.quartiles").split()
    error = residuals.quantile_error(_SHARES) * 1.0005  # four digits are shown, and must not round it down
    notes = [language("printout.binned_quartiles", error=error)] if error else []
    row = digits.quartiles(language, residuals.quantile(_SHARES))
    return [Table(headers, [row], caption, notes, align="r" * len(_SHARES))]


def _coefficient_blocks(fit: Fit, covariance: Covariance, language: Language) -> list[Block]:
    if not fit.schema.names:
        return [Paragraph(language("printout.no_coefficients"))]
    statistic = wald_statistics(fit, covariance)
    p_values = two_sided(statistic, covariance.df)
    letter = "z" if math.isinf(covariance.df) else "t"
    headers = [
        "",
        language("printout.estimate"),
        language("printout.std_error"),
        language("printout.statistic", letter=letter),
        f"Pr(>|{letter}|)",
    ]
    columns = [
        list(fit.schema.names),
        *digits.estimates_and_errors(language, fit.estimates, covariance.std_errors),
        digits.statistics(language, statistic),
        digits.p_values(language, p_values),
    ]
    notes = []
    if any(marks := [digits.stars(p) for p in p_values]):
        headers.append("")
        columns.append(marks)
        notes.append(language("printout.legend", a=0.001, b=0.01, c=0.05, d=0.1))
    if covariance.kind != "classical":
        notes.append(language.word(covariance.wording))
    if fit.settings.method == "firth":
        notes.append(language("printout.firth_tests"))
    rows = list(zip(*columns, strict=True))
    return [Table(headers, rows, language("printout.coefficients"), notes, align="lrrrrl"[: len(headers)])]


def _linear_figures(
    fit: Fit, figures: dict[str, float], covariance: Covariance, language: Language
) -> list[Block]:
    shown = {name: digits.figure(language, value) for name, value in figures.items()}
    pairs = [
        (language("printout.sigma"), language("printout.on_df", value=shown["sigma"], count=fit.df_residual))
    ]
    if "f_statistic" in figures:
        label = "" if fit.schema.formula.intercept else language("printout.uncentred")
        test = language(
            "printout.f_test",
            value=shown["f_statistic"],
            first=fit.df_null - fit.df_residual,
            second=fit.df_residual,
            p=language.p_value(figures["f_p_value"]),
        )
        pairs += [
            (language("printout.r_squared"), shown["r_squared"] + label),
            (language("printout.adj_r_squared"), shown["adj_r_squared"] + label),
            (language("printout.f" if covariance.kind == "classical" else "printout.classical_f"), test),
        ]
    return [KeyValues(pairs)]


def _deviance_figures(
    fit: Fit, figures: dict[str, float], covariance: Covariance, language: Language
) -> list[Block]:
    null, residual = digits.alike(language, (fit.null_deviance, fit.deviance), _DEVIANCE_DIGITS)
    dispersion = digits.figure(language, fit.dispersion, 7)
    pairs = [
        (language("printout.null_deviance"), language("printout.on_df", value=null, count=fit.df_null)),
        (language("printout.deviance"), language("printout.on_df", value=residual, count=fit.df_residual)),
        ("AIC", digits.figure(language, figures.get("aic", math.nan), _DEVIANCE_DIGITS)),
    ]
    return [
        Paragraph(language("printout.dispersion", family=fit.family.name, value=dispersion)),
        KeyValues(pairs),
        Paragraph(language("printout.iterations", number=figures["iterations"])),
    ]
