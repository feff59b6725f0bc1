import numpy as np
import pytest

import betahat as bh
from betahat.document import Shown
from betahat.language import Language
from betahat.report.layouts.collinearity import lay_out
from tests.inference.diagnostics import cases, close, data, fit

pytestmark = pytest.mark.filterwarnings("ignore::betahat.errors.BetahatWarning")


@cases("gvif")
def test_inflation_is_cars(case):
    table = fit(case).vif()
    close(table["gvif"], case["gvif"])
    close(table["adjusted"] ** (2 * table["df"]), case["gvif"])
    assert table["df"].to_list() == case["anova"]["sequential"]["df"]


def test_nearly_dependent_columns_keep_their_digits():
    frame = data("cars")
    columns = "I(speed + 1000) + I((speed + 1000)^2)"
    statistics = bh.lm("I((speed + 1000)^2) ~ speed", frame).statistics()
    close(
        bh.lm(f"dist ~ {columns}", frame).vif()["gvif"], statistics["null_deviance"] / statistics["deviance"]
    )


def test_one_term_or_none():
    close(bh.lm("dist ~ speed", data("cars")).vif()["gvif"], [1])
    assert bh.lm("dist ~ 0 + offset(speed)", data("cars")).vif().is_empty()
    assert bh.lm("dist ~ 1", data("cars")).vif().columns == ["term", "df", "gvif", "adjusted"]


def test_aliased_terms_are_infinite_and_separated_ones_unknown():
    table = bh.lm("mpg ~ wt + I(2 * wt) + hp", data("mtcars")).vif()
    plain = bh.lm("mpg ~ wt + hp", data("mtcars")).vif()["gvif"]
    close(table["gvif"], [plain[0], np.inf, plain[1]])
    assert "Inf" in str(Shown(lay_out(table, Language("en"))))
    close(bh.logit("low ~ lwt + factor(ftv)", data("birthwt")).vif()["gvif"].is_nan(), [False, True])
