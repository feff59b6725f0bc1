"""From the values of complete rows to a block of the centred design."""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from betahat.arrays import Floats, Integers
from betahat.design.block import Block, Strip
from betahat.design.formula import Matrix
from betahat.design.outcome import Response, as_numbers
from betahat.design.schema import Layout, Schema, Strand, Variable
from betahat.design.values import Values
from betahat.errors import DataError, quoted, suggestion
from betahat.sources.rows import Factor

_NO_RESPONSE = Response(np.empty(0), None)
_ONES = np.broadcast_to(1.0, 1 << 30)  # one number in memory
_CENTRE_ROWS = 256
_FAR = 3  # interquartile ranges from zero; any nearer costs the cross-products about one digit
_SIZES = 1e-100, 1e100  # beyond these, squares and their inverses leave the range of a double


class Loose(NamedTuple):
    """A block whose dense columns have yet to be copied into it."""

    block: Block
    columns: list[Floats]  # of any dtype; they may be the user's own
    centres: Floats  # one for each

    def stacked(self, dtype: DTypeLike = np.float64) -> Block:
        """The whole block, in this precision."""
        self.block.make_room(len(self.columns), dtype)
        copy_centred(self.columns, self.centres, self.block.dense)
        return self.block


def encode(schema: Schema, centres: Floats, values: Values) -> Block:
    """The block of the predictors in `values`, with `centres` taken from its dense columns."""
    return gather(schema, centres, values, _NO_RESPONSE, schema.layout).stacked()


def gather(
    schema: Schema, centres: Floats, values: Values, response: Response, layout: Layout, bare: bool = False
) -> Loose:
    """The columns of `values`. If `bare`, they hold every row of their run, and only `layout.computed`."""
    size, width, own = values.size, len(schema.names), values.rows.columns
    columns, strips, codes = list[Any](), [], dict[int, Integers]()
    for strand in layout.strands:
        if (expr := strand.plain) is not None:
            columns.append(own[expr.word] if bare and expr.kind == "column" else values.parts[expr])
            continue
        numbers = _product(strand, schema, values)
        if not strand.factors:
            columns.append(_ONES[:size] if numbers is None else numbers)
            continue
        for index in strand.factors:
            if index not in codes:
                codes[index] = _known_codes(schema.variables[index], values)
        cells = _cells(strand, codes, schema)
        if strand.sparse:
            strips.append(Strip(cells, numbers, _slots(strand.columns, width), strand.factors))
            continue
        dummies = [cells == cell for cell, column in enumerate(strand.columns) if column >= 0]
        columns += dummies if numbers is None else [dummy * numbers for dummy in dummies]
    offsets = [as_numbers(values, expr, "design.offset_not_numbers") for expr in schema.formula.offsets]
    offset, slots = sum(offsets[1:], offsets[0]) if offsets else None, layout.dense_columns
    block = Block(
        np.empty((0, size)), slots, tuple(strips), width, *response, offset, values.rows, values.kept
    )
    block.straight = layout.straight
    return Loose(block, columns, centres[slots])


def choose_centres(schema: Schema, head: Block) -> Floats:
    """Rough medians of the columns that lie far from zero, from the first rows. They affect only rounding."""
    centres = np.zeros(len(schema.names))
    if not head.size:
        return centres
    ordered = np.sort(head.dense[:, _thinned(head)], axis=1)
    least, low, median, high, most = ordered[:, [k * (ordered.shape[1] - 1) // 4 for k in range(5)]].T
    for column, size in zip(schema.dense_columns, np.maximum(-least, most).tolist(), strict=True):
        if 0 < size < _SIZES[0] or size > _SIZES[1]:
            raise size_error(schema.names[column])
    spread = high - low
    far = np.abs(median) > _FAR * spread
    if schema.formula.intercept and far[1:].any():
        # On a coarse binary grid, subtracting a centre is nearly always exact, and it is no row's own value.
        grid = np.ldexp(0.5, np.frexp(spread)[1])
        centres[schema.dense_columns] = far * np.where(spread > 0, np.trunc(median / grid) * grid, median)
        centres[0] = 0
    return centres


def typical_outcome(head: Block) -> float:
    """A rough median of the first rows' outcome, less any offset."""
    few = _thinned(head)
    y = np.sort(head.y[few] if head.offset is None else head.y[few] - head.offset[few])
    return float(y[len(y) // 2]) if len(y) else 0.0


def _thinned(head: Block) -> slice:
    return slice(None, None, head.size // _CENTRE_ROWS + 1)


def size_error(name: str) -> DataError:
    """The refusal of a column whose values are too large or too small to square."""
    return DataError("design.extreme_size", term=name, low=_SIZES[0], high=_SIZES[1])


def level_codes(variable: Variable, factor: Factor) -> Integers:
    """Each row's place among the variable's levels; -1 if it has none or one that the fit never saw."""
    return _level_of_label(variable.levels, factor.labels).take(factor.codes)


def unseen_level_error(variable: Variable, level: str, row: int) -> DataError:
    levels = variable.levels or ()
    return DataError(
        "design.unseen_level",
        name=variable.expr.name or variable.expr.label,
        level=level,
        row=str(row),
        hint=suggestion(level, levels),
        levels=quoted(levels),
    )


def copy_centred(columns: list[Floats], centres: Floats, dense: Floats) -> None:
    """Write the columns less their centres as the first rows of `dense`."""
    start = 0
    # Every call hands the interpreter lock to another thread, so a run of uncentred columns takes only one.
    for stop in [*centres.nonzero()[0].tolist(), len(columns)]:
        if stop > start:
            np.concatenate(columns[start:stop], out=dense[start:stop].reshape(-1))
        if stop < len(columns):
            np.subtract(columns[stop], centres[stop], out=dense[stop], casting="same_kind")
        start = stop + 1


def _known_codes(variable: Variable, values: Values) -> Integers:
    part = values.parts[variable.expr]
    assert isinstance(part, Factor)
    if part.labels == variable.levels and part.codes.min(initial=0) >= 0:
        return part.codes.astype(np.intp)
    codes = level_codes(variable, part)
    if codes.min(initial=0) < 0:
        first = int(codes.argmin())
        raise unseen_level_error(variable, part.labels[part.codes[first]], values.row_number(first))
    return codes


@lru_cache(maxsize=256)
def _level_of_label(levels: tuple[str, ...], labels: tuple[str, ...]) -> Integers:
    places = {level: place for place, level in enumerate(levels)}
    return np.array([*(places.get(label, -1) for label in labels), -1, -1], np.intp)


@lru_cache(maxsize=256)
def _slots(columns: tuple[int, ...], width: int) -> Integers:
    return np.array(columns, np.intp) % (width + 1)


def _product(strand: Strand, schema: Schema, values: Values) -> Floats | None:
    product = None
    for index, k in strand.numbers:
        part = values.parts[schema.variables[index].expr]
        numbers = part.values[k] if isinstance(part, Matrix) else part
        assert isinstance(numbers, np.ndarray)
        product = numbers if product is None else product * numbers
    return product


def _cells(strand: Strand, codes: dict[int, Integers], schema: Schema) -> Integers:
    cells = codes[strand.factors[-1]]
    for index in strand.factors[-2::-1]:
        cells = cells * len(schema.variables[index].levels or ()) + codes[index]
    return cells
