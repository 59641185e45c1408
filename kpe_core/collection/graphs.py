"""A map for other programs: VOSviewer's files, GraphML and SKOS."""

import csv
import html
import io
import re
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator
from urllib.parse import quote

import numpy as np
from lxml import etree
from scipy import sparse

from kpe_core.arrays import Floats
from kpe_core.collection.joint_layout import MOST_PHRASES, joint_layout, phrase_links
from kpe_core.collection.records import document_records, theme_records
from kpe_core.collection.theme_map import ThemeMap
from kpe_core.storage.digests import digest

_PUSHES = 30
_DIRECTION_CONTROLS = re.compile("[\u202a-\u202e\u2066-\u2069]")
_LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"
_NOT_XML = re.compile("[^\t\n\r\x20-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")
_NAMESPACES = {"rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#", "skos": "http://www.w3.org/2004/02/skos/core#"}
_RDF, _SKOS = (f"{{{address}}}" for address in _NAMESPACES.values())


def _for_xml(text: str) -> str:
    return _NOT_XML.sub("\ufffd", _DIRECTION_CONTROLS.sub("", text))


def _shown(theme_map: ThemeMap) -> int:
    """How many of the commonest phrases make a network: those that recur, or in a small collection a hundred."""
    recurring = sum(len(phrase.listed_by) > 1 for phrase in theme_map.phrases.all)
    return min(len(theme_map.phrases.all), max(100, min(recurring, MOST_PHRASES)))


def _in_plane(theme_map: ThemeMap, count: int) -> Floats:
    """The commonest phrases as they are fitted in the plane, within the unit circle. VOSviewer lays nothing out."""
    if not count:
        return np.zeros((0, 2))
    points = joint_layout(theme_map.collection.vectors, phrase_links(theme_map.phrases), "flat").phrases[:count]
    return _parted(points / np.linalg.norm(points, axis=1).max(initial=1e-9))


def _among_themes(theme_map: ThemeMap, count: int) -> Floats:
    """Each of the commonest phrases amid its documents, in the picture of the themes."""
    phrases = theme_map.phrases.all[:count]
    middles = [theme_map.layout.documents[list(phrase.documents)].mean(axis=0) for phrase in phrases]
    return _parted(np.reshape(middles, (-1, 2)))


def _parted(places: Floats) -> Floats:
    """Phrases with the same documents have one place, so those that touch are pushed apart."""
    gap = 0.5 / max(1, len(places)) ** 0.5
    points = places @ [1, 1j] + gap / 10 * np.exp(2.4j * np.arange(len(places)))
    for _ in range(_PUSHES):
        between = points[:, None] - points
        distances = abs(between).clip(1e-12)
        points += (between / distances * (gap - distances).clip(0)).sum(axis=1) / 4
    return np.stack([points.real, points.imag], axis=1).round(6)


def _vosviewer_items(theme_map: ThemeMap, places: Floats, *, by_subtheme: bool) -> Iterator[list[object]]:
    header: list[object] = ["id", "label", "description", "x", "y", "cluster", "weight<Documents>"]
    yield [*header, "score<Avg. pub. year>"] if theme_map.trends else header
    narrowest = np.unique(theme_map.homes).tolist()
    for number, place in enumerate(places.tolist()):
        phrase, top = theme_map.phrases.all[number], theme_map.tops[theme_map.phrase_homes[number]]
        homes = Counter(home for home in theme_map.homes[list(phrase.documents)] if theme_map.themes[home].top == top)
        [(home, _)] = homes.most_common(1)
        names = " > ".join(theme_map.themes[theme].name for theme in dict.fromkeys([top, home]))
        cluster = narrowest.index(home) + 1 if by_subtheme else theme_map.themes[top].id
        # VOSviewer reads a description as HTML.
        item = [number + 1, _for_xml(phrase.text), html.escape(_for_xml(names)), *place, cluster, len(phrase.documents)]
        if theme_map.trends:
            years = [year for member in phrase.documents if (year := theme_map.collection.documents[member].year)]
            item.append(round(sum(years) / len(years), 2) if years else "NaN")
        yield item


def as_vosviewer(theme_map: ThemeMap) -> bytes:
    """A zip of the phrases clustered by theme, the same by sub-theme, and their links by shared documents."""
    places = _in_plane(theme_map, count := _shown(theme_map))
    listed = theme_map.phrases.listed[:, :count]
    shared = sparse.triu(listed.T @ listed, 1).tocoo()
    links = sorted(np.stack([shared.row + 1, shared.col + 1, shared.data.astype(int)], axis=1).tolist())
    files: dict[str, Iterable[list[object]]] = {
        "map.txt": _vosviewer_items(theme_map, places, by_subtheme=False),
        "map-subthemes.txt": _vosviewer_items(theme_map, places, by_subtheme=True),
        "network.txt": links,
    }
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, rows in files.items():
            csv.writer(text := io.StringIO(), delimiter="\t").writerows(rows)
            archive.writestr(zipfile.ZipInfo(name), text.getvalue().encode(errors="replace"), zipfile.ZIP_DEFLATED)
    return content.getvalue()


