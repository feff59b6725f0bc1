import itertools
import math

import numpy as np
import pytest

from betahat.errors import DataError, OptionError
from betahat.evaluation.roc_comparison import compare_roc
from betahat.evaluation.standalone import confusion, roc
from tests.evaluation.reference import CASES, REFERENCE, arguments, close, codes, each_case


@each_case
def test_area_and_interval_match_proc(case):
    result = roc(**arguments(case))
    assert [result.auc, result.gini, result.ks] == close([case["auc"], case["gini"], case["ks"]])
    assert result.auc_interval() == close(case["interval"])
    assert result.auc_interval(0.8) == close(case["interval_80"])
    assert result.concordant + result.tied + result.discordant == result.events * result.others


@each_case
def test_curve_and_best_thresholds_match_proc(case):
    result = roc(**arguments(case))
    assert result.curve["threshold"].to_list() == close([-math.inf, *case["thresholds"], math.inf])
    assert result.curve["sensitivity"].to_list() == close(case["sensitivity"])
    assert result.curve["specificity"].to_list() == close(case["specificity"])
    assert result.best_threshold() == close(case["youden"])
    assert result.best_threshold(cost_fn=3.7) == close(case["costly_misses"])


@pytest.mark.parametrize(("name", "percent"), [("homes", 79.8), ("cars", 77.5)])
def test_the_tutorials_areas(name, percent):
    assert round(100 * roc(**arguments(CASES[name])).auc, 1) == percent


def test_the_direction_is_never_flipped():
    assert roc(observed=[0, 0, 1, 1], predicted=[0.9, 0.6, 0.7, 0.1]).auc == 0.25


def test_ties_count_one_half_in_every_order():
    for rows in itertools.permutations([(1, 0.5), (0, 0.5), (1, 0.8), (0, 0.2)]):
        observed, predicted = zip(*rows, strict=True)
        result = roc(observed=observed, predicted=predicted)
        assert (result.auc, result.concordant, result.tied, result.discordant) == (0.875, 3, 1, 0)


def test_each_threshold_reproduces_its_point_even_between_neighbouring_doubles():
    rows = {"observed": [0, 1, 0, 1, 1, 0], "predicted": [*(0.7 + np.arange(4) * 2.0**-53), 1.7e308, 1.6e308]}
    for threshold, sensitivity, specificity in roc(**rows).curve.iter_rows():
        found = confusion(**rows, threshold=threshold).statistics()
        assert (found["sensitivity"], found["specificity"]) == (sensitivity, specificity)


def test_many_rows_give_the_figures_of_the_definition():
    random = np.random.default_rng(0)
    observed = random.random(700_000) < 0.55
    predicted = np.round(random.normal(observed, 1), 6)
    result = roc(observed=observed, predicted=predicted)
    events, others = np.sort(predicted[observed]), np.sort(predicted[~observed])
    placed = [
        (rivals.searchsorted(rows) + rivals.searchsorted(rows, "right")) / 2 / len(rivals)
        for rows, rivals in ((events, others), (others, events))
    ]
    assert result.auc == close(placed[0].mean())
    assert result.std_error**2 == pytest.approx(sum(p.var(ddof=1) / len(p) for p in placed), rel=1e-10, abs=0)
    assert result.ks == close((result.curve["sensitivity"] + result.curve["specificity"] - 1).abs().max())


def test_degenerate_scores():
    assert roc(observed=[0, 0, 1, 1], predicted=[1, 2, 3, 4]).auc_interval() == (1, 1)
    assert roc(observed=[0, 0, 1, 1], predicted=[7, 7, 7, 7]).auc_interval() == (0.5, 0.5)
    lone = roc(observed=[0, 0, 1], predicted=[1, 3, 2])
    assert (lone.auc, codes(lone)) == (0.5, ["no_interval"])
    assert np.isnan(lone.auc_interval()).all()


@pytest.mark.parametrize("cost", [0, -1, math.inf, math.nan, "5"])
def test_a_bad_cost_is_refused(cost):
    with pytest.raises(OptionError, match="cost_fp"):
        roc(**arguments(CASES["cars"])).best_threshold(cost_fp=cost)


def assert_matches(result, expected):
    assert [result.statistic, result.p_value] == close([expected["statistic"], expected["p_value"]], 1e-9)


@each_case
def test_comparison_matches_proc(case):
    a, b = roc(**arguments(case)), roc(**arguments(case, "rival"))
    result = compare_roc(a, b)
    assert result.paired
    assert_matches(result, case["paired"])
    assert result.interval() == close(case["paired"]["interval"])
    assert_matches(compare_roc(a, b, paired=False), case["unpaired"])


def test_other_rows_are_compared_unpaired_and_it_says_so():
    a, b = (roc(**arguments(CASES[name])) for name in ("birthwt", "pima"))
    result = compare_roc(a, b)
    assert (result.paired, codes(result)) == (False, ["unpaired"])
    assert_matches(result, REFERENCE["birthwt_against_pima"])
    with pytest.raises(DataError, match="cannot be paired"):
        compare_roc(a, b, paired=True)
    with pytest.raises(OptionError, match="two ROC results"):
        compare_roc(a, 0.8)


def test_scores_with_different_gaps_are_paired_on_the_rows_they_share():
    case = CASES["pima"]
    a, b = np.array(case["predicted"]), np.array(case["rival"])
    a[[1, 29]] = b[[4, 29, 76]] = np.nan
    result = compare_roc(*(roc(observed=case["observed"], predicted=p) for p in (a, b)))
    assert (result.paired, codes(result)) == (True, ["rows_dropped"])
    assert_matches(result, REFERENCE["pima_with_gaps"])


def test_a_curve_does_not_differ_from_itself():
    same = roc(**arguments(CASES["cars"]))
    result = compare_roc(same, same)
    assert (result.statistic, result.p_value) == (0, 1)
