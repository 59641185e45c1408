"""Ranking, deciding and proposing search terms, on the planted collection."""

import json
from dataclasses import replace

import pytest

from kpe_core import KpeError
from kpe_core.api.maps import CollectionMap
from kpe_core.collection.edit_files import SavedEdits
from kpe_core.collection.screening.report import state_of, stopping_of
from kpe_core.collection.screening.screener import Screener
from kpe_core.plotting.map_file import map_file


@pytest.fixture(scope="module")
def collection(planted):
    return CollectionMap(planted)


def subjects(scores, first):
    return {id.partition("-")[0] for id in sorted(scores, key=scores.get, reverse=True)[:first]}


def test_known_papers_rank_their_like_first(collection):
    assert set(collection.relevance().values()) == {0}
    assert subjects(collection.relevance(keep=["bread-0"]), 15) == {"bread"}
    scores = collection.relevance(keep=["stars-0", "stars-1"], drop=["reefs-0", "banks-0"])
    assert list(scores) == [document["id"] for document in collection.documents]
    assert subjects(scores, 30) == {"stars"}


def test_the_ranking_learns_what_parts_the_kept_papers_from_the_dropped_ones(collection):
    bleaching, overfishing = ([f"reefs-{n}" for n in range(first, 60, 2)] for first in (0, 1))
    for wanted, unwanted in ((bleaching, overfishing), (overfishing, bleaching)):
        scores = collection.relevance(keep=wanted[:5], drop=[*unwanted[:5], "banks-0", "stars-1"])
        unread = sorted(set(scores) - {*wanted[:5], *unwanted[:5]}, key=scores.get, reverse=True)
        assert set(unread[:15]) <= set(wanted)


def test_the_order_of_the_input_changes_no_score(collection, rows, mapped):
    decisions = {"keep": ["stars-0"], "drop": ["reefs-0"]}
    assert CollectionMap(mapped(rows[::-1])).relevance(**decisions) == collection.relevance(**decisions)


@pytest.mark.parametrize(
    ("decisions", "message"),
    [
        ({"keep": ["nobody"]}, "No paper of the map has the id or DOI 'nobody'"),
        ({"keep": "reefs-0", "drop": "reefs-0"}, "two different decisions"),
        ({"drop_themes": [9]}, "There is no theme '9'"),
        ({"drop_themes": [1, 2, 3, 4]}, "no paper to map"),
        ({"only_kept": True}, "no paper to map"),
    ],
)
def test_a_mistake_is_named(collection, decisions, message):
    with pytest.raises(KpeError, match=message):
        collection.screen(**decisions)


def test_dropped_papers_leave_every_count_and_come_back(collection):
    screened = collection.screen(keep="bread-0", drop=["reefs-0", "reefs-1"], drop_themes=4)
    assert [theme["documents"] for theme in screened.themes if not theme["parent"]] == [58, 45, 30, 1]
    assert {phrase["text"]: phrase["documents"] for phrase in screened.phrases}["sourdough"] == 1
    assert screened.screening.items() >= {"kept": 1, "dropped": 16, "dropped_unread": 14, "undecided": 133}.items()
    assert screened.table().set_index("No.").loc["reefs-0", "decision"] == "dropped"
    restored = screened.screen(restore=[left["id"] for left in screened.left_out])
    assert (restored.themes, restored.phrases) == (collection.themes, collection.phrases)


def test_following_the_ranking_meets_the_stopping_rule_and_choosing_papers_does_not(planted, collection):
    screener = Screener.of(planted)
    screening = screener.decided(planted.request.screening, keep="reefs-0")
    while not stopping_of(state := screener.papers.state(screening)).is_met:
        proposed = screener.queue("", state)[0]
        screening = screener.decided(screening, **{"keep" if proposed.startswith("reefs") else "drop": proposed})
    assert len(state.kept) == 60 and state.undecided > 20
    assert not collection.screen(keep=state.kept, drop=state.dropped).screening["may_stop"]


def test_decisions_reach_an_updated_search_through_the_saved_edits(collection, rows, mapped):
    screened = collection.screen(keep="stars-0", drop="reefs-1")._map
    edits = SavedEdits.from_json(json.loads(map_file(screened, "json")), "The map")
    renumbered = [(replace(document, id=f"new {document.id}"), *rest) for document, *rest in rows[:0:-1]]
    state = state_of(mapped(renumbered, edits=edits))
    assert (state.kept, state.dropped) == (["new stars-0"], ["new reefs-1"])


def test_proposed_terms_find_the_kept_papers_that_the_query_misses(collection):
    screened = collection.screen(keep=[f"{subject}-{n}" for subject in ("reefs", "bread") for n in range(4)])
    proposal = screened.search_terms('TITLE-ABS-KEY("coral reef")')
    assert (proposal["kept"], proposal["found_by_query"]) == (8, 4)
    assert proposal["terms"][0] == {"term": "sourdough", "adds": 4, "kept": 4, "others": 11}
    assert proposal["block"].startswith("(sourdough OR ") and "coral" not in proposal["block"]
    assert "case study" not in proposal["block"] and not any(term["adds"] for term in proposal["terms"][1:])
    assert screened.search("sourdough NOT yeast") == [f"bread-{n}" for n in range(1, 15, 2)]
