import copy
import pickle
import subprocess
import sys

from betahat.document import Document, Figure, Group, Paragraph, Row, Shown, Table
from betahat.document.characters import width
from betahat.document.terminal import render
from tests.document.samples import AWKWARD, EN, PLACES_IN_MATHS, PLACES_IN_TEXT, awkward, report


def lines(*blocks, columns=100):
    return render(Document("", EN, blocks), columns).splitlines()


def test_a_table_lines_up_decimal_marks_wide_characters_and_groups():
    rows = [Row(["漢字"], bold=True), Row(["b", "-1.5", "10"], indent=1), ["c", "20.25", "3"]]
    assert lines(Table(["", "x", "n"], rows, "Title", ["Note."], [Group(""), Group("Crude", 2)])) == [
        "Title:",
        "        Crude",
        "      ---------",
        "          x   n",
        "漢字",
        "  b   -1.5   10",
        "c     20.25   3",
        "Note.",
    ]


def test_a_wide_table_goes_on_below_with_its_first_column():
    text = lines(Table(["", *"abcdef"], [["row", *["1234567890"] * 6]]), columns=40)
    assert max(map(width, text)) <= 40
    assert [line.split() for line in text if line.startswith("row")] == [["row", *["1234567890"] * 3]] * 2


def test_a_table_needs_neither_headers_nor_rows():
    assert lines(Table([], [["a", "1"]]), Table(["b"], [])) == ["a  1", "", "b"]


def test_prose_wraps_without_splitting_a_count():
    assert lines(Paragraph("There are 1 000 000 rows"), columns=16) == ["There are", "1 000 000 rows"]


def test_users_text_stays_text():
    text = render(awkward(), 100)
    assert all(text.count(shown) >= PLACES_IN_TEXT + PLACES_IN_MATHS for shown in AWKWARD.values())
    assert text.replace("\n", "").isprintable()


def test_the_terminal_never_draws():
    assert lines(Figure(lambda: 1 / 0, "Curve"), Paragraph("a")) == ["a"]


def test_shown_is_its_text_and_survives_copying_and_pickling(tmp_path):
    shown = Shown(report())
    assert repr(shown) == str(shown) == render(shown.document)
    assert copy.copy(shown).document is copy.deepcopy(shown).document is shown.document
    restored = pickle.loads(pickle.dumps(shown))
    assert restored == shown
    assert restored._repr_html_() == shown._repr_html_()
    assert "Regresión" in restored.save(tmp_path / "a.txt").read_text(encoding="utf-8")


def test_terminal_text_imports_no_heavy_library():
    script = (
        "import sys; from betahat.document import *; from betahat.language import Language;"
        "en = Language('en');"
        "Shown(Document('a', en, [Table(['a'], [['1']]), Equation(maths(en, 'x^2'))]));"
        "print(*{'rich', 'jinja2', 'matplotlib', 'docx', 'xlsxwriter', 'PIL'} & set(sys.modules))"
    )
    assert (
        subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stdout.strip() == b""
    )
