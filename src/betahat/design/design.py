"""A design: a source seen through a frozen schema, as blocks that a pass can summarise."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from betahat.arrays import Floats, Integers
from betahat.design.basis import Basis
from betahat.design.block import MOST_BLOCK_ROWS, Block
from betahat.design.encoder import Encoder, Reweighting
from betahat.design.encoding import Loose
from betahat.design.gram import tiled_square
from betahat.design.inputs import Inputs
from betahat.design.schema import Layout, Schema
from betahat.design.signature import Multipliers, Signature, marks, marks_from
from betahat.design.values import Tally
from betahat.errors import DataError, ModelError, quoted
from betahat.sources.memory import is_in_place
from betahat.sources.rows import Rows
from betahat.sources.source import Summary, add
from betahat.sources.threads import even_runs, map_reduce

_BLOCK_CELLS = 1 << 19  # 4 MB: smaller blocks lose to the interpreter lock, larger ones to the cache
_WORKING_ARRAYS = 2  # the per-row arrays that a task keeps beside the block
_FEWEST_BLOCK_ROWS, _LONG_ENOUGH, _LONGEST_RUN = 1024, 16_384, 1 << 19


class Incomplete(Exception):
    """Rows that were hoped to be complete are not, and the design must be learned again."""


@dataclass
class Ledger:
    """What the first pass saw, shared by every view of one design."""

    tally: Tally | None = None
    hopeful: bool = False  # the numbers are unscreened, so the first pass must see that none is missing
    event_share: float | None = None  # of the rows, if the outcome has two classes
    typical_outcome: float = 0.0  # less any offset, in the first rows
    signature: Signature | None = None  # of rows that the user could change
    sealed: bool = False  # the fit is over: the user has had the chance to change the data
    resident: Block | None = None  # all the rows, if they are few enough to stay encoded
    threads: int = 1  # for passes over them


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
        how many numbers it holds per row, if many. `single` allows blocks in single precision, which
        are neither signed nor checked for missing numbers: an exact pass must follow.
        """
        encoder, single = self.encoder, single and not len(self.basis.rebuilt)
        dtype = np.float32 if single else np.float64
        if self.ledger.resident is not None:
            return self._reduce_resident(self.ledger.resident, task, merge, outputs, dtype)
        sign, hopeful = self._signs and not single, self.ledger.hopeful and not single

        def visit(loose: Loose) -> tuple[Summary, Floats | None]:
            block = loose.stacked(dtype)
            found = marks(block) if sign else None
            if hopeful and not (block.is_finite() if found is None else np.isfinite(found[0]).all()):
                raise Incomplete
            return task(encoder.working(block)), found

        layout = self._layout(sign)
        size = block_rows(max(layout.numbers_per_row, outputs), single)
        return self._pass(visit, merge, layout, size, not single)

    def square(self, level: float) -> Floats | None:
        """The cross-products of the columns and, last, the outcome less `level`, by the quickest pass.

        None if the design is resident, or has weights, offsets, strips or other working columns. It must
        have an intercept.
        """
        schema, layout, hopeful, sign = self.schema, self.schema.layout, self.ledger.hopeful, self._signs
        has_more = schema.outcome.weights or self.encoder.reweightings or schema.formula.offsets
        if self.ledger.resident is not None or has_more or not (self.basis.is_plain and layout.straight):
            return None
        size = block_rows(layout.numbers_per_row)

        def visit(loose: Loose) -> tuple[Floats, Floats | None]:
            columns = [*loose.columns, loose.block.y, Multipliers(loose.block)]
            products = tiled_square(columns, np.append(loose.centres, [level, 0]), size)
            if hopeful and not np.isfinite(products[-1]).all():
                raise Incomplete
            return products[:-1, :-1], marks_from(products, level) if sign else None

        # Runs that copy nothing can be long, which leaves the interpreter little to do.
        is_free = not self._screens and len(layout.computed) == 1 and is_in_place(self.inputs.source)
        long = min(max(size, (self.inputs.source.size or 0) // 2 + 1), _LONGEST_RUN)
        return self._pass(visit, add, layout, long if is_free else size)

    @property
    def _screens(self) -> bool:
        """Whether a pass must look for rows to drop."""
        tally = self.ledger.tally
        return not self.ledger.hopeful and (tally is None or tally.complete < tally.rows)

    @property
    def _signs(self) -> bool:
        """The fit's first exact pass signs rows that the user could change, and later ones check that."""
        if self.ledger.sealed:
            return self.ledger.signature is not None
        return not (self.ledger.signature or self.inputs.source.stable or self.encoder.foreign)

    def _layout(self, sign: bool) -> Layout:
        """A smaller model needs only its own columns, unless something else must see them all."""
        ledger = self.ledger
        whole = ledger.hopeful or self.encoder.reweightings or (sign and not ledger.signature)
        return (
            self.schema.layout if whole or self.basis.is_plain else self.schema.layout_of(self.basis.columns)
        )

    def _pass(
        self,
        visit: Callable[[Loose], tuple[Summary, Floats | None]],
        merge: Callable[[Summary, Summary], Summary],
        layout: Layout,
        size: int,
        exact: bool = True,
    ) -> Summary:
        """`visit` gives each run's summary, and its marks if the pass is to sign. The ledger is kept here."""
        encoder, ledger, screen, known = self.encoder, self.ledger, self._screens, self.ledger.signature

        def on_rows(rows: Rows) -> tuple[Any, ...]:
            with np.errstate(all="ignore"):
                try:
                    loose, tally = encoder.read(rows, layout, screen)
                except DataError as error:
                    if known is None:
                        raise
                    raise ModelError("sources.changed", names=error.wording) from error  # the fit found none
                return *visit(loose), rows.size, tally

        def merge_all(left: tuple[Any, ...], right: tuple[Any, ...]) -> tuple[Any, ...]:
            return merge(left[0], right[0]), *add(left[1:], right[1:])

        summary, found, rows, tally = self.inputs.source.reduce(on_rows, merge_all, size)
        signature = None if found is None else Signature.of(found, layout, self.basis.centres)
        if signature and known and (changes := known.changes(signature, self.schema)):
            raise ModelError("sources.changed", names=quoted(changes))
        ledger.tally = ledger.tally or tally or Tally(rows, rows, Counter())
        ledger.signature, ledger.hopeful = known or signature, ledger.hopeful and not exact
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
        return self if self.basis.is_plain else self.in_basis(Basis.centred(self.basis.centres))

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
        block.dense.flags.writeable, block.table = False, None
        encoder = replace(self.encoder, reweightings=())
        return Design(self.inputs, encoder, replace(self.ledger, resident=block, threads=threads))


def block_rows(numbers_per_row: int, single: bool = False) -> int:
    """How many rows a block should hold."""
    rows = _BLOCK_CELLS // (numbers_per_row + _WORKING_ARRAYS)
    if rows < _LONG_ENOUGH:  # a wide block's time goes on handling its columns, unless they are long
        rows = max(min(_LONG_ENOUGH, 2 * rows), _FEWEST_BLOCK_ROWS)
    return min(rows * (1 + single), MOST_BLOCK_ROWS)
