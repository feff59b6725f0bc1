"""The cases of analyst.R. Run as a module, it gives that script one case's folds and bootstrap samples."""

import json
import sys
from functools import cache
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import betahat as bh
from betahat.design import design, learning
from betahat.evaluation.fitted import model_errors, model_scores
from betahat.evaluation.validation import plan_of

HERE = Path(__file__).parent
SEED, FOLDS, KFOLD_REPEATS, SAMPLES = 7, 5, 2, 8


def cases(part):
    found = json.loads((HERE / "analyst.json").read_text(encoding="utf-8"))[part]
    return pytest.mark.parametrize("case", found, ids=lambda case: f"{case['data']} {case['formula']}")


@cache
def data(name):
    return pl.read_csv(HERE.parent / "oracle" / "data" / f"{name}.csv", infer_schema_length=None)


def fit(case, frame=None):
    frame, options = data(case["data"]) if frame is None else frame, dict(case["options"])
    if case["family"] == "lm":
        return bh.lm(case["formula"], frame, **options)
    return bh.glm(case["formula"], frame, family=case["family"], tol=1e-15, **options)


def errors_of(case):
    return {name: case[name] for name in ("vcov", "cluster") if name in case}


def in_small_blocks(monkeypatch, model):
    """The same model, read from its source in blocks of at most 23 rows."""
    for module in (design, learning):
        monkeypatch.setattr(module, "block_rows", lambda *arguments: 23)
    model._fit.rows.ledger.resident = None
    return model


def plan(model, seed=SEED):
    fitted = model._fit
    return plan_of(
        fitted, model_scores(fitted).scores if fitted.family.is_binomial else model_errors(fitted), seed
    )[0]


def _export(case):
    model = fit(case)
    block, drawing = model._fit.rows.head(), plan(model)

    def listed(drawn):
        y, weights = np.zeros((2, block.size))
        places = block.positions.searchsorted(drawn.positions)
        y[places], weights[places] = drawn.y, 1 if drawn.weights is None else drawn.weights
        return {"y": y.tolist(), "weights": weights.tolist()}

    return {
        "kfold": [
            [
                {"training": listed(d.training(block)), "test": listed(d.picked(block))}
                for d in drawing.folds(r, FOLDS)
            ]
            for r in range(KFOLD_REPEATS)
        ],
        "bootstrap": [listed(drawing.sample(r).training(block)) for r in range(SAMPLES)],
    }


if __name__ == "__main__":
    print(json.dumps(_export(json.load(sys.stdin))))
