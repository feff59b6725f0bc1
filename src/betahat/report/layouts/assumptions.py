"""The tests of a linear model's residuals for unequal variance and for non-normality."""

from math import inf

from betahat.document import Block, Callout, Document, KeyValues, Paragraph
from betahat.inference.assumptions import SHAPIRO_ROWS, BreuschPagan, Normality
from betahat.language import Language, Message
from betahat.report.tested import result_line


def lay_out(result: BreuschPagan | Normality, language: Language) -> Document:
    if isinstance(result, Normality):
        return _normality(result, language)
    line = result_line(language, "Chisq", result.statistic, result.df, inf, result.p_value)
    reading = Paragraph(language("diagnosis.breusch_pagan_reading"))
    return Document(language("diagnosis.breusch_pagan_title"), language, [line, reading])


def _normality(result: Normality, language: Language) -> Document:
    is_shapiro = result.method == "shapiro_wilk"
    pairs = [
        ("W" if is_shapiro else "JB", language.number(result.statistic, 5)),
        (language("testing.p_value"), language.p_value(result.p_value)),
        (language("diagnosis.skewness"), language.number(result.skewness)),
        (language("diagnosis.kurtosis"), language.number(result.excess_kurtosis)),
    ]
    blocks: list[Block] = [KeyValues(pairs), Paragraph(language("diagnosis.normality_reading"))]
    if not is_shapiro:
        blocks.append(Callout(language("diagnosis.beyond_shapiro", limit=SHAPIRO_ROWS)))
    title = language("diagnosis.normality_title", test=Message(f"diagnosis.{result.method}"))
    return Document(title, language, blocks)
