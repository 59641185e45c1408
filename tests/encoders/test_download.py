"""Downloads, from a stand-in for the Hub on loopback."""

import hashlib
import json
import os
import shutil
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace

import pytest

from kpe_core.encoders import graph_cache

COMMIT = "a" * 40
NAME = "sentence-transformers/reef"


@pytest.fixture
def hub_server(tmp_path):
    """Serves `NAME`. `run` starts Python with a cache of its own that talks only to this server."""
    files = {"config.json": b"{}", "tokenizer.json": b"{}", "model.safetensors": bytes(30 << 20)}
    state = SimpleNamespace(sent=0, pause=0.0)

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            path = self.path.partition("?")[0]
            content = files.get(path.rpartition("/")[2])
            if "/tree/" in path:
                entries = [{"type": "file", "path": n, "size": len(c), "oid": COMMIT} for n, c in files.items()]
                content = json.dumps(entries).encode()
            elif path.startswith("/api/"):
                content = json.dumps(
                    {"id": NAME, "sha": COMMIT, "siblings": [{"rfilename": n} for n in files]}
                ).encode()
            content = content if NAME in path else None
            self.send_response(404 if content is None else 200)
            self.send_header("Content-Length", str(len(content or b"")))
            self.send_header("X-Repo-Commit", COMMIT)
            self.send_header("ETag", hashlib.sha256(path.encode()).hexdigest())
            self.end_headers()
            return content or b""

        def do_GET(self):
            content = self.do_HEAD()
            for first in range(0, len(content), 1 << 20):
                time.sleep(state.pause)
                state.sent += self.wfile.write(content[first : first + (1 << 20)])

        def log_message(self, *_):
            pass

    def run(*arguments):
        address = f"http://127.0.0.1:{server.server_port}"
        variables = {"HF_ENDPOINT": address, "HF_HOME": str(tmp_path), "HF_HUB_CACHE": str(tmp_path / "hub")}
        variables |= {"HF_HUB_OFFLINE": "0", "NO_PROXY": "127.0.0.1", "HF_HUB_DISABLE_XET": "0"}
        return subprocess.run([sys.executable, *arguments], env=os.environ | variables, capture_output=True, text=True)

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.handle_error = lambda *_: None
        threading.Thread(target=server.serve_forever, daemon=True).start()
        state.run, state.folder = run, tmp_path / "hub" / "models--sentence-transformers--reef" / "snapshots" / COMMIT
        yield state
        server.shutdown()


def test_a_bare_name_is_found_a_pipe_gets_one_line_and_a_missing_tokenizer_is_fetched(hub_server):
    first = hub_server.run("-m", "kpe_core", "download", "reef")
    assert (first.returncode, first.stdout) == (0, f"reef: {hub_server.folder}\n"), first.stderr
    assert first.stderr == "Downloading the encoder reef, which is needed only once.\n"
    (hub_server.folder / "tokenizer.json").unlink()
    assert hub_server.run("-m", "kpe_core", "download", "reef").returncode == 0
    assert (hub_server.folder / "tokenizer.json").is_file()


def test_a_cancelled_download_stops_and_never_goes_through_xet(hub_server):
    hub_server.pause = 0.1
    program = f"""
from huggingface_hub.utils._runtime import is_xet_available
from kpe_core.encoders import hub
def cancel(done, total, stage):
    if total:
        raise SystemExit(f"Xet: {{is_xet_available()}}")
hub.fetch("{NAME}", progress=cancel)
"""
    assert hub_server.run("-c", program).stderr == "Xet: False\n"
    assert not (hub_server.folder / "model.safetensors").exists()


def test_what_a_kill_left_of_a_graph_goes_but_not_what_is_being_written(tmp_path, monkeypatch):
    monkeypatch.setenv("KPE_HOME", str(tmp_path))
    with graph_cache.caching("one", {}) as in_use:
        in_use.write_bytes(b"graph")
        left = Path(shutil.copy(in_use, in_use.with_name(".0123.onnx.89abcdef.tmp")))
        with graph_cache.caching("another", {}) as path:
            path.write_bytes(b"graph")
        assert (left.exists(), in_use.exists()) == (False, True)
