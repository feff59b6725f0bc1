"""What a generalised linear model's coefficients say: intervals, odds ratios and one prediction."""

import numpy as np

from betahat.document import Text
from betahat.document.phrases import level_text, separated
from betahat.engine.fit import Fit
from betahat.explain.numbers.digits import USUAL, Figures, needed
from betahat.explain.numbers.estimates import linear_predictor
from betahat.explain.numbers.exact import zeroed
from betahat.explain.numbers.rows import FirstRows
from betahat.explain.wording.data import data_digits, estimated_names, row_numbers, row_sum
from betahat.explain.wording.likelihood import LINKS, is_logit
from betahat.explain.wording.page import Page
from betahat.explain.wording.significance import example_column
from betahat.inference.intervals import Intervals
from betahat.inference.tails import critical_value
from betahat.inference.units import readable_units

_MOST_VALUES = 6


def write_intervals(page: Page, fit: Fit, limits: Intervals, column: int, too_slow: bool) -> None:
    """`too_slow` says that Wald's intervals stand in for profile ones."""
    name, level = fit.schema.names[column], level_text(page.language, limits.level)
    critical = critical_value(limits.level, limits.covariance.df)
    letter = "t" if np.isfinite(limits.covariance.df) else "z"
    page.step("handout.intervals")
    if limits.method in ("profile", "spline"):
        firth, scaled = fit.settings.method == "firth", fit.family.estimates_dispersion
        page.say(
            "worked_glm.profile_firth" if firth else "worked_glm.profile",
            level=level,
            letter=page.maths(letter),
        )
        d, phi = "D^*" if firth else "D", r"\hat\phi \," * scaled
        page.lines(
            page.line(
                rf"{d}(b) = {d} + {phi} {letter}^2",
                r"#d + #f \cdot #c^2" if scaled else "#d + #c^2",
                lambda d, f, c: d + f * c**2,
                d=fit.trace[-1].deviance if firth else fit.deviance,
                f=fit.dispersion,
                c=critical,
            )
        )
        interval = page.interval(limits.lower[column], limits.upper[column])
        sentences = [page.text("worked_glm.profile_limits", name=name, interval=interval)]
        if fit.separation is not None:
            sentences.append(page.text("worked_glm.profile_separated"))
        elif not firth:
            sentences.append(
                page.text("worked_glm.solved" if limits.method == "profile" else "worked_glm.spline")
            )
        page.paragraph(sentences)
        return
    sentences = [page.text("worked_glm.wald", level=level, name=name, letter=page.maths(letter))]
    if limits.covariance.kind != "classical":
        sentences.append(page.text("worked_glm.robust", kind=limits.covariance.kind))
    page.paragraph(sentences)
    values = {"b": fit.estimates[column], "c": critical, "s": limits.covariance.std_errors[column]}
    page.lines(
        page.line(
            rf"\hat\beta_j - {letter} \cdot #se", r"#b - #c \cdot #s", lambda b, c, s: b - c * s, **values
        ),
        page.line(
            rf"\hat\beta_j + {letter} \cdot #se", r"#b + #c \cdot #s", lambda b, c, s: b + c * s, **values
        ),
    )
    if too_slow:
        page.note("worked_glm.profile_skipped")


def write_limits(page: Page, fit: Fit, limits: Intervals, exponentiate: bool = False) -> None:
    """The table of all intervals, or of e to each."""
    with np.errstate(over="ignore"):
        parts = [np.exp(x) if exponentiate else x for x in (fit.estimates, limits.lower, limits.upper)]
    headers: list[Text] = [page.maths("#odds_ratio" if exponentiate else r"\hat\beta_j")]
    headers += [page.text("worked_glm.lower"), page.text("worked_glm.upper")]
    cells = [page.cells(part, USUAL + exponentiate) for part in parts]
    page.table([(page.text("worked.term"), fit.schema.names), *zip(headers, cells, strict=True)])


def write_odds_ratios(page: Page, fit: Fit, limits: Intervals, table: bool) -> None:
    column = example_column(fit)
    if column is None or column < fit.schema.formula.intercept:
        return
    name, estimate = fit.schema.names[column], fit.estimates[column]
    page.step("handout.odds_ratios")
    page.say("worked_glm.ratios", name=name)
    formula = r"#odds_ratio = \frac{e^{\eta + \beta_j}}{e^\eta} = e^{\hat\beta_j}"
    page.lines(page.line(formula, "e^{#b}", np.exp, USUAL + 1, b=estimate))
    if (unit := int(readable_units(fit)[column])) > 1:
        page.say("worked_glm.ratios_per", unit=unit, name=name)
        page.lines(
            page.line("#odds_ratio", r"e^{#u \cdot #b}", lambda u, b: np.exp(u * b), u=unit, b=estimate)
        )
    if not table:
        return
    sentences = [page.text("worked_glm.ratios_table")]
    page.paragraph(sentences + [page.text("worked_glm.ratios_intercept")] * fit.schema.formula.intercept)
    write_limits(page, fit, limits, exponentiate=True)


def write_prediction(page: Page, fit: Fit, rows: FirstRows) -> None:
    estimates, x = fit.estimates[fit.basis.columns], rows.x[0, fit.basis.columns]
    offset = 0.0 if rows.offset is None else rows.offset[0]
    total = np.array(x @ estimates + offset)
    eta = Figures(zeroed(total, np.abs(total), np.abs(x) @ np.abs(estimates)))
    digits = needed(lambda x, b, o: x @ b + o, eta, x, estimates, offset)
    named = list(zip(estimated_names(fit), page.cells(x, data_digits(x)), strict=True))[
        fit.schema.formula.intercept :
    ]
    values = [f"{name} = {value}" for name, value in named[:_MOST_VALUES]] + ["…"] * (
        len(named) > _MOST_VALUES
    )
    page.step("worked_glm.prediction_title")
    key = "worked_glm.prediction" if named else "worked_glm.prediction_constant"
    page.say(key, row=int(rows.positions[0]) + 1, values=separated(page.language, values))
    terms, value = row_sum(page, fit, rows, Figures(estimates, digits)), float(eta.values)
    lines = [page.maths(r"\hat\eta = #terms = #eta", terms=terms, eta=page.number(value))]
    if is_logit(fit):
        lines.append(page.line(r"\text{odds} = e^{\hat\eta}", "e^{#eta}", np.exp, eta=value))
    lines.append(page.line(r"\hat{#mu}", LINKS[fit.family.link.name][1], fit.family.mu, eta=value))
    page.lines(*lines)
    if is_logit(fit):
        page.say("worked_glm.three_scales")


def write_predictions(page: Page, fit: Fit, rows: FirstRows) -> None:
    eta = linear_predictor(fit, rows, fit.estimates[fit.basis.columns])
    columns = [row_numbers(page, rows), (page.maths("y"), page.cells(rows.y, data_digits(rows.y)))]
    columns.append((page.maths(r"\hat\eta"), page.cells(eta)))
    if is_logit(fit):
        with np.errstate(over="ignore"):
            columns.append(("odds", page.cells(np.exp(eta))))
    columns.append((page.maths(r"\hat{#mu}"), page.cells(fit.family.mu(eta))))
    page.say("worked_glm.predictions")
    page.table(columns, more=not rows.complete)
