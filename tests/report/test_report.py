import html
import re
import shutil
import subprocess
from dataclasses import replace
from functools import cache

import docx
import numpy as np
import polars as pl
import pytest
from markdown_it import MarkdownIt

import betahat as bh
from betahat.document import Figure, Shown, write
from betahat.document.pictures import picture
from betahat.language import Language
from betahat.report.analysis import Analysis
from betahat.report.composition import analysis_document
from tests.browser import open_page  # noqa: F401

pytestmark = pytest.mark.filterwarnings("ignore::betahat.BetahatWarning")

HOLDS = {
    "matrix": "87 113 128 | 888 79030 106730 113417 | 72.377 | 133665 | -78.6482 | -78.65 | 0.4401 | lm(",
    "homes": (
        "38000 | -2.0232 | -8.7395139 | 0.0001006 | 27.526 | 26.435 | 0.0001601 | 1.0002009 | -18.9389"
        " | -1.1051 0.3312 0.2488 | 0.7980 | 0 7 2 1 4 7 | 0.4572 | 0.1299 | 0.4059 | 0.6831 | 0.7071"
        " | 11.809 | 0.1599 | -11.2175 | glm("
    ),
    "cars": (
        "45000 | -1.5635 | 7.382e-05 | 21.082 | 27.082 | 0.1542 | -1.7495 0.1739 0.1481 | 151.1141 | 0.7750"
        " | 0 7 3 1 4 6 | 0.4078 | 0.1316 | 0.6000 | 0.6667 | 7.3153 | 0.503 | glm("
    ),
}
LOGIT_PLOTS = {"data", "curve", "logit", "roc"}
PLOTS = {"matrix": {"data", "curve", "residuals"}, "homes": LOGIT_PLOTS, "cars": LOGIT_PLOTS}
ODD_NAMES = ["<b>a&b</b>", "100%_x$", '"; x']


def tutorial(name):
    return (bh.lm if name == "matrix" else bh.logit)("y ~ .", bh.datasets.load(name))


def document_of(model, lang="en", **options):
    return analysis_document(Analysis(model._fit), Language(lang), full=True, **options)


@cache
def odd_document():
    """A report on awkward names, with its plots drawn once for all formats."""
    rng = np.random.default_rng(1)
    data = {
        ODD_NAMES[0]: rng.choice(ODD_NAMES[1:], 30),
        ODD_NAMES[1]: rng.normal(size=30),
        ODD_NAMES[2]: rng.choice(ODD_NAMES, 30),
    }
    model = bh.logit("`<b>a&b</b>` ~ .", data, event='"; x')
    document = document_of(model, "es", steps=True, title="<i>$x$</i>")
    return replace(
        document,
        blocks=[replace(b, draw=picture(b)) if isinstance(b, Figure) else b for b in document.blocks],
    )


@pytest.mark.parametrize("lang", ["en", "es"])
@pytest.mark.parametrize("name", HOLDS)
def test_a_report_holds_what_its_tutorial_holds(name, lang, tmp_path):
    path = tutorial(name).report(tmp_path / "report.txt", lang=lang, steps=True)
    text = " ".join(path.read_text(encoding="utf-8").split())
    assert not [part for part in HOLDS[name].split(" | ") if part not in text]
    assert ("Solución paso a paso" in text) == (lang == "es")
    figures = [block for block in document_of(tutorial(name), lang).blocks if isinstance(block, Figure)]
    assert {figure.draw.args[1] for figure in figures} >= PLOTS[name]


def test_the_page_is_sound_on_a_phone(open_page, tmp_path):  # noqa: F811
    opened = open_page(tutorial("cars").report(tmp_path / "cars.html", lang="es", steps=True, decimal=","))
    assert (opened.errors, opened.requests, opened.overflow) == ([], [], 0)
    assert opened.page.evaluate("[...document.images].filter(image => image.naturalWidth).length") >= 6
    heights = opened.page.evaluate(
        "[...document.querySelectorAll('mfrac')].map(m => m.getBoundingClientRect().height)"
    )
    assert min(heights) > 12
    assert not opened.page.locator("merror").count()
    assert "\\" not in opened.page.inner_text("main")


