"""Every figure that the two tutorials print, to the digits printed. Where one is wrong, the right value."""

import re
from decimal import Decimal

import numpy as np
import pytest

import betahat as bh

NUMBER = re.compile(r"-?\d+(?:\.\d+)?(?:e[-+]\d+)?")

HOMES_LINK = """
-1.10509968 1.54685473 -0.78365066 -0.02020924 0.84368500 1.90848488 -0.40192995 -0.54256390 0.38160203
1.78794150 -0.96446574 -0.68319784 1.20531515 -1.10509968 -0.30147713 2.10939052 1.64730755 -0.82383179
-0.52247333 1.86830375"""
HOMES_ODDS = """
0.3311779 4.6966746 0.4567356 0.9799936 2.3249185 6.7428648 0.6690276 0.5812561 1.4646291 5.9771358
0.3811868 0.5049995 3.3378108 0.3311779 0.7397247 8.2432156 5.1929792 0.4387472 0.5930519 6.4773000"""
HOMES_PROBABILITY = """
0.2487856 0.8244590 0.3135336 0.4949479 0.6992408 0.8708488 0.4008487 0.3675914 0.5942594 0.8566747
0.2759850 0.3355480 0.7694690 0.2487856 0.4251964 0.8918125 0.8385268 0.3049509 0.3722741 0.8662619"""
CARS_LINK = """
-1.7495337 -0.1428455 0.3456042 -1.3804498 -1.0113658 1.5832084 2.4517287 -0.2731979 -1.1589994 -2.5159694
0.6235902 2.1564616 -0.1428455 0.4649700 5.0180352 -1.4542665 -0.3273875 -0.8181833 0.4021398 0.8733083"""
CARS_ODDS = """
0.17385499 0.86688797 1.41284330 0.25146543 0.36372186 4.87055764 11.60839715 0.76094217 0.31380001
0.08078456 1.86561392 8.64050968 0.86688797 1.59196638 151.11409898 0.23357161 0.72080438 0.44123253
1.49502033 2.39482067"""
CARS_PROBABILITY = """
0.14810602 0.46434922 0.58555120 0.20093678 0.26671264 0.82965843 0.92068778 0.43212218 0.23884915
0.07474622 0.65103464 0.89627104 0.46434922 0.61419253 0.99342599 0.18934581 0.41887642 0.30614944
0.59920166 0.70543363"""
INVERSE = """
72.37722499 -0.4900696670 -0.0628471322 -0.1660517875
-0.49006967  0.0058187424  0.0006854003 -0.0008537179
-0.06284713  0.0006854003  0.0046656918 -0.0043761360
-0.16605179 -0.0008537179 -0.0043761360  0.0060131048"""
CONFUSION_FIGURES = """
accuracy accuracy_lower accuracy_upper no_information_rate accuracy_p_value kappa mcnemar_p_value sensitivity
specificity ppv npv prevalence detection_rate detection_prevalence balanced_accuracy"""
SUMMARIES = {
    "homes": """
        Deviance Residuals:
        Min 1Q Median 3Q Max
        -2.0232 -0.8766 0.5072 0.7980 1.6046
        Coefficients:
        Estimate Std. Error z value Pr(>|z|)
        (Intercept) -8.7395139 4.4394326 -1.969 0.0490 *
        x 0.0002009 0.0001006 1.998 0.0458 *
        Signif. codes: 0 '***' 0.001 '**' 0.01 '*' 0.05 '.' 0.1 ' ' 1
        (Dispersion parameter for binomial family taken to be 1)
        Null deviance: 27.526 on 19 degrees of freedom
        Residual deviance: 22.435 on 18 degrees of freedom
        AIC: 26.435
        Number of Fisher Scoring iterations: 4""",
    "cars": """
        Deviance Residuals:
        Min 1Q Median 3Q Max
        -1.5635 -0.8045 -0.1397 0.9535 1.7915
        Coefficients:
        Estimate Std. Error z value Pr(>|z|)
        (Intercept) -7.047e+00 4.674e+00 -1.508 0.132
        x1 7.382e-05 6.371e-05 1.159 0.247
        x2 9.879e-01 5.274e-01 1.873 0.061 .
        Signif. codes: 0 '***' 0.001 '**' 0.01 '*' 0.05 '.' 0.1 ' ' 1
        (Dispersion parameter for binomial family taken to be 1)
        Null deviance: 27.726 on 19 degrees of freedom
        Residual deviance: 21.082 on 17 degrees of freedom
        AIC: 27.082
        Number of Fisher Scoring iterations: 5""",
}


