"""Models of every kind that has its own steps, each as a function that fits it."""

from functools import partial
from pathlib import Path

import numpy as np

import betahat as bh

DATA = Path(__file__).parents[1] / "oracle" / "data"
SMALL = {
    "x": [1, 2, 3, 4, 5, 6],
    "y": [2, 1, 4, 3, 7, 5],
    "b": [0, 1, 0, 0, 1, 1],
    "w": [1, 0.5, 2, 1, 0, 3],
    "o": [0.1, 0.2, 0.3, 0.1, 0, 1],
    "g": list("aabbcc"),
}


def simulated(rows, columns, binary=False):
    random = np.random.default_rng(rows)
    x = random.normal(size=(columns, rows))
    y = 0.5 * x[0] + random.logistic(size=rows)
    return {f"x{j}": column for j, column in enumerate(x)} | {"y": (y > 0) * 1 if binary else y}


def timestamps(rows):
    noise = np.random.default_rng(rows).normal(size=rows).round(2)
    return {"t": 1.7e9 + 7 * np.arange(rows), "y": noise, "b": noise > 0}


def tutorial(name):
    return partial(bh.lm if name == "matrix" else bh.logit, "y ~ .", bh.datasets.load(name))


# Every row and column of these is on the page.
LISTED = {
    "tutorial": tutorial("matrix"),
    "longley": partial(bh.lm, "Employed ~ .", DATA / "longley.csv"),
    "timestamps": partial(bh.lm, "y ~ t", timestamps(12)),
    "doubles": partial(bh.lm, "y ~ .", simulated(12, 3)),
    "powers": partial(bh.lm, "y ~ o + I(o^2) + I(o^3)", SMALL),
    "orthogonal": partial(bh.lm, "y ~ poly(x, 2)", SMALL),
    "weights": partial(bh.lm, "y ~ x + g + offset(o)", SMALL, weights="w"),
    "logarithms": partial(bh.lm, "log(y) ~ log(x)", SMALL, weights=1 / np.arange(3, 9)),
    "no intercept": partial(bh.lm, "y ~ 0 + g", SMALL),
    "mean": partial(bh.lm, "y ~ 1", SMALL),
    "huge": partial(bh.lm, "y ~ I(x * 1e15)", SMALL),
    "tiny": partial(bh.lm, "I(y * 1e-30) ~ I(x * 1e40)", SMALL),
    "perfect": partial(bh.lm, "I(2 * x) ~ x", SMALL),
    "saturated": partial(bh.lm, "y ~ g * x", SMALL),
}
LONG = {
    "cats": partial(bh.lm, "Hwt ~ Bwt * Sex", DATA / "cats.csv"),
    "many rows": partial(bh.lm, "y ~ .", simulated(3000, 3)),
    "many timestamps": partial(bh.lm, "y ~ t", timestamps(3000)),
}
ITERATED = {
    "homes": tutorial("homes"),
    "cars": tutorial("cars"),
    "logit timestamps": partial(bh.logit, "b ~ t", timestamps(50)),
    "logit weights": partial(bh.logit, "b ~ x + offset(o)", SMALL, weights="w"),
    "logit aliased": partial(bh.logit, "b ~ x + I(2 * x)", SMALL),
    "logit mean": partial(bh.logit, "b ~ 1", SMALL),
    "cbind": partial(bh.logit, "cbind(Menarche, Total - Menarche) ~ Age", DATA / "menarche.csv"),
    "weighted cbind": partial(bh.logit, "cbind(y, x) ~ o", SMALL, weights="x"),
    "probit": partial(bh.glm, "b ~ x", SMALL, family="binomial", link="probit"),
    "cloglog": partial(bh.glm, "cbind(y, x) ~ o", SMALL, family="quasibinomial", link="cloglog"),
    "poisson": partial(bh.glm, "y ~ x + offset(o)", SMALL, family="poisson"),
    "root": partial(bh.glm, "y ~ x", SMALL, family="poisson", link="sqrt"),
    "gamma": partial(bh.glm, "y ~ x", SMALL, family="gamma"),
    "gaussian log": partial(bh.glm, "y ~ x", SMALL, family="gaussian", link="log"),
    "halved": partial(
        bh.glm, "y ~ x", {"x": range(1, 8), "y": [9, 0, 0, 1, 0, 1, 12]}, family="poisson", link="identity"
    ),
    "unconverged": partial(bh.logit, "b ~ x", SMALL, max_iter=1),
    "sampled": partial(bh.logit, "y ~ .", simulated(40_000, 2, binary=True)),
}
OTHERS = {
    "aliased": partial(bh.lm, "y ~ x + I(2 * x) + o", SMALL),
    "large outcome": partial(bh.lm, "I(y * 1234567) ~ x", SMALL),
    "ten terms": partial(bh.lm, "y ~ .", simulated(30, 9)),
    "extreme row": partial(bh.logit, "b ~ x", {"x": [100, *SMALL["x"]], "b": [1, *SMALL["b"]]}),
    "constant": partial(bh.lm, "I(0 * y + 3) ~ x", SMALL),
    "wide": partial(bh.lm, "y ~ .", simulated(200, 30)),
    "birthwt": partial(
        bh.logit, "low ~ age + lwt + race + smoke + ptl + ht + ui + ftv", DATA / "birthwt.csv"
    ),
    "firth": partial(bh.logit, "b ~ g", SMALL, method="firth"),
    "separated": partial(bh.logit, "I(x > 3) ~ x", SMALL),
    "partly separated": partial(bh.logit, "b ~ g", SMALL),
}
MODELS = LISTED | LONG | ITERATED | OTHERS
