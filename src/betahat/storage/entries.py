"""The entries of a model's file, each read as the type and shape that it must have."""

import math
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from betahat.arrays import Floats, Integers
from betahat.errors import FileError
from betahat.language import Message
from betahat.storage.strict import NOT_FINITE

Kind = TypeVar("Kind")
_LONGEST_PLACE = 120


@dataclass(frozen=True)
class Entry:
    """A value of parsed JSON in which every number is a float, and where it stands."""

    value: Any
    file: str
    place: str = ""

    def damaged(self, key: str = "storage.wrong_value", **values: Any) -> FileError:
        """The error for this entry. `key` says what is wrong with it."""
        reason = Message(key, place=self.place[:_LONGEST_PLACE], **values)
        return FileError("storage.damaged", path=self.file, reason=reason)

    def require(self, condition: object, key: str = "storage.wrong_value") -> None:
        if not condition:
            raise self.damaged(key)

    def __contains__(self, name: str) -> bool:
        return name in self._as(dict)

    def __getitem__(self, name: str) -> "Entry":
        entry = Entry(self._as(dict).get(name), self.file, f"{self.place}/{name}" if self.place else name)
        entry.require(name in self, "storage.absent")
        return entry

    def names(self) -> list[str]:
        return list(self._as(dict))

    def items(self, count: int | None = None) -> list["Entry"]:
        values = self._list(count)
        return [Entry(value, self.file, f"{self.place}/{n}") for n, value in enumerate(values, 1)]

    def flag(self) -> bool:
        return self._as(bool)

    def text(self) -> str:
        return self._as(str)

    def choice(self, choices: Collection[str]) -> Any:
        self.require(self.text() in choices)
        return self.value

    def labels(self) -> tuple[str, ...]:
        """A list of distinct texts."""
        labels = tuple(item.text() for item in self.items())
        self.require(len(set(labels)) == len(labels))
        return labels

    def number(self, least: float = -math.inf, *, finite: bool = True) -> float:
        number = self.value
        if not finite and isinstance(number, str | None):
            number = NOT_FINITE.get(number)
        self.require(isinstance(number, float) and not number < least)
        return number

    def count(self, least: int = 0, most: int = 2**53) -> int:
        self.require(self.number(least).is_integer() and self.value <= most)
        return int(self.value)

    def vector(self, size: int | None = None, *, finite: bool = True) -> Floats:
        values = self._list(size)
        if set(map(type, values)) != {float}:
            values = [item.number(finite=finite) for item in self.items()]
        return np.array(values, dtype=float)

    def _list(self, count: int | None) -> list[Any]:
        values = self._as(list)
        if count is not None and len(values) != count:
            raise self.damaged("storage.wrong_length", found=len(values), expected=count)
        return values

    def places(self, names: dict[str, int]) -> Integers:
        """Where each of a list of labels stands in `names`, whose order they must keep."""
        places = np.array([names.get(label, -1) for label in self.labels()], np.intp)
        self.require((np.diff(places, prepend=-1) > 0).all(), "storage.not_the_formulas")
        return places

    def _as(self, kind: type[Kind]) -> Kind:
        self.require(isinstance(self.value, kind))
        return self.value
