"""Maths as Unicode text: on one line for prose, or drawn over several for display."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from unicodedata import normalize

from betahat.document.characters import decimal_fill, pad, width
from betahat.document.maths.lines import wrapped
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
)

_ABOVE = dict(zip("0123456789+-=()⊤Tinkt′∗", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁼⁽⁾ᵀᵀⁱⁿᵏᵗ′*", strict=True))
_BELOW = dict(zip("0123456789+-=()aehijklmnoprstx", "₀₁₂₃₄₅₆₇₈₉₊₋₌₍₎ₐₑₕᵢⱼₖₗₘₙₒₚᵣₛₜₓ", strict=True))
_ACCENTS = {"hat": "\u0302", "bar": "\u0304", "tilde": "\u0303"}
# An ASCII minus lets numbers be pasted into R.
_SIMPLER = {"−": "-", "∑": "Σ", "∏": "Π", "∣": "|", "∼": "~", "\n": "; ", "&": ""}
_TALL = {"(": "⎛⎜⎝", ")": "⎞⎟⎠", "[": "⎡⎢⎣", "]": "⎤⎥⎦", "{": "⎧⎪⎩", "}": "⎫⎪⎭", "|": "│││"}


@dataclass(frozen=True)
class _Box:
    """Lines of equal width; `axis` is the one that lines up with its neighbours'."""

    lines: Sequence[str]
    axis: int = 0


def linear(node: Node) -> str:
    """`node` on one line."""
    match node:
        case Symbol(text, kind):
            return " " * (3 if "\u2003" in text else 1) if kind == "space" else _SIMPLER.get(text, text)
        case Number(text) | Words(text):
            return text
        case Math(items):
            parts = [
                _operand(item) if _needs_brackets(items, n) else linear(item) for n, item in enumerate(items)
            ]
            return "".join(gap + part for gap, part in zip(_gaps(items), parts, strict=True))
        case Script(base, below, above):
            return linear(base) + _script(below, _BELOW, "_") + _script(above, _ABOVE, "^")
        case Ratio(top, bottom):
            return f"{_operand(top)}/{_operand(bottom)}"
        case Marked("sqrt", body):
            return "√" + _operand(body)
        case Marked(mark, body):
            text = linear(body)
            return normalize("NFC", text + _ACCENTS[mark]) if width(text) == 1 else f"{mark}({text})"
        case Fenced(left, body, right):
            return left + linear(body) + right
    return "[" + "; ".join("  ".join(map(linear, row)) for row in node.rows) + "]"


def display(math: Math, columns: int) -> list[str]:
    """`math` with stacked fractions and bracketed matrices, wrapped at `columns`."""
    lines = wrapped(math, columns - 1, lambda node: width(_drawn(node).lines[0]))
    lefts = [_drawn(line.left) for line in lines]
    room = max((width(left.lines[0]) for left in lefts), default=0)
    boxes = []
    for left, line in zip(lefts, lines, strict=True):
        indent = _Box([" " * (room - width(left.lines[0]))])
        boxes.append(_beside([indent, left, _Box([" " * bool(room)]), _drawn(line.right)]))
    spaced = any(len(box.lines) > 1 for box in boxes)
    return [text for box in boxes for text in ([""] * spaced + list(box.lines))][spaced:]


def _gaps(items: Sequence[Node]) -> list[str]:
    """The space before each item. A relation straight after a bracket, as in Pr(>|z|), has none."""
    tight = {
        n + 1 for n in range(1, len(items)) if (role(items[n - 1]), role(items[n])) == ("open", "relation")
    }
    return [
        " " * (n > 0 and n not in tight and _is_spaced(items[n - 1], item)) for n, item in enumerate(items)
    ]


def _is_spaced(before: Node, after: Node) -> bool:
    roles = (role(before), role(after))
    if "space" in roles or Symbol("·", "binary") in (before, after) or roles[0] == "open":
        return False
    if "binary" in roles or "relation" in roles or roles[0] in ("comma", "large"):
        return True
    if roles[0] == "sign" or roles[1] in ("close", "comma") or Symbol("/") in (before, after):
        return False
    if isinstance(after, Fenced) or roles[1] == "open":
        return isinstance(before, Ratio)
    if roles[0] == "function" or roles[1] in ("function", "large"):
        return True
    if Symbol("|") in (before, after) or any(
        isinstance(n, Words) and n.text != n.text.strip() for n in (before, after)
    ):
        return False
    bases = [node.base if isinstance(node, Script) else node for node in (before, after)]
    trailing = isinstance(before, Script) and bool(re.search(r"[_^]", linear(before)))
    return (
        trailing or isinstance(bases[1], Number) or any(isinstance(b, Words | Ratio | Matrix) for b in bases)
    )


