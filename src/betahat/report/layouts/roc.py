"""The area under the ROC curve, and the figures that go with it."""

from collections.abc import Sequence

from betahat.document import Block, Document
from betahat.document.phrases import level_text
from betahat.evaluation.roc import Roc
from betahat.language import Language
from betahat.report.judged import side_by_side, span, titled


def lay_out(result: Roc, language: Language) -> Document:
    return titled("judged.roc", result, blocks([result], language), language)


def blocks(results: Sequence[Roc], language: Language, level: float = 0.95) -> list[Block]:
    figures = [
        {
            language("judged.auc"): language.fixed(result.auc),
            language("judged.delong", level=level_text(language, level)): span(
                language, result.auc_interval(level)
            ),
            "Gini": language.fixed(result.gini),
            "Kolmogorov-Smirnov (KS)": language.fixed(result.ks),
            language("judged.events"): language.word(result.events),
            language("judged.others"): language.word(result.others),
        }
        for result in results
    ]
    return [side_by_side(results, figures, language)]
