import operator
import pickle
from functools import reduce

import numpy as np
import pytest
from scipy.special import expit

from betahat.design.event import Classes
from betahat.errors import DataError
from betahat.evaluation.calibration import calibration
from betahat.evaluation.confusion import confusion
from betahat.evaluation.hosmer_lemeshow import hosmer_lemeshow
from betahat.evaluation.roc import roc
from betahat.evaluation.roc_comparison import compare_roc
from betahat.evaluation.scores import Scores
from tests.evaluation.reference import CASES, close, codes

CLASSES = Classes("1", "0")


def in_blocks(columns, edges, limit=None):
    blocks = zip(*(np.split(column, edges) for column in columns), strict=True)
    return reduce(operator.add, (pickle.loads(pickle.dumps(Scores.of(*b, limit=limit))) for b in blocks))


def simulated(centre, decimals=20):
    random = np.random.default_rng(1)
    mu = expit(np.round(random.normal(centre, 2, 40_000), decimals))
    return mu, random.random(len(mu)) < expit(np.log(mu / (1 - mu)) - centre)


def test_rows_that_hold_both_classes_in_uneven_blocks():
    case = CASES["esoph"]
    events, others = np.split(np.array(case["weights"]), 2)
    trials = events + others
    share = events / trials
    a, b = (
        roc(in_blocks((np.array(case[name][:88]), trials * share, trials * (1 - share)), edges), CLASSES)
        for name, edges in (("predicted", [0, 1, 1, 40]), ("rival", [17]))
    )
    assert a.auc_interval() == close(case["interval"])
    assert compare_roc(a, b).statistic == close(case["paired"]["statistic"])


@pytest.mark.parametrize("centre", [-7, 0, 12])
@pytest.mark.parametrize("limit", [1, 300_000])
def test_bins_keep_within_their_stated_bounds(centre, limit):
    columns = simulated(centre)
    exact, binned = Scores.of(*columns), in_blocks(columns, range(0, 40_000, 900), limit)
    assert binned.nbytes <= max(limit, 4096)

    truth, found = roc(exact, CLASSES), roc(binned, CLASSES)
    assert (codes(truth), codes(found)) == ([], ["approximate"])
    assert abs(found.auc - truth.auc) <= found.auc_error < (0.05 if limit == 1 else 0.002)
    assert abs(found.ks - truth.ks) <= found.ks_error
    assert "The AUC is within 0.0" in found.notices[0].message

    truth, found = (confusion(s, CLASSES, float(np.median(columns[0]))) for s in (exact, binned))
    assert abs(found.tp - truth.tp) + abs(found.fp - truth.fp) <= found.count_error

    truth, found = (hosmer_lemeshow(s, CLASSES).groups for s in (exact, binned))
    assert np.abs(found.upper - truth.upper).max() <= found.cut_error
    assert np.abs(found.sizes.cumsum() - truth.sizes.cumsum()).sum() <= found.count_error
    assert found.expected_events.sum() == close(truth.expected_events.sum())

    truth, found = (calibration(s, CLASSES) for s in (exact, binned))
    assert abs(found.brier - truth.brier) <= found.brier_error


def test_bins_do_not_depend_on_the_blocks():
    columns = simulated(0)
    first, second = (in_blocks(columns, edges, 100_000).tallies[0] for edges in ([], range(7, 40_000, 333)))
    np.testing.assert_array_equal(first.cumulative, second.cumulative)
    np.testing.assert_allclose(first.values, second.values, rtol=1e-13)


def test_few_distinct_scores_stay_exact_past_the_limit():
    columns = simulated(0, decimals=1)
    found = roc(in_blocks(columns, [5000], 100_000), CLASSES)
    assert (found.auc, found.auc_error, found.notices) == (roc(Scores.of(*columns), CLASSES).auc, 0, [])


def test_binned_scores_are_never_silently_compared_as_independent():
    found = roc(Scores.of(*simulated(0), limit=100_000), CLASSES)
    with pytest.raises(DataError, match="paired=False"):
        compare_roc(found, found)
    assert codes(compare_roc(found, found, paired=False)) == ["approximate"]
