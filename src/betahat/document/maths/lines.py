"""Where an equation aligns, and where it may break to fit a page."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import groupby

from betahat.document.characters import width
from betahat.document.maths.tree import (
    ALIGN,
    NEW_LINE,
    Fenced,
    Marked,
    Math,
    Matrix,
    Node,
    Ratio,
    Script,
    Symbol,
    nesting,
    role,
)

Measure = Callable[[Node], float]
_LONG = 36  # characters that still fit a phone; a longer term may break at a product or inside brackets


@dataclass(frozen=True)
class Line:
    """A line of an equation, split at the point where it aligns with the others."""

    left: Math
    right: Math

    @property
    def whole(self) -> Math:
        return Math(self.left.items + self.right.items)


def lines(math: Math) -> list[Line]:
    """The lines as the author wrote them."""
    result = []
    for is_break, run in groupby(math.items, lambda item: item == NEW_LINE):
        if not is_break:
            items = tuple(run)
            relations = (n for n, depth in _depths(items) if role(items[n]) == "relation" and not depth)
            at = items.index(ALIGN) if ALIGN in items else next(relations, 0)
            result.append(Line(Math(items[:at]), Math(tuple(item for item in items[at:] if item != ALIGN))))
    return result


def terms(math: Math) -> list[Math]:
    """The runs that stay together when `math` wraps."""
    items = tuple(part for item in math.items for part in _opened(item))
    runs: list[list[Node]] = []
    for n, depth in _depths(items):
        if not runs or _may_break(runs[-1], items[n], depth):
            runs.append([])
        runs[-1].append(items[n])
    return [Math(tuple(run)) for run in runs]


def wrapped(math: Math, room: float, measure: Measure) -> list[Line]:
    """Lines no wider than `room`, as far as they can be broken."""
    written = lines(math)
    left = max((measure(line.left) for line in written), default=0)
    if left + max((measure(line.right) for line in written), default=0) <= room:
        return written
    widest = max((measure(term) for line in written for term in terms(line.right)), default=0)
    if left > room / 3 or left + widest > room >= widest:
        return [Line(Math(), part) for line in written for part in _filled(line.whole, room, measure)]
    return [
        Line(Math() if n else line.left, part)
        for line in written
        for n, part in enumerate(_filled(line.right, room - left, measure))
    ]


def extent(node: Node | None) -> float:
    """Roughly how wide `node` is when typeset, in digits."""
    match node:
        case None:
            return 0
        case Symbol(text, kind):
            return {"binary": 1.2 if text == "·" else 2.4, "relation": 2.7, "large": 3}.get(
                kind, 0.8 if kind in ("open", "close") else 1.3 * len(text)
            )
        case Math(items):
            return sum(map(extent, items))
        case Script(base, below, above):
            return extent(base) + 0.75 * max(extent(below), extent(above))
        case Ratio(top, bottom):
            return max(extent(top), extent(bottom)) + 0.5
        case Marked(mark, body):
            return extent(body) + 2 * (mark == "sqrt")
        case Fenced(_, body, _):
            return extent(body) + 2
        case Matrix(rows, beside, above):
            columns = zip(*rows, *([above] if above else []), strict=True)
            return sum(max(map(extent, column)) + 2 for column in (*columns, beside) if column) + 1
    scientific = node.text[-4:-2] in ("e-", "e+")
    return width(node.text) + (3 if scientific else 0.5 * node.text.startswith("-"))


def _depths(items: tuple[Node, ...]) -> Iterator[tuple[int, int]]:
    """Each position, and how many plain brackets are open before it."""
    depth = 0
    for n, item in enumerate(items):
        yield n, depth
        depth += nesting(item)


def _opened(node: Node) -> tuple[Node, ...]:
    """A long sum in growing brackets cannot wrap, so it gets plain ones."""
    if isinstance(node, Fenced) and node.left and node.right and extent(node) > 2 * _LONG:
        return (Symbol(node.left, "open"), *node.body.items, Symbol(node.right, "close"))
    return (node,)


def _may_break(run: list[Node], item: Node, depth: int) -> bool:
    if role(item) == "relation" or (isinstance(item, Symbol) and item.role == "binary" and item.text in "+−"):
        return not depth or extent(Math(tuple(run))) > _LONG / 2
    if run[-1] in (Symbol("\u2003", "space"), Symbol("\u2003\u2003", "space")):
        return True
    if _is_matrix(item):
        return _is_matrix(run[-1])
    return role(item) == "binary" and extent(Math(tuple(run))) > _LONG


def _is_matrix(node: Node) -> bool:
    return isinstance(node.base if isinstance(node, Script) else node, Matrix)


def _filled(math: Math, room: float, measure: Measure) -> list[Math]:
    result = [Math()]
    for term in terms(math):
        for part in _sliced(term, room, measure):
            longer = Math(result[-1].items + part.items)
            if result[-1].items and measure(longer) > room:
                result.append(part)
            else:
                result[-1] = longer
    return result


def _sliced(term: Math, room: float, measure: Measure) -> list[Math]:
    """`term`; but if it ends in a matrix that is too wide, that goes on below, as R prints it."""
    *before, last = term.items
    if not isinstance(last, Matrix) or measure(term) <= room:
        return [term]
    count, start = len(last.rows[0]), 0
    parts: list[Math] = []
    while start < count:
        lead = () if parts else tuple(before)
        slices = [Math((*lead, _columns(last, start, stop))) for stop in range(start + 1, count + 1)]
        taken = max(sum(measure(candidate) <= room for candidate in slices), 1)
        parts.append(slices[taken - 1])
        start += taken
    return parts


def _columns(whole: Matrix, start: int, stop: int) -> Matrix:
    return replace(
        whole,
        rows=tuple(row[start:stop] for row in whole.rows),
        column_labels=whole.column_labels[start:stop],
        left="" if start else whole.left,
        right="" if stop < len(whole.rows[0]) else whole.right,
    )
