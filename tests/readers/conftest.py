import pytest

from crowdvoice.readers import limits


@pytest.fixture
def save(tmp_path):
    """Write text or bytes exactly as given, and return the path."""

    def write(content, name="reviews.csv"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def small_batches(monkeypatch):
    """Makes a few rows span several batches, as a large file's do."""
    monkeypatch.setattr(limits, "BATCH_ROWS", 2)
    monkeypatch.setattr(limits, "BATCH_BYTES", 16)
