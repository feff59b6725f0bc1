"""Figures as objects: their texts, their Axes, and what they leave alone."""

import gc
import io
import pickle
import subprocess
import sys
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from matplotlib.figure import Figure
from matplotlib.text import Text

import betahat as bh
from betahat.language import Language
from betahat.report.plots.figure import Ticks
from tests.report.plots.drawing import draw, texts

NAMES = ["$a$", "_x", "<b>a&b</b>", "100%_x$"]
SCRIPT = """
import sys, warnings
import betahat as bh
from betahat.language import Language
from betahat.report import plots
fit = bh.logit("y ~ x", bh.datasets.load("homes"))._fit
plots.kinds_for(fit), plots.caption(fit, "roc", Language("en"))
assert "matplotlib" not in sys.modules
import matplotlib
before = dict(dict.items(matplotlib.rcParams))
figure = plots.plot(fit, "roc", Language("en"))
assert figure._repr_png_()[0].startswith(b"\\x89PNG")
assert "matplotlib.pyplot" not in sys.modules and dict(dict.items(matplotlib.rcParams)) == before
matplotlib.use("agg")
from matplotlib import pyplot
pyplot.show = lambda: print(pyplot.gcf() is figure)
figure.show()
figure.show()
print(pyplot.get_fignums())
"""


def png(figure):
    figure.savefig(picture := io.BytesIO(), format="png", dpi=40)
    return picture.getvalue()


@pytest.fixture(scope="module")
def awkward():
    rng = np.random.default_rng(2)
    long = {
        f"monthly household income as declared in the survey's wave {k}": rng.normal(size=200)
        for k in range(5)
    }
    data = {"$y$": rng.choice(NAMES[:2], 200), "$g$": rng.choice(NAMES, 200), "$x^$": rng.normal(size=200)}
    return bh.logit("`$y$` ~ .", data | long, event="$a$")


@pytest.mark.parametrize("kind", ["data", "curve", "logit", "forest", "profile", "confusion", "residuals"])
def test_names_stay_text_and_inside_the_figure(awkward, kind):
    figure = draw(awkward, kind, "es", **({"by": "$g$"} if kind == "curve" else {}))
    figure.draw_without_rendering()
    named = [text for text in figure.findobj(Text) if "$" in text.get_text()]
    assert named or kind == "residuals"
    assert not any(text.get_parse_math() for text in named)
    box = figure.get_tightbbox()
    assert min(box.x0, box.y0, figure.get_figwidth() - box.x1, figure.get_figheight() - box.y1) >= 0
    if kind == "curve":
        assert {text.get_text() for text in figure.axes[0].get_legend().get_texts()} == set(NAMES)


def test_decimal_commas(homes):
    assert "0,4" in texts(draw(homes, "roc", "es", ","))
    assert "1,2" in texts(draw(homes, "forest", "es", ","))
    assert "0.4" in texts(draw(homes, "roc", "es"))


@pytest.mark.parametrize(
    ("values", "labels"),
    [
        ([-0.5, 0, 0.5, 1], ["−0,5", "0,0", "0,5", "1,0"]),
        ([0, 2e-8, 4e-8], ["0", "2e−8", "4e−8"]),
        ([0, 1.5e9, 3e9], ["0", "1,5e9", "3e9"]),
        ([1700000000, 1700000050], ["1700000000", "1700000050"]),
        ([0.01, 1, 100], ["0,01", "1", "100"]),
    ],
)
def test_ticks(values, labels):
    assert Ticks(Language("es", ",")).format_ticks(values) == labels


def test_the_users_axes(homes):
    figure = Figure()
    grid = figure.subplots(2, 2)
    assert draw(homes, "residuals", ax=grid) is figure
    assert all(ax.has_data() for ax in grid.flat)
    with pytest.raises(bh.OptionError, match="4 panels"):
        draw(homes, "residuals", ax=list(grid[0]))
    one = Figure().subfigures(1, 2)[0].subplots()
    assert isinstance(draw(homes, "residuals", ax=one), Figure)
    assert len(one.child_axes) == 4


def test_two_roc_curves_on_one_axes(homes, births):
    ax = Figure().subplots()
    draw(homes, "roc", ax=ax)
    draw(births, "roc", ax=ax)
    assert len({line.get_color() for line in ax.get_legend().get_lines()}) == 2
    assert len(ax.texts) == 1


def test_threads_draw_the_same_picture(homes):
    with ThreadPoolExecutor(3) as pool:
        assert len(set(pool.map(lambda _: png(draw(homes, "forest")), range(4)))) == 1


def test_a_figure_pickles_and_is_freed(homes):
    figure = draw(homes, "curve")
    assert png(pickle.loads(pickle.dumps(figure))) == png(figure)
    alive = weakref.ref(figure)
    del figure
    gc.collect()
    assert alive() is None


def test_imports_settings_and_showing():
    done = subprocess.run([sys.executable, "-c", SCRIPT], capture_output=True, encoding="utf-8", check=False)
    assert done.stdout.split() == ["True", "True", "[]"], done.stderr


def test_a_forest_fits_on_a_plain_axes(awkward):
    figure = Figure()
    draw(awkward, "forest", ax=figure.subplots())
    box = figure.get_tightbbox()
    assert min(box.x0, box.y0, figure.get_figwidth() - box.x1, figure.get_figheight() - box.y1) >= 0
