"""A map for other programs: VOSviewer's files, GraphML and SKOS."""

import html
import io
import re
import zipfile
from urllib.parse import quote

import numpy as np
from lxml import etree
from scipy import sparse

from kpe_core.collection.records import document_records, theme_records
from kpe_core.collection.theme_map import ThemeMap
from kpe_core.output.tables import csv_lines
from kpe_core.storage.digests import digest

_MOST_ITEMS = 1_000
_NOT_XML = re.compile("[^\t\n\r\x20-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")
_NAMESPACES = {"rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#", "skos": "http://www.w3.org/2004/02/skos/core#"}
_RDF, _SKOS = (f"{{{address}}}" for address in _NAMESPACES.values())


def _for_xml(text: str) -> str:
    return _NOT_XML.sub("\ufffd", text)


def _shown(found: ThemeMap) -> int:
    """How many of the commonest phrases make a network: those that recur, or in a small collection a hundred."""
    recurring = sum(len(phrase.documents) > 1 for phrase in found.phrases.all)
    return min(len(found.phrases.all), max(100, min(recurring, _MOST_ITEMS)))


def as_vosviewer(found: ThemeMap) -> bytes:
    """A zip of ``map.txt`` and ``network.txt``: phrases in their themes, linked by the documents that they share."""
    count, documents = _shown(found), found.survey.documents
    header = ["id", "label", "description", "x", "y", "cluster", "weight<Documents>"]
    items: list[list[object]] = [[*header, *["score<Avg. pub. year>"] * bool(found.trends)]]
    for number, phrase in enumerate(found.phrases.all[:count]):
        theme = found.themes[found.tops[found.phrase_homes[number]]]
        place = found.layout.documents[list(phrase.documents)].mean(axis=0).round(6).tolist()
        # VOSviewer reads a description as HTML.
        items.append([number + 1, phrase.text, html.escape(theme.name), *place, theme.id, len(phrase.documents)])
        if found.trends:
            years = [year for own in phrase.documents if (year := documents[own].year)]
            items[-1].append(round(sum(years) / len(years), 2) if years else "NaN")
    listed = found.phrases.listed[:, :count]
    shared = sparse.triu(listed.T @ listed, 1).tocoo()
    links = sorted(np.stack([shared.row + 1, shared.col + 1, shared.data.astype(int)], axis=1).tolist())
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, rows in {"map.txt": items, "network.txt": links}.items():
            text = csv_lines(rows, "\t")
            archive.writestr(zipfile.ZipInfo(name), text.encode(errors="replace"), zipfile.ZIP_DEFLATED)
    return content.getvalue()


def as_graphml(found: ThemeMap) -> bytes:
    """The collection, its themes, its documents and its commonest phrases. An edge runs from the part to the whole."""
    import networkx as nx

    graph = nx.DiGraph()

    def add(kind: str, id: object, label: str, **facts: object) -> str:
        given = {name: value for name, value in facts.items() if value is not None}
        graph.add_node(node := _for_xml(f"{kind} {id}"), kind=kind, label=_for_xml(label), **given)
        return node

    root = add("collection", 0, found.survey.title, x=0.0, y=0.0, documents=len(found.homes))
    for own in theme_records(found):
        facts = {name: own[name] for name in ("x", "y", "documents")}
        node = add("theme", own["id"], own["name"], theme=own["id"].partition(".")[0], **facts)
        graph.add_edge(node, f"theme {own['parent']}" if own["parent"] else root, kind="part of")
    vocabulary = found.vocabulary
    count = max(_shown(found), len(vocabulary.broader))
    for number, phrase in enumerate(found.phrases.all[:count]):
        x, y = found.layout.documents[list(phrase.documents)].mean(axis=0).tolist()
        theme = found.themes[found.tops[found.phrase_homes[number]]].id
        add("phrase", number, phrase.text, theme=theme, x=x, y=y, documents=len(phrase.documents))
    for number in np.flatnonzero(vocabulary.broader >= 0).tolist():
        confidence = float(vocabulary.confidences[number])
        graph.add_edge(f"phrase {number}", f"phrase {vocabulary.broader[number]}", kind="broader", weight=confidence)
    for place, own in zip(found.survey.places.argsort(), document_records(found), strict=True):
        document = found.survey.documents[place]
        facts = {name: own[name] for name in ("theme", "x", "y", "fits_badly")}
        node = add("document", document.id, document.title or document.id, year=document.year, **facts)
        graph.add_edge(node, f"theme {own['subtheme'] or own['theme']}", kind="part of")
        graph.add_edges_from(((f"phrase {n}", node) for n in found.phrases.own[place] if n < count), kind="keyphrase")
    content = io.BytesIO()
    nx.write_graphml(graph, content)
    return content.getvalue()


def as_skos(found: ThemeMap) -> bytes:
    """RDF/XML: a concept for each phrase of the vocabulary or of a theme, and a collection of them for each theme."""
    phrases, broader = found.phrases.all, dict(enumerate(found.vocabulary.broader.tolist()))
    scheme = f"urn:keyphrase-lab:{digest(found.survey.keys)[:12]}"
    root = etree.Element(f"{_RDF}RDF", nsmap=_NAMESPACES)

    def concept(number: int) -> str:
        return f"{scheme}:phrase:{quote(phrases[number].key, safe='', errors='replace')}"

    def describe(kind: str, address: str, labels: list[str], links: list[tuple[str, str]]) -> None:
        node = etree.SubElement(root, f"{_SKOS}{kind}", {f"{_RDF}about": address})
        for place, label in enumerate(labels):
            etree.SubElement(node, f"{_SKOS}{'altLabel' if place else 'prefLabel'}").text = _for_xml(label)
        for relation, other in links:
            etree.SubElement(node, f"{_SKOS}{relation}", {f"{_RDF}resource": other})

    describe("ConceptScheme", scheme, [found.survey.title], [])
    for number in sorted({*broader, *(phrase for theme in found.themes for phrase in theme.phrases)}):
        above = ("broader", concept(broader[number])) if broader.get(number, -1) >= 0 else ("topConceptOf", scheme)
        below = [("narrower", concept(own)) for own, parent in broader.items() if parent == number]
        labels = [phrases[number].text, *phrases[number].variants]
        describe("Concept", concept(number), labels, [("inScheme", scheme), above, *below])
    for number, theme in list(enumerate(found.themes))[1:]:
        parts = [f"{scheme}:theme:{other.id}" for other in found.themes if other.parent == number]
        members = [("member", own) for own in (*parts, *map(concept, theme.phrases))]
        describe("Collection", f"{scheme}:theme:{theme.id}", [theme.name], members)
    return bytes(etree.tostring(root, xml_declaration=True, encoding="UTF-8", pretty_print=True))
