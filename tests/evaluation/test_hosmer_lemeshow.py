import math

import numpy as np
import pytest

from betahat.errors import DataError, OptionError
from betahat.evaluation.standalone import hosmer_lemeshow
from tests.evaluation.reference import CASES, arguments, close, codes, each_case


@each_case
@pytest.mark.parametrize(("cuts", "groups"), [("quantile", 10), ("quantile", 7), ("fixed", 10)])
def test_matches_the_definition_in_r(case, cuts, groups):
    expected = case["hosmer"][f"{cuts}_{groups}"]
    result = hosmer_lemeshow(**arguments(case), groups=groups, cuts=cuts)
    for name in ("statistic", "df", "p_value"):
        assert getattr(result, name) == close(expected[name])
    for name in ("n", "observed_events", "expected_events"):
        assert result.table[name].to_list() == close(expected[name])
    held_out = hosmer_lemeshow(**arguments(case), groups=groups, cuts=cuts, held_out=True)
    assert (held_out.df, held_out.p_value) == (expected["df"] + 2, close(expected["held_out_p_value"]))


@pytest.mark.parametrize(
    ("name", "cuts", "statistic", "p_value"),
    [
        ("homes", "quantile", "11.809", "0.1599"),
        ("cars", "quantile", "7.3153", "0.503"),
        ("homes", "fixed", "9.8016", "0.081"),
        ("cars", "fixed", "5.6191", "0.690"),
    ],
)
def test_the_tutorials_figures(name, cuts, statistic, p_value):
    result = hosmer_lemeshow(**arguments(CASES[name]), cuts=cuts)
    assert f"{result.statistic:.5g}" == statistic
    assert f"{result.p_value:.{len(p_value) - 2}f}" == p_value
    assert "small_expected" in codes(result)


def test_leftover_rows_stay_with_their_neighbours():
    result = hosmer_lemeshow(observed=[1] * 4 + [0] * 7, predicted=np.arange(1, 12) / 12, groups=3)
    assert result.table.select("n", "observed_events").rows() == [(4, 4), (3, 0), (4, 0)]


@pytest.mark.parametrize("predicted", [[0.5] * 4, [0.2, 0.2, 0.7, 0.7]])
def test_no_degrees_of_freedom(predicted):
    result = hosmer_lemeshow(observed=[0, 1, 0, 1], predicted=predicted)
    assert (result.df, codes(result), result.table["n"].sum()) == (0, ["no_df"], 4)
    assert math.isnan(result.p_value)


def test_certain_predictions():
    options = {"predicted": [0, 0.5, 0.5, 1], "cuts": "fixed"}
    assert hosmer_lemeshow(observed=[0, 0, 1, 1], **options).statistic == 0
    assert hosmer_lemeshow(observed=[1, 0, 1, 1], **options).p_value == 0


@pytest.mark.parametrize("option", [{"groups": 1}, {"groups": 2.5}, {"groups": 10**9}, {"cuts": "deciles"}])
def test_bad_options(option):
    with pytest.raises(OptionError, match=next(iter(option))):
        hosmer_lemeshow(**arguments(CASES["cars"]), **option)


def test_scores_must_be_probabilities():
    with pytest.raises(DataError, match="from 20 to 70"):
        hosmer_lemeshow(observed=[0, 1], predicted=[20, 70])
