"""Catalogue entries that hold maths and emphasis."""

import re
from string import Formatter
from typing import Any

from betahat.document.maths.building import maths
from betahat.document.maths.tree import Math, Number
from betahat.document.nodes import Code, Emphasis, Piece, Strong, Styled
from betahat.language import Language

_MARKUP = re.compile(
    r"\\(?P<escaped>[$*`])|\$(?P<maths>[^$]+)\$|`(?P<code>[^`]+)`|\0(?P<field>\w+)\0"
    r"|\*\*(?P<strong>[^*]+)\*\*|\*(?P<emphasis>[^*\s][^*]*)\*|(?P<plain>.[^\\$*`\0]*)",
    re.DOTALL,
)
_FIELD = re.compile(r"\0(\w+)\0")
_STYLES = {"code": Code, "strong": Strong, "emphasis": Emphasis}


class Sentence(tuple[Piece, ...]):
    """Inline pieces. As a value in another sentence they are spliced in, where a tuple would be listed."""


def sentence(language: Language, key: str, /, **values: Any) -> Sentence:
    r"""The catalogue's entry `key` as inline pieces. The values are never read as markup.

    The entry may hold $maths$, **strong**, *emphasis* and `code`, each with {placeholders} inside; write
    \$ or \* for the sign itself. As in any entry, LaTeX's own braces are doubled: '$e^{{{eta}}}$'.
    A value may be anything that `language` can word, a piece such as `Math`, or another sentence.
    """
    parts = Formatter().parse(language.template(key, values.get("count")))
    marked = "".join(literal + (f"\0{name}\0" if name else "") for literal, name, _, _ in parts)
    return Sentence(
        piece
        for found in _MARKUP.finditer(marked)
        for piece in _filled(str(found.lastgroup), found[str(found.lastgroup)], language, values)
    )


def _filled(kind: str, text: str, language: Language, values: dict[str, Any]) -> list[Piece]:
    if kind == "maths":
        return [maths(language, _FIELD.sub(r"#\1 ", text), **values)]
    if kind == "field":
        return _as_pieces(values[text], language)
    if kind in _STYLES:
        inner = (
            piece
            for position, part in enumerate(_FIELD.split(text))
            for piece in (_as_pieces(values[part], language) if position % 2 else [part])
        )
        return [_STYLES[kind](piece) if isinstance(piece, str) else piece for piece in inner if piece]
    return [text]


def _as_pieces(value: Any, language: Language) -> list[Piece]:
    if isinstance(value, Sentence):
        return list(value)
    if isinstance(value, Styled | Math):
        return [value]
    return [value.text if isinstance(value, Number) else language.word(value)]
