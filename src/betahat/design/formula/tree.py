"""The syntax tree. Each node is labelled as R writes it in a coefficient's name."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

Kind: TypeAlias = Literal["column", "dot", "number", "text", "logical", "group", "prefix", "chain", "call"]

# The range admits accents that are stored apart from their letter.
NAME = r"(?:[^\W\d]|\.(?!\d))[\w.\u0300-\u036f]*"

_NAME = re.compile(NAME)
_RESERVED = re.compile(
    r"_.*|\.|if|else|repeat|while|function|for|in|next|break|TRUE|FALSE|NULL|Inf|NaN"
    r"|NA(_(integer|real|character|complex)_)?"
)
_UNSPACED = frozenset(("/", "^", ":", "%%", "%/%"))
_ESCAPES = {"\\": "\\\\", "\n": "\\n", "\t": "\\t", "\r": "\\r"}


@dataclass(frozen=True, slots=True, repr=False)
class Expr:
    """A node. A "chain" is a run of operators of one precedence, kept flat so that long sums stay shallow."""

    kind: Kind
    label: str
    columns: tuple[str, ...] = ()  # the data columns that it reads
    value: float = field(default=0.0, compare=False)  # of a number or logical constant
    word: str = field(default="", compare=False)  # the column, text, function or prefix operator
    operands: tuple["Expr", ...] = field(default=(), compare=False)
    keys: tuple[str, ...] = field(default=(), compare=False)  # a chain's operators; a call's parameters
    rowwise: bool = field(default=False, compare=False)  # has one value per row
    stage: int = field(default=0, compare=False)  # how deep the transforms that learn from data nest in it

    @property
    def name(self) -> str | None:
        """The column's name, if this is a bare column."""
        return self.word if self.kind == "column" else None

    def calls(self, *functions: str) -> bool:
        """Whether this is a call to one of `functions`."""
        return self.kind == "call" and self.word in functions

    def argument(self, parameter: str) -> "Expr | None":
        """What a call gives for `parameter`."""
        return self.operands[self.keys.index(parameter)] if parameter in self.keys else None

    def __hash__(self) -> int:
        return hash(self.label)  # every block looks its values up by expression

    def __repr__(self) -> str:
        return f"Expr({self.label!r})"


def column(name: str) -> Expr:
    """A bare column."""
    return Expr("column", name if is_syntactic(name) else quote(name, "`"), (name,), word=name, rowwise=True)


def branch(
    kind: Kind,
    label: str,
    operands: Sequence[Expr],
    word: str = "",
    keys: Sequence[str] = (),
    *,
    learns: bool = False,
    aggregates: bool = False,
) -> Expr:
    """A node that reads what its operands read."""
    return Expr(
        kind,
        label,
        columns_of(operands),
        word=word,
        operands=tuple(operands),
        keys=tuple(keys),
        rowwise=not aggregates and any(operand.rowwise for operand in operands),
        stage=max((operand.stage for operand in operands), default=0) + learns,
    )


def chain(operands: Sequence[Expr], operators: Sequence[str]) -> Expr:
    """`operands` with `operators` between them."""
    spaced = (operator if operator in _UNSPACED else f" {operator} " for operator in operators)
    rest = (operator + operand.label for operator, operand in zip(spaced, operands[1:], strict=True))
    return branch("chain", operands[0].label + "".join(rest), operands, keys=operators)


def columns_of(exprs: Sequence[Expr]) -> tuple[str, ...]:
    """The columns that `exprs` read, each once, in order."""
    return tuple({name: None for expr in exprs for name in expr.columns})


def is_syntactic(name: str) -> bool:
    """Whether R writes `name` without backticks."""
    return bool(_NAME.fullmatch(name)) and not _RESERVED.fullmatch(name)


def quote(text: str, mark: str) -> str:
    """`text` between two of `mark`, with R's escapes."""
    return mark + text.translate(str.maketrans({**_ESCAPES, mark: "\\" + mark})) + mark


def unquote(written: str) -> str:
    """The text that a quoted token stands for."""

    def unescape(match: re.Match[str]) -> str:
        escape = match[1]
        if len(escape) > 1:
            return chr(int(escape[1:], 16))
        return {"n": "\n", "t": "\t", "r": "\r"}.get(escape, escape)

    return re.sub(r"\\(u[0-9a-fA-F]{4}|.)", unescape, written[1:-1], flags=re.DOTALL)
