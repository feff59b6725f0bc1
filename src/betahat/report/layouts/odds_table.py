"""Crude and adjusted odds ratios as a journal prints them."""

import math
from dataclasses import dataclass, field
from typing import Any

from betahat.document import Document, Group, Row, Table, Text
from betahat.document.phrases import level_text
from betahat.inference.odds_rows import Line, Section
from betahat.inference.odds_table import MODELS, OddsRatioTable
from betahat.language import Language

_MARKS = "ᵃᵇᶜᵈᵉᶠᵍ"
_SMALLEST_P_VALUE = 0.001


def lay_out(result: OddsRatioTable, language: Language) -> Document:
    body = _Body(result, language)
    records = result.table.iter_rows(named=True)
    rows = [
        row
        for section in result.sections
        for row in body.rows(section, [next(records) for _ in section.lines])
    ]
    figures = [language("effects.ratio", level=level_text(language, result.level)), "p"]
    marked = [
        f"{mark} {language(f'effects.{key}')}" for mark, key in zip(_MARKS, body.footnotes, strict=False)
    ]
    table = Table(
        [language("effects.variable"), language("effects.events"), *figures, *figures],
        rows,
        language("effects.caption", outcome=body.label(result.outcome)),
        [*_notes(result, language, body.label(result.outcome)), *marked],
        [Group("", 2), *(Group(language(f"effects.{model}"), 2) for model in MODELS)],
        "lrrrrr",
    )
    return Document("", language, [table])


@dataclass
class _Body:
    """The rows, and the footnotes that they call for in order of first use."""

    result: OddsRatioTable
    language: Language
    footnotes: list[str] = field(default_factory=list)

    def label(self, name: str) -> str:
        return self.result.labels.get(name, name)

    def rows(self, section: Section, records: list[dict[str, Any]]) -> list[Row]:
        name, first = " × ".join(map(self.label, section.names)), records[0]
        name = name if section.lines[0].levels else self._scaled(name, first)
        caveats: list[str] = [section.kind] * (section.kind in ("curve", "interaction"))
        caveats += ["conditional"] * section.conditional + ["shared"] * section.shared
        name += self._marks(caveats)
        tests = [self._p_value(first[f"{model}_p_value"]) for model in MODELS]
        if not section.lines[0].levels:
            counts, crude, adjusted = self._cells(section.lines[0], first)
            return [Row([name, counts, crude, tests[0], adjusted, tests[1]])]
        rows = [Row([name, "", "", tests[0], "", tests[1]])]
        for line, record in zip(section.lines, records, strict=True):
            level = " × ".join(self._level(variable, level) for variable, level in line.levels)
            counts, crude, adjusted = self._cells(line, record)
            rows.append(Row([self._scaled(level, record), counts, crude, "", adjusted], indent=1))
        return rows

    def _scaled(self, name: str, record: dict[str, Any]) -> str:
        unit = self.language.number(record["per"], 12)
        return name if record["per"] == 1 else self.language("effects.per", name=name, unit=unit)

    def _level(self, variable: str, level: str) -> str:
        plain = self.language(f"effects.{level.lower()}") if level in ("TRUE", "FALSE") else level
        return self.result.labels.get(f"{variable}={level}", plain)

    def _cells(self, line: Line, record: dict[str, Any]) -> list[str]:
        counts = (
            "" if math.isnan(line.n) else "/".join(_count(self.language, n) for n in (line.events, line.n))
        )
        if line.column is None:
            return [counts, *[self.language("effects.reference") if record["reference"] else ""] * 2]
        return [counts, *(self._ratio(model, line.column, record) for model in MODELS)]

    def _ratio(self, model: str, column: int, record: dict[str, Any]) -> str:
        values = [record[f"{model}_{name}"] for name in ("odds_ratio", "lower", "upper")]
        flaw = self.result.flaws.get((model, column))
        marks = self._marks([flaw] if flaw else [])
        if all(map(math.isnan, values)):
            return "—" + marks
        ratio, lower, upper = _ratios(self.language, values)
        return f"{ratio} ({lower}–{upper}){marks}" if "—" not in (lower, upper) else ratio + marks

    def _p_value(self, value: float) -> str:
        if value < _SMALLEST_P_VALUE:
            return "<" + self.language.fixed(_SMALLEST_P_VALUE, 3)
        return "—" if math.isnan(value) else self.language.fixed(value, 3)

    def _marks(self, keys: list[str]) -> str:
        self.footnotes += [key for key in keys if key not in self.footnotes]
        return "".join(_MARKS[self.footnotes.index(key)] for key in keys)


def _count(language: Language, value: float) -> str:
    whole = round(value)
    return language.integer(whole) if abs(value - whole) < 1e-6 * (1 + whole) else language.fixed(value, 1)


def _ratios(language: Language, values: list[float]) -> list[str]:
    """Two decimals; more where so few would round a figure to 1 or to 0."""
    near = min((abs(value - 1) for value in values if math.isfinite(value) and value != 1), default=1)
    far = max((abs(value - 1) for value in values if math.isfinite(value)), default=1) or 1
    decimals = min(max(2, 1 - math.floor(math.log10(2 * far)), 3 * (near < 0.005)), 12)

    def write(value: float) -> str:
        if not 0 < value < math.inf:
            return "—" if math.isnan(value) else "∞" if value else "0"
        return language.fixed(value, decimals) if 0.01 <= value < 1000 else language.number(value, 2)

    return list(map(write, values))


def _notes(result: OddsRatioTable, language: Language, outcome: str) -> list[Text]:
    counts = {"rows": result.rows, "n": _count(language, result.n), "events": _count(language, result.events)}
    event = result.event and result.labels.get(f"{result.outcome}={result.event}", result.event)
    sample = [
        language("effects.abbreviations"),
        language("effects.event", outcome=outcome, event=event)
        if event
        else language("effects.counted", outcome=outcome),
        language("effects.rows" if result.n == result.rows else "effects.weighted_rows", **counts),
        *[language("effects.dropped", count=result.dropped)] * bool(result.dropped),
    ]
    return [" ".join(sample), " ".join(map(language.word, result.methods))]
