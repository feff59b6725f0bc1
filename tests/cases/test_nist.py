import json

import numpy as np
import polars as pl
import pytest

import betahat as bh

SETS = ["Norris", "Pontius", "NoInt1", "NoInt2", "Filip", "Longley", *(f"Wampler{k}" for k in range(1, 6))]

pytestmark = pytest.mark.filterwarnings("ignore:The model fits every row exactly")


def digits(found, certified):
    """NIST's log relative error, of the worst entry."""
    errors = np.abs(np.array(found) - certified) / np.where(np.equal(certified, 0), 1, np.abs(certified))
    return -np.log10(max(errors.max(), 1e-15))


@pytest.fixture(params=SETS)
def case(request, shared):
    folder = shared / "cases" / "nist"
    certified = json.loads((folder / "certified.json").read_text(encoding="utf-8"))[request.param]
    return folder / f"{request.param}.csv", certified, 7 if request.param == "Filip" else 13


def test_default_settings_give_the_certified_digits(case):
    path, certified, wanted = case
    model = bh.lm(certified["formula"], path)
    found, statistics = model.coefficients(), model.statistics()
    assert digits(found["estimate"], certified["coef"]) >= wanted
    assert digits(found["std_error"], certified["se"]) >= wanted
    assert digits([statistics["sigma"]], [certified["sigma"]]) >= wanted
    assert digits([statistics["r_squared"]], [certified["r_squared"]]) >= wanted


def test_repeating_the_rows_over_many_blocks_keeps_most_digits(case):
    path, certified, wanted = case
    rows = bh.read(path)
    repeated = pl.concat([rows] * (60_000 // rows.height), rechunk=True)
    found = bh.lm(certified["formula"], repeated).coefficients()
    scale = np.maximum(np.abs(certified["coef"]), found["std_error"].to_numpy())
    assert (np.abs(found["estimate"].to_numpy() - certified["coef"]) / scale).max() < 10.0 ** -min(wanted, 10)
