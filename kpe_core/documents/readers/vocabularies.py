"""A controlled vocabulary: a list, lines of synonyms, a table of term and preferred term, or SKOS."""

import re
from collections import defaultdict
from statistics import fmean
from typing import Any, NamedTuple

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
_BROADER_COLUMN = re.compile(r"(?:broader|parent)(?:term|concept|id)?s?|bt")
_DESCRIPTIVE_COLUMN = re.compile(
    r"(?:definition|description|(?:scope)?note|comment|example|source|type|group|related|narrower)(?:term)?s?"
    r"|category|language|status|url|link"
)
_SEPARATOR = re.compile(r"[|;]")
_LONGEST_TERM_WORDS = 5
# Scientific names and symbols are tagged so, and may stand in a text of any language.
_NO_LANGUAGE = frozenset({"", "zxx", "und", "mul", "la", "lat", "x"})


class Label(NamedTuple):
    """One way to write a concept, the concept's preferred term, and its `id` if it has one.

    A label with a `language` serves only for texts in that language. `broader` has the ids, or else the preferred
    terms, of the concepts directly above.
    """

    text: str
    preferred: str
    id: str = ""
    language: str = ""
    broader: tuple[str, ...] = ()


def read_vocabulary(file: File) -> list[Label]:
    """Every label, the preferred ones among them."""
    with reading(file) as stream:
        sample = stream.sample[:5_000] if not stream.head.startswith((b"PK\x03\x04", b"%PDF-")) else ""
        if file.extension in ("json", "jsonld") or re.match(r'\s*\[?\s*\{\s*"', sample):
            raise KpeError("JSON is not read as a vocabulary. Export it as SKOS in Turtle or RDF/XML, or as a table.")
        rdf = "xml" if _XML.match(sample) else "turtle" if _TURTLE.search(sample) else _RDF_FORMATS.get(file.extension)
        if not (labels := _skos(stream, rdf) if rdf else _table(*term_table(file, stream))):
            raise KpeError("It holds no term. Give a term a line, a table of term and preferred term, or SKOS.")
        return list(dict.fromkeys(labels))


def _table(header: Cells, rows: list[Cells]) -> list[Label]:
    terms, preferred = _named_columns(header, rows) if header else _unnamed_columns(rows)
    if not header and len(terms) == 1 and not preferred:
        return _lines([row[terms[0]] for row in rows])
    if replacements := columns_named(header, re.compile("replaceby")):
        rows = [row for row in rows if row[replacements[0]]]  # In VOSviewer's thesaurus, a blank means "ignore".
    ids, parents = columns_named(header, _ID_COLUMN), columns_named(header, _BROADER_COLUMN)
    labels = []
    for row in rows:
        cells = [row[column] for column in terms]
        texts = _items(cells) if preferred else cells
        main = next(filter(None, [*(row[column] for column in preferred), *texts]), "")
        id = row[ids[0]] if ids else ""
        broader = tuple(_items([row[column] for column in parents]))
        labels += [Label(text, main, id, broader=broader) for text in (main, *texts) if text]
    return labels


def _items(cells: Cells) -> list[str]:
    return [item.strip() for cell in cells for item in _SEPARATOR.split(cell) if item.strip()]


def _named_columns(header: Cells, rows: list[Cells]) -> tuple[list[int], list[int]]:
    """The columns of terms and of preferred terms."""
    terms, preferred = columns_named(header, TERM_COLUMN), columns_named(header, PREFERRED_COLUMN)
    if len(terms) > 1 and not preferred:  # As in "term, synonyms".
        main = (columns_named(header, re.compile("term|label|name|keyword")) or terms)[0]
        return [column for column in terms if column != main], [main]
    known = [TERM_COLUMN, PREFERRED_COLUMN, _ID_COLUMN, _BROADER_COLUMN, _DESCRIPTIVE_COLUMN]
    unknown = set(text_columns(rows)).difference(*(columns_named(header, names) for names in known))
    for column in sorted(unknown) if rows and not (terms and preferred) else ():
        if fmean(len(row[column].split()) for row in rows) <= _LONGEST_TERM_WORDS:
            raise KpeError(
                f'It is not clear what the column "{header[column][:60]}" holds. '
                'Head it "preferred term", "synonyms" or "note", or remove it.'
            )
    return terms, preferred


def _unnamed_columns(rows: list[Cells]) -> tuple[list[int], list[int]]:
    """Of two columns the second is preferred, unless only the first one repeats itself."""
    columns = text_columns(rows)
    if len(columns) > 2:
        raise KpeError('It has more than two columns. Head the right ones "term" and "preferred term".')
    if len(columns) < 2:
        return columns, []
    filled = ([row[column] for row in rows if row[column]] for column in columns)
    if [len(cells) > len(set(cells)) for cells in filled] == [True, False]:
        columns.reverse()
    return columns[:1], columns[1:]


def _lines(lines: list[str]) -> list[Label]:
    """A line is a term, or "preferred; synonym; synonym", or as for a search engine "synonym, synonym => preferred"."""
    lines = list(filter(None, lines))
    plain = [line for line in lines if "=>" not in line and not _SEPARATOR.search(line)]
    with_commas = [line for line in plain if re.search(r", ?[a-z]", line)]
    if 2 * len(with_commas) > len(plain) and any(line.count(",") > 1 for line in with_commas):
        raise KpeError(
            "Its commas may separate synonyms, or belong to the terms. Write semicolons between synonyms, with the "
            'preferred term first, or save the terms as a CSV column headed "term".'
        )
    labels = []
    for line in lines:
        synonyms, arrow, replacement = line.partition("=>")
        texts = _items([replacement, *synonyms.split(",")] if arrow else [line])
        labels += [Label(text, texts[0]) for text in texts]
    return labels


def _skos(stream: Peeked, format: str) -> list[Label]:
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
    not_concepts = {*graph.subjects(OWL.deprecated, Literal(True)), *graph.subjects(SKOS.member | SKOS.memberList)}
    for container in (SKOS.ConceptScheme, SKOS.Collection, SKOS.OrderedCollection):
        not_concepts.update(graph.subjects(RDF.type, container))
    names: dict[Any, list[tuple[bool, str, str]]] = defaultdict(list)
    for kind in ("prefLabel", "altLabel", "hiddenLabel"):
        for concept, label in graph.subject_objects(SKOS[kind] | (extended[kind] / extended.literalForm)):
            if isinstance(label, Literal) and label.strip() and concept not in not_concepts:
                language = (label.language or "").lower().partition("-")[0]
                names[concept].append((kind == "prefLabel", language, str(label).strip()))
    if not names:
        raise KpeError("It has no skos:prefLabel. Export the vocabulary as SKOS, or as a table.")
    labels = []
    for concept, concept_names in names.items():
        _, main_language, preferred = min(concept_names, key=_preference)
        id = str(concept) if isinstance(concept, URIRef) else ""
        parents = {*graph.objects(concept, SKOS.broader), *graph.subjects(SKOS.narrower, concept)}
        broader = tuple(sorted(str(parent) for parent in parents if parent in names))
        for _, language, name in concept_names:
            serves_any = language == main_language or language in _NO_LANGUAGE
            labels.append(Label(name, preferred, id, "" if serves_any else language, broader))
    return sorted(labels)


def _preference(name: tuple[bool, str, str]) -> tuple[bool, bool, str, str]:
    """A concept's preferred term is its English one, if it has one."""
    is_preferred, language, text = name
    return not is_preferred, language != "en", language, text
