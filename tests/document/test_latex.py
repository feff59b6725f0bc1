import re
import shutil
import subprocess

import pytest

from betahat.document import write
from tests.document.samples import AWKWARD, PLACES_IN_MATHS, PLACES_IN_TEXT, awkward, report


@pytest.fixture(params=["pdflatex", "xelatex"])
def compiled(request, need, tmp_path):
    """A function from a document to the log of one run and the text of the PDF."""
    engine, reader = (need(shutil.which(program), program) for program in (request.param, "pdftotext"))

    def run(*command):
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8", errors="replace")
        assert done.returncode == 0, done.stdout[-2000:]
        return done.stdout

    def compile_(document):
        write(document, tmp_path / "año 100%.tex").rename(tmp_path / "a.tex")
        run(engine, "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", "a.tex")
        return (tmp_path / "a.log").read_text(encoding="latin-1"), run(reader, "-raw", "a.pdf", "-")

    return compile_


def test_a_report_compiles_and_fits_the_page(compiled):
    log, text = compiled(report())
    assert not re.findall(r"Overfull .*|Missing character.*", log)
    assert "Regresión logística" in text
    assert text.count("Cruda") > 1  # the long table's head is repeated
    assert text.count("1234,5678") == 20 + 3 * 20


def test_users_text_stays_text(compiled):
    text = re.sub(r"\s", "", compiled(awkward())[1])
    counts = {shown: text.count(shown.replace(" ", "")) for shown in AWKWARD.values()}
    assert {shown: n for shown, n in counts.items() if n < PLACES_IN_TEXT + PLACES_IN_MATHS} == {}
