"""A design: a source seen through a frozen schema, as blocks that a pass can summarise."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import DTypeLike

from betahat.arrays import Floats, Integers, Mask
from betahat.design.basis import Basis
from betahat.design.block import Block
from betahat.design.conforming import read_new
from betahat.design.encoding import encode
from betahat.design.formula import Expr
from betahat.design.inputs import Inputs
from betahat.design.schema import Layout, Schema
from betahat.design.signature import MOST_BLOCK_ROWS, Signature
from betahat.design.values import Tally, Values, read_values
from betahat.errors import DataError, ModelError, quoted
from betahat.sources.rows import Rows
from betahat.sources.source import Summary, add
from betahat.sources.threads import even_runs, map_reduce

# Given a block of the centred design: which rows to keep, or the block with other weights and outcomes.
Reweighting: TypeAlias = Callable[[Block], Mask | Block]

_BLOCK_CELLS = 1 << 19  # 4 MB: smaller blocks lose to the interpreter lock, larger ones to the cache
_WORKING_ARRAYS = 2  # the per-row arrays that a task keeps beside the block
_FEWEST_BLOCK_ROWS, _LONG_ENOUGH = 1024, 16_384


class Incomplete(Exception):
    """Rows that were hoped to be complete are not, and the design must be learned again."""


@dataclass
class Ledger:
    """What the first pass saw, shared by every view of one design."""

    tally: Tally | None = None
    hopeful: bool = False  # the numbers are unscreened, so the first pass must see that none is missing
    event_share: float | None = None  # of the rows, if the outcome has two classes
    signature: Signature | None = None  # of rows that the user could change
    sealed: bool = False  # the fit is over: the user has had the chance to change the data
    resident: Block | None = None  # all the rows, if they are few enough to stay encoded
    threads: int = 1  # for passes over them


@dataclass(frozen=True)
class Encoder:
    """The part of a design that goes to where the rows are."""

    schema: Schema
    basis: Basis
    reweightings: tuple[Reweighting, ...] = ()
    foreign: bool = False  # whether the rows are other than the training ones, and may be typed otherwise
    zero_weights: bool = False  # whether to keep rows of zero weight

    def values(self, rows: Rows, exprs: Sequence[Expr] | None = None) -> Values:
        """Some of the schema's expressions, by default all, on a run of rows."""
        exprs = self.schema.exprs if exprs is None else exprs
        return (
            read_new(self.schema, exprs, rows)
            if self.foreign
            else read_values(exprs, rows, self.schema.learned)
        )

    def centred(self, values: Values, dtype: DTypeLike = np.float64, layout: Layout | None = None) -> Block:
        """Complete rows as a block of the centred design."""
        response = self.schema.outcome.read(values, surveyed=not self.foreign)
        return encode(self.schema, self.basis.centres, values, response, dtype, layout)

    def read(self, rows: Rows, layout: Layout, dtype: DTypeLike, screen: bool) -> tuple[Block, Tally]:
        """A run's centred block. Without `screen`, all its rows are taken to be complete."""
        if screen:
            values, tally = self.values(rows).complete(layout.exprs)
        else:
            values, tally = self.values(rows, layout.exprs), Tally(rows.size, rows.size, Counter())
        with np.errstate(all="ignore"):
            return self.centred(values, dtype, layout), tally

    def working(self, block: Block) -> Block:
        """A centred block as tasks see it."""
        return self.basis.apply(self.weighted(block))

    def weighted(self, block: Block) -> Block:
        """A centred block without the rows that do not count."""
        if not self.zero_weights:
            block = _without_zero_weights(block)
        for reweighting in self.reweightings:
            found = reweighting(block)
            if isinstance(found, Block):
                block = _without_zero_weights(found)
            elif not found.all():
                block = block.where(found)
        return block


