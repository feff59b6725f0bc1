import pytest

import betahat as bh
from tests.report.plots.drawing import BIRTHS, dataset


@pytest.fixture(scope="session")
def homes():
    return bh.logit("y ~ x", bh.datasets.load("homes"))


@pytest.fixture(scope="session")
def births():
    return bh.logit(BIRTHS, dataset("birthwt"), tol=1e-14)


@pytest.fixture(scope="session")
def breaks():
    return bh.glm("breaks ~ wool + tension", dataset("warpbreaks"), family="poisson", tol=1e-14)


@pytest.fixture(scope="session")
def linear():
    return bh.lm("mpg ~ wt + factor(cyl)", dataset("mtcars"), weights="hp")


@pytest.fixture(scope="session")
def separated():
    data = {"y": [0, 1, 0, 1, 1, 0, 0, 1, 1, 1, 1, 1], "x": [1, 2, 3, 4, 5, 6, 2, 7, 3, 4, 5, 1]}
    with pytest.warns(bh.BetahatWarning):
        return bh.logit("y ~ x + g + I(2 * x)", data | {"g": list("aaaabbbbcccc")})
