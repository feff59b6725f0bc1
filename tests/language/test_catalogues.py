import re
from pathlib import Path
from string import Formatter

import pytest

import betahat
from betahat.language.wording import catalogue

PACKAGE = Path(betahat.__file__).parent
AREAS = sorted({path.stem for path in (PACKAGE / "language").glob("*/*.toml")})


def placeholders(entry):
    if isinstance(entry, dict):
        return {form: placeholders(template) for form, template in entry.items()}
    return {name for _, name, _, _ in Formatter().parse(entry) if name is not None}


@pytest.mark.parametrize("area", AREAS)
def test_both_languages_have_the_same_keys_and_placeholders(area):
    english, spanish = (
        {k: placeholders(v) for k, v in catalogue(code, area).items()} for code in ("en", "es")
    )
    assert english == spanish


def test_every_key_in_the_source_is_in_the_catalogue():
    pattern = re.compile(rf"""["']({"|".join(AREAS)})\.([a-z0-9_]+)["']""")
    used = {
        key for path in PACKAGE.rglob("*.py") for key in pattern.findall(path.read_text(encoding="utf-8"))
    }
    used = {(area, name) for area, name in used if not list((PACKAGE / area).glob(f"{name}*"))}  # modules
    assert used
    assert not {f"{area}.{name}" for area, name in used if name not in catalogue("en", area)}
