"""The rows that bear most on a fit."""

import polars as pl

from betahat.document import Document
from betahat.inference.diagnosis import HIGH_COOK
from betahat.inference.influence import Measures
from betahat.language import Language
from betahat.report.tested import by_columns, cells


def lay_out(table: pl.DataFrame, language: Language) -> Document:
    """`table` is what `most_influential` gives."""
    columns = [
        (language("diagnosis.row"), list(map(str, table["row"]))),
        *((language(f"diagnosis.{name}"), cells(language, table[name])) for name in Measures._fields),
    ]
    note = language("diagnosis.influence_note", limit=HIGH_COOK)
    return Document(language("diagnosis.influence_title"), language, [by_columns(columns, [note])])
