"""The nodes of a formula."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

Role: TypeAlias = Literal[
    "letter", "function", "large", "binary", "sign", "relation", "open", "close", "comma", "space", "mark"
]


@dataclass(frozen=True)
class Symbol:
    """A letter, operator or space. Its `role` decides the spacing around it."""

    text: str
    role: Role = "letter"
    bold: bool = False


@dataclass(frozen=True)
class Number:
    """A number that is already formatted, such as "-0,44", "7.382e-05", "<2e-16" or "Inf"."""

    text: str


@dataclass(frozen=True)
class Words:
    """Upright text, such as a user's column name."""

    text: str


@dataclass(frozen=True)
class Math:
    """A formula, or any run of nodes within one."""

    items: tuple["Node", ...] = ()


@dataclass(frozen=True)
class Script:
    """A base with a subscript, a superscript or both."""

    base: "Node"
    below: "Node | None" = None
    above: "Node | None" = None


@dataclass(frozen=True)
class Ratio:
    """A fraction."""

    top: "Node"
    bottom: "Node"


@dataclass(frozen=True)
class Marked:
    """A body under an accent or a root."""

    mark: Literal["hat", "bar", "tilde", "sqrt"]
    body: "Node"


@dataclass(frozen=True)
class Fenced:
    """A body between brackets that grow with it. Either may be empty."""

    left: str
    body: Math
    right: str


@dataclass(frozen=True)
class Matrix:
    """Rows of cells. A matrix cut into slices to fit the page has a bracket only at each end."""

    rows: tuple[tuple["Node", ...], ...]
    row_labels: tuple["Node", ...] = ()
    column_labels: tuple["Node", ...] = ()
    left: str = "["
    right: str = "]"


Node: TypeAlias = Symbol | Number | Words | Math | Script | Ratio | Marked | Fenced | Matrix

ALIGN = Symbol("&", "mark")
NEW_LINE = Symbol("\n", "mark")
MINUS = Symbol("−", "sign")


def role(node: Node) -> Role:
    """The role of a symbol, with or without scripts; anything else counts as a letter."""
    if isinstance(node, Script):
        return role(node.base)
    return node.role if isinstance(node, Symbol) else "letter"


def nesting(node: Node) -> int:
    """How many plain brackets `node` opens: 1, 0 or −1."""
    return {"open": 1, "close": -1}.get(role(node), 0)


def typeset(number: Number) -> Math:
    """`number` as it is printed: a true minus, ∞, and a power of ten. Any `Number` left is only digits."""
    text = number.text.strip()
    if text[:1] in ("<", ">", "-", "−", "+"):
        sign = Symbol(text[0].replace("-", "−"), "relation" if text[0] in "<>" else "sign")
        return Math((sign, *typeset(Number(text[1:])).items))
    digits, _, exponent = text.partition("e")
    if not digits[:1].isdigit() or digits.strip("0123456789., ") or exponent.strip("+-0123456789"):
        return Math((Symbol("∞") if text == "Inf" else Words(text),))
    if not exponent:
        return Math((Number(digits),))
    power = Script(Number("10"), above=typeset(Number(str(int(exponent)))))
    return Math((Number(digits), Symbol("×", "binary"), power))
