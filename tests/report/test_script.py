import json
import shutil
import subprocess
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import betahat as bh

pytestmark = pytest.mark.filterwarnings("ignore::betahat.BetahatWarning")

DATA = Path(__file__).parents[1] / "oracle" / "data"
BIRTHS = pl.read_csv(DATA / "birthwt.csv", null_values="NA").select("low", "age", "lwt", "bwt", "ftv")
GROUP = np.arange(BIRTHS.height) % 3
ODD_LABELS = np.array(['"; x', "a\\b`c\nd", "<b>a&b</b> ñ\u202e"])[GROUP]
FRAME = BIRTHS.with_columns(
    group=GROUP + 1,
    place=np.array(["Zaragoza", "ávila", "Burgos"])[GROUP],
    size=pl.Series(np.array(["small", "big", "medium"])[GROUP], dtype=pl.Enum(["small", "medium", "big"])),
    answer=np.where(BIRTHS["low"] == 1, np.array(["Sí", "si", "SÍ"])[GROUP], "no"),
    day=pl.date(2020, 1, pl.col("age") % 3 + 1),
    hour=pl.datetime(2020, 1, 1, pl.col("lwt") % 3),
    status=2 - BIRTHS["low"],
    older=pl.when(pl.col("lwt") > 90).then(pl.col("age") > 23),
)


def models(folder):
    """Each name with its model, and a sign of where its script gets the data."""
    plain, spanish, titled = (folder / name for name in ("plain.csv", "año 'b'.csv", "titled.csv"))
    FRAME.write_csv(plain)
    halved = FRAME.with_columns(pl.col("lwt") / 2)
    spanish.write_bytes(halved.write_csv(separator=";", decimal_comma=True).encode("cp1252"))
    titled.write_text("Births\n\n" + FRAME.write_csv(), encoding="utf-8")
    odd = BIRTHS.with_columns(pl.Series('"; x', ODD_LABELS), pl.col("age").alias("100%_x$ `\\\n"))
    large = pl.concat([FRAME] * 30)
    exported = bh.lm("bwt ~ place + older + day + factor(hour)", large)
    exported.augment().write_csv(folder / "model-data.csv")
    counts = {"s": [0, 2, 5, 9], "f": [9, 6, 4, 0], "x": [1, 2, 3, 4]}
    return {
        "plain": (bh.logit("answer ~ age * place + older", plain, ref={"place": "Burgos"}), "plain.csv"),
        "spanish": (bh.lm("log(bwt) ~ poly(lwt, 2) + place", spanish, weights="age"), "CP1252"),
        "titled": (bh.logit("status ~ factor(group)", titled, event=1, ref={"group": 3}), "list2DF"),
        "odd": (bh.logit("low ~ . - bwt - age", odd), "list2DF"),
        "exported": (exported, "model-data.csv"),
        "dated": (bh.lm("bwt ~ factor(day) + factor(hour)", FRAME), "list2DF"),
        "declared": (bh.lm("bwt ~ relevel(size, 2) + as.numeric(size):lwt", FRAME), "list2DF"),
        "shared": (bh.lm("bwt ~ place + I(place == 'Burgos'):age + cut(lwt, 3)", FRAME), "list2DF"),
        "computed": (
            bh.logit(
                "I(bwt > 3000) ~ ifelse(age > 25, 'b', 'A') + relevel(place, 'Burgos')", FRAME, event=False
            ),
            "d",
        ),
        "weighted": (bh.glm("ftv ~ age + offset(log(lwt))", FRAME, "quasipoisson", weights=GROUP + 0.5), "d"),
        "gamma": (bh.glm("bwt ~ 0 + size + age + I(2 * age)", FRAME, "gamma", "log", tol=1e-10), "1e-10"),
        "firth": (bh.logit("answer ~ age + place", FRAME, method="firth"), "logistf"),
        "firth_counts": (bh.logit("cbind(s, f) ~ x", counts, method="firth"), "logistf"),
    }


@pytest.fixture(scope="module")
def refits(need, tmp_path_factory):
    """Each model with its script, and the coefficients that one R process gets from that script."""
    rscript, folder = need(shutil.which("Rscript"), "R"), tmp_path_factory.mktemp("scripts")
    cases = models(folder)
    for name, (model, _) in cases.items():
        (folder / f"{name}.R").write_text(model.r_script(), encoding="utf-8")
    driver = """
        found <- sapply(Sys.glob("*.R"), simplify = FALSE, function(path) {
          scope <- new.env()
          printed <- capture.output(source(path, local = scope, encoding = "UTF-8"))
          list(coef = as.list(coef(scope$fit)), last = tail(printed, 1))
        })
        jsonlite::write_json(found, "found.json", digits = NA, auto_unbox = TRUE, na = "null")"""
    (folder / "driver.txt").write_text('Sys.setlocale("LC_CTYPE", "C.UTF-8")' + driver, encoding="utf-8")
    run = subprocess.run([rscript, "driver.txt"], cwd=folder, capture_output=True, check=False)
    assert not run.returncode, run.stderr.decode(errors="replace")
    found = json.loads((folder / "found.json").read_text(encoding="utf-8"))
    return {name: (model, sign, found[f"{name}.R"]) for name, (model, sign) in cases.items()}


def test_r_gets_the_same_estimates_from_the_expected_source(refits):
    for name, (model, sign, found) in refits.items():
        estimates = np.array([*found["coef"].values()], dtype=float)
        np.testing.assert_allclose(estimates, [*model.coef.values()], rtol=1e-6, atol=1e-12, err_msg=name)
        assert found["last"] == "[1] TRUE", name
        assert sign in model.r_script(), name


@pytest.mark.parametrize("name", ["plain", "spanish", "titled", "odd", "gamma"])
def test_r_gives_the_terms_the_same_names(refits, name):
    model, _, found = refits[name]
    assert list(found["coef"]) == list(model.coef)


def test_rows_can_be_kept_out_of_the_script():
    script = bh.logit("y ~ x", bh.datasets.load("homes")).r_script("es", embed=False)
    assert "38000" not in script
    assert "exporte" in script
