"""What the user can say about a file to settle how it is read."""

import io
from collections.abc import Iterable
from dataclasses import dataclass
from numbers import Integral, Real
from typing import TypeAlias

from betahat.errors import OptionError, check_choice

Missing: TypeAlias = str | float | Iterable[str | float] | None

_SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": " ", "espacio": " "}


@dataclass(frozen=True)
class ReadOptions:
    """Each is found from the file where it is None. `missing` adds spellings or codes to the usual ones."""

    sheet: str | int | None = None
    separator: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    missing: Missing = None

    def __post_init__(self) -> None:
        if isinstance(self.sheet, bool) or not isinstance(self.sheet, str | Integral | None):
            raise OptionError("files.bad_sheet", value=repr(self.sheet))
        if self.separator is not None:
            object.__setattr__(self, "separator", _separator(self.separator))
        if self.decimal is not None:
            check_choice("decimal", self.decimal, (".", ","))
        if self.encoding is not None:
            _check_encoding(self.encoding)
        if self.missing is not None:
            object.__setattr__(self, "missing", _missing(self.missing))


def _separator(value: str) -> str:
    found = _SEPARATOR_NAMES.get(value, value) if isinstance(value, str) else ""
    if len(found) != 1 or not found.isascii() or found.isalnum() or found in '"\r\n':
        raise OptionError("files.bad_separator", value=repr(value))
    return found


def _check_encoding(value: str) -> None:
    try:
        io.TextIOWrapper(io.BytesIO(), encoding=value)
    except (LookupError, TypeError, ValueError) as error:
        raise OptionError("files.bad_encoding", value=repr(value)) from error


def _missing(value: object) -> tuple[object, ...]:
    # A dict would apply its keys to every column, which is not what its author meant.
    several = isinstance(value, Iterable) and not isinstance(value, str | bytes | dict)
    items = tuple(value) if several and isinstance(value, Iterable) else (value,)
    if any(isinstance(item, bool) or not isinstance(item, str | Real) for item in items):
        raise OptionError("files.bad_missing", value=repr(value))
    return items
