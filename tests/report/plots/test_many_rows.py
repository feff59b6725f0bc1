"""Past a few thousand rows, plots are of summaries: these must still be of all the rows."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import betahat as bh
from tests.report.plots.drawing import draw, points, says

ROWS, OUTLIER = 150_000, 140_000


@pytest.fixture(scope="module")
def data():
    rng = np.random.default_rng(4)
    x, g = rng.normal(size=ROWS), np.arange(ROWS) % 3
    y = x + g + rng.normal(size=ROWS)
    y[OUTLIER] = 60
    return {"x": x, "g": np.array(["a", "b", "c"])[g], "y": y, "event": y > 1}


def test_density_and_means_count_every_row(data):
    across, levels = draw(bh.lm("y ~ x + g", data), "data").axes
    assert across.collections[0].get_array().sum() == ROWS
    assert_allclose(levels.lines[0].get_ydata(), [data["y"][k::3].mean() for k in range(3)])
    assert points(levels).shape[1] < 6000


def test_residuals_keep_the_extremes(data):
    figure = draw(bh.lm("y ~ x + g", data), "residuals")
    first, normal = figure.axes[:2]
    assert points(first, 0).shape[1] + points(first, 1).shape[1] < 4000
    assert first.texts[0].get_text() == str(OUTLIER + 1)
    design = np.column_stack([data["x"], data["g"][:, None] == np.array(["a", "b", "c"])])
    residuals = data["y"] - design @ np.linalg.lstsq(design, data["y"], rcond=None)[0]
    assert points(first, 1)[1].max() == pytest.approx(residuals.max())
    assert_allclose(points(normal)[1, [0, -1]], np.sort(residuals)[[0, -1]] / residuals.std(), 1e-3)
    assert says(figure, "a sample and the extremes")


def test_a_thinned_roc_curve_keeps_its_area(data):
    x, y = draw(bh.logit("event ~ x", data), "roc").axes[0].lines[0].get_data()
    ranks, events = data["x"].argsort().argsort()[data["event"]], data["event"].sum()
    auc = (ranks.sum() - events * (events - 1) / 2) / events / (ROWS - events)
    assert len(x) < 8100
    assert np.dot(np.diff(x), y[1:] + y[:-1]) / 2 == pytest.approx(auc, abs=1e-5)


def test_the_link_reaches_the_extreme_rows(data):
    model = bh.logit("event ~ x", data)
    (ax,) = draw(model, "logit").axes
    eta = np.concatenate([points(ax, 0)[0], points(ax, 1)[0]])
    ends = model.coef["(Intercept)"] + model.coef["x"] * np.sort(data["x"])[[0, -1]]
    assert len(eta) < 500
    assert_allclose([eta.min(), eta.max()], ends)
