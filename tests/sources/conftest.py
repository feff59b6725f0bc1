import pytest

from betahat.sources.files import columnar, text
from betahat.sources.streaming import queries


@pytest.fixture
def small_pieces(monkeypatch):
    """Makes small tables arrive in many pieces, as large ones do."""
    monkeypatch.setattr(columnar, "BLOCK_CELLS", 20_000)
    monkeypatch.setattr(queries, "_BATCH_CELLS", 10_000)
    monkeypatch.setattr(text, "FIRST_BYTES", 1 << 15)
    monkeypatch.setattr(text, "BLOCK_BYTES", 1 << 17)
