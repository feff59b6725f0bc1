"""A document as a Word file with real styles, tables and equations.

Paragraphs and tables are written as XML: python-docx has no equations, and fills a table slowly.
"""

import io
import re
from html import escape
from itertools import zip_longest
from pathlib import Path

from docx.document import Document as WordFile
from docx.oxml import parse_xml
from docx.shared import Pt

from betahat.document.maths import omml
from betahat.document.maths.lines import extent, wrapped
from betahat.document.maths.plain import linear
from betahat.document.maths.tree import Math, Matrix, Words
from betahat.document.nodes import (
    Block,
    Callout,
    Document,
    Equation,
    Figure,
    Heading,
    Items,
    KeyValues,
    Paragraph,
    Table,
    Text,
    Verbatim,
    pieces,
)
from betahat.document.pictures import ON_PAPER, picture
from betahat.document.tables import Grid, key_share, plain
from betahat.document.word_styles import NAMESPACES, TABLE_TYPE, TEXT_WIDTH, blank, rule
from betahat.language import Language

_ROOM = 73  # digits of maths across the page
_ROOM_FOR_SUMS = 68  # which come out wider than is reckoned
_ROOM_FOR_TABLES = 100  # digits of a matrix that small type fits across the page
_CHARACTER = 0.58  # ems
_TALLEST = 620  # points
_JUSTIFY = {"l": "left", "c": "center", "r": "right"}
_OPEN_TEXT = '<w:t xml:space="preserve">'
_MINUS = re.compile(r"(?<= )-(?=\d)")  # a line must not end between a number and its sign
_KEEP = "<w:keepNext/>"


def files(document: Document, path: Path) -> dict[Path, bytes]:
    """The Word file."""
    file = blank(plain(document.title), document.language.code)
    _append(file, _optional("Title", document.title) + _optional("Subtitle", document.subtitle))
    for (block, caption), after in zip_longest(document.captioned(), document.blocks[1:]):
        if isinstance(block, Paragraph) and isinstance(after, Equation):
            _append(file, _optional("BodyText", block.text, _KEEP))
        else:
            _append(file, _block(file, block, caption, document.language))
    content = io.BytesIO()
    file.save(content)
    return {path: content.getvalue()}


def _append(file: WordFile, xml: str) -> None:
    for element in list(parse_xml(f"<w:body {NAMESPACES}>{xml}</w:body>")):
        file.element.body[-1].addprevious(element)  # the last is the section's layout


def _runs(text: Text, font: str = "", *, prose: bool = False) -> str:
    parts = []
    for piece in pieces(text):
        if isinstance(piece, Math):
            parts.append(omml.equation(piece))
        else:
            style = "" if isinstance(piece, str) else f'<w:rStyle w:val="{type(piece).__name__}"/>'
            words = escape(piece if isinstance(piece, str) else piece.text)
            words = _MINUS.sub(f"</w:t><w:noBreakHyphen/>{_OPEN_TEXT}", words) if prose else words
            parts.append(f"<w:r><w:rPr>{style}{font}</w:rPr>{_OPEN_TEXT}{words}</w:t></w:r>")
    return "".join(parts)


def _paragraph(style: str, runs: str, layout: str = "") -> str:
    return f'<w:p><w:pPr><w:pStyle w:val="{style}"/>{layout}</w:pPr>{runs}</w:p>'


def _optional(style: str, text: Text, layout: str = "") -> str:
    runs = _runs(text, prose=True)
    return runs and _paragraph(style, runs, layout)


