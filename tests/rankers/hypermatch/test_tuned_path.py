"""ONNX Runtime, int8 and workers, against PyTorch on one thread."""

import os
import subprocess
import sys

import numpy as np
import onnx
import pytest
import torch

from kpe_core import Extractor, KpeError, read
from kpe_core.encoders import int8, outliers
from kpe_core.encoders.devices import pick_device
from kpe_core.encoders.encoder import Encoder
from kpe_core.inference import processes
from kpe_core.inference.onnx_graph import OnnxGraph
from kpe_core.rankers import methods
from kpe_core.rankers.hypermatch import ranker as module
from kpe_core.rankers.hypermatch.checkpoint import Checkpoint
from kpe_core.rankers.hypermatch.ranker import HyperMatch
from kpe_core.rankers.methods import checkpoint_folder
from kpe_core.text.words import split_words
from kpe_core.ui.examples import example_text

DEMO = read("demo")[:10]
WORDS = split_words(example_text("Medicine"))


@pytest.mark.parametrize("method", ["hypermatch", "hypermatch-roberta"])
def test_the_graphs_give_what_pytorch_gives_in_any_chunks(method, monkeypatch):
    checkpoint = Checkpoint.load(checkpoint_folder(method))
    reference = HyperMatch(checkpoint, precision="float32", onnx=False).rank(WORDS)
    monkeypatch.setattr(module, "_OCCURRENCES_AT_ONCE", 50)
    tuned, best = HyperMatch(checkpoint, precision="float32").rank(WORDS), reference.best[:20]
    assert np.allclose(tuned.scores, reference.scores, atol=1e-3)
    assert np.allclose(tuned.points(best), reference.points(best), atol=1e-3)
    assert np.allclose(tuned.vectors(best), reference.vectors(best), atol=1e-3)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_cuda_lists_what_the_cpu_lists():
    lists = [
        Extractor("hypermatch", device=device, precision="float32").extract(WORDS.text) for device in ("cpu", "cuda")
    ]
    assert [phrase.text for phrase in lists[0]] == [phrase.text for phrase in lists[1]]


def test_int8_is_another_computation_that_keeps_the_lists():
    exact, rough = (list(Extractor("hypermatch", precision=p).extract_many(DEMO)) for p in ("float32", "int8"))
    common = [len({p.text for p in one} & {p.text for p in other}) for one, other in zip(exact, rough, strict=True)]
    assert sum(common) >= 93
    assert exact[0][0].score != rough[0][0].score


def test_rescaling_the_outliers_leaves_the_exact_states_as_they_are(tiny_encoder, tmp_path):
    encoder = Encoder(tiny_encoder)
    sample, other = encoder.windows(WORDS)[0].ids[:40], encoder.windows(WORDS)[0].ids[None, 40:70]
    model = onnx.load(encoder._model.path)
    nodes = len(model.graph.node)
    outliers.scale_channels(model, sample)
    outliers.scale_pieces(model.graph)
    onnx.save(model, tmp_path / "rescaled.onnx")
    assert len(model.graph.node) - nodes == encoder.layers * (3 + 5)
    assert np.allclose(OnnxGraph(tmp_path / "rescaled.onnx")(other)[0], encoder._model(other)[0], atol=1e-4)


def test_workers_and_neighbours_change_no_result(monkeypatch):
    extractor = Extractor("hypermatch", precision="int8")
    alone = [extractor.extract(document.text, title=document.title) for document in DEMO]
    monkeypatch.setenv("OMP_NUM_THREADS", "3")
    assert list(extractor.extract_many(DEMO[::-1]))[::-1] == alone


@pytest.mark.slow
def test_the_fast_model_gives_the_same_on_processes(monkeypatch):
    extractor = Extractor("hypermatch-fast")
    alone = [extractor.extract(document.text, title=document.title) for document in DEMO]
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    monkeypatch.setattr(processes, "FEWEST_ITEMS", 4)
    monkeypatch.setattr(HyperMatch, "rank", None)  # Only another process can still rank.
    assert list(extractor.extract_many(DEMO)) == alone


@pytest.mark.parametrize(
    ("instructions", "method", "expected"),
    [(True, "auto", "int8"), (False, "auto", "float32"), (True, "hypermatch-roberta", "float32")],
)
def test_auto_follows_from_the_processor_and_results_are_stored_under_what_it_became(
    monkeypatch, instructions, method, expected
):
    monkeypatch.setattr(int8, "has_instructions", lambda: instructions)
    keys = {precision: methods.fingerprint(method, precision=precision) for precision in ("int8", "float32")}
    assert keys.pop(expected) == methods.fingerprint(method, precision="auto") not in keys.values()


@pytest.mark.parametrize(("instructions", "expected"), [(True, "int8"), (False, "float32")])
def test_auto_is_int8_only_for_an_encoder_that_was_measured(tiny_encoder, monkeypatch, instructions, expected):
    monkeypatch.setattr(int8, "has_instructions", lambda: instructions)
    assert Encoder(tiny_encoder, precision="auto").precision == "float32"
    monkeypatch.setattr(int8, "_MEASURED", [tiny_encoder])
    assert Encoder(tiny_encoder, precision="auto").precision == expected


def test_a_precision_that_cannot_run_is_refused():
    with pytest.raises(KpeError, match="only in float32"):
        Extractor("tfidf", precision="int8")
    with pytest.raises(KpeError, match="no precision 'int4'"):
        Extractor(precision="int4")


def test_no_gpu_is_the_default(monkeypatch):
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: True)
    assert (pick_device(), pick_device("mps")) == ("cpu", "mps")


@pytest.mark.slow
def test_with_cached_graphs_the_command_imports_no_torch_and_reports_to_nobody(tmp_path):
    Extractor().extract(WORDS.text)
    (tmp_path / "a.txt").write_text(WORDS.text, encoding="utf-8")
    script = """
import os, sys
from kpe_core.cli import main
main(["extract", "a.txt", "--diversity", "0.5"])
heavy = {"torch", "transformers", "nltk", "scipy", "pandas"}
print(sorted(heavy & set(sys.modules)), os.environ["ORT_DISABLE_TELEMETRY"])
"""
    environment = {name: value for name, value in os.environ.items() if name != "ORT_DISABLE_TELEMETRY"}
    run = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert (run.stdout.splitlines()[-1], len(run.stdout.splitlines())) == ("[] 1", 12), run.stderr
