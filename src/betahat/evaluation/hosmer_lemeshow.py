"""Hosmer and Lemeshow's (1980) test of observed against expected counts in groups of risk."""

import math
from dataclasses import dataclass

import numpy as np
import polars as pl

from betahat.arrays import Floats
from betahat.design.event import Classes
from betahat.errors import Notice
from betahat.evaluation.groups import Groups, group_scores
from betahat.evaluation.result import Evaluation
from betahat.evaluation.scores import Scores
from betahat.inference.tails import chi_squared_tail
from betahat.language import Message

_SMALL_EXPECTED = 5


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class HosmerLemeshow(Evaluation):
    """The test, and the groups behind it."""

    statistic: float
    df: int
    p_value: float
    groups: Groups
    terms: Floats  # (groups,): each group's part of the statistic

    @property
    def table(self) -> pl.DataFrame:
        """One row per group: its limits and size, observed and expected counts, and `contribution`."""
        groups = self.groups
        return pl.DataFrame(
            groups.columns()
            | {
                "observed_events": groups.counts(groups.events),
                "expected_events": groups.expected_events,
                "observed_others": groups.counts(groups.others),
                "expected_others": groups.expected_others,
                "contribution": self.terms,
            }
        )


def hosmer_lemeshow(
    scores: Scores,
    classes: Classes,
    groups: int = 10,
    cuts: str = "quantile",
    *,
    held_out: bool | None = None,
) -> HosmerLemeshow:
    """The test on probabilities. It has two degrees of freedom fewer than groups, unless `held_out`."""
    scores.check_probabilities()
    grouped = group_scores(scores, groups, cuts, distinct_cuts=True)
    observed = np.array((grouped.events, grouped.others))
    expected = np.array((grouped.expected_events, grouped.expected_others))
    # A class that was given no chance adds nothing if it is absent, and refutes the model if not.
    cells = np.where(observed > 0, np.inf, 0.0)
    np.divide((observed - expected) ** 2, expected, out=cells, where=expected > 1e-290)
    terms = cells[0] + cells[1]
    statistic, df = float(terms.sum()), max(len(grouped) - (0 if held_out else 2), 0)
    notices = grouped.notices()
    if not df:
        notices.append(Notice("no_df", Message("evaluation.no_df", count=len(grouped))))
    elif len(grouped) < groups:
        notices.append(
            Notice("fewer_groups", Message("evaluation.fewer_groups", found=len(grouped), asked=groups))
        )
    if df and scores.whole and (small := int(np.count_nonzero(expected < _SMALL_EXPECTED))):
        wording = Message(
            "evaluation.small_expected", count=small, cells=expected.size, least=_SMALL_EXPECTED
        )
        notices.append(Notice("small_expected", wording))
    return HosmerLemeshow(
        classes=classes,
        held_out=held_out,
        whole=scores.whole,
        notices=notices,
        statistic=statistic,
        df=df,
        p_value=float(chi_squared_tail(statistic, df)) if df and scores.whole else math.nan,
        groups=grouped,
        terms=terms,
    )
