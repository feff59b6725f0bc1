"""Numbers as people write them: either decimal mark, grouped thousands, a currency or a percent sign.

The patterns are read both by `re` and by polars.
"""

import re
from collections import Counter
from itertools import islice

import polars as pl

_SPACE = "[ \u00a0\u202f\u2009]"
_MINUS = "[-−–]"
_CURRENCY = r"[A-Z]{0,3}\$|[€£¥₡₲]|S/\.?"
_AMBIGUOUS = r"^[^0-9]*[1-9][0-9]{0,2}(?:['’][0-9]{3})*[.,][0-9]{3}[^0-9]*$"
_WITNESSES, _VOTES = 50, 9


def _pattern(mark: str, group: str) -> str:
    grouped = rf"[1-9][0-9]{{0,2}}(?:(?:[{group}'’][0-9]{{3}})+|(?:{_SPACE}[0-9]{{3}})+)"
    digits = rf"(?:(?:{grouped}|[0-9]+)(?:[{mark}][0-9]*)?|[{mark}][0-9]+)(?:[eE][-+]?[0-9]+)?"
    sign = rf"(?:\+|{_MINUS})?"
    return (
        rf"^(?:{sign}(?:(?:{_CURRENCY})\s*)?|(?:{_CURRENCY})\s*{sign})"
        rf"(?P<digits>{digits}|(?i:inf|infinity))\s*(?:%|{_CURRENCY})?$"
    )


_PATTERNS = {".": _pattern(".", ","), ",": _pattern(",", ".")}
_WITH_POINT, _WITH_COMMA = (re.compile(pattern).match for pattern in _PATTERNS.values())


def is_number(cell: str) -> bool:
    """Whether a trimmed cell is a number under either mark."""
    return bool(_WITH_POINT(cell) or _WITH_COMMA(cell))


def marked(cells: pl.Series) -> pl.Series:
    """The cells that hold a point or a comma."""
    return cells.filter(cells.str.contains_any([".", ","]))


def ambiguous(cells: pl.Series) -> pl.Series:
    """Which cells, like `12.000`, may be a different number under each mark."""
    return cells.str.contains(_AMBIGUOUS).fill_null(False)


def shown_mark(cells: pl.Series) -> str | None:
    """The decimal mark that a column's own cells show; None if none does."""
    if (mark := _majority(cells.head(_WITNESSES))) or len(cells) <= _WITNESSES:
        return mark
    cells = marked(cells)
    return _majority(cells.filter(~ambiguous(cells)).head(_WITNESSES)) if len(cells) else None


def _majority(cells: pl.Series) -> str | None:
    trimmed = (cell.strip() for cell in cells.to_list() if cell and not cell.isdigit())
    readings = ((bool(_WITH_POINT(cell)), bool(_WITH_COMMA(cell))) for cell in trimmed)
    votes = Counter(islice(("." if point else "," for point, comma in readings if point != comma), _VOTES))
    return max(votes, key=votes.__getitem__, default=None)


def parse_plain(cells: pl.Series, mark: str) -> pl.Series:
    """Int64 or Float64 from bare digits, a sign, the mark and an exponent; null for any other cell."""
    if mark == ",":
        cells = cells.str.replace(".", "?", literal=True).str.replace(",", ".", literal=True)
    return _narrowest(cells)


def parse(cells: pl.Series, mark: str) -> pl.Series:
    """Int64 or Float64 from trimmed cells in any of the forms; null where a cell is not a number."""
    cell = pl.first()
    digits = cell.str.extract(_PATTERNS[mark], 1).str.replace_all(f"[^0-9A-Za-z+{mark}-]", "")
    digits = digits.str.replace(",", ".", literal=True)
    signed = pl.when(cell.str.contains(f"^[^0-9]*{_MINUS}")).then("-" + digits).otherwise(digits)
    values = _narrowest(cells.to_frame().select(signed).to_series()).alias(cells.name)
    percent = cells.str.ends_with("%")
    return (values / 100).zip_with(percent, values.cast(pl.Float64)) if percent.any() else values


def units(cells: pl.Series) -> pl.Series:
    """The currency or percent sign of each cell; null where it has none."""
    return cells.str.extract(f"(%|{_CURRENCY})")


def _narrowest(cells: pl.Series) -> pl.Series:
    values = cells.cast(pl.Float64, strict=False)
    if len(values) and (values[0] or 0) % 1:
        return values
    whole = cells.cast(pl.Int64, strict=False)
    return whole if whole.null_count() == values.null_count() else values
