"""The package as a fresh process meets it: what it loads, what it needs, and on which consoles it works."""

import ast
import os
import re
import subprocess
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest

import betahat

ROOT = Path(__file__).parents[1]
HEAVY = {"matplotlib", "PIL", "docx", "xlsxwriter", "lark", "rich", "dask", "distributed", "scipy.stats"}
NUMERICAL = {"numpy", "scipy", "polars", "betahat.report", "betahat.explain", "betahat.document"}
ROWS = "compró;año;región\n" + "".join(
    f"{'sí' if k % 3 else 'no'};{k * 7 % 11},5;{'Ñuble' if k % 2 else 'Łódź'}\n" for k in range(40)
)


def python(code, folder, **variables):
    result = subprocess.run(
        [sys.executable, "-c", code], cwd=folder, capture_output=True, env=os.environ | variables
    )
    assert result.returncode == 0, result.stderr
    return result


def loaded(code, folder):
    listing = python(f"{code}\nimport sys; print(*sys.modules, file=sys.stderr)", folder).stderr
    modules = set(listing.decode().split())
    assert "betahat" in modules
    return modules


@pytest.mark.parametrize("argv", [None, ["--help"], ["logit", "--help"]])
def test_importing_and_help_load_no_numerical_or_report_code(argv, tmp_path):
    code = f"from betahat.cli import main; assert main({argv}) == 0" if argv else "import betahat"
    assert not loaded(code, tmp_path) & (HEAVY | NUMERICAL)


@pytest.mark.parametrize(
    "code",
    [
        "import betahat as bh; d = bh.datasets.load('cars')\n"
        "print(bh.lm('x1 ~ x2', d).summary(), bh.logit('y ~ x1 + x2', d).summary())",
        "from betahat.cli import main; assert main(['example', 'cars']) == 0",
    ],
    ids=["library", "command"],
)
def test_a_plain_fit_and_summary_load_only_what_they_use(code, tmp_path):
    unused = {"pandas", "pyarrow", "betahat.explain", "betahat.report.plots", "betahat.report.readings"}
    assert not loaded(code, tmp_path) & (HEAVY | unused)


@pytest.mark.parametrize(("console", "title"), [("cp1252", "Regresión"), ("ascii", "Regresion")])
def test_the_main_job_needs_no_utf8_console_or_locale(console, title, tmp_path):
    (tmp_path / "d.csv").write_text(ROWS, encoding="utf-8")
    fit = ["logit", "d.csv", "compró ~ .", "--lang", "es", "--steps", "--report", "r.html"]
    jobs = [[*fit, "--save", "m.json", "--r-script", "m.R"], ["predict", "m.json", "d.csv", "-o", "p.csv"]]
    result = python(
        "import warnings; warnings.filterwarnings('error', category=EncodingWarning, module='betahat')\n"
        f"from betahat.cli import main; assert not any(map(main, {jobs!a}))",
        tmp_path,
        PYTHONIOENCODING=console,
        LC_ALL="C",
        PYTHONUTF8="0",
        PYTHONCOERCECLOCALE="0",
        PYTHONWARNDEFAULTENCODING="1",
    )
    assert result.stdout.decode(console).startswith(title)
    for name in ("r.html", "m.R", "p.csv"):
        assert "Łódź" in (tmp_path / name).read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("package", "extra", "use"),
    [
        ("pyreadstat", "stats-files", "bh.read('d.sav')"),
        ("rdata", "stats-files", "bh.read('d.rds')"),
        ("distributed", "dask", "bh.lm('y ~ x', 'd.csv', cluster='local')"),
        ("sklearn", "sklearn", "bh.sklearn"),
    ],
)
def test_a_missing_extra_says_how_to_install_it(package, extra, use, tmp_path):
    for name in ("d.sav", "d.rds", "d.csv"):
        (tmp_path / name).write_bytes(b"x,y\n1,2\n2,1\n3,5\n")
    code = (
        f"import sys; sys.modules[{package!r}] = None; import betahat as bh\n"
        f"try: {use}\nexcept bh.BetahatError as error: print(error)"
    )
    assert re.search(f'pip install .*"{extra}" extra', python(code, tmp_path).stdout.decode())


def test_the_dependencies_are_what_the_source_imports():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    extras = project["optional-dependencies"]
    declared = project["dependencies"] + extras["stats-files"] + extras["dask"] + extras["sklearn"]
    modules = set()
    for path in Path(betahat.__file__).parent.rglob("*.py"):
        source = path.read_text(encoding="utf-8")
        modules.update(re.findall(r'import_extra\("(\w+)"', source))
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.Import | ast.ImportFrom):
                names = [node.module] if isinstance(node, ast.ImportFrom) else [a.name for a in node.names]
                modules.update(name.partition(".")[0] for name in names)
    owners = packages_distributions() | {"distributed": ["dask"]}  # which comes as an extra of Dask's
    imported = {owners[name][0] for name in modules - sys.stdlib_module_names - {"betahat"}}
    assert {name.lower().replace("_", "-") for name in imported} == {
        re.match(r"[\w-]+", requirement)[0] for requirement in declared
    }
