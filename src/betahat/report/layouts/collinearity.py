"""Variance inflation factors."""

from math import sqrt

import polars as pl

from betahat.document import Document
from betahat.inference.diagnosis import HIGH_INFLATION
from betahat.language import Language
from betahat.report.tested import by_columns


def lay_out(table: pl.DataFrame, language: Language) -> Document:
    """`table` is what `vif_table` gives."""
    columns = [
        (language("testing.term"), table["term"].to_list()),
        (language("testing.df"), list(map(language.integer, table["df"]))),
        ("GVIF", [language.fixed(value, 3) for value in table["gvif"]]),
        (language("diagnosis.adjusted"), [language.fixed(value, 3) for value in table["adjusted"]]),
    ]
    note = language("diagnosis.vif_note", limit=round(sqrt(HIGH_INFLATION), 1))
    return Document(language("diagnosis.vif_title"), language, [by_columns(columns, [note])])
