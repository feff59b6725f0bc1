"""Iteratively reweighted least squares: the method, single iterations, and why they stopped or never do."""

import numpy as np

from betahat.arrays import Floats
from betahat.document import Math, Text
from betahat.engine.fit import Fit, Separation
from betahat.explain.numbers.digits import Figures
from betahat.explain.numbers.estimates import coefficients
from betahat.explain.numbers.iterations import ESTIMATE_DIGITS, Course, Solve
from betahat.explain.numbers.rows import FirstRows
from betahat.explain.wording.data import data_digits, estimated_names, row_numbers
from betahat.explain.wording.likelihood import is_logit, prior
from betahat.explain.wording.page import Page

_MOST_ITERATIONS = 26
_MOST_TRACKED = 3  # coefficients in the table of iterations


def write_method(page: Page, fit: Fit, path: Course) -> None:
    page.step("worked_glm.method_title")
    page.say("worked_glm.method" if fit.family.canonical else "worked_glm.method_scoring")
    weight, response = _formulas(fit)
    page.equation(rf"{weight} \\ {response} \\ X^\top W X \, \beta = X^\top W z")
    if path.from_sample:
        page.say(
            "worked_glm.start_sample", rows=fit.totals.rows, deviance=page.number(path.points[0].deviance, 12)
        )
        return
    start = "y_i + 0.1" if fit.family.domain == "count" else "y_i"
    if fit.family.is_binomial:
        start = r"\frac{m_i y_i + 0.5}{m_i + 1}" if prior(fit) else r"\frac{y_i + 0.5}{2}"
    page.say("worked_glm.start")
    if fit.schema.outcome.weights and len(fit.schema.formula.response) == 2:
        page.say("worked_glm.start_trials")
    page.equation(rf"{{#mu}}_i = {start}")


def write_iteration(page: Page, fit: Fit, rows: FirstRows, path: Course, number: int, found: Solve) -> None:
    before, after = path.points[number - 1 : number + 1]
    last = number == path.last and number > 1
    page.step("worked_glm.last_title" if last else "worked_glm.iteration_title", number=number)
    row = int(rows.positions[found.example]) + 1
    if before.theta is None:
        page.say("worked_glm.from_start", row=row)
    else:
        page.say("worked_glm.from_estimates", row=row, before=number - 1)
    page.lines(*_one_row(page, fit, rows, found))
    columns = [row_numbers(page, rows), (page.maths("y"), page.cells(rows.y, data_digits(rows.y)))]
    for header, values in (
        (r"\eta", found.eta),
        ("#mu", found.mu),
        ("w", found.weight),
        ("z", found.response),
    ):
        columns.append((page.maths(header), page.cells(values)))
    page.table(columns, more=not rows.complete)
    page.say("worked_glm.system")
    page.beside(
        page.maths(r"X^\top W X = #values", values=page.matrix(found.information)),
        page.maths(r"X^\top W z = #values", values=page.matrix(found.right)),
    )
    solved = r"(X^\top W X)^{-1} X^\top W z = #solution"
    if found.move == "full":
        page.equation(rf"\beta^{{(#k)}} = {solved}", k=number, solution=page.matrix(found.solution))
    else:
        assert after.theta is not None
        page.equation(solved, solution=page.matrix(found.solution))
        page.say(f"worked_glm.{found.move}", count=after.halvings)
        reached = Figures(coefficients(fit, after.theta), ESTIMATE_DIGITS)
        page.equation(r"\beta^{(#k)} = #values", k=number, values=page.matrix(reached))
    page.say("worked_glm.new_deviance", deviance=page.number(after.deviance, 10))


def write_stopping(page: Page, fit: Fit, path: Course) -> None:
    page.step("worked_glm.stopping_title")
    page.say(
        "worked_glm.stopping" if path.as_r else "worked_glm.stopping_many", tol=page.number(fit.settings.tol)
    )
    _write_course(page, fit, path, page.maths("D"), path.as_r)
    if not path.from_sample:
        page.say("worked_glm.start_deviance")
    if path.as_r:
        before, after = (page.number(deviance, path.digits) for deviance in path.deviances.values[-2:])
        page.equation(
            r"\frac{|D_k - D_{k-1}|}{|D_k| + 0.1} = \frac{|#after - #before|}{#after + 0.1} = #change",
            before=before,
            after=after,
            change=page.number(path.changes.values[-1], path.changes.digits),
        )
    if not fit.converged:
        page.say("worked_glm.unconverged")
        page.notices(fit.notices, "not_converged")
    elif path.as_r:
        page.say("worked_glm.converged", count=path.last)


