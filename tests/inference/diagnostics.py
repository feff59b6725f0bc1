"""R's results, as diagnostics.R writes them, and the same models fitted here."""

import json
from dataclasses import replace
from itertools import cycle
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

import betahat as bh
from betahat.model.model import Model
from betahat.sources.memory import MemorySource
from betahat.sources.rows import Factor
from tests.oracle.test_models import data

R = json.loads((Path(__file__).parent / "diagnostics.json").read_text(encoding="utf-8"))


def cases(part="anova", among=R["models"]):
    chosen = [case for case in among if part in case]
    return pytest.mark.parametrize("case", chosen, ids=lambda case: f"{case['data']} {case['formula']}")


def fit(case, formula=None, frame=None, tol=1e-14):
    formula, frame = formula or case["formula"], data(case["data"]) if frame is None else frame
    options = {name: case[name] for name in ("weights", "link") if name in case}
    if case["family"] == "lm":
        return bh.lm(formula, frame, **options)
    return bh.glm(formula, frame, family=case["family"], tol=tol, **options)


def close(actual, expected, rtol=1e-6, atol=0.0):
    """R's NA is null in the fixture, and must be NaN here."""
    assert_allclose(np.asarray(actual, float), np.asarray(expected, float), rtol=rtol, atol=atol)


def _recoded(column):
    """A factor with only the labels that it uses, in reverse, as another file might code them."""
    if not isinstance(column, Factor) or column.order != "text":
        return column
    used = np.unique(column.codes[column.codes >= 0])[::-1]
    codes = np.full(len(column.labels) + 1, -1)
    codes[used] = np.arange(len(used))
    return Factor(codes[column.codes], tuple(column.labels[code] for code in used))


def _unevenly(source, task, merge, block_rows):
    summaries, start, sizes = [], 0, cycle((1, 7, 0, 2, 19, 1, 1))
    while start < source.size:
        rows = source._rows(start, min(start + next(sizes), source.size))
        summaries.append(task(replace(rows, columns={k: _recoded(v) for k, v in rows.columns.items()})))
        start += rows.size
    while len(summaries) > 1:
        pairs = [summaries[k : k + 2] for k in range(0, len(summaries), 2)]
        summaries = [merge(*pair) if len(pair) == 2 else pair[0] for pair in pairs]
    return summaries[0]


def in_uneven_blocks(model, monkeypatch):
    """The same fit, whose later passes see blocks of 0 to 19 rows and merge them as a tree."""
    monkeypatch.setattr(MemorySource, "reduce", _unevenly)
    rows = model._fit.rows
    return Model(replace(model._fit, training=rows.with_inputs(rows.inputs)))
