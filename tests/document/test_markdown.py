import re

import pytest
from markdown_it import MarkdownIt

from betahat.document import Code, Document, Heading, Items, Paragraph, Strong, Table, maths, write
from tests.document.samples import AWKWARD, EN, report


def parsed(document, folder):
    source = write(document, folder / "a b.md").read_text(encoding="utf-8")
    return MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(source)


@pytest.mark.parametrize(("text", "shown"), AWKWARD.items(), ids=range(len(AWKWARD)))
def test_users_text_stays_text(text, shown, tmp_path):
    table = Table([text, text], [[Code(text), Strong(text)]], caption=text)
    tokens = parsed(Document(text, EN, [Heading(text), Paragraph(text), Items([text]), table]), tmp_path)
    inlines = [token.children for token in tokens if token.type == "inline"]
    assert ["".join(child.content for child in children) for children in inlines] == [shown] * 9
    kinds = {child.type for children in inlines for child in children}
    assert kinds == {"text", "code_inline", "strong_open", "strong_close"}


@pytest.mark.parametrize("text", AWKWARD, ids=range(len(AWKWARD)))
def test_users_text_in_maths_cannot_end_the_maths_or_the_cell(text, tmp_path):
    tokens = parsed(Document("", EN, [Table(["a", "b"], [[maths(EN, "#x", x=text), "end"]])]), tmp_path)
    *_, cell, last = (token for token in tokens if token.type == "inline")
    assert last.content == "end"
    assert {child.type for child in cell.children} <= {"text", "code_inline"}
    assert len(re.findall(r"(?<!\\)\$", cell.content)) == 2
    assert r"\input" not in cell.content


def test_figures_are_files_and_maths_is_not_read_as_markdown(tmp_path):
    tokens = parsed(report(), tmp_path)
    children = [child for token in tokens for child in token.children or ()]
    (image,) = (child for child in children if child.type == "image")
    assert (tmp_path / image.attrs["src"]).read_bytes().startswith(b"\x89PNG")
    displays = [token for token in tokens if token.content.startswith("$$")]
    assert displays
    assert all("".join(c.content or "\n" for c in token.children) == token.content for token in displays)
    assert "x <- 1\n  \\end{code} ``` </pre>\n" in [token.content for token in tokens if token.info == "r"]
