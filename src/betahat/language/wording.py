"""Sentences from the catalogues, and numbers as each language writes them.

The key "fit.aliased" is the entry `aliased` of `en/fit.toml` and `es/fit.toml`. An entry is a
`str.format` template, or a table of `one` and `other` that the value `count` chooses between.
"""

import math
import tomllib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from numbers import Integral, Real
from pathlib import Path
from typing import Any

from betahat.language.choice import current_code

_LISTED = 8  # a longer list ends in "and 12 more"
_SMALLEST_P_VALUE = 2e-16


@cache
def catalogue(code: str, area: str) -> dict[str, Any]:
    """The entries of one catalogue file."""
    return tomllib.loads((Path(__file__).parent / code / f"{area}.toml").read_text(encoding="utf-8"))


class Message:
    """A sentence that has its values but not yet a language."""

    def __init__(self, key: str, /, **values: Any) -> None:
        self.key = key
        self.values = values

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Message) and (self.key, self.values) == (other.key, other.values)

    def __hash__(self) -> int:
        return hash(self.key)

    def __repr__(self) -> str:
        return f"Message({self.key!r}, **{self.values!r})"


@dataclass(frozen=True)
class Language:
    """A language and a decimal mark. Call it with a key and values to get a sentence."""

    code: str
    decimal: str = "."

    @classmethod
    def of(cls, lang: str | None = None, decimal: str = ".") -> "Language":
        """The language that a public `lang=` asks for."""
        if decimal not in (".", ","):
            from betahat.errors import check_choice  # errors are themselves worded in a language

            check_choice("decimal", decimal, (".", ","))
        return cls(current_code(lang), decimal)

    def __call__(self, key: str, /, **values: Any) -> str:
        """The entry for `key`, filled in. Numbers, lists and messages among the values are worded too."""
        return self.template(key, values.get("count")).format_map(
            {k: self.word(v) for k, v in values.items()}
        )

    def template(self, key: str, count: float | None = None) -> str:
        """The entry for `key` with its placeholders still open."""
        area, _, name = key.partition(".")
        entry = catalogue(self.code, area)[name]
        return entry if isinstance(entry, str) else entry["one" if count == 1 else "other"]

    def word(self, value: Any) -> str:
        """Any value as it stands in a sentence."""
        if isinstance(value, Message):
            return self(value.key, **value.values)
        if isinstance(value, list | tuple):
            return self.listing(value)
        if isinstance(value, Real) and not isinstance(value, bool):
            return self.integer(int(value)) if isinstance(value, Integral) else self.number(float(value))
        return str(value)

    def listing(self, items: Iterable[Any], limit: int | None = _LISTED) -> str:
        """Items as "a, b and c", cut short after `limit` of them."""
        values = list(items)
        words = [self.word(item) for item in values[:limit]]
        if len(values) > len(words):
            words.append(self("common.more", count=len(values) - len(words)))
        if len(words) < 2:
            return "".join(words)
        # Spanish writes "e" for "y" before the sound of i: "edad e ingreso".
        last = words[-1].lower().lstrip("«\"'`").removeprefix("h")
        before_i = last.startswith(("i", "í")) and not last.startswith(("ia", "ie", "io"))
        return (
            f"{', '.join(words[:-1])} {self('common.and_before_i' if before_i else 'common.and')} {words[-1]}"
        )

    def integer(self, value: int) -> str:
        """A count. Spaces group long ones, since a comma or a dot would read as a decimal mark."""
        return f"{value:,}".replace(",", " ") if abs(value) >= 100_000 else str(value)

    def number(self, value: float, digits: int = 4) -> str:
        """`value` to `digits` significant digits, without trailing zeros; its whole part is never cut."""
        if 10**digits <= abs(value) + 0.5 < 1e15:
            return self.fixed(value, 0)
        return self.format(value, f".{digits}g")

    def fixed(self, value: float, decimals: int = 4) -> str:
        """`value` with exactly `decimals` decimals."""
        return self.format(value, f".{decimals}f")

    def percent(self, share: float, decimals: int = 1) -> str:
        """A share of one as a percentage."""
        return self("common.percent", number=self.fixed(100 * share, decimals))

    def p_value(self, value: float, digits: int = 4) -> str:
        """A p-value, with R's floor."""
        return f"<{_SMALLEST_P_VALUE}" if value < _SMALLEST_P_VALUE else self.number(value, digits)

    def format(self, value: float, spec: str) -> str:
        """`value` by a format `spec`, with this decimal mark and R's names for what is not finite."""
        if not math.isfinite(value):
            return "NA" if math.isnan(value) else "Inf" if value > 0 else "-Inf"
        return format(value, "z" + spec).replace(".", self.decimal)
