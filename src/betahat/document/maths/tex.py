"""Maths as LaTeX source, for TeX itself and for the MathJax or KaTeX that shows Markdown."""

from collections.abc import Callable
from dataclasses import dataclass

from betahat.document.characters import decimal_fill
from betahat.document.maths.lines import extent, wrapped
from betahat.document.maths.plain import linear
from betahat.document.maths.symbols import LATEX_NAMES
from betahat.document.maths.tree import (
    Fenced,
    Marked,
    Math,
    Matrix,
    Node,
    Number,
    Ratio,
    Script,
    Symbol,
    Words,
    typeset,
)

_BUILT_IN = ("ln", "log", "exp", "det", "min", "max", "lim", "Pr")
# Letters survive Markdown's escapes and its tables, where a backslash before a sign, or a bar, would not.
_SPELT = {"{": r"\lbrace", "}": r"\rbrace", "|": r"\vert", "‖": r"\Vert", "\u2009": r"\thinspace"}


@dataclass(frozen=True)
class Tex:
    """A writer of LaTeX maths. `words` typesets users' text, which TeX and browsers escape differently."""

    words: Callable[[str], str]

    def lines(self, math: Math, room: float) -> list[str]:
        """The rows of an `aligned`, wrapped at about `room` digits."""
        return [
            f"{self(line.left)} & {{}} {self(line.right)}".strip() for line in wrapped(math, room, extent)
        ]

    def __call__(self, node: Node) -> str:
        match node:
            case Symbol():
                return self._symbol(node)
            case Number(text):
                printed = typeset(node)
                digits = text.replace(",", "{,}").replace(" ", r"\thinspace ")
                return digits if printed.items == (node,) else f"{{{self(printed)}}}"
            case Words(text):
                return self.words(text)
            case Math(items):
                return " ".join(map(self, items))
            case Script(base, below, above):
                start = self(base) if isinstance(base, Symbol | Marked | Fenced) else f"{{{self(base)}}}"
                scripts = zip("_^", (below, above), strict=True)
                return start + "".join(f"{sign}{{{self(n)}}}" for sign, n in scripts if n is not None)
            case Ratio(top, bottom):
                return rf"\frac{{{self(top)}}}{{{self(bottom)}}}"
            case Marked(mark, body):
                wide = {"hat": "widehat", "bar": "overline", "tilde": "widetilde"}.get(mark, mark)
                return rf"\{mark if isinstance(body, Symbol) else wide}{{{self(body)}}}"
            case Fenced(left, body, right):
                return _fenced(left, self(body), right)
        return self._matrix(node)

    def _symbol(self, symbol: Symbol) -> str:
        text = symbol.text
        if symbol.role == "mark":
            return ""
        if symbol.role == "function":
            return f"\\{text}" if text in _BUILT_IN else rf"\operatorname{{{text}}}"
        name = _SPELT.get(text) or LATEX_NAMES.get(text) or (text if text.isascii() else self.words(text))
        if symbol.bold:
            return rf"\mathbf{{{name}}}" if text.isascii() else rf"\boldsymbol{{{name}}}"
        return name

    def _matrix(self, node: Matrix) -> str:
        tall = any(
            not isinstance(cell, Number | Symbol | Words) and "\\frac" in self(cell)
            for row in node.rows
            for cell in row
        )
        # Struts give every row one height, so that brackets and labels set apart from the cells line up.
        strut = r"\vphantom{\Bigg(}" if tall else ""
        columns = [self._column(cells) for cells in zip(*node.rows, strict=True)]
        rows = [strut + " & ".join(row) for row in zip(*columns, strict=True)]
        spec = "".join(
            "r" if any(isinstance(c, Number) for c in cells) and not tall else "c"
            for cells in zip(*node.rows, strict=True)
        )
        beside = [strut + self._label(label) for label in node.row_labels]
        if not node.column_labels:
            return _array("l", beside) + _fenced(node.left, _array(spec, rows), node.right)
        height = rf"\vphantom{{{_array('c', [strut + '0'] * len(rows))}}}"
        left, right = (
            _array("c", ["{}", _fenced(a, height, b)]) for a, b in ((node.left, ""), ("", node.right))
        )
        body = _array(spec, [" & ".join(map(self._label, node.column_labels)), *rows])
        labels = _array("l", ["{}", *beside]) if beside else ""
        return rf"{labels}{left}\mkern-14mu {body}\mkern-14mu {right}"

    def _column(self, cells: tuple[Node, ...]) -> list[str]:
        fills = [fill.replace(",", "{,}") for fill in decimal_fill([linear(cell) for cell in cells])]
        texts = [
            self(cell).replace(r"\frac", r"\dfrac") if isinstance(cell, Ratio | Math) else self(cell)
            for cell in cells
        ]
        # Unsmashed, the dots would make their row taller than its label's.
        texts = [rf"\smash{{{text}}}" if text in (r"\vdots", r"\ddots") else text for text in texts]
        return [
            text + (rf"\hphantom{{{fill}}}" if fill and "e" not in fill else "")
            for text, fill in zip(texts, fills, strict=True)
        ]

    def _label(self, label: Node) -> str:
        return rf"{{\scriptstyle {self(label)}}}"


def _fenced(left: str, body: str, right: str) -> str:
    before, after = (_SPELT.get(b) or LATEX_NAMES.get(b) or b or "." for b in (left, right))
    return rf"\left{before} {body} \right{after}"


def _array(spec: str, rows: list[str]) -> str:
    # \\ would take a [ that follows it as its own option.
    body = " \\\\\n".join("{}" * row.startswith("[") + row for row in rows)
    return f"\\begin{{array}}{{{spec}}}\n{body}\n\\end{{array}}" if rows else ""