def test_odd_names_are_text_in_the_page(open_page, tmp_path):  # noqa: F811
    opened = open_page(write(odd_document(), tmp_path / "odd.html"))
    assert (opened.errors, opened.requests, opened.overflow) == ([], [], 0)
    assert not opened.page.locator("b, i").count()
    assert all(name in opened.page.inner_text("main") for name in [*ODD_NAMES, "<i>$x$</i>"])


def test_odd_names_are_text_in_word_and_markdown(tmp_path):
    word = docx.Document(write(odd_document(), tmp_path / "odd.docx"))
    assert [cell.text for cell in word.tables[0].rows[0].cells][1:] == ODD_NAMES
    assert "<m:oMath" in word.element.xml
    page = (
        MarkdownIt()
        .enable("table")
        .render(write(odd_document(), tmp_path / "odd.md").read_text(encoding="utf-8"))
    )
    assert not re.search("<[bi]>", page)
    assert all(name in html.unescape(page) for name in ODD_NAMES)


def test_odd_names_compile_in_latex(need, tmp_path):
    program, to_text = need(shutil.which("pdflatex"), "LaTeX"), need(shutil.which("pdftotext"), "pdftotext")
    write(odd_document(), tmp_path / "odd.tex")
    options = ["-no-shell-escape", "-interaction=nonstopmode", "-halt-on-error"]
    subprocess.run([program, *options, "odd.tex"], cwd=tmp_path, capture_output=True, check=True)
    text = subprocess.run(
        [to_text, "odd.pdf", "-"], cwd=tmp_path, capture_output=True, check=True
    ).stdout.decode()
    assert all(name in text for name in ODD_NAMES)


def test_a_long_table_is_elided_and_neither_its_rows_nor_its_folder_leak(tmp_path):
    data = pl.DataFrame({"x": np.arange(500) + 77_000, "y": np.sin(np.arange(500))})
    data.write_csv(tmp_path / "rows.csv")
    text = Shown(document_of(bh.lm("y ~ x", tmp_path / "rows.csv")))
    assert "The first 15 of 500 rows" in text
    assert "77400" not in text
    assert '"rows.csv"' in text
    assert tmp_path.name not in text


def test_a_report_never_overwrites_its_data(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    content = bh.datasets.load("homes").write_csv()
    for name in ("rows.txt", "test.txt"):
        (tmp_path / name).write_text(content, encoding="utf-8")
    model = bh.logit("y ~ x", "rows.txt")
    monkeypatch.chdir(tmp_path.parent)
    for name in ("rows.txt", "test.txt"):
        with pytest.raises(bh.BetahatError, match="overwrit"):
            model.report(tmp_path / name, test=tmp_path / "test.txt")
        assert (tmp_path / name).read_text(encoding="utf-8") == content


def test_changed_rows_are_refused_even_where_no_plot_would_read_them(tmp_path):
    x = np.random.default_rng(0).normal(size=600_000)
    y = np.sin(x)
    model = bh.lm("y ~ x", {"x": x, "y": y})
    y[5] += 1
    with pytest.raises(bh.BetahatError, match="changed"):
        model.report(tmp_path / "report.txt")


def test_a_warning_leads_the_report_and_is_given_once():
    text = Shown(document_of(bh.logit("b ~ g", {"g": [0, 0, 0, 0, 1, 1, 1], "b": [0, 1, 0, 1, 1, 1, 1]})))
    assert text.count("Quasi-complete") == 1
    assert text.index("Quasi-complete") < text.index("Data")


def test_a_loaded_model_reports_on_a_hold_out(tmp_path):
    tutorial("homes").save(tmp_path / "model.json")
    path = bh.load(tmp_path / "model.json").report(tmp_path / "report.md", test=bh.datasets.load("homes"))
    assert all(part in path.read_text(encoding="utf-8") for part in ("Hold-out", "0.7980", "Wald"))


def test_plots_take_the_language_and_a_hold_out():
    figure = tutorial("homes").plot("roc", lang="es", data=bh.datasets.load("homes"), percent=True)
    assert "sensibilidad" in figure.axes[0].get_ylabel().lower()
