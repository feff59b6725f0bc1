"""Writing to a console that may know only ASCII or a Windows code page."""

import codecs
import io
import os
import sys
import unicodedata
from contextlib import suppress
from pathlib import Path

_DEGRADE = "betahat-degrade"
_SPELLINGS = {
    "-": "−–—─━‾",
    "*": "·×⋅∙",
    "/": "⁄÷",
    '"': "«»“”",
    "'": "‘’′",
    "[": "⎡⎢⎣",
    "]": "⎤⎥⎦",
    "(": "⎛⎜⎝⟨",
    ")": "⎞⎟⎠⟩",
    "|": "│‖∣",
    "": "¿¡",
    "...": "⋯⋱",
    ":": "⋮",
    "~": "≈∼",
    "<=": "≤",
    ">=": "≥",
    "!=": "≠",
    "+/-": "±",
    "->": "→⇒",
    "<-": "←",
    "Inf": "∞",
    "sqrt": "√",
    "sum": "∑",
    "prod": "∏",
    "d": "∂",
    "T": "⊤",
    "hat": "\u0302",
    "bar": "\u0304\u0305",
    "yhat": "ŷ",
    "ybar": "ȳ",
}
_SPELT = {character: spelling for spelling, characters in _SPELLINGS.items() for character in characters}
_SCRIPT_MARKS = {"<super>": "^", "<sub>": "_"}


def prepare() -> None:
    """Have the standard streams spell out what their encoding lacks, instead of raising."""
    codecs.register_error(_DEGRADE, _degrade)
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:  # closed by the caller, or never opened by pythonw
            setattr(sys, name, io.StringIO())
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors=_DEGRADE)


def abandon_output() -> None:
    """Give up a standard output that has failed, or Python would try it again at exit and complain."""
    with suppress(OSError), Path(os.devnull).open("wb") as nowhere:
        os.dup2(nowhere.fileno(), sys.stdout.fileno())


def is_unicode() -> bool:
    """Whether standard output is UTF-8, as JSON must be unless it keeps to ASCII."""
    return codecs.lookup(getattr(sys.stdout, "encoding", None) or "utf-8").name == "utf-8"


def tell(text: str) -> None:
    """Write to standard error. Control characters in users' text are spelt out, never obeyed."""
    from betahat.document.characters import visible

    with suppress(OSError):  # with standard error closed, the exit code is all that is left
        print("\n".join(map(visible, text.split("\n"))), file=sys.stderr)


def _degrade(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    text, pieces = error.object, []
    for at in range(error.start, error.end):
        # A superscript without its mark would turn 10³ into 103.
        mark = _script_mark(text[at])
        continued = at > error.start and mark == _script_mark(text[at - 1])
        pieces += ["" if continued else mark, _spelt(text[at])]
    return "".join(pieces), error.end


def _script_mark(character: str) -> str:
    return _SCRIPT_MARKS.get(unicodedata.decomposition(character).partition(" ")[0], "")


def _spelt(character: str) -> str:
    """One character in ASCII."""
    if character.isascii() or character in _SPELT:
        return _SPELT.get(character, character)
    if (parts := unicodedata.normalize("NFKD", character)) != character:
        return "".join(_spelt(part) for part in parts if not unicodedata.combining(part))
    if (name := unicodedata.name(character, "")).startswith("GREEK"):
        letter = name.rpartition(" ")[2]
        return letter.title() if character.isupper() else letter.lower()
    return "" if unicodedata.combining(character) else character.encode("ascii", "backslashreplace").decode()
