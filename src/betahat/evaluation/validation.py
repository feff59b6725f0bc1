"""Internal validation: k-fold, and the bootstrap's optimism (Harrell, Lee and Mark, 1996)."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from numbers import Integral
from typing import Any

import numpy as np
import polars as pl

from betahat.arrays import Floats
from betahat.design.block import Block
from betahat.design.event import Classes
from betahat.engine.fit import Fit
from betahat.errors import Notice, OptionError, check_choice, warn
from betahat.evaluation.calibration import calibration
from betahat.evaluation.fitted import Judge, classes_of, model_errors, model_scores
from betahat.evaluation.refitting import refit
from betahat.evaluation.regression import RegressionErrors
from betahat.evaluation.resampling import MOST_LISTED, Draw, Resampling
from betahat.evaluation.roc import roc
from betahat.evaluation.scores import Scores
from betahat.inference.result import Savable
from betahat.inference.scoring import arbitrary_rows
from betahat.language import Message
from betahat.progress import Advance, progress
from betahat.sources.source import add

BINOMIAL_METRICS = ("auc", "brier", "calibration_intercept", "calibration_slope")
NUMERIC_METRICS = ("rmse", "mae", "r_squared")

_REPEATS = {"kfold": 1, "bootstrap": 200}
_MOST_REPEATS = 100_000
_TOGETHER, _TOGETHER_CELLS = 16, 1 << 21  # draws that share passes, and the cells of their Hessians
_TROUBLES = {
    "failed": "validation.failed",
    "separated": "validation.separated",
    "unscored": "validation.unscored",
    "undefined": "validation.undefined",
}


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Validation(Savable):
    """What a model's performance on its own rows would come to on others like them."""

    table: pl.DataFrame  # metric, apparent, validated, optimism, repeats (those that gave the metric)
    method: str
    folds: int | None  # None for the bootstrap
    repeats: int
    seed: int
    stratified: bool
    classes: Classes | None
    notices: list[Notice]

    def statistics(self) -> dict[str, float]:
        """The validated value of each metric."""
        return dict(self.table.select("metric", "validated").iter_rows())


