"""The one runner under every use case that works on many documents."""

import pytest

from kpe_core.corpus.runner import CorpusTask, run_corpus
from kpe_core.documents.document import Document
from kpe_core.documents.reading import Problem
from kpe_core.errors import KpeError, Unavailable
from kpe_core.inference import processes
from kpe_core.notices import Notice, collecting, warn
from kpe_core.storage.cache import Cache


def documents(texts):
    return [Document(id=str(place), text=text) for place, text in enumerate(texts)]


def test_only_new_texts_are_worked_on_and_nothing_is_loaded_for_none(tmp_path):
    seen = []

    def load():
        seen.append("load")
        return lambda document: seen.append(document.text) or document.text.upper()

    def values(texts):
        outcomes = run_corpus(CorpusTask(load=load), documents(texts), store=Cache("maps", str(tmp_path)))
        return "".join(value for _, value in outcomes)

    assert (values("abab"), values("cbdca"), values("da")) == ("ABAB", "CBDCA", "DA")
    assert seen == ["load", "a", "b", "load", "c", "d"]


@pytest.mark.parametrize(("cores", "on_processes"), [("1", False), ("2", False), ("2", True)])
def test_order_problems_progress_and_notices_are_the_same_on_workers(cores, on_processes, monkeypatch):
    def work(document):
        if document.text == "x":
            raise KpeError("Not this one.")
        warn("Said once.")
        return document.text.upper()

    monkeypatch.setenv("OMP_NUM_THREADS", cores)
    monkeypatch.setattr(processes, "FEWEST_ITEMS", 4)
    unread = Problem("row 0", "It is empty.")
    items, steps = [unread, *documents("abxcdefg"), unread], []
    with collecting() as notices:
        task = CorpusTask(load=lambda: work, on_threads=True, on_processes=on_processes, stage="Working")
        outcomes = list(run_corpus(task, items, progress=lambda *step: steps.append(step)))
    assert [item for item, _ in outcomes] == items
    assert [value for _, value in outcomes] == [unread, *"AB", Problem("document 2", "Not this one."), *"CDEFG", unread]
    assert steps == [(done, 10, "Working") for done in range(11)]
    assert notices == [Notice("Said once.")]


def test_a_model_that_cannot_be_loaded_ends_the_run():
    def work(document):
        raise Unavailable("No model.")

    with pytest.raises(Unavailable):
        list(run_corpus(CorpusTask(load=lambda: work), documents("ab")))
