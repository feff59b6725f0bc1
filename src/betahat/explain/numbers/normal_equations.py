"""The matrix method, beta = (X'X)⁻¹ X'y, with the digits that each of its matrices needs."""

from dataclasses import dataclass
from decimal import Context, Decimal

import numpy as np

from betahat.arrays import Floats
from betahat.design.block import Block
from betahat.design.design import Design
from betahat.design.gram import Gram, gram
from betahat.engine.fit import Fit
from betahat.explain.numbers import exact
from betahat.explain.numbers.digits import DOUBLE, MOST, USUAL, Figures, Numbers, agrees, fewest, needed
from betahat.explain.numbers.estimates import unit_covariance
from betahat.explain.numbers.rows import MOST_LISTED, FirstRows

_ESTIMATE_DIGITS = 8
_INVERSE_DIGITS = 10
LONGEST_FRACTION = 10**15
_LONGEST_SUM = 22  # digits up to which an exact sum is written whole


@dataclass(frozen=True)
class NormalEquations:
    """Over the columns that have an estimate. The values are Fractions unless the matrices are elided."""

    gram: Figures
    right: Figures
    determinant: Figures
    inverse: Figures
    estimates: Figures
    data_digits: int = USUAL
    denominator: int | None = None  # the inverse times this is a matrix of short integers


def sums_of_products(design: Design) -> tuple[Floats, Floats]:
    """X' W X and X' W (y - offset) in double precision, in one pass."""

    def task(block: Block) -> tuple[Gram, Floats]:
        target = block.y if block.offset is None else block.y - block.offset
        right = block.transpose_dot(target if block.weights is None else target * block.weights)
        return gram(block, block.weights), right

    products, right = design.reduce(task)
    return products.matrix(), right


def normal_equations(fit: Fit, rows: FirstRows, doubles: tuple[Floats, Floats]) -> NormalEquations:
    """`doubles` are the `sums_of_products` of the user's columns that have an estimate."""
    if fit.basis.width > exact.MOST_COLUMNS:
        return _elided(fit, *doubles)
    if not rows.complete:
        return _solved(*exact.in_user_columns(fit.basis, *sums_of_products(fit.design)), typed=False)
    data = np.column_stack([rows.x[:, fit.basis.columns], rows.target])
    weights = np.ones(rows.total) if rows.weights is None else rows.weights
    typed, products = (
        exact.is_typed(data) and exact.is_typed(weights),
        exact.cross_products(data, rows.weights),
    )
    products = products if typed else exact.without_noise(products)
    listed = (exact.fractions(data), exact.fractions(weights)) if rows.total <= MOST_LISTED else None
    return _solved(products[:-1, :-1], products[:-1, -1], typed, listed)


def _solved(
    products: Numbers, right: Numbers, typed: bool, listed: tuple[Numbers, Numbers] | None = None
) -> NormalEquations:
    """Each result settles the digits of what it is made from, so they are chosen from the last step back."""
    inverted = exact.invert(products)
    solution = inverted.inverse @ right
    estimates = Figures(
        solution if typed else exact.solution_without_noise(solution, products), _ESTIMATE_DIGITS
    )
    whole = _whole_digits(np.append(products, right)) if typed else None

    def right_to(digits: int) -> Figures:
        return Figures(right, whole or digits)

    digits = fewest(
        lambda d: agrees(Figures(inverted.inverse, d).shown @ right_to(d).shown, estimates),
        _INVERSE_DIGITS,
        MOST,
    )
    inverse = Figures(inverted.inverse, digits)
    determinant = Figures(np.array(inverted.determinant), USUAL)
    if whole and (all_digits := _whole_digits(determinant.values)):
        determinant = Figures(determinant.values, all_digits)
    sums = Figures(
        products,
        whole
        or fewest(
            lambda d: exact.gives(exact.invert(Figures(products, d).shown), determinant, inverse),
            digits,
            MOST,
        ),
    )
    data_digits = DOUBLE if typed else USUAL
    if listed and not typed:
        data_digits = max(
            needed(lambda data, w: (data.T * w)[:-1] @ data[:, :-1], sums, *listed),
            needed(lambda data, w: (data.T * w)[:-1] @ data[:, -1], right_to(digits), *listed),
        )
    denominator = _denominator(inverted) if whole else None
    return NormalEquations(sums, right_to(digits), determinant, inverse, estimates, data_digits, denominator)


def _whole_digits(values: Numbers) -> int | None:
    """Digits that write all `values` exactly, if those are few."""
    return _LONGEST_SUM if (Figures(values, _LONGEST_SUM).shown == values).all() else None


def _denominator(inverted: exact.Inverted) -> int | None:
    """The determinant if it will do, as in the textbook's adjugate formula; else the least denominator."""
    least = exact.common_denominator(inverted.inverse)
    largest = max(1, np.abs(inverted.inverse).max())
    candidates = (int(d) for d in (inverted.determinant, least) if d % least == 0)
    return next((d for d in candidates if 1 < d < LONGEST_FRACTION / largest), None)


def _elided(fit: Fit, products: Floats, right: Floats) -> NormalEquations:
    """The inverse and the determinant come from the fit's working columns, where they keep their digits."""
    scale = np.log(np.abs(exact.to_user_columns(fit.basis).diagonal())).sum()
    logarithm = -np.linalg.slogdet(fit.covariance).logabsdet - 2 * scale
    return NormalEquations(
        Figures(exact.without_noise(products), _ESTIMATE_DIGITS),
        Figures(right, _ESTIMATE_DIGITS),
        Figures(np.array(Context().exp(Decimal(logarithm)))),
        Figures(unit_covariance(fit)),
        Figures(fit.estimates[fit.basis.columns], _ESTIMATE_DIGITS),
    )
