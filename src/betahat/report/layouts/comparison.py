"""The test of one model against a larger one."""

from math import isnan

from betahat.document import Block, Document, Paragraph
from betahat.inference.comparison import Comparison
from betahat.inference.diagnosis import SIGNIFICANT
from betahat.language import Language
from betahat.report.digits import alike
from betahat.report.tested import by_columns, result_line


def lay_out(result: Comparison, language: Language) -> Document:
    models = result.smaller, result.larger
    size = language("testing.residual_sum_sq" if result.is_linear else "testing.residual_deviance")
    columns = [
        (language("testing.model"), [model.formula for model in models]),
        (language("testing.df_residual"), [language.integer(model.df_residual) for model in models]),
        (size, alike(language, [model.deviance for model in models], 6)),
    ]
    blocks: list[Block] = [
        by_columns(columns, [language("testing.penalised")] * result.is_penalised),
        result_line(
            language, result.test, result.statistic, result.df, result.larger.df_residual, result.p_value
        ),
    ]
    if not isnan(result.p_value):
        better = result.p_value < SIGNIFICANT
        blocks.append(Paragraph(language("testing.larger_better" if better else "testing.larger_no_better")))
    return Document(language("testing.comparison_title"), language, blocks)
