"""The confusion matrix, with both axes labelled, and its statistics."""

from collections.abc import Sequence

from betahat.document import Block, Document, Group, Table
from betahat.document.phrases import level_text
from betahat.evaluation.confusion import Confusion
from betahat.language import Language
from betahat.report.judged import side_by_side, span, titled, with_rows

_SMALL = 0.001  # a p-value that four decimals would blur


def lay_out(result: Confusion, language: Language) -> Document:
    return titled("judged.confusion", result, blocks([result], language), language)


def blocks(results: Sequence[Confusion], language: Language, level: float = 0.95) -> list[Block]:
    figures = [_figures(result, language, level) for result in results]
    return [*(_matrix(result, language) for result in results), side_by_side(results, figures, language)]


def _matrix(result: Confusion, language: Language) -> Table:
    other, event = result.classes.other, result.classes.event
    if result.threshold is None:
        caption = language("judged.counts")
    else:
        caption = language("judged.counts_at", event=event, threshold=result.threshold)
    rows = [
        [other, *map(language.word, (result.tn, result.fp))],
        [event, *map(language.word, (result.fn, result.tp))],
    ]
    return Table(
        [language("judged.observed"), other, event],
        rows,
        with_rows(caption, result, language),
        groups=[Group(""), Group(language("judged.predicted"), 2)],
        align="lrr",
    )


def _figures(result: Confusion, language: Language, level: float) -> dict[str, str]:
    values, figures = result.statistics(level), {}
    for name, value in values.items():
        if name == "accuracy_lower":
            label = language("printout.interval", level=level_text(language, level))
            figures[label] = span(language, (value, values["accuracy_upper"]))
        elif name != "accuracy_upper":
            write = language.p_value if name.endswith("p_value") and value < _SMALL else language.fixed
            figures[language(f"judged.{name}")] = write(value)
    return figures
