"""A sweep from the command and from Python, with all that it exports."""

import json
import re
import shlex
from pathlib import Path

import numpy as np
import pytest

import kpe_core
from kpe_core.probing.models import open_model
from kpe_core.text.words import split_words


def test_the_command_gives_scorers_heads_a_paired_test_arrays_and_a_folder(
    kpe, tiny_encoder, tiny_t5, tmp_path, monkeypatch
):
    flags = ["--scorer", "probe", "--scorer", "embedrank", "--heads", "--against", tiny_t5, "--limit", 6]
    flags += ["--measure", "recall@5"]
    files = ["--export", tmp_path / "study", "--save-arrays", tmp_path / "a.npz"]
    status, output, errors = kpe("sweep", "demo", "--encoder", tiny_encoder, *flags, *files, "--format", "json")
    assert status == 0, errors
    result = json.loads(output)
    assert (result["documents"], list(result["scorers"])) == (6, ["probe", "probe-control", "embedrank", "attention"])
    assert result["layers"] == result["scorers"]["probe"]["layers"]
    assert [(head["layer"], head["head"], list(head["f1"])) for head in result["heads"]][-1] == (
        3,
        2,
        ["5", "10", "15"],
    )
    assert [pair["layer"] for pair in result["against"]["by_relative_depth"]] == [0, 2, 3]

    arrays = np.load(tmp_path / "a.npz")
    assert arrays["scores"][:, 2, 1, -2].mean() == pytest.approx(
        result["scorers"]["embedrank"]["layers"][1]["f1"]["10"], abs=0.006
    )
    assert arrays["phrase_vectors"].shape == (len(arrays["phrases"]), 4, 32)
    assert (arrays["phrase_documents"][-1], arrays["phrase_gold"].any()) == (5, True)

    study = tmp_path / "study"
    assert all((study / f"{name}.pdf").read_bytes().startswith(b"%PDF") for name in ("figure", "heads"))
    assert all(
        part in (study / "methods.txt").read_text()
        for part in ("6 documents", "5-fold", "ridge", "[CLS]", "mean of the text")
    )
    for text in ("methods.txt", "command.txt", "table.tex", "figure.csv"):
        assert str(Path(tiny_encoder).parent) not in (study / text).read_text()
    command, note = (study / "command.txt").read_text().splitlines()
    for folder in map(Path, (tiny_encoder, tiny_t5)):
        assert folder.name in note
        (tmp_path / folder.name).symlink_to(folder)
    monkeypatch.chdir(tmp_path)
    assert json.loads(kpe(*shlex.split(command)[1:], "--format", "json")[1]) == result
    assert "recall_at_5" in result["layers"][0]
    assert "The best head by cross-validation" in kpe("sweep", "demo", "--encoder", tiny_encoder, *flags)[1]


def test_the_manual_s_own_scorer_runs(tiny_encoder, monkeypatch):
    manual = (Path(__file__).parents[2] / "docs" / "reference" / "sweep.md").read_text(encoding="utf-8")
    code = re.search(r"```python\n(.*?)```", manual, re.DOTALL)[1]
    assert len(code.splitlines()) <= 15
    real = kpe_core.sweep
    monkeypatch.setattr(
        kpe_core, "sweep", lambda _, **options: real("demo", **options | {"encoder": tiny_encoder, "limit": 3})
    )
    exec(code, names := {})
    assert len(names["run"].table()) == 8


def test_an_own_scorer_sees_every_word_and_its_mistakes_are_named(tiny_encoder):
    def embedrank(states, candidates):
        document = states.words.mean(axis=0)
        means = [states.words[own.start : own.end].mean(axis=0) for own in candidates]
        return [mean @ document / np.linalg.norm(mean) for mean in means]

    run = kpe_core.sweep("demo", encoder=tiny_encoder, scorer=[embedrank, "embedrank"], limit=3)
    assert run.table()["f1@10"].tolist() == run.under(scorer="embedrank").table()["f1@10"].tolist()
    assert run.arrays()["scorers"].tolist() == ["embedrank (custom, 1)", "embedrank"]
    with pytest.raises(kpe_core.KpeError, match="for each of the"):
        kpe_core.sweep("demo", encoder=tiny_encoder, scorer=lambda states, candidates: [1.0], limit=1)
    with pytest.raises(kpe_core.KpeError, match="Choose from: jointgl"):
        kpe_core.sweep("demo", encoder=tiny_encoder, scorer="rake", limit=1)


def test_a_trained_hypermatch_differs_from_its_base_only_in_the_layers_that_were_tuned():
    words = split_words("Marine heat waves drive coral bleaching.")
    tuned, base = (open_model(name, attention=True).encode([words])[0].words for name in ("hypermatch", "e5-small-v2"))
    assert [bool((tuned - base)[:, layer].abs().max() > 1e-3) for layer in range(13)] == [False] * 4 + [True] * 9
