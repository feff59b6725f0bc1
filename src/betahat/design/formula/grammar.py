"""The lark grammar, and errors that point at a place in the text."""

import re
from functools import cache
from itertools import accumulate
from typing import TYPE_CHECKING, Any

from betahat.design.formula.tree import NAME
from betahat.errors import FormulaError

if TYPE_CHECKING:
    from lark import Lark

MAX_NESTING = 50

_QUOTED = r"`(?:[^`\\]|\\.)*`"
_TEXT = r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'"""
_CONTEXT = 40  # characters shown on each side of an error

# Precedence is left to `reading`: a rule for each level would triple the time to build and run the parser.
_GRAMMAR = rf"""
start: run "~" run
run: _operand | _head _operand
_head: _operand (SIGN | INFIX) | _head _operand (SIGN | INFIX)
_operand: (SIGN | NOT) _operand | NAME | QUOTED | NUMBER | TEXT | group | call
group: "(" run ")"
call: NAME "(" _arguments? ")"
_arguments: _argument | _arguments "," _argument
_argument: run | named
named: (NAME | QUOTED | TEXT) "=" run

SIGN: /[-+]/
INFIX.2: /\*\*|[<>=!]=|%in%|%\/?%|[*\/:^<>&|]/
NOT: "!"
NUMBER: /([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?L?/
NAME: /{NAME}/
QUOTED: /{_QUOTED}/
TEXT: /{_TEXT}/
%ignore /\s+/
"""


@cache
def _parser() -> "Lark":
    from lark import Lark

    return Lark(_GRAMMAR, parser="lalr", lexer="basic")


def parse(text: str) -> list[Any]:
    """The lark trees of the formula's two sides."""
    from lark import UnexpectedInput, UnexpectedToken

    if "~" not in text or text.lstrip().startswith("~"):
        raise FormulaError("formula.no_response", text=text[: 2 * _CONTEXT])
    if text.count("(") > MAX_NESTING:
        marks = re.findall(f"{_QUOTED}|{_TEXT}|[()]", text)
        check_nesting(max(accumulate((mark == "(") - (mark == ")") for mark in marks)))
    try:
        return _parser().parse(text).children
    except UnexpectedInput as error:
        if isinstance(error, UnexpectedToken) and error.token.type == "$END":
            raise FormulaError("formula.unfinished", place=_point(text, len(text.rstrip()))) from None
        position = error.pos_in_stream or 0
        found = str(error.token) if isinstance(error, UnexpectedToken) else text[position]
        key = "formula.unclosed" if found in ("`", "'", '"') else "formula.unexpected"
        place = _point(text, position)
        raise FormulaError(key, found=found[:_CONTEXT], position=position + 1, place=place) from None


def check_nesting(depth: int) -> None:
    """Refuse an expression nested past the limit."""
    if depth > MAX_NESTING:
        raise FormulaError("formula.too_deep", limit=MAX_NESTING)


def _point(text: str, position: int) -> str:
    """The text around `position`, over a caret."""
    before = ("..." if position > _CONTEXT else "") + text[max(position - _CONTEXT, 0) : position]
    after = text[position : position + _CONTEXT] + ("..." if len(text) > position + _CONTEXT else "")
    line = re.sub(r"\s", " ", before + after)
    return f"  {line}\n  {' ' * len(before)}^"
