"""Documents that the renderers' tests share."""

from fractions import Fraction

from betahat.document import (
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
    Verbatim,
    linear_combination,
    maths,
    matrix,
)
from betahat.document.maths.symbols import LATEX_NAMES
from betahat.language import Language

EN = Language("en")
ES = Language("es", ",")

# Users' text, and how it must read.
AWKWARD = {
    text: text
    for text in [
        "<b>a&b</b>", "100%_x$", '"; x', "a|b", r"\input{x}", "*a*", "[x](y)", "=1+1", "{=1+1}", "`c`", "# h",
        "1. a", "- a", "$a$ ~b~", "&amp;", "a--b^^41", "http://a.example", "_a_", "año",
    ]
} | {"a\nb": r"a\nb", "\x1b[0m\x00": r"\x1b[0m\x00", "a\u202eb\ud800": r"a\u202eb\ud800"}  # fmt: skip
PLACES_IN_TEXT = 13
PLACES_IN_MATHS = 3


def awkward():
    """Each awkward text in every place that can hold text."""
    blocks = []
    for text in AWKWARD:
        blocks += [
            Heading(text, 3),
            Paragraph(text),
            Paragraph([Strong(text), " ", Code(text)]),
            Items([text]),
            Callout(text),
            KeyValues([(text, text)]),
            Table([text, "m"], [[text, maths(ES, "#x", x=text)], [Code(text)]], caption=text, notes=[text]),
            Equation(maths(ES, "#x + 1", x=text)),
            Equation(matrix(ES, [[1]], row_labels=[text])),
        ]
    return Document("T", ES, blocks)


def draw():
    from matplotlib.figure import Figure

    figure = Figure(figsize=(3, 2))
    figure.subplots().plot([0, 1])
    return figure


def report():
    """Every kind of block and of maths, some too wide or too long for a page."""
    names = [None, *(f"nivel_educativo_del_hogar_{n}" for n in range(30))]
    fitted = linear_combination(ES, [((-7.3) ** (n % 9 - 7), name) for n, name in enumerate(names)])
    labelled = matrix(
        ES,
        [[Fraction(-1, 3), ..., 2.5], ..., [1, ..., 7e-9]],
        row_labels=["a", ..., "b"],
        column_labels=["a", ..., "b"],
    )
    ratios = [Row(["Raza"], bold=True), Row(["una etiqueta larga " * 4, "2,33", "(0,9; 5,8)"], indent=1)] * 40
    derivation = (
        r"\ell(\boldsymbol\beta) &= \sum_{i=1}^n \left[ y_i x_i'\beta - \ln(1 + e^{\eta_i}) \right] \\"
        r"&= \frac{\bar y}{\sqrt{\tilde x}} \prod \operatorname{se}(\mathbf{X}) \left\{ |z| \right."
    )
    return Document(
        "Regresión logística",
        ES,
        [
            *(Heading(["Sección ", maths(ES, r"\hat\beta_#n", n=n)], 1 + n % 2) for n in range(5)),
            Paragraph(["¿«Qué» vale β̂, R², Xᵀ ≤ 漢字 😀 ", Emphasis("aquí"), "? ", "x" * 90]),
            Paragraph(maths(ES, " ".join(LATEX_NAMES.values()))),
            Equation(maths(ES, derivation)),
            Equation(maths(ES, r"\hat y = #sum", sum=fitted)),
            Equation(maths(ES, "A = #a^{-1} #a", a=labelled)),
            Equation(maths(ES, "W = #w", w=matrix(ES, [[-1234.5678] * 20] * 3, digits=8))),
            Callout("Hay separación.", "warning"),
            KeyValues([("Evento", "sí")]),
            Items(["uno", "dos"], numbered=True),
            Verbatim("x <- 1\n  \\end{code} ``` </pre>", "r"),
            Table(["", "OR", "IC"], ratios, "Razones", ["Una nota."], [Group(""), Group("Cruda", 2)]),
            Table(["t", *(f"c{n}" for n in range(20))], [["a", *["-1234,5678"] * 20]], "Ancha"),
            Figure(lambda: draw(), "Curva"),
        ],
        subtitle="datos.csv",
    )