def tutorial(name):
    return (bh.lm if name == "matrix" else bh.logit)("y ~ .", bh.datasets.load(name))


def assert_prints(values, printed):
    """Each value rounds to its printed figure."""
    expected = [Decimal(text) for text in printed.split()]
    values = np.ravel(values).tolist()
    assert [
        Decimal(value).quantize(figure) for value, figure in zip(values, expected, strict=True)
    ] == expected


def assert_confusion(result, printed):
    assert_prints([result.statistics()[name] for name in CONFUSION_FIGURES.split()], printed)


def numbers_in(text):
    return [float(number) for number in NUMBER.findall(text.replace("−", "-"))]


def limits(model, method):
    return model.confint(method=method).select("lower", "upper").to_numpy().ravel()


def test_linear_coefficients_and_the_rounded_equation():
    model = tutorial("matrix")
    assert_prints([*model.coef.values()], "-78.6482460 0.4400829 -0.1655137 1.2816260")
    assert all(figure in model.summary() for figure in ("-78.6482", "0.4401", "-0.1655", "1.2816"))
    assert model.equation(decimals=2) == "ŷ = -78.65 + 0.44·X1 - 0.17·X2 + 1.28·X3"
    assert "78.64" not in model.equation()


def test_linear_inverse():
    model = tutorial("matrix")
    assert_prints(model.vcov() / model.statistics()["sigma"] ** 2, INVERSE)


@pytest.mark.parametrize(
    "row",
    [
        "1 87 113 128",
        "1 92 112 117",
        "87 90 90 89 97 89 80 89 85 92",
        "113 119 117 132 118 124 110 120 137 112",
        "128 129 129 143 125 130 117 125 134 117",
        "10 888 1202 1277",
        "888 79030 106730 113417",
        "1202 106730 145156 153986",
        "1277 113417 153986 163599",
        *("1042", "92633", "125762", "133665"),
    ],
)
def test_linear_steps_show_the_matrices(row):
    assert f" {row} " in " ".join(["", *NUMBER.findall(tutorial("matrix").steps()), ""])


def test_linear_steps_give_the_inverse_in_enough_digits_to_redo_the_product():
    shown = np.array(numbers_in(tutorial("matrix").steps()))
    inverse = np.reshape([shown[np.abs(shown - value).argmin()] for value in numbers_in(INVERSE)], (4, 4))
    assert_prints(inverse @ [1042, 92633, 125762, 133665], "-78.65 0.44 -0.17 1.28")


@pytest.mark.parametrize("name", SUMMARIES)
def test_logit_summary(name):
    assert " ".join(SUMMARIES[name].split()) in " ".join(tutorial(name).summary().split())


def test_logit_coefficients_and_odds_ratios():
    homes = tutorial("homes")
    assert_prints([*homes.coef.values()], "-8.739514 0.0002009056")
    assert_prints(homes.odds_ratios()["odds_ratio"], "0.0001601317 1.0002009258")
    assert_prints(homes.statistics()["log_likelihood"], "-11.2175")
    assert_prints([*tutorial("cars").coef.values()], "-7.047061e+00 7.381679e-05 9.878861e-01")


@pytest.mark.parametrize(
    ("name", "scale", "printed"),
    [
        ("homes", "link", HOMES_LINK),
        ("homes", "odds", HOMES_ODDS),
        ("homes", "response", HOMES_PROBABILITY),
        ("cars", "link", CARS_LINK),
        ("cars", "odds", CARS_ODDS),
        ("cars", "response", CARS_PROBABILITY),
    ],
    ids=lambda value: value[:8].strip(),
)
def test_fitted_values(name, scale, printed):
    assert_prints(tutorial(name).predict(scale=scale), printed)


