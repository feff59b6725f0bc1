"""A document as LaTeX that compiles in one run of pdflatex or xelatex, with its figures in a folder."""

import re
from collections.abc import Iterable
from pathlib import Path

from betahat.document.latex_text import escape, prose
from betahat.document.maths.lines import extent, terms
from betahat.document.maths.tex import Tex
from betahat.document.maths.tree import Math, Matrix
from betahat.document.nodes import (
    Block,
    Callout,
    Code,
    Document,
    Emphasis,
    Equation,
    Figure,
    Heading,
    Items,
    KeyValues,
    Paragraph,
    Strong,
    Table,
    Text,
    Verbatim,
    pieces,
)
from betahat.document.pictures import ON_PAPER, Folder, picture
from betahat.document.tables import Column, Grid, key_share, plain
from betahat.language import Language

_COMMANDS = {Strong: "textbf", Emphasis: "emph", Code: "texttt"}
_SECTIONS = ("section", "subsection", "subsubsection")
_SPANISH = r"\IfFileExists{spanish.ldf}{\usepackage[spanish,es-minimal,es-noshorthands]{babel}}{}"
_TEXT_WIDTH = 464  # points, less what rounding the widths of many columns can add
_TABLE_TYPE = 10
_CHARACTER = 0.55  # ems
_ROOM = 86  # digits across the page
_ROOM_FOR_MATRICES = 105  # shrinking a matrix a little reads better than cutting it
_SHORT_WORD = re.compile(r"\S{1,12}")
_TOGETHER = 4  # lines; a longer equation may break across pages

_tex = Tex(lambda text: rf"\text{{{escape(text)}}}")


def files(document: Document, path: Path) -> dict[Path, bytes]:
    """The source and its pictures."""
    folder = Folder(path)
    preamble = (Path(__file__).parent / "templates" / "preamble.tex").read_text(encoding="utf-8")
    parts = [
        preamble + _SPANISH * (document.language.code == "es"),
        r"\begin{document}",
        _styled(r"\raggedright\LARGE\bfseries\boldmath\color{accent}", document.title),
        _styled(r"\raggedright\large", document.subtitle),
        r"\medskip{\color{accent}\hrule height 1pt}\medskip" if document.title else "",
        *(_block(block, caption, document.language, folder) for block, caption in document.captioned()),
        "\\end{document}\n",
    ]
    return {path: "\n\n".join(filter(None, parts)).encode(), **folder.files}


def _inline(text: Text) -> str:
    parts = []
    for piece in pieces(text):
        if isinstance(piece, str):
            parts.append(prose(piece))
        elif isinstance(piece, Math):
            parts.append(rf"\({_tex(piece)}\)")
        else:
            parts.append(rf"\{_COMMANDS[type(piece)]}{{{prose(piece.text)}}}")
    return "".join(parts)


def _styled(style: str, text: Text) -> str:
    """A paragraph in `style`, or nothing if there is no text."""
    content = _inline(text)
    return content and rf"{{{style} {content}\par}}"


def _environment(name: str, lines: list[str], arguments: str = "") -> str:
    return "\n".join([rf"\begin{{{name}}}{arguments}", *lines, rf"\end{{{name}}}"]) if lines else ""


def _block(block: Block, caption: Text, language: Language, folder: Folder) -> str:
    match block:
        case Heading(text, level):
            return rf"\{_SECTIONS[level - 1]}*{{{_inline(text)}}}"
        case Paragraph(text):
            return _inline(text)
        case Items(items, numbered):
            lines = [rf"\item {_inline(item)}" for item in items]
            return _environment("enumerate" if numbered else "itemize", lines, r"\setlength{\itemsep}{0pt}")
        case Callout(_, kind):
            return rf"\callout{{{kind}}}{{{_inline(block.labelled(language))}}}"
        case KeyValues():
            key = key_share(block, _ROOM)
            spec = rf"[l]{{@{{}}L{{{key:.2f}\linewidth}}L{{{0.97 - key:.2f}\linewidth}}@{{}}}}"
            return _environment(
                "longtable", [rf"{_inline(k)} & {_inline(v)} \\" for k, v in block.pairs], spec
            )
        case Verbatim():
            return _environment(
                "code", [r"\mbox{}" + prose(line).replace(" ", "\\ ") + r"\par" for line in block.lines]
            )
        case Equation(math):
            return "\\nopagebreak\n" + _equation(math)
        case Table():
            panels = Grid.of(block).pages(_TEXT_WIDTH / _TABLE_TYPE / _CHARACTER)
            tables = [_table(*panel, "" if n else caption) for n, panel in enumerate(panels)]
            notes = (
                r"\nopagebreak" + _styled(r"\vspace{-6pt}\centering\footnotesize", note)
                for note in block.notes
            )
            return "\n".join([*tables, *notes, r"\medskip"])
        case Figure():
            drawn = picture(block)
            size = rf"width={ON_PAPER * drawn.width:.2f}in,height=0.85\textheight,keepaspectratio"
            lines = [rf"\centering\fit{{\includegraphics[{size}]{{{folder.add(drawn)}}}}}\par\smallskip"]
            return _environment(
                "center", [_environment("minipage", [*lines, _styled(r"\small", caption)], r"{\linewidth}")]
            )


