"""A map's documents are worked on once, by any number of workers."""

import threading
from dataclasses import replace

import numpy as np
import pytest

from kpe_core import read
from kpe_core.collection.encoded import encode
from kpe_core.collection.listing import listings
from kpe_core.collection.meaning import encoded
from kpe_core.collection.request import MapRequest
from kpe_core.documents.document import Document
from kpe_core.notices import collecting


def test_workers_give_each_document_what_one_thread_does(monkeypatch, tmp_path, kpe_home):
    documents = [replace(own, id=str(place)) for place, own in enumerate([*read("demo", limit=9)] * 2)]
    found = []
    for cores in "12":
        monkeypatch.setenv("OMP_NUM_THREADS", cores)
        monkeypatch.setenv("KPE_HOME", str(tmp_path / cores))
        (tmp_path / cores / "cache").mkdir(parents=True)
        (tmp_path / cores / "cache" / "encoders").symlink_to(kpe_home / "cache" / "encoders")
        found.append((list(listings(documents, "hypermatch-small")), encoded(documents)))
    assert found[0][0] == found[1][0] and len({tuple(own.phrases) for own in found[1][0]}) == 9
    np.testing.assert_allclose(found[0][1], found[1][1], atol=1e-5)


def test_a_large_collection_says_that_the_fast_model_lists_its_english_documents(monkeypatch):
    monkeypatch.setattr("kpe_core.collection.encoded.FEWEST_FOR_FAST_MODEL", 4)
    documents = read("demo", limit=5)
    with collecting() as notices:
        large = encode(MapRequest(), documents[:4])
    assert large.model == "HyperMatch fast"
    assert any("hypermatch-fast lists" in notice.message for notice in notices)
    grown = encode(MapRequest(), documents, large)
    assert [listing for listing, _ in grown.by_text.values()] == list(listings(documents, "hypermatch-fast"))
    assert encode(MapRequest(), documents[:3]).model == "HyperMatch"
    assert encode(MapRequest(method="hypermatch"), documents).model == "HyperMatch"
    french = Document(text="Les arbres des rues réduisent la chaleur dans les villes pendant les mois de l'été.")
    assert encode(MapRequest(), [french, *documents]).model == "HyperMatch fast and HyperMatch multilingual"


@pytest.mark.parametrize("stage", [lambda *given, **more: list(listings(*given, "hypermatch-small", **more)), encoded])
def test_a_stopped_map_leaves_no_worker_running(stage, monkeypatch, tmp_path):
    def workers():
        return {own for own in threading.enumerate() if own.name.startswith("worker")}

    def stop(done, total, stage):
        if done == 2:
            assert workers() - before
            raise KeyboardInterrupt

    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    before = workers()
    with pytest.raises(KeyboardInterrupt) as held:
        stage([Document(text=f"Coral reef {number} of {tmp_path.name}.") for number in range(30)], progress=stop)
    assert held.traceback and workers() == before
