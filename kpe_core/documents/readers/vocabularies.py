"""A controlled vocabulary: a list, a table of term and preferred term, or SKOS."""

import re
from collections import defaultdict
from typing import NamedTuple

from kpe_core.documents.readers.files import File
from kpe_core.documents.readers.streams import Peeked
from kpe_core.documents.readers.term_tables import (
    PREFERRED_COLUMN,
    TERM_COLUMN,
    Cells,
    columns_named,
    reading,
    term_table,
    text_columns,
    whole_text,
)
from kpe_core.errors import KpeError

_RDF_FORMATS = {"ttl": "turtle", "n3": "turtle", "nt": "turtle", "rdf": "xml", "owl": "xml", "xml": "xml"}
_XML = re.compile(r"\s*<(?:\?xml|!DOCTYPE|!--|rdf:RDF)")
_TURTLE = re.compile(r"^\s*(?:@prefix |@base |PREFIX \w*:|<https?://\S+> <)", re.MULTILINE)
_ID_COLUMN = re.compile(r"(?:concept|descriptor|term)?(?:id|ui|uri|iri|code|identifier)")


class Label(NamedTuple):
    """One way to write a concept, the concept's preferred term, and its `id` if it has one."""

    text: str
    preferred: str
    id: str = ""


def read_vocabulary(file: File) -> list[Label]:
    """Every label, the preferred ones among them."""
    with reading(file) as stream:
        sample = stream.sample[:5_000] if not stream.head.startswith((b"PK\x03\x04", b"%PDF-")) else ""
        if file.extension in ("json", "jsonld") or re.match(r'\s*\[?\s*\{\s*"', sample):
            raise KpeError("JSON is not read as a vocabulary. Export it as SKOS in Turtle or RDF/XML, or as a table.")
        rdf = "xml" if _XML.match(sample) else "turtle" if _TURTLE.search(sample) else _RDF_FORMATS.get(file.extension)
        if not (labels := _skos(stream, rdf) if rdf else _table(*term_table(file, stream))):
            raise KpeError("It holds no term. Give a term a line, a table of term and preferred term, or SKOS.")
        return labels


def _table(header: Cells, rows: list[Cells]) -> list[Label]:
    preferred, ids = columns_named(header, PREFERRED_COLUMN), columns_named(header, _ID_COLUMN)
    terms = columns_named(header, TERM_COLUMN)
    others = [column for column in text_columns(rows) if column not in (*preferred, *terms, *ids)]
    if len(terms) > 1 and not preferred:  # As in "term, synonyms".
        plain = columns_named(header, re.compile("term|label|name|keyword")) or terms
        preferred, terms = plain[:1], [column for column in terms if column != plain[0]]
    elif not header and len(others) == 2:
        terms, preferred = _which_is_preferred(rows, *others)
    elif not header and len(others) > 2:
        raise KpeError('It has more than two columns. Head the right ones "term" and "preferred term".')
    elif not header:
        terms = others
    labels = []
    for row in rows:
        texts = [text.strip() for column in terms for text in _alternatives(row[column], bool(preferred))]
        main = next(filter(None, [*(row[column] for column in preferred), *texts]), "")
        labels += [Label(text, main, row[ids[0]] if ids else "") for text in (main, *texts) if text]
    return list(dict.fromkeys(labels))


def _alternatives(cell: str, several: bool) -> list[str]:
    return re.split(r"\||; ", cell) if several else [cell]


def _which_is_preferred(rows: list[Cells], first: int, second: int) -> tuple[list[int], list[int]]:
    """The second column, unless only the first one repeats itself."""
    repeats = [len(filled := [row[at] for row in rows if row[at]]) > len(set(filled)) for at in (first, second)]
    return ([second], [first]) if repeats == [True, False] else ([first], [second])


def _skos(stream: Peeked, format: str) -> list[Label]:
    """A concept's preferred term is its English one, if it has one. Only that language's labels are read."""
    from rdflib import OWL, RDF, SKOS, Graph, Literal, Namespace, URIRef

    text = whole_text(stream)
    try:
        graph = Graph().parse(data=re.sub(r"\A\s*<\?xml[^>]*>", "", text), format=format)
    except Exception as error:  # Its parsers share no base error.
        reason = " ".join(str(error).split())[:160]
        raise KpeError(
            f"It is not valid {'RDF/XML' if format == 'xml' else 'Turtle'} ({reason}). Export it again."
        ) from error
    extended = Namespace("http://www.w3.org/2008/05/skos-xl#")
    left_out = {*graph.subjects(RDF.type, SKOS.ConceptScheme), *graph.subjects(OWL.deprecated, Literal(True))}
    found: dict[object, list[tuple[bool, str, str]]] = defaultdict(list)
    for kind in ("prefLabel", "altLabel", "hiddenLabel"):
        for concept, label in graph.subject_objects(SKOS[kind] | (extended[kind] / extended.literalForm)):
            if isinstance(label, Literal) and label.strip() and concept not in left_out:
                language = (label.language or "en").lower().partition("-")[0]
                found[concept].append((kind != "prefLabel", "" if language == "en" else language, str(label).strip()))
    labels = []
    for node, own in found.items():
        _, language, preferred = min(own)
        id = str(node) if isinstance(node, URIRef) else ""
        labels += [Label(text, preferred, id) for _, spoken, text in own if spoken == language]
    if not labels:
        raise KpeError("It has no skos:prefLabel. Export the vocabulary as SKOS, or as a table.")
    return sorted(set(labels))
