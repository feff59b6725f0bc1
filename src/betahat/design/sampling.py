"""A small sample spread over all the rows, weighted to stand for them."""

from dataclasses import replace

import numpy as np

from betahat.arrays import GOLDEN, Floats, Integers
from betahat.design.block import Block, stack
from betahat.design.design import Design, Incomplete
from betahat.design.signature import MOST_BLOCK_ROWS
from betahat.sources.rows import Rows
from betahat.sources.source import add

_RUN = 8  # neighbouring rows cost no more to fetch than one
_RARE = 0.1  # a class with less than this share of a block is sampled apart


def sample(design: Design, size: int, threads: int = 1) -> Design:
    """About `size` rows, held in memory. Only they are encoded, so the pass is a cheap one."""
    encoder, tally = design.encoder, design.tally
    stride = tally.complete / size
    if stride <= 1:
        return design
    incomplete, binary = tally.complete < tally.rows, encoder.schema.outcome.classes is not None

    def draw(rows: Rows) -> list[Block]:
        chosen, weights = _spread(rows.size, stride), None
        if binary:
            exprs = encoder.schema.outcome.exprs
            outcomes = encoder.values(rows).complete(exprs)[0] if incomplete else encoder.values(rows, exprs)
            chosen, weights = _by_class(encoder.schema.outcome.read(outcomes, not encoder.foreign).y, stride)
            chosen = chosen if outcomes.kept is None else outcomes.kept[chosen]
        columns = {
            name: column.take(chosen) if isinstance(column, np.ndarray) else column[chosen]
            for name, column in rows.columns.items()
        }
        values = encoder.values(Rows(columns, len(chosen)))
        block = encoder.centred(values.complete()[0] if incomplete else values)
        kept = np.arange(len(chosen)) if block.kept is None else block.kept
        scale = np.full(block.size, stride) if weights is None else weights[kept]
        # Standing for more rows must not make a row's own outcome look surer to the fit's start.
        trials = next((own for own in (block.trials, block.weights) if own is not None), np.ones(block.size))
        scale = scale if block.weights is None else scale * block.weights
        block = encoder.weighted(replace(block, weights=scale, trials=trials, rows=rows, kept=chosen[kept]))
        return [replace(block, rows=Rows({}, 0, rows.offset))]

    block = stack(design.inputs.source.reduce(draw, add, MOST_BLOCK_ROWS))
    if design.ledger.hopeful and not block.is_finite():
        raise Incomplete
    return design.holding(block, threads)


def _spread(rows: int, stride: float) -> Integers:
    """One row in `stride`: short runs, at places that no periodic order can match."""
    run = _RUN if rows > 100 * _RUN * stride else 1
    steps = np.arange(round(rows / stride / run))
    starts = (run * (steps * stride + steps * GOLDEN % 1 * (stride - 1))).astype(np.intp)
    return np.minimum(starts[:, None] + np.arange(run), rows - 1).ravel()


def _by_class(y: Floats, stride: float) -> tuple[Integers, Floats | None]:
    """A spread of rows with as many of a rare class as of the other, and how many rows each stands for."""
    chosen, share = _spread(len(y), stride), y.mean() if len(y) else 0.5
    if _RARE < share < 1 - _RARE:
        return chosen, None
    is_rare = y == (share < 0.5)
    rare, common = np.flatnonzero(is_rare), chosen[~is_rare[chosen]]
    step = max(1, 2 * len(rare) // max(len(chosen), 1))
    rare = rare[::step]
    return np.concatenate([common, rare]), np.repeat([stride, float(step)], [len(common), len(rare)])
