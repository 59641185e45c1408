import csv
import io
import json
import shlex
import subprocess
import sys
import time

import numpy as np
import pytest

import kpe_core
from kpe_core.documents.corpora.named import load_named
from kpe_core.encoders.encoder import shared_encoder
from kpe_core.probing import saved
from kpe_core.probing.run import Run
from kpe_core.storage.files import cache_dir, data_dir


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    path = tmp_path_factory.mktemp("sweep") / "my corpus.jsonl"
    documents = load_named("demo")[:6]
    rows = [{"id": f"={one.id}", "text": one.full_text, "keyphrases": one.keyphrases} for one in documents]
    path.write_text("\n".join(map(json.dumps, [*rows, {"id": "bare", "text": "No labels.", "keyphrases": []}])))
    return path


@pytest.fixture(scope="module")
def encoder(tiny_encoder):
    return shared_encoder(tiny_encoder)  # Held, so that each command finds it loaded.


@pytest.mark.parametrize("flags", [["--protocol", "jointgl"], ["--protocol", "present", "--first-window"], []])
def test_the_last_layer_is_what_evaluate_gives(kpe, corpus, encoder, flags):
    flags = [corpus, "--encoder", encoder.name, "--format", "json", *flags]
    swept = json.loads(kpe("sweep", *flags)[1])
    evaluated = json.loads(kpe("evaluate", "--method", "jointgl", *flags)[1])
    assert [layer["layer"] for layer in swept["layers"]] == [0, 1, 2, 3]
    assert (swept["documents"], swept["skipped"]) == (6, 1)
    for measure in ("precision", "recall", "f1"):
        assert swept["layers"][-1][measure] == evaluated[measure]


def test_bert_gives_the_same_in_both_commands(kpe, corpus):
    bert = shared_encoder("bert")
    swept = json.loads(kpe("sweep", corpus, "--encoder", bert.name, "--format", "json")[1])
    evaluated = json.loads(kpe("evaluate", corpus, "--method", "jointgl", "--format", "json")[1])
    assert swept["layers"][12]["f1"] == evaluated["f1"]
    assert evaluated["f1"]["10"] > 20


def test_the_printed_command_and_the_function_repeat_the_run(kpe, corpus, encoder):
    flags = ["--beta", "0.25", "--mix", "1-2,3:0.5", "--selective", "2:0.8", "--transform", "standardize"]
    first = json.loads(kpe("sweep", corpus, "--encoder", encoder.name, *flags, "--format", "json")[1])
    assert json.loads(kpe(*shlex.split(first["command"])[1:], "--format", "json")[1]) == first
    result = kpe_core.sweep(corpus, encoder=encoder.name, beta=0.25, mixes=[{1: 1, 2: 1, 3: 0.5}], selective="2:0.8")
    result = result.under(transform="standardize")
    assert result.command == first["command"]
    table = result.table()
    for mix in first["mixes"]:
        assert table.loc[mix["name"], "f1@10"] == pytest.approx(mix["f1"]["10"], abs=0.006)
        assert table.loc[mix["name"], "p_holm"] == pytest.approx(mix["f1_at_10"]["p_holm"], abs=1e-4)
    assert result.per_document().groupby("embedding")["f1@5"].mean()["layer 2"] == pytest.approx(
        table.loc["layer 2", "f1@5"], abs=1e-3
    )
    assert result.figure().data[1].y == pytest.approx(table["f1@10"].to_numpy()[:4])
    assert r"\gamma" in result.latex()


def test_the_other_formats(kpe, corpus, encoder, tmp_path):
    flags = ["sweep", corpus, "--encoder", encoder.name]
    status, table, _ = kpe(*flags, "--figure", tmp_path / "layers.svg")
    assert status == 0
    assert "6 documents, standard protocol" in table
    assert "control: multi-word first" in table
    assert "<svg" in (tmp_path / "layers.svg").read_text()
    rows = list(csv.DictReader(io.StringIO(kpe(*flags, "--format", "csv")[1])))
    assert (len(rows), rows[0]["id"], rows[0]["embedding"]) == (6 * 8, "'=astronomy-1", "layer 0")
    assert kpe(*flags, "--format", "latex")[1].startswith(r"\begin{table}")


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["nowhere"], "no file, folder or corpus"),
        (["demo", "--figure", "a.gif"], ".svg"),
        (["demo", "--beta", "2"], "β is 2"),
        (["demo", "--mix", "last"], "not a mix of layers"),
        (["demo", "--selective", "best"], "K:GAMMA"),
    ],
)
def test_a_mistake_gets_one_message(kpe, flags, message):
    status, output, error = kpe("sweep", *flags)
    assert (status, output, error.count("\n")) == (1, "", 1)
    assert message in error


@pytest.mark.parametrize(
    ("name", "flags"),
    [("documents.csv", ["--export", "."]), ("figure.csv", ["--export", "."]), ("a.npz", ["--save-arrays", "a.npz"])],
)
@pytest.mark.parametrize("role", [[], ["demo", "--scorer", "probe", "--training"]])
def test_no_output_replaces_an_input_and_that_is_known_before_the_work(kpe, tmp_path, monkeypatch, name, flags, role):
    monkeypatch.chdir(tmp_path)
    (tmp_path / name).write_text(content := "text,keyphrases\nCoral reefs bleach.,coral reefs\n")
    status, _, error = kpe("sweep", *role, name, "--encoder", "no-such-model", *flags)
    assert (status, "is also an input" in error) == (1, True)
    assert [path.read_text() for path in tmp_path.iterdir()] == [content]


