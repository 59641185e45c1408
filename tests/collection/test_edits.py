"""A person's changes to a map, and how they are kept."""

import json
from dataclasses import replace
from pathlib import Path

import pytest

from kpe_core import KpeError
from kpe_core.collection.edit_files import read_edits
from kpe_core.collection.records import as_json, phrase_records, theme_records

FORMATS = Path(__file__).parents[1] / "formats"


def tops(found):
    return [(own["name"], own["documents"]) for own in theme_records(found) if not own["parent"]]


def counts(found):
    return {own["text"]: own["documents"] for own in phrase_records(found)}


@pytest.fixture(scope="module")
def edited(planted):
    found = planted.edited("rename", ["3"], name="The  sky").edited("merge", ["3", "4"]).edited("split", ["1"])
    return found.edited("merge phrases", phrases=["yeast", "Gluten"]).edited("drop phrase", phrases=["case studies"])


def test_each_edit_does_what_it_says_and_leaves_the_earlier_map(planted, edited):
    assert sorted(size for _, size in tops(edited)) == [30, 30, 45, 45]
    assert ("The sky", 45) in tops(edited)
    assert counts(edited)["yeast"] == 15 and not {"gluten", "case study"} & set(counts(edited))
    assert [size for _, size in tops(planted)] == [60, 45, 30, 15] and counts(planted)["case study"] == 150
    assert tops(edited.with_edits([])) == tops(planted)


def test_a_sub_theme_can_move_to_another_theme_and_an_empty_name_brings_back_the_found_one(planted):
    assert sorted(size for _, size in tops(planted.edited("merge", ["4", "1.1"]))) == [30, 30, 45, 45]
    assert tops(planted.edited("rename", ["1"], name="Mine").edited("rename", ["1"], name=" ")) == tops(planted)


def test_dropping_a_phrase_drops_those_that_were_merged_into_it(edited):
    assert not {"yeast", "gluten"} & set(counts(edited.edited("drop phrase", phrases=["yeast"])))
    assert "gravitational waves" not in counts(edited.edited("drop phrase", phrases=["GW"]))


def test_edits_outlive_new_ids_another_order_and_a_few_rows_fewer(edited, rows, mapped):
    changed = [(replace(document, id=str(number)), *rest) for number, (document, *rest) in enumerate(rows[:2:-1])]
    again = mapped(changed, None, edited.edits)
    assert ("The sky", 45) in tops(again) and len(tops(again)) == 4 and not again.notices


def test_an_edit_whose_theme_is_gone_is_passed_over_with_a_warning(planted, rows, mapped):
    found = mapped(rows[:135], None, planted.edited("rename", ["4"], name="Baking").edits)
    assert "Edit 1 (rename Baking) is skipped" in found.notices[0].message
    assert "Baking" not in dict(tops(found))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("rename", ["9"]), "no theme '9'. Choose from 1, 2, 3, 4"),
        (("rename", ["1"], [], "x" * 121), "limit is 120"),
        (("merge", ["1", "1.1"]), "already holds the other"),
        (("merge", ["1", "1"]), "already holds the other"),
        (("drop phrase", [], ["unicorns"]), "no phrase 'unicorns'"),
        (("paint", ["1"]), "no edit of a map"),
    ],
)
def test_an_edit_that_cannot_be_made_says_why(planted, arguments, message):
    with pytest.raises(KpeError, match=message):
        planted.edited(*arguments)


def test_stored_edits_of_version_1_still_apply(planted, edited):
    assert theme_records(planted.with_edits(read_edits(FORMATS / "map-edits-1.json").steps)) == theme_records(edited)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_edits_are_read_as_an_editor_saves_them(edited, tmp_path, encoding):
    (path := tmp_path / "edits.json").write_text(json.dumps(edited.edits.to_json(), indent=2), encoding, newline="\r\n")
    assert read_edits(path) == edited.edits


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "holds no edits"),
        ('{\n"edits": [],}', "not JSON at line 2"),
        ("[1]", "holds no edits"),
        ('{"format_version": 1, "edits": [3]}', "holds no edits"),
        ('{"format_version": 1, "edits": [{"action": "rename"}]}', "no edit of a map"),
        ('{"format_version": 3}', "newer Keyphrase Lab"),
    ],
)
def test_a_file_that_has_no_edits_is_refused(tmp_path, content, message):
    (path := tmp_path / "edits.json").write_text(content)
    with pytest.raises(KpeError, match=message):
        read_edits(path)


def test_a_saved_map_brings_back_its_number_of_themes(rows, mapped, tmp_path):
    edited = mapped(rows, 7).edited("rename", ["5"], name="Mine")
    (path := tmp_path / "map.json").write_bytes(as_json(edited))
    assert theme_records(mapped(rows, None, read_edits(path))) == theme_records(edited)
    assert len(mapped(rows, 3, read_edits(path)).tops) == 3


@pytest.mark.parametrize(("first", "second"), [("1", "2"), ("4", "1"), ("1", "4"), ("3", "4"), ("1.1", "1.2")])
def test_a_merge_keeps_both_names(planted, first, second):
    named = planted.edited("rename", [first], name="Alpha").edited("rename", [second], name="Beta")
    assert {"Alpha", "Beta"} <= {theme.name for theme in named.edited("merge", [first, second]).themes}


def test_a_name_stays_on_its_theme_when_half_of_the_texts_are_read_differently(planted, rows, mapped):
    changed = [(replace(document, text=f"{document.text} ."), *rest) for document, *rest in rows[::2]]
    edits = planted.edited("rename", ["2"], name="Money").edited("rename", ["4"], name="Baking").edits
    assert {("Money", 45), ("Baking", 15)} <= set(tops(mapped([*changed, *rows[1::2]], None, edits)))


def test_documents_move_to_a_theme_and_a_theme_that_is_emptied_goes(planted):
    moved = planted.edited("move", ["1"], documents=["banks-0", "stars-0"])
    assert [size for _, size in tops(moved)] == [62, 44, 29, 15]
    emptied = planted.edited("move", ["3"], documents=[f"bread-{number}" for number in range(15)])
    assert [size for _, size in tops(emptied)] == [60, 45, 45]
    for documents, message in [(["reefs-0"], "already in that theme"), (["nobody"], "no document with the id")]:
        with pytest.raises(KpeError, match=message):
            planted.edited("move", ["1"], documents=documents)
