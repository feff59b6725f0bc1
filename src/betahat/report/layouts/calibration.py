"""The Brier score, the calibration line, and predicted against observed rates."""

from collections.abc import Sequence

from betahat.document import Block, Document, Group, Paragraph, Table
from betahat.document.phrases import level_text
from betahat.evaluation.calibration import Calibration
from betahat.language import Language
from betahat.report.judged import side_by_side, span, titled, with_rows


def lay_out(result: Calibration, language: Language) -> Document:
    content = [*blocks([result], language), curve_table(result, language)]
    return titled("validation.calibration_title", result, content, language)


def blocks(results: Sequence[Calibration], language: Language) -> list[Block]:
    figures = [
        {
            language("validation.brier"): language.fixed(result.brier),
            language("validation.calibration_intercept"): language.fixed(result.intercept),
            language("validation.calibration_slope"): language.fixed(result.slope),
            language("validation.in_the_large"): language.fixed(result.in_the_large),
            language("validation.mean_prediction"): language.fixed(result.mean_prediction),
            language("validation.observed_rate"): language.fixed(result.observed_rate),
        }
        for result in results
    ]
    in_sample = all(result.held_out is False for result in results)
    reading = language("validation.own_line" if in_sample else "validation.ideal_line")
    return [side_by_side(results, figures, language), Paragraph(reading)]


def curve_table(result: Calibration, language: Language) -> Table:
    rows = [
        [
            *map(language.word, (row["group"], row["n"], row["events"])),
            *map(language.fixed, (row["predicted"], row["observed"])),
            span(language, (row["observed_lower"], row["observed_upper"])) if result.whole else "",
        ]
        for row in result.table.iter_rows(named=True)
    ]
    headers = [
        language("judged.group"),
        "n",
        language("judged.events"),
        language("validation.predicted"),
        language("validation.observed"),
        language("validation.interval", level=level_text(language, result.level)),
    ]
    caption = with_rows(language("validation.calibration_table"), result, language)
    groups = [Group("", 3), Group(language("validation.event_rate"), 3)]
    return Table(headers, rows, caption, groups=groups, align="r" * len(headers))
