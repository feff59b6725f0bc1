"""The order of the steps."""

from dataclasses import replace

import numpy as np

from betahat.design.basis import Basis
from betahat.document import Code, Document
from betahat.engine.fit import Fit
from betahat.errors import ModelError
from betahat.evaluation.confusion import confusion
from betahat.evaluation.fitted import ModelScores, model_scores
from betahat.evaluation.hosmer_lemeshow import hosmer_lemeshow
from betahat.evaluation.roc import roc
from betahat.explain.numbers.check import check
from betahat.explain.numbers.estimates import plain
from betahat.explain.numbers.iterations import course, solve
from betahat.explain.numbers.normal_equations import normal_equations, sums_of_products
from betahat.explain.numbers.residuals import residuals
from betahat.explain.numbers.rows import FirstRows, first_rows
from betahat.explain.wording import effects, evaluation, iterations, likelihood, linear_fit, matrix_method
from betahat.explain.wording.data import write_data
from betahat.explain.wording.page import Page
from betahat.explain.wording.significance import example_column, write_tests
from betahat.inference.covariance import classical
from betahat.inference.intervals import Intervals
from betahat.inference.intervals import intervals as find_intervals
from betahat.language import Language

_MOST_PROFILE_WORK = 2e8  # about a second


def worked_solution(
    fit: Fit,
    language: Language,
    *,
    threshold: float = 0.5,
    groups: int = 10,
    cuts: str = "quantile",
    scores: ModelScores | None = None,
    intervals: Intervals | None = None,
    tables: bool = True,
) -> Document:
    """The fit step by step, each step under a top-level heading.

    The keywords are for generalised linear models. Pass `scores` and `intervals` if they are at hand.
    `tables=False` leaves out the tables of intervals, ratios and predictions, which a report has given.
    """
    if fit.training is None:
        raise ModelError("handout.steps_need_rows")
    rows, fit = first_rows(fit), replace(fit, estimates=plain(fit, fit.estimates))
    page = Page(language, r"\pi" if fit.family.is_binomial else r"\mu")
    if not fit.rank:
        page.say("worked.nothing_to_estimate")
    elif fit.family.is_linear:
        _linear(page, fit, rows)
    else:
        _generalised(page, fit, rows.listed())
        _effects(page, fit, rows.listed(), intervals, tables)
        if fit.family.is_binomial:
            _evaluation(page, scores or model_scores(fit), threshold, groups, cuts)
    kind = "linear" if fit.family.is_linear else "logit" if likelihood.is_logit(fit) else "glm"
    return Document(language(f"worked.title_{kind}"), language, page.blocks, Code(fit.schema.formula.text))


def _linear(page: Page, fit: Fit, all_rows: FirstRows) -> None:
    rows, kept, own = all_rows.listed(), fit.basis.columns, fit.rows.uncentred()
    products, right = sums_of_products(own)
    doubles = products[np.ix_(kept, kept)], right[kept]
    system = normal_equations(fit, all_rows, doubles)
    estimates = system.estimates.values
    design = own.in_basis(Basis.centred(own.basis.centres, kept))
    verdict = check(design, rows.total, doubles, estimates.astype(float), system.inverse.values.astype(float))
    found = residuals(fit, rows, estimates)

    write_data(page, fit, rows, likelihood.outcome_sentence(page, fit), system.data_digits)
    matrix_method.write_method(page, fit)
    matrix_method.write_transpose(page, rows, system.data_digits)
    matrix_method.write_gram(page, fit, rows, system, products if len(kept) < len(right) else None)
    matrix_method.write_inverse(page, fit, system, verdict)
    matrix_method.write_right(page, fit, rows, system)
    matrix_method.write_estimates(page, fit, rows, system)
    linear_fit.write_residuals(page, fit, rows, estimates, found)
    linear_fit.write_squares(page, fit, rows, found)
    page.notices(fit.notices, "constant_outcome", "perfect_fit", "no_residual_df")
    if fit.dispersion > 0:
        linear_fit.write_variance(page, fit)
        page.step("worked_linear.tests_title")
        write_tests(page, fit, page.maths("(#gram)^{-1}", **matrix_method.notation(page, fit)))
        linear_fit.write_f_test(page, fit)
    matrix_method.write_check(page, fit, verdict)


def _generalised(page: Page, fit: Fit, rows: FirstRows) -> None:
    write_data(page, fit, rows, likelihood.outcome_sentence(page, fit))
    if len(fit.aliasing.columns):
        page.say("worked_glm.singular")
        page.notices(fit.notices, "aliased")
    likelihood.write_model(page, fit)
    likelihood.write_likelihood(page, fit)
    if fit.separation is not None:
        iterations.write_separation(page, fit, fit.separation)
        source = "worked_glm.errors_separated"
    elif fit.settings.method == "firth":
        iterations.write_firth(page, fit, course(fit))
        source = "worked_glm.errors_firth"
    else:
        path = course(fit)
        iterations.write_method(page, fit, path)
        for number in sorted({1, path.last}) if path.last else ():
            iterations.write_iteration(page, fit, rows, path, number, solve(fit, rows, path, number))
        iterations.write_stopping(page, fit, path)
        source = "worked_glm.errors" if path.as_r else "worked_glm.errors_at_end"
    if fit.separation is None:
        likelihood.write_estimates(page, fit, rows)
    page.notices(fit.notices, "no_residual_df")
    if _has_errors(fit):
        likelihood.write_standard_errors(page, fit, source)


def _effects(page: Page, fit: Fit, rows: FirstRows, limits: Intervals | None, tables: bool) -> None:
    column = example_column(fit)
    if column is not None and _has_errors(fit):
        too_slow = limits is None and fit.totals.rows * fit.rank * (fit.rank + 10) ** 2 > _MOST_PROFILE_WORK
        limits = limits or find_intervals(
            fit, classical(fit), method="wald" if too_slow or not fit.converged else None
        )
        effects.write_intervals(page, fit, limits, column, too_slow)
        if tables:
            effects.write_limits(page, fit, limits)
        if likelihood.is_logit(fit):
            effects.write_odds_ratios(page, fit, limits, tables)
    if fit.separation is None:
        effects.write_prediction(page, fit, rows)
        if tables:
            effects.write_predictions(page, fit, rows)


def _evaluation(page: Page, scores: ModelScores, threshold: float, groups: int, cuts: str) -> None:
    if scores.scores.events.size and scores.scores.others.size:
        evaluation.write_auc(page, scores.evaluate(roc))
        evaluation.write_confusion(page, scores.evaluate(confusion, threshold), threshold)
        evaluation.write_hosmer_lemeshow(page, scores.evaluate(hosmer_lemeshow, groups, cuts))


def _has_errors(fit: Fit) -> bool:
    return fit.dispersion > 0 and example_column(fit) is not None
