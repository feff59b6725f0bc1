"""Files that are not what `save` wrote."""

import copy
import json
import pickle
from functools import reduce
from operator import getitem
from pathlib import Path

import pytest

import betahat as bh
from betahat.storage import model_file

KEPT = Path(__file__).with_name("data")
TEXT = (KEPT / "logit-v1.json").read_text(encoding="utf-8")


def refusal(folder, content, lang=None):
    (folder / "m.json").write_bytes(content if isinstance(content, bytes) else content.encode())
    with pytest.raises(bh.FileError) as caught:
        bh.load(folder / "m.json", lang)
    return str(caught.value)


def places(value, place=()):
    """Every entry, and the first item of every list."""
    keys = list(value) if isinstance(value, dict) else [0] if isinstance(value, list) and value else []
    for key in keys:
        yield (*place, key)
        yield from places(value[key], (*place, key))


def edited(content, place, value):
    content = copy.deepcopy(content)
    holder = reduce(getitem, place[:-1], content)
    if value is ...:
        del holder[place[-1]]
    else:
        holder[place[-1]] = value
    return content


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("", "empty"),
        ("x,y\n1,2\n", "not a betahat model"),
        ('{"a": 1}', "not a betahat model"),
        (pickle.dumps({"a": 1}), "not a betahat model"),
        (TEXT[: len(TEXT) // 2], "cut short"),
        (b'{"a": "\xff"}', "not valid JSON"),
        ('{"a": ' + "[" * 100_000, "not valid JSON"),
        ('{"a": ' + "9" * 5000 + "}", "not valid JSON"),
        ('{"a": NaN}', "not valid JSON"),
        ('{"a": [' + "1," * 3_000_000 + "1]}", "not a betahat model"),
        (TEXT.replace('"version": 1', '"version": 2'), "newer betahat"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_what_is_no_model_is_refused(content, words, tmp_path):
    assert words in refusal(tmp_path, content)


def test_a_huge_file_is_refused_unread(tmp_path, monkeypatch):
    monkeypatch.setattr(model_file, "MOST_BYTES", 1000)
    assert "demasiado grande" in refusal(tmp_path, TEXT, "es")


@pytest.mark.parametrize(
    ("place", "value", "words"),
    [
        (("estimates", "lwt"), 0.5, "numbers that predictions use"),
        (("estimates", "height"), 0.5, "does not agree with the formula"),
        (("working", "theta"), [1.0], "length of 1 instead of 5"),
        (("working", "covariance"), ..., '"working/covariance" is missing'),
        (("schema", "expanded_formula"), "low ~ lwt", "does not agree with the formula"),
        (("schema", "expanded_formula"), "low ~ system('ls')", "expanded_formula"),
        (("schema", "classes"), {"event": "0", "other": "1"}, "checksum"),
        (("schema", "transforms", "median(age)"), 30, "checksum"),
        (("formula",), "low ~ age", "checksum"),
        (("link",), "probit", "checksum"),
        (("family",), "cauchy", "choices"),
    ],
)
def test_an_edit_is_named(place, value, words, tmp_path):
    assert words in refusal(tmp_path, json.dumps(edited(json.loads(TEXT), place, value)))


@pytest.mark.parametrize("name", ["linear", "logit", "separated"])
def test_no_edit_of_any_entry_loads(name):
    content, tried = json.loads((KEPT / f"{name}-v1.json").read_bytes()), 0
    for place in set(places(content)) - {("written_by",)}:
        for value in (..., None, "text", -1.5, 1e300, True, [], {}, [[1]]):
            if (changed := edited(content, place, value)) != content:
                tried += 1
                with pytest.raises(bh.FileError):
                    model_file.from_bytes(json.dumps(changed).encode(), name)
    assert tried > 500


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_change_of_layout_is_no_damage(encoding, tmp_path):
    content = json.loads(TEXT, parse_int=float) | {"comment": "approved"}
    (tmp_path / "m.json").write_text(json.dumps(content, sort_keys=True, indent=4), encoding, newline="\r\n")
    assert bh.load(tmp_path / "m.json").coefficients().equals(bh.load(KEPT / "logit-v1.json").coefficients())
