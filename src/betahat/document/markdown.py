"""A document as GitHub-flavoured Markdown, with its figures in a folder beside it."""

import re
from collections.abc import Iterable
from pathlib import Path

from betahat.document.characters import pad, width
from betahat.document.maths.tex import Tex
from betahat.document.maths.tree import Math
from betahat.document.nodes import (
    Block,
    Callout,
    Code,
    Document,
    Equation,
    Figure,
    Heading,
    Items,
    KeyValues,
    Paragraph,
    Piece,
    Strong,
    Table,
    Text,
    Verbatim,
    pieces,
)
from betahat.document.pictures import Folder, picture
from betahat.document.tables import Grid, plain
from betahat.language import Language

_ROOM = 84  # digits across a rendered page
# An underscore between letters is no markup. The last three would make GitHub link an address.
_SPECIAL = re.compile(r"[\\`*\[\]|~#$]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.|@")
_ENTITIES = str.maketrans({"<": "&lt;", ">": "&gt;", "&": "&amp;"})
_STARTS_A_BLOCK = re.compile(r"^(\d+(?=[.)](?: |$))|(?=[-+=]))")
# MathJax and KaTeX disagree on escapes inside \text, so these signs are set outside it.
_SIGNS = {sign: "\\" + sign for sign in "_%$#&"} | {
    "\\": r"\backslash",
    "{": r"\lbrace",
    "}": r"\rbrace",
    "[": r"\lbrack",
    "]": r"\rbrack",
    "<": r"\lt",
    ">": r"\gt",
    "|": r"\vert",
    "*": r"\ast",
    "~": r"\sim",
    "^": r"\hat{}",
    "`": r"\grave{}",
}
_SIGN = re.compile(f"([{re.escape(''.join(_SIGNS))}])")


def _words(text: str) -> str:
    parts = filter(None, _SIGN.split(text))
    return "".join(f"{{{_SIGNS[part]}}}" if part in _SIGNS else rf"\text{{{part}}}" for part in parts)


_tex = Tex(_words)


def files(document: Document, path: Path) -> dict[Path, bytes]:
    """The text and its pictures."""
    folder = Folder(path)
    title = _inline(document.title)
    parts = [title and f"# {title}", _paragraph(document.subtitle)]
    parts += [_block(block, caption, document.language, folder) for block, caption in document.captioned()]
    return {path: (_spaced(parts) + "\n").encode(), **folder.files}


def _spaced(parts: Iterable[str]) -> str:
    return "\n\n".join(filter(None, parts))


def _block(block: Block, caption: Text, language: Language, folder: Folder) -> str:
    match block:
        case Heading(text, level):
            return f"{'#' * (level + 1)} {_inline(text)}"
        case Paragraph(text):
            return _paragraph(text)
        case Items(items, numbered):
            return "\n".join(
                f"{f'{n}.' if numbered else '-'} {_paragraph(i)}" for n, i in enumerate(items, 1)
            )
        case Callout():
            return "> " + _inline(block.labelled(language))
        case KeyValues(pairs):
            return "\n".join(f"- {_paragraph([key, ': ', value])}" for key, value in pairs)
        case Verbatim():
            fence = _backticks(block.text).ljust(3, "`")
            return "\n".join([fence + block.syntax, *block.lines, fence])
        case Equation(math):
            return _display(math)
        case Table():
            return _spaced([_paragraph(caption), _table(Grid.of(block)), *map(_paragraph, block.notes)])
        case Figure():
            image = f"![{_inline(plain(block.alt or block.caption))}]({folder.add(picture(block))})"
            return _spaced([image, _paragraph(caption)])


def _paragraph(text: Text) -> str:
    return _STARTS_A_BLOCK.sub(r"\1\\", _inline(text).strip())


def _inline(text: Text) -> str:
    # Neighbouring strings are joined first, since markup could form across them.
    parts: list[Piece] = []
    for piece in pieces(text):
        if parts and isinstance(piece, str) and isinstance(parts[-1], str):
            parts[-1] += piece
        else:
            parts.append(piece)
    return "".join(map(_piece, parts))


def _piece(piece: Piece) -> str:
    if isinstance(piece, str):
        return _SPECIAL.sub(r"\\\g<0>", piece).translate(_ENTITIES)
    if isinstance(piece, Math):
        source = _one_line(_tex(piece))
        return f"$`{source}`$" if _needs_protection(source) else source and f"${source}$"
    if isinstance(piece, Code):
        fence, space = _backticks(piece.text), " " * ("`" in piece.text)
        return f"{fence}{space}{piece.text}{space}{fence}"
    mark, words = "**" if isinstance(piece, Strong) else "*", piece.text.strip()
    return piece.text.replace(words, f"{mark}{_piece(words)}{mark}") if words else piece.text


def _backticks(text: str) -> str:
    """A run of backticks longer than any in `text`."""
    return "`" + max(re.findall("`+", text), key=len, default="")


def _one_line(source: str) -> str:
    """GitHub reads Markdown before maths, so leave it no row breaks to unescape and no emphasis to find."""
    return re.sub(r"(?<=[})\]])_", " _ ", source.replace("\\\\\n", r"\cr ").replace("\n", " ")).strip()


def _needs_protection(source: str) -> bool:
    """Whether only GitHub's code-like forms of maths would keep `source` whole."""
    return bool(re.search(r"\\[^A-Za-z ]", source))


def _display(math: Math) -> str:
    lines = _tex.lines(math, _ROOM)
    body = " \\\\\n".join(lines)
    source = _one_line(rf"\begin{{aligned}} {body} \end{{aligned}}" if len(lines) > 1 else _tex(math))
    if _needs_protection(source):
        return f"```math\n{source}\n```"
    return f"$$\n{'{}' * source.startswith(('-', '+', '>', '='))}{source}\n$$"  # or it would start a list


def _table(grid: Grid) -> str:
    """Markdown has no spanning cells, so a group's name goes before each of its headers."""
    groups = {n: [group.text, ": "] for group, span in grid.spans for n in span if group.text}
    columns = []
    for n, column in enumerate(grid.columns):
        cells = [_cell([groups.get(n, ""), grid.headers[n]])]
        for row, indent in zip(grid.rows, column.indents, strict=True):
            parts = [Strong(p) if row.bold and isinstance(p, str) else p for p in pieces(row.cells[n])]
            cells.append("&emsp;" * indent + _cell(parts))
        room = min(max(3, *map(width, cells)), 40)
        rule = (
            (":" if column.align in "lc" else "-") + "-" * (room - 2) + (":" if column.align in "rc" else "-")
        )
        columns.append([pad(cell, room, column.align) for cell in (cells[0], rule, *cells[1:])])
    return "\n".join(f"| {' | '.join(row)} |" for row in zip(*columns, strict=True))


def _cell(text: Text) -> str:
    """A bar ends a cell even inside code, unless it is escaped."""
    return _inline([Code(p.text.replace("|", r"\|")) if isinstance(p, Code) else p for p in pieces(text)])
