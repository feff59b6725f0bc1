import math

import numpy as np
import pytest
from scipy.special import expit, logit

from betahat.evaluation.standalone import calibration
from tests.evaluation.reference import CASES, arguments, close, codes, each_case


@each_case
def test_matches_rms(case):
    result = calibration(**arguments(case))
    assert result.brier == close(case["brier"])
    for name in ("intercept", "slope", "in_the_large"):
        assert getattr(result, name) == pytest.approx(case[name], abs=1e-7)
    for name, expected in case["deciles"].items():
        assert result.table[name].to_list() == close(expected, 1e-9)


@pytest.mark.parametrize(("shift", "stretch"), [(-300, 40), (0, -3), (2, 1e-6), (-30, 1)])
def test_badly_calibrated_scores_give_the_rescaled_line(shift, stretch):
    case = CASES["pima"]
    result = calibration(
        observed=case["observed"], predicted=expit(shift + stretch * logit(case["predicted"]))
    )
    slope = case["slope"] / stretch
    assert [result.intercept, result.slope] == close([case["intercept"] - shift * slope, slope], 1e-6)
    fitted = expit(result.in_the_large + shift + stretch * logit(case["predicted"]))
    assert fitted.sum() == close(sum(case["observed"]), 1e-9)


def test_certain_rows_are_left_out_of_the_line_only():
    case = CASES["pima"]
    rows = len(case["observed"])
    result = calibration(observed=[*case["observed"], 1, 1, 0], predicted=[*case["predicted"], 0, 1, 0])
    assert codes(result) == ["certain"]
    assert result.slope == close(case["slope"], 1e-7)
    assert result.brier == close((case["brier"] * rows + 1) / (rows + 3))


@pytest.mark.parametrize(
    ("observed", "predicted", "slope"),
    [
        ([0, 0, 1, 1], [0.1, 0.5, 0.5, 0.9], math.inf),
        ([1, 1, 0, 0], [0.1, 0.4, 0.5, 0.9], -math.inf),
        ([0, 1, 0, 1], [0.3] * 4, math.nan),
        ([0, 0, 0, 0], [0.1, 0.4, 0.5, 0.9], math.nan),
        ([0, 1, 0, 1], [0, 1, 1, 0], math.nan),
    ],
)
def test_a_line_with_no_finite_estimate_says_so(observed, predicted, slope):
    result = calibration(observed=observed, predicted=predicted)
    assert "no_line" in codes(result)
    np.testing.assert_equal([result.intercept, result.slope], [math.nan, slope])


@pytest.mark.parametrize("noise", [2, 1e-3])
def test_the_line_of_many_rows_solves_the_likelihood_equations(noise):
    random = np.random.default_rng(0)
    x = random.normal(size=60_000)
    observed = x + random.logistic(0.3, noise, len(x)) > 0
    result = calibration(observed=observed, predicted=expit(x))
    residuals = observed - expit(result.intercept + result.slope * x)
    assert [residuals.sum(), residuals @ x] == pytest.approx([0, 0], abs=1e-6)


@pytest.mark.parametrize("predicted", [[1e-300, 1 - 1e-16], [1e-320, 1 - 1e-16], [1 - 1e-16, 5e-324]])
def test_calibration_in_the_large_survives_extreme_probabilities(predicted):
    # With one row of each class, the two shifted logits are opposite.
    result = calibration(observed=[1, 0], predicted=predicted)
    assert result.in_the_large == pytest.approx(-logit(predicted).mean())
