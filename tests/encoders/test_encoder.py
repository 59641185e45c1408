"""The encoder against transformers itself, and its windows, cache and errors."""

import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch
from torch.testing import assert_close

from kpe_core import KpeError
from kpe_core.encoders import export as exports
from kpe_core.encoders import hub
from kpe_core.encoders.backbone import Backbone
from kpe_core.encoders.devices import pick_device
from kpe_core.encoders.encoder import Encoder, shared_encoder
from kpe_core.storage.files import cache_dir
from kpe_core.text.words import split_words

TEXT = "Hyperbolic embeddings, unlike flat ones, fit trees."
LONG = " ".join(f"Sentence number {number} speaks of curved spaces." for number in range(70))


@pytest.fixture(scope="module")
def encoder(tiny_encoder):
    return shared_encoder(tiny_encoder)


def reference(folder, text):
    from transformers import AutoModel, AutoTokenizer

    inputs = AutoTokenizer.from_pretrained(folder)(text, return_tensors="pt")
    with torch.no_grad():
        layers = AutoModel.from_pretrained(folder)(**inputs, output_hidden_states=True).hidden_states
    return torch.stack(layers, dim=2)[0], inputs.word_ids()


def test_every_layer_equals_transformers_for_both_poolings(encoder, tiny_encoder):
    expected, owners = reference(tiny_encoder, TEXT)
    words = split_words(TEXT)
    pieces = [[index for index, owner in enumerate(owners) if owner == word] for word in range(len(words))]
    mean, first = (encoder.encode([words], pooling=pooling)[0] for pooling in ("mean", "first"))
    assert mean.words.shape == (len(words), 4, 32)
    assert_close(mean.words, torch.stack([expected[own].mean(dim=0) for own in pieces]), atol=1e-4, rtol=1e-4)
    assert_close(first.words, expected[[own[0] for own in pieces]], atol=1e-4, rtol=1e-4)
    assert_close(mean.document, expected[:1], atol=1e-4, rtol=1e-4)


def test_roberta_gets_the_pieces_of_running_text_and_no_special_token_from_it():
    from transformers import AutoTokenizer

    roberta = shared_encoder("roberta", depth=8)
    tokenizer = AutoTokenizer.from_pretrained(roberta.folder)
    assert roberta.windows(split_words(TEXT))[0].ids.tolist() == tokenizer(" " + TEXT).input_ids
    inner = roberta.windows(split_words("A <s> and a <mask> </s> here"))[0].ids[1:-1].tolist()
    assert not set(inner) & set(tokenizer.all_special_ids)
    assert len(roberta.windows(split_words("word " * 600), first_only=True)[0].ids) == 512


def test_a_long_document_is_read_whole_in_windows_that_end_on_sentences(encoder):
    words = split_words(LONG)
    windows = encoder.windows(words)
    assert len(windows) > 2
    assert [window.start for window in windows] == [0, *(window.end for window in windows[:-1])]
    assert all(len(window.ids) <= 512 and words.forms[window.end - 1] == "." for window in windows)
    states = encoder.encode([words])[0]
    assert (len(states.words), len(states.document)) == (len(words), len(windows))
    read, (only,) = encoder.read(words, first_window=True)
    assert len(read) == only.end < len(words)


def test_one_endless_sentence_an_endless_word_and_no_words_all_fit(encoder):
    documents = [split_words(text) for text in ("curved " * 900, "x" * 5000, "")]
    assert [len(states.words) for states in encoder.encode(documents)] == [900, 1, 0]


def test_padded_batches_give_the_states_of_single_windows(encoder):
    texts = (TEXT, LONG, TEXT + " Yes.", "Short.")
    windows = [window for text in texts for window in encoder.windows(split_words(text))]
    with torch.no_grad():
        batched = Backbone(encoder.folder).run(windows)
    for together, alone in zip(batched, encoder.run(windows), strict=True):
        assert_close(together, alone, atol=1e-4, rtol=1e-4)


def test_threads_share_one_copy_and_each_gets_its_own_states(encoder, tiny_encoder):
    documents = [split_words("curved space " * count) for count in range(1, 21)]
    with ThreadPoolExecutor(20) as pool:
        copies = set(pool.map(lambda _: shared_encoder(tiny_encoder), documents))
        at_once = list(pool.map(lambda words: encoder.encode([words])[0], documents))
    assert copies == {encoder}
    assert all(torch.equal(a.words, b.words) for a, b in zip(at_once, encoder.encode(documents), strict=True))


