"""What only a real process shows."""

import json
import os
import subprocess
import sys

import pytest

import betahat as bh
from betahat.cli import console

BETAHAT = [sys.executable, "-m", "betahat"]


def process(*argv, stdin=None, **variables):
    return subprocess.run([*BETAHAT, *argv], capture_output=True, input=stdin, env=os.environ | variables)


def test_help_loads_no_numerical_library():
    result = process("logit", "--help", PYTHONPROFILEIMPORTTIME="1")
    assert result.returncode == 0 and b"betahat.cli" in result.stderr
    assert not [name for name in (b"numpy", b"polars", b"scipy", b"matplotlib") if name in result.stderr]


def test_an_ascii_console_gets_readable_text():
    result = process("example", "cars", "--steps", "--lang", "es", PYTHONIOENCODING="ascii")
    assert (result.returncode, result.stderr) == (0, b"")
    assert b"Regresion logistica" in result.stdout and b"\\u" not in result.stdout


def test_json_from_standard_input_stays_valid_in_a_code_page():
    rows = "año≥,y\n1,2\n2,1\n3,4\n4,3\n".encode()
    result = process("lm", "-", "y ~ .", "--json", stdin=rows, PYTHONIOENCODING="cp1252")
    assert json.loads(result.stdout)["coefficients"][1]["term"] == "`año≥`"


def test_a_closed_pipe_is_quiet_and_loses_no_file(births):
    argv = [*BETAHAT, "lm", births, "bwt ~ age", "--save", "m.json"]
    with subprocess.Popen(argv, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as child:
        child.stdout.close()
        assert child.stderr.read() == b""
    assert bh.load("m.json").nobs == 189


@pytest.mark.parametrize(
    ("text", "encoding", "expected"),
    [
        ("β̂₁₂ ≈ (XᵀX)⁻¹ · 10³", "ascii", "betahat_12 ~ (X^TX)^-1 * 10^3"),
        ("«año» ≥ Σ ŷ 中", "cp1252", "«año» >= Sigma yhat \\u4e2d"),
    ],
)
def test_what_an_encoding_lacks_is_spelt_out(text, encoding, expected):
    console.prepare()
    assert text.encode(encoding, "betahat-degrade").decode(encoding) == expected
