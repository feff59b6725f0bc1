"""The matrix method of least squares, from X' to the fitted equation, and its closing check."""

import numpy as np

from betahat.document import Math, Number, Text, matrix
from betahat.engine.fit import Fit
from betahat.explain.numbers.check import DOUBLE_DIGITS, Check
from betahat.explain.numbers.digits import Figures, Numbers
from betahat.explain.numbers.exact import MOST_COLUMNS, common_denominator
from betahat.explain.numbers.normal_equations import LONGEST_FRACTION, NormalEquations
from betahat.explain.numbers.rows import FirstRows
from betahat.explain.wording.data import data_digits, estimated_names, weighted_terms, write_equation
from betahat.explain.wording.page import Page

_MOST_TRANSPOSED = 12
_CHECK_DIGITS = 12
_MOST_CHECKED = 12  # rows of the closing table


def notation(page: Page, fit: Fit) -> dict[str, Math]:
    """`gram` and `right`: how X'X and X'y are written, given the model's weights and offset."""
    left = r"X^\top W" if fit.schema.outcome.weights else r"X^\top"
    target = "(y - o)" if fit.schema.formula.offsets else "y"
    return {"gram": page.maths(f"{left} X"), "right": page.maths(f"{left} {target}")}


def write_method(page: Page, fit: Fit) -> None:
    page.step("worked_linear.method_title")
    page.say("worked_linear.method_weighted" if fit.schema.outcome.weights else "worked_linear.method")
    page.equation(
        r"#gram \, \hat\beta = #right \quad \Rightarrow \quad \hat\beta = (#gram)^{-1} #right",
        **notation(page, fit),
    )
    page.say("worked_linear.digits" if fit.basis.width <= MOST_COLUMNS else "worked_linear.digits_elided")


def write_transpose(page: Page, rows: FirstRows, digits: int) -> None:
    page.step("worked_linear.transpose_title")
    page.say("worked_linear.transpose")
    figures = Figures(rows.x.T, data_digits(rows.x, digits))
    shown = page.matrix(figures, most=(MOST_COLUMNS, _MOST_TRANSPOSED), more=(False, not rows.complete))
    page.equation(r"X^\top = #x", x=shown)


def write_gram(
    page: Page, fit: Fit, rows: FirstRows, system: NormalEquations, singular: Numbers | None
) -> None:
    """`singular` is X'X with its aliased columns, if it has any."""
    names, last = notation(page, fit), rows.x[:, fit.basis.columns[-1]]
    page.step("worked_linear.gram_title", **names)
    page.say(
        "worked_linear.gram" if rows.weights is None else "worked_linear.gram_weighted",
        name=estimated_names(fit)[-1],
    )
    _write_entry(
        page, rows, system, [last], "x_i^2", page.number(system.gram.values[-1, -1], system.gram.digits)
    )
    if singular is not None:
        page.equation("#gram = #values", values=page.matrix(Figures(singular, _CHECK_DIGITS)), **names)
        page.say("worked_linear.singular", **names)
        page.notices(fit.notices, "aliased")
        page.say("worked_linear.reduced", count=fit.basis.width)
    page.equation("#gram = #values", values=page.matrix(system.gram), **names)


def write_inverse(page: Page, fit: Fit, system: NormalEquations, verdict: Check) -> None:
    names, determinant = notation(page, fit), system.determinant
    page.step("worked_linear.inverse_title", **names)
    page.say("worked_linear.determinant")
    page.equation(
        r"\det(#gram) = #value", value=page.number(determinant.values.item(), determinant.digits), **names
    )
    formula = r"(#gram)^{-1} = \frac{\operatorname{adj}(#gram)}{\det(#gram)}"
    if system.denominator is None:
        page.say("worked_linear.inverse")
        page.equation(formula, **names)
    else:
        page.say("worked_linear.inverse_exact")
        page.equation(formula, **names)
        page.equation(
            "(#gram)^{-1} = #exactly", exactly=_over(page, system.inverse.values, system.denominator), **names
        )
        page.say("worked_linear.inverse_decimals", digits=system.inverse.digits)
    page.equation("(#gram)^{-1} = #values", values=page.matrix(system.inverse), **names)
    if verdict.loses_digits:
        page.note("worked_linear.ill_conditioned", **names)


def write_right(page: Page, fit: Fit, rows: FirstRows, system: NormalEquations) -> None:
    names, right = notation(page, fit), system.right
    page.step("worked_linear.right_title", **names)
    page.say("worked_linear.right", name=estimated_names(fit)[-1])
    term = "x_i y_i" if rows.offset is None else "x_i (y_i - o_i)"
    total = page.number(right.values[-1], right.digits)
    _write_entry(page, rows, system, [rows.x[:, fit.basis.columns[-1]], rows.target], term, total)
    page.equation("#right = #values", values=page.matrix(right), **names)


