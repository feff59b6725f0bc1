"""Maths as MathML Core, which browsers typeset with no script."""

from collections.abc import Sequence
from html import escape

from betahat.document.characters import decimal_fill
from betahat.document.maths.lines import extent, lines, terms
from betahat.document.maths.plain import linear
from betahat.document.maths.symbols import bold_letter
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
    role,
    typeset,
)

_ACCENTS = {"hat": "ˆ\u0302", "tilde": "˜\u0303"}  # over a letter, and over more
_SPACES = {"\u2009": 0.17, "\u2005": 0.28, "\u2004": 0.33, "\u2003": 1, "\u2003\u2003": 2}
_THIN = '<mspace width="0.17em"></mspace>'
_CORNER = '<mtd class="corner"></mtd>'
_SHORT = 14  # a longer left side would leave a phone no room for the right


def inline(math: Math) -> str:
    """`math` within a line of text. Browsers never break a <math>, so a long one comes in pieces."""
    parts = terms(math) if extent(math) > 2 * _SHORT else [math]
    return "<wbr>".join(
        f'<span class="wide">{_math(part)}</span>' if extent(part) > 2 * _SHORT else _math(part)
        for part in parts
    )


def display(math: Math) -> tuple[bool, str]:
    """Whether `math` is aligned, and a <div> of pieces that wrap for each side of a line, or each line."""
    written = lines(math)
    aligned = max((extent(line.left) for line in written), default=0) <= _SHORT
    cells = []
    for line in written:
        sides = [line.left, line.right] if aligned else [Math(line.left.items + line.right.items)]
        for side in sides:
            parts = (f'<math displaystyle="true">{_run(term.items)}</math>' for term in terms(side))
            cells.append(f"<div>{''.join(parts)}</div>")
    return aligned, "".join(cells)


def _math(math: Math) -> str:
    return f"<math>{_run(math.items)}</math>"


def _run(items: Sequence[Node]) -> str:
    parts = []
    for n, item in enumerate(items):
        before = role(items[n - 1]) if n else "open"
        named = role(item) == "function" and before in ("letter", "close")
        applied = before == "function" and role(item) != "open" and not isinstance(item, Fenced)
        element = _tight(item) if n and (before, role(item)) == ("open", "relation") else _element(item)
        parts.append(_THIN * (named or applied) + element)
    return "".join(parts)


def _tight(node: Node | None) -> str:
    """`node` with no space around its operators, as TeX sets scripts."""
    return "" if node is None else _element(node).replace('<mo form="infix">', '<mo lspace="0" rspace="0">')


def _element(node: Node) -> str:
    match node:
        case Symbol():
            return _symbol(node)
        case Number():
            items = typeset(node).items
            return f"<mn>{node.text}</mn>" if items == (node,) else f"<mrow>{_run(items)}</mrow>"
        case Words(text):
            return f"<mtext>{escape(text).replace(' ', '&#160;')}</mtext>"
        case Math(items):
            return f"<mrow>{_run(items)}</mrow>"
        case Script(base, below, above):
            tags = ("munder", "mover", "munderover") if role(base) == "large" else ("msub", "msup", "msubsup")
            tag = tags[0 if above is None else 1 if below is None else 2]
            return f"<{tag}>{_element(base)}{_tight(below)}{_tight(above)}</{tag}>"
        case Ratio(top, bottom):
            return f"<mfrac>{_element(top)}{_element(bottom)}</mfrac>"
        case Marked("sqrt", body):
            return f"<msqrt>{_element(body)}</msqrt>"
        case Marked("bar", body):  # a font's own bar is so thin that it vanishes at some sizes
            return f'<mrow style="border-top:1px solid;padding-top:.1em">{_element(body)}</mrow>'
        case Marked(mark, body):
            accent = _ACCENTS[mark][not isinstance(body, Symbol)]
            return f'<mover accent="true">{_element(body)}<mo>{accent}</mo></mover>'
        case Fenced(left, body, right):
            grows = (
                "true"
                if any(isinstance(i, Ratio | Matrix | Fenced) or role(i) == "large" for i in body.items)
                else "false"
            )
            before, after = (
                f'<mo stretchy="{grows}" lspace="0" rspace="0">{escape(b)}</mo>' * bool(b)
                for b in (left, right)
            )
            return f"<mrow>{before}{_element(body)}{after}</mrow>"
    return _matrix(node)


def _symbol(symbol: Symbol) -> str:
    text = escape(bold_letter(symbol.text) if symbol.bold else symbol.text)
    match symbol.role:
        case "space":
            return f'<mspace width="{_SPACES[symbol.text]}em"></mspace>'
        case "mark":
            return ""
        case "letter" if text == "′":
            return '<mi class="prime">′</mi>'
        case "letter" | "function":
            return (
                f'<mi mathvariant="normal">{text}</mi>'
                if "Α" <= text <= "Ω" or text in "∂∇"
                else f"<mi>{text}</mi>"
            )
        case "open" | "close":
            return f'<mo stretchy="false">{text}</mo>'
        case "sign":
            return f'<mo form="prefix" lspace="0" rspace="0">{text}</mo>'
    return f'<mo form="infix">{text}</mo>' if symbol.role in ("binary", "relation") else f"<mo>{text}</mo>"


def _matrix(node: Matrix) -> str:
    """The style sheet draws the brackets as borders: phones have no font in which a bracket can grow."""
    fills = [decimal_fill([linear(cell) for cell in column]) for column in zip(*node.rows, strict=True)]
    rows = []
    if node.column_labels:
        labels = "".join(f'<mtd class="label">{_element(label)}</mtd>' for label in node.column_labels)
        rows.append(f"<mtr>{_CORNER * (1 + bool(node.row_labels))}{labels}{_CORNER}</mtr>")
    for n, row in enumerate(node.rows):
        label = f'<mtd class="label side">{_element(node.row_labels[n])}</mtd>' if node.row_labels else ""
        cells = "".join(_cell(cell, fill[n]) for cell, fill in zip(row, fills, strict=True))
        ends = " top" * (n == 0) + " bottom" * (n == len(node.rows) - 1)
        rows.append(f'<mtr>{label}<mtd class="left{ends}"></mtd>{cells}<mtd class="right{ends}"></mtd></mtr>')
    return f'<mtable displaystyle="true">{"".join(rows)}</mtable>'


def _cell(cell: Node, fill: str) -> str:
    if not isinstance(cell, Number):
        return f'<mtd class="middle">{_element(cell)}</mtd>'
    phantom = f"<mphantom><mn>{fill}</mn></mphantom>" if fill and "e" not in fill else ""
    return f"<mtd>{_element(cell)}{phantom}</mtd>"
