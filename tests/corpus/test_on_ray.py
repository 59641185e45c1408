"""kpe extract on a real local Ray."""

import json
import os
import socket
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

from kpe_core import KpeError
from kpe_core.corpus import on_ray
from kpe_core.documents.sources import load_corpus
from kpe_core.encoders.devices import pick_device, pick_precision

pytest.importorskip("ray")


def workers_of(process):
    """The Ray workers that `process` started, and no others."""
    found = []
    for child in psutil.Process(process.pid).children(recursive=True):
        try:
            if "".join(child.cmdline()).startswith("ray::MapWorker"):
                found.append(child)
        except psutil.Error:
            continue
    return found


@pytest.mark.slow
def test_a_killed_worker_loses_and_doubles_nothing(kpe, tiny_encoder, tmp_path):
    texts = [document.text for document in load_corpus("demo")] * 5
    rows = [json.dumps({"id": f"d{number}", "text": text}) for number, text in enumerate(texts)]
    corpus, output = tmp_path / "corpus.jsonl", tmp_path / "out.jsonl"
    corpus.write_text("\n".join([*rows[:5], "broken", *rows[5:]]))
    arguments = ["extract", str(corpus), "--method", "jointgl", "--encoder", tiny_encoder, "--format", "jsonl"]
    expected = [json.loads(line) for line in kpe(*arguments)[1].splitlines()]

    command = [sys.executable, "-m", "kpe_core", *arguments, "--ray", "local", "--output", str(output)]
    two_workers = os.environ | {"RAY_OVERRIDE_RESOURCES": json.dumps({"CPU": 2, "GPU": 0, "memory": 5 * 2**30})}
    journal = tmp_path / ".out.jsonl.partial"
    with subprocess.Popen(command, env=two_workers, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as run:
        try:
            deadline = time.monotonic() + 400
            while not (journal.exists() and journal.read_bytes().count(b"\n") > 2):
                assert run.poll() is None, run.stderr.read()
                assert time.monotonic() < deadline
                time.sleep(0.05)
            workers = workers_of(run)
            assert len(workers) == 2
            workers[0].kill()
            assert journal.read_bytes().count(b"\n") < len(rows) / 2, "The run was nearly over."
            out, err = run.communicate(timeout=400)
        finally:
            run.terminate()

    assert (run.returncode, out) == (0, ""), err
    assert "line 6" in err
    assert "Traceback" not in err
    records = [json.loads(line) for line in output.read_text().splitlines()]
    assert [record["id"] for record in records] == [f"d{number}" for number in range(len(rows))]
    for phrase in (phrase for record in expected for phrase in record["keyphrases"]):
        phrase["score"] = pytest.approx(phrase["score"], rel=1e-4)  # A worker may have another number of threads.
    assert records == expected


@pytest.mark.slow
def test_a_map_by_the_fast_model_is_the_same_through_ray(kpe, kpe_home, tmp_path):
    arguments = ["map", "demo", "--method", "hypermatch-fast", "--format", "json"]
    expected = json.loads(kpe(*arguments)[1])
    (tmp_path / "cache").mkdir()  # It has the graphs, and none of the documents.
    (tmp_path / "cache" / "encoders").symlink_to(kpe_home / "cache" / "encoders")
    command = [sys.executable, "-m", "kpe_core", *arguments, "--ray", "local"]
    run = subprocess.run(command, env=os.environ | {"KPE_HOME": str(tmp_path)}, capture_output=True, text=True)
    assert "Running on Ray" in run.stderr, run.stderr
    assert json.loads(run.stdout) == expected


def test_a_worker_gets_the_callers_choices_and_takes_the_gpu_that_it_is_given(monkeypatch):
    monkeypatch.setattr(os, "environ", dict(os.environ))
    monkeypatch.setattr("torch.cuda.is_available", lambda: True)
    monkeypatch.setattr("torch.cuda.device_count", lambda: 1)
    on_ray._Worker(lambda: str, {"KPE_DEVICE": "cuda:1", "KPE_PRECISION": "float32"})
    assert (pick_device(), pick_precision()) == ("cuda", "float32")


def test_a_gpu_named_by_number_is_the_only_one_that_ray_sees(monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "4,6")
    with on_ray._only_gpu("cuda:1"):
        assert os.environ["CUDA_VISIBLE_DEVICES"] == "6"
    assert os.environ["CUDA_VISIBLE_DEVICES"] == "4,6"


def test_the_hint_to_install_ray_has_the_projects_pin():
    assert f'"{on_ray.REQUIREMENT}"' in (Path(__file__).parents[2] / "pyproject.toml").read_text()


def test_a_worker_loads_once_and_hands_back_a_mistake(monkeypatch):
    monkeypatch.setattr(os, "environ", dict(os.environ))
    loads = []

    def invert(number):
        if not number:
            raise KpeError("No zero.")
        return 1 / number

    def make():
        loads.append(1)
        return invert

    worker = on_ray._Worker(make, {})
    first, second = map(worker, on_ray._blocks(enumerate([1, 2, 3, 4, 0]), []))
    assert (first["error"].to_pylist(), second["error"].to_pylist(), loads) == ([""] * 4, ["No zero."], [1])


def test_an_address_where_no_ray_answers_is_refused():
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        with pytest.raises(KpeError, match="No Ray answers"):
            list(on_ray.ray_map(f"127.0.0.1:{silent.getsockname()[1]}", lambda: str, [(1, 1)]))


def test_a_local_ray_has_no_cause_to_ask_where_it_runs(run_coroutine, monkeypatch, tmp_path):
    from ray._common.usage import usage_lib
    from ray.dashboard.modules.usage_stats.usage_stats_head import UsageStatsHead

    asked, home = [], Path.home()
    monkeypatch.setattr(usage_lib, "get_cloud_from_metadata_requests", lambda: asked.append(Path.home()))

    async def nothing():
        pass

    head = SimpleNamespace(usage_stats_enabled=False, _report_disabled_usage_async=nothing)
    with on_ray._options("local", str(tmp_path)) as options:
        run_coroutine(UsageStatsHead.run(head))
    assert (asked, Path.home(), options["runtime_env"]["env_vars"]) == ([], home, {"HOME": str(home)})
    run_coroutine(UsageStatsHead.run(head))
    assert asked == [home]


def test_a_ray_that_was_imported_for_a_network_is_not_started(monkeypatch):
    monkeypatch.delenv(on_ray._CLUSTERS)
    monkeypatch.setattr("ray.init", pytest.fail)
    with pytest.raises(KpeError, match="would listen on the network"):
        list(on_ray.ray_map("local", lambda: str, [(1, 1)]))


@pytest.mark.slow
def test_workers_and_the_caller_keep_the_user_s_home():
    results = on_ray.ray_map("local", lambda: lambda _: str(Path.home()), [(1, 1)])
    home = str(Path.home())
    assert [(there, str(Path.home())) for _, there in results] == [(home, home)]
