"""What the layouts of evaluations share: the same result on several sets of rows, side by side."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from betahat.document import Block, Document, Table
from betahat.document.phrases import callouts, separated
from betahat.evaluation.result import Evaluation
from betahat.language import Language, Message

_ROWS = {False: "judged.fitted_rows", True: "judged.test_rows", None: "judged.value"}


def rows_label(result: Evaluation, language: Language) -> str:
    """Which rows were judged, as a column's header."""
    return language(_ROWS[result.held_out])


def with_rows(caption: str, result: Evaluation, language: Language) -> str:
    """A caption that also says which rows were judged, if they are a model's."""
    if result.held_out is None:
        return caption
    key = "judged.on_test_rows" if result.held_out else "judged.on_fitted_rows"
    return language(key, caption=caption)


def side_by_side(
    results: Sequence[Evaluation], figures: Sequence[Mapping[str, str]], language: Language
) -> Table:
    """A row for each label in `figures`, and a column for each result."""
    rows = [[label, *(column[label] for column in figures)] for label in figures[0]]
    headers = ["", *(rows_label(result, language) for result in results)]
    return Table(headers, rows, align="l" + "r" * len(results))


def span(language: Language, limits: Iterable[float]) -> str:
    """An interval of shares."""
    return f"({separated(language, map(language.fixed, limits))})"


def notes(results: Sequence[Evaluation], language: Language) -> list[Block]:
    """The results' notices, each once. One that does not hold for them all says whose it is."""
    notices = [
        notice
        if all(notice in other.notices for other in results)
        else replace(
            notice, wording=Message("judged.only", rows=rows_label(result, language), notice=notice.wording)
        )
        for result in results
        for notice in result.notices
    ]
    return callouts(dict.fromkeys(notices), language)


def titled(key: str, result: Evaluation, blocks: Sequence[Block], language: Language) -> Document:
    """One result as a document that names its event."""
    event = language("judged.event", event=result.classes.event, other=result.classes.other)
    return Document(language(key), language, [*blocks, *notes([result], language)], event)
