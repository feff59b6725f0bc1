"""Names, legends and bands that a reader could misread."""

import numpy as np
import pytest
from matplotlib.figure import Figure

import betahat as bh
from betahat.language import Language
from betahat.report.analysis import Analysis
from betahat.report.plots import plot


def test_a_quoted_name_is_kept_apart_from_its_level():
    model = bh.lm("y ~ `la madre`", {"y": [1, 2, 4, 3, 7, 5], "la madre": ["nada", "primaria"] * 3})
    assert model.plot("forest").axes[0].get_yticklabels()[0].get_text() == "la madre: primaria"


def test_a_legend_stays_inside_a_narrow_axes():
    cars, figure = bh.datasets.load("cars"), Figure((7, 2.8))
    ax = figure.subplots(1, 3)[0]
    bh.logit("y ~ x1 + x2", cars).plot("roc", ax=ax, data=cars, lang="es")
    figure.draw_without_rendering()
    assert ax.get_legend().get_window_extent().x0 >= ax.bbox.x0


def test_the_band_follows_a_robust_covariance():
    x = np.arange(-10.0, 11)
    model = bh.lm("y ~ x", {"x": x, "y": x + x**2 * np.cos(x)})
    limits = Analysis(model._fit, vcov="HC3").intervals
    ax = plot(model._fit, "curve", Language.of("en"), intervals=limits).axes[0]
    band = max((path.vertices for c in ax.collections for path in c.get_paths()), key=len)
    at_zero = band[np.abs(band[:, 0]) < 1e-9, 1]
    assert sorted(at_zero) == pytest.approx([limits.lower[0], limits.upper[0]])
