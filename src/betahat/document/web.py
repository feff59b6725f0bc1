"""A document as one HTML file that needs no network and no script, or as a fragment for a notebook."""

import re
from base64 import b64encode
from functools import cache
from html import escape
from pathlib import Path

from betahat.document.maths import mathml
from betahat.document.maths.lines import extent, terms
from betahat.document.maths.tree import Math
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
from betahat.document.pictures import picture
from betahat.document.tables import Column, Grid, plain
from betahat.language import Language

_TAGS = {Strong: "strong", Emphasis: "em", Code: "code"}
_PERCENTAGE = re.compile(r"(?<![\d.,])[\d.,]+ %")  # Spanish has a space there, which must not end a line
_HEADINGS_FOR_CONTENTS = 5
_PAPER = 84  # digits across a printed page
_PAGE = """<!DOCTYPE html>
<html lang="{lang}">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
  content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<link rel="icon" href="data:,">
<title>{title}</title>
<style>
{style}</style>
</head>
<body>
<main class="betahat">
{body}
</main>
</body>
</html>
"""


def files(document: Document, path: Path) -> dict[Path, bytes]:
    """The page."""
    blocks = (
        _block(block, caption, document.language, f' id="s{n}"')
        for n, (block, caption) in enumerate(document.captioned())
    )
    page = _PAGE.format(
        lang=document.language.code,
        title=escape(plain(document.title) or document.language("document.untitled")),
        style=_style("content") + _style("page"),
        body="\n".join([_header(document), _contents(document), *blocks]),
    )
    return {path: page.encode()}


def fragment(document: Document) -> str:
    """HTML for a notebook: its styles touch nothing else, and its colours follow the theme's text."""
    captions = (block.caption if isinstance(block, Table | Figure) else "" for block in document.blocks)
    blocks = (
        _block(b, caption, document.language) for b, caption in zip(document.blocks, captions, strict=True)
    )
    # The two "ignore" classes stop Jupyter's MathJax from reading dollar signs in users' text.
    start = f'<div class="betahat tex2jax_ignore mathjax_ignore" lang="{document.language.code}">'
    return f"{start}<style>{_style('content')}</style>{_header(document)}{''.join(blocks)}</div>"


@cache
def _style(name: str) -> str:
    return (Path(__file__).parent / "templates" / f"{name}.css").read_text(encoding="utf-8")


def _inline(text: Text) -> str:
    parts = []
    for piece in pieces(text):
        if isinstance(piece, str):
            parts.append(_PERCENTAGE.sub(r'<span class="whole">\g<0></span>', escape(piece)))
        elif isinstance(piece, Math):
            parts.append(mathml.inline(piece))
        else:
            parts.append(f"<{_TAGS[type(piece)]}>{escape(piece.text)}</{_TAGS[type(piece)]}>")
    return "".join(parts)


def _tagged(tag: str, text: Text, attributes: str = "") -> str:
    """An element that holds `text`, or nothing if there is none."""
    content = _inline(text)
    return content and f"<{tag}{attributes}>{content}</{tag}>"


def _header(document: Document) -> str:
    content = _tagged("h1", document.title) + _tagged("p", document.subtitle)
    return content and f"<header>{content}</header>"


def _contents(document: Document) -> str:
    entries = [
        f'<li class="level-{block.level}"><a href="#s{n}">{_inline(block.text)}</a></li>'
        for n, block in enumerate(document.blocks)
        if isinstance(block, Heading) and block.level < 3
    ]
    if len(entries) < _HEADINGS_FOR_CONTENTS:
        return ""
    return (
        f"<nav>{_tagged('strong', document.language('document.contents'))}<ul>{''.join(entries)}</ul></nav>"
    )


def _block(block: Block, caption: Text, language: Language, anchor: str = "") -> str:
    match block:
        case Heading(text, level):
            return _tagged(f"h{level + 1}", text, anchor)
        case Paragraph(text):
            return _tagged("p", text)
        case Items(items, numbered):
            tag = "ol" if numbered else "ul"
            return f"<{tag}>{''.join(_tagged('li', item) for item in items)}</{tag}>"
        case Callout(_, kind):
            return _tagged("p", block.labelled(language), f' class="callout {kind}"')
        case KeyValues(pairs):
            entries = "".join(f"<dt>{_inline(key)}</dt><dd>{_inline(value)}</dd>" for key, value in pairs)
            return f"<dl>{entries}</dl>"
        case Verbatim():
            return "<pre><code>" + escape("\n".join(block.lines)) + "</code></pre>"
        case Equation(math):
            aligned, sides = mathml.display(math)
            widest = max(map(extent, terms(math)), default=0) + 14
            return f'<div class="equation{" aligned" * aligned}"{_fit(widest)}>{sides}</div>'
        case Table():
            grid = Grid.of(block)
            least = sum(column.narrowest + 2.4 for column in grid.columns)
            table = f'<div class="scroll" tabindex="0"{_fit(least)}>{_table(grid)}</div>'
            notes = "".join(_tagged("p", note, ' class="footnote"') for note in block.notes)
            classes = "table long" if grid.is_long else "table"
            return f'<figure class="{classes}">{_tagged("figcaption", caption)}{table}{notes}</figure>'
        case Figure():
            drawn = picture(block)
            size = f'width="{drawn.width * 96:.0f}" height="{drawn.height * 96:.0f}"'
            source = "data:image/png;base64," + b64encode(drawn.png).decode()
            image = f'<img alt="{escape(plain(block.alt or block.caption))}" {size} src="{source}">'
            return f"<figure>{image}{_tagged('figcaption', caption)}</figure>"


def _fit(characters: float) -> str:
    """What is too wide shrinks a little on a screen, where it can scroll, and fully on paper."""
    return f' style="--fit:{_PAPER / characters:.2f}"' if characters > _PAPER else ""


def _table(grid: Grid) -> str:
    groups = "".join(
        f'<th colspan="{group.span}" scope="colgroup" class="group"><div>{_inline(group.text)}</div></th>'
        if group.text
        else f'<td colspan="{group.span}"></td>'
        for group in grid.groups
    )
    headers = "".join(
        f'<th scope="col" class="{column.align}{" short" * (len(column.header) < column.narrowest)}">'
        f"{_inline(header)}</th>"
        for header, column in zip(grid.headers, grid.columns, strict=True)
    )
    head = "".join(f"<tr>{row}</tr>" for row in (groups, headers * grid.has_headers) if row)
    body = "\n".join(_row(grid, n) for n in range(len(grid.rows)))
    return f"<table>{head and f'<thead>{head}</thead>'}<tbody>{body}</tbody></table>"


def _row(grid: Grid, n: int) -> str:
    row = grid.rows[n]
    if grid.is_section(n):
        cells = f'<td class="l" colspan="{len(grid.columns)}">{_inline(row.cells[0])}</td>'
    else:
        cells = "".join(_cell(cell, column, n) for cell, column in zip(row.cells, grid.columns, strict=True))
    return f'<tr class="bold">{cells}</tr>' if row.bold else f"<tr>{cells}</tr>"


def _cell(text: Text, column: Column, row: int) -> str:
    # The fill is an attribute that the style sheet lays out unseen, so that copied text does not hold it.
    fill = f' data-fill="{column.fill[row]}"' if column.fill[row] else ""
    indent = f' style="padding-left:{0.6 + 1.1 * column.indents[row]:.1f}em"' if column.indents[row] else ""
    wraps = " long" if column.align == "l" and column.widest > column.narrowest else ""
    return f'<td class="{column.align}{wraps}"{fill}{indent}>{_inline(text)}</td>'
