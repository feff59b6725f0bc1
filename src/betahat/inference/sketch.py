"""A model's rows, squeezed by a linear map that depends only on each row's place.

Two models may have been fitted on different objects, so their rows cannot be read side by side. Their
sketches can: equal columns have equal sketches, and a column outside a span stays outside it
(Clarkson and Woodruff 2013).
"""

from typing import NamedTuple

import numpy as np

from betahat.arrays import Floats, Integers
from betahat.design.block import Block
from betahat.design.design import Design
from betahat.design.hashing import mix
from betahat.engine.fit import Fit
from betahat.inference.clusters import column_sums


class Sketch(NamedTuple):
    """Each is (buckets,), but for `columns`. It merges by `add`."""

    presence: Floats  # of a column of ones
    outcome: Floats
    weights: Floats
    offset: Floats
    columns: Floats  # (width, buckets)


def sketch(fit: Fit, buckets: int, renumber: bool) -> Sketch:
    """In working columns, or under separation in the centred ones.

    A row's place is its position in the input or, with `renumber`, among the rows that the fit used.
    """
    design = fit.design if fit.separation is None else fit.rows
    unused = _unused(design) if renumber and design.tally.rows > fit.totals.rows else None

    def task(block: Block) -> Sketch:
        places = block.positions
        if unused is not None:
            places = places - np.searchsorted(unused, places)
        index, factors = places % buckets, _scattered(places)

        def of(numbers: Floats | float) -> Floats:
            return np.bincount(index, factors * numbers, buckets).astype(float)

        ones = of(1.0)
        return Sketch(
            ones,
            of(block.y),
            ones if block.weights is None else of(block.weights),
            np.zeros(buckets) if block.offset is None else of(block.offset),
            column_sums(block, factors, index, buckets).T,
        )

    return design.reduce(task)


def _unused(design: Design) -> Integers:
    """The positions of the input rows that do not count, up to the last that does."""

    def task(block: Block) -> list[tuple[int, int, Integers]]:
        if not block.size:
            return []
        used = block.positions
        first, last = int(used[0]), int(used[-1])
        return [(first, last, np.setdiff1d(np.arange(first, last + 1), used, assume_unique=True))]

    gaps, following = [], 0
    for first, last, inside in design.reduce(task):
        gaps += [np.arange(following, first), inside]
        following = last + 1
    return np.concatenate(gaps)


def _scattered(places: Integers) -> Floats:
    """A number of size 1 to 2 and either sign for each place, with no pattern that data could share."""
    signed = mix(0, places).view(np.int64) * 2.0**-63
    return signed + np.copysign(1, signed)
