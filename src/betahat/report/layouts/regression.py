"""The errors of numeric predictions."""

from collections.abc import Sequence

from betahat.document import Block, Document, Paragraph, Table
from betahat.document.phrases import callouts
from betahat.evaluation.regression import RegressionErrors
from betahat.language import Language


def lay_out(result: RegressionErrors, language: Language) -> Document:
    content = [*blocks([result], language), *callouts(result.notices, language)]
    return Document(language("validation.errors_title"), language, content)


def blocks(results: Sequence[RegressionErrors], language: Language) -> list[Block]:
    """The same figures on several sets of rows, side by side."""
    rows = [
        [language("validation.rmse"), *(language.number(result.rmse, 5) for result in results)],
        [language("validation.mae"), *(language.number(result.mae, 5) for result in results)],
        [language("validation.r_squared"), *(language.fixed(result.r_squared) for result in results)],
        [language("validation.rows"), *(language.integer(result.nobs) for result in results)],
    ]
    headers = ["", *(language("judged.test_rows" if r.held_out else "judged.fitted_rows") for r in results)]
    held_out = any(result.held_out for result in results)
    reading = language("validation.r_squared_note" if held_out else "validation.in_sample")
    return [Table(headers, rows, align="l" + "r" * len(results)), Paragraph(reading)]
