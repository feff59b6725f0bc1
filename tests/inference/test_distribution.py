import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import logit

from betahat.inference.distribution import Distribution
from betahat.inference.tally import Tally, quantiles
from tests.evaluation.reference import close, each_case

SHARES = np.arange(21) / 20


@each_case
def test_quartiles_match_r(case):
    found = Distribution.of(logit(case["predicted"]), np.array(case["weights"]))
    assert list(found.quantile([0, 0.25, 0.5, 0.75, 1])) == close(case["quartiles"])
    assert [found.min, found.max] == close(case["quartiles"][::4])


@given(st.integers(0, 2**32), st.integers(1, 30_000), st.integers(0, 6), st.sampled_from([0, 2, 50]))
def test_pooled_quantiles_are_those_of_repeated_rows(seed, size, decimals, gap):
    random = np.random.default_rng(seed)
    runs = [np.round(random.normal(mean, 1, n), decimals) for mean, n in ((0, size), (gap, size // 7))]
    weights = [random.integers(1, 4, len(run)) for run in runs]
    tallies = [Distribution.of(*pair).tally() for pair in zip(runs, weights, strict=True)]
    expected = np.quantile(np.repeat(np.concatenate(runs), np.concatenate(weights)), SHARES)
    np.testing.assert_allclose(quantiles(tallies, SHARES), expected, atol=1e-9)


@pytest.mark.parametrize("scale", [1e-200, 1, 1e200])
def test_bins_bound_the_quantiles_of_any_real_values(scale):
    values = np.append(np.random.default_rng(0).standard_t(2, 50_000), [0.0, -0.0]) * scale
    blocks = [Distribution.of(run, limit=200_000) for run in np.array_split(values, 30)]
    found = sum(blocks[1:], blocks[0])
    assert found.nbytes <= 200_000
    assert (found.min, found.max) == (values.min(), values.max()) == tuple(found.quantile([0, 1]))
    error = np.abs(found.quantile(SHARES) - np.quantile(values, SHARES)).max()
    # This limit allows 781 bins: at least eight between each power of two and the next.
    assert 0 < error <= found.quantile_error(SHARES) < np.abs(found.quantile([0.05, 0.95])).max() / 8


def test_no_values():
    empty = Distribution.of(np.ones(3), np.zeros(3))
    assert np.isnan([empty.min, empty.max, *empty.quantile([0.5])]).all()


def test_many_tied_values_are_tallied_exactly():
    values = np.random.default_rng(0).normal(size=300_000).round(1)
    tally, (distinct, counts) = Tally.of(values, None), np.unique(values, return_counts=True)
    assert np.array_equal(tally.values, distinct)
    assert np.array_equal(tally.weights, counts)
