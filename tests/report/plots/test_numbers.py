"""What is drawn, against R (expected.R) and the logit tutorial's printed values."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit

import betahat as bh
from betahat.inference.profile import Profile
from tests.report.plots.drawing import R, band, bars, dataset, draw, points, says, texts

HOMES = bh.datasets.load("homes")


def check_curve(line, fill, expected):
    x, y = line.get_xydata()[::50].T
    assert_allclose([y, *band(fill, x)], [expected[k] for k in ("mean", "lower", "upper")], rtol=1e-5)


def test_data_shows_each_row(homes):
    assert_allclose(points(draw(homes, "data").axes[0]), [HOMES["x"], HOMES["y"]])


def test_data_shows_a_factor_as_proportions(births):
    figure = draw(births, "data", x="race")
    (ax,) = figure.axes
    names = [label.get_text() for label in ax.get_xticklabels()]
    assert dict(zip(names, ax.lines[0].get_ydata(), strict=True)) == pytest.approx(R["low_by_race"])


def test_the_tutorials_curve(homes):
    x, y = draw(homes, "curve", xlim=(30000, 60000)).axes[0].lines[0].get_xydata().T
    assert (x[0], x[-1]) == (30000, 60000)
    assert_allclose(y, expit(-8.739514 + 0.0002009056 * x), atol=1e-6)


def test_curve_goes_through_transforms_and_interactions(births):
    figure = draw(births, "curve")
    (ax,) = figure.axes
    lines = {line.get_label(): line for line in ax.lines}
    for level, fill in zip(("no", "yes"), ax.collections[-2:], strict=True):
        check_curve(lines[level], fill, R["births"][level])
    assert says(figure, "Held at: lwt = 121; race = white.")


def test_a_line_has_a_t_band_and_a_coded_factor_is_held_at_its_commonest(linear):
    (ax,) = draw(linear, "curve").axes
    check_curve(ax.lines[-1], ax.collections[-1], R["linear"])


def test_a_factor_gets_points_with_intervals(breaks):
    (ax,) = draw(breaks, "curve", x="tension", at={"wool": "B"}, level=0.9).axes
    assert_allclose(ax.lines[-1].get_ydata(), R["breaks"]["mean"])
    assert_allclose(bars(ax.collections[-1])[:, :, 1].T, [R["breaks"]["lower"], R["breaks"]["upper"]], 1e-6)


def test_an_offset_is_held_too():
    model = bh.glm("Claims ~ Age + offset(log(Holders))", dataset("insurance"), family="poisson", tol=1e-14)
    (ax,) = draw(model, "curve").axes
    names = [label.get_text() for label in ax.get_xticklabels()]
    assert dict(zip(names, ax.lines[-1].get_ydata(), strict=True)) == pytest.approx(R["claims"])


def test_rows_sit_on_the_link(homes):
    (ax,) = draw(homes, "logit").axes
    assert_allclose(points(ax, 0)[:, 0], [-1.10509968, 0.2487856], atol=1e-7)
    assert_allclose(points(ax, 1)[:, 0], [1.54685473, 0.8244590], atol=1e-7)
    assert [points(ax, k).shape[1] for k in (0, 1)] == [9, 11]


def test_roc_in_percent(homes):
    figure = draw(homes, "roc", "es", ",", percent=True, threshold=0.5)
    curve, cut = figure.axes[0].lines[:2]
    x, y = curve.get_xydata().T
    assert np.dot(np.diff(x), y[1:] + y[:-1]) / 200 == pytest.approx(79.8, abs=0.005)
    assert_allclose(cut.get_xydata(), [[200 / 9, 700 / 11]])
    assert says(figure, "AUC = 79,8 %")


def test_roc_of_both_sets_of_rows(homes):
    figure = draw(homes, "roc", data={"x": [1, 2, 3, 4], "y": [0, 1, 0, 1]})
    assert says(figure, "Fitted rows: AUC = 0.798")
    assert says(figure, "Hold-out: AUC = 0.750")


def test_confusion_has_observed_down_the_side(homes):
    (ax,) = draw(homes, "confusion").axes
    cells = {tuple(np.round(t.get_position())): t.get_text() for t in ax.texts if t.get_text().isdigit()}
    assert cells == {(0, 0): "7", (1, 0): "2", (0, 1): "4", (1, 1): "7"}
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("Predicted", "Observed")


def test_calibration_and_binned_residuals(births):
    predicted, observed = (np.array(R["births_groups"][k]) for k in ("predicted", "observed"))
    assert_allclose(draw(births, "calibration", groups=5).axes[0].lines[0].get_data(), [predicted, observed])
    assert_allclose(points(draw(births, "residuals", groups=5).axes[0], 1), [predicted, observed - predicted])


def test_gains(homes):
    x, y = draw(homes, "gains", groups=4).axes[0].lines[0].get_data()
    events = np.append(0, HOMES.sort("x", descending=True)["y"].cum_sum())
    assert_allclose([x, y], [np.arange(5) / 4, events[::5] / 11])


def test_a_tiny_ratio_is_shown_per_a_readable_unit(homes):
    figure = draw(homes, "forest", method="spline")
    (ax,) = figure.axes
    assert ax.get_xscale() == "log"
    assert_allclose(np.log(ax.lines[0].get_xdata()), [0.2009056], 1e-6)
    assert_allclose(np.log(bars(ax.collections[0])[0, :, 0]), [0.0244334, 0.4365721], 1e-4)
    assert {"x (per 1000)", "1.22 [1.02; 1.55]"} <= set(texts(figure))
    assert {"x", "1.00020 [1.00002; 1.00044]"} <= set(texts(draw(homes, "forest", per={"x": 1})))


def test_coefficients(linear):
    (ax,) = draw(linear, "forest").axes
    assert_allclose(
        np.column_stack([ax.lines[0].get_xdata(), bars(ax.collections[0])[:, :, 0]]), R["linear_limits"]
    )


def test_infinite_and_aliased_terms_are_marked(separated):
    figure = draw(separated, "forest")
    (arrow,) = (line for line in figure.axes[0].lines if line.get_marker() == ">")
    assert list(arrow.get_ydata()) == [2]
    assert says(figure, "∞ [")
    assert says(figure, "aliased")


def test_profile_follows_the_deviance():
    model = bh.logit("low ~ age + smoke", dataset("birthwt"), tol=1e-14)
    x, y = draw(model, "profile", terms="age").axes[0].lines[0].get_data()
    assert_allclose(np.interp(R["profile"]["values"], x, y), R["profile"]["roots"], atol=1e-3)
    assert_allclose(y, Profile(model._fit).roots(np.ones(len(x), int), x), atol=1e-5)


@pytest.mark.parametrize("name", ["linear", "breaks"])
def test_the_four_panels(name, request):
    r = {key: np.array(value) for key, value in R[f"{name}_checks"].items()}
    expected = [
        (r["eta"], r["residual"]),
        (r["normal"], np.sort(r["standardized"])),
        (r["eta"], np.sqrt(np.abs(r["standardized"]))),
        (r["leverage"], r["pearson"]),
    ]
    axes = draw(request.getfixturevalue(name), "residuals").axes
    assert_allclose([points(ax) for ax in axes], expected, rtol=1e-5, atol=1e-8)


def test_cooks_distances_name_their_rows(births):
    ax, cook = draw(births, "residuals").axes[2], R["births_checks"]["cook"]
    assert_allclose(bars(ax.collections[0])[:, 1, 1], cook, rtol=1e-5)
    assert ax.texts[0].get_text() == str(np.argmax(cook) + 1)
