"""Columns of numbers with the digits that R prints, and ratios with the digits that tell them from 1."""

import math
from collections.abc import Iterable

import numpy as np

from betahat.arrays import Floats
from betahat.language import Language

_DIGITS = 4
_TEST_DIGITS = 3
_EPSILON = float(np.finfo(float).eps)
_STARS = ((0.001, "***"), (0.01, "**"), (0.05, "*"), (0.1, "."))


def alike(language: Language, numbers: Iterable[float], digits: int = _DIGITS) -> list[str]:
    """One notation for all, the narrower of fixed and scientific, with `digits` significant digits."""
    values = [float(number) for number in numbers]
    needs = [(*_shortest(value, digits), value < 0) for value in values if math.isfinite(value)] or [
        (1, 0, False)
    ]
    decimals = max(0, *(count - exponent - 1 for count, exponent, _ in needs))
    mantissa = max(count for count, _, _ in needs) - 1
    fixed = max(max(exponent, 0) + 1 + sign for _, exponent, sign in needs) + decimals + (decimals > 0)
    scientific = any(sign for _, _, sign in needs) + len("1e+00") + mantissa + (mantissa > 0)
    spec = f".{decimals}f" if fixed <= scientific else f".{mantissa}e"
    return [language.format(value, spec) for value in values]


def figure(language: Language, value: float, digits: int = _DIGITS) -> str:
    """One number on its own."""
    return alike(language, [value], digits)[0]


def estimates_and_errors(
    language: Language, estimates: Floats, errors: Floats
) -> tuple[list[str], list[str]]:
    """Both columns, to the decimals that the smallest among them needs."""
    values = np.concatenate((estimates, errors))
    texts = alike(language, _rounded(values, max(_DIGITS - 1 - math.floor(_sizes(values).min()), 1)))
    return texts[: len(estimates)], texts[len(estimates) :]


def statistics(language: Language, values: Floats) -> list[str]:
    """A column of z or t values."""
    return alike(language, _rounded(values, _TEST_DIGITS))


def quartiles(language: Language, values: Floats) -> list[str]:
    """Numbers without the decimals that are negligible beside the largest."""
    return alike(language, _rounded(values, max(round(_DIGITS + 1 - _sizes(values).max()), 0)))


def p_values(language: Language, values: Floats) -> list[str]:
    """A column of p-values. The very small ones have a notation of their own, so that the rest stay short."""
    texts = np.where(values < _EPSILON, language.p_value(0), language.number(math.nan)).astype(object)
    for chosen in (values >= 1e-4, (values < 1e-4) & (values >= _EPSILON)):
        texts[chosen] = alike(language, values[chosen], _TEST_DIGITS)
    return list(texts)


def stars(p_value: float) -> str:
    return next((mark for limit, mark in _STARS if p_value <= limit), "")


def ratios(language: Language, *values: float, digits: int = _DIGITS) -> list[str]:
    """A ratio and its limits. If all are near 1 they get more digits: 1.0002009, never 1.000."""
    away = max((abs(value - 1) for value in values if math.isfinite(value)), default=0)
    if not 0 < away < 0.1:
        return [_in_full(language, value, digits) for value in values]
    return [language.fixed(value, min(digits - 1 - math.floor(math.log10(away)), 15)) for value in values]


def _in_full(language: Language, value: float, digits: int) -> str:
    """With its trailing zeros, so that a limit of 2.00 does not pass for exactly 2."""
    if 1e-3 <= value < 10 ** (digits - 1) - 0.5:
        return language.format(value, f"#.{digits}g")
    return language.format(value, f".{digits}g") if value >= 1e7 else language.number(value, digits)


def _shortest(value: float, digits: int) -> tuple[int, int]:
    """How many of its first `digits` digits a number needs, and its power of ten."""
    mantissa, exponent = f"{abs(value):.{digits - 1}e}".split("e")
    return max(len(mantissa.replace(".", "").rstrip("0")), 1), int(exponent)


def _sizes(values: Floats) -> Floats:
    """The logarithms of the sizes of the numbers that have one."""
    sizes = np.abs(values[np.isfinite(values) & (values != 0)])
    return np.log10(sizes) if len(sizes) else np.zeros(1)


def _rounded(values: Floats, decimals: int) -> list[float]:
    return [round(value, decimals) for value in values.tolist()]
