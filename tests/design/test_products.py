"""The quick ways to X'X, against a QR solve of the written-out design."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import betahat as bh
from tests.pieces import table


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("columns", range(1, 7))
def test_every_number_of_leftover_columns(columns, weighted):
    random, rows = np.random.default_rng(columns), 150_001
    types = [np.float64, np.int32, np.float32, np.int64, np.uint8, np.float64]
    data = {f"x{k}": (random.normal(100 * (k % 2) + 40, 8, rows)).astype(types[k]) for k in range(columns)}
    design = np.column_stack([np.ones(rows), *data.values()])
    y, weights = design.sum(axis=1) + 30 * random.normal(size=rows), random.uniform(1, 2, rows)
    model = bh.lm("y ~ .", {"y": y, **data}, weights=weights if weighted else None)

    roots = np.sqrt(weights) if weighted else np.ones(rows)
    q, r = np.linalg.qr(design * roots[:, None])
    estimates = np.linalg.solve(r, q.T @ (y * roots))
    residuals = y - design @ estimates
    sigma = np.linalg.norm(residuals * roots) / np.sqrt(rows - columns - 1)
    assert_allclose(table(model), [estimates, sigma * np.linalg.norm(np.linalg.inv(r), axis=1)], rtol=1e-8)
    assert_allclose(model.residuals("response"), residuals, atol=1e-8)
