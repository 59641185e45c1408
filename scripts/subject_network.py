"""Fit the shipped network of subjects on the training documents of four catalogues.

    python scripts/subject_network.py DATA

DATA is the folder of the public data sets. Each catalogue is shown with no examples and with several numbers of them,
so that one network knows how far to trust few examples and many.
"""

import csv
import gzip
import json
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import safetensors.numpy

from kpe_core.corpus.runner import text_key
from kpe_core.documents.document import Document
from kpe_core.encoders import hub
from kpe_core.subjects.labels import labels_in
from kpe_core.subjects.learning import JudgedDocument, examples_of, judged
from kpe_core.subjects.model import NETWORK_FILE, SubjectModel
from kpe_core.subjects.network import SubjectNetwork
from kpe_core.terms.vocabulary.vocabulary import Vocabulary, load_vocabulary, vocabulary_of

EXAMPLE_COUNTS = (5, 20, 80, 400)


def training_split(data: Path, name: str, *, by_topic: bool = False) -> list[Document]:
    """In an order that mixes the topics. With `by_topic`, a document's one label is its topic."""
    with gzip.open(data / "corpora" / f"{name}.train.jsonl.gz", "rt", encoding="utf-8") as lines:
        rows = list(map(json.loads, lines))
    documents = [
        Document(
            id=str(row["id"]),
            title=row["title"] or "",
            text=row["text"],
            keyphrases=(row["topic"],) if by_topic else tuple(row["keyphrases"]),
            language="en",
        )
        for row in rows
    ]
    return sorted(documents, key=text_key)


def with_mesh_tree(data: Path, vocabulary: Vocabulary) -> Vocabulary:
    """The same headings, each with its parents in MeSH."""
    parents = defaultdict(list)
    with gzip.open(data / "hierarchies" / "train" / "mesh.tsv.gz", "rt", encoding="utf-8") as lines:
        for row in csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE):
            child, parent = (vocabulary.index.varied(row[column]) for column in ("child", "parent"))
            if child and parent:
                terms, concepts = vocabulary.index.terms, vocabulary.index.concepts
                parents[terms[concepts[child[0]]]].append(terms[concepts[parent[0]]])
    labels = vocabulary.index.as_labels()
    return vocabulary_of([label._replace(broader=tuple(parents[label.preferred])) for label in labels])


def catalogues(data: Path) -> Iterator[tuple[Vocabulary, list[Document]]]:
    """Two thesauri, the tags of a forum, and the topics of literature searches as categories."""
    vocabularies = data / "sources" / "vocabularies"
    yield load_vocabulary(vocabularies / "inspec-terms.txt"), training_split(data, "inspec-controlled")[:500]
    mesh, trials = load_vocabulary(vocabularies / "mesh-trials-terms.tsv.gz"), training_split(data, "mesh-trials")
    yield mesh, trials[:250]
    yield with_mesh_tree(data, mesh), trials[250:400]
    questions = training_split(data, "stackexchange-everyday")
    yield vocabulary_of(labels_in(questions)), questions[:200]
    papers = training_split(data, "journals-en", by_topic=True)
    yield vocabulary_of(labels_in(papers)), papers[:150]


def judged_documents(vocabulary: Vocabulary, documents: list[Document]) -> Iterator[JudgedDocument]:
    """Each document once with no examples, and once with some of the others as examples."""
    model = SubjectModel(vocabulary)
    for document in documents:
        yield judged(document, model, hub.MINILM, None)
    for turn, count in enumerate(EXAMPLE_COUNTS):
        others = [other for row, other in enumerate(documents) if row % len(EXAMPLE_COUNTS) != turn]
        examples = examples_of(others[-count:] if turn % 2 else others[:count], model, hub.MINILM)
        for document in documents[turn :: len(EXAMPLE_COUNTS)]:
            yield judged(document, model, hub.MINILM, examples)


def fitted_network(sample: list[JudgedDocument]) -> SubjectNetwork:
    features = np.concatenate([document.features for document in sample])
    is_subject = np.concatenate([document.is_subject for document in sample])
    return SubjectNetwork.untrained(features).fitted(features, is_subject, pull=10.0, steps=120)


if __name__ == "__main__":
    sample = [document for catalogue in catalogues(Path(sys.argv[1])) for document in judged_documents(*catalogue)]
    safetensors.numpy.save_file(fitted_network(sample).arrays(), NETWORK_FILE)
