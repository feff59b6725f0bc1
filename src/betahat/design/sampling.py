"""A small sample spread over all the rows, weighted to stand for them.

Rows are chosen by their places in the whole input, so every source gives the same sample.
"""

import numpy as np

from betahat.arrays import GOLDEN, Floats, Integers
from betahat.design.block import MOST_BLOCK_ROWS, Block, stack
from betahat.design.design import Design, Incomplete
from betahat.sources.rows import Factor, Rows
from betahat.sources.source import add

_RUN = 8  # neighbouring rows cost no more to fetch than one
_RARE = 0.1  # a class with less than this share of the rows is sampled apart


def sample(design: Design, size: int, threads: int = 1) -> Design:
    """About `size` rows, held in memory. Only they are encoded, so the pass is a cheap one."""
    encoder, tally, share = design.encoder, design.tally, design.ledger.event_share
    stride = tally.complete / size
    if stride <= 1:
        return design
    incomplete, run = tally.complete < tally.rows, _RUN if size > 100 * _RUN else 1
    has_rare = share is not None and min(share, 1 - share) < _RARE
    rare_class, rare_stride = (
        (share < 0.5, max(2 * min(share, 1 - share) * stride, 1)) if share else (True, 1)
    )

    def by_class(rows: Rows, chosen: Integers) -> tuple[Integers, Floats]:
        """The common class's rows among `chosen`, and up to half as many of the rare one."""
        outcome = encoder.schema.outcome
        values = (
            encoder.values(rows).complete(outcome.exprs)[0]
            if incomplete
            else encoder.values(rows, outcome.exprs)
        )
        rare: Integers = np.flatnonzero(outcome.read(values, surveyed=True).y == rare_class)
        rare = rare if values.kept is None else values.kept[rare]
        common = np.setdiff1d(chosen, rare, assume_unique=True)
        rare = rare[(rare + rows.offset) * GOLDEN % 1 * rare_stride < 1]
        return np.concatenate([common, rare]), np.repeat([stride, rare_stride], [len(common), len(rare)])

    def draw(rows: Rows) -> list[Block]:
        chosen = _spread(rows, stride, run)
        chosen, scale = by_class(rows, chosen) if has_rare else (chosen, np.full(len(chosen), stride))
        columns = {
            name: column[chosen] if isinstance(column, Factor) else column.take(chosen)
            for name, column in rows.columns.items()
        }
        values = encoder.values(Rows(columns, len(chosen)))
        block = encoder.centred(values.complete()[0] if incomplete else values)
        if block.kept is not None:
            chosen, scale = chosen[block.kept], scale[block.kept]
        # Standing for more rows must not make a row's own outcome look surer to the fit's start.
        trials = next((own for own in (block.trials, block.weights) if own is not None), np.ones(block.size))
        scale = scale if block.weights is None else scale * block.weights
        block.weights, block.trials, block.rows, block.kept = scale, trials, rows, chosen
        block = encoder.weighted(block)
        block.rows, block.table = Rows({}, 0, rows.offset), None  # or a worker would send these back too
        return [block]

    block = stack(design.inputs.source.reduce(draw, add, MOST_BLOCK_ROWS))
    if design.ledger.hopeful and not block.is_finite():
        raise Incomplete
    return design.holding(block, threads)


def _spread(rows: Rows, stride: float, run: int) -> Integers:
    """One of these rows in `stride`: short runs, at places that no periodic order can match."""
    steps = np.arange(rows.offset // (run * stride), (rows.offset + rows.size) // (run * stride) + 1)
    starts = (run * (steps * stride + steps * GOLDEN % 1 * (stride - 1))).astype(np.intp) - rows.offset
    places = (starts[:, None] + np.arange(run)).ravel()
    return places[(places >= 0) & (places < rows.size)]
