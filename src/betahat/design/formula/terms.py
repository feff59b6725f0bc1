"""A formula's meaning: its response, variables, terms, intercept and offsets."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from betahat.design.formula.algebra import Expansion, check_variable
from betahat.design.formula.reading import read
from betahat.design.formula.tree import Expr, columns_of
from betahat.errors import FormulaError
from betahat.language import Message

MAX_LENGTH = 250_000


@dataclass(frozen=True, slots=True)
class Term:
    """A main effect or an interaction."""

    label: str
    variables: tuple[int, ...]  # positions in `Formula.variables`


@dataclass(frozen=True, slots=True)
class Formula:
    """A formula, read against the names of a table's columns."""

    text: str
    expanded: str  # gives the same terms when read against `columns` alone
    response: tuple[Expr, ...]  # two for cbind(successes, failures)
    response_label: str
    variables: tuple[Expr, ...]
    terms: tuple[Term, ...]
    intercept: bool
    offsets: tuple[Expr, ...]
    columns: tuple[str, ...]
    hints: tuple[tuple[str, Message], ...]  # notice codes and their wording


def parse_formula(text: str, columns: tuple[str, ...]) -> Formula:
    """Read `text` for a table that has `columns`."""
    if not isinstance(text, str):
        raise FormulaError("formula.not_text", kind=type(text).__name__)
    return _parse(text, columns)


@lru_cache(maxsize=128)
def _parse(text: str, columns: tuple[str, ...]) -> Formula:
    _check_length(text)
    left, right = read(text, columns)
    response = _response(left)
    expansion = Expansion(left, columns)
    found = expansion.terms(right)
    if frozenset((0,)) in found:
        del found[frozenset((0,))]
        expansion.hints.append(("formula_response", Message("formula.response_dropped", term=left.label)))

    seen = list(expansion.variables)
    position = {old: new for new, old in enumerate(sorted(frozenset().union(*found)))}
    variables = tuple(seen[old] for old in position)
    members = [tuple(position[old] for old in sorted(term)) for term in sorted(found, key=len)]
    terms = tuple(Term(":".join(variables[i].label for i in term), term) for term in members)
    offsets = tuple(expansion.offsets)
    used = columns_of((*response, *variables, *offsets))

    expanded = text
    if expansion.has_dot or not set(used).issuperset(right.columns):
        expanded = f"{left.label} ~ {_write(variables, members, offsets, expansion.intercept)}"
        _check_length(expanded)
    hints = tuple(expansion.hints)
    return Formula(
        text, expanded, response, left.label, variables, terms, expansion.intercept, offsets, used, hints
    )


def _response(left: Expr) -> tuple[Expr, ...]:
    parts = left.operands if left.calls("cbind") and len(left.operands) == 2 else (left,)
    for part in parts:
        check_variable(part)
    return parts


def _write(
    variables: Sequence[Expr], terms: Sequence[tuple[int, ...]], offsets: Sequence[Expr], intercept: bool
) -> str:
    """A right side that lists the terms one by one."""
    names = [f"({v.label})" if v.kind in ("chain", "prefix") else v.label for v in variables]
    parts = [":".join(names[i] for i in term) for term in terms] + [offset.label for offset in offsets]
    if list(dict.fromkeys(i for term in terms for i in term)) != list(range(len(names))):
        # First mention fixes a variable's place in interactions; taking away from nothing only mentions.
        parts.insert(0, f"-({' + '.join(names)})")
    return " + ".join(parts if intercept else ["0", *parts]) or "1"


def _check_length(text: str) -> None:
    if len(text) > MAX_LENGTH:
        raise FormulaError("formula.too_long", length=len(text), limit=MAX_LENGTH)
