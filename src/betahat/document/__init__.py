r"""A small document that is built once and rendered as terminal text, Markdown, HTML, LaTeX, Word or xlsx.

    es = Language("es", decimal=",")
    gram = matrix(es, [[10, 888], [888, 79030]])
    document = Document("Regresión lineal", es, [
        Heading("Método matricial"),
        Paragraph(sentence(es, key, name="ingreso")),  # entry: 'La **pendiente** de {name} es $\beta_1$.'
        Equation(maths(es, r"\hat\beta &= (X^\top X)^{-1} X^\top y \\ &= #gram^{-1} X^\top y", gram=gram)),
        Table(["", maths(es, r"\hat\beta")], [["ingreso", "0,44"], Row(["total", "12"], bold=True)]),
        Figure(lambda: model.plot("roc"), caption="Curva ROC"),
    ])
    print(Shown(document))
    write(document, "informe.docx")

A `str` is always plain text, so users' names are safe anywhere. Only the source given to `maths` and
the catalogue entry named to `sentence` are read as markup. `maths/symbols.py` lists the LaTeX known.
"""

from betahat.document.formats import FORMATS, check_format, write
from betahat.document.maths.building import linear_combination, maths, matrix
from betahat.document.maths.tree import Math, Number
from betahat.document.nodes import (
    Block,
    Callout,
    Code,
    Document,
    Emphasis,
    Equation,
    Figure,
    Group,
    Heading,
    Items,
    KeyValues,
    Paragraph,
    Row,
    Strong,
    Table,
    Text,
    Verbatim,
)
from betahat.document.sentences import sentence
from betahat.document.shown import Shown

__all__ = [
    "FORMATS",
    "Block",
    "Callout",
    "Code",
    "Document",
    "Emphasis",
    "Equation",
    "Figure",
    "Group",
    "Heading",
    "Items",
    "KeyValues",
    "Math",
    "Number",
    "Paragraph",
    "Row",
    "Shown",
    "Strong",
    "Table",
    "Text",
    "Verbatim",
    "check_format",
    "linear_combination",
    "maths",
    "matrix",
    "sentence",
    "write",
]
