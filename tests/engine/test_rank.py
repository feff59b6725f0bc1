import mpmath
import numpy as np
import pytest
from numpy.testing import assert_allclose

import betahat as bh
from tests.pieces import table

pytestmark = pytest.mark.filterwarnings("ignore::betahat.BetahatWarning")


def columns(rows):
    random = np.random.default_rng(rows)
    a, b = random.normal(size=(2, rows))
    start, duration = 1.7e9 + random.uniform(0, 1e5, rows), random.uniform(0, 1, rows)
    single = (1000 + a).astype(np.float32), (1000 + b).astype(np.float32)
    group = np.arange(rows) % 20
    return {
        "y": a + random.normal(size=rows),
        "event": random.random(rows) < 0.5,
        "a": a,
        "b": b,
        "written": np.array([float(f"{value:.15g}") for value in a / 3 + b]),
        "near": a + 1e-9 * random.normal(size=rows),
        "start": start,
        "duration": duration,
        "end": start + duration,
        "constant": np.where(a > 0, 0.3, 0.1 + 0.2),
        "zero": np.zeros(rows),
        "s": single[0],
        "t": single[1],
        "gap": ((1000 + a) - (1000 + b)).astype(np.float32),
        "town": [f"t{k:02}" for k in group],
        "region": [f"r{k // 10}" for k in group],
    }


@pytest.fixture(scope="module", params=[120, 30_000])
def data(request):
    return columns(request.param)


@pytest.mark.parametrize(("fit", "outcome"), [(bh.lm, "y"), (bh.logit, "event")])
@pytest.mark.parametrize(
    ("right", "dropped", "dependency"),
    [
        ("start + duration + end + a", "end", "end = start + duration"),
        ("start + end + duration + a", "duration", "duration = -start + end"),
        ("constant + a", "constant", "constant = 0.3"),
        ("a + zero", "zero", "zero = 0"),
        ("a + b + written", "written", "written = 0.3333·a + b"),
        ("s + t + gap", "gap", "gap = s - t"),
        ("a + I(5 - 2 * a) + b", "I(5 - 2 * a)", "I(5 - 2 * a) = -2·a + 5"),
        ("town + region", "regionr1", "regionr1 = townt10 + townt11"),
        ("0 + a + I(-a)", "I(-a)", "I(-a) = -a"),
    ],
)
def test_the_later_column_goes_and_the_rest_is_the_fit_without_it(
    data, fit, outcome, right, dropped, dependency
):
    model = fit(f"{outcome} ~ {right}", data, tol=1e-14)
    assert [term for term, estimate in model.coef.items() if np.isnan(estimate) and term == dropped] == [
        dropped
    ]
    assert dependency in next(notice.message for notice in model.notices if notice.code == "aliased")
    without = fit(f"{outcome} ~ {right} - {dropped.removesuffix('r1')}", data, tol=1e-14)
    assert_allclose(
        np.delete(table(model), list(model.coef).index(dropped), axis=1), table(without), rtol=1e-5
    )


@pytest.mark.parametrize("right", ["start", "a + near", "start + end", "0 + start + duration + a"])
def test_columns_that_r_would_drop_are_solved_as_in_exact_arithmetic(right):
    data = columns(120)
    names = [name for name in right.split(" + ") if name != "0"]
    with mpmath.workdps(60):
        ones = [] if right.startswith("0") else [np.ones(120)]
        x = mpmath.matrix(np.column_stack([*ones, *(data[name] for name in names)]).tolist())
        y, inverse = mpmath.matrix(data["y"].tolist()), (x.T * x) ** -1
        beta = inverse * (x.T * y)
        variance = mpmath.norm(y - x * beta) ** 2 / (120 - x.cols)
        expected = [
            [float(b) for b in beta],
            [float(mpmath.sqrt(inverse[k, k] * variance)) for k in range(x.cols)],
        ]
    assert_allclose(table(bh.lm(f"y ~ {right}", data)), expected, rtol=1e-10)


def test_a_new_row_that_breaks_the_dependency_gets_a_warning():
    model = bh.lm("y ~ start + duration + end", columns(120))
    assert np.isfinite(model.predict({"start": 1.7e9, "duration": 0.25, "end": 1.7e9 + 0.25})).all()
    with pytest.warns(bh.BetahatWarning, match="1 new row breaks the dependency"):
        model.predict({"start": [1.7e9] * 2, "duration": [0.25] * 2, "end": [1.7e9 + 0.25, 1.7e9 + 9]})


@pytest.mark.parametrize("size", [1e-170, 1e170])
def test_values_that_cannot_be_squared_are_refused(size):
    data = columns(120)
    with pytest.raises(bh.DataError, match=r"values of a are too large or too small"):
        bh.lm("y ~ a", data | {"a": data["a"] * size})


@pytest.mark.parametrize("rows", [500, 30_000])
@pytest.mark.parametrize("gap", [1e-5, 1e-6, 1e-7])
def test_columns_that_differ_mainly_in_a_row_of_no_final_weight(rows, gap):
    """That row is fitted exactly, so the answer is that of the others, on x and the scaled difference."""
    random = np.random.default_rng(1)
    x = random.normal(size=rows)
    u, y = x + gap * random.normal(size=rows), 1.0 * (random.random(rows) < 1 / (1 + np.exp(-x)))
    plain = bh.logit("y ~ x + d", {"y": y, "x": x, "d": (u - x) / gap}, tol=1e-15)
    back = np.array([[1, 0, 0], [0, 1, -1 / gap], [0, 0, 1 / gap]])
    estimates, errors = back @ list(plain.coef.values()), np.sqrt(np.diag(back @ plain.vcov() @ back.T))
    wild = {"y": np.append(y, estimates[1] > 0), "x": np.append(x, 100), "u": np.append(u, 0)}
    model = bh.logit("y ~ x + u", wild, tol=1e-12)
    assert model.notices == []
    assert_allclose(model.coefficients()["std_error"], errors, rtol=1e-6)
    assert_allclose(list(model.coef.values()) / errors, estimates / errors, atol=1e-6)