@pytest.mark.parametrize(
    ("name", "row", "printed"),
    [
        ("homes", {"x": 38000}, "-1.1051 0.3312 0.2487856"),
        ("cars", {"x1": 45000, "x2": 2}, "-1.749534 0.1739 0.148106"),
    ],
)
def test_log_odds_odds_and_probability_of_one_family(name, row, printed):
    assert_prints(
        [tutorial(name).predict(row, scale=scale) for scale in ("link", "odds", "response")], printed
    )


def test_the_terms_are_added_and_not_multiplied():
    assert tutorial("cars").predict()[0] != pytest.approx(0.38130110, abs=0.01)


def test_limits_as_r_interpolates_them():
    homes = [-1.89408e01, -0.8444742832, 2.44334e-05, 0.0004365721]
    cars = [-1.805544e01, 1.0275430082, -4.361540e-05, 0.0002184223, 1.544228e-01, 2.2872127855]
    assert limits(tutorial("homes"), "spline") == pytest.approx(homes, rel=1e-5, abs=0)
    assert limits(tutorial("cars"), "spline") == pytest.approx(cars, rel=1e-5, abs=0)


def test_exact_limits():
    assert_prints(limits(tutorial("homes"), "profile"), "-18.938905 -0.843782 2.441718e-05 4.365316e-04")
    cars = "-18.053923 1.028064 -4.360959e-05 2.184034e-04 0.154226 2.286993"
    assert_prints(limits(tutorial("cars"), "profile"), cars)


def test_an_interval_comes_with_the_p_value_of_its_own_method():
    cars = tutorial("cars")
    assert_prints([cars.odds_ratios(method=m)["p_value"][2] for m in ("profile", "wald")], "0.015 0.061")


@pytest.mark.parametrize(("name", "printed"), [("homes", "9 11 79.8"), ("cars", "10 10 77.5")])
def test_roc(name, printed):
    roc = tutorial(name).roc()
    assert_prints([roc.others, roc.events, 100 * roc.auc], printed)


def test_confusion_of_homes():
    result = tutorial("homes").confusion()
    assert (result.tn, result.fp, result.fn, result.tp, result.event) == (7, 2, 4, 7, "1")
    printed = (
        "0.7 0.4572 0.8811 0.55 0.1299 0.4059 0.6831 0.6364 0.7778 0.7778 0.6364 0.5500 0.3500 0.4500 0.7071"
    )
    assert_confusion(result, printed)


def test_confusion_of_cars_is_not_transposed():
    result = tutorial("cars").confusion()
    assert (result.tn, result.fp, result.fn, result.tp, result.event) == (7, 3, 4, 6, "1")
    right = (
        "0.65 0.4078 0.8461 0.5000 0.1316 0.3 1.000 0.6000 0.7000 0.6667 0.6364 0.5000 0.3000 0.4500 0.6500"
    )
    assert_confusion(result, right)


def test_the_printed_confusion_of_cars_comes_from_swapping_and_taking_0_as_the_event():
    called = (tutorial("cars").predict() > 0.5).astype(int)
    swapped = bh.confusion(observed=called, predicted=bh.datasets.load("cars")["y"], event=0)
    printed = (
        "0.65 0.4078 0.8461 0.55 0.252 0.3 1.000 0.6364 0.6667 0.7000 0.6000 0.5500 0.3500 0.5000 0.6515"
    )
    assert_confusion(swapped, printed)


@pytest.mark.parametrize(
    ("name", "cuts", "printed"),
    [
        ("homes", "quantile", "11.809 8 0.1599"),
        ("cars", "quantile", "7.3153 8 0.503"),
        ("homes", "fixed", "9.8016 5 0.081"),
        ("cars", "fixed", "5.6191 8 0.690"),
    ],
)
def test_hosmer_lemeshow(name, cuts, printed):
    test = tutorial(name).hosmer_lemeshow(cuts=cuts)
    assert_prints([test.statistic, test.df, test.p_value], printed)