def _needs_brackets(items: Sequence[Node], n: int) -> bool:
    """A fraction before a factor: 1/n x would read as 1/(n x)."""
    return isinstance(items[n], Ratio) and any(
        role(i) in ("letter", "large", "open") for i in items[n + 1 : n + 2]
    )


def _operand(node: Node) -> str:
    """`node`, bracketed unless it is a single thing."""
    while isinstance(node, Math) and len(node.items) == 1:
        node = node.items[0]
    return f"({linear(node)})" if isinstance(node, Math | Ratio) else linear(node)


def _script(node: Node | None, small: dict[str, str], mark: str) -> str:
    if node is None:
        return ""
    text = linear(node).replace(" ", "")
    if not isinstance(node, Words) and all(c in small for c in text):
        return "".join(small[c] for c in text)
    return mark + (f"({node.text})" if isinstance(node, Number) and mark == "^" else _operand(node))


def _drawn(node: Node) -> _Box:
    match node:
        case Script(Symbol(_, "large") as base, below, above):
            limits = ["" if limit is None else linear(limit).replace(" ", "") for limit in (above, below)]
            stack = _column([text for text in (limits[0], linear(base), limits[1]) if text], "c")
            return _Box(stack, bool(limits[0]))
        case Math(items) if items:
            spaced = zip(_gaps(items), items, strict=True)
            return _beside([box for gap, item in spaced for box in (_Box([gap]), _drawn(item))])
        case Ratio(top, bottom):
            room = max(width(linear(top)), width(linear(bottom)))
            return _Box([pad(linear(top), room, "c"), "─" * room, pad(linear(bottom), room, "c")], 1)
        case Fenced(left, body, right):
            inner = _drawn(body)
            return _Box(_bracketed(inner.lines, left, right), inner.axis)
        case Script(Fenced() | Matrix() as base, below, above) if len((box := _drawn(base)).lines) > 1:
            scripts = [_script(above, _ABOVE, "^"), *[""] * (len(box.lines) - 2), _script(below, _BELOW, "_")]
            return _beside([box, _Box(_column(scripts, "l"), box.axis)])
        case Matrix():
            return _matrix(node)
    return _Box([linear(node)])


def _beside(boxes: Sequence[_Box]) -> _Box:
    axis = max(box.axis for box in boxes)
    lines = [""] * (axis + max(len(box.lines) - box.axis for box in boxes))
    for box in boxes:
        top, blank = axis - box.axis, " " * width(box.lines[0])
        for n in range(len(lines)):
            lines[n] += box.lines[n - top] if 0 <= n - top < len(box.lines) else blank
    return _Box(lines, axis)


def _bracketed(lines: Sequence[str], left: str, right: str) -> list[str]:
    if len(lines) == 1:
        return [left + lines[0] + right]
    parts = [0, *[1] * (len(lines) - 2), 2]
    before, after = (_TALL.get(bracket, [bracket] * 3) for bracket in (left, right))
    return [before[part] + line + after[part] for part, line in zip(parts, lines, strict=True)]


def _column(texts: Sequence[str], align: str) -> list[str]:
    room = max(map(width, texts))
    return [pad(text, room, align) for text in texts]


def _matrix(node: Matrix) -> _Box:
    headed = bool(node.column_labels)
    columns = []
    for n, cells in enumerate(zip(*node.rows, strict=True)):
        texts = [linear(cell) for cell in cells]
        body = [text + " " * len(fill) for text, fill in zip(texts, decimal_fill(texts), strict=True)]
        columns.append(_column([*map(linear, node.column_labels[n : n + 1]), *body], "r"))
    rows = [f" {'  '.join(row)} " for row in zip(*columns, strict=True)] or [" "]
    lines = [f" {row} " for row in rows[:headed]] + _bracketed(
        rows[headed:], node.left or " ", node.right or " "
    )
    if node.row_labels:
        labels = _column([""] * headed + [linear(label) + " " for label in node.row_labels], "l")
        lines = [label + line for label, line in zip(labels, lines, strict=True)]
    return _Box(lines, headed + max(len(node.rows) - 1, 0) // 2)
