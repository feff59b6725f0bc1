import re
from pathlib import Path

import pytest

import betahat
from betahat.language.wording import catalogue

PACKAGE = Path(betahat.__file__).parent
SOURCE = "\n".join(path.read_text(encoding="utf-8") for path in PACKAGE.rglob("*.py"))
WORDS = {
    word.strip("-").replace("-", "_") for word in re.findall(r"\w+", SOURCE) + re.findall(r"[\w-]+", SOURCE)
}
# Their keys are put together from several parts, or without the area's name.
COMPOSED = {
    "effects": r"(likelihood|f|wald)_tests",
    "usage": r"\w+_value",
    "plots": r"caption_\w+",
    "diagnosis": r"\w+_(minor|advice_\w+)",
}


@pytest.mark.parametrize("area", sorted(path.stem for path in (PACKAGE / "language" / "en").glob("*.toml")))
def test_every_key_is_used(area):
    """A key is written out, or an f-string makes it from a word that the source has."""
    templates = re.findall(rf"""f["']{area}\.(\w*)\{{[^}}]*\}}(\w*)["']""", SOURCE)
    made = {before + word + after for before, after in set(templates) for word in WORDS}
    made.update(re.findall(rf"""["']{area}\.(\w+)["']""", SOURCE))
    unused = [key for key in catalogue("en", area) if key not in made]
    assert not [key for key in unused if not re.fullmatch(COMPOSED.get(area, ""), key)]
