"""Folds and bootstrap samples that depend only on the seed and on each row's place in the input.

What is drawn is a unit: a row, or one trial of a row whose binomial weight stands for repeated rows.
A few units are listed, which gives even, stratified folds and samples of exactly their number. Of
many, each draws for itself: its fold, or a Poisson count (Hanley and MacGibbon, 2006).
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import special

from betahat.arrays import Floats, Integers
from betahat.design.block import Block
from betahat.design.design import Design
from betahat.design.hashing import mix, uniform

# How many of each row's units are picked, given the rows' keys and their units (None for one each).
Picker: TypeAlias = Callable[[Integers, Floats | None], Floats]

MOST_LISTED = 50_000
_MOST_DRAWN = 40  # trials of a row drawn one by one; the counts of more are close to normal
_POISSON_STEPS = special.pdtr(np.arange(12), 1.0)


@dataclass(frozen=True)
class Draw:
    """One fold, whose units are left out of the fit, or one bootstrap sample."""

    pick: Picker
    by_trial: bool
    is_fold: bool

    def training(self, block: Block) -> Block:
        """`block` with the outcomes and weights to fit. Rows that are not drawn get a weight of zero."""
        return self._weighed(block, complement=self.is_fold)

    def picked(self, block: Block) -> Block:
        """Only the rows of the fold, or of the sample."""
        if not self.by_trial:  # weighing only the rows picked is quicker
            counts = self.pick(2 * block.positions, None)
            block = block.where(chosen := np.flatnonzero(counts > 0))
            return block if self.is_fold else _times(block, counts[chosen])
        block = self._weighed(block, complement=False)
        assert block.weights is not None
        return block.where(block.weights > 0)

    def design(self, rows: Design) -> Design:
        """The training rows as a design for the engine."""
        return rows.reweighted(self.training)

    def _weighed(self, block: Block, complement: bool) -> Block:
        counts = []
        for keys, units in _units(block, self.by_trial):
            picked = self.pick(keys, units)
            counts.append((1 if units is None else units) - picked if complement else picked)
        if not self.by_trial:
            return _times(block, counts[0])
        trials, dtype = counts[0] + counts[1], block.dense.dtype
        y = counts[1] / np.maximum(trials, 1)
        return replace(block, y=y.astype(dtype), weights=trials.astype(dtype), trials=None)


@dataclass(frozen=True)
class Resampling:
    seed: int
    by_trial: bool
    listed: Integers | None  # each unit's key, ascending
    strata: Floats | None  # each listed unit's class
    keys: int  # a bound on the keys

    @classmethod
    def of(cls, rows: Design, seed: int, by_trial: bool, units: int) -> "Resampling":
        """The plan for a design of so many `units`."""
        keys, binary = 2 * rows.tally.rows, rows.schema.outcome.classes is not None
        if max(units, rows.tally.rows) > MOST_LISTED:
            return cls(seed, by_trial, None, None, keys)

        def task(block: Block) -> tuple[list[Integers], list[Floats]]:
            sides = _units(block, by_trial)
            return [k if n is None else k.repeat(n.astype(np.intp)) for k, n in sides], [block.y]

        each, outcomes = rows.reduce(task)
        listed = np.sort(np.concatenate(each))
        strata = listed % 2.0 if by_trial else np.concatenate(outcomes) * binary
        return cls(seed, by_trial, listed, strata, keys)

    def folds(self, repeat: int, count: int) -> Iterator[Draw]:
        """One division of the units into `count` folds."""
        stream = self._stream(repeat)
        if self.listed is None or self.strata is None:
            pickers: Iterator[Picker] = (partial(_in_fold, stream, fold, count) for fold in range(count))
        else:
            shuffled = self.listed[np.lexsort((uniform(stream, np.arange(len(self.listed))), self.strata))]
            pickers = (self._from_list(shuffled[fold::count]) for fold in range(count))
        return (Draw(pick, self.by_trial, True) for pick in pickers)

    def sample(self, repeat: int) -> Draw:
        """One bootstrap sample."""
        stream = self._stream(repeat)
        if self.listed is None:
            return Draw(partial(_in_sample, stream), self.by_trial, False)
        chosen = (uniform(stream, np.arange(len(self.listed))) * len(self.listed)).astype(np.intp)
        return Draw(self._from_list(self.listed[chosen]), self.by_trial, False)

    def _stream(self, repeat: int) -> int:
        return int(mix(int(mix(self.seed, np.zeros(1, np.intp))[0]), np.array([repeat]))[0])

    def _from_list(self, chosen: Integers) -> Picker:
        counts = np.bincount(chosen, minlength=self.keys).astype(float)
        return lambda keys, units: counts[keys] if units is None else counts[keys] * (units > 0)


def _times(block: Block, counts: Floats) -> Block:
    weights = counts if block.weights is None else counts * block.weights
    return replace(block, weights=weights.astype(block.dense.dtype, copy=False))


def _units(block: Block, by_trial: bool) -> list[tuple[Integers, Floats | None]]:
    """The rows' keys and numbers of units: of the non-events and then the events, if trials are drawn."""
    keys = 2 * block.positions
    if not by_trial or block.weights is None:
        return [(keys, None)]
    trials = np.rint(block.weights, dtype=float)
    events = np.rint(trials * block.y)
    return [(keys, trials - events), (keys + 1, events)]


