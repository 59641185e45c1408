"""A small catalogue. Its shelf marks occur in no text and mean nothing, so only examples can teach them."""

import pytest

from kpe_core.documents.document import Document

THESAURUS = """@prefix skos: <http://www.w3.org/2004/02/skos/core#> . @prefix : <http://example.org/> .
:dinosaurs skos:prefLabel "Dinosaurs"@en .
:sauropods skos:prefLabel "Sauropods"@en ; skos:broader :dinosaurs .
:football skos:prefLabel "Football"@en ; skos:altLabel "Soccer"@en .
:bread skos:prefLabel "Bread"@en . :anions skos:prefLabel "Anions"@en . :tax skos:prefLabel "Taxation"@en .
:diabetes skos:prefLabel "Diabetes Mellitus, Type 2"@en . :aspirin skos:prefLabel "Aspirin"@en .
:pet skos:prefLabel "PET"@en . :vitamin skos:prefLabel "Vitamin A"@en . :volcanoes skos:prefLabel "Volcanoes"@en .
:q1 skos:prefLabel "Shelf QX"@en . :q2 skos:prefLabel "Shelf ZK"@en .
"""
_BAKING = ("rye loaf", "baguette", "sourdough starter", "pizza crust", "brioche", "focaccia")
_MATCHES = ("Arsenal", "Celtic", "Ajax", "Porto", "Napoli", "Lyon")


@pytest.fixture(scope="session")
def thesaurus(tmp_path_factory):
    path = tmp_path_factory.mktemp("subjects") / "thesaurus.ttl"
    path.write_text(THESAURUS)
    return path


@pytest.fixture(scope="session")
def catalogue():
    baking = [(f"Knead the dough for the {name}, let it rise, and bake it.", ("Bread", "Shelf QX")) for name in _BAKING]
    matches = [(f"{name} won the match with a late penalty goal.", ("Soccer", "Shelf ZK")) for name in _MATCHES]
    return [Document(id=str(row), text=text, keyphrases=labels) for row, (text, labels) in enumerate(baking + matches)]


@pytest.fixture(scope="session")
def learned(thesaurus, catalogue):
    from kpe_core.api.indexer import Indexer

    return Indexer(thesaurus, catalogue)
