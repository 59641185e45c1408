"""An --output that is whole or absent, and a batch that goes on where it stopped."""

import json
import resource
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from kpe_core.corpus import journal
from kpe_core.extraction import batch as engine
from kpe_core.rankers import methods

TEXTS = [f"The {animal} sleeps." for animal in ("dog", "cat", "horse", "sheep", "goat")]
FORMATS = Path(__file__).parents[1] / "formats"


@pytest.fixture
def batch(kpe, tmp_path, monkeypatch):
    """batch(stop_at=n) is interrupted after n extractions. Returns the status, the texts extracted and stderr."""
    monkeypatch.chdir(tmp_path)
    words_of = engine.words_of

    def run(*flags, texts=TEXTS, stop_at=None):
        Path("in.csv").write_text("\n".join(["text", *texts]))
        extracted = []

        def counted(document):
            if len(extracted) == stop_at:
                raise KeyboardInterrupt
            extracted.append(document.text)
            return words_of(document)

        monkeypatch.setattr(engine, "words_of", counted)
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
    ("damage", "extracted_again"),
    [
        (lambda content: content[: len(content) // 2], TEXTS),
        (lambda content: content.replace(b"cat", b"cot"), [TEXTS[1], *TEXTS[3:]]),
        (lambda content: content[:9], TEXTS),
    ],
)
def test_what_is_damaged_is_extracted_again(batch, damage, extracted_again):
    batch(stop_at=3)
    JOURNAL.write_bytes(damage(JOURNAL.read_bytes()))
    assert batch()[1] == extracted_again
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
    resource.setrlimit(resource.RLIMIT_FSIZE, (100, limits[1]))
    try:
        status, _, err = batch()
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert (status, OUTPUT.exists()) == (1, False)
    assert "run the same command" in err
    assert batch()[:2] == (0, TEXTS[2:])


def test_two_runs_do_not_share_an_output(batch):
    with journal.journal_of(OUTPUT.resolve(), "another recipe"):
        assert "Another run" in batch()[2]


def test_a_new_text_pipeline_takes_nothing_from_an_earlier_run(batch, monkeypatch):
    batch(stop_at=3)
    monkeypatch.setattr(methods, "PIPELINE_VERSION", methods.PIPELINE_VERSION + 1)
    assert batch()[:2] == (0, TEXTS)


def test_a_run_resumes_although_the_rows_were_sorted_anew(batch):
    batch(stop_at=3)
    assert batch(texts=TEXTS[::-1])[:2] == (0, [TEXTS[4], TEXTS[3]])


@pytest.mark.parametrize("name", ["batch-journal-1.txt", "batch-journal-2.txt", "batch-journal-3.sqlite"])
def test_after_a_journal_of_any_release_the_same_command_gives_the_whole_output(batch, name):
    batch()
    whole = OUTPUT.read_bytes()
    OUTPUT.unlink()
    shutil.copy(FORMATS / name, JOURNAL)
    assert (batch()[0], OUTPUT.read_bytes(), JOURNAL.exists()) == (0, whole, False)


def test_a_newer_journal_is_refused(batch):
    with closing(sqlite3.connect(JOURNAL)) as database:
        database.execute(f"PRAGMA user_version = {journal.FORMAT_VERSION + 1}")
    assert ".out.jsonl.partial was written by a newer" in batch()[2]
    assert JOURNAL.exists()