def write_firth(page: Page, fit: Fit, path: Course) -> None:
    page.step("worked_glm.firth_title")
    page.say("worked_glm.firth")
    page.equation(r"D^* = D - \ln \det(X^\top W X)")
    page.say("worked_glm.firth_score", weight=page.maths(_formulas(fit)[0]))
    page.equation(
        rf"U^* = \sum \left[ {prior(fit)} (y_i - \pi_i) + h_i (0.5 - \pi_i) \right] x_i"
        r" \\ \tilde w_i = w_i + h_i \pi_i (1 - \pi_i)"
        r" \\ \beta^{(k)} = \beta^{(k-1)} + (X^\top \tilde W X)^{-1} U^*"
    )
    page.say("worked_glm.firth_course")
    _write_course(page, fit, path, page.maths("D^*"), changes=False)
    page.notices(fit.notices, "not_converged")


def write_separation(page: Page, fit: Fit, separation: Separation) -> None:
    page.step("worked_glm.separation_title")
    page.say("worked_glm.separation", separated=separation.rows, rows=fit.totals.rows)
    page.equation(r"\lim_{t \to \infty} D(\beta + t \, d) = #deviance", deviance=page.number(fit.deviance))
    page.say("worked_glm.separation_iterations")
    page.table(
        [
            (page.text("worked.term"), fit.schema.names),
            (page.text("worked_glm.limit"), page.cells(fit.estimates)),
        ]
    )
    page.notices(fit.notices, "separation", "not_converged")


def _formulas(fit: Fit) -> tuple[str, str]:
    """A row's weight and its working response."""
    eta = r"\eta_i - o_i" if fit.schema.formula.offsets else r"\eta_i"
    if is_logit(fit):
        return (
            rf"w_i = {prior(fit)} \pi_i (1 - \pi_i)",
            rf"z_i = {eta} + \frac{{y_i - \pi_i}}{{\pi_i (1 - \pi_i)}}",
        )
    slope = r"d{#mu}_i / d\eta_i"
    return (
        rf"w_i = \frac{{{prior(fit)} ({slope})^2}}{{V({{#mu}}_i)}}",
        rf"z_i = {eta} + \frac{{y_i - {{#mu}}_i}}{{{slope}}}",
    )


def _one_row(page: Page, fit: Fit, rows: FirstRows, found: Solve) -> tuple[Math, Math]:
    i = found.example
    m, times = (1.0, "") if rows.weights is None else (rows.weights[i], r"#m \cdot")
    o, less = (0.0, "") if rows.offset is None else (rows.offset[i], "- #o")
    row = {"e": found.eta[i], "o": o, "y": rows.y[i], "p": found.mu[i]}
    if is_logit(fit):
        return (
            page.line("w", rf"{times} #p \cdot (1 - #p)", lambda m, p: m * p * (1 - p), m=m, p=found.mu[i]),
            page.line(
                "z",
                rf"#e {less} + \frac{{#y - #p}}{{#p \cdot (1 - #p)}}",
                lambda e, o, y, p: e - o + (y - p) / (p * (1 - p)),
                **row,
            ),
        )
    slope = found.slope[i]
    with np.errstate(all="ignore"):
        variance = m * slope**2 / found.weight[i]
    return (
        page.line(
            "w", rf"\frac{{{times} #s^2}}{{#v}}", lambda m, s, v: m * s**2 / v, m=m, s=slope, v=variance
        ),
        page.line(
            "z",
            rf"#e {less} + \frac{{#y - #p}}{{#s}}",
            lambda e, o, y, p, s: e - o + (y - p) / s,
            **row,
            s=slope,
        ),
    )


def _write_course(page: Page, fit: Fit, path: Course, objective: Math, changes: bool) -> None:
    """The table of all iterations. Firth's starts at 1, as the starting means have no penalised deviance."""
    first = int(fit.settings.method == "firth")
    points, names = path.points[first:], estimated_names(fit)
    betas: list[Floats | None] = [None if p.theta is None else coefficients(fit, p.theta) for p in points]
    columns: list[tuple[Text, list[str]]] = [(page.maths("k"), [str(k) for k in range(first, path.last + 1)])]
    for j, name in enumerate(names[:_MOST_TRACKED]):
        columns.append((name, ["" if b is None else page.number(b[j], ESTIMATE_DIGITS).text for b in betas]))
    if len(names) > _MOST_TRACKED:
        columns.append(("⋯", ["" if beta is None else "⋯" for beta in betas]))
    columns.append((objective, page.cells(path.deviances.values[first:], path.digits)))
    if changes:
        columns.append(
            (page.text("worked_glm.change"), ["", *page.cells(path.changes.values, path.changes.digits)])
        )
    if halved := any(point.halvings for point in points):
        columns.append((page.text("worked_glm.halvings"), [str(point.halvings) for point in points]))
    page.table(columns, most=_MOST_ITERATIONS)
    if halved:
        page.say("worked_glm.halvings_note")
