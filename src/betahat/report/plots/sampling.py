"""Which rows stand for the rest when there are too many to draw."""

import numpy as np

from betahat.arrays import Floats, Integers, Mask

MOST_POINTS = 5000
_MIXER = np.uint64(0x9E3779B97F4A7C15)


def sampled(positions: Integers, share: float) -> Mask:
    """About `share` of the rows, by a hash of their places: the same rows however they come in blocks."""
    if share >= 1:
        return np.ones(len(positions), bool)
    mixed = (positions.astype(np.uint64) + np.uint64(1)) * _MIXER
    mixed ^= mixed >> np.uint64(32)
    return mixed * _MIXER < np.uint64(share * 2.0**64)


def largest(values: Floats, count: int) -> Integers:
    """The places of the `count` largest values, in no order. NaN is never among them."""
    # A floor from every 16th value leaves few to sort.
    some = np.sort(np.nan_to_num(values[::16], nan=-np.inf, neginf=-np.inf))
    known = np.flatnonzero(values >= (some[-count] if len(some) >= count else -np.inf))
    return known if len(known) <= count else known[np.argpartition(values[known], -count)[-count:]]


def inner_cuts(values: Floats, groups: int) -> Floats:
    """Cuts that make up to `groups` groups of like size, closed on the right."""
    distinct = np.unique(values)
    if len(distinct) <= groups:
        return distinct[:-1]
    return np.unique(np.quantile(values, np.arange(1, groups) / groups))