@pytest.mark.parametrize("suffix", [".onnx", ""])
def test_a_damaged_graph_is_rebuilt(encoder, tiny_encoder, suffix, tmp_path, monkeypatch):
    monkeypatch.setenv("KPE_HOME", str(tmp_path))
    Encoder(tiny_encoder)
    [path] = (graph.with_suffix(suffix) for graph in (cache_dir() / "encoders").glob("*.onnx"))
    content = path.read_bytes()
    path.write_bytes(content[: len(content) // 2] + b"\x7f" * 999 + content[len(content) // 2 + 999 :])
    words = split_words(TEXT)
    assert torch.equal(Encoder(tiny_encoder).encode([words])[0].words, encoder.encode([words])[0].words)
    assert b"\x7f" * 999 not in path.read_bytes()


def test_one_encoder_s_export_keeps_no_prepared_encoder_waiting(tiny_encoder, tmp_path, monkeypatch):
    monkeypatch.setenv("KPE_HOME", str(tmp_path))
    Encoder(tiny_encoder, depth=1)
    export, loaded = exports.export, []

    def export_after_another_load(*arguments):
        loaded.append(pool.submit(shared_encoder, tiny_encoder, depth=1).result(timeout=60))
        return export(*arguments)

    monkeypatch.setattr(exports, "export", export_after_another_load)
    with ThreadPoolExecutor(1) as pool:
        shared_encoder(tiny_encoder, depth=2)
    assert [encoder.layers for encoder in loaded] == [1]


def test_an_encoder_that_lacks_weights_is_refused_rather_than_filled_at_random(tiny_encoder, tmp_path):
    import safetensors.torch

    shutil.copytree(tiny_encoder, tmp_path, dirs_exist_ok=True)
    tensors = safetensors.torch.load((tmp_path / "model.safetensors").read_bytes())
    safetensors.torch.save_file({k: v for k, v in tensors.items() if ".2." not in k}, tmp_path / "model.safetensors")
    with pytest.raises(KpeError, match="lacks weights"):
        Encoder(str(tmp_path))


def test_pickled_weights_are_refused(tiny_encoder, tmp_path):
    shutil.copytree(tiny_encoder, tmp_path, dirs_exist_ok=True)
    (tmp_path / "model.safetensors").rename(tmp_path / "pytorch_model.bin")
    with pytest.raises(KpeError, match="never loaded"):
        Encoder(str(tmp_path))


def test_a_models_folder_stands_in_for_the_hub(tiny_encoder, tmp_path, monkeypatch):
    shutil.copytree(tiny_encoder, tmp_path / "roberta-base")
    monkeypatch.setenv("KPE_MODELS", str(tmp_path))
    assert hub.fetch(hub.ROBERTA) == tmp_path / "roberta-base"
    assert hub.identity("roberta") == (hub.ROBERTA, None)


@pytest.mark.parametrize(
    ("name", "revision", "folder"),
    [("other/roberta-base", None, "other/roberta-base"), (hub.ROBERTA, "abc123", "roberta-base@abc123")],
)
def test_a_models_folder_serves_no_other_owner_or_revision(tiny_encoder, tmp_path, monkeypatch, name, revision, folder):
    shutil.copytree(tiny_encoder, tmp_path / "roberta-base")
    monkeypatch.setenv("KPE_MODELS", str(tmp_path))
    assert hub.locate(name, revision) is None
    shutil.copytree(tiny_encoder, tmp_path / folder)
    assert (hub.locate(name, revision), hub.identity(name, revision)) == (tmp_path / folder, (name, revision))


def test_a_folder_of_unknown_ownership_is_recorded_as_that_folder(tiny_encoder, tmp_path, monkeypatch):
    shutil.copytree(tiny_encoder, tmp_path / "mine")
    monkeypatch.setenv("KPE_MODELS", str(tmp_path))
    assert hub.identity("anyone/mine") == (str(tmp_path / "mine"), None)


def test_an_absent_device_is_named():
    with pytest.raises(KpeError, match=r"tpu is not available.*cpu"):
        pick_device("tpu")
