"""The subjects that labelled documents already have, as terms of a vocabulary."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache

from kpe_core.documents.document import Document
from kpe_core.documents.readers.vocabularies import Label
from kpe_core.errors import KpeError
from kpe_core.extraction.record import SUBJECT_MARKS
from kpe_core.notices import inform, warn
from kpe_core.terms.vocabulary.index import variant_key
from kpe_core.terms.vocabulary.vocabulary import Vocabulary

_SUBHEADINGS = re.compile(r"(?:\s*/\s*\*?[a-z][a-z &,-]+\*?)+\Z")  # As in MEDLINE's "Aspirin/*therapeutic use".
_NAMED = 3


def with_subject_labels(
    documents: Sequence[Document], vocabulary: Vocabulary | None = None, *, keep_unknown: bool = False
) -> list[Document]:
    """The documents, each with its subjects as its `keyphrases`: in the preferred terms, if there is a `vocabulary`.

    An export may have both keywords and index terms. The kind that the vocabulary knows more of is taken, and
    without one the index terms, unless few records have them. A subject that the vocabulary lacks is dropped with a
    warning. For scoring, `keep_unknown` keeps it, since it is a miss.
    """
    concept_named = cache(vocabulary.concept_named) if vocabulary else None
    keywords = [_headings(document, document.keyphrases) for document in documents]
    index_terms = [_headings(d, d.reference.index_terms if d.reference else ()) for d in documents]
    if concept_named is None:
        takes_index_terms = 2 * sum(map(bool, index_terms)) >= sum(map(bool, keywords))
    else:
        known = [
            sum(concept_named(name) is not None for row in rows for name in row) for rows in (keywords, index_terms)
        ]
        takes_index_terms = known[1] > known[0] or not any(keywords)
    rows = index_terms if takes_index_terms else keywords
    if not any(rows):
        raise KpeError(
            f"None of the {len(documents):,} documents has subjects. Put them in a column called keyphrases, name "
            "their column with `keyphrase_column=`, or export the records with their index terms."
        )
    if takes_index_terms and index_terms != keywords:
        inform("The subjects are read from the records' index terms, such as their MeSH headings.")
    if vocabulary and concept_named:
        concepts = {name: concept_named(name) for row in rows for name in row}
        terms = {name: vocabulary.index.terms[concept] for name, concept in concepts.items() if concept is not None}
        if keep_unknown:
            terms = {name: terms.get(name, name) for name in concepts}
        _check_known(Counter(name for row in rows for name in row if name not in terms), rows)
        rows = [tuple(dict.fromkeys(terms[name] for name in row if name in terms)) for row in rows]
    return [replace(document, keyphrases=row) for document, row in zip(documents, rows, strict=True)]


def _headings(document: Document, labels: Iterable[str]) -> tuple[str, ...]:
    """Without MeSH's subheadings and stars, and without the subjects that an indexer of ours has added."""
    is_from_pubmed = bool(document.reference and "pmid" in document.reference.identifiers)
    kept = (label for label in labels if not label.endswith(tuple(SUBJECT_MARKS.values())))
    headings = (_SUBHEADINGS.sub("", label) if is_from_pubmed or "/*" in label else label for label in kept)
    return tuple(dict.fromkeys(filter(None, (heading.strip(" *") for heading in headings))))


def _check_known(unknown: Counter[str], rows: Sequence[Sequence[str]]) -> None:
    total, named = sum(map(len, rows)), "; ".join(name[:60] for name, _ in unknown.most_common(_NAMED))
    if unknown.total() == total:
        raise KpeError(
            f"The vocabulary has none of the documents' subjects, such as {named}. Give the vocabulary that they were "
            "indexed with, or none."
        )
    if unknown:
        warn(f"Subjects left out, since the vocabulary lacks them: {unknown.total():,} of {total:,}, such as {named}.")


def labels_in(documents: Iterable[Document]) -> list[Label]:
    """The documents' labels as a vocabulary. Variants of one label are one term, in its commonest spelling."""
    spellings = defaultdict[str, list[str]](list)
    uses = Counter(label for document in documents for label in document.keyphrases)
    for label in sorted(uses, key=lambda label: (-uses[label], label)):
        spellings[variant_key(label)].append(label)
    return [Label(label, variants[0]) for variants in spellings.values() for label in variants]
