"""The linear predictor of any rows, and why some have none."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from betahat.arrays import GOLDEN, Floats, Integers, Mask
from betahat.design.basis import Basis
from betahat.design.block import Block
from betahat.design.conforming import read_new
from betahat.design.design import block_rows
from betahat.design.encoding import encode, level_codes, unseen_level_error
from betahat.design.formula import Expr
from betahat.design.inputs import Inputs
from betahat.design.schema import Schema, Variable
from betahat.design.values import Values, any_of, invalid_error, source_name
from betahat.engine.fit import Fit, Predictor
from betahat.errors import DataError, Notice
from betahat.language import Message
from betahat.sources.rows import Factor, Rows
from betahat.sources.source import add


class Problem(NamedTuple):
    """Rows that have no prediction for one reason."""

    positions: Integers
    status: Message
    error: DataError | None  # for `predict` to raise; a missing value has none


class Scored(NamedTuple):
    numbers: Floats  # (1 or 2, input rows): eta, and its variance if asked for; NaN where there is a problem
    problems: list[Problem]
    notices: list[Notice]

    def raise_first(self) -> None:
        """Refuse a level that the fit never saw, or an impossible value."""
        errors = [(problem.positions[0], problem.error) for problem in self.problems if problem.error]
        if errors:
            raise min(errors, key=lambda pair: pair[0])[1]


@dataclass(frozen=True)
class Scorer:
    """What a worker needs in order to predict."""

    schema: Schema
    basis: Basis
    predictor: Predictor
    covariance: Floats | None  # of theta, if variances are wanted
    dependency: Floats | None  # see `dependency_of`

    @classmethod
    def of(cls, fit: Fit, covariance: Floats | None = None) -> "Scorer":
        return cls(fit.schema, fit.basis, fit.predictor, covariance, dependency_of(fit))

    def numbers(self, block: Block) -> Floats:
        """(1 or 2, rows) for a block of the centred design."""
        eta = self.predictor.eta(block)
        if self.covariance is None:
            return eta[None]
        variance = np.maximum(self.basis.apply(block).quadratic(self.covariance), 0)
        return np.array([eta, np.where(np.isinf(eta), np.nan, variance)])

    def run(self, rows: Rows, exprs: Sequence[Expr]) -> tuple[list[Floats], list[Problem], int]:
        values = read_new(self.schema, exprs, rows)
        problems, unusable = self._screen(values)
        block = encode(
            self.schema, self.basis.centres, values if unusable is None else values.where(~unusable)
        )
        arbitrary = np.count_nonzero(arbitrary_rows(block, self.dependency))
        return [block.spread(self.numbers(block))], problems, int(arbitrary)

    def _screen(self, values: Values) -> tuple[list[Problem], Mask | None]:
        flaws, start, problems = values.screen(), values.rows.offset, []
        unusable = any_of([np.zeros(values.size, bool), *(flaw.missing for flaw in flaws)])
        for expr, missing, _ in flaws:
            if len(rows := np.flatnonzero(missing)):
                problems.append(
                    Problem(start + rows, Message("inference.missing", name=source_name(expr)), None)
                )
        for expr, _, invalid in flaws:
            if len(rows := np.flatnonzero(invalid & ~unusable)):
                status = Message("inference.invalid", name=expr.name or expr.label)
                problems.append(
                    Problem(start + rows, status, invalid_error(expr, values.row_number(rows[0])))
                )
                unusable |= invalid
        for variable in self.schema.variables:
            if isinstance(factor := values.parts[variable.expr], Factor):
                unseen = np.flatnonzero((level_codes(variable, factor) < 0) & ~unusable)
                unusable[unseen] = True
                problems += _unseen(variable, factor, unseen, values) if len(unseen) else []
        return problems, unusable if problems else None


def _unseen(variable: Variable, factor: Factor, rows: Integers, values: Values) -> Iterator[Problem]:
    """A problem for each unseen level in `rows`. Only the first row's carries the error."""
    by_level = rows[np.argsort(factor.codes[rows], kind="stable")]
    for same in np.split(by_level, np.flatnonzero(np.diff(factor.codes[by_level])) + 1):
        level = factor.labels[factor.codes[same[0]]]
        error = (
            unseen_level_error(variable, level, values.row_number(rows[0])) if same[0] == rows[0] else None
        )
        status = Message("inference.unseen", name=source_name(variable.expr), level=level)
        yield Problem(values.rows.offset + same, status, error)


def score_rows(
    fit: Fit, inputs: Inputs, covariance: Floats | None = None, exprs: Sequence[Expr] | None = None
) -> Scored:
    """Score every row of `inputs`. One that lacks any of `exprs` (the predictors) gets a problem."""
    scorer, needed = Scorer.of(fit, covariance), fit.schema.predictors if exprs is None else exprs
    size = block_rows(len(fit.schema.dense_columns) * (1 if covariance is None else 2))
    pieces, problems, arbitrary = inputs.source.reduce(lambda rows: scorer.run(rows, needed), add, size)
    return Scored(np.concatenate(pieces, axis=1), problems, not_estimable(fit, arbitrary))


def dependency_of(fit: Fit) -> Floats | None:
    """A combination of centred columns that is at most 1 in size on rows aliased as the fit's were."""
    aliasing = fit.aliasing
    if not (count := len(aliasing.columns)):
        return None
    # Unequal shares keep two broken dependencies from cancelling.
    shares = (1 + np.arange(count) * GOLDEN % 1) / (2 * count)
    return (shares / np.maximum(aliasing.tolerances, 1e-100)) @ aliasing.null


def arbitrary_rows(block: Block, dependency: Floats | None) -> Mask:
    """The rows about which the fitted ones say nothing, such as those of a level that they lack."""
    return np.zeros(block.size, bool) if dependency is None else np.abs(block.dot(dependency)) > 1


def not_estimable(fit: Fit, count: int) -> list[Notice]:
    """The notice for so many `arbitrary_rows`, if there are any."""
    names = [fit.schema.names[j] for j in fit.aliasing.columns]
    wording = Message("inference.not_estimable", count=count, names=names)
    return [Notice("not_estimable", wording, serious=True)] if count else []
