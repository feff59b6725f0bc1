"""The algebra of terms (Wilkinson and Rogers, 1973), in the order in which R produces them."""

from collections.abc import Collection, Sequence
from typing import TypeAlias

from betahat.design.formula.tree import Expr, column
from betahat.errors import FormulaError
from betahat.language import Message

MAX_TERMS = 10_000

_MAX_PAIRS = 1_000_000  # bounds the work of products whose terms mostly repeat

# An ordered set of terms; each term is a set of positions in `Expansion.variables`.
Terms: TypeAlias = dict[frozenset[int], None]


def is_term_operator(expr: Expr) -> bool:
    """Whether `expr` combines terms, rather than being a variable."""
    if expr.kind == "chain":
        return all(key in ("+", "-", "*", "/", ":", "^", "%in%") for key in expr.keys)
    return expr.kind == "group" or (expr.kind == "prefix" and expr.word != "!")


class Expansion:
    """Expands a right side, and gathers its variables, offsets and intercept on the way."""

    def __init__(self, response: Expr, columns: Sequence[str]) -> None:
        self.variables = {response: 0}
        self.offsets: dict[Expr, None] = {}
        self.intercept = True
        self.has_dot = False
        self.hints: list[tuple[str, Message]] = []
        self._others = [name for name in columns if name not in response.columns]
        self._pairs = 0

    def terms(self, expr: Expr, adding: bool = True) -> Terms:
        """The terms of `expr`. `adding` is false under a minus, where 0 and 1 swap their meanings."""
        if expr.kind == "dot":
            self.has_dot = True
            _check_count(self._others)
            return {self._variable(column(name)): None for name in self._others}
        if expr.kind in ("number", "logical") and expr.value in (0, 1):
            self.intercept = bool(expr.value) == adding
            return {}
        if expr.calls("offset"):
            if not adding:
                raise FormulaError("formula.misplaced_offset", term=expr.label)
            _check_parts(expr)
            self.offsets[expr] = None
            return {}
        if not is_term_operator(expr):
            return {self._variable(expr): None}
        if expr.kind != "chain":
            terms = self.terms(expr.operands[0], adding != (expr.word == "-"))
            return {} if expr.word == "-" else terms
        if expr.keys[0] in ("+", "-"):
            return self._sum(expr, adding)
        return self._power(expr, adding) if expr.keys[0] == "^" else self._product(expr, adding)

    def _variable(self, expr: Expr) -> frozenset[int]:
        if expr.kind != "column":
            if expr.kind == "chain" and expr.keys[0] == "|":
                raise FormulaError("formula.random_effect", term=expr.label)
            check_variable(expr)
        return frozenset((self.variables.setdefault(expr, len(self.variables)),))

    def _sum(self, expr: Expr, adding: bool) -> Terms:
        terms: Terms = {}
        for operator, operand in zip(("+", *expr.keys), expr.operands, strict=True):
            if operator == "+":
                terms.update(self.terms(operand, adding))
                _check_count(terms)
            else:
                for term in self.terms(operand, not adding):
                    terms.pop(term, None)
        return terms

    def _product(self, expr: Expr, adding: bool) -> Terms:
        left = self._multiplicand(expr.operands[0], expr, adding)
        for operator, operand in zip(expr.keys, expr.operands[1:], strict=True):
            right = self._multiplicand(operand, expr, adding)
            if len(left) == 1 and left == right:
                self._hint_power(expr, f"{operand.label}^{len(expr.operands)}")
            if operator == ":":
                left = self._cross(left, right)
            elif operator == "*":
                left = left | right | self._cross(left, right)
            elif operator == "/":
                left = left | self._cross([frozenset().union(*left)], right)
            else:
                left = self._cross(left, [frozenset().union(*right)])
            _check_count(left)
        return left

    def _power(self, expr: Expr, adding: bool) -> Terms:
        base, exponent = expr.operands
        while exponent.kind == "group":
            exponent = exponent.operands[0]
        if exponent.kind != "number" or exponent.value < 1 or not exponent.value.is_integer():
            raise FormulaError("formula.arithmetic", term=expr.label)
        terms = first = self._multiplicand(base, expr, adding)
        if len(first) == 1 and exponent.value > 1:
            self._hint_power(expr, expr.label)
        for _ in range(min(int(exponent.value) - 1, len(first))):
            terms = self._cross(first, terms)
        return terms

    def _multiplicand(self, operand: Expr, whole: Expr, adding: bool) -> Terms:
        """R drops `1/x` and `x:offset(z)` without a word; here they are refused."""
        if not operand.columns and operand.kind in ("number", "logical"):
            raise FormulaError("formula.arithmetic", term=whole.label)
        offsets, self.offsets = self.offsets, {}
        terms = self.terms(operand, adding)
        if self.offsets:
            raise FormulaError("formula.misplaced_offset", term=whole.label)
        if not terms:
            raise FormulaError("formula.arithmetic", term=whole.label)
        self.offsets = offsets
        return terms

    def _cross(self, left: Collection[frozenset[int]], right: Collection[frozenset[int]]) -> Terms:
        self._pairs += len(left) * len(right)
        if self._pairs > _MAX_PAIRS:
            raise FormulaError("formula.too_many_terms", limit=MAX_TERMS)
        terms: Terms = {}
        for term in left:
            terms.update({term | other: None for other in right})
            _check_count(terms)
        return terms

    def _hint_power(self, expr: Expr, meant: str) -> None:
        self.hints.append(("formula_power", Message("formula.power", term=expr.label, meant=meant)))


def check_variable(expr: Expr) -> None:
    """Refuse what cannot stand as a predictor or a response."""
    _check_parts(expr)
    if not expr.rowwise:
        raise FormulaError("formula.needs_column", term=expr.label)


def _check_parts(expr: Expr) -> None:
    if expr.kind == "dot":
        raise FormulaError("formula.misplaced_dot")
    if expr.calls("cbind"):
        raise FormulaError("formula.misplaced_cbind", term=expr.label)
    for operand in expr.operands:
        _check_parts(operand)


def _check_count(terms: Collection[object]) -> None:
    if len(terms) > MAX_TERMS:
        raise FormulaError("formula.too_many_terms", limit=MAX_TERMS)