def _in_fold(stream: int, fold: int, folds: int, keys: Integers, units: Floats | None) -> Floats:
    if units is None:  # the usual case, without a detour through floating point
        first, after = (2**64 * edge // folds for edge in (fold, fold + 1))
        return (mix(stream, keys) - np.uint64(first) < np.uint64(after - first)).astype(float)

    def of_many(keys: Integers, left: Floats) -> Floats:
        for earlier in range(fold + 1):  # each fold takes its share of what those before it left
            share = 1 / (folds - earlier)
            taken = np.minimum(_about(stream + earlier, keys, left * share, 1 - share), left)
            left = left - taken
        return taken

    return _count(stream, keys, units, lambda u: (u * folds).astype(np.intp) == fold, of_many)


def _in_sample(stream: int, keys: Integers, units: Floats | None) -> Floats:
    return _count(stream, keys, units, _poisson, partial(_about, stream))


def _poisson(uniforms: Floats) -> Floats:
    """Counts of mean one. A few comparisons settle nearly all, far sooner than a search would."""
    counts = (uniforms > _POISSON_STEPS[:3, None]).sum(axis=0, dtype=np.int8).astype(float)
    rare = np.flatnonzero(uniforms > _POISSON_STEPS[3])
    counts[rare] = _POISSON_STEPS.searchsorted(uniforms[rare])
    return counts


def _count(
    stream: int,
    keys: Integers,
    units: Floats | None,
    of_one: Callable[[Floats], NDArray[np.generic]],
    of_many: Callable[[Integers, Floats], Floats],
) -> Floats:
    """The sum over each row's units of `of_one` on a uniform number."""
    if units is None:
        return of_one(uniform(stream, keys)).astype(float)
    counts, many = np.zeros(len(keys)), units > _MOST_DRAWN
    counts[many] = of_many(keys[many], units[many])
    rows, trial = np.flatnonzero((units > 0) & ~many), 0
    while len(rows):
        counts[rows] += of_one(uniform(stream + trial, keys[rows])).astype(float)
        trial += 1
        rows = rows[units[rows] > trial]
    return counts


def _about(stream: int, keys: Integers, mean: Floats, dispersion: float = 1.0) -> Floats:
    """Counts that are close to normal, with a variance of `dispersion` times their mean."""
    return np.maximum(np.rint(mean + np.sqrt(mean * dispersion) * special.ndtri(uniform(stream, keys))), 0)
