"""What a document is made of: inline pieces, and the blocks that hold them."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, TypeAlias

from betahat.document.characters import visible
from betahat.document.maths.tree import Math
from betahat.language import Language

if TYPE_CHECKING:
    import matplotlib.figure

    from betahat.document.pictures import Picture


@dataclass(frozen=True)
class Styled:
    """Words in the style that the subclass names."""

    text: str


class Strong(Styled):
    """Bold words."""


class Emphasis(Styled):
    """Italic words."""


class Code(Styled):
    """Words in a fixed-width font, such as a formula or a call."""


Piece: TypeAlias = str | Styled | Math
Text: TypeAlias = Piece | Sequence["Text"]


def pieces(text: Text) -> Iterator[Piece]:
    """The pieces of `text` in order, with control characters spelt out."""
    if isinstance(text, Math):
        yield text
    elif isinstance(text, Styled):
        if text.text:
            yield type(text)(visible(text.text))
    elif not isinstance(text, str):
        for part in text:
            yield from pieces(part)
    elif text:
        yield visible(text)


@dataclass(frozen=True)
class Heading:
    """A section's title. Levels run from 1 to 3."""

    text: Text
    level: int = 1


@dataclass(frozen=True)
class Paragraph:
    """Running text."""

    text: Text


@dataclass(frozen=True)
class Items:
    """A list with bullets or numbers."""

    items: Sequence[Text]
    numbered: bool = False


@dataclass(frozen=True)
class Callout:
    """A note or a warning. The renderer puts that word before it."""

    text: Text
    kind: Literal["note", "warning"] = "note"

    def labelled(self, language: Language) -> Text:
        """The text after the word for its kind."""
        return [Strong(language(f"document.{self.kind}") + ":"), " ", self.text]


@dataclass(frozen=True)
class KeyValues:
    """Labelled values, one to a line. Labels come without a colon."""

    pairs: Sequence[tuple[Text, Text]]


@dataclass(frozen=True)
class Verbatim:
    """Lines kept as they are, in a fixed-width font. `syntax` names the language of code, such as "r"."""

    text: str
    syntax: str = ""

    @property
    def lines(self) -> list[str]:
        """The lines, with control characters spelt out."""
        return [visible(line.expandtabs(4)) for line in self.text.rstrip("\n").split("\n")]


@dataclass(frozen=True)
class Equation:
    r"""Displayed maths. `\\` starts a line; lines align at `&`, else at their first relation, and wrap."""

    math: Math


@dataclass(frozen=True)
class Figure:
    """A plot. `draw` is called only by the formats that show pictures; `alt` defaults to the caption."""

    draw: "Callable[[], matplotlib.figure.Figure] | Picture"
    caption: Text = ""
    alt: str = ""


@dataclass(frozen=True)
class Row:
    """A table's row that is bold or has its first cell indented. Missing cells at the end are blank."""

    cells: Sequence[Text]
    indent: int = 0
    bold: bool = False


@dataclass(frozen=True)
class Group:
    """A header above `span` neighbouring columns. Columns under no group take `Group("", span)`."""

    text: Text
    span: int = 1


@dataclass(frozen=True)
class Table:
    """Cells that are already formatted.

    `align` has a character for each column: "l", "c", "r", or "." to line up decimal marks. By default the
    first column and any column of words go left, and numbers line up.
    """

    headers: Sequence[Text]
    rows: Sequence[Row | Sequence[Text]]
    caption: Text = ""
    notes: Sequence[Text] = ()
    groups: Sequence[Group] = ()
    align: str = ""


Block: TypeAlias = Heading | Paragraph | Items | Callout | KeyValues | Verbatim | Equation | Figure | Table


@dataclass(frozen=True)
class Document:
    """Blocks under a title, which may be empty."""

    title: Text
    language: Language
    blocks: Sequence[Block]
    subtitle: Text = ""

    def captioned(self) -> Iterator[tuple[Block, Text]]:
        """Each block with its caption, if any. Tables and figures are numbered where there are several."""
        total = sum(isinstance(b, Table | Figure) and bool(b.caption) for b in self.blocks)
        seen: Counter[type] = Counter()
        for block in self.blocks:
            caption = block.caption if isinstance(block, Table | Figure) else ""
            if caption and total > 1:
                seen[type(block)] += 1
                key = "document.table" if isinstance(block, Table) else "document.figure"
                caption = [Strong(self.language(key, number=seen[type(block)]) + "."), " ", caption]
            yield block, caption
