"""After the user changes the input, a model's answers stay the same or it refuses."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_array_equal

import betahat as bh
from betahat.design.signature import Multipliers
from tests.pieces import simulated

EDITS = {
    "one cell": lambda values: values.__setitem__(-7, 1 - values[-7]),
    "reversed": lambda values: values.__setitem__(slice(None), values[::-1].copy()),
    "a gap": lambda values: values.__setitem__(3, np.nan),
}
HOLDERS = {"dict": dict, "polars": pl.DataFrame, "pandas": lambda columns: pd.DataFrame(columns, copy=False)}


def arrays(rows):
    data = simulated(rows)
    return {name: data[name].to_numpy().astype(float) for name in ("b", "x", "z")}


@pytest.mark.parametrize("holder", HOLDERS)
@pytest.mark.parametrize("edit", EDITS)
def test_a_small_input_is_copied(holder, edit):
    columns, weights = arrays(200), np.ones(200)
    model = bh.logit("b ~ x + z", HOLDERS[holder](columns), weights=weights)
    before = model.predict(), model.residuals(), model.confint().drop("term").to_numpy()
    for values in (*columns.values(), weights):
        EDITS[edit](values)
    for was, now in zip(
        before, (model.predict(), model.residuals(), model.confint().drop("term").to_numpy()), strict=True
    ):
        assert_array_equal(now, was)


@pytest.mark.parametrize("fit", [bh.lm, bh.logit])
@pytest.mark.parametrize("edit", EDITS)
@pytest.mark.parametrize("name", ["b", "z"])
def test_a_large_input_is_audited(fit, edit, name):
    columns = arrays(340_000)
    model = fit("b ~ x + z", columns)
    assert np.isfinite(model.residuals()).all()
    EDITS[edit](columns[name])
    for answer in (model.predict, model.residuals, model.augment):
        with pytest.raises(bh.ModelError, match="has changed"):
            answer()


def test_assigning_to_a_large_frame_changes_nothing():
    frame = pl.DataFrame(arrays(340_000))
    model = bh.lm("b ~ x + z", frame)
    before = model.predict()
    frame[5, "x"] = 99
    frame.drop_in_place("z")
    assert_array_equal(model.predict(), before)


def test_results_share_no_memory_with_the_model():
    model = bh.logit("b ~ x + z", arrays(200))
    before = model.coefficients(), model.predict(), model.residuals("response")
    for array in (model.vcov(), model.predict(), model.predict(scale="link"), model.residuals("response")):
        array[:] = 0
    model.coef.clear()
    assert model.coefficients().equals(before[0])
    assert_array_equal([model.predict(), model.residuals("response")], before[1:])


@pytest.mark.parametrize("fit", [bh.lm, bh.logit])
def test_a_column_whose_marks_cancel_raises_no_alarm(fit):
    """Later passes add in another order, so a sum near 0 must not be the scale of its own rounding."""
    columns = arrays(90_000)
    probe = Multipliers(fit("b ~ x", columns)._fit.rows.head())[0:90_000]
    columns["x"] -= probe * (columns["x"] @ probe) / (probe @ probe)
    model = fit("b ~ x + z", columns)
    assert np.isfinite(model.residuals()).all()
    assert model.validate(folds=2).table.height


def test_large_models_of_two_copies_are_compared_only_if_the_copies_are_alike():
    columns = arrays(340_000)
    larger = bh.lm("b ~ x + z", columns)
    copies = {name: values.copy() for name, values in columns.items()}
    t = larger.coefficients()["statistic"][2]
    assert bh.compare(bh.lm("b ~ x", copies), larger).statistic == pytest.approx(t**2, rel=1e-8)
    copies["x"][[5, 200_000]] = copies["x"][[200_000, 5]]
    with pytest.raises(bh.ModelError):
        bh.compare(bh.lm("b ~ x", copies), larger)
