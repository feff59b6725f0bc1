import pytest


@pytest.fixture
def saved(tmp_path):
    """Save text or bytes as a file, and give its path."""

    def save(content, name="data.csv", encoding="utf-8"):
        path = tmp_path / name
        path.write_bytes(content.encode(encoding) if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture
def small_blocks(monkeypatch):
    """Make a file of a few hundred rows come in many pieces."""
    monkeypatch.setattr("betahat.sources.files.text.FIRST_BYTES", 1000)
    monkeypatch.setattr("betahat.sources.files.text.BLOCK_BYTES", 700)
    monkeypatch.setattr("betahat.sources.files.columnar.BLOCK_CELLS", 100)