def _equation(math: Math) -> str:
    """What is shrunk to fit cannot break across pages, so a tall equation is set another way."""
    has_matrix = any(isinstance(item, Matrix) for item in math.items)
    lines = _tex.lines(math, _ROOM_FOR_MATRICES if has_matrix else _ROOM)
    if len(lines) > _TOGETHER and not has_matrix and max(map(extent, terms(math))) < _ROOM:
        return _environment("align*", [" \\\\\n".join(lines)])
    tall = sum(line.count("\n") + 1 for line in lines) > 10 * _TOGETHER
    parts = lines if tall else [" \\\\\n".join(lines)]
    bodies = (_environment("aligned", [part]) if len(lines) > 1 else _tex(math) for part in parts)
    return "\n".join(f"\\[\\fit{{$\\displaystyle\n{body}\n$}}\\]" for body in bodies)


def _table(grid: Grid, widths: list[float], scale: float, caption: Text) -> str:
    """Columns have set widths, since longtable would need a second run to line up its head."""
    size = _TABLE_TYPE * scale

    def column(align: str, span: Iterable[int]) -> str:
        return f"{align.upper()}{{{(sum(widths[n] for n in span) - 2) * _CHARACTER * size:.1f}pt}}"

    def spanning(align: str, span: range, text: Text) -> str:
        return rf"\multicolumn{{{len(span)}}}{{{column(align, span)}}}{{\bfseries {_inline(text)}}}"

    head = [r"\toprule"]
    if grid.groups:
        head.append(" & ".join(spanning("c", span, group.text) for group, span in grid.spans) + r" \\")
        head += [
            rf"\cmidrule(lr){{{span.start + 1}-{span.stop}}}" for group, span in grid.spans if group.text
        ]
    if grid.has_headers:
        headers = (
            _boxed(rf"\textbf{{{_inline(header)}}}", header, c.align)
            for header, c in zip(grid.headers, grid.columns, strict=True)
        )
        head.append(" & ".join(headers) + r" \\ \midrule")
    title = [rf"\multicolumn{{{len(widths)}}}{{@{{}}c@{{}}}}{{\tabletitle{{{_inline(caption)}}}}} \\[3pt]"]
    lines = [*title * bool(caption), *head, r"\endfirsthead", *head, r"\endhead", r"\bottomrule\endfoot"]
    for n, row in enumerate(grid.rows):
        cells = (_cell(cell, c, n, row.bold) for cell, c in zip(row.cells, grid.columns, strict=True))
        line = spanning("l", range(len(widths)), row.cells[0]) if grid.is_section(n) else " & ".join(cells)
        lines.append(line + r" \\" + "*" * grid.keeps_with_next(n))
    spec = "".join(column(c.align, [n]) for n, c in enumerate(grid.columns))
    font = rf"\fontsize{{{size:.1f}}}{{{1.3 * size:.1f}}}\selectfont"
    gap = rf"\setlength{{\tabcolsep}}{{{_CHARACTER * size:.2f}pt}}"
    return f"{{{font}{gap}\n{_environment('longtable', lines, f'{{{spec}}}')}}}"


def _cell(text: Text, column: Column, row: int, bold: bool) -> str:
    content = _inline(text)
    if column.fill[row]:
        content += rf"\hphantom{{{escape(column.fill[row])}}}"
    if column.align == "r" and content:
        # Set as one box, a number never wraps, even if it is a little wider than was reckoned.
        content = r"\leavevmode\llap{" + re.sub(r"^-(?=\d|Inf)", "$-$", content) + "}"
    elif column.align == "l":
        content = _boxed(content, text, "l")
    indent = rf"\leftskip={column.indents[row]}em " if column.indents[row] else ""
    return indent + (rf"\textbf{{{content}}}" if bold and content else content)


def _boxed(content: str, text: Text, align: str) -> str:
    """A short word cannot wrap, and in capitals or bold may need a little of the gap between columns."""
    if not _SHORT_WORD.fullmatch(plain(text)):
        return content
    return rf"\leavevmode\makebox[0pt][{align}]{{{content}}}"
