import json
import logging
from dataclasses import replace

import numpy as np
import pytest

from kpe_core import KpeError
from kpe_core.probing import runner, saved, states
from kpe_core.probing.mixes import Selective
from kpe_core.probing.run import Run
from kpe_core.probing.runner import run_sweep
from kpe_core.probing.settings import TRANSFORMS, SweepSettings
from kpe_core.rankers.jointgl.graph import PhraseGraph
from kpe_core.storage.files import cache_dir


@pytest.fixture
def settings(encoder):
    return SweepSettings(data="mine.csv", encoder=encoder.name)


def cached():
    return sorted((cache_dir() / "states").iterdir())


def stop_after(count):
    def report(done, total, stage):
        if (stage, done) == ("Encoding", count):
            raise KeyboardInterrupt

    return report


def test_one_pass_serves_every_later_setting(documents, settings, encoded):
    first = run_sweep(documents, settings)
    other = replace(settings, graph=PhraseGraph(beta=0.4), mixes=({1: 1, 3: 2},), selective=(Selective(k=2),))
    second = run_sweep(documents, other)
    assert len(encoded) == len(documents)
    assert first.header.transforms == TRANSFORMS
    assert first.header.id != second.header.id
    assert not np.array_equal(first.counts[:, :, :, :4], second.counts[:, :, :, :4])


def test_a_stopped_sweep_is_saved_and_resumes_where_it_was(documents, settings, encoded, tmp_path):
    shown = []
    with pytest.raises(KeyboardInterrupt):
        run_sweep(documents, settings, folder=tmp_path, progress=stop_after(3), show=shown.append)
    [(path, header)] = saved.listed(tmp_path).items()
    assert (header.complete, len(header.ids), header.total, len(shown[0].header.ids)) == (False, 3, len(documents), 1)
    partial = Run.load(path)
    resumed = run_sweep(saved.documents_of(path, header), header.settings, folder=tmp_path)
    assert len(encoded) == len(documents)
    assert [header.complete for header in saved.listed(tmp_path).values()] == [True]
    assert np.array_equal(partial.counts[:, 0], resumed.counts[:3, 0])
    for file in cached():
        file.unlink()
    with pytest.raises(KeyboardInterrupt):
        run_sweep(documents, settings, folder=tmp_path, progress=stop_after(2))
    assert np.array_equal(Run.load(path).counts, run_sweep(documents, settings).counts)


def test_a_sweep_that_an_earlier_release_left_unfinished_is_resumed_and_replaced(
    documents, settings, encoded, tmp_path, monkeypatch
):
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(runner, "__version__", "0.1.0")
        run_sweep(documents, settings, folder=tmp_path, progress=stop_after(3))
    [(path, header)] = saved.listed(tmp_path).items()
    resumed = run_sweep(saved.documents_of(path, header), header.settings, folder=tmp_path)
    assert len(encoded) == len(documents)
    assert resumed.header.id != header.id
    assert list(saved.listed(tmp_path).values()) == [resumed.header]


@pytest.mark.parametrize(("device", "kind"), [("cuda:1", "cuda"), ("cpu", "cpu")])
def test_on_ray_a_gpu_is_reserved_for_the_workers_and_none_is_needed_here(
    documents, settings, encoder, encoded, monkeypatch, device, kind
):
    devices, reserved = [], []

    def ray_map(address, make_worker, items, *, device):
        reserved.append(device)
        worker = make_worker()
        return ((key, worker(item)) for key, item in items)

    monkeypatch.setattr(runner, "ray_map", ray_map)
    monkeypatch.setattr(runner, "open_model", lambda name, device, attention: devices.append(device) or encoder)
    run = run_sweep(documents[:2], settings, device=device, ray="local", transformed=False)
    assert (reserved, devices, run.header.versions["device"]) == ([device], ["cpu", kind], kind)


