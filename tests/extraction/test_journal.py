"""An --output that is whole or absent, and a batch that goes on where it stopped."""

import json
import resource
import shutil
from contextlib import suppress
from dataclasses import make_dataclass
from pathlib import Path

import filelock
import pytest

import kpe_core
from kpe_core.extraction import batch as engine
from kpe_core.extraction import journal
from kpe_core.rankers import methods
from kpe_core.rankers.selection import Selection

TEXTS = [f"The {animal} sleeps." for animal in ("dog", "cat", "horse", "sheep", "goat")]
KEPT = Path(__file__).parent.parent / "formats" / "batch-journal-1.txt"


@pytest.fixture
def batch(kpe, tmp_path, monkeypatch):
    """batch(stop_at=n) is interrupted after n extractions. Returns the status, the texts extracted and stderr."""
    monkeypatch.chdir(tmp_path)
    extract_one = engine.extract_one

    def run(*flags, texts=TEXTS, stop_at=None):
        Path("in.csv").write_text("\n".join(["text", *texts]))
        extracted = []

        def counted(ranker, selection, document):
            if len(extracted) == stop_at:
                raise KeyboardInterrupt
            extracted.append(document.text)
            return extract_one(ranker, selection, document)

        monkeypatch.setattr(engine, "extract_one", counted)
        status, _, err = kpe("extract", "in.csv", "--method", "singlerank", "--output", "out.jsonl", *flags)
        return status, extracted, err

    return run


OUTPUT, JOURNAL = Path("out.jsonl"), Path(".out.jsonl.partial")


def test_a_stopped_run_leaves_the_old_output_and_goes_on(batch):
    batch()
    whole = OUTPUT.read_bytes()
    OUTPUT.write_text("old")
    assert batch(stop_at=3)[:2] == (130, TEXTS[:3])
    assert OUTPUT.read_text() == "old"
    assert batch()[:2] == (0, TEXTS[3:])
    assert OUTPUT.read_bytes() == whole
    assert sorted(path.name for path in Path().iterdir()) == ["in.csv", "out.jsonl"]


@pytest.mark.parametrize(
    ("damage", "kept"),
    [
        (lambda b: b[:-1], 2),
        (lambda b: b.replace(b"cat", b"cot"), 1),
        (lambda b: b[:9], 0),
        (lambda b: b + bytes(9), 3),
    ],
)
def test_what_is_damaged_is_extracted_again(batch, damage, kept):
    batch(stop_at=3)
    JOURNAL.write_bytes(damage(JOURNAL.read_bytes()))
    assert batch()[1] == TEXTS[kept:]
    phrases = [json.loads(line)["keyphrases"][0]["text"] for line in OUTPUT.read_text().splitlines()]
    assert [phrase.split()[0] for phrase in phrases] == [text.split()[1] for text in TEXTS]


def test_other_settings_or_texts_are_not_mixed_in(batch):
    batch(stop_at=3)
    assert batch("--top", 1)[1] == TEXTS
    batch(stop_at=3)
    assert batch(texts=[TEXTS[0], "The fox."])[1] == ["The fox."]
    batch(stop_at=3)
    assert batch(texts=TEXTS[:2])[1] == []
    assert len(OUTPUT.read_text().splitlines()) == 2


def test_a_full_disk_loses_nothing(batch):
    batch(stop_at=2)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (JOURNAL.stat().st_size + 20, limits[1]))
    try:
        status, _, err = batch()
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert (status, OUTPUT.exists()) == (1, False)
    assert "run the same command" in err
    assert batch()[:2] == (0, TEXTS[2:])


def test_two_runs_do_not_share_an_output(batch):
    with filelock.FileLock(f"{JOURNAL}.lock"):
        assert "Another run" in batch()[2]


def test_an_upgrade_keeps_a_journal_unless_it_changes_the_results(batch, monkeypatch):
    batch(stop_at=3)
    monkeypatch.setattr(kpe_core, "__version__", "9.9")
    assert "0.1" not in JOURNAL.read_text().splitlines()[0]
    assert batch()[:2] == (0, TEXTS[3:])
    batch(stop_at=3)
    monkeypatch.setattr(methods, "PIPELINE_VERSION", methods.PIPELINE_VERSION + 1)
    assert batch()[:2] == (0, TEXTS)


def test_a_setting_that_an_upgrade_adds_counts_only_when_it_is_used(tmp_path):
    upgraded = make_dataclass("Selection", [("new", int, 0)], bases=(Selection,), frozen=True, kw_only=True)

    def kept(selection):
        settings = engine.BatchSettings(method="singlerank", selection=selection)
        with suppress(KeyboardInterrupt), journal.journal_of(tmp_path / "out", settings):
            raise KeyboardInterrupt
        return sum(len(path.read_text().splitlines()[1:]) for path in tmp_path.glob(".out.partial"))

    shutil.copy(KEPT, tmp_path / ".out.partial")
    assert [kept(upgraded()), kept(upgraded(new=1))] == [2, 0]


@pytest.mark.parametrize("format", ["jsonl", "csv", "table"])
def test_a_journal_of_version_1_goes_on(batch, format):
    shutil.copy(KEPT, JOURNAL)
    assert batch("--format", format)[:2] == (0, TEXTS[2:])
    assert all(text.split()[1] in OUTPUT.read_text() for text in TEXTS)


def test_a_journal_of_version_2_goes_on(batch):
    shutil.copy(KEPT.with_name("batch-journal-2.txt"), JOURNAL)
    assert batch()[:2] == (0, TEXTS[2:])


def test_a_newer_journal_is_refused(batch):
    JOURNAL.write_text(json.dumps({"format_version": journal.FORMAT_VERSION + 1}) + "\n")
    assert ".out.jsonl.partial was left by a newer" in batch()[2]
    assert JOURNAL.exists()
