from dataclasses import replace

import numpy as np
import polars as pl
import pytest

import betahat as bh
from betahat.errors import BetahatWarning, OptionError
from betahat.inference import submodels
from betahat.inference.anova import term_tests
from betahat.language import Language
from betahat.model.model import Model
from betahat.report.results import show
from tests.inference.diagnostics import R, cases, close, data, fit, in_uneven_blocks

pytestmark = pytest.mark.filterwarnings("ignore::betahat.errors.BetahatWarning")
kinds = pytest.mark.parametrize("kind", ["sequential", "type2"])


@kinds
@cases(among=R["models"] + R["awkward"])
def test_terms_are_tested_as_in_r(case, kind):
    table, expected = fit(case).anova(kind), case["anova"][kind]
    assert table["df"].to_list() == [df or 0 for df in expected["df"]]
    tested = table["df"].to_numpy() > 0
    for ours, theirs in [(2, "size"), ("statistic", "statistic")]:
        close(table[:, ours].filter(tested), np.array(expected[theirs], float)[tested])
    close(
        np.log(table["p_value"] + 1e-300), np.log(np.array(expected["p_value"], float) + 1e-300), 1e-6, 1e-6
    )


@kinds
@cases()
def test_uneven_blocks_agree(case, kind, monkeypatch):
    model = fit(case)
    expected = model.anova(kind)["statistic"]
    close(in_uneven_blocks(model, monkeypatch).anova(kind)["statistic"], expected, 1e-8)


@kinds
def test_fits_advanced_together_agree_with_refits_on_many_rows(kind, monkeypatch):
    rng = np.random.default_rng(1)
    x, z, g = rng.normal(size=30_000), rng.normal(size=30_000), rng.integers(0, 12, 30_000)
    y = rng.random(30_000) < 1 / (1 + np.exp(-0.3 * x - 0.1 * z - 0.03 * g))
    model = bh.logit("y ~ x * z + factor(g)", {"y": y, "x": x, "z": z + x, "g": g})
    with monkeypatch.context() as patch:
        patch.setattr(submodels, "_NEAR", 0)
        refitted = model.anova(kind)
    monkeypatch.setattr(submodels, "_refitted", None)
    close(model.anova(kind)["deviance"], refitted["deviance"], atol=1e-7)


def test_firth_terms_are_tested_as_by_logistf():
    table = bh.logit("low ~ lwt + race + smoke", data("birthwt"), method="firth").anova("type2")
    close(table["statistic"], R["firth"]["statistic"])
    close(table["p_value"], R["firth"]["p_value"])


def test_a_small_term_keeps_its_digits_beside_a_huge_one():
    frame = data("mtcars").with_columns(y=pl.col("mpg") + 1e7 * pl.col("wt"))
    plain, huge = (bh.lm(f"{y} ~ wt + qsec + hp", frame) for y in ("mpg", "y"))
    for kind in ("sequential", "type2"):
        close(huge.anova(kind)["sum_sq"][1:], plain.anova(kind)["sum_sq"][1:])


def test_columns_do_not_depend_on_the_arguments():
    model = bh.lm("mpg ~ wt + hp", data("mtcars"))
    columns = ["term", "df", "sum_sq", "mean_sq", "statistic", "p_value"]
    assert model.anova().columns == model.anova("type2", "LR").columns == columns
    assert bh.lm("mpg ~ 1", data("mtcars")).anova().schema == model.anova().schema
    assert bh.logit("am ~ 1", data("mtcars")).anova("type2").is_empty()
    assert Model(replace(model._fit, training=None)).anova("type2").equals(model.anova("type2"))


def test_no_residual_df_gives_no_test():
    table = bh.lm("y ~ x", {"y": [1, 3], "x": [0, 1]}).anova()
    close(table.row(0)[1:], [1, 2, 2, np.nan, np.nan])


def test_a_fit_that_did_not_converge_warns_again():
    model = bh.logit("am ~ wt + hp", data("mtcars"), max_iter=1)
    with pytest.warns(BetahatWarning, match="converge"):
        model.anova()


def test_bad_options_are_refused():
    model = bh.logit("am ~ wt", data("mtcars"))
    with pytest.raises(OptionError, match="type2"):
        model.anova("II")
    with pytest.raises(OptionError, match="quasibinomial"):
        model.anova(test="F")


def test_the_table_prints_in_both_languages():
    linear = str(show(term_tests(bh.lm("dist ~ speed", data("cars"))._fit), "en", "."))
    assert all(text in linear for text in ("Residuals", "21185", "89.57", "1.49e-12"))
    tests = term_tests(bh.logit("low ~ race", data("birthwt"))._fit, "type2")
    assert Language("es")("testing.deviance_title") in str(show(tests, "es", ","))
