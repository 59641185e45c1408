"""The user's own categories: how a list is read, and how a collection is sorted into it."""

import json

import pytest

from kpe_core import KpeError, collection_map
from kpe_core.collection.categories import Category, as_lines, categories_of, typed_categories
from kpe_core.collection.example import example_encodings, example_source
from kpe_core.collection.mapping import map_collection
from kpe_core.collection.records import as_json, document_records, theme_records
from kpe_core.collection.request import MapRequest
from kpe_core.collection.sources import CollectionSource

TWO = (Category("Roofs, white or green", "On buildings", ("12", "10.1/x")), Category("Semantics: Lexical"))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "Roofs, white or green | On buildings | 12; 10.1/x\n\nSemantics: Lexical\n"),
        ("a.txt", "Roofs, white or green\tOn buildings\t12; 10.1/x\nSemantics: Lexical"),
        ("a.csv", 'Category,Description,Examples\n"Roofs, white or green",On buildings,12;10.1/x\nSemantics: Lexical'),
        ("a.csv", "example;name;notes\n12;Roofs, white or green;On buildings\n10.1/x;roofs, white or green;\n;Semantics: Lexical;"),  # noqa: E501
        ("a.json", json.dumps([TWO[0].to_json(), "Semantics: Lexical"])),
        ("a.json", json.dumps({TWO[0].name: {"description": "On buildings", "examples": [12, "10.1/x"]}, TWO[1].name: ""})),  # noqa: E501
    ],
)  # fmt: skip
def test_a_list_is_read_as_people_keep_it(tmp_path, name, content, encoding):
    (path := tmp_path / name).write_text(content, encoding, newline="\r\n")
    assert categories_of(path) == TWO == typed_categories(as_lines(TWO))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "- Theme\n- Ethics, Trust, Fairness\n- Search, Games"),
        ("a.txt", "Categories\nTheme\nEthics, Trust, Fairness\nSearch, Games"),
        ("a.csv", 'name\nTheme\n"Ethics, Trust, Fairness"\n"Search, Games"'),
        ("a.csv", 'Theme\n"Ethics, Trust, Fairness"\n"Search, Games"'),
    ],
)
def test_commas_belong_to_the_names_of_a_plain_list(tmp_path, name, content):
    (path := tmp_path / name).write_text(content)
    assert [category.name for category in categories_of(path)] == ["Theme", "Ethics, Trust, Fairness", "Search, Games"]


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ([], "from 2 to 200"),
        (["a", "A", "None of these"], "not 1"),
        (["a", " "], "no name"),
        (["a", "b" * 121], "120"),
        (3, "no list"),
    ],
)
def test_a_list_that_cannot_be_used_says_why(given, message):
    with pytest.raises(KpeError, match=message):
        categories_of(given)


NAMES = ["Trees and parks", "Roofs", "Pavements", "Illness and deaths", "Medieval poetry"]


def sorted_example(categories=(), records=None, **options):
    request = MapRequest(categories=categories_of(categories) if categories else (), **options)
    source = CollectionSource(records or example_source().records, "Heat", published=True)
    return map_collection(request, source, known=example_encodings())


def category_of(theme_map):
    names = {theme["id"]: theme["name"] for theme in theme_records(theme_map)}
    return {record["id"]: names[record["theme"]] for record in document_records(theme_map)}


@pytest.fixture(scope="module")
def by_name():
    return sorted_example(NAMES, cross=categories_of(["Satellite images", "Field measurements", "Simulation"]))


def test_papers_are_sorted_by_name_and_an_empty_category_is_a_gap(by_name):
    categories = category_of(by_name)
    for word, name in [("asphalt", "Pavements"), ("green roof", "Roofs"), ("mortality", "Illness and deaths")]:
        sorted_as = [categories[record.id] for record in example_source().records if word in record.title.lower()]
        assert sorted_as.count(name) >= 0.75 * len(sorted_as) > 0
    assert "Medieval poetry" in by_name.notices[0].message
    table = json.loads(as_json(by_name))["evidence"]
    assert table["rows"][:5] == NAMES and sum(map(sum, table["counts"])) == 160
    assert ["Medieval poetry", "Simulation"] in table["gaps"]
    assert {theme["stability"] for theme in theme_records(by_name) if not theme["parent"]} == {None}


def test_a_description_or_examples_give_a_bare_name_its_meaning():
    records = example_source().records
    asphalt = [record for record in records if "asphalt" in record.title.lower()]
    lists = {"A": "deaths and hospital admissions", "B": [asphalt[0].id, asphalt[1].title.upper(), "10.9/unknown"]}
    theme_map = sorted_example(lists)
    categories = category_of(theme_map)
    assert {categories[record.id] for record in asphalt} == {"B"}
    assert {categories[record.id] for record in records if "mortality" in record.title.lower()} == {"A"}
    assert "'10.9/unknown'" in theme_map.notices[0].message


def test_an_updated_search_keeps_its_categories_with_their_moves_and_names(by_name):
    records = example_source().records
    earlier = sorted_example(NAMES, records[::2])
    roofs = next(theme.id for theme in earlier.themes if theme.name == "Roofs")
    moved = next(id for id, name in category_of(earlier).items() if name == "Pavements")
    earlier = earlier.edited("move", [roofs], documents=[moved]).edited("rename", [roofs], name="Tops")
    updated = category_of(sorted_example(edits=earlier.saved_edits))
    assert category_of(earlier).items() <= updated.items() and updated[moved] == "Tops"
    assert {updated[record.id] for record in records[1::2] if category_of(by_name)[record.id] == "Roofs"} == {"Tops"}
    assert "Tops" not in category_of(sorted_example(edits=earlier.saved_edits, themes=5)).values()


def test_the_command_and_the_library_sort_and_cross_alike(kpe, tmp_path):
    (first := tmp_path / "first.txt").write_text("Astronomy\nCooking and food\nMedicine\n")
    (second := tmp_path / "second.txt").write_text("History\nExperiments\n")
    flags = ["map", "demo", "--method", "tfidf", "--categories", str(first), "--cross", str(second)]
    theme_map = collection_map("demo", method="tfidf", categories=first, cross=["History", "Experiments"])
    assert json.loads(kpe(*flags, "--format", "json")[1])["documents"] == theme_map.documents
    assert f"Astronomy,{theme_map.evidence().loc['Astronomy', 'History']}," in kpe(*flags, "--format", "gaps")[1]
    assert "Gaps" in kpe(*flags)[1]
    assert "Leave out --themes" in kpe(*flags, "--themes", "3")[2]
    assert kpe(*flags, "--format", "csv", "--output", str(first))[0] == 1 and "Astronomy" in first.read_text()
