"""Named corpora, downloaded from a server on loopback."""

import hashlib
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest

from kpe_core.documents.corpora import downloads
from kpe_core.documents.corpora.named import NAMED_CORPORA, corpus_names, find_named, is_local, load_named
from kpe_core.documents.sources import load_corpus
from kpe_core.errors import KpeError

FILE = "nus/nus_test.src"
CONTENT = b"the published bytes"


@pytest.fixture
def server(monkeypatch, tmp_path):
    """Serves `files` by address; `faults` spoils the next answers. The cache is empty, and there is no KPE_DATA."""
    state = SimpleNamespace(files={}, faults=[], requests=0)

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            state.requests += 1
            fault = state.faults.pop(0) if state.faults else None
            content = state.files[f"{downloads._HOST}{self.path}"]
            self.send_response(404 if fault == "missing" else 200)
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            self.wfile.write({"cut": content[:5], "altered": content[::-1]}.get(fault, content))

        def log_message(self, *_):
            pass

    class Server(ThreadingHTTPServer):
        request_queue_size = 64

    with Server(("127.0.0.1", 0), Handler) as http:
        threading.Thread(target=http.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setattr(downloads, "_HOST", f"http://127.0.0.1:{http.server_port}")
        monkeypatch.setattr("pooch.core.time", SimpleNamespace(sleep=lambda _: None))  # The pause before a retry.
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setenv("KPE_HOME", str(tmp_path))
        monkeypatch.delenv("KPE_DATA", raising=False)
        yield state
        http.shutdown()


@pytest.fixture
def one_file(server, monkeypatch):
    pin = replace(downloads.pins()[FILE], sha256=hashlib.sha256(CONTENT).hexdigest())
    monkeypatch.setitem(downloads.pins(), FILE, pin)
    server.files[pin.address] = CONTENT
    return server


@pytest.mark.parametrize("name", [name for name, named in NAMED_CORPORA.items() if named.source])
def test_a_download_gives_the_documents_of_the_data_folder(name, kpe_data, server, monkeypatch):
    named = NAMED_CORPORA[name]
    server.files = {downloads.pins()[f].address: (kpe_data / "sources" / f).read_bytes() for f in named.files}
    assert not is_local(name)
    steps = []
    downloaded = load_corpus(name, progress=lambda *step: steps.append(step))
    assert len(downloaded) == named.documents
    assert steps[-1] == (len(named.files), len(named.files), "Downloading")
    assert is_local(name)
    monkeypatch.setenv("KPE_DATA", str(kpe_data))
    assert load_corpus(name) == downloaded
    assert server.requests == len(named.files)


def test_a_cut_connection_is_tried_again_and_the_file_then_cached(one_file):
    one_file.faults = ["cut"]
    assert downloads.fetch([FILE])[0].read_bytes() == downloads.fetch([FILE])[0].read_bytes() == CONTENT
    assert one_file.requests == 2


@pytest.mark.parametrize(("fault", "cause"), [("cut", "was cut"), ("altered", "checksum is wrong"), ("missing", "404")])
def test_a_failed_download_keeps_nothing_and_says_what_to_put_where(fault, cause, one_file, tmp_path):
    one_file.faults = [fault] * 3
    with pytest.raises(KpeError, match=f"{cause}.*sources/{FILE}.*KPE_DATA"):
        downloads.fetch([FILE])
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]


def test_a_damaged_cache_is_fetched_again(one_file):
    downloads.fetch([FILE])[0].write_bytes(b"torn")
    assert downloads.fetch([FILE])[0].read_bytes() == CONTENT


def test_the_data_folder_serves_in_place_of_the_download_and_is_checked(one_file, tmp_path, monkeypatch):
    own = tmp_path / "sources" / FILE
    own.parent.mkdir(parents=True)
    own.write_bytes(CONTENT)
    monkeypatch.setenv("KPE_DATA", str(tmp_path))
    assert (downloads.fetch([FILE]), one_file.requests) == ([own], 0)
    own.write_bytes(b"edited")
    with pytest.raises(KpeError, match="not the published file"):
        downloads.fetch([FILE])


def test_corpora_in_the_data_folder_go_by_name_and_names_are_never_paths(tmp_path, monkeypatch):
    (tmp_path / "corpora").mkdir()
    for name in ("corpora/kp20k-1k.test.jsonl", "secret.jsonl"):
        (tmp_path / name).write_text('{"text": "A text"}\n')
    monkeypatch.setenv("KPE_DATA", str(tmp_path))
    assert corpus_names()[-1] == "kp20k-1k"
    assert find_named("KP20k-1k.test").credit == "Meng et al. 2017"
    assert load_corpus("kp20k-1k.test")[0].text == "A text"
    for name in ("../secret", str(tmp_path / "secret.jsonl")):
        with pytest.raises(KpeError, match="no corpus"):
            load_named(name)


def test_the_demo_corpus_needs_nothing(server):
    assert all(document.keyphrases for document in load_corpus("demo"))
    assert "model-labelled" in find_named("demo").credit
    assert server.requests == 0


def test_kpe_download_fetches_benchmarks_with_their_credit(kpe_data, server, kpe, tiny_encoder):
    files = [*NAMED_CORPORA["nus"].files, downloads.MAMMALS]
    server.files = {downloads.pins()[file].address: (kpe_data / "sources" / file).read_bytes() for file in files}
    status, out, _ = kpe("download", "nus", "wordnet", "textrank", tiny_encoder)
    nus, wordnet, textrank, encoder = out.splitlines()
    assert (status, nus, textrank) == (0, "nus: 211 documents (Nguyen and Kan 2007)", "textrank: needs no download")
    assert "Princeton" in wordnet
    assert encoder == f"{tiny_encoder}: {tiny_encoder}"
    assert all(map(downloads.locate, files))
