import math

import numpy as np
import pandas as pd
import polars as pl
import pytest

from betahat.errors import DataError
from betahat.evaluation.standalone import confusion, gains, hosmer_lemeshow, roc
from tests.evaluation.reference import CASES, arguments, close, codes

OBSERVED, PREDICTED = [1, 0, 1, 0], [0.5, 0.5, 0.8, 0.2]
CONTAINERS = [
    list,
    iter,
    np.array,
    pl.Series,
    pd.Series,
    lambda values: np.array(values)[:, None],
    lambda values: [[value] for value in values],
    lambda values: pl.DataFrame({"a": values}),
    lambda values: pd.DataFrame({"a": values}),
    lambda values: pd.Series(values).convert_dtypes(),
]


@pytest.mark.parametrize("container", CONTAINERS)
@pytest.mark.parametrize(("no", "yes"), [(0, 1), (0.0, 1.0), (False, True), ("no", "Sí")])
def test_any_container_and_any_yes_or_no(container, no, yes):
    observed = [yes if y else no for y in OBSERVED]
    assert roc(observed=container(observed), predicted=container(PREDICTED)).auc == 0.875


def test_unused_categories_are_not_classes():
    observed = pd.Categorical(list("babc"), list("abcdefghijk"))[:3]
    assert roc(observed=observed, predicted=[3, 1, 2], event="b").auc == 1


@pytest.mark.parametrize("function", [roc, confusion, hosmer_lemeshow, gains])
def test_incomplete_rows_are_dropped_and_counted(function):
    rows = {"observed": [*OBSERVED, None, 1, 0], "predicted": [*PREDICTED, math.nan, None, 0.9]}
    notice = function(**rows, weights=[1] * 6 + [math.nan], lang="es").notices[0]
    assert notice.code == "rows_dropped"
    assert notice.message.endswith(
        "3 filas por valores faltantes (1 en observed, 2 en predicted y 1 en weights)."
    )
    assert roc(**rows, weights=[1] * 6 + [math.nan]).auc == 0.875


@pytest.mark.parametrize("scale", [0.37, 1e-9])
def test_fractional_weights_give_point_metrics_only(scale):
    case = CASES["pima"]
    rows = arguments(case) | {"weights": np.multiply(case["weights"], scale)}
    area, matrix, test = roc(**rows), confusion(**rows), hosmer_lemeshow(**rows)
    assert codes(area) == codes(matrix) == codes(test) == ["fractional_weights"]
    assert area.auc == close(case["auc"])
    assert matrix.statistics()["kappa"] == close(case["confusion"][1]["statistics"]["kappa"])
    assert (test.table["n"] / scale).to_list() == close(case["hosmer"]["quantile_10"]["n"])
    assert np.isnan([*area.auc_interval(), matrix.statistics()["accuracy_lower"], test.p_value]).all()


def test_a_later_change_to_the_input_changes_nothing():
    predicted = np.array(PREDICTED)
    result = roc(observed=OBSERVED, predicted=predicted)
    predicted[:] = 0
    assert result.best_threshold() == 0.35


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"predicted": [0.1, 0.2]}, "observed has 4 values but predicted has 2"),
        ({"weights": [1]}, "weights has 1"),
        ({"observed": [], "predicted": []}, "no rows"),
        ({"predicted": [None] * 4}, "no rows"),
        ({"weights": [0] * 4}, "no rows"),
        ({"observed": [None] * 4}, "no values"),
        ({"observed": [1] * 4}, "only one class"),
        ({"weights": [0, 1, 0, 1]}, 'has the outcome "1"'),
        ({"observed": [1, 2, 1, 2]}, "event="),
        ({"observed": PREDICTED, "predicted": OBSERVED}, "not swapped"),
        ({"observed": "y"}, "of type str"),
        ({"predicted": np.full((4, 2), 0.5)}, r"predicted\[:, 1\]"),
        ({"predicted": [[0.5, 0.5]] * 4}, r"predicted\[:, 1\]"),
        ({"predicted": pd.DataFrame(np.ones((4, 3)))}, r"\(4, 3\)"),
        ({"predicted": [0.1, 0.2, "n/a", 0.3]}, 'such as "n/a"'),
        ({"predicted": [0, 1, math.inf, 0]}, "infinite in row 3"),
        ({"weights": [1, math.inf, 1, 1]}, "infinite in row 2"),
        ({"weights": [1, -2, 1, 1]}, "row 2 is -2"),
    ],
)
def test_bad_input(change, message):
    with pytest.raises(DataError, match=message) as error:
        roc(**{"observed": OBSERVED, "predicted": PREDICTED} | change)
    assert error.value.text("es") != str(error.value)
