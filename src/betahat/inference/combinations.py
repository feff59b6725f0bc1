"""Linear combinations of coefficients, read from text, dicts or a matrix. Text is parsed, never run."""

import ast
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from betahat.arrays import Floats
from betahat.design.schema import INTERCEPT, Schema
from betahat.errors import OptionError, quoted
from betahat.inference.intervals import unknown_term

_LONGEST = 20_000  # characters
_NUMBER = r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"


class Combinations(NamedTuple):
    """The hypothesis `weights @ coefficients = values`."""

    weights: Floats  # (k, coefficients)
    values: Floats  # (k,)


def read_combinations(schema: Schema, hypothesis: Any, values: Any = None) -> Combinations:
    """`hypothesis` is an equation, a term, a dict or a row of weights; or a list of those.

    `values` are the right-hand sides of dicts and rows; zero by default.
    """
    items = _items(hypothesis)
    rows = np.array([row for item in items for row in _rows(schema, item)])
    if values is not None:
        if any(isinstance(item, str) for item in items):
            raise OptionError("testing.values_with_text")
        numbers = _numbers(values)
        if numbers is None or numbers.shape not in ((), (len(rows),)):
            raise OptionError("testing.bad_values", count=len(rows))
        rows[:, -1] = -numbers
    return Combinations(rows[:, :-1], 0.0 - rows[:, -1])


def _items(hypothesis: Any) -> list[Any]:
    if isinstance(hypothesis, np.ndarray):
        hypothesis = hypothesis.tolist()
    if isinstance(hypothesis, str) or not isinstance(hypothesis, Sequence) or not hypothesis:
        return [hypothesis]
    return (
        list(hypothesis) if isinstance(hypothesis[0], str | Mapping | Sequence | np.ndarray) else [hypothesis]
    )


def _rows(schema: Schema, item: Any) -> list[Floats]:
    """Rows of weights, each followed by a constant, that the hypothesis makes zero."""
    if isinstance(item, str):
        return _from_text(schema, unicodedata.normalize("NFC", item).strip())
    weights = _numbers(list(item.values()) if isinstance(item, Mapping) else item)
    if weights is None or weights.shape != (len(item if isinstance(item, Mapping) else schema.names),):
        raise OptionError("testing.bad_weights", count=len(schema.names), terms=quoted(schema.names))
    if not isinstance(item, Mapping):
        return [np.append(weights, 0)]
    row, spellings = np.zeros(len(schema.names) + 1), _spellings(schema)
    for name, weight in zip(item, weights, strict=True):
        if name not in spellings:
            raise unknown_term(schema, str(name))
        row[spellings[name]] += weight
    return [row]


def _from_text(schema: Schema, text: str) -> list[Floats]:
    if len(text) > _LONGEST:
        raise OptionError("testing.too_long", limit=_LONGEST)
    spellings, size = _spellings(schema), len(schema.names) + 1
    labels = [term.label.replace("`", "") for term in schema.formula.terms]
    if text not in spellings and (label := text.replace("`", "")) in labels:
        return [_unit(size, column) for column in schema.columns_of(labels.index(label))]
    # Python's parser sees only operators and stand-ins, never the user's own words.
    operands: dict[str, Floats] = {}
    source = ""
    for token in _tokens(schema, spellings, text):
        if isinstance(token, str):
            source += f" {token}"
            continue
        after_number = source[-1:].isdigit() and not operands[f"v{len(operands) - 1}"][:-1].any()
        source += f" {'* ' * (after_number and not token[-1])}v{len(operands)}"
        operands[f"v{len(operands)}"] = token
    try:
        with np.errstate(all="ignore"):
            parts = re.split("= =|=", source)
            sides = [_value(ast.parse(part.strip(), mode="eval").body, operands) for part in parts]
    except (SyntaxError, RecursionError, MemoryError) as error:  # the last two: nested too deeply
        raise OptionError("testing.unreadable", text=text) from error
    if not np.isfinite(sides).all():
        raise OptionError("testing.not_linear", text=text)
    return [left - right for left, right in pairwise(sides)] or sides


def _tokens(schema: Schema, spellings: Mapping[str, int], text: str) -> Iterator[str | Floats]:
    """Operators as text; names and numbers as rows. The longest name wins: a level may hold a sign."""
    present = sorted((name for name in spellings if name in text), key=len, reverse=True)
    names = "|".join(map(re.escape, present)) or "(?!)"
    pattern = rf"({names})(?![\w.:])|({_NUMBER})|([-+*/=()])|([^-+*/=\s]+)"
    size = len(schema.names) + 1
    for name, number, operator, other in re.findall(pattern, text):
        if other:
            if not any(character.isalpha() for character in other):
                raise OptionError("testing.unreadable", text=text)
            raise unknown_term(schema, other if "(" in other else other.rstrip(")"))
        yield operator or (_unit(size, spellings[name]) if name else _unit(size, -1, float(number)))


def _value(node: ast.expr, operands: Mapping[str, Floats]) -> Floats:
    """The row of an expression; NaN if it is not linear."""
    if isinstance(node, ast.Name):
        return operands[node.id]
    if isinstance(node, ast.UnaryOp):
        return _value(node.operand, operands) * (-1 if isinstance(node.op, ast.USub) else 1)
    if not isinstance(node, ast.BinOp):
        raise SyntaxError
    left, right = _value(node.left, operands), _value(node.right, operands)
    if isinstance(node.op, ast.Add | ast.Sub):
        return left + right if isinstance(node.op, ast.Add) else left - right
    if isinstance(node.op, ast.Mult) and not left[:-1].any():
        left, right = right, left
    factor = np.nan if right[:-1].any() else right[-1]
    return left * factor if isinstance(node.op, ast.Mult) else left / factor


def _spellings(schema: Schema) -> dict[str, int]:
    """Each coefficient's place, by its name and by that name without backticks or spaces."""
    exact = {unicodedata.normalize("NFC", name): place for place, name in enumerate(schema.names)}
    loose = {name.replace(mark, ""): place for name, place in exact.items() for mark in "` "}
    return ({"Intercept": 0} if INTERCEPT in exact else {}) | loose | exact


def _unit(size: int, place: int, value: float = 1.0) -> Floats:
    row = np.zeros(size)
    row[place] = value
    return row


def _numbers(values: Any) -> Floats | None:
    try:
        numbers = np.asarray(values, float)
    except (TypeError, ValueError):
        return None
    return numbers if np.isfinite(numbers).all() else None