def as_graphml(theme_map: ThemeMap) -> bytes:
    """The collection, its themes, its documents and its commonest phrases. An edge runs from the part to the whole."""
    import networkx as nx

    graph = nx.DiGraph()

    def add(kind: str, id: object, label: str, **facts: object) -> str:
        given = {name: value for name, value in facts.items() if value is not None}
        graph.add_node(node := f"{kind}-{id}", kind=kind, label=_for_xml(label), **given)
        return node

    root = add("collection", 0, theme_map.collection.title, x=0.0, y=0.0, documents=len(theme_map.homes))
    for record in theme_records(theme_map):
        facts = {name: record[name] for name in ("x", "y", "documents")}
        node = add("theme", record["id"], record["name"], theme=record["id"].partition(".")[0], **facts)
        graph.add_edge(node, f"theme-{record['parent']}" if record["parent"] else root, kind="part of")
    vocabulary = theme_map.vocabulary
    count = max(_shown(theme_map), len(vocabulary.broader))
    for number, (x, y) in enumerate(_among_themes(theme_map, count).tolist()):
        phrase = theme_map.phrases.all[number]
        theme = theme_map.themes[theme_map.tops[theme_map.phrase_homes[number]]].id
        add("phrase", number, phrase.text, theme=theme, x=x, y=y, documents=len(phrase.documents))
    for number in np.flatnonzero(vocabulary.broader >= 0).tolist():
        confidence = float(vocabulary.confidences[number])
        graph.add_edge(f"phrase-{number}", f"phrase-{vocabulary.broader[number]}", kind="broader", weight=confidence)
    for place, record in zip(theme_map.collection.places.argsort(), document_records(theme_map), strict=True):
        document = theme_map.collection.documents[place]
        facts = {name: record[name] for name in ("theme", "x", "y", "fits_badly")}
        node = add(
            "document",
            place,
            document.title or document.id,
            identifier=_for_xml(document.id),
            year=document.year,
            **facts,
        )
        graph.add_edge(node, f"theme-{record['subtheme'] or record['theme']}", kind="part of")
        graph.add_edges_from(
            ((f"phrase-{n}", node) for n in theme_map.phrases.by_document[place] if n < count), kind="keyphrase"
        )
    content = io.BytesIO()
    nx.write_graphml(graph, content)
    return content.getvalue()


def as_skos(theme_map: ThemeMap) -> bytes:
    """RDF/XML: a concept for each phrase of the vocabulary or of a theme, and a collection of them for each theme.

    A ``broader`` link is stated where the user, a phrase's head term or a thesaurus gives it. The guesses of the model
    of terms are editorial notes.
    """
    phrases, vocabulary = theme_map.phrases.all, theme_map.vocabulary
    guessed = {child: parent for child, parent in enumerate(vocabulary.broader.tolist()) if parent >= 0}
    broader = {child: parent for child, parent in guessed.items() if vocabulary.sources[child] != "model"}
    scheme = f"urn:keyphrase-lab:{digest(theme_map.collection.keys)[:12]}"
    root = etree.Element(f"{_RDF}RDF", nsmap=_NAMESPACES)

    def concept(number: int) -> str:
        return f"{scheme}:phrase:{quote(phrases[number].key, safe='', errors='replace')}"

    def describe(
        kind: str, address: str, labels: list[str], links: list[tuple[str, str]], language: str
    ) -> etree._Element:
        node = etree.SubElement(root, f"{_SKOS}{kind}", {f"{_RDF}about": address})
        for place, label in enumerate(labels):
            etree.SubElement(
                node, f"{_SKOS}{'altLabel' if place else 'prefLabel'}", {_LANGUAGE: language}
            ).text = _for_xml(label)
        for relation, other in links:
            etree.SubElement(node, f"{_SKOS}{relation}", {f"{_RDF}resource": other})
        return node

    def language_of(members: Iterable[int]) -> str:
        return Counter(theme_map.collection.listings[member].language for member in members).most_common(1)[0][0]

    numbers = sorted({*range(len(vocabulary.broader)), *(n for theme in theme_map.themes for n in theme.phrases)})
    tops = [("hasTopConcept", concept(number)) for number in numbers if number not in broader]
    describe("ConceptScheme", scheme, [theme_map.collection.title], tops, language_of(theme_map.themes[0].typical))
    for number in numbers:
        above = ("broader", concept(broader[number])) if number in broader else ("topConceptOf", scheme)
        below = [("narrower", concept(child)) for child, parent in broader.items() if parent == number]
        labels = [phrases[number].text, *phrases[number].variants]
        node = describe(
            "Concept",
            concept(number),
            labels,
            [("inScheme", scheme), above, *below],
            language_of(phrases[number].documents),
        )
        if number in guessed and number not in broader:
            guess = f"{phrases[guessed[number]].text} (confidence {vocabulary.confidences[number]:.0%})"
            etree.SubElement(node, f"{_SKOS}editorialNote").text = _for_xml(
                f"A model's guess at a broader term: {guess}"
            )
    for number, theme in list(enumerate(theme_map.themes))[1:]:
        parts = [f"{scheme}:theme:{other.id}" for other in theme_map.themes if other.parent == number]
        members = [("member", address) for address in (*parts, *map(concept, theme.phrases))]
        describe("Collection", f"{scheme}:theme:{theme.id}", [theme.name], members, language_of(theme.typical))
    return bytes(etree.tostring(root, xml_declaration=True, encoding="UTF-8", pretty_print=True))
