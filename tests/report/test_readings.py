from pathlib import Path

import polars as pl
import pytest

import betahat as bh
from betahat.document import Document, Shown
from betahat.language import Language
from betahat.report import readings
from betahat.report.analysis import Analysis

pytestmark = pytest.mark.filterwarnings("ignore::betahat.BetahatWarning")

BIRTHS = pl.read_csv(Path(__file__).parents[1] / "oracle" / "data" / "birthwt.csv").with_columns(
    heavy=pl.when(pl.col("lwt") > 130).then(pl.lit("yes")).otherwise(pl.lit("no"))
)
ENGLISH = Language("en")


def text_of(blocks):
    return " ".join(Shown(Document("", ENGLISH, blocks)).split())


def read(model):
    return text_of(readings.of_estimates(Analysis(model._fit), ENGLISH))


def test_an_odds_ratio_is_read_in_a_readable_unit_with_its_cautions():
    text = read(bh.logit("y ~ x", bh.datasets.load("homes")))
    assert (
        "1000 units of x, the estimated odds of y = 1 are multiplied by 1.22 (95% CI: 1.02 to 1.55)" in text
    )
    assert "Odds are not probabilities" in text
    assert "describes associations" in text
    assert "no association" not in text


def test_a_slope_and_a_level_are_read_as_differences():
    text = read(bh.lm("y ~ .", bh.datasets.load("matrix")))
    assert "unit of X2, the estimated difference in the mean of y is -0.166" in text
    assert text.count("compatible with no association") == 2
    assert 'heavy is "no" rather than "yes"' in read(bh.lm("bwt ~ heavy", BIRTHS, ref={"heavy": "yes"}))


@pytest.mark.parametrize(
    "terms", ["age * heavy", "age + I(age^2)", "poly(age, 2)", "age + I(age > 25)", "age + offset(age / 9)"]
)
def test_terms_that_move_together_are_not_read_alone(terms):
    text = read(bh.logit(f"low ~ {terms}", BIRTHS))
    assert "of age," not in text
    assert "cannot be read one at a time" in text


def test_transforms_are_read_on_their_own_scale():
    text = read(bh.lm("log(bwt) ~ log(lwt)", BIRTHS))
    assert "transformed value" in text
    assert "on the scale of log(bwt)" in text


def test_other_links_do_not_speak_of_odds():
    assert "odds" not in read(bh.glm("low ~ lwt", BIRTHS, "binomial", "probit")).lower()
    assert "mean of ftv is estimated to be multiplied" in read(bh.glm("ftv ~ age", BIRTHS, "poisson"))
    assert "estimated to be higher" in read(bh.glm("bwt ~ lwt", BIRTHS, "gamma"))


def test_troubled_fits_are_not_read_as_healthy_ones():
    aliased = read(bh.lm("bwt ~ age + twice + lwt", BIRTHS.with_columns(twice=2 * pl.col("age"))))
    assert "of age," not in aliased
    assert "of lwt," in aliased
    quasi = read(bh.logit("b ~ g", {"g": [0, 0, 0, 0, 1, 1, 1], "b": [0, 1, 0, 1, 1, 1, 1]}))
    assert 'no finite estimate for "g"' in quasi
    assert "separate the outcome completely" in read(bh.logit("low ~ bwt", BIRTHS))
    assert "did not converge" in read(bh.logit("low ~ age", BIRTHS, max_iter=1))
    assert "own baseline" in read(bh.lm("bwt ~ 0 + heavy", BIRTHS))


def test_many_terms_are_capped():
    assert read(bh.lm("bwt ~ factor(age)", BIRTHS)).count("Where") == 8


def test_a_large_p_value_is_not_called_a_good_fit():
    test = bh.logit("y ~ x1 + x2", bh.datasets.load("cars")).hosmer_lemeshow()
    assert "does not show that the model fits well" in text_of(readings.of_evaluation(test, 0.95, ENGLISH))