def _block(file: WordFile, block: Block, caption: Text, language: Language) -> str:
    match block:
        case Heading(text, level):
            return _optional(f"Heading{level}", text)
        case Paragraph(text):
            return _optional("BodyText", text)
        case Items(items, numbered):
            style, layout = ("ListNumber", _numbering(file)) if numbered else ("ListBullet", "")
            return "".join(_optional(style, item, layout) for item in items)
        case Callout(_, kind):
            return _optional(kind.title(), block.labelled(language))
        case KeyValues(pairs):
            tab = round(20 * TEXT_WIDTH * key_share(block, _ROOM))
            layout = f'<w:ind w:left="{tab}" w:hanging="{tab}"/><w:contextualSpacing/>'
            lines = (f"{_runs([key, ':'])}<w:r><w:tab/></w:r>{_runs(value)}" for key, value in pairs)
            return "".join(_paragraph("BodyText", line, layout) for line in lines)
        case Verbatim():
            return _paragraph("SourceCode", "<w:r><w:br/></w:r>".join(map(_runs, block.lines)))
        case Equation(Math((*before, Matrix(rows, (), ()) as last))) if (
            _ROOM < extent(last) + 3 <= _ROOM_FOR_TABLES
        ):
            lead = _equation(Math((*before, Words("\u200b"))), leads=True)
            return lead + _matrix([[*map(linear, row)] for row in rows]) + _paragraph("TableNote", "")
        case Equation(math):
            return _equation(math)
        case Table():
            # Word joins tables that touch, so a paragraph follows each.
            gap = _paragraph("TableNote", "")
            panels = list(Grid.of(block).pages(TEXT_WIDTH / TABLE_TYPE / _CHARACTER))
            _, widths, scale = panels[-1]
            # Notes start at the table's left edge, unless it is too narrow to hold a sentence.
            margin = min(
                max(TEXT_WIDTH - TABLE_TYPE * _CHARACTER * scale * sum(widths), 0) / 2, TEXT_WIDTH / 4
            )
            under = f'<w:ind w:left="{round(20 * margin)}" w:right="{round(20 * margin)}"/>'
            notes = "".join(_optional("TableNote", note, under) for note in block.notes)
            return (
                _optional("Caption", caption, _KEEP) + gap.join(_table(*p) for p in panels) + (notes or gap)
            )
        case Figure():
            _add_picture(file, block)
            return _optional("Caption", caption)


def _numbering(file: WordFile) -> str:
    """The properties of a new list, which counts from 1."""
    numbering = file.part.numbering_part.element
    usual = file.styles["List Number"].element.pPr.numPr.numId.val
    fresh = numbering.add_num(numbering.num_having_numId(usual).abstractNumId.val)
    fresh.add_lvlOverride(ilvl=0).add_startOverride(1)
    return f'<w:numPr><w:ilvl w:val="0"/><w:numId w:val="{fresh.numId}"/></w:numPr>'


def _add_picture(file: WordFile, figure: Figure) -> None:
    drawn = picture(figure)
    points = min(72 * ON_PAPER * drawn.width, TEXT_WIDTH, _TALLEST * drawn.width / drawn.height)
    shape = file.add_paragraph(style="Picture").add_run().add_picture(io.BytesIO(drawn.png), Pt(points))
    shape._inline.docPr.set("descr", plain(figure.alt or figure.caption))


def _equation(math: Math, leads: bool = False) -> str:
    """A paragraph to a line, indented so that the sides align: LibreOffice neither wraps nor aligns maths."""
    has_matrix = any(isinstance(item, Matrix) for item in math.items)
    lines = wrapped(math, _ROOM if has_matrix else _ROOM_FOR_SUMS, extent)
    left = max((extent(line.left) for line in lines), default=0)
    margin = max(_ROOM - left - max((extent(line.right) for line in lines), default=0), 0) / 2
    parts = []
    for line in lines:
        indent = round(20 * TEXT_WIDTH / _ROOM * (margin + 0.85 * (left - extent(line.left))))
        layout, side = (f'<w:ind w:left="{indent}"/>', "left") if len(lines) > 1 else ("", "center")
        body = omml.equation(line.whole)
        shown = f'<m:oMathPara><m:oMathParaPr><m:jc m:val="{side}"/></m:oMathParaPr>{body}</m:oMathPara>'
        parts.append(_paragraph("Equation", shown, _KEEP * (leads or line is not lines[-1]) + layout))
    return "".join(parts)


