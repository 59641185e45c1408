import os
import shutil

import pytest

from kpe_core import KpeError
from kpe_core.encoders import hub
from kpe_core.rankers import methods


def test_a_peer_that_is_not_installed_says_how_to_install_it(monkeypatch):
    monkeypatch.setattr(methods, "find_spec", lambda package: None)
    assert "yake" not in methods.available()
    with pytest.raises(KpeError, match="pip install yake"):
        methods.load_ranker("yake")


def test_an_unknown_method_lists_the_known_ones():
    with pytest.raises(KpeError, match=r"no method 'rake'.*textrank"):
        methods.load_ranker("rake")


@pytest.mark.parametrize(("method", "option"), [("tfidf", {"encoder": "bert"}), ("embedrank", {"layers": {1: 1.0}})])
def test_an_option_that_a_method_would_ignore_is_refused(method, option):
    with pytest.raises(KpeError, match="Choose jointgl"):
        methods.load_ranker(method, **option)


def test_only_methods_with_an_encoder_download_one():
    assert methods.encoder_of("textrank") is None
    assert methods.encoder_of("embedrank") == (hub.MINILM, None)
    assert methods.encoder_of("jointgl-tuned") == (hub.BERT, None)


def test_variants_do_not_push_a_named_method_out(tiny_encoder):
    named = methods.load_ranker("tfidf")
    for weight in range(1, 40):
        methods.load_ranker("jointgl", encoder=tiny_encoder, layers={1: weight})
    assert methods.load_ranker("tfidf") is named


def test_a_fingerprint_follows_a_checkpoint_s_content_and_not_its_place_or_dates(tmp_path):
    folder = shutil.copytree(methods.checkpoint_folder("hypermatch-small"), tmp_path / "a", copy_function=shutil.copy)
    assert methods.fingerprint(str(folder)) == methods.fingerprint("hypermatch-small")
    with (folder / "weights.safetensors").open("ab") as weights:
        weights.write(b" ")
    assert methods.fingerprint(str(folder)) != methods.fingerprint("hypermatch-small")


def test_a_fingerprint_follows_the_encoder_s_weights_and_the_text_pipeline(tiny_encoder, tmp_path, monkeypatch):
    seen = [methods.fingerprint("embedrank"), methods.fingerprint("mderank")]
    monkeypatch.setenv("KPE_MODELS", str(tmp_path))
    weights = shutil.copytree(tiny_encoder, tmp_path / "all-MiniLM-L6-v2") / "model.safetensors"
    seen.append(methods.fingerprint("embedrank"))
    before = weights.stat()
    weights.write_bytes(weights.read_bytes()[:-4] + b"1234")
    os.utime(weights, ns=(before.st_atime_ns, before.st_mtime_ns))
    seen.append(methods.fingerprint("embedrank"))
    monkeypatch.setattr(methods, "PIPELINE_VERSION", methods.PIPELINE_VERSION + 1)
    assert len({*seen, methods.fingerprint("embedrank")}) == 5


def test_a_trained_folder_is_never_taken_for_the_shipped_model_of_the_same_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert methods.resolved("hypermatch") == "hypermatch"
    folder = tmp_path / "hypermatch"
    folder.mkdir()
    (folder / "config.json").write_text("{}")
    with pytest.raises(KpeError, match=r"write \./hypermatch"):
        methods.resolved("hypermatch")
    assert methods.resolved("./hypermatch") == methods.resolved(folder.relative_to(tmp_path)) == str(folder)
    assert methods.resolved("auto") == "auto"


@pytest.mark.parametrize(
    ("names", "expected"),
    [(["auto"], {hub.E5, hub.MULTILINGUAL}), ([], {hub.E5, hub.MULTILINGUAL, hub.MINILM, hub.BERT})],
)
def test_kpe_download_fetches_what_is_needed_and_no_more(kpe, monkeypatch, names, expected):
    fetched = set()
    monkeypatch.setattr(hub, "fetch", lambda name, *_, **__: fetched.add(name))
    assert (kpe("download", *names)[0], fetched) == (0, expected)
