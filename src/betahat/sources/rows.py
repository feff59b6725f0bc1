"""A run of rows as NumPy columns: the one form in which every source hands over its data."""

import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from betahat.arrays import Integers, Mask
from betahat.errors import fold

Order: TypeAlias = Literal["text", "number", "declared", "logical"]
LOGICAL_LABELS = ("FALSE", "TRUE")


@dataclass(frozen=True, slots=True)
class Factor:
    """Labels kept as codes.

    `labels` may hold ones that no row uses, and may differ from one run of rows to the next. Only
    for the orders "declared" and "logical" does their sequence mean anything: see `sort_labels`.
    """

    codes: Integers  # (rows,), signed; -1 where missing
    labels: tuple[str, ...]
    order: Order = "text"

    @classmethod
    def logical(cls, truth: Mask, missing: Mask | None = None) -> "Factor":
        """True and false, as R's levels FALSE and TRUE."""
        codes = truth.view(np.int8)
        return cls(
            codes if missing is None else np.where(missing, np.int8(-1), codes), LOGICAL_LABELS, "logical"
        )

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, rows: slice | Integers | Mask) -> "Factor":
        return Factor(self.codes[rows], self.labels, self.order)


# Numbers keep their own dtype (any integer or float), which says how precise they are. NaN is missing.
Column: TypeAlias = NDArray[Any] | Factor


@dataclass(frozen=True, slots=True)
class Rows:
    """Consecutive rows of the input. The arrays may be the user's own: never write to them."""

    columns: Mapping[str, Column]
    size: int
    offset: int = 0  # the position of the first row in the whole input


# Dates are days, and times seconds, since 1970. The dtype says which, so that new rows can be converted.
CLOCKS = {clock: np.dtype(np.float64, metadata={"clock": clock}) for clock in ("dates", "times")}


def clock_of(numbers: NDArray[Any]) -> Literal["dates", "times"] | None:
    """Whether a column of numbers was one of dates, or of times."""
    return numbers.dtype.metadata.get("clock") if numbers.dtype.metadata else None


def sort_labels(labels: Iterable[str], order: Order) -> list[str]:
    """Labels in the order of their levels. It never depends on the machine's locale."""
    if order == "text":
        return sorted(labels, key=_alphabetical)
    if order == "number":
        return sorted(labels, key=float)
    return list(labels)


def number_label(value: float) -> str:
    """A number as R writes it in a level: up to 15 digits, fixed unless scientific is shorter."""
    if not np.isfinite(value):
        return "Inf" if value > 0 else "-Inf"
    rounded = float(f"{value:.15g}") + 0.0
    fixed = np.format_float_positional(rounded, trim="-")
    scientific = np.format_float_scientific(rounded, trim="-", exp_digits=2)
    return fixed if len(fixed) <= len(scientific) else scientific


def _alphabetical(label: str) -> tuple[str, str]:
    if label.isascii():
        return label.lower(), label
    # The last code point stands in for the tilde, which puts ñ after every n.
    return fold(unicodedata.normalize("NFC", label.casefold()).replace("ñ", "n\U0010ffff")), label
