"""Boolean search. The browser's is tested on the same cases."""

import json
from pathlib import Path

import pytest

from kpe_core.collection.screening.query import SearchQuery, folded

CASES = json.loads((Path(__file__).parents[1] / "cases" / "searches.json").read_text(encoding="utf-8"))


def matches(query):
    return [number for number, text in enumerate(CASES["texts"]) if query.matches(folded(text))] if query else None


@pytest.mark.parametrize(("typed", "expected"), CASES["matches"].items())
def test_a_query_finds_its_texts(typed, expected):
    assert matches(SearchQuery(typed)) == expected


@pytest.mark.parametrize(
    "typed",
    [
        '("hair loss"[tiab] OR "Hair Growth"[MeSH Terms]) NOT rats[mh]',
        "TITLE-ABS-KEY ( {hair loss} OR hair W/3 growth ) AND NOT TITLE ( rat )",
        "TS=(hair NEAR/2 (loss or growth)) not TI=(rats)",
        "(exp Hair/ and (loss or grow$).ti,ab.) not rats.mp.",
    ],
)
def test_a_query_is_read_as_its_database_wrote_it(typed):
    assert matches(SearchQuery.of_database(typed)) == [1]


def test_deep_brackets_are_no_error():
    assert matches(SearchQuery("(" * 5_000 + "hair")) == [0, 1]