def test_an_export_from_python_spares_its_input_too(encoder, tmp_path):
    (path := tmp_path / "documents.csv").write_text("text,keyphrases\nCoral reefs bleach.,coral reefs\n")
    with pytest.raises(kpe_core.KpeError, match="is also an input"):
        kpe_core.sweep(path, encoder=encoder.name).export(tmp_path)
    assert list(tmp_path.iterdir()) == [path]


def test_a_limit_cuts_only_the_scored_corpus_and_the_methods_name_no_path(kpe, corpus, encoder, tmp_path):
    (scored := tmp_path / "scored.jsonl").write_text("\n".join(json.dumps(d.to_json()) for d in load_named("demo")[9:]))
    flags = ["--scorer", "probe", "--training", corpus, "--validation", corpus, "--selective", "2:0.9", "--limit", 2]
    assert kpe("sweep", scored, "--encoder", encoder.name, *flags, "--export", tmp_path / "study")[0] == 0
    methods = (tmp_path / "study" / "methods.txt").read_text()
    assert "on 2 documents of scored.jsonl (the corpus was cut to its first 2)" in methods
    assert "trained on 6 documents of my corpus.jsonl" in methods
    assert "validation data were 6 documents of my corpus.jsonl" in methods
    assert "/" not in methods


def test_the_command_and_the_function_give_the_same_notices_and_the_run_keeps_them(kpe, encoder, tmp_path):
    rows = [{"text": "Les récifs coralliens blanchissent dans la mer chaude.", "keyphrases": ["récifs"]}, {"text": ""}]
    (path := tmp_path / "french.jsonl").write_text("\n".join(map(json.dumps, rows)))
    notices = kpe_core.sweep(path, encoder=encoder.name).notices
    errors = kpe("sweep", path, "--encoder", encoder.name)[2]
    assert sum(notice.level == "warning" for notice in notices) >= 2
    assert all(notice.message[:30] in errors for notice in notices)
    headers = saved.listed(saved.runs_folder(data_dir())).values()
    assert [header.notices for header in headers if header.settings.data == str(path)] == [notices]


def test_a_user_s_duplicates_are_scored_once_unless_they_are_to_be_kept(kpe, corpus, encoder, tmp_path):
    rows = [json.loads(line) for line in corpus.read_text().splitlines()[:3]]
    (path := tmp_path / "twice.jsonl").write_text("\n".join(map(json.dumps, [*rows, rows[0] | {"id": "copy"}])))
    merged, kept = (
        json.loads(kpe("sweep", path, "--encoder", encoder.name, "--format", "json", *flags)[1])
        for flags in ([], ["--keep-duplicates"])
    )
    assert (merged["documents"], kept["documents"]) == (3, 4)
    assert kept["command"].endswith("--keep-duplicates")


@pytest.fixture
def new_home(kpe_home, tmp_path, monkeypatch):
    """Move to a home with no runs and no cached states."""

    def move(name):
        (tmp_path / name / "cache").mkdir(parents=True)
        (tmp_path / name / "cache" / "encoders").symlink_to(kpe_home / "cache" / "encoders")
        monkeypatch.setenv("KPE_HOME", str(tmp_path / name))

    return move


@pytest.mark.slow
def test_a_killed_sweep_resumes(kpe, encoder, new_home):
    new_home("killed")
    flags, folder = ["sweep", "demo", "--encoder", encoder.name], saved.runs_folder(data_dir())
    with subprocess.Popen([sys.executable, "-m", "kpe_core", *flags], stdout=subprocess.DEVNULL) as process:
        while process.poll() is None and not saved.listed(folder):
            time.sleep(0.01)
        process.kill()
    [(path, header)] = saved.listed(folder).items()
    assert not header.complete
    kept = sorted((cache_dir() / "states").iterdir(), key=lambda file: file.stat().st_mtime_ns)[: len(header.ids)]
    for file in kept:
        (cache_dir() / file.name).hardlink_to(file)
    assert kpe(*flags)[0] == 0
    assert len(Run.load(path).header.ids) == 40
    assert kept
    assert all(file.samefile(cache_dir() / file.name) for file in kept)


@pytest.mark.slow
def test_ray_gives_the_scores_of_one_process(kpe, corpus, encoder, new_home, monkeypatch):
    pytest.importorskip("ray")
    monkeypatch.setenv("RAY_OVERRIDE_RESOURCES", '{"CPU": 2}')
    runs = []
    for name, flags in {"alone": [], "ray": ["--ray", "local"]}.items():
        new_home(name)
        assert kpe("sweep", corpus, "--encoder", encoder.name, "--transform", "centre", *flags)[0] == 0
        runs += map(Run.load, saved.listed(saved.runs_folder(data_dir())))
        monkeypatch.setattr(encoder, "stream", None)  # From here on, only a worker can encode.
    assert runs[0].header.ids == runs[1].header.ids
    assert np.array_equal(runs[0].counts, runs[1].counts)
