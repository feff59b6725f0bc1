"""Reading the LaTeX subset. Sources are written by programmers, so a mistake is a `ValueError`."""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import Literal

from betahat.document.maths.symbols import SYMBOLS
from betahat.document.maths.tree import (
    ALIGN,
    Fenced,
    Marked,
    Math,
    Node,
    Number,
    Ratio,
    Script,
    Symbol,
    Words,
    role,
)

_TOKEN = re.compile(
    r"\\(?:text|mathrm|operatorname)\{[^{}]*\}|\\[A-Za-z]+|\\.|#[A-Za-z](?:_?[A-Za-z0-9])*|\d+(?:\.\d+)?|\S",
    re.ASCII,
)
_MARKS: dict[str, Literal["hat", "bar", "tilde", "sqrt"]] = {
    r"\hat": "hat",
    r"\widehat": "hat",
    r"\bar": "bar",
    r"\overline": "bar",
    r"\tilde": "tilde",
    r"\sqrt": "sqrt",
}
_PLACEHOLDER = re.compile(r"(#[A-Za-z](?:_?[A-Za-z0-9])*) ?")
_IGNORED = (r"\displaystyle", r"\limits", r"\!", r"\big", r"\Big", r"\bigl", r"\bigr")
_BEFORE_A_SIGN = ("binary", "sign", "relation", "open", "comma", "mark")


class Parser:
    """Reads `source`; `lookup` gives the node for each #placeholder."""

    def __init__(self, source: str, lookup: Callable[[str], Node], decimal: str) -> None:
        self._source = source
        self._tokens = [token for token in _TOKEN.findall(source) if token not in _IGNORED][::-1]
        self._lookup = lookup
        self._decimal = decimal

    def run(self, end: str = "") -> Math:
        """The nodes up to the token `end`, or to the end of the source."""
        items: list[Node] = []
        while self._peek() != end:
            spliced = self._peek().startswith("#")
            node = self._scripted()
            previous = next((role(i) for i in items[::-1] if i != ALIGN and role(i) != "space"), "open")
            if spliced and previous in ("binary", "sign") and _is_negative(node):
                node = _bracketed(node)
            if spliced and isinstance(node, Math):
                items += node.items  # so that a long sum can still wrap
            elif isinstance(node, Symbol) and node.text in "+−±∓" and previous in _BEFORE_A_SIGN:
                continues = previous == "mark"  # a line that goes on with "+ …"
                items.append(node if continues else replace(node, role="sign"))
            else:
                items.append(node)
        if end:
            self._take()
        return Math(tuple(items))

    def _scripted(self) -> Node:
        spliced = self._peek().startswith("#")
        base = self._atom()
        scripts: dict[str, Node] = {}
        while self._peek() in ("^", "_", "'"):
            token = self._take()
            scripts[token.replace("'", "^")] = SYMBOLS["′"] if token == "'" else self._atom()
        if spliced and "^" in scripts and _is_compound(base):
            base = _bracketed(base)
        return Script(base, scripts.get("_"), scripts.get("^")) if scripts else base

    def _atom(self) -> Node:
        token = self._take()
        if token == "{":
            group = self.run("}")
            return group.items[0] if len(group.items) == 1 else group
        if token == r"\left":
            left = self._bracket()
            return Fenced(left, self.run(r"\right"), self._bracket())
        if token in (r"\frac", r"\dfrac", r"\tfrac"):
            return Ratio(self._atom(), self._atom())
        if token in (r"\mathbf", r"\boldsymbol"):
            return _bold(self._atom())
        if token in _MARKS:
            return Marked(_MARKS[token], self._atom())
        return self._leaf(token)

    def _leaf(self, token: str) -> Node:
        if token[0] == "#":
            return self._lookup(token[1:])
        if token[0] in "0123456789":
            return Number(token.replace(".", self._decimal))
        if token in SYMBOLS and token != "}":
            return SYMBOLS[token]
        if token.endswith("}") and "{" in token:
            command, _, text = token[:-1].partition("{")
            return Symbol(text, "function") if command == r"\operatorname" else self._words(text)
        if token[0] in "\\}^_$~":
            raise ValueError(f"unexpected {token} in the formula {self._source}")
        return Symbol(token)

    def _words(self, text: str) -> Node:
        parts = filter(None, _PLACEHOLDER.split(text))
        nodes = [self._lookup(part[1:]) if _PLACEHOLDER.fullmatch(part) else Words(part) for part in parts]
        return nodes[0] if len(nodes) == 1 else Math(tuple(nodes))

    def _bracket(self) -> str:
        token = self._take()
        return "" if token == "." else SYMBOLS[token].text if token in SYMBOLS else token

    def _peek(self) -> str:
        return self._tokens[-1] if self._tokens else ""

    def _take(self) -> str:
        if not self._tokens:
            raise ValueError(f"unfinished formula {self._source}")
        return self._tokens.pop()


def _bold(node: Node) -> Node:
    if isinstance(node, Math):
        return Math(tuple(map(_bold, node.items)))
    if isinstance(node, Marked):
        return replace(node, body=_bold(node.body))
    if isinstance(node, Number):
        return Symbol(node.text, bold=True)
    return replace(node, bold=True) if isinstance(node, Symbol) else node


def _is_negative(node: Node) -> bool:
    if isinstance(node, Math) and node.items:
        return role(node.items[0]) == "sign" or _is_negative(node.items[0])
    return isinstance(node, Number) and node.text.startswith(("-", "−"))


def _is_compound(node: Node) -> bool:
    """Whether a power of `node` would be misread without brackets."""
    if isinstance(node, Number):
        return _is_negative(node) or "e" in node.text
    if isinstance(node, Math):
        return len(node.items) > 1 or any(map(_is_compound, node.items))
    return isinstance(node, Ratio)


def _bracketed(node: Node) -> Fenced:
    return Fenced("(", node if isinstance(node, Math) else Math((node,)), ")")
