import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import betahat as bh
from betahat.sklearn import LinearRegression, LogisticRegression
from tests.pieces import simulated


@pytest.mark.filterwarnings("ignore::betahat.BetahatWarning")
@parametrize_with_checks([LinearRegression(), LogisticRegression()])
def test_estimator_checks(estimator, check):
    check(estimator)


def test_the_tutorials_estimates():
    matrix, cars = bh.datasets.load("matrix").to_pandas(), bh.datasets.load("cars").to_pandas()
    linear = LinearRegression().fit(matrix[["X1", "X2", "X3"]], matrix["y"])
    assert_allclose(
        [linear.intercept_, *linear.coef_], [-78.6482460, 0.4400829, -0.1655137, 1.2816260], atol=5e-8
    )
    assert list(linear.model_.coef) == ["(Intercept)", "X1", "X2", "X3"]
    pipeline = make_pipeline(StandardScaler(), LogisticRegression()).fit(
        cars[["x1", "x2"]], cars["y"].map({0: "a", 1: "b"})
    )
    assert_allclose(pipeline.predict_proba(cars[["x1", "x2"]])[:2, 1], [0.14810602, 0.46434922], atol=5e-9)
    assert pipeline.predict(cars[["x1", "x2"]])[:3].tolist() == ["a", "a", "b"]


def test_it_cross_validates_and_pickles_without_its_rows():
    data = simulated(20_000)
    matrix, outcome = np.array(data.select("x", "z")), data["b"].to_numpy()
    assert cross_val_score(LogisticRegression(), matrix, outcome, scoring="roc_auc", cv=3).min() > 0.55
    assert len(pickle.dumps(LogisticRegression().fit(matrix, outcome))) < 10_000
