"""Where a log of decisions leaves each paper, also in an updated search."""

import json
from dataclasses import replace
from pathlib import Path

import pytest

from kpe_core.collection.screening.papers import Papers
from kpe_core.collection.screening.record import Screening
from kpe_core.documents.document import Document
from kpe_core.errors import KpeError

SEARCH = [
    Document(id="a", title="Minoxidil for hair loss in women", text="A trial."),
    Document(id="b", title="Finasteride", text="A cohort.", doi="10.1/b"),
    Document(id="c", title="Editorial", text="", doi="10.1/c"),
    Document(id="d", title="Editorial", text="", doi="10.1/d"),
    Document(id="e", title="Wool", text="Sheep."),
]


def papers_of(documents):
    return Papers(documents, {document.id: [document] for document in documents})


PAPERS = papers_of(SEARCH)


def screening_of(*steps):
    return Screening(steps=steps)


def test_decisions_outlive_new_ids_another_order_and_revised_abstracts():
    screening = screening_of(PAPERS.step("keep", "ab"), PAPERS.step("drop", "ce"))
    a, b, c, d, _ = SEARCH
    updated = [replace(b, title="Oral finasteride", text="Revised."), d, c, replace(a, text="A trial. © 2025")]
    state = papers_of([replace(paper, id=paper.id.upper()) for paper in updated]).state(screening)
    assert (state.kept, state.dropped, state.unmatched, state.undecided) == (["A", "B"], ["C"], 1, 1)


def test_a_known_paper_can_be_named_by_its_doi():
    papers = papers_of([*SEARCH, Document(id="7", text="Known.", doi="10.1000/Known")])
    assert papers.named(["https://doi.org/10.1000/KNOWN", "a"]) == ["7", "a"] and papers.named(7) == ["7"]


def test_a_decision_does_not_pass_to_another_paper_with_the_same_title():
    screening = screening_of(PAPERS.step("drop", "c"))
    assert papers_of([SEARCH[0], SEARCH[3]]).state(screening).dropped == []


def test_only_proposed_papers_are_in_the_sample_and_a_change_of_mind_keeps_its_place():
    steps = [PAPERS.step("drop", "a", ranked=True), PAPERS.step("drop", "b"), PAPERS.step("drop", "c", ranked=True)]
    assert PAPERS.state(screening_of(*steps)).sample == [False, False]
    assert PAPERS.state(screening_of(*steps, PAPERS.step("keep", "a"))).sample == [True, False]
    assert PAPERS.state(screening_of(*steps, PAPERS.step("restore", "a"))).sample == [False]


def test_the_sample_starts_again_when_unread_papers_are_added():
    steps = [PAPERS.step("drop", "de", theme="Other"), PAPERS.step("drop", "a", ranked=True)]
    assert papers_of(SEARCH[::-1]).state(screening_of(*steps)).sample == [False]
    assert papers_of([*SEARCH, Document(id="f", text="New.")]).state(screening_of(*steps)).sample == []
    restored = screening_of(*steps, PAPERS.step("restore", "de"), PAPERS.step("keep", "b", ranked=True))
    assert PAPERS.state(restored).sample == [True]


def test_a_screening_of_format_1_opens():
    stored = json.loads((Path(__file__).parents[2] / "formats" / "screening-1.json").read_text(encoding="utf-8"))
    screening = Screening.from_json(stored)
    state = PAPERS.state(screening)
    assert (screening.question, screening.query, screening.only_kept) == ("What helps?", "hair AND loss", True)
    assert (state.kept, state.dropped, state.dropped_unread, state.sample) == (["a"], ["e", "b"], ["e"], [False])
    assert json.loads(json.dumps(screening.to_json())) == stored


@pytest.mark.parametrize("damage", [{"steps": [{"action": "burn", "papers": []}]}, {"steps": 3}, {"question": 1}])
def test_a_damaged_record_is_refused(damage):
    with pytest.raises(KpeError):
        Screening.from_json(Screening().to_json() | damage)
