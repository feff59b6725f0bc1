"""The manual's pages, parsed."""

import re
from functools import cache
from pathlib import Path

from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]
PAGES = sorted(path.relative_to(ROOT).as_posix() for path in [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])


@cache
def tokens(page):
    return MarkdownIt().enable("table").parse((ROOT / page).read_text(encoding="utf-8"))


def spans(found, kind):
    """The inline tokens of one kind, such as "code_inline", inside the block tokens `found`."""
    return [child for token in found for child in token.children or () if child.type == kind]


def anchors(page):
    """The fragments that GitHub gives the page's headings."""
    found = tokens(page)
    titles = (found[at + 1].content for at, token in enumerate(found) if token.type == "heading_open")
    return {re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-") for title in titles}


def column(page, heading):
    """The cells under `heading`, in the tables that have it as their last column."""
    found = tokens(page)
    cells, wanted = [], False
    for at, token in enumerate(found):
        if token.type == "tr_close":
            cell = found[at - 2]
            if found[at - 1].type == "th_close":
                wanted = cell.content == heading
            elif wanted:
                cells.append(cell)
    return cells