def test_a_run_without_transforms_does_not_replace_the_same_run_with_them(documents, settings, tmp_path):
    for transformed, kept in ((False, ("none",)), (True, TRANSFORMS), (False, TRANSFORMS)):
        run_sweep(documents[:2], settings, folder=tmp_path, transformed=transformed)
        assert [header.transforms for header in saved.listed(tmp_path).values()] == [kept]


def test_the_cache_keeps_under_its_cap_by_dropping_other_sweeps_first(documents, settings, encoded, monkeypatch):
    whole = run_sweep(documents[:4], settings)
    own, size = cached(), sum(file.stat().st_size for file in cached())
    monkeypatch.setenv("KPE_CACHE_GB", str(size / 1e9))
    run_sweep(documents[4:6], settings)
    assert sum(file.stat().st_size for file in cached()) <= size
    assert len(set(cached()) - set(own)) == 2
    monkeypatch.setenv("KPE_CACHE_GB", "0")
    encoded.clear()
    assert np.array_equal(run_sweep(documents[:4], settings, transformed=True).counts, whole.counts)


def test_a_corpus_over_the_cap_is_encoded_once_and_goes_without_transforms(
    documents, settings, encoded, monkeypatch, caplog
):
    monkeypatch.setenv("KPE_CACHE_GB", "0.0001")
    with caplog.at_level(logging.WARNING):
        run = run_sweep(documents, settings)
    assert (len(encoded), run.header.transforms, run.header.complete) == (len(documents), ("none",), True)
    assert 0 < len(cached()) < len(documents)
    assert "KPE_CACHE_GB" in caplog.text


def test_a_damaged_cache_file_is_encoded_again(documents, settings, encoded):
    before = run_sweep(documents, settings)
    cut, zeroed, *_ = cached()
    cut.write_bytes(cut.read_bytes()[:500])
    zeroed.write_bytes(zeroed.read_bytes()[:-500] + bytes(500))
    assert np.array_equal(run_sweep(documents, settings).counts, before.counts)
    assert len(encoded) == len(documents) + 2


def test_a_folder_that_cannot_be_written_loses_no_result(documents, settings, encoded, tmp_path, caplog):
    (tmp_path / "cache").write_text("in the way")
    run = run_sweep(documents[:2], settings, folder=tmp_path / "cache")
    assert run.header.complete
    assert "not saved" in caplog.text


def test_documents_without_labels_are_counted_and_not_encoded(documents, settings, encoded):
    run = run_sweep([documents[0], replace(documents[1], keyphrases=())], settings)
    assert (run.header.ids, run.header.unlabelled, len(encoded)) == ((documents[0].id,), 1, 1)
    with pytest.raises(KpeError, match="keyphrases column"):
        run_sweep([replace(documents[1], keyphrases=())], settings)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"mixes": ({7: 1.0},)}, "no layer 7"),
        ({"selective": (Selective(k=4),)}, "at most 3"),
        ({"selective": (Selective(k=2, on="validation"),)}, "no validation split"),
        ({"selective": (Selective(k=2),), "validation": "demo"}, "in common"),
        ({"validation": "demo"}, "Nothing is chosen"),
    ],
)
def test_a_mistake_is_refused_before_any_encoding(documents, settings, encoded, change, message):
    with pytest.raises(KpeError, match=message):
        run_sweep(documents, replace(settings, **change))
    assert not encoded


def test_a_training_document_that_differs_only_in_case_and_punctuation_is_refused(documents, settings, tmp_path):
    copy = {"text": documents[0].full_text.upper().replace(",", " "), "keyphrases": ["x"]}
    (path := tmp_path / "training.jsonl").write_text(json.dumps(copy))
    with pytest.raises(KpeError, match="in common"):
        run_sweep(documents, replace(settings, scorers=("probe",), training=str(path)))


def test_a_document_too_large_for_memory_is_named(documents, settings, monkeypatch):
    monkeypatch.setattr(states, "_LARGEST_DOCUMENT", 100)
    with pytest.raises(KpeError, match=f"{documents[0].id} is too long"):
        run_sweep(documents, settings)
