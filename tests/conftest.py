import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")

SHARED = Path(__file__).parents[2] / "shared"


@pytest.fixture(autouse=True)
def plain_terminal(monkeypatch):
    """Tests read English at full width unless they ask otherwise, whatever the machine's terminal."""
    monkeypatch.setenv("COLUMNS", "100")
    monkeypatch.setenv("BETAHAT_LANG", "en")


@pytest.fixture(scope="session")
def need():
    """Skip a test whose outside tool or data is absent. CI has them all, so there it fails instead."""

    def check(found, what):
        if not found:
            (pytest.fail if os.environ.get("BETAHAT_REQUIRE_ALL") else pytest.skip)(f"needs {what}")
        return found

    return check


@pytest.fixture(scope="session")
def shared(need):
    """The folder of outside test data beside the checkout."""
    need(SHARED.is_dir(), "the outside test data in ../shared")
    return SHARED
