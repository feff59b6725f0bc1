"""The figures are R's, as the two tutorials print them, or their errata's."""

import numpy as np
import pytest

from betahat.document.maths.plain import linear
from tests.explain.models import tutorial
from tests.explain.reader import chains, matrices, prose, solved, table


def results(shown):
    return {linear(chain[0]): linear(chain[-1]) for chain in chains(shown)}


def test_the_matrices_of_the_linear_tutorial():
    shown = solved(tutorial("matrix"))
    assert matrices(shown, "XᵀX")[0] == [
        ["10", "888", "1202", "1277"],
        ["888", "79030", "106730", "113417"],
        ["1202", "106730", "145156", "153986"],
        ["1277", "113417", "153986", "163599"],
    ]
    assert matrices(shown, "Xᵀy")[0] == [["1042"], ["92633"], ["125762"], ["133665"]]
    inverse = np.array(matrices(shown, "(XᵀX)⁻¹")[0], float)
    assert inverse[:, 0] == pytest.approx([72.37722499, -0.49006967, -0.06284713, -0.16605179], abs=5e-9)
    assert inverse[:, 3] == pytest.approx(
        [-0.1660517875, -0.0008537179, -0.0043761360, 0.0060131048], abs=5e-11
    )
    beta = np.array(matrices(shown, "β̂")[0], float).ravel()
    assert beta == pytest.approx([-78.6482460, 0.4400829, -0.1655137, 1.2816260], abs=5e-8)
    assert np.array(table(shown, "QR")[2], float) == pytest.approx(beta, abs=5e-8)
    assert "loses digits" not in prose(shown)


def test_the_exact_inverse_is_exact():
    shown = solved(tutorial("matrix"))
    ratio, integers = [c[-1] for c in chains(shown) if linear(c[0]) == "(XᵀX)⁻¹"][1].items
    adjugate = np.array([[int(linear(cell)) for cell in row] for row in integers.rows])
    gram = np.array(matrices(shown, "XᵀX")[0], int)
    assert (gram @ adjugate == int(linear(ratio.bottom)) * np.eye(4, dtype=int)).all()


@pytest.mark.parametrize(
    ("name", "iterations", "expected"),
    [
        (
            "homes",
            4,
            {"ℓ(β̂)": -11.2175, "AIC": 26.435, "η̂": -1.1051, "odds": 0.3311779, "π̂": 0.2487856, "AUC": 0.798},
        ),
        (
            "cars",
            5,
            {"D": 21.082, "AIC": 27.082, "η̂": -1.749534, "odds": 0.173855, "π̂": 0.148106, "AUC": 0.775},
        ),
    ],
)
def test_the_logit_tutorial(name, iterations, expected):
    shown = solved(tutorial(name))
    assert {key: float(results(shown)[key]) for key in expected} == pytest.approx(expected, rel=3e-5)
    assert f"after {iterations} iterations" in prose(shown)


def test_the_confusion_statistics_are_not_transposed():
    shown = solved(tutorial("cars"))
    lines = {line.partition("  ")[0]: line.split()[-1] for line in shown.splitlines() if line.strip()}
    rates = ("Sensitivity", "Specificity", "Positive predictive value", "Negative predictive value")
    assert [lines[rate] for rate in rates] == ["0.6", "0.7", "0.6667", "0.6364"]
    assert "(0.4078, 0.8461)" in prose(shown)
    assert "0.1316" in shown


@pytest.mark.parametrize(
    ("name", "cuts", "statistic"),
    [("homes", "quantile", "11.809"), ("homes", "fixed", "9.8016"), ("cars", "quantile", "7.3153")],
)
def test_hosmer_lemeshow(name, cuts, statistic):
    assert results(solved(tutorial(name), cuts=cuts))["χ²"] == statistic


def test_profile_limits():
    _, _, lower, upper = table(solved(tutorial("homes")), "β̂ⱼ")
    assert np.array([lower, upper], float).ravel() == pytest.approx(
        [-18.938905, 2.441718e-05, -0.843782, 4.365316e-04], rel=5e-6
    )
