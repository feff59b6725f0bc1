"""R's figures, written by reference.R."""

import json
from pathlib import Path

import pytest

REFERENCE = json.loads(Path(__file__).with_name("reference.json").read_text(encoding="utf-8"))
CASES = REFERENCE["cases"]
each_case = pytest.mark.parametrize("case", CASES.values(), ids=CASES)


def arguments(case, scores="predicted"):
    return {"observed": case["observed"], "predicted": case[scores], "weights": case["weights"]}


def close(expected, rel=1e-10):
    return pytest.approx(expected, rel=rel, abs=1e-14)


def codes(result):
    return [notice.code for notice in result.notices]
