"""A collection's screening in a workspace."""

import sqlite3
from dataclasses import replace

import pytest

from kpe_core.collection.screening.record import Screening
from kpe_core.errors import KpeError
from kpe_core.workspace import deletion, library
from kpe_core.workspace.collections import CorpusChoice
from kpe_core.workspace.screening import change_screening, keep_screening, screening_of
from kpe_core.workspace.store import Workspace

ASKED = Screening(question="What helps?")


@pytest.fixture
def corpus(workspace):
    item = library.add_collection(workspace, [("search.csv", b"title,abstract\nHair,It grows.\n")])
    corpus = CorpusChoice.of_item(workspace, item, labelled=False)
    keep_screening(corpus, ASKED)
    return corpus


def test_it_outlives_a_restart_and_is_deleted_with_its_collection(corpus, workspace):
    assert screening_of(replace(corpus, workspace=Workspace(workspace.folder))) == ASKED
    deleted = deletion.carry_out(workspace, deletion.of_item(workspace, library.find(workspace, corpus.item)))
    assert not screening_of(corpus)
    deletion.restore(workspace, deleted)
    assert screening_of(corpus) == ASKED


def test_a_change_that_does_not_reach_the_disk_is_refused_and_not_shown(corpus, workspace, monkeypatch):
    def full_disk():
        raise sqlite3.OperationalError("database or disk is full")

    with monkeypatch.context() as patch:
        patch.setattr(workspace, "_begin", full_disk)
        with pytest.raises(KpeError, match="could not be saved"):
            keep_screening(corpus, Screening(question="Lost"))
        assert screening_of(corpus) == ASKED
    change_screening(corpus, lambda screening: replace(screening, query="hair"))
    assert screening_of(corpus) == replace(ASKED, query="hair")


def test_a_damaged_record_is_not_written_over(corpus, workspace):
    workspace.write("values", key := library.key_for(corpus.item, "screening"), '{"format_version": 1, "ste')
    with pytest.raises(KpeError, match="damaged"):
        keep_screening(corpus, ASKED)
    assert workspace.read("values", key)[key].endswith('"ste')
