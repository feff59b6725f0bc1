"""DeLong's test of two areas under the ROC curve."""

import math

from betahat.document import Document
from betahat.document.phrases import level_text
from betahat.evaluation.roc_comparison import RocComparison
from betahat.language import Language
from betahat.report.judged import side_by_side, span, titled


def lay_out(result: RocComparison, language: Language) -> Document:
    figures = {
        language("judged.first_auc"): language.fixed(result.aucs[0]),
        language("judged.second_auc"): language.fixed(result.aucs[1]),
        language("judged.difference"): language.fixed(result.difference),
        language("judged.delong", level=level_text(language, 0.95)): span(language, result.interval()),
        "z" if math.isinf(result.df) else "t": language.fixed(result.statistic),
    }
    if math.isfinite(result.df):
        figures[language("judged.df")] = language.number(result.df, 5)
    figures[language("judged.p_value")] = language.p_value(result.p_value)
    key = "judged.paired" if result.paired else "judged.unpaired"
    return titled(key, result, [side_by_side([result], [figures], language)], language)
