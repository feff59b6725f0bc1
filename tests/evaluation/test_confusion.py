import math

import numpy as np
import pytest

from betahat.errors import DataError, OptionError
from betahat.evaluation.standalone import confusion
from tests.evaluation.reference import CASES, arguments, close, each_case

# The tutorial's two printed matrices, and the second as it should have been.
KEYS = (
    "accuracy accuracy_lower accuracy_upper no_information_rate accuracy_p_value kappa mcnemar_p_value "
    "sensitivity specificity ppv npv prevalence detection_rate detection_prevalence balanced_accuracy"
)
HOMES = "0.7 .4572 .8811 .55 .1299 .4059 .6831 .6364 .7778 .7778 .6364 .55 .35 .45 .7071"
CARS_PRINTED = "0.65 .4078 .8461 .55 .252 .3 1 .6364 .6667 .7 .6 .55 .35 .5 .6515"
CARS_RIGHT = "0.65 .4078 .8461 .5 .1316 .3 1 .6 .7 .6667 .6364 .5 .3 .45 .65"


def cells(result):
    return result.tn, result.fp, result.fn, result.tp


def assert_prints(result, printed):
    found = result.statistics()
    assert [round(found[key], 4) for key in KEYS.split()] == [float(figure) for figure in printed.split()]


@each_case
def test_statistics_match_caret(case):
    for expected in case["confusion"]:
        result = confusion(**arguments(case), threshold=expected["threshold"])
        assert list(cells(result)) == expected["tn_fp_fn_tp"]
        assert result.statistics() == close(expected["statistics"], 1e-9)


def test_the_tutorials_matrices():
    assert_prints(confusion(**arguments(CASES["homes"])), HOMES)
    cars = CASES["cars"]
    result = confusion(**arguments(cars))
    assert_prints(result, CARS_RIGHT)
    assert result.table.rows() == [("0", 7, 3), ("1", 4, 6)]
    assert_prints(
        confusion(observed=np.round(cars["predicted"]), predicted=cars["observed"], event=0), CARS_PRINTED
    )


@pytest.mark.parametrize(
    ("observed", "predicted", "event"),
    [
        ([1, 1, 1, 0, 0], [1, 0, 0, 0, 0], None),
        ([1, 1, 1, 0, 0], [True, False, False, False, False], None),
        ([0, 0, 0, 1, 1], [False, True, True, True, True], 0),
        ([False, False, False, True, True], [0, 1, 1, 1, 1], False),
        ([1, 1, 1, 2, 2], [1, 2, 2, 2, 2], 1),
        (["Sí", "sí", "SI", "no", "no"], ["si", "No", "no", "no", "no"], None),
        (list("aaabb"), list("abbbb"), "a"),
        (list("aaabb"), [True, False, False, False, False], "a"),
        (list("aaabb"), [0.51, 0.5, 0.2, 0.5, 0], "a"),
    ],
)
def test_the_event_is_the_positive_class(observed, predicted, event):
    result = confusion(observed=observed, predicted=predicted, event=event)
    assert cells(result) == (2, 0, 2, 1)
    assert result.statistics()["sensitivity"] == 1 / 3


def test_it_is_two_by_two_when_a_class_is_absent():
    result = confusion(observed=[0, 0, 0], predicted=[0.1, 0.2, 0.3])
    found = result.statistics()
    assert cells(result) == (3, 0, 0, 0)
    assert (found["accuracy_upper"], found["mcnemar_p_value"]) == (1, 1)
    assert np.isnan([found[key] for key in ("sensitivity", "ppv", "kappa", "f1")]).all()
    assert cells(confusion(observed=["a", "a"], predicted=["a", "b"], event="b")) == (1, 1, 0, 0)


def test_all_wrong_with_equal_errors():
    found = confusion(observed=[0, 1], predicted=[1, 0]).statistics()
    assert [found[key] for key in ("accuracy_lower", "accuracy_p_value", "mcnemar_p_value", "kappa")] == [
        0,
        1,
        1,
        -1,
    ]


@pytest.mark.parametrize(
    ("predicted", "threshold", "error", "message"),
    [
        ([300, 700], None, OptionError, "Give threshold="),
        ([0.2, 0.7], 50, OptionError, "same scale"),
        ([0.2, 0.7], math.nan, OptionError, "must be a number"),
        ([0.2, 0.7], "half", OptionError, "must be a number"),
        (["no", "yes"], 0.3, OptionError, "class labels"),
        (["no", "maybe"], None, DataError, 'row 2 is "maybe"'),
    ],
)
def test_bad_input(predicted, threshold, error, message):
    with pytest.raises(error, match=message):
        confusion(observed=["no", "yes"], predicted=predicted, threshold=threshold)
