"""The engine's two ways in: fit the user's table, or fit any view of a design."""

from contextlib import nullcontext, suppress
from dataclasses import replace
from math import nan

from betahat.design.design import Design, Incomplete
from betahat.design.learning import Learnt, Request, dropped_notices, learn_design
from betahat.engine.fit import Fit, Settings
from betahat.engine.glm import fit_glm
from betahat.engine.least_squares import fit_least_squares
from betahat.engine.notices import fit_notices
from betahat.errors import DataError, Notice, OptionError
from betahat.families import Family
from betahat.language import Message
from betahat.sources.source import Table
from betahat.sources.threads import single_threaded_blas

_WIDE = 500  # columns at which the algebra between passes is worth BLAS's threads


def fit_table(table: Table, request: Request, family: Family, settings: Settings) -> Fit:
    """Learn the design from the table and fit it."""
    if settings.method == "firth" and not family.is_logistic:
        raise OptionError("fit.firth_needs_logit")
    # What looks like bad data may lie in a row that a missing number will drop.
    with suppress(Incomplete, DataError):
        return _fit_learnt(table, learn_design(table, request, hopeful=True), family, settings)
    return _fit_learnt(table, learn_design(table, request), family, settings)


def _fit_learnt(table: Table, learnt: Learnt, family: Family, settings: Settings) -> Fit:
    design, survey, notices = learnt
    fit = fit_design(design, family, settings)
    design.ledger.sealed = True
    notices = [*table.notices, *notices, *dropped_notices(design.tally), *fit.notices]
    if survey and survey.fractional and family.has_likelihood:
        key = "fit.fractional_trials" if family.is_binomial else "fit.fractional_counts"
        notices.append(Notice("fractional_counts", Message(key), serious=True))
        fit = fit if family.is_binomial else replace(fit, log_likelihood=nan)
    return replace(fit, notices=tuple(notices))


def fit_design(design: Design, family: Family, settings: Settings) -> Fit:
    """Fit a design whose columns are plainly centred: all of them, or a `Design.restricted` few."""
    # BLAS's own threads go on spinning after each call between passes, and would slow the next pass.
    by_passes = design.ledger.resident is None and design.basis.width < _WIDE
    with single_threaded_blas() if by_passes else nullcontext():
        fit = (fit_least_squares if family.is_linear else fit_glm)(design, family, settings)
    return replace(fit, notices=(*fit_notices(fit), *fit.notices), training=design.plain())
