"""Standard errors, and each coefficient's t or z test."""

import numpy as np

from betahat.document import Math
from betahat.engine.fit import Fit
from betahat.explain.numbers.digits import FINAL, Figures, needed
from betahat.explain.wording.page import MOST_TERMS, Page, places
from betahat.inference.tails import two_sided


def example_column(fit: Fit) -> int | None:
    """The coefficient to work through: the first after the intercept that has a standard error."""
    usable = np.flatnonzero(np.isfinite(fit.estimates) & (fit.variances > 0))
    return next((int(j) for j in (*usable[usable >= fit.schema.formula.intercept], *usable)), None)


def write_tests(page: Page, fit: Fit, inverse: Math) -> None:
    """`inverse` is the name of the matrix whose diagonal gives the variances."""
    column = example_column(fit)
    if column is None:
        return
    scaled, letter = fit.family.estimates_dispersion, "t" if fit.family.estimates_dispersion else "z"
    dispersion = r"\hat\sigma^2" if fit.family.is_linear else r"\hat\phi"
    errors = np.sqrt(fit.variances * fit.dispersion)
    key = "worked.tests_t" if scaled else "worked.tests_z"
    page.say(key, inverse=inverse, name=fit.schema.names[column], df=fit.df_residual)
    if scaled:
        formula, filled = rf"#se = \sqrt{{{dispersion} \, c_{{jj}}}}", r"\sqrt{#d \cdot #c}"
        error = page.line(
            formula, filled, lambda d, c: np.sqrt(d * c), d=fit.dispersion, c=fit.variances[column]
        )
    else:
        error = page.line(r"#se = \sqrt{c_{jj}}", r"\sqrt{#c}", np.sqrt, c=fit.variances[column])
    ratio = rf"{letter} = \frac{{\hat\beta_j}}{{#se}}"
    page.lines(
        error, page.line(ratio, r"\frac{#b}{#s}", np.divide, FINAL, b=fit.estimates[column], s=errors[column])
    )

    with np.errstate(all="ignore"):
        statistics = fit.estimates / errors
    shown = [j for j in places(len(errors), MOST_TERMS) if j is not None]
    digits = needed(np.divide, Figures(statistics[shown], FINAL), fit.estimates[shown], errors[shown])
    p_values = two_sided(statistics, fit.df_test)
    page.table(
        [
            (page.text("worked.term"), fit.schema.names),
            (page.maths(r"\hat\beta_j"), page.cells(fit.estimates, digits)),
            (page.maths("#se"), page.cells(errors, digits)),
            (page.maths(letter), page.cells(statistics, FINAL)),
            (page.text("judged.p_value"), [page.p_value(p).text for p in p_values]),
        ]
    )
