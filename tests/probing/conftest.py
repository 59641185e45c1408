import pytest

from kpe_core.documents.corpora.named import load_named
from kpe_core.encoders.encoder import shared_encoder


@pytest.fixture(scope="package")
def encoder(tiny_encoder):
    return shared_encoder(tiny_encoder)


@pytest.fixture(scope="package")
def documents():
    return load_named("demo")[::5]


@pytest.fixture
def encoded(encoder, tmp_path, monkeypatch):
    """An empty cache, and a list that gains an entry whenever the encoder reads a document."""
    monkeypatch.setenv("KPE_HOME", str(tmp_path))
    calls, stream = [], encoder.stream
    monkeypatch.setattr(encoder, "stream", lambda windows: calls.append(windows) or stream(windows))
    return calls
