"""Events, capture and lift by group of score."""

from betahat.document import Document, Group, Table
from betahat.evaluation.gains import Gains
from betahat.language import Language
from betahat.report.judged import titled, with_rows


def lay_out(result: Gains, language: Language) -> Document:
    return titled("validation.gains_title", result, [gains_table(result, language)], language)


def gains_table(result: Gains, language: Language) -> Table:
    rows = [
        [
            str(row["group"]),
            *map(language.fixed, (row["lower"], row["upper"]), (3, 3)),
            *map(language.word, (row["n"], row["events"])),
            language.percent(row["event_rate"]),
            language.fixed(row["lift"], 2),
            language.percent(row["cumulative_capture"]),
            language.fixed(row["cumulative_lift"], 2),
        ]
        for row in result.table.iter_rows(named=True)
    ]
    events, lift = language("judged.events"), language("validation.lift")
    limits = map(language, ("judged.group", "judged.from", "judged.to"))
    headers = [*limits, "n", events, language("validation.event_rate"), lift, events, lift]
    groups = [
        Group(""),
        Group(language("validation.score"), 2),
        Group("", 4),
        Group(language("validation.cumulative"), 2),
    ]
    caption = with_rows(language("validation.gains_table"), result, language)
    return Table(headers, rows, caption, [language("validation.gains_note")], groups, "r" * len(headers))
