"""How well a linear model fits: residuals, sums of squares, R², the error variance and F."""

import numpy as np

from betahat.document import Math, Text
from betahat.engine.fit import Fit
from betahat.explain.numbers.digits import FINAL, MOST, USUAL, Figures, Numbers, needed
from betahat.explain.numbers.residuals import Residuals
from betahat.explain.numbers.rows import FirstRows
from betahat.explain.wording.data import data_digits, row_numbers, row_sum, weighted_terms
from betahat.explain.wording.page import Page
from betahat.inference.statistics import model_statistics

_RESIDUAL, _EXPLAINED, _TOTAL = (rf"{{#ss}}_{{\text{{{part}}}}}" for part in ("res", "reg", "tot"))


def write_residuals(page: Page, fit: Fit, rows: FirstRows, estimates: Numbers, found: Residuals) -> None:
    number = int(rows.positions[0]) + 1
    observed, fitted, residual = (
        page.number(v[0], MOST) for v in (found.observed, found.fitted, found.residuals)
    )
    page.step("handout.fitted_values")
    page.say("worked_linear.residuals", row=number)
    page.equation(
        r"\hat y_{#i} &= #terms \\ &= #fitted \\ e_{#i} &= y_{#i} - \hat y_{#i} = #y - #fitted = #residual",
        i=number,
        terms=row_sum(page, fit, rows, Figures(estimates, found.operand_digits)),
        y=observed,
        fitted=fitted,
        residual=residual,
    )
    columns: list[tuple[Text, list[str]]] = [row_numbers(page, rows)]
    if rows.weights is not None:
        columns.append((page.maths("w"), page.cells(rows.weights, data_digits(rows.weights, 2 * USUAL))))
    for header, values in (
        ("y", found.observed),
        (r"\hat y", found.fitted),
        (r"e = y - \hat y", found.residuals),
    ):
        columns.append((page.maths(header), page.cells(values, MOST)))
    page.table(columns, more=not rows.complete)


def write_squares(page: Page, fit: Fit, rows: FirstRows, found: Residuals) -> None:
    centred, weight = fit.schema.formula.intercept, "" if rows.weights is None else "w_i"
    page.step("worked_linear.squares_title")
    sentences = [page.text("worked_linear.squares" if centred else "worked_linear.squares_uncentred")]
    if centred and rows.offset is None:
        key = "worked_linear.mean" if rows.weights is None else "worked_linear.mean_weighted"
        sentences.append(page.text(key, mean=page.number(fit.totals.outcome / fit.totals.weight, 8)))
    if rows.offset is not None:
        sentences.append(page.text("worked_linear.squares_offset"))
    page.paragraph(sentences)
    terms = " = #terms" * (found.add_up or not rows.complete)
    squares = weighted_terms(page, rows, "#a^2", [Figures(found.residuals, MOST)], 2 * USUAL)
    page.lines(
        _total_squares(page, fit, rows),
        page.maths(
            rf"{_RESIDUAL} = \sum {weight} e_i^2 {terms} = #total",
            terms=page.series(squares, not rows.complete),
            total=page.number(fit.deviance),
        ),
        page.line(
            f"{_EXPLAINED} = {_TOTAL} - {_RESIDUAL}",
            "#a - #b",
            np.subtract,
            a=fit.null_deviance,
            b=fit.deviance,
        ),
    )
    if fit.null_deviance:
        _write_r_squared(page, fit)


def _write_r_squared(page: Page, fit: Fit) -> None:
    centred = fit.schema.formula.intercept
    null_df = "n - 1" if centred else "n"
    page.say("worked_linear.r_squared" if centred else "worked_linear.r_squared_uncentred")
    share = rf"R^2 = \frac{{{_EXPLAINED}}}{{{_TOTAL}}}"
    lines = [page.line(share, r"\frac{#a}{#b}", np.divide, FINAL, a=fit.explained, b=fit.null_deviance)]
    if fit.df_residual > 0:
        lines.append(
            page.line(
                rf"R^2_{{\text{{#adjusted}}}} = 1 - (1 - R^2) \cdot \frac{{{null_df}}}{{n - p}}",
                r"1 - (1 - #r) \cdot \frac{#a}{#b}",
                lambda r, a, b: 1 - (1 - r) * a / b,
                FINAL,
                r=fit.explained / fit.null_deviance,
                a=fit.df_null,
                b=fit.df_residual,
            )
        )
    page.lines(*lines)


def write_variance(page: Page, fit: Fit) -> None:
    page.step("worked_linear.variance_title")
    page.say("worked_linear.variance", rows=fit.totals.rows, rank=fit.rank)
    page.lines(
        page.line(
            rf"\hat\sigma^2 = \frac{{{_RESIDUAL}}}{{n - p}}",
            r"\frac{#a}{#n - #p}",
            lambda a, n, p: a / (n - p),
            a=fit.deviance,
            n=fit.totals.rows,
            p=fit.rank,
        ),
        page.line(r"\hat\sigma", r"\sqrt{#a}", np.sqrt, FINAL, a=fit.dispersion),
    )


def write_f_test(page: Page, fit: Fit) -> None:
    terms = fit.df_null - fit.df_residual
    if not terms:
        return
    page.step("worked_linear.f_title")
    page.say("worked_linear.f" if fit.schema.formula.intercept else "worked_linear.f_uncentred", terms=terms)
    page.lines(
        page.line(
            rf"F = \frac{{{_EXPLAINED} / k}}{{\hat\sigma^2}}",
            r"\frac{#a / #k}{#b}",
            lambda a, k, b: a / k / b,
            FINAL,
            a=fit.explained,
            k=terms,
            b=fit.dispersion,
        )
    )
    p_value = page.p_value(model_statistics(fit)["f_p_value"])
    page.say("worked_linear.f_result", terms=terms, df=fit.df_residual, p=p_value)


def _total_squares(page: Page, fit: Fit, rows: FirstRows) -> Math:
    """The total sum of squares, written out unless an offset hides the outcome."""
    centred, weight = fit.schema.formula.intercept, "" if rows.weights is None else "w_i"
    formula = rf"{_TOTAL} = \sum {weight} " + (r"(y_i - \bar y)^2" if centred else "y_i^2")
    total = Figures(np.array(fit.null_deviance))
    if rows.offset is not None:
        return page.maths(f"{formula} = #total", total=page.number(fit.null_deviance))
    means = np.full(len(rows.y), fit.totals.outcome / fit.totals.weight * centred)
    weights = np.ones(len(rows.y)) if rows.weights is None else rows.weights
    digits = USUAL
    if rows.complete and fit.null_deviance:
        digits = needed(lambda y, mean, w: w @ (y - mean) ** 2, total, rows.y, means, weights)
    columns = [Figures(rows.y, data_digits(rows.y, digits)), Figures(means, digits)]
    terms = weighted_terms(page, rows, "(#a - #b)^2" if centred else "#a^2", columns, digits)
    series = page.series(terms, not rows.complete)
    return page.maths(f"{formula} = #series = #total", series=series, total=page.number(fit.null_deviance))
