from concurrent.futures import ThreadPoolExecutor

import pytest
from numpy.testing import assert_allclose
from threadpoolctl import threadpool_info, threadpool_limits

import betahat as bh
from betahat.sources.threads import map_reduce
from tests.pieces import simulated, table


def blas_threads():
    return [library["num_threads"] for library in threadpool_info() if library["user_api"] == "blas"]


@pytest.mark.parametrize("threads", [1, 2, 3, 20])
def test_summaries_merge_in_order(threads):
    assert map_reduce(lambda item: [item], list.__add__, range(11), threads) == list(range(11))


def test_fits_from_several_threads_agree_and_leave_blas_as_it_was():
    frames = [simulated(rows, seed) for seed, rows in enumerate([90_000, 300, 140_000, 30_000] * 2)]

    def fit(frame):
        return table(bh.logit("b ~ x + z + g", frame))

    alone = [fit(frame) for frame in frames]
    with threadpool_limits(2, user_api="blas"), ThreadPoolExecutor(4) as pool:
        before = blas_threads()
        assert_allclose(list(pool.map(fit, frames)), alone, rtol=1e-12)
        assert blas_threads() == before


def test_an_error_in_a_worker_is_in_the_callers_language_and_lifts_the_limit():
    before = blas_threads()
    data = simulated(300_000).to_dict() | {"w": [1] * 299_999 + [-1]}
    with pytest.raises(bh.DataError, match="no pueden ser negativos"):
        bh.lm("y ~ x", data, weights="w", lang="es", threads=2)
    assert blas_threads() == before