def _table(grid: Grid, widths: list[float], scale: float) -> str:
    twips = [round(20 * TABLE_TYPE * _CHARACTER * scale * characters) for characters in widths]
    size = f'<w:sz w:val="{int(2 * TABLE_TYPE * scale)}"/>' if scale < 1 else ""
    rows = _head(grid, twips, "<w:b/>" + size)
    for n, row in enumerate(grid.rows):
        keep = _KEEP * grid.keeps_with_next(n)
        cells = []
        for text, column, room in zip(row.cells, grid.columns, twips, strict=True):
            # The fill is an indent, so that the cell holds only its number.
            fill = round(20 * TABLE_TYPE * scale * sum(0.22 if c in ".," else 0.55 for c in column.fill[n]))
            indent = f'<w:ind w:left="{200 * column.indents[n]}" w:right="{fill}"/>'
            cells.append(_cell(_runs(text, "<w:b/>" * row.bold + size), room, column.align, keep + indent))
        if grid.is_section(n):
            across = f'<w:gridSpan w:val="{len(twips)}"/>'
            cells = [_cell(_runs(row.cells[0], "<w:b/>" + size), sum(twips), "l", keep, across)]
        rows.append(_row(cells))
    return _framed(rows, twips)


def _matrix(rows: list[list[str]]) -> str:
    """A wide matrix as a table between drawn brackets: LibreOffice cannot set an equation in smaller type."""
    widths, ear = [max(map(len, column)) + 2 for column in zip(*rows, strict=True)], 160
    points = min((TEXT_WIDTH - ear / 10) / _CHARACTER / sum(widths), TABLE_TYPE)
    twips = [round(20 * points * _CHARACTER * n) for n in widths]
    size = f'<w:sz w:val="{int(2 * 0.9 * points)}"/>'  # with room to spare, since a number must never wrap
    lines = []
    for n, row in enumerate(rows):
        top, bottom = rule("top", 6) * (n == 0), rule("bottom", 6) * (n == len(rows) - 1)
        left, right = (
            _cell("", ear, "l", _KEEP, f"<w:tcBorders>{top}{sides}</w:tcBorders>")
            for sides in (rule("left", 6) + bottom, bottom + rule("right", 6))
        )
        cells = (_cell(_runs(text, size), room, "r", _KEEP) for text, room in zip(row, twips, strict=True))
        lines.append(_row([left, *cells, right]))
    unruled = '<w:tblBorders><w:top w:val="nil"/><w:bottom w:val="nil"/></w:tblBorders>'
    return _framed(lines, [ear, *twips, ear], unruled)


def _framed(rows: list[str], twips: list[int], borders: str = "") -> str:
    properties = f'<w:tblStyle w:val="Results"/><w:tblW w:w="{sum(twips)}" w:type="dxa"/>'
    properties += f'<w:jc w:val="center"/>{borders}'
    columns = "".join(f'<w:gridCol w:w="{room}"/>' for room in twips)
    layout = f'<w:tblPr>{properties}<w:tblLayout w:type="fixed"/></w:tblPr><w:tblGrid>{columns}</w:tblGrid>'
    return f"<w:tbl>{layout}{''.join(rows)}</w:tbl>" if rows else ""


def _head(grid: Grid, twips: list[int], font: str) -> list[str]:
    ruled = f'<w:tcBorders>{rule("bottom", 4)}</w:tcBorders><w:vAlign w:val="bottom"/>'
    groups = [
        _cell(
            _runs(g.text, font),
            sum(twips[n] for n in span),
            "c",
            _KEEP,
            f'<w:gridSpan w:val="{g.span}"/>' + ruled * bool(g.text),
        )
        for g, span in grid.spans
    ]
    headers = [
        _cell(_runs(header, font), room, column.align, _KEEP, ruled)
        for header, column, room in zip(grid.headers, grid.columns, twips, strict=True)
    ]
    return [_row(cells, "<w:tblHeader/>") for cells in (groups, headers * grid.has_headers) if cells]


def _row(cells: list[str], properties: str = "") -> str:
    return f"<w:tr><w:trPr><w:cantSplit/>{properties}</w:trPr>{''.join(cells)}</w:tr>"


def _cell(runs: str, twips: int, align: str, layout: str, properties: str = "") -> str:
    # Word centres an equation that is alone in its paragraph.
    alone = runs.startswith("<m:oMath>") and runs.endswith("</m:oMath>")
    text = _paragraph(
        "TableText", runs + _runs("\u200b") * alone, f'{layout}<w:jc w:val="{_JUSTIFY[align]}"/>'
    )
    return f'<w:tc><w:tcPr><w:tcW w:w="{twips}" w:type="dxa"/>{properties}</w:tcPr>{text}</w:tc>'
