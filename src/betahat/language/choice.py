"""Which language is in force: the call's own, else the one set, else the user's locale."""

import locale
import os
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

LANGUAGES = ("en", "es")

_LOCALE_VARIABLES = ("BETAHAT_LANG", "LC_ALL", "LC_MESSAGES", "LANG")
_of_call: ContextVar[str | None] = ContextVar("language", default=None)
_of_process: str | None = None


def current_code(lang: str | None = None) -> str:
    """The code of `lang` ("es", "es-CO", "ES"), or of the language in force if it is None."""
    if lang is None:
        return _of_call.get() or _of_process or _of_locale()
    code = str(lang).lower().replace("-", "_").partition("_")[0]
    if code not in LANGUAGES:
        from betahat.errors import check_choice  # errors are themselves worded in a language

        check_choice("lang", lang, LANGUAGES)
    return code


def set_language(lang: str | None) -> None:
    """Set the language of all later output and errors; None goes back to the locale's."""
    global _of_process
    _of_process = lang and current_code(lang)


@contextmanager
def using(lang: str | None) -> Iterator[None]:
    """Word the errors, notices and output made inside the block in `lang`, if it is given."""
    token = _of_call.set(current_code(lang) if lang else _of_call.get())
    try:
        yield
    finally:
        _of_call.reset(token)


def _of_locale() -> str:
    # Windows sets none of the variables, and names its locales "Spanish_Colombia".
    name = next(filter(None, map(os.environ.get, _LOCALE_VARIABLES)), None) or locale.setlocale(
        locale.LC_CTYPE
    )
    prefix = name.lower().replace("-", "_").replace(".", "_").partition("_")[0]
    return "es" if prefix in ("es", "spanish") else "en"
