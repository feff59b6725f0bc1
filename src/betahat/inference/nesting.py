"""Making sure that two models were fitted to the same rows, and that one contains the other."""

from dataclasses import replace

import numpy as np

from betahat.arrays import Floats
from betahat.engine.fit import Fit
from betahat.errors import ModelError, quoted
from betahat.inference.sketch import Sketch, sketch
from betahat.inference.submodels import column_space

_FEWEST_BUCKETS = 2039
_SAME = 1e-12  # relative: the rounding of sums taken in another order
_INSIDE = 1e-6  # relative: above the rounding of single-precision data


def checked_sketches(smaller: Fit, larger: Fit) -> tuple[Sketch, Sketch]:
    """The sketches of both models' rows, if they show the models to be nested. Each takes a pass."""
    buckets = max(_FEWEST_BUCKETS, 2 * len(larger.schema.names) + 1)
    renumber = smaller.rows.tally.rows != larger.rows.tally.rows
    inner, outer = (sketch(fit, buckets, renumber) for fit in (smaller, larger))
    _check_same_rows(smaller, larger, inner, outer)
    _check_nested(smaller, larger, inner, outer)
    return inner, outer


def is_plainly_nested(smaller: Fit, larger: Fit) -> bool:
    """Whether `smaller` is `larger` less some terms, on rows that they signed alike. It takes no pass."""
    inner, outer = smaller.schema, larger.schema
    return (
        smaller.rank < larger.rank
        and smaller.rows.tally.complete == larger.rows.tally.complete
        and inner.outcome.exprs == outer.outcome.exprs
        and (inner.outcome.classes, inner.formula.offsets) == (outer.outcome.classes, outer.formula.offsets)
        and {term.label for term in inner.formula.terms} <= {term.label for term in outer.formula.terms}
        and set(inner.variables) <= set(outer.variables)
        and set(inner.names) <= set(outer.names)
        and _signed_alike(smaller, larger)
    )


def _signed_alike(smaller: Fit, larger: Fit) -> bool:
    inner, outer = smaller.rows.ledger.signature, larger.rows.ledger.signature
    if inner is None or outer is None:
        return False
    places = {name: place for place, name in enumerate(larger.schema.names)}
    own = [*(places[name] for name in smaller.schema.names), -3, -2, -1]  # then outcome, weights and offset
    return not inner.changes(replace(inner, sums=outer.sums[own]), smaller.schema)


def _check_same_rows(one: Fit, other: Fit, ours: Sketch, theirs: Sketch) -> None:
    if not _same(ours.presence, theirs.presence):
        raise ModelError("testing.rows_differ", count=one.totals.rows)
    if not _same(ours.outcome, theirs.outcome):
        first, second = one.schema.outcome, other.schema.outcome
        if first.label != second.label:
            raise ModelError("testing.outcomes_differ", first=first.label, second=second.label)
        if first.classes and second.classes and first.classes.event != second.classes.event:
            raise ModelError("testing.events_differ", first=first.classes.event, second=second.classes.event)
        raise ModelError("testing.rows_differ", count=one.totals.rows)
    if not _same(ours.weights, theirs.weights):
        raise ModelError("testing.weights_differ")


def _check_nested(smaller: Fit, larger: Fit, inner: Sketch, outer: Sketch) -> None:
    span = column_space(outer.columns.T)

    def beyond(vectors: Floats) -> Floats:
        return np.linalg.norm(vectors - vectors @ span @ span.T, axis=-1)

    outside = beyond(inner.columns) > _INSIDE * np.linalg.norm(inner.columns, axis=1)
    if outside.any():
        columns = (smaller.basis if smaller.separation is None else smaller.rows.basis).columns[outside]
        names = [smaller.schema.names[j] for j in columns]
        if set(names) <= set(larger.schema.names):
            raise ModelError("testing.values_differ", names=quoted(names))
        names = [name for name in names if name not in larger.schema.names]
        first, second = smaller.schema.formula.text, larger.schema.formula.text
        raise ModelError("testing.not_nested", names=quoted(names), first=first, second=second)
    if beyond(inner.offset - outer.offset) > _INSIDE * np.linalg.norm([inner.offset, outer.offset]):
        raise ModelError("testing.offsets_differ")
    if smaller.rank == larger.rank:
        raise ModelError("testing.same_model")


def _same(ours: Floats, theirs: Floats) -> bool:
    return bool(np.abs(ours - theirs).max() <= _SAME * np.abs(ours).max())
