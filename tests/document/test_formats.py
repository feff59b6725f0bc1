import pytest

from betahat.document import FORMATS, Document, Figure, Items, KeyValues, Table, check_format, write
from betahat.errors import FileError, OptionError
from tests.document.samples import EN, draw


@pytest.mark.parametrize("name", ["a.pdf", "a", "a.html.gz"])
def test_an_unknown_extension_lists_the_known_ones(name):
    with pytest.raises(OptionError, match=r"\.html, \.htm, \.md, \.tex, \.docx, \.xlsx, \.txt"):
        check_format(name)


@pytest.mark.parametrize("extension", FORMATS)
def test_empty_blocks_and_capital_extensions_are_written(extension, tmp_path):
    document = Document("a", EN, [Items([]), KeyValues([]), Table(["a"], []), Table([], [])])
    path = write(document, str(tmp_path / f"a{extension.upper()}"))
    assert list(tmp_path.iterdir()) == [path]
    assert path.stat().st_size


def test_a_failure_leaves_the_old_file_and_nothing_else(tmp_path):
    path = tmp_path / "a.md"
    path.write_text("old", encoding="utf-8")
    with pytest.raises(ZeroDivisionError):
        write(Document("a", EN, [Figure(draw), Figure(lambda: 1 / 0)]), path)
    assert list(tmp_path.iterdir()) == [path]
    assert path.read_text(encoding="utf-8") == "old"


def test_a_missing_folder_is_a_clear_error(tmp_path):
    with pytest.raises(FileError, match="nowhere"):
        write(Document("a", EN, []), tmp_path / "nowhere" / "a.html")


def test_documents_with_like_names_keep_their_own_figures(tmp_path):
    for name in ("año.md", "ano.md", "ano.tex"):
        write(Document("a", EN, [Figure(draw)]), tmp_path / name)
    assert len(list(tmp_path.glob("*/*.png"))) == 3
