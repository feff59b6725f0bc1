"""From a formula's text to the syntax trees of its two sides, with names tied to the data's columns."""

import math
import re
import unicodedata
from collections import deque
from typing import Any

from betahat.design.formula import grammar
from betahat.design.formula.signatures import call, check_function
from betahat.design.formula.tree import NAME, Expr, branch, chain, column, is_syntactic, quote, unquote
from betahat.errors import BetahatError, DataError, FormulaError, unknown_column
from betahat.sources.rows import number_label

COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")

# R's precedence, loosest first.
_INFIX = {
    "|": 1,
    "&": 2,
    **dict.fromkeys(COMPARISONS, 4),
    **dict.fromkeys(("+", "-"), 5),
    **dict.fromkeys(("*", "/"), 6),
    **dict.fromkeys(("%in%", "%%", "%/%"), 7),
    ":": 8,
    **dict.fromkeys(("^", "**"), 10),
}
_PREFIX = {"!": 3, "+": 9, "-": 9}
_CONSTANTS = {
    ".": Expr("dot", "."),
    "pi": Expr("number", "pi", value=math.pi),
    "Inf": Expr("number", "Inf", value=math.inf),
    "NA": Expr("logical", "NA", value=math.nan),
    **{word: Expr("logical", word, value=1.0) for word in ("TRUE", "T")},
    **{word: Expr("logical", word, value=0.0) for word in ("FALSE", "F")},
}
_PLAIN_SUM = re.compile(rf"\s*{NAME}\s*~\s*{NAME}(?:\s*\+\s*{NAME})*\s*")


def read(text: str, columns: tuple[str, ...]) -> tuple[Expr, Expr]:
    """The left and right sides of the formula."""
    reader = _Reader(text, columns)
    if _PLAIN_SUM.fullmatch(text):  # most formulas; they are spared lark's import and set-up
        response, *terms = map(reader.name, re.findall(NAME, text))
        return response, chain(terms, ["+"] * (len(terms) - 1)) if len(terms) > 1 else terms[0]
    try:
        left, right = grammar.parse(text)
        return reader.run(left, 0), reader.run(right, 0)
    except FormulaError as error:
        raise reader.missing_backticks() or error from None


class _Reader:
    def __init__(self, text: str, columns: tuple[str, ...]) -> None:
        self.text = text
        self.columns = dict.fromkeys(columns)
        self.composed = {_compose(name): name for name in columns if not name.isascii()}

    def name(self, word: str, quoted: bool = False) -> Expr:
        """A column, or else one of R's constants."""
        if word in self.columns and (quoted or word != "."):
            return column(word)
        if word in _CONSTANTS and not quoted:
            return _CONSTANTS[word]
        if _compose(word) in self.composed:
            return column(self.composed[_compose(word)])
        raise self.missing_backticks(word) or unknown_column(word, self.columns)

    def missing_backticks(self, part: str = "") -> BetahatError | None:
        """The error for a name that holds `part` and stands in the text without the backticks it needs."""
        bare = _compose(re.sub(r"`[^`]*`", "", self.text))
        for name in sorted(self.columns, key=len, reverse=True):
            written = _compose(name)
            if _compose(part) in written and written in bare and not is_syntactic(name):
                whole = re.search(rf"(?<![\w.]){re.escape(written)}(?![\w.])", bare)
                if whole and any(map(str.isalpha, name)) and name not in _CONSTANTS:
                    error = DataError if part else FormulaError
                    return error("formula.needs_backticks", name=name, written=quote(name, "`"))
        return None

    def run(self, tree: Any, depth: int) -> Expr:
        """A run of operands and operators."""
        return self._climb(deque(tree.children), 0, depth)

    def _climb(self, items: deque[Any], floor: int, depth: int) -> Expr:
        """Take from `items` the longest expression whose operators bind tighter than `floor`."""
        grammar.check_nesting(depth)
        first = items.popleft()
        if isinstance(first, str) and first in _PREFIX:
            operand = self._climb(items, _PREFIX[first], depth + 1)
            left = branch("prefix", first + operand.label, [operand], str(first))
        else:
            left = self._operand(first, depth)
        while items and (level := _INFIX[items[0]]) > floor:
            operands, operators = [left], []
            while items and _INFIX[items[0]] == level:
                operators.append(str(items.popleft()).replace("**", "^"))
                # A power groups from the right.
                operands.append(self._climb(items, level - (operators[-1] == "^"), depth + 1))
            left = chain(operands, operators)
            if operators[0] in COMPARISONS and len(operators) > 1:
                raise FormulaError("formula.chained_comparison", term=left.label)
        return left

    def _operand(self, item: Any, depth: int) -> Expr:
        if isinstance(item, str):
            return self._token(item)
        if item.data == "group":
            inner = self.run(item.children[0], depth + 1)
            return branch("group", f"({inner.label})", [inner])
        function, *arguments = item.children
        check_function(str(function))
        return call(str(function), [self._argument(argument, depth + 1) for argument in arguments])

    def _argument(self, tree: Any, depth: int) -> tuple[str | None, Expr]:
        if tree.data != "named":
            return None, self.run(tree, depth)
        name, value = tree.children
        return str(name) if name.type == "NAME" else unquote(name), self.run(value, depth)

    def _token(self, token: Any) -> Expr:
        if token.type == "NUMBER":
            value = float(token.removesuffix("L"))
            return Expr("number", number_label(value), value=value)
        if token.type == "TEXT":
            return Expr("text", quote(unquote(token), '"'), word=unquote(token))
        return self.name(unquote(token), quoted=True) if token.type == "QUOTED" else self.name(str(token))


def _compose(text: str) -> str:
    return unicodedata.normalize("NFC", text)
