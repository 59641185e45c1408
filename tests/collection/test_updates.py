"""An updated search keeps its themes, its names and its decisions."""

import json
from dataclasses import replace
from pathlib import Path

import pytest

from kpe_core.collection.edit_files import SavedEdits, read_edits
from kpe_core.collection.method_text import themes_method
from kpe_core.collection.records import as_json, document_records, table_rows, theme_records
from kpe_core.collection.screening.screener import screened_map


def saved(theme_map):
    return SavedEdits.from_json(json.loads(as_json(theme_map)), "The map")


def places(theme_map):
    names = {theme["id"]: theme["name"] for theme in theme_records(theme_map)}
    records = document_records(theme_map)
    return {record["id"]: (names[record["theme"]], names.get(record["subtheme"])) for record in records}


def new_ids(theme_map):
    return {record["id"] for record in document_records(theme_map) if record["is_new"]}


@pytest.fixture(scope="module")
def earlier(rows, mapped):
    """Of two thirds of the documents, in more themes than a clustering would find again."""
    theme_map = mapped([row for number, row in enumerate(rows) if number % 3], 7)
    theme_map = theme_map.edited("split", ["1"]).edited("rename", ["2"], name="Mine").edited("merge", ["3", "4"])
    target = next(theme.id for theme in theme_map.themes[1:] if theme.name.startswith("neutron"))
    theme_map = theme_map.edited("move", [target], documents=["reefs-1"]).edited("drop phrase", phrases=["gluten"])
    return screened_map(theme_map, drop=["banks-1"])


def test_earlier_papers_stay_where_they_were_and_new_ones_are_placed_and_marked(earlier, rows, mapped):
    updated = mapped(rows[::-1], None, saved(earlier))
    assert places(earlier).items() <= places(updated).items() and "banks-1" not in places(updated)
    assert new_ids(updated) == {document.id for document, _, _ in rows[::3]}
    assert places(updated)["stars-0"][0].startswith("neutron")
    assert "gluten" not in [phrase.text for phrase in updated.phrases.all]
    assert (updated.skipped, updated.undoable) == ({}, 0) and "new" in next(table_rows(updated))
    assert "The 50 documents of an updated search" in themes_method(updated)
    again = mapped(rows, None, saved(updated))
    assert theme_records(again) == theme_records(updated)


def test_a_saved_map_gives_itself_again_and_can_be_edited_further(earlier, rows, mapped):
    again = mapped([row for number, row in enumerate(rows) if number % 3], None, saved(earlier))
    assert theme_records(again) == theme_records(earlier) and not new_ids(again)
    theme = next(theme for theme in again.themes if theme.name.startswith("neutron"))
    assert not any("neutron" in each.name for each in again.edited("drop phrase", phrases=["neutron stars"]).themes)
    assert again.edited("rename", [theme.id], name="Sky").undoable == 1


def test_a_paper_is_known_by_its_doi_when_its_text_has_changed(rows, mapped):
    with_dois = [(replace(document, doi=f"10.1/{document.id}"), *rest) for document, *rest in rows]
    changed = [(replace(document, text=f"{document.text} More."), *rest) for document, *rest in with_dois]
    before = mapped(with_dois).edited("move", ["2"], documents=["reefs-1"])
    after = mapped(changed, None, saved(before))
    assert places(after) == places(before) and not new_ids(after)


def test_the_themes_are_found_afresh_on_request_and_for_another_collection(planted, rows, mapped):
    edits = saved(mapped(rows[:105]))
    assert len(mapped(rows, None, edits).tops) == 2
    afresh = mapped(rows, None, edits, recluster=True)
    assert places(afresh) == places(planted) and len(new_ids(afresh)) == 45
    other = mapped(rows[105:], None, edits)
    assert "the themes are new" in other.notices[0].message and not new_ids(other)


def test_dropping_papers_moves_no_other_and_edits_still_find_their_themes(planted):
    themes = {record["id"]: record["theme"] for record in document_records(planted)}
    screened = screened_map(planted, drop=[f"reefs-{number}" for number in range(10)], drop_themes=["4"])
    assert {record["id"]: record["theme"] for record in document_records(screened)}.items() < themes.items()
    restored = screened.edited("rename", ["1"], name="Sea").with_screening(planted.request.screening)
    assert (theme_records(restored)[0]["name"], theme_records(restored)[0]["documents"]) == ("Sea", 60)


def test_stored_edits_of_version_2_still_give_their_themes(rows, mapped):
    """They were made on every fifth row."""
    updated = mapped(rows, None, read_edits(Path(__file__).parents[1] / "formats" / "map-edits-2.json"))
    assert places(updated)["bread-0"][0] == places(updated)["stars-1"][0] == "The sky"
    assert len(new_ids(updated)) == 120 and "user" in updated.vocabulary.sources
