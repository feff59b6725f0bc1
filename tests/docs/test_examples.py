"""Runs the manual's examples, each page in a fresh folder that holds the files it names.

- A page's `python` blocks run in order, and share their names.
- In `sh` blocks, the `betahat` commands run.
- A `text` block straight after either is its output, with a line of `...` for lines left out.
- A block that names a cluster is not run.
"""

import re
import shlex
import shutil
from itertools import zip_longest

import matplotlib.pyplot as plt
import polars as pl
import pytest

import betahat as bh
from betahat.cli import main
from tests.docs.pages import PAGES, ROOT, column, spans, tokens

CLUSTER = re.compile(r"tcp://|Client\(|--cluster ")

pytestmark = pytest.mark.filterwarnings(
    "error::betahat.errors.BetahatWarning", "ignore:.*is non-interactive:UserWarning"
)


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("manual")
    shutil.copytree(ROOT / "docs" / "guides" / "data", folder, dirs_exist_ok=True)
    for name in ("birthwt.csv", "airquality.csv"):
        shutil.copy(ROOT / "tests" / "oracle" / "data" / name, folder)
    cars = bh.datasets.load("cars")
    cars.select(buys="y", income="x1", age="x2").write_csv(folder / "families.csv")
    cars.drop("y").write_csv(folder / "prospects.csv")
    spanish = cars.select(compra="y", ingreso="x1", edad="x2")
    spanish.write_excel(folder / "familias.xlsx")
    spanish.write_csv(folder / "encuesta.csv", separator=";")
    spanish.write_excel(folder / "encuesta.xlsx", worksheet="2024")
    for name, source in {"loans": "loans.csv", "applications": "applicants.csv"}.items():
        (folder / name).mkdir()
        pl.read_csv(folder / source).write_parquet(folder / name / "part-1.parquet")
    return folder


@pytest.fixture(autouse=True)
def workplace(files, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(files, tmp_path / "work"))
    plt.switch_backend("agg")
    yield
    plt.close("all")


def commands(script):
    """The arguments of each `betahat` command in a shell script."""
    parts = re.split(r"\n| && ", script.replace("\\\n", " "))
    called = (shlex.split(part, comments=True) for part in parts)
    return [words[1:] for words in called if words and words[0] in ("betahat", ".venv/bin/betahat")]


def examples(page):
    """Each block that runs, with the output shown for it."""
    found = tokens(page)
    for block, after in zip_longest(found, found[1:]):
        runs = block.info == "python" or (block.info == "sh" and commands(block.content))
        if runs and not CLUSTER.search(block.content):
            yield block, after.content if after and after.info == "text" else None


def squeezed(text):
    return [" ".join(line.split()) for line in text.splitlines() if line.strip()]


def shows(shown, printed):
    pattern = "".join(r"(?:.*\n)*?" if line == "..." else re.escape(line) + "\n" for line in squeezed(shown))
    return re.fullmatch(pattern, "".join(f"{line}\n" for line in squeezed(printed)))


def run(block, page, names):
    if block.info == "python":
        # The blank lines give tracebacks the page's own line numbers.
        exec(compile("\n" * (block.map[0] + 1) + block.content, ROOT / page, "exec"), names)
    else:
        for arguments in commands(block.content):
            assert main(arguments) == 0, arguments


@pytest.mark.parametrize("page", [page for page in PAGES if any(examples(page))])
def test_examples_run_and_print_what_is_shown(page, capsys):
    names = {}
    for block, shown in examples(page):
        run(block, page, names)
        printed = capsys.readouterr().out
        assert shown is None or shows(shown, printed), f"{page}:{block.map[0] + 1} prints\n{printed}"


@pytest.mark.parametrize("page", ["docs/from-r.md", "docs/from-statsmodels.md"])
def test_the_betahat_column_runs(page):
    names = {}
    for block, _ in examples(page):
        run(block, page, names)
    calls = spans(column(page, "betahat"), "code_inline")
    assert len(calls) > 20
    for call in calls:
        exec(compile(call.content, call.content, "exec"), names)


def test_shown_output_must_match_whole_lines_in_order():
    assert shows("a  1\n...\nc 3", "a 1\n\nb 2\nc 3\n")
    assert not any(shows(shown, "a 1\nb 25\n") for shown in ("a 1", "...\nb 2", "b 25\n...\na 1"))
