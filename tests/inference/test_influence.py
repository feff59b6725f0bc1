import numpy as np
import polars as pl
import pytest

import betahat as bh
from betahat.document import Shown
from betahat.inference.influence import Measures, most_influential
from betahat.language import Language
from betahat.report.layouts.influence import lay_out
from tests.inference.diagnostics import cases, close, data, fit, in_uneven_blocks


@cases()
def test_influence_is_rs(case):
    model, expected = fit(case), case["influence"]
    table = model.influence()
    for name in Measures._fields:
        close(table[name][np.array(expected["row"]) - 1], expected[name], atol=1e-12)
    assert len(table) == len(data(case["data"]))
    assert table["leverage"].is_not_nan().sum() == model.nobs
    assert most_influential(model._fit)["row"][0] == case["heaviest"]


@cases()
def test_uneven_blocks_agree(case, monkeypatch):
    model = fit(case)
    table, top = model.influence(), most_influential(model._fit, 3)
    pieces = in_uneven_blocks(model, monkeypatch)
    close(pieces.influence(), table, 1e-8, 1e-12)
    close(most_influential(pieces._fit, 3)["cooks_distance"], top["cooks_distance"], 1e-8)


@pytest.mark.parametrize("family", ["gaussian", "poisson"])
def test_rows_of_leverage_one_have_no_other_measure_and_come_first(family):
    model = bh.glm("hp ~ wt + factor(carb)", data("mtcars"), family=family)
    close(model.influence().row(29), [1, np.nan, np.nan, np.nan])
    top = most_influential(model._fit, 3)
    assert top["row"][:2].to_list() == [30, 31]
    assert "Distancia" in str(Shown(lay_out(top, Language("es"))))


@pytest.mark.filterwarnings("ignore::betahat.errors.BetahatWarning")
def test_rows_that_are_separated_or_have_no_weight_are_nan():
    frame = data("birthwt").with_columns(rare=(pl.col("low") == 0) & (pl.col("age") > 34))
    leverage = bh.logit("low ~ lwt + rare", frame, weights="ftv").influence()["leverage"]
    assert leverage.is_nan().to_list() == (frame["rare"] | (frame["ftv"] == 0)).to_list()
    close(np.nansum(leverage.to_numpy()), 2)


def test_a_firth_fits_leverages_sum_to_its_rank():
    close(bh.logit("am ~ wt + hp", data("mtcars"), method="firth").influence()["leverage"].sum(), 3)
