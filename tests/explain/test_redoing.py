"""Each step, redone from the digits shown, gives the result shown."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import betahat as bh
from betahat.document.maths.plain import linear
from tests.explain.models import ITERATED, LISTED, LONG, MODELS
from tests.explain.reader import all_round_to, chains, matrices, mp, rounds_to, solved, sums, table


def redo_from_the_sums(shown, weighted="", target="y"):
    gram, right = matrices(shown, f"Xᵀ{weighted}X")[-1], matrices(shown, f"Xᵀ{weighted}{target}")[0]
    inverse, beta = matrices(shown, f"(Xᵀ{weighted}X)⁻¹")[0], matrices(shown, "β̂")[0]
    determinant = next(linear(chain[-1]) for chain in chains(shown) if linear(chain[0]).startswith("det"))
    assert rounds_to(mp.det(mp.matrix(gram)), determinant)
    assert all_round_to(mp.matrix(gram) ** -1, inverse)
    assert all_round_to(mp.matrix(inverse) * mp.matrix(right), beta)
    return gram, right


@pytest.mark.parametrize("name", LISTED)
def test_the_matrix_method_from_the_data(name):
    shown = solved(LISTED[name])
    x, y = (mp.matrix(matrices(shown, letter)[0]) for letter in "Xy")
    weights, offset = matrices(shown, "w"), matrices(shown, "o")
    left = x.T * mp.diag([mp.mpf(w) for (w,) in weights[0]]) if weights else x.T
    gram, right = redo_from_the_sums(shown, "W" * len(weights), "(y - o)" if offset else "y")
    assert all_round_to(left * x, gram)
    assert all_round_to(left * (y - mp.matrix(offset[0]) if offset else y), right)


@pytest.mark.parametrize("name", LONG)
def test_the_matrix_method_from_the_sums_of_many_rows(name):
    shown, model = solved(LONG[name]), LONG[name]()
    redo_from_the_sums(shown)
    assert [float(b) for (b,) in matrices(shown, "β̂")[0]] == pytest.approx(
        list(model.coef.values()), rel=1e-7
    )


@given(st.lists(st.tuples(*[st.integers(-999, 999)] * 3), min_size=5, max_size=9), st.integers(0, 6))
def test_the_matrix_method_on_any_typed_decimals(rows, shift):
    a, b, y = zip(*rows, strict=True)
    data = {"a": [10**shift + v / 100 for v in a], "b": [v / 10 for v in b], "y": [v / 1000 for v in y]}
    shown = solved(lambda: bh.lm("y ~ a + b", data))
    redo_from_the_sums(shown)
    assert [text for value, result, text in sums(shown) if not rounds_to(value, result)] == []


@pytest.mark.parametrize("name", ["tutorial", "longley", "timestamps", "doubles"])
def test_the_residuals_add_up(name):
    shown = solved(LISTED[name])
    _, y, fitted, residuals = ([mp.mpf(cell) for cell in column] for column in table(shown, "e = y - ŷ"))
    assert all(abs(a - b - e) < 1e-100 for a, b, e in zip(y, fitted, residuals, strict=True))
    total = next(linear(chain[-1]) for chain in chains(shown) if linear(chain[0]) == "SS_res")
    assert rounds_to(sum(e**2 for e in residuals), total)


@pytest.mark.parametrize("name", ITERATED)
def test_each_iteration_solves_its_system(name):
    shown = solved(ITERATED[name])
    solutions = [c[-1].items[0] for c in chains(shown) if "(XᵀWX)⁻¹XᵀWz" in map(linear, c)]
    systems = list(zip(matrices(shown, "XᵀWX"), matrices(shown, "XᵀWz"), solutions, strict=True))
    assert systems
    for information, right, solution in systems:
        cells = [[linear(cell)] for (cell,) in solution.rows]
        assert all_round_to(mp.matrix(information) ** -1 * mp.matrix(right), cells)
    if name != "sampled":
        assert all_round_to(mp.matrix(systems[-1][0]) ** -1, matrices(shown, "(XᵀWX)⁻¹")[0])


@pytest.mark.parametrize(
    "name", [name for name in ITERATED if name not in ("sampled", "cbind", "logit timestamps")]
)
def test_the_last_weights_and_responses_give_the_last_system(name):
    shown = solved(ITERATED[name])
    *_, weights, responses = table(shown, "w")
    information = matrices(shown, "XᵀWX")[-1]
    x = mp.matrix(matrices(shown, "X")[0])[:, : len(information)]
    left = x.T * mp.diag([mp.mpf(w) for w in weights])
    assert mp.norm(left * x - mp.matrix(information)) < 1e-5 * mp.norm(left * x)
    gap = left * mp.matrix(responses) - mp.matrix(matrices(shown, "XᵀWz")[-1])
    assert mp.norm(gap) < 1e-5 * mp.norm(left) * mp.norm(mp.matrix(responses))


@pytest.mark.parametrize("name", MODELS)
def test_every_sum_written_out_gives_its_result(name):
    written = list(sums(solved(MODELS[name])))
    assert len(written) >= 3
    assert [(text, result) for value, result, text in written if not rounds_to(value, result)] == []


def test_the_reader_falls_into_the_tutorials_trap_with_a_rounded_inverse():
    shown = solved(LISTED["tutorial"])
    inverse = mp.matrix([[f"{float(c):.4f}" for c in row] for row in matrices(shown, "(XᵀX)⁻¹")[0]])
    assert not all_round_to(inverse * mp.matrix(matrices(shown, "Xᵀy")[0]), matrices(shown, "β̂")[0])
