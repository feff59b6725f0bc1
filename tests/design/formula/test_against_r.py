"""Expected values are R's terms() and model.matrix(), written by formulas.R."""

import json
import pickle
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

from betahat.design.formula import evaluate, learn, parse_formula
from betahat.sources.rows import Factor
from tests.design.formula.support import as_factor, model_matrix, passes, rows_of

R = json.loads(Path(__file__).with_name("formulas.json").read_text(encoding="utf-8"))
ROWS = rows_of(**R["data"] | {"o": as_factor(R["data"]["o"], ("low", "mid", "high"), "declared")})


def cases(*groups):
    return pytest.mark.parametrize("case", [c for g in groups for c in R[g]], ids=lambda c: c["formula"])


def prepared(case):
    formula = parse_formula(case["formula"], tuple(ROWS.columns))
    learned = learn(formula.response + formula.variables + formula.offsets, passes(ROWS))
    return formula, json.loads(json.dumps(learned, allow_nan=False))


def assert_matches(actual, expected):
    assert_allclose(actual, np.array(expected, dtype=float), rtol=1e-11, atol=1e-14)


@cases("valued", "named")
def test_terms_and_column_names_are_rs_and_survive_saving(case):
    formula, learned = prepared(case)
    assert [term.label for term in formula.terms] == case["terms"]
    assert [name for name, _ in model_matrix(formula, ROWS, learned)] == case["names"]
    again = parse_formula(formula.expanded, formula.columns)
    for part in ("response", "variables", "terms", "intercept", "offsets", "columns"):
        assert getattr(again, part) == getattr(formula, part)
    assert pickle.loads(pickle.dumps(formula)) == formula


@cases("valued")
def test_values_are_rs(case):
    formula, learned = prepared(case)
    assert_matches([column for _, column in model_matrix(formula, ROWS, learned)], case["matrix"])
    response = [evaluate(expr, ROWS, learned) for expr in formula.response]
    assert_matches([v.codes if isinstance(v, Factor) else v for v in response], case["response"])
    assert_matches(sum(evaluate(expr, ROWS, learned) for expr in formula.offsets), case.get("offset", 0))


@cases("valued")
def test_a_row_alone_has_the_values_it_has_among_the_rest(case):
    formula, learned = prepared(case)
    whole = dict(model_matrix(formula, ROWS, learned))
    alone = rows_of(**{name: column[3:4] for name, column in ROWS.columns.items()})
    shared = {name: column for name, column in model_matrix(formula, alone, learned) if name in whole}
    assert_matches(list(shared.values()), [whole[name][3:4] for name in shared])
