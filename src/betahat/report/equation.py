"""The fitted equation."""

from numbers import Integral

import numpy as np

from betahat.document import Document, Equation, Math, Number, Shown, linear_combination, maths
from betahat.document.tables import plain
from betahat.engine.fit import Fit
from betahat.errors import OptionError
from betahat.language import Language

_FEWEST_DIGITS, _MOST_DIGITS = 4, 17
_LEFT_SIDES = {
    "identity": "#mean",
    "logit": r"\operatorname{logit}(#mean)",
    "probit": r"\Phi^{-1}(#mean)",
    "cloglog": r"\ln(-\ln(1 - #mean))",
    "log": r"\ln(#mean)",
    "inverse": "1 / #mean",
    "sqrt": r"\sqrt{#mean}",
}


def shown_equation(fit: Fit, language: Language, digits: int | None, decimals: int | None) -> Shown:
    """The equation on one line, which a notebook typesets."""
    for option, value, least in (("digits", digits, 1), ("decimals", decimals, 0)):
        if value is not None and not (isinstance(value, Integral) and least <= value <= _MOST_DIGITS):
            raise OptionError(
                "printout.bad_digits", option=option, least=least, most=_MOST_DIGITS, value=repr(value)
            )
    math = fitted_equation(fit, language, digits=digits, decimals=decimals)
    return Shown(Document("", language, [Equation(math)]), plain(math))


def fitted_equation(
    fit: Fit,
    language: Language,
    *,
    digits: int | None = None,
    decimals: int | None = None,
    most: int | None = None,
) -> Math:
    """The link of the mean as a sum of at most `most` terms. Aliased columns are left out."""
    schema, digits = fit.schema, digits or usable_digits(fit)
    kept = np.setdiff1d(np.arange(len(schema.names)), fit.aliasing.columns)

    def written(value: float) -> Number:
        if np.isinf(value):
            return Number("∞" if value > 0 else "-∞")
        return Number(language.number(value, digits) if decimals is None else language.fixed(value, decimals))

    terms = [
        (written(fit.estimates[j]), None if schema.term_of[j] < 0 else schema.names[j]) for j in kept[:most]
    ]
    right = linear_combination(language, terms)
    if len(kept) > len(terms):
        right = maths(language, r"#right + \cdots", right=right)
    for offset in schema.formula.offsets:
        right = maths(language, "#right + #offset", right=right, offset=offset.label)
    left = maths(language, _LEFT_SIDES[fit.family.link.name], mean=_mean(fit, language))
    return maths(language, "#left = #right", left=left, right=right)


def usable_digits(fit: Fit) -> int:
    """The significant digits at which rounding barely moves a typical prediction, though its terms cancel."""
    finite = np.isfinite(fit.estimates)
    estimates, centres = fit.estimates[finite], np.abs(fit.basis.centres[finite])
    size = abs(fit.totals.outcome / fit.totals.weight)
    if fit.family.is_linear:
        allowed = np.fmax(0.02 * np.sqrt(fit.dispersion * fit.totals.rows / fit.totals.weight), 1e-9 * size)
    else:
        scale = {"identity": size, "sqrt": size**0.5, "inverse": 1 / (size or 1)}.get(fit.family.link.name, 1)
        allowed = 0.005 * scale
    if fit.schema.formula.intercept and finite[0]:
        centres[0] = 1
    for digits in range(_FEWEST_DIGITS, _MOST_DIGITS):
        rounded = np.array([float(f"{value:.{digits}g}") for value in estimates])
        if np.abs(rounded - estimates) @ centres <= allowed:
            return digits
    return _MOST_DIGITS


def _mean(fit: Fit, language: Language) -> Math:
    if fit.family.is_binomial:
        return maths(language, r"\hat\pi")
    if fit.schema.formula.response[0].name is None:  # ŷ would pass for the untransformed outcome
        return maths(language, r"\hat{E}[#name]", name=fit.schema.outcome.label)
    return maths(language, r"\hat y")
