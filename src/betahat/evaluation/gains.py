"""Gains and lift: how many of the events the highest scores capture."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from betahat.design.event import Classes
from betahat.evaluation.groups import Groups, group_scores
from betahat.evaluation.result import Evaluation
from betahat.evaluation.scores import Scores


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Gains(Evaluation):
    """Events by quantile group of the score."""

    groups: Groups

    @property
    def table(self) -> pl.DataFrame:
        """One row per group, the highest scores first. `capture` is the group's share of all events."""
        groups = self.groups
        events, others, sizes = groups.events[::-1], groups.others[::-1], groups.sizes[::-1]
        share, captured, alarmed = (w / w[-1] for w in map(np.cumsum, (sizes, events, others)))
        return pl.DataFrame(
            {name: column if name == "group" else column[::-1] for name, column in groups.columns().items()}
            | {
                "events": groups.counts(events),
                "event_rate": events / sizes,
                "capture": events / events.sum(),
                "lift": events / sizes * (sizes.sum() / events.sum()),
                "cumulative_share": share,
                "cumulative_capture": captured,
                "cumulative_lift": captured / share,
                "ks": np.abs(captured - alarmed),
            }
        )


def gains(scores: Scores, classes: Classes, groups: int = 10, *, held_out: bool | None = None) -> Gains:
    """The gains table of `scores`, by deciles unless `groups` says otherwise."""
    scores.check_both_classes(classes)
    grouped = group_scores(scores, groups, "quantile")
    return Gains(
        classes=classes, held_out=held_out, whole=scores.whole, notices=grouped.notices(), groups=grouped
    )
