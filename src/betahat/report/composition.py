"""A whole analysis as one document: short for a terminal, or in full for a report."""

from collections.abc import Callable

from betahat.document import Block, Document, Equation, Heading
from betahat.language import Language
from betahat.report.analysis import Analysis
from betahat.report.equation import fitted_equation
from betahat.report.estimates import interval_table, odds_table
from betahat.report.judged import notes
from betahat.report.layouts import confusion, hosmer_lemeshow, roc
from betahat.report.summary import callouts, summary_document

Section = Callable[[Analysis, Language], list[Block]]


def analysis_document(
    analysis: Analysis,
    language: Language,
    *,
    steps: bool = False,
    full: bool = False,
    title: str | None = None,
) -> Document:
    summary = summary_document(analysis.fit, analysis.covariance, language)
    blocks = [*summary.blocks, Equation(fitted_equation(analysis.fit, language, most=30))]
    blocks.append(
        odds_table(analysis, language) if analysis.has_odds else interval_table(analysis.intervals, language)
    )
    blocks += callouts(filter(None, [analysis.wald_notice]), language)
    for key, layout, both in (
        ("judged.roc", roc, (analysis.roc, analysis.test_roc)),
        ("judged.confusion", confusion, (analysis.confusion, analysis.test_confusion)),
        (
            "judged.hosmer_lemeshow",
            hosmer_lemeshow,
            (analysis.hosmer_lemeshow, analysis.test_hosmer_lemeshow),
        ),
    ):
        if results := [result for result in both if result]:
            blocks += [Heading(language(key)), *layout.blocks(results, language), *notes(results, language)]
    return Document(title or summary.title, language, blocks)