@dataclass
class _Run:
    """The refits of one validation, and a count of what went wrong with them."""

    fit: Fit
    advance: Advance
    troubles: Counter[str] = field(default_factory=Counter)

    def cross_validate(self, folds: Iterator[Draw]) -> Floats:
        """The metrics of all the out-of-fold predictions, pooled."""
        pooled = None
        for batch in self._batches(folds):
            summary = self._score(batch)
            self.advance(len(batch))
            pooled = summary if pooled is None else pooled + summary
        return self.metrics(pooled)

    def optimisms(self, samples: Iterator[Draw]) -> Iterator[Floats]:
        """For each sample, its own fit's metrics on it less those on the original rows."""
        for batch in self._batches(samples):
            for judge, draw in batch:
                yield self.metrics(self._score([(judge, draw)])) - self.metrics(self._score([(judge, None)]))
                self.advance(1)

    def metrics(self, summary: Scores | RegressionErrors | None) -> Floats:
        if isinstance(summary, RegressionErrors):
            return np.array([summary.rmse, summary.mae, summary.r_squared])
        if summary is None or not summary.size:
            return np.full(len(_metric_names(self.fit)), np.nan)
        classes = classes_of(self.fit)
        line = calibration(summary, classes)
        auc = roc(summary, classes).auc if summary.events.size and summary.others.size else np.nan
        return np.array([auc, line.brier, line.intercept, line.slope])

    def _batches(self, draws: Iterator[Draw]) -> Iterator[list[tuple[Judge, Draw]]]:
        size = min(max(_TOGETHER_CELLS // (self.fit.rank + 1) ** 2, 1), _TOGETHER)
        while batch := list(islice(draws, size)):
            refits = refit(self.fit, batch, self.advance)
            self.troubles["failed"] += sum(judge is None for judge, _ in refits)
            self.troubles["separated"] += sum(separated for _, separated in refits)
            if fitted := [(judge, draw) for (judge, _), draw in zip(refits, batch, strict=True) if judge]:
                yield fitted

    def _score(self, pairs: Sequence[tuple[Judge, Draw | None]]) -> Any:
        """Each fit's predictions for the rows that its draw picks, or for all, in one summary."""

        def task(whole: Block) -> tuple[Any, int]:
            total = None
            for judge, draw in pairs:
                block = draw.picked(whole) if draw else whole
                mu = judge.means(block)
                keep = np.isfinite(mu) & ~arbitrary_rows(block, judge.dependency)
                lost = block.size - int(np.count_nonzero(keep))
                part = judge.summarise(block.where(keep) if lost else block, mu[keep] if lost else mu), lost
                total = part if total is None else add(total, part)
            assert total is not None
            return total

        summary, lost = self.fit.rows.reduce(task)
        self.troubles["unscored"] += lost
        return summary


def validate(fit: Fit, method: str, folds: int, repeats: int | None, seed: int) -> Validation:
    """Refit the model to folds or to bootstrap samples of its rows."""
    check_choice("method", method, _REPEATS)
    repeats = _whole("repeats", _REPEATS[method] if repeats is None else repeats, 1, _MOST_REPEATS)
    seed, is_kfold = _whole("seed", seed, 0, 2**63 - 1), method == "kfold"
    own = model_scores(fit).scores if fit.family.is_binomial else model_errors(fit)
    plan, units = plan_of(fit, own, seed)
    folds = _whole("folds", folds, 2, min(units, MOST_LISTED)) if is_kfold else 1
    work = 2 * folds * repeats  # each draw is fitted, then scored
    with progress(Message("validation.progress"), work) as advance, np.errstate(invalid="ignore"):
        run = _Run(fit, advance)
        apparent = run.metrics(own)
        if is_kfold:
            values = [run.cross_validate(plan.folds(repeat, folds)) for repeat in range(repeats)]
        else:
            values = [apparent - optimism for optimism in run.optimisms(map(plan.sample, range(repeats)))]
        found = np.array(values).reshape(-1, len(apparent))
        defined = np.isfinite(found)
        validated = np.where(defined, found, 0).sum(axis=0) / defined.sum(axis=0)
        optimism = apparent - validated
    run.troubles["undefined"] = int(np.count_nonzero(~defined.all(axis=1)))
    notices = [
        Notice(code, Message(key, count=run.troubles[code]), serious=True)
        for code, key in _TROUBLES.items()
        if run.troubles[code]
    ]
    if isinstance(own, Scores) and not own.exact:
        notices += roc(own, classes_of(fit)).notices
    warn(notices)
    columns = {"apparent": apparent, "validated": validated, "optimism": optimism, "repeats": defined.sum(0)}
    return Validation(
        table=pl.DataFrame({"metric": _metric_names(fit), **columns}),
        method=method,
        folds=folds if is_kfold else None,
        repeats=repeats,
        seed=seed,
        stratified=is_kfold and plan.strata is not None and bool(plan.strata.any()),
        classes=classes_of(fit) if fit.family.is_binomial else None,
        notices=notices,
    )


def plan_of(fit: Fit, own: Scores | RegressionErrors, seed: int) -> tuple[Resampling, int]:
    """How the fit's rows are drawn, and how many units they hold, given the summary of its `own` rows."""
    outcome = fit.schema.outcome
    counted = outcome.weights is not None or len(outcome.formula.response) == 2
    by_trial = counted and isinstance(own, Scores) and own.whole
    units = round(fit.totals.weight) if by_trial else fit.totals.rows
    return Resampling.of(fit.rows, seed, by_trial, units), units


def _metric_names(fit: Fit) -> tuple[str, ...]:
    return BINOMIAL_METRICS if fit.family.is_binomial else NUMERIC_METRICS


def _whole(option: str, value: object, least: int, most: int) -> int:
    if isinstance(value, bool) or not (isinstance(value, Integral) and least <= int(value) <= most):
        raise OptionError("validation.bad_whole", option=option, least=least, most=most, value=repr(value))
    return int(value)
