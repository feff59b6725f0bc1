import subprocess
import sys
from dataclasses import replace

import pytest

import betahat as bh
from betahat.document import Shown
from betahat.language import Language
from betahat.model.holder import other_rows
from betahat.report import analysis as module
from betahat.report.analysis import Analysis
from betahat.report.composition import analysis_document

CARS = bh.datasets.load("cars")
FIT = bh.logit("y ~ x1 + x2", CARS)._fit


def short(analysis):
    return " ".join(Shown(analysis_document(analysis, Language("en"))).split())


def test_the_short_form_holds_the_whole_analysis():
    text = short(Analysis(FIT))
    for part in (
        "AIC: 27.082",
        "logit(",
        "x2 2.686 1.167 9.845 0.0151",
        "p (LR)",
        "0.7750",
        "In-sample",
        "7.3153",
    ):
        assert part in text
    assert "Observed 0 1 0 7 3 1 4 6" in text


def test_a_tiny_odds_ratio_is_also_given_per_a_readable_unit():
    assert "x1 1.0000738 0.9999564 1.0002184 0.223 per 10000 2.092" in short(Analysis(FIT))
    assert "x1 (per 1000) 1.077" in short(Analysis(FIT, per={"x1": 1000}))


def test_slow_profiles_give_way_to_labelled_wald_intervals(monkeypatch):
    monkeypatch.setattr(module, "profile_seconds", lambda fit: 100)
    quick, insisting = Analysis(FIT), Analysis(FIT, ci="profile")
    assert (quick.intervals.method, insisting.intervals.method) == ("wald", "profile")
    assert [notice.code for notice in quick.notices] == ["wald_intervals"]
    assert "p (Wald)" in short(quick)
    assert "--ci profile" in short(quick)
    assert not insisting.notices


def test_a_model_without_rows_is_judged_on_the_hold_out_alone():
    text = short(Analysis(replace(FIT, training=None), test=other_rows(FIT, CARS)))
    assert "saved model" in text
    assert "Hold-out Area under the curve (AUC) 0.7750" in text
    assert "In-sample" not in text
    assert "Deviance Residuals" not in text


def test_hold_out_figures_stand_beside_the_fitted_ones():
    text = short(Analysis(FIT, test=other_rows(FIT, CARS[:8])))
    assert text.count("In-sample Hold-out") == 4  # ROC, confusion, Hosmer-Lemeshow, calibration
    assert "Note: (Hold-out)" in text
    linear = bh.lm("x1 ~ x2", CARS)._fit
    assert "In-sample Hold-out" in short(Analysis(linear, test=other_rows(linear, CARS[:12])))


@pytest.mark.parametrize(
    "option", [{"level": 95}, {"ci": "exact"}, {"per": {"x3": 1}}, {"threshold": 50}, {"cuts": "a"}]
)
def test_bad_options_are_refused_before_any_work(option):
    with pytest.raises(bh.BetahatError):
        Analysis(FIT, **option)


def test_the_short_form_imports_nothing_heavy():
    code = """
import sys, betahat as bh
from betahat.document import Shown
from betahat.language import Language
from betahat.report.analysis import Analysis
from betahat.report.composition import analysis_document
Shown(analysis_document(Analysis(bh.logit("y ~ x", bh.datasets.load("homes"))._fit), Language("en")))
heavy = {"matplotlib", "rich", "lark", "scipy.optimize", "scipy.interpolate", "scipy.stats"}
print(*heavy & set(sys.modules))"""
    assert not subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout.strip()
