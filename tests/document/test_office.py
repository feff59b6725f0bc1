import shutil
import subprocess
import zipfile

import docx
import openpyxl

from betahat.document import Callout, Document, Equation, Group, Row, Table, linear_combination, matrix, write
from tests.document.samples import AWKWARD, ES, PLACES_IN_MATHS, PLACES_IN_TEXT, awkward, report


def test_word_has_real_styles_tables_equations_and_pictures(tmp_path):
    path = write(report(), tmp_path / "a.docx")
    file = docx.Document(path)
    assert {"Title", "Heading 1", "Caption", "List Number"} <= {p.style.name for p in file.paragraphs}
    ratios = file.tables[0]
    assert [cell.text for cell in ratios.rows[0].cells] == ["", "Cruda", "Cruda"]
    assert ratios.cell(3, 1).text == "2,33"
    assert len(ratios._tbl.xpath(".//w:tblHeader")) == 2
    assert all(file.element.xpath(f"//m:oMath//m:{tag}") for tag in ("f", "m", "nary", "acc", "rad", "sSup"))
    assert file.inline_shapes[0]._inline.docPr.get("descr") == "Curva"
    assert file.styles.element.xpath("w:docDefaults//w:lang/@w:val") == ["es-ES"]
    used = set(file.element.xpath("//w:pStyle/@w:val | //w:rStyle/@w:val | //w:tblStyle/@w:val"))
    assert used <= {style.style_id for style in file.styles}
    with zipfile.ZipFile(path) as package:
        assert not [name for name in package.namelist() if b"python-docx" in package.read(name)]


def test_users_text_stays_text_in_word(tmp_path):
    body = docx.Document(write(awkward(), tmp_path / "a.docx")).element
    text, in_maths = (body.xpath(f"//{tag}/text()") for tag in ("w:t", "m:t"))
    assert {text.count(shown) for shown in AWKWARD.values()} == {PLACES_IN_TEXT}
    assert {in_maths.count(shown.replace('"', "”")) for shown in AWKWARD.values()} == {PLACES_IN_MATHS}


def test_libreoffice_reads_every_equation(need, tmp_path):
    office, reader = (need(shutil.which(program), program) for program in ("soffice", "pdftotext"))
    blocks = [block for block in report().blocks[6:] if not isinstance(block, Table)]
    blocks.append(Equation(linear_combination(ES, [(2, text) for text in ("a\\", *AWKWARD)])))
    write(Document("", ES, blocks), tmp_path / "a.docx")
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    subprocess.run([office, profile, "--headless", "--convert-to", "pdf", "a.docx"], cwd=tmp_path, check=True)
    text = subprocess.run([reader, "a.pdf", "-"], cwd=tmp_path, capture_output=True, encoding="utf-8").stdout
    assert "Hay separación" in text
    assert "¿" not in text  # its mark for a formula that it cannot parse


def test_a_sheet_has_numbers_as_numbers_and_keeps_warnings(tmp_path):
    rows = [Row(["7", "-0,50", "1 200 000"], indent=1), ["b", "7,4e-05", "00123"], ["c", "<0,001", "NA"]]
    table = Table(["", "x", "n"], rows, "a/b: " + "😀" * 40, groups=[Group(""), Group("g", 2)])
    book = openpyxl.load_workbook(
        write(Document("", ES, [table, Callout("x", "warning")]), tmp_path / "a.xlsx")
    )
    sheet, notes = book.worksheets
    assert list(sheet.values)[4:] == [("7", -0.5, 1200000), ("b", 7.4e-05, "00123"), ("c", "<0,001", "NA")]
    assert sheet["B5"].number_format == "0.00"
    assert "Advertencia: x" in [row[0] for row in notes.values]


def test_users_text_stays_text_in_a_sheet(tmp_path):
    book = openpyxl.load_workbook(write(awkward(), tmp_path / "a.xlsx"))
    for sheet, shown in zip(book.worksheets, AWKWARD.values(), strict=False):
        cells = [cell for row in sheet.iter_rows() for cell in row if cell.value == shown]
        assert [(cell.data_type, cell.hyperlink) for cell in cells] == [("s", None)] * 6


def test_word_keeps_a_slightly_wide_matrix_whole(tmp_path):
    wide = matrix(ES, [[-0.000853717924523] * 4] * 4, digits=12)
    (table,) = docx.Document(write(Document("", ES, [Equation(wide)]), tmp_path / "a.docx")).tables
    assert [[cell.text for cell in row.cells[1:-1]] for row in table.rows] == [["-0,000853717924523"] * 4] * 4