@dataclass(frozen=True)
class Design:
    inputs: Inputs
    encoder: Encoder
    ledger: Ledger = field(default_factory=Ledger)

    @property
    def schema(self) -> Schema:
        return self.encoder.schema

    @property
    def basis(self) -> Basis:
        return self.encoder.basis

    @property
    def tally(self) -> Tally:
        """The counts of input, complete and missing rows."""
        if self.ledger.tally is None:
            self.reduce(lambda block: 0)
        assert self.ledger.tally is not None
        return self.ledger.tally

    def reduce(
        self,
        task: Callable[[Block], Summary],
        merge: Callable[[Summary, Summary], Summary] = add,
        *,
        outputs: int = 0,
        single: bool = False,
    ) -> Summary:
        """One pass: `task` on every block, merged in row order. A block may have no rows.

        The task may run in another process, so it must not refer to a design or a fit. `outputs` is
        how many numbers it holds per row, if many. `single` allows blocks in single precision.
        """
        encoder, ledger, source = self.encoder, self.ledger, self.inputs.source
        single = single and not len(self.basis.rebuilt)
        dtype = np.float32 if single else np.float64
        if ledger.resident is not None:
            return self._reduce_resident(ledger.resident, task, merge, outputs, dtype)
        hopeful, known = ledger.hopeful, ledger.signature
        screen = not hopeful and (ledger.tally is None or ledger.tally.complete < ledger.tally.rows)
        # The fit's first exact pass signs rows that the user could change. Passes after the fit check that.
        due = known is not None if ledger.sealed else not (known or source.stable or encoder.foreign)
        sign = due and not single
        # A smaller model needs only its own columns, unless something else must see them all.
        whole = self.basis.is_plain or hopeful or encoder.reweightings or (sign and not known)
        layout = self.schema.layout if whole else self.schema.layout_of(self.basis.columns)

        def on_rows(rows: Rows) -> tuple[Any, Tally, Signature | None]:
            try:
                block, tally = encoder.read(rows, layout, dtype, screen)
            except DataError as error:
                if known is None:
                    raise
                raise ModelError("sources.changed", names=error.wording) from error  # the fit found no fault
            signature = Signature.of(block, encoder.basis.centres) if sign else None
            if hopeful and not (np.isfinite(signature.sums).all() if signature else block.is_finite()):
                raise Incomplete
            return task(encoder.working(block)), tally, signature

        def merge_all(left: Any, right: Any) -> tuple[Any, Tally, Signature | None]:
            return merge(left[0], right[0]), add(left[1], right[1]), add(left[2], right[2])

        size = block_rows(max(layout.numbers_per_row, outputs), single)
        summary, tally, signature = source.reduce(on_rows, merge_all, size)
        if signature and known and (changes := known.changes(signature, self.schema)):
            raise ModelError("sources.changed", names=quoted(changes))
        ledger.tally, ledger.signature, ledger.hopeful = ledger.tally or tally, known or signature, False
        return summary

    def _reduce_resident(
        self,
        block: Block,
        task: Callable[[Block], Summary],
        merge: Callable[[Summary, Summary], Summary],
        outputs: int,
        dtype: DTypeLike,
    ) -> Summary:
        encoder, threads = self.encoder, self.ledger.threads
        size = block_rows(max(self.schema.layout.numbers_per_row, outputs))
        if block.size <= size and (threads == 1 or block.size < _LONG_ENOUGH):
            return task(encoder.working(block))
        pieces = even_runs(block.size, min(size, block.size - 1), threads)
        return map_reduce(lambda run: task(encoder.working(block.piece(*run, dtype))), merge, pieces, threads)

    def per_row(self, task: Callable[[Block], Floats]) -> Floats:
        """A pass whose `task` gives numbers (..., rows), set out by input row with NaN for dropped ones."""
        if self.ledger.resident is not None:
            block = self.encoder.working(self.ledger.resident)
            return block.spread(task(block))
        return np.concatenate(self.reduce(lambda block: [block.spread(task(block))]), axis=-1)

    def head(self) -> Block:
        """The first complete rows: at least one, if the design has any, and all if they are resident."""
        if self.ledger.resident is not None:
            return self.encoder.working(self.ledger.resident)
        values, _ = self.encoder.values(self.inputs.source.head()).complete()
        if (block := self.encoder.working(self.encoder.centred(values))).size:
            return block
        return self.reduce(lambda block: block, lambda left, right: left if left.size else right)

    def in_basis(self, basis: Basis) -> "Design":
        """The same rows in other working columns."""
        moved = basis.centres is not self.basis.centres
        ledger = replace(self.ledger, resident=None) if moved else self.ledger
        return Design(self.inputs, replace(self.encoder, basis=basis), ledger)

    def restricted(self, columns: Integers) -> "Design":
        """The design of a smaller model. It must keep the intercept, if there is one."""
        return self.in_basis(Basis.centred(self.basis.centres, columns))

    def intercept_only(self) -> "Design":
        """The design of the null model, which has no column if there is no intercept."""
        return self.restricted(np.arange(int(self.schema.formula.intercept)))

    def plain(self) -> "Design":
        """The design with all its columns, centred and no more."""
        return self.in_basis(Basis.centred(self.basis.centres))

    def uncentred(self) -> "Design":
        """The design with the user's own columns, aliased ones too."""
        return self.in_basis(Basis.centred(np.zeros_like(self.basis.centres)))

    def reweighted(self, reweighting: Reweighting) -> "Design":
        """A subset or a resample of the rows. `reweighting` must give the same answer in every pass."""
        return replace(
            self, encoder=replace(self.encoder, reweightings=(*self.encoder.reweightings, reweighting))
        )

    def with_zero_weights(self) -> "Design":
        """The design whose blocks keep the rows of zero weight."""
        return replace(self, encoder=replace(self.encoder, zero_weights=True))

    def with_inputs(self, inputs: Inputs) -> "Design":
        """The same rows with further columns, which tasks reach through `Block.column`."""
        return Design(inputs, self.encoder, replace(self.ledger, resident=None))

    def with_columns(self, names: Sequence[str]) -> "Design":
        """Shorthand for `with_inputs`, for further columns of the user's table."""
        return self.with_inputs(self.inputs.with_columns(names))

    def holding(self, block: Block, threads: int = 1) -> "Design":
        """A design whose only rows are those of `block`, which is of the centred design."""
        block.dense.flags.writeable = False
        return Design(
            self.inputs,
            replace(self.encoder, reweightings=()),
            replace(self.ledger, resident=block, threads=threads),
        )


def block_rows(numbers_per_row: int, single: bool = False) -> int:
    """How many rows a block should hold."""
    rows = _BLOCK_CELLS // (numbers_per_row + _WORKING_ARRAYS)
    if rows < _LONG_ENOUGH:  # a wide block's time goes on handling its columns, unless they are long
        rows = max(min(_LONG_ENOUGH, 2 * rows), _FEWEST_BLOCK_ROWS)
    return min(rows * (1 + single), MOST_BLOCK_ROWS)


def _without_zero_weights(block: Block) -> Block:
    return block if block.weights is None or block.weights.all() else block.where(block.weights > 0)
