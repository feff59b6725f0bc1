"""Any text as LaTeX source that prints it, under pdflatex and xelatex alike."""

import re
import unicodedata

from betahat.document.maths.symbols import LATEX_NAMES

_ESCAPES = {sign: "\\" + sign for sign in "#$%&_{}"} | {
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\textquotedbl{}",
    "'": r"\textquotesingle{}",
    "`": r"\textasciigrave{}",
    # After \item or \\, these would be read as options.
    "[": "{[}",
    "]": "{]}",
    "*": "{*}",
    "\u00a0": "~",
    "\u202f": r"\,",
}
# What the T1 encoding prints: Latin-1, most of Latin Extended-A, and common punctuation.
_PRINTABLE = re.compile(r"(?![ĦħĸĿŀŉŦŧſ])[ -~¡-ſ–—‘’“”„†‡•…‰€]")
_LIGATURE = re.compile(r"([-,])(?=\1)")
_LONG_WORD = re.compile(r"(\S{16,})")
_SYLLABLE = re.compile(r".{1,12}?[_:./=,)-]|.{1,8}")
_HATTED = re.compile("([^\u0302])\u0302")


def escape(text: str) -> str:
    """`text` with nothing left that TeX would act on."""
    first, *rest = _HATTED.split(unicodedata.normalize("NFC", text))
    hats = zip(rest[::2], rest[1::2], strict=True)
    return _escaped(first) + "".join(
        rf"\ensuremath{{\hat{{\text{{{_escaped(c)}}}}}}}{_escaped(s)}" for c, s in hats
    )


def prose(text: str) -> str:
    """`text` escaped, with places to break inside long names, which TeX cannot hyphenate."""
    return "".join(
        r"\allowbreak{}".join(map(escape, _SYLLABLE.findall(part)))
        if n % 2 and _is_name(part)
        else escape(part)
        for n, part in enumerate(_LONG_WORD.split(text))
    )


def _is_name(word: str) -> bool:
    return len(word) > 22 or (not word.strip(".,;:()").isalpha() and any(map(str.isalpha, word)))


def _escaped(text: str) -> str:
    return _LIGATURE.sub(r"\1{}", "".join(map(_character, text)))


def _character(c: str) -> str:
    if c in _ESCAPES:
        return _ESCAPES[c]
    if _PRINTABLE.match(c):
        return c
    if c in LATEX_NAMES:
        return rf"\ensuremath{{{LATEX_NAMES[c]}}}"
    kind, _, _ = unicodedata.decomposition(c).partition(" ")
    if kind in ("<super>", "<sub>"):
        return rf"\text{kind[1:-1]}script{{{_escaped(unicodedata.normalize('NFKC', c))}}}"
    if c.isspace():
        return " "
    return r"\ensuremath{\surd}" if c == "√" else rf"\glyph{{{ord(c):04X}}}{{{c}}}"
