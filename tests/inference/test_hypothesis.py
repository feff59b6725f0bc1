import numpy as np
import pytest

import betahat as bh
from betahat.errors import ModelError, OptionError
from tests.inference.diagnostics import cases, close, data, fit

BIRTHS = bh.lm("bwt ~ age + lwt + race", data("birthwt"))


@cases()
def test_wald_tests_are_cars(case):
    model = fit(case)
    for kind, expected in case["wald"].items():
        result = model.wald_test(case["hypothesis"], vcov=kind)
        close(result.statistic, expected["statistic"])
        close(np.log(result.p_value), np.log(expected["p_value"]), 1e-6, 1e-6)
        close(result.table["estimate"] - result.table["value"], expected["gap"])
        close(result.table["std_error"], expected["std_error"])


@pytest.mark.parametrize(
    ("hypothesis", "values"),
    [
        ("2*age - lwt = 1", None),
        ("2 age == lwt + 1", None),
        ("(age*4 - 2)/2 = -(-lwt)", None),
        ("age+age-lwt-1e0", None),
        ({"age": 2, "lwt": -1}, 1),
        ([0, 2, -1, 0, 0], 1),
        (np.array([[0, 2, -1, 0, 0]]), [1]),
    ],
)
def test_every_way_of_writing_a_combination_agrees(hypothesis, values):
    table = BIRTHS.linear_hypothesis(hypothesis, values).table
    assert table.row(0)[:2] == ("2*age - lwt", 1)
    close(table["estimate"], [2 * BIRTHS.coef["age"] - BIRTHS.coef["lwt"]])


def test_a_term_or_a_chain_is_a_joint_test():
    expected = BIRTHS.anova("type2").row(2, named=True)
    for hypothesis in ("race", "raceother = racewhite = 0", [{"raceother": 1}, "racewhite"]):
        result = BIRTHS.wald_test(hypothesis)
        close([result.df, result.statistic], [2, expected["statistic"]])


def test_one_coefficient_has_its_own_interval():
    close(BIRTHS.wald_test("lwt", level=0.9).table["lower"], BIRTHS.confint(0.9)["lower"][2])


def test_any_name_can_be_written():
    frame = data("esoph").with_columns(data("esoph")["ncontrols"].alias("n de niños"))
    model = bh.lm("ncases ~ agegp + alcgp * `n de niños` + poly(log1p(ncontrols), 2)", frame[:80])
    for name, estimate in model.coef.items():
        for spelling in (name, name.replace("`", "")):
            if np.isfinite(estimate):
                close(model.wald_test(f"2*{spelling}-{spelling}=1").table["estimate"], [estimate])


@pytest.mark.parametrize(
    ("hypothesis", "message"),
    [
        ("agee = 0", 'no term "agee".*"age"'),
        ("age2 = 0", 'no term "age2"'),
        ("print('x')", "no term"),
        ({"Lwt": 1}, '"lwt"'),
        ("age * lwt = 0", "not linear"),
        ("age / 0", "not linear"),
        ("age ** 2", "cannot be read"),
        ("age = 0,5", "decimal point"),
        ("age lwt", "cannot be read"),
        ("age =", "cannot be read"),
        ("", "cannot be read"),
        ("(" * 5000 + "age" + ")" * 5000, "cannot be read"),
        ("age+" * 6000 + "age", "characters"),
        ("age = age", "no coefficient"),
        (["age = 0", "2*age = 1"], "contradicts"),
        ([1, 2], "5 finite weights"),
        ([], "5 finite weights"),
        ({"age": "much"}, "finite weights"),
        (None, "A hypothesis is"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_hypotheses_are_refused(hypothesis, message):
    with pytest.raises(OptionError, match=message):
        BIRTHS.wald_test(hypothesis)


@pytest.mark.filterwarnings("ignore::betahat.errors.BetahatWarning")
def test_what_the_model_cannot_test_is_refused():
    with pytest.raises(ModelError, match="no finite estimate"):
        bh.lm("bwt ~ age + I(2 * age)", data("birthwt")).wald_test("I(2*age) = age")
    with pytest.raises(ModelError, match="no more clusters"):
        BIRTHS.wald_test(["age", "lwt"], cluster="smoke")


def test_it_prints_with_a_decimal_comma():
    text = str(BIRTHS.wald_test("0.5*age = lwt + 1.5", cluster="ftv").summary("es", ","))
    assert all(part in text for part in ("0,5*age - lwt = 1,5", "6 conglomerados", "Prueba de Wald"))
