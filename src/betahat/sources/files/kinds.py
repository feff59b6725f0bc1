"""Whether a column of text cells holds numbers, truth values, dates or labels."""

import re
from collections import Counter
from typing import Literal, TypeAlias

from betahat.sources.files.numbers import is_number
from betahat.sources.files.spellings import TRUTH, MissingValues

# "doubtful" is text that holds so many numbers that the user must be told.
Kind: TypeAlias = Literal["number", "logical", "text", "doubtful"]

_BOUND = re.compile(r"[<>≤≥~]=?\s*-?[\d.,]+|\([\d.,]+\)|[\d.,]+-")
_BAND = re.compile(r"(?i)\d+\s*(\+|[oy] m[aá]s|or more|(-|–|a|to)\s*\d+)")
_MEASURE = re.compile(r"([<>≤≥~(]|[A-Z]{3} )?\s*-?\d+([.,]\d+)*\s*\D{0,12}")
_FEW = 10  # distinct values that a column of categories may well have


def kind_of(cells: Counter[str], missing: MissingValues) -> Kind | None:
    """From the counts of a column's tidy cells; None if all are missing.

    A "number" column may have stray cells: reading it then names the first.
    """
    present = {cell: count for cell, count in cells.items() if not missing.in_numbers(cell)}
    if not present:
        return None if all(map(missing.in_text, cells)) else "text"
    if all(cell.lower() in TRUTH for cell in present) or present.keys() == {"T", "F"}:
        return "logical"
    numbers = {cell for cell in present if is_number(cell)}
    others = present.keys() - numbers
    if not others:
        return "number"
    words = {cell for cell in others if not _BOUND.fullmatch(cell)}
    share = sum(present[cell] for cell in words) / sum(present.values())
    if numbers and (share <= 0.5 or len(numbers) > len(words)):
        bands = all(_BAND.fullmatch(cell) and present[cell] > 1 for cell in others) and len(numbers) <= _FEW
        codes = len(words) >= 5 and share > 0.2
        return "doubtful" if bands or codes else "number"
    measures = sum(bool(_MEASURE.fullmatch(cell)) for cell in present)
    return "doubtful" if measures > max(_FEW, len(present) / 2) else "text"
