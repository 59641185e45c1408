"""A mistake ends in one message, never in a traceback."""

import shutil
from math import nan
from pathlib import Path

import pytest

from kpe_core import Extractor, KpeError


def one_message(result):
    status, out, err = result
    assert (status, out) == (1, "")
    return err.splitlines()[-1]


@pytest.mark.parametrize("device", ["cpu:", "cpu:x", "cpu:-1", "cpu:0:1"])
def test_a_misspelt_device(kpe, tiny_encoder, device):
    arguments = "extract", "demo", "--method", "jointgl", "--encoder", tiny_encoder, "--device", device
    assert "is not available" in one_message(kpe(*arguments))


@pytest.mark.parametrize("index", ['{"weight_map": {"a', "[]", '{"weight_map": 5}'])
def test_a_damaged_index_of_weights(kpe, tiny_encoder, tmp_path, index):
    folder = shutil.copytree(tiny_encoder, tmp_path / "encoder")
    (folder / "model.safetensors.index.json").write_text(index)
    assert "index.json is damaged" in one_message(kpe("extract", "demo", "--method", "jointgl", "--encoder", folder))


def test_a_full_disk(kpe, monkeypatch):
    with Path("/dev/full").open("w") as full, monkeypatch.context() as patch:
        patch.setattr("sys.stdout", full)
        result = kpe("evaluate", "demo", "--method", "singlerank", "--limit", 1)
    assert "No space left" in one_message(result)


def test_a_huge_top_lists_all_and_a_missing_title_is_none():
    extract = Extractor("singlerank").extract
    assert [phrase.spans for phrase in extract("The dog.", 10**30, diversity=0.5)] == [((4, 7),)]
    assert extract("The dog.", title=None) == extract("The dog.", title=nan) == extract("The dog.")
    with pytest.raises(KpeError, match="title must be a str"):
        extract("The dog.", title=["Dogs"])