def write_estimates(page: Page, fit: Fit, rows: FirstRows, system: NormalEquations) -> None:
    names, estimates, first = notation(page, fit), system.estimates, int(not fit.schema.formula.intercept)
    page.step("worked_linear.estimates_title")
    page.say("worked_linear.estimates", **names)
    page.equation(
        r"\hat\beta_{#j} &= #terms \\ &= #value",
        j=first,
        terms=page.combination(
            Figures(system.inverse.values[0], system.inverse.digits),
            [page.number(value, system.right.digits) for value in system.right.values],
        ),
        value=page.number(estimates.values[0], estimates.digits),
    )
    source, values = r"\hat\beta = (#gram)^{-1} #right", {"decimals": page.matrix(estimates)}
    if system.denominator and 1 < (common := common_denominator(estimates.values)) < LONGEST_FRACTION:
        source, values["exactly"] = source + " = #exactly", _over(page, estimates.values[:, None], common)
    page.equation(source + " = #decimals", **values, **names)
    page.say("worked_linear.equation")
    write_equation(page, fit, rows, r"\hat y", estimates.values.astype(float))


def write_check(page: Page, fit: Fit, verdict: Check) -> None:
    page.step("worked_linear.check_title")
    names = notation(page, fit)
    columns: list[tuple[Text, list[str]]] = [
        (page.text("worked.term"), estimated_names(fit)),
        (page.text("worked_linear.by_matrices"), page.cells(verdict.estimates, _CHECK_DIGITS)),
    ]
    if verdict.qr is None:
        page.say("worked_linear.check_skipped", **names)
    else:
        page.say("worked_linear.check", **names)
        weighted, offset = bool(fit.schema.outcome.weights), bool(fit.schema.formula.offsets)
        root, target = r"\sqrt{W} \," * weighted, "(y - o)" if offset else "y"
        page.equation(rf"{root} X = Q R \quad \Rightarrow \quad R \, \hat\beta = Q^\top {root} {target}")
        columns.append(("QR", page.cells(verdict.qr, _CHECK_DIGITS)))
    if verdict.qr is None or verdict.loses_digits:
        columns.append((page.text("worked_linear.in_doubles"), page.cells(verdict.textbook, _CHECK_DIGITS)))
    page.table(columns, most=_MOST_CHECKED)
    other = verdict.textbook if verdict.qr is None else verdict.qr
    page.say(
        "worked_linear.difference" if verdict.qr is None else "worked_linear.difference_qr",
        difference=page.number(np.abs(other - verdict.estimates).max(), 2),
        digits=min(verdict.digits(other), DOUBLE_DIGITS - 1),
    )
    if verdict.loses_digits:
        _write_lost_digits(page, verdict, names)


def _write_lost_digits(page: Page, verdict: Check, names: dict[str, Math]) -> None:
    kept = verdict.digits(verdict.textbook)
    outcome = (
        page.text("worked_linear.digits_kept", count=kept) if kept else page.text("worked_linear.none_kept")
    )
    if np.isnan(verdict.textbook).all():
        outcome = page.text("worked_linear.cannot_invert", **names)
    page.note(
        "worked_linear.lost_digits",
        condition=Number(page.language.format(verdict.condition, ".1e")),
        lost=min(round(np.log10(verdict.condition)), DOUBLE_DIGITS),
        outcome=outcome,
        **names,
    )
    page.say("worked_linear.instead", **names)


def _write_entry(
    page: Page, rows: FirstRows, system: NormalEquations, columns: list[Numbers], term: str, total: Number
) -> None:
    """The sum over the rows of the squares of one column, or of the products of two."""
    factors = [Figures(column, data_digits(column, system.data_digits)) for column in columns]
    terms = weighted_terms(
        page, rows, "#a^2" if len(columns) == 1 else r"#a \cdot #b", factors, system.data_digits
    )
    weight = "" if rows.weights is None else "w_i"
    page.equation(
        rf"\sum {weight} {term} = #terms = #total", terms=page.series(terms, not rows.complete), total=total
    )


def _over(page: Page, values: Numbers, denominator: int) -> Math:
    """A matrix of Fractions as one fraction times a matrix of integers."""
    integers = matrix(page.language, values * denominator)
    return page.maths(r"\frac{1}{#d} #integers", d=denominator, integers=integers)
