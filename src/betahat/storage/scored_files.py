"""Scoring a file of any length: batches of its rows in, and the same batches out with their predictions."""

import os
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np
import polars as pl

from betahat.design.learning import new_inputs
from betahat.document.characters import visible
from betahat.engine.fit import Fit
from betahat.errors import Notice, OptionError, check_choice, check_level, unknown_column
from betahat.inference.covariance import classical
from betahat.inference.prediction import beside, predict_interval, prediction_columns
from betahat.inference.scoring import score_rows
from betahat.language import Language, Message
from betahat.sources.files import DataFile, ReadOptions, open_file, write_table
from betahat.sources.opening import open_table
from betahat.sources.source import Table
from betahat.storage.cells import Cells
from betahat.storage.outputs import STREAM, check_outputs

_QUOTED = 40  # characters of a cell that a status shows
_MOST_REASONS = 100


@dataclass(frozen=True)
class ScoredFile:
    """How the scoring went. `reasons` counts the unscored rows by status, for the first hundred statuses."""

    rows: int
    unscored: int
    reasons: dict[str, int]
    notices: list[Notice]


@dataclass
class BatchScorer:
    """Scores the batches of one or more files, and keeps count. `interval` adds limits of that kind."""

    fit: Fit
    interval: str | None = None
    level: float = 0.95
    _rows: int = 0
    _unscored: int = 0
    _reasons: Counter[str] = field(default_factory=Counter)
    _notices: list[Notice] = field(default_factory=list)
    _not_estimable: list[Notice] = field(default_factory=list)

    def __post_init__(self) -> None:
        check_level(self.level)
        if self.interval is not None:
            check_choice("interval", self.interval, ("confidence", "prediction"))
        if self.interval == "prediction" and not self.fit.family.is_linear:
            raise OptionError("inference.prediction_needs_lm")

    def batches(self, file: DataFile) -> Iterator[pl.DataFrame]:
        """Every row of `file` as stored, but with value labels; then its prediction or why it has none."""
        cells = Cells(file)
        names = list(dict.fromkeys(name for expr in self.fit.schema.predictors for name in expr.columns))
        for name in names:
            if name not in file.names:
                raise unknown_column(name, file.names)
        for raw, ragged in file.tolerant_batches():
            values, flaws = self._read(cells, raw, names, ragged)
            added = self._predictions(values, flaws)
            self._count(added["status"])
            labels = (file.labels(raw[name]).alias(name) for name in file.labelled)
            yield beside(raw.with_columns(*labels), added)
        self._notices += file.notices

    def outcome(self) -> ScoredFile:
        """The counts and notices of the batches so far."""
        notices = list(self._notices)
        if found := self._not_estimable:
            first, count = found[0].wording, sum(notice.wording.values["count"] for notice in found)
            notices.append(replace(found[0], wording=Message(first.key, **first.values | {"count": count})))
        return ScoredFile(self._rows, self._unscored, dict(self._reasons.most_common()), notices)

    def _read(
        self, cells: Cells, raw: pl.DataFrame, names: list[str], ragged: list[int]
    ) -> tuple[pl.DataFrame, pl.Series]:
        """The predictors, and for each row why it cannot be read, or null."""
        words, flaws = Language.of(), pl.Series(dtype=pl.String).clear(raw.height)
        columns = {}
        for name in reversed(names):
            columns[name], unreadable = cells.typed(raw[name], self.fit.schema.kinds[name])
            if unreadable.any():
                shown = raw[name].cast(pl.String).str.strip_chars().str.head(_QUOTED)
                flaws = (words("storage.unreadable", name=name) + shown).zip_with(unreadable, flaws)
        if ragged:
            flaws = flaws.scatter(ragged, words("storage.ragged"))
        return pl.DataFrame(columns) if columns else pl.DataFrame(height=raw.height), flaws

    def _predictions(self, values: pl.DataFrame, flaws: pl.Series) -> pl.DataFrame:
        # A formula may give a value to a missing cell, so a row that was misread must never reach it.
        fit, sound = self.fit, flaws.is_null()
        inputs = new_inputs(fit.schema, self._table(values, sound), fit.schema.predictors)
        scored = score_rows(fit, inputs)
        self._not_estimable += scored.notices
        added = _spread(prediction_columns(fit, scored), sound)
        if self.interval:
            predicted = added["prediction"].is_not_null()
            table = self._table(values, predicted)
            limits = predict_interval(fit, table, classical(fit), self.interval, self.level, "response", None)
            added = added.hstack(_spread(limits.drop("estimate").fill_nan(None), predicted))
        return added.drop("status").with_columns(status=added["status"].fill_null(flaws))

    def _table(self, values: pl.DataFrame, kept: pl.Series) -> Table:
        rows = values.filter(kept) if values.width else pl.DataFrame(height=int(kept.sum()))
        return open_table(rows, self.fit.settings.access)

    def _count(self, statuses: pl.Series) -> None:
        reasons = statuses.filter(statuses != "ok")
        self._rows += len(statuses)
        self._unscored += len(reasons)
        for reason, count in reasons.value_counts(sort=True).head(_MOST_REASONS).iter_rows():
            if reason in self._reasons or len(self._reasons) < _MOST_REASONS:
                self._reasons[reason] += count


def score_file(
    scorer: BatchScorer, path: str | os.PathLike[str], output: str | os.PathLike[str], options: ReadOptions
) -> ScoredFile:
    """Write the scored rows of `path` to `output`, in the format of its extension; "-" is standard output."""
    file = open_file(path, options)
    check_outputs([os.fspath(output)], [file.path])
    batches = scorer.batches(file)
    on_screen = os.fspath(output) == STREAM and sys.stdout.isatty()
    write_table(map(_harmless, batches) if on_screen else batches, output, file.dialect)
    return scorer.outcome()


def _harmless(frame: pl.DataFrame) -> pl.DataFrame:
    """`frame` with the control characters of its text spelt out, since a terminal would obey them."""
    texts = (
        column.cast(pl.String) for column in frame if column.dtype in (pl.String, pl.Enum, pl.Categorical)
    )
    shown = [pl.Series(text.name, [cell and visible(cell) for cell in text], pl.String) for text in texts]
    return frame.with_columns(shown).rename(visible)


def _spread(frame: pl.DataFrame, kept: pl.Series) -> pl.DataFrame:
    """`frame` has a row for each one that is `kept`: put rows of nulls between them for the others."""
    if kept.all():
        return frame
    mask = kept.to_numpy()
    return pl.concat([frame, frame.clear(1)])[np.where(mask, np.cumsum(mask) - 1, frame.height)]
