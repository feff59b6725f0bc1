"""What must not change a fit, and what must change it in a known way."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import betahat as bh
from tests.pieces import fit_in_pieces, simulated, table

DATA = simulated(400)
GAPPY = DATA.with_columns(pl.when(pl.int_range(400) % 11 > 0).then("z"))
OUTCOMES = {"gaussian": "y", "binomial": "b", "poisson": "c"}
families = st.sampled_from(list(OUTCOMES))
right_sides = st.sampled_from(
    ["x + z", "x * h + g", "poly(x, 3) + g:z", "0 + g + scale(x)", "g + h + offset(x / 9)"]
)


def fit(family, right, data, **options):
    return table(bh.glm(f"{OUTCOMES[family]} ~ {right}", data, family, tol=1e-14, **options))


@given(families, right_sides, st.integers(0, 1000))
def test_row_order(family, right, seed):
    shuffled = GAPPY.sample(fraction=1, shuffle=True, seed=seed)
    assert_allclose(fit(family, right, shuffled), fit(family, right, GAPPY), rtol=1e-7)


@given(families, right_sides, st.lists(st.integers(0, 150), max_size=3), st.integers(30, 150))
def test_block_sizes(family, right, sizes, last):
    pieces = fit_in_pieces(
        f"{OUTCOMES[family]} ~ {right}", GAPPY, [*sizes, last], family, tol=1e-14, weights="w"
    )
    assert_allclose(table(pieces), fit(family, right, GAPPY, weights="w"), rtol=1e-7)


@pytest.mark.parametrize("family", OUTCOMES)
def test_blocks_of_one_row(family):
    rows = GAPPY.head(90)
    pieces = fit_in_pieces(f"{OUTCOMES[family]} ~ x + z + h", rows, [1], family, tol=1e-14)
    assert_allclose(table(pieces), fit(family, "x + z + h", rows), rtol=1e-7)


@pytest.mark.parametrize("every", [1, 40])
def test_blocks_do_not_choose_the_sample_that_a_large_fit_starts_from(every):
    data = simulated(50_000).with_columns(pl.col("b") * (pl.int_range(50_000) % every == 0))
    one, other = (
        fit_in_pieces("b ~ x + z + g", data, sizes, "binomial") for sizes in ([50_000], [4096, 13, 9001])
    )
    assert_allclose(table(one)[1], table(other)[1], rtol=1e-6)


@pytest.mark.parametrize("family", OUTCOMES)
def test_thread_count(family):
    data = simulated(150_000)
    one, *others = (fit(family, "x * h + z + g", data, threads=threads) for threads in (1, 2, 5))
    for other in others:
        assert np.abs((other[0] - one[0]) / one[1]).max() < 1e-6
        assert_allclose(other[1], one[1], rtol=1e-6)


@pytest.mark.parametrize(
    "convert",
    [
        lambda frame: frame.to_pandas(),
        lambda frame: frame.to_pandas().convert_dtypes(),
        lambda frame: frame.to_pandas(use_pyarrow_extension_array=True),
        lambda frame: frame.to_pandas().astype({"g": "category", "h": object}),
        lambda frame: frame.to_pandas().set_index(pd.Index(range(frame.height, 0, -1))),
        lambda frame: frame.to_arrow(),
        lambda frame: frame.to_dict(as_series=False),
        lambda frame: frame.to_dicts(),
        lambda frame: {name: frame[name].to_numpy() for name in frame.columns},
        lambda frame: frame.lazy(),
        lambda frame: frame.cast({"g": pl.Categorical, "b": pl.Boolean}),
        lambda frame: pl.concat(frame.iter_slices(7), rechunk=False),
    ],
)
def test_kind_of_table(convert):
    expected = fit("binomial", "x * h + z + g", GAPPY, weights="w")
    assert_allclose(fit("binomial", "x * h + z + g", convert(GAPPY), weights="w"), expected, rtol=1e-12)


@pytest.mark.parametrize("order", "CF")
def test_arrays(order):
    matrix = np.array(DATA.select("x", "z"), order=order)
    model = bh.logit(X=matrix, y=DATA["b"].to_numpy(), tol=1e-14)
    assert list(model.coef) == ["(Intercept)", "x1", "x2"]
    assert_allclose(table(model), fit("binomial", "x + z", DATA), rtol=1e-12)
    assert_allclose(model.predict(matrix[:3]), model.predict()[:3], rtol=1e-12)
    assert_allclose(
        table(bh.lm(X=matrix, y=DATA["y"], intercept=False)), fit("gaussian", "0 + x + z", DATA), rtol=1e-12
    )


@given(families, st.integers(-40, 40), st.integers(-(10**9), 10**9))
def test_rescaling_and_shifting(family, power, shift):
    exact = DATA.with_columns((pl.col("x") * 1024).round() / 1024)  # so that the shift itself rounds nothing
    before = fit(family, "x + z", exact)
    after = fit(family, "x + z", exact.with_columns((pl.col("x") + shift) * 2.0**power))
    assert_allclose(after[:, 1] * 2.0**power, before[:, 1], rtol=1e-7)
    assert_allclose(after[:, 2], before[:, 2], rtol=1e-7)
    assert_allclose(after[0, 0], before[0, 0] - shift * before[0, 1], rtol=1e-7)


@given(families, st.sampled_from(["x + z", "x * h + g"]), st.integers(0, 1000))
def test_whole_weights_are_repeated_rows(family, right, seed):
    counts = np.random.default_rng(seed).integers(0, 4, DATA.height)
    weighted, repeated = (
        fit(family, right, DATA, weights=counts),
        fit(family, right, DATA[np.arange(400).repeat(counts)]),
    )
    assert_allclose(weighted[0], repeated[0], rtol=1e-7)
    if family != "gaussian":  # there weights are precisions, and the degrees of freedom differ
        assert_allclose(weighted[1], repeated[1], rtol=1e-6)
