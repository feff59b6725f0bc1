"""Scoring a file of any length: batches of its rows in, and the same batches out with their predictions."""

import os
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import polars as pl

from betahat.design.formula.tree import columns_of
from betahat.design.learning import new_inputs
from betahat.document.characters import visible
from betahat.engine.fit import Fit
from betahat.errors import Notice, OptionError, check_choice, check_level, unknown_column
from betahat.inference.covariance import classical
from betahat.inference.prediction import beside, predict_interval, prediction_columns
from betahat.inference.scoring import score_rows
from betahat.language import Language, Message
from betahat.sources.files import ReadOptions, write_table
from betahat.sources.listing import Paths, is_paths
from betahat.sources.members import Member, Opening, check_columns, open_members
from betahat.sources.opening import open_table
from betahat.sources.source import Table
from betahat.sources.verbatim import with_labels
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

    def batches(self, members: Sequence[Member]) -> Iterator[pl.DataFrame]:
        """Every row of the files as stored, but with value labels; then its prediction or why it has none."""
        names = list(columns_of(self.fit.schema.predictors))
        known = dict.fromkeys(name for member in members for name in member.names)
        for name in names:
            if name not in known:
                raise unknown_column(name, known)
        check_columns([(member.path, member.names) for member in members], names)
        text = [name for name in names if self.fit.schema.kinds[name] == "text"]
        layout = _common_layout(members, text) if len(members) > 1 else None
        for member in members:
            cells = Cells(member.file)
            for raw, ragged in member.file.tolerant_batches():
                raw = member.with_keys(raw, text)
                added = self._predictions(*self._read(cells, raw, names, ragged))
                self._count(added["status"])
                rows = with_labels(member.file, raw)
                yield beside(rows if layout is None else _in_layout(rows, layout), added)
            self._notices += [notice for notice in member.file.notices if notice not in self._notices]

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
    scorer: BatchScorer, path: Paths, output: str | os.PathLike[str], options: ReadOptions
) -> ScoredFile:
    """Write the scored rows of `path` to `output`, in the format of its extension; "-" is standard output."""
    if not is_paths(path):
        raise OptionError("files.bad_path", kind=type(path).__name__)
    members = open_members(path, Opening(options))
    check_outputs([os.fspath(output)], [member.path for member in members])
    batches = scorer.batches(members)
    on_screen = os.fspath(output) == STREAM and sys.stdout.isatty()
    write_table(map(_harmless, batches) if on_screen else batches, output, members[0].file.dialect)
    return scorer.outcome()


def _common_layout(members: Sequence[Member], text: Sequence[str]) -> pl.DataFrame:
    """No rows, and every file's columns in types that hold them all."""

    def layout(member: Member) -> pl.DataFrame:
        file = member.file if member.file.height is None else member.file.part(0, 0)
        return with_labels(file, member.with_keys(next(file.tolerant_batches())[0].clear(), text))

    layouts = [layout(member) for member in members]
    types: dict[str, set[pl.DataType]] = {}
    for column in (column for one in layouts for column in one):
        types.setdefault(column.name, set()).update({column.dtype} - {pl.Null()})
    # Numbers widen. Any other mixture has only text in common.
    mixed = [
        name for name, found in types.items() if len(found) > 1 and not all(t.is_numeric() for t in found)
    ]
    texts = [pl.Series(name, dtype=pl.String) for name in mixed]
    return pl.concat([one.with_columns(texts) for one in layouts], how="diagonal_relaxed")[list(types)]


def _in_layout(rows: pl.DataFrame, layout: pl.DataFrame) -> pl.DataFrame:
    columns = (
        rows.get_column(like.name, default=like.clear(rows.height)).cast(like.dtype) for like in layout
    )
    return pl.DataFrame({column.name: column for column in columns})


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
