"""Each export, read back by another library."""

import csv
import io
import json
import re
import zipfile
from dataclasses import replace
from xml.etree import ElementTree

import networkx as nx
import numpy as np
import openpyxl
import pytest
import rdflib
from PIL import Image
from rdflib.namespace import RDF, SKOS
from scipy.spatial.distance import pdist

from kpe_core import KpeError
from kpe_core.plotting.map_file import map_file

NAME = '=<b>R&D $x$ "é"'


@pytest.fixture(scope="module")
def edited(planted):
    return planted.edited("rename", ["2"], name=NAME).edited("drop phrase", phrases=["overfishing"])


def test_the_json_has_the_fields_of_the_interface(edited, rows):
    found = json.loads(map_file(edited, "json"))
    assert [own["id"] for own in found["documents"]] == [document.id for document, _, _ in rows]
    assert found["documents"][60].items() >= {"theme": "2", "fits_badly": False}.items()
    assert {own["id"]: (own["name"], own["parent"]) for own in found["themes"]}["2"] == (NAME, None)
    assert found["phrases"][0].items() >= {"text": "case study", "documents": 150}.items()
    assert "overfishing" not in str([found["themes"], found["documents"], found["phrases"]])


def test_the_table_keeps_the_input_s_rows_and_columns_and_runs_no_formula(edited, rows):
    table = list(csv.DictReader(map_file(edited, "csv").decode("utf-8-sig").splitlines()))
    for row, (document, _, _) in zip(table, rows, strict=True):
        assert row.items() >= document.origin.cells.items()
    assert (table[60]["Theme"], table[60]["theme (map)"], table[60]["theme name"]) == ("mine", "2", f"'{NAME}")
    header, *cells = openpyxl.load_workbook(io.BytesIO(map_file(edited, "xlsx"))).active.rows
    name = cells[60][[cell.value for cell in header].index("theme name")]
    assert (name.value, name.data_type, len(cells)) == (NAME, "s", 150)


def test_vosviewer_s_links_count_shared_documents(edited):
    with zipfile.ZipFile(io.BytesIO(map_file(edited, "vosviewer"))) as archive:
        items, links = (archive.read(name).decode().splitlines() for name in ("map.txt", "network.txt"))
    items = {own["label"]: own for own in csv.DictReader(items, delimiter="\t")}
    assert items["inflation"].items() >= {"cluster": "2", "weight<Documents>": "23"}.items()
    assert items["gravitational waves"]["score<Avg. pub. year>"] == "2022.5"
    assert "R&amp;D" in items["inflation"]["description"] and "overfishing" not in items
    assert f"{items['central bank']['id']}\t{items['inflation']['id']}\t23" in links


def test_in_the_graphml_every_document_leads_up_to_the_collection(edited):
    graph = nx.read_graphml(io.BytesIO(map_file(edited, "graphml")))
    tree = graph.edge_subgraph((a, b) for a, b, kind in graph.edges(data="kind") if kind == "part of")
    [node] = [node for node, id in graph.nodes(data="identifier") if id == "banks-0"]
    assert nx.is_arborescence(tree.reverse()) and len(tree) == len(edited.themes) + 150
    assert "theme-2" in nx.descendants(tree, node) and graph.nodes["theme-2"]["label"] == NAME
    assert all(re.fullmatch(r"[\w.-]+", node) for node in graph)  # The schema asks for an NMTOKEN.
    assert "overfishing" not in dict(graph.nodes(data="label")).values()


def test_the_skos_has_variants_broader_terms_and_themes(edited):
    graph = rdflib.Graph().parse(data=map_file(edited, "skos"), format="xml")
    labelled = {str(label): own for own, label in graph.subject_objects(SKOS.prefLabel)}
    assert (labelled["coral reefs"], SKOS.altLabel, rdflib.Literal("Coral reef", lang="en")) in graph
    assert (labelled["coral reefs"], SKOS.broader, labelled["reef"]) in graph
    assert (labelled["Planted"], SKOS.hasTopConcept, labelled["reef"]) in graph
    assert (labelled[NAME], SKOS.member, labelled["inflation"]) in graph and "overfishing" not in labelled
    assert all((other, RDF.type, None) in graph for other in graph.objects(None, SKOS.member | SKOS.narrower))


def test_the_pictures_name_the_themes_and_the_phrases(edited):
    themes, vocabulary = (
        list(ElementTree.fromstring(map_file(edited, "svg", view)).itertext()) for view in ("themes", "vocabulary")
    )
    assert f"{NAME} (45)" in themes and "sourdough" in vocabulary and "overfishing" not in vocabulary
    picture = Image.open(io.BytesIO(map_file(edited, "png")))
    assert picture.width > 2_000 and picture.getcolors(100) is None


def test_the_skos_states_no_guess_as_a_fact(planted, monkeypatch):
    texts = [phrase.text for phrase in planted.phrases.all]
    broader = np.full(len(texts), -1)
    broader[texts.index("yeast")] = texts.index("gluten")
    guesses = replace(planted.vocabulary, broader=broader, sources=["model"] * len(texts))
    monkeypatch.setattr(planted, "vocabulary", guesses)
    graph = rdflib.Graph().parse(data=map_file(planted, "skos"), format="xml")
    assert not list(graph.objects(None, SKOS.broader | SKOS.narrower))
    [note] = graph.objects(None, SKOS.editorialNote)
    assert "guess at a broader term: gluten" in note


def test_a_file_for_sharing_holds_only_the_columns_that_were_chosen(rows, mapped):
    def with_contacts(number, document):
        columns = {"email": f"p{number % 9}@example.org", "phone": f"+31 20 555 010{number % 9}", "ward": "Geriatrics"}
        return replace(document, columns=columns | document.columns)

    private = [(with_contacts(number, document), *rest) for number, (document, *rest) in enumerate(rows)]
    page = map_file(mapped(private), "html").decode()
    assert not [cell for cell in ("example.org", "555 010", "Geriatrics", "North", "reefs-0") if cell in page]
    groups = json.loads(map_file(mapped(private), "json"))["groups"]
    assert {group["column"] for group in groups} == {"place", "subject"}
    page = map_file(mapped(private, columns=["place"]), "html").decode()
    assert '"value":"North"' in page and "example.org" not in page
    with pytest.raises(KpeError, match="Choose from: id, email"):
        mapped(private, columns=["plaice"])


def test_vosviewer_gets_distinct_points_sub_themes_and_plain_labels(rows, mapped):
    def with_omics(document, listing, vector):
        return document, replace(listing, phrases={**listing.phrases, "-omics": [], "a\u202eb": []}), vector

    theme_map = mapped([with_omics(*row) for row in rows])
    with zipfile.ZipFile(io.BytesIO(map_file(theme_map, "vosviewer"))) as archive:
        lines = archive.read("map-subthemes.txt").decode().splitlines()
    items = {item["label"]: item for item in csv.DictReader(lines, delimiter="\t")}
    assert pdist([[float(item["x"]), float(item["y"])] for item in items.values()]).min() > 0.05
    assert items["bleaching"]["cluster"] != items["overfishing"]["cluster"] and {"-omics", "ab"} <= set(items)
    assert "\u202e" not in map_file(theme_map, "graphml").decode()
