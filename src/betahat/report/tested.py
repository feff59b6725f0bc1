"""What the layouts of tests and diagnostics share."""

from collections.abc import Iterable, Sequence
from math import isnan

import numpy as np

from betahat.document import Paragraph, Table, Text
from betahat.inference.diagnosis import p_equals
from betahat.language import Language
from betahat.report.digits import alike, p_values

SYMBOLS = {"F": "F", "LR": "χ²", "Chisq": "χ²"}


def cells(language: Language, values: Iterable[float]) -> list[str]:
    """A column of figures, blank where there is none. Rounding noise does not decide its digits."""
    numbers = np.array(list(values), float)
    noise = np.abs(numbers) < 1e-12 * np.abs(numbers[np.isfinite(numbers)]).max(initial=0)
    texts = alike(language, np.where(noise, 0, numbers))
    return ["" if isnan(number) else text for number, text in zip(numbers, texts, strict=True)]


def p_cells(language: Language, values: Iterable[float]) -> list[str]:
    """A column of p-values, blank where there is none."""
    numbers = np.array(list(values), float)
    return ["" if isnan(p) else text for p, text in zip(numbers, p_values(language, numbers), strict=True)]


def by_columns(columns: Sequence[tuple[str, Sequence[Text]]], notes: Sequence[Text] = ()) -> Table:
    """A table from its headers and columns."""
    rows = list(zip(*(column for _, column in columns), strict=True))
    return Table([header for header, _ in columns], rows, notes=notes)


def result_line(
    language: Language, test: str, statistic: float, df: int, df_residual: float, p_value: float
) -> Paragraph:
    """An F or chi-squared test as a sentence."""
    key, p = "testing.f_result" if test == "F" else "testing.chi_result", p_equals(language, p_value)
    return Paragraph(language(key, statistic=statistic, df=df, count=df, df_residual=df_residual, p=p))
