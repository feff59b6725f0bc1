from dataclasses import replace

import numpy as np
import polars as pl
import pytest

import betahat as bh
from betahat.errors import BetahatWarning, DataError, ModelError, OptionError
from betahat.inference import clusters
from betahat.inference.covariance import covariance_of
from betahat.model.model import Model
from tests.inference.diagnostics import cases, close, data, fit, in_uneven_blocks


def check(model, expected, **options):
    table, matrix = model.coefficients(**options), model.vcov(**options)
    close(table["std_error"], expected["std_error"])
    close(np.log(table["p_value"] + 1e-300), np.log(np.add(expected["p_value"], 1e-300)), 2e-6, 1e-6)
    close(
        (model.confint(**options)["lower"] - np.array(expected["lower"])) / table["std_error"], 0, atol=2e-6
    )
    close((matrix[0] - expected["first_row"]) / np.sqrt(matrix[0, 0] * matrix.diagonal()), 0, atol=1e-6)


@cases()
def test_robust_errors_are_sandwichs(case):
    model = fit(case)
    for kind, expected in case["robust"].items():
        check(model, expected, vcov=kind)


@cases()
def test_robust_errors_have_rs_digits_at_the_default_tolerance(case):
    close(fit(case, tol=1e-8).coefficients("HC3")["std_error"], case["default_tolerance"])


@cases()
def test_clustered_errors_are_sandwichs(case):
    model = fit(case)
    for kind, expected in case["clustered"].items():
        check(model, expected, vcov=kind, cluster=case["cluster"])


@cases()
@pytest.mark.parametrize("kind", ["HC1", "HC3"])
def test_uneven_blocks_agree(case, kind, monkeypatch):
    model, labels = fit(case), data(case["data"])[case["cluster"]].cast(pl.String)
    choices = (None, case["cluster"], labels)
    expected = [model.coefficients(kind, cluster)["std_error"] for cluster in choices]
    monkeypatch.setattr(clusters, "_LOOSE_NUMBERS", 20)
    pieces = in_uneven_blocks(model, monkeypatch)
    close([pieces.coefficients(kind, cluster)["std_error"] for cluster in choices], expected, 1e-9)


@pytest.mark.parametrize("kind", [pl.String, pl.Float64, pl.Int8])
def test_more_clusters_than_fit_in_memory_are_taken_in_batches(kind, monkeypatch):
    model, labels = bh.logit("low ~ lwt + race", data("birthwt")), data("birthwt")["age"].cast(kind)
    expected = model.vcov(cluster="age")
    monkeypatch.setattr(clusters, "_MOST_NUMBERS", 20)
    close(in_uneven_blocks(model, monkeypatch).vcov(cluster=labels), expected, 1e-9)


def test_labels_of_any_size_or_spacing_name_the_same_clusters():
    model, age = bh.lm("bwt ~ lwt", data("birthwt")), data("birthwt")["age"].to_numpy()
    for labels in (age + 2**60, age / 7, -age * 10**9, age.astype(np.uint8), [f"ñ{a}" for a in age]):
        close(model.vcov(cluster=labels), model.vcov(cluster="age"), 1e-12)


def test_rows_of_zero_weight_do_not_count():
    frame = data("birthwt").with_columns(w=pl.col("ftv"))
    whole, kept = (bh.lm("bwt ~ lwt", rows, weights="w") for rows in (frame, frame.filter(pl.col("w") > 0)))
    close(whole.vcov("HC1"), kept.vcov("HC1"), 1e-10)
    close(whole.vcov(cluster="age"), kept.vcov(cluster="age"), 1e-10)


def test_bad_clusters_are_refused():
    model = bh.lm("Temp ~ Wind", data("airquality"))
    for cluster, message in [
        ("Ozone", 'Row 5 .* no value of "Ozone"'),
        (["a", None] + ["b"] * 151, "Row 2"),
        (np.ones(153), "two clusters"),
        ([1, 2, 3], "3"),
        ("month", "Month"),
    ]:
        with pytest.raises(DataError, match=message):
            model.coefficients(cluster=cluster)
    with pytest.raises(OptionError, match="HC3"):
        model.vcov("hc3")


def test_few_clusters_get_a_notice():
    model = bh.lm("Temp ~ Wind", data("airquality"))
    assert [notice.code for notice in covariance_of(model._fit, cluster="Month").notices] == ["few_clusters"]
    assert not covariance_of(model._fit, cluster="Day").notices


@pytest.mark.parametrize("family", ["gaussian", "poisson"])
def test_a_leverage_of_one_is_never_silent(family):
    model = bh.glm("hp ~ wt + factor(carb)", data("mtcars"), family=family)
    for kind in ("HC2", "HC3"):
        with pytest.raises(ModelError, match="Rows 30 and 31 have a leverage of one"):
            model.coefficients(kind)
        with pytest.raises(ModelError, match="one cluster alone"):
            model.coefficients(kind, "gear")
    with pytest.warns(BetahatWarning, match="Rows 30 and 31"):
        model.coefficients("HC1")
    with pytest.warns(BetahatWarning, match="Rows 30 and 31"):
        model.coefficients(cluster="gear")


@pytest.mark.filterwarnings("ignore::betahat.errors.BetahatWarning")
def test_aliased_and_infinite_estimates_have_no_error_and_spare_the_rest():
    frame = data("birthwt").with_columns(rare=(pl.col("low") == 0) & (pl.col("age") > 34))
    errors = bh.logit("low ~ lwt + I(2 * lwt) + rare", frame).coefficients("HC0")["std_error"]
    spared = bh.logit("low ~ lwt", frame.filter(~pl.col("rare"))).coefficients("HC0")["std_error"]
    close(errors, [*spared, np.nan, np.nan], 1e-4)


@pytest.mark.filterwarnings("ignore::betahat.errors.BetahatWarning")
def test_clusters_of_separated_rows_still_count():
    model = bh.logit("y ~ x", {"y": [0, 0, 1, 1], "x": [1, 2, 3, 4]})
    covariance = covariance_of(model._fit, cluster=list("aabc"))
    assert covariance.clusters == 3
    assert np.isnan(covariance.std_errors).all()


def test_a_robust_covariance_implies_wald_odds_ratios():
    model = bh.logit("low ~ lwt + race", data("birthwt"))
    ratios = model.odds_ratios(vcov="HC1")
    assert set(ratios["method"]) == {"wald"}
    close(np.log(ratios["lower"]), model.confint(vcov="HC1")["lower"])
    close(ratios["p_value"], model.coefficients("HC1")["p_value"])
    with pytest.raises(OptionError, match="Wald"):
        model.confint(method="profile", cluster="age")


def test_profile_limits_are_found_once():
    model = bh.logit("low ~ lwt", data("birthwt"))
    assert model._intervals() is model._intervals(method="profile")
    assert model._intervals(0.9) is not model._intervals()


def test_a_model_without_its_rows_asks_for_wald():
    model = bh.logit("low ~ lwt", data("birthwt"))
    loaded = Model(replace(model._fit, training=None))
    for table in (loaded.confint, loaded.odds_ratios):
        with pytest.raises(ModelError, match='method="wald"'):
            table()
    assert loaded.confint(method="wald").equals(model.confint(method="wald"))
