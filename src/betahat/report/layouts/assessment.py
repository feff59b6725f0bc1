"""Every result for one set of rows, each under its heading."""

from betahat.document import Block, Document, Heading, Paragraph
from betahat.document.phrases import callouts
from betahat.evaluation.assessment import Assessment, ModelErrors
from betahat.language import Language
from betahat.report.judged import titled
from betahat.report.layouts import calibration, confusion, gains, hosmer_lemeshow, regression, roc


def lay_out(result: Assessment | ModelErrors, language: Language) -> Document:
    if isinstance(result, ModelErrors):
        return regression.lay_out(result, language)
    sections: dict[str, list[Block]] = {
        "judged.roc": roc.blocks([result.roc], language, result.level),
        "validation.calibration_title": calibration.blocks([result.calibration], language),
        "judged.hosmer_lemeshow": hosmer_lemeshow.blocks([result.hosmer_lemeshow], language),
        "validation.gains_title": [gains.gains_table(result.gains, language)],
        "judged.confusion": confusion.blocks([result.confusion], language, result.level),
    }
    content: list[Block] = [] if result.held_out else [Paragraph(language("validation.in_sample"))]
    content += [block for key, blocks in sections.items() for block in (Heading(language(key)), *blocks)]
    content += callouts((notice for notice in result.notices if notice not in result.roc.notices), language)
    return titled("validation.assessment_title", result.roc, content, language)
