"""Errors and notices. Each holds a catalogue key and its values, so it can be worded in either language."""

import difflib
import importlib
import sys
import unicodedata
import warnings
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from numbers import Real
from types import ModuleType
from typing import Any

from betahat.language import Language, Message, current_code


class BetahatError(Exception):
    """Bad input. The message names the cause and the mend."""

    def __init__(self, key: str, /, **values: Any) -> None:
        super().__init__(key)
        self.wording = Message(key, **values)
        self.lang = current_code()

    def __str__(self) -> str:
        return self.text(self.lang)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({str(self)!r})"

    def text(self, lang: str | None = None) -> str:
        """The message in `lang`."""
        return Language.of(lang).word(self.wording)


class FormulaError(BetahatError, ValueError):
    """The formula cannot be read, or asks for what is not supported."""


class DataError(BetahatError, ValueError):
    """The data does not suit the model."""


class FileError(BetahatError):
    """A file cannot be read or written, or can be read in more than one way."""


class OptionError(BetahatError, ValueError):
    """An argument has a value that it cannot take."""


class ModelError(BetahatError):
    """The model cannot answer: the question does not apply, or its rows are gone or have changed."""


class BetahatWarning(UserWarning):
    """A notice that changes how a result may be read."""


@dataclass(frozen=True, repr=False)
class Notice:
    """Something to know about a result. A `serious` one is also raised as a Python warning."""

    code: str
    wording: Message
    serious: bool = False
    lang: str = field(default_factory=current_code, compare=False)

    @property
    def message(self) -> str:
        """The notice in the language that was in force when it was made."""
        return self.text(self.lang)

    def text(self, lang: str | None = None) -> str:
        """The notice in `lang`."""
        return Language.of(lang).word(self.wording)

    def __str__(self) -> str:
        return self.message

    def __repr__(self) -> str:
        return f"Notice({self.code!r}, {self.message!r})"


def warn(notices: Iterable[Notice]) -> None:
    """Raise the serious notices as warnings that point at the caller's own line."""
    for notice in notices:
        if notice.serious:
            frame, level = sys._getframe(), 1
            while frame.f_back and frame.f_globals.get("__name__", "").startswith("betahat."):
                frame, level = frame.f_back, level + 1
            warnings.warn(notice.message, BetahatWarning, stacklevel=level)


def fold(text: str) -> str:
    """`text` without case or accents."""
    return "".join(c for c in unicodedata.normalize("NFD", text.casefold()) if not unicodedata.combining(c))


def quoted(texts: Iterable[object]) -> list[Message]:
    """Users' values, each in the language's quotation marks, to be listed in a message."""
    return [Message("common.quoted", text=str(text)) for text in texts]


def suggestion(name: str, known: Iterable[str]) -> Message | str:
    """A sentence that offers the nearest of `known`, with a space before it; empty if none is near."""
    by_folded = {fold(candidate): candidate for candidate in known}
    nearest = difflib.get_close_matches(fold(name), by_folded, n=1)
    return Message("common.did_you_mean", name=by_folded[nearest[0]]) if nearest else ""


def unknown_column(name: str, columns: Collection[str]) -> DataError:
    """The error for a column that the data does not have."""
    return DataError(
        "common.unknown_column", name=name, hint=suggestion(name, columns), columns=quoted(columns)
    )


def check_choice(option: str, value: object, choices: Collection[str]) -> None:
    """Refuse a `value` of `option` that is not one of `choices`."""
    if not isinstance(value, str) or value not in choices:
        listed = ", ".join(choices)
        hint = suggestion(str(value), choices)
        raise OptionError("common.bad_choice", option=option, value=str(value), choices=listed, hint=hint)


def check_level(level: object) -> None:
    """Refuse a confidence level outside (0, 1)."""
    if not (isinstance(level, Real) and 0 < float(level) < 1):
        raise OptionError("common.bad_level", value=repr(level))


def import_extra(package: str, extra: str, feature: str | Message, install: str | None = None) -> ModuleType:
    """Import an optional package, or say how to install it: by its own name, or by `install`."""
    try:
        return importlib.import_module(package)
    except ImportError as error:
        raise OptionError(
            "common.missing_extra", feature=feature, package=install or package, extra=extra
        ) from error
