"""The Hosmer-Lemeshow test, and the groups behind it."""

from collections.abc import Sequence

from betahat.document import Block, Document, Group, Table
from betahat.evaluation.hosmer_lemeshow import HosmerLemeshow
from betahat.language import Language
from betahat.report.digits import figure
from betahat.report.judged import side_by_side, titled, with_rows


def lay_out(result: HosmerLemeshow, language: Language) -> Document:
    return titled(
        "judged.hosmer_lemeshow",
        result,
        [*blocks([result], language), groups_table(result, language)],
        language,
    )


def blocks(results: Sequence[HosmerLemeshow], language: Language) -> list[Block]:
    figures = [
        {
            language("judged.chi_squared"): figure(language, result.statistic, 5),
            language("judged.df"): language.integer(result.df),
            language("judged.p_value"): language.p_value(result.p_value),
            language(f"judged.{result.groups.cuts}_groups"): language.integer(len(result.groups)),
        }
        for result in results
    ]
    return [side_by_side(results, figures, language)]


def groups_table(result: HosmerLemeshow, language: Language) -> Table:
    rows = [
        [
            str(row["group"]),
            language.fixed(row["lower"]),
            language.fixed(row["upper"]),
            language.word(row["n"]),
            language.word(row["observed_events"]),
            language.fixed(row["expected_events"], 2),
            language.word(row["observed_others"]),
            language.fixed(row["expected_others"], 2),
            language.fixed(row["contribution"], 3),
        ]
        for row in result.table.iter_rows(named=True)
    ]
    counts = [language("judged.observed_short"), language("judged.expected_short")]
    headers = [
        language("judged.group"),
        language("judged.from"),
        language("judged.to"),
        "n",
        *counts,
        *counts,
        "χ²",
    ]
    groups = [
        Group(""),
        Group(language("judged.probability"), 2),
        Group(""),
        Group(language("judged.events"), 2),
        Group(language("judged.others"), 2),
    ]
    caption = with_rows(language("judged.by_group"), result, language)
    return Table(headers, rows, caption, groups=groups, align="r" * len(headers))
