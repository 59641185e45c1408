"""How well a map finds the themes of one field, how firm they are, and how well it sorts into given categories.

    python -m benchmarks.themes clusters "$KPE_DATA"/collections/*.jsonl.gz [--peer-python VENV/bin/python]
    python -m benchmarks.themes categories "$KPE_DATA"/collections/{acl2020,ijcai2023}.jsonl.gz
    python -m benchmarks.themes names "$KPE_DATA/corpora/journals-en.train.jsonl.gz" --topics hypoxia archaeology

The classes are in the column ``topic``, which a map never reads. The peer's Python needs ``bertopic``.
"""

import argparse
import json
import subprocess
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from sklearn.metrics import adjusted_mutual_info_score, adjusted_rand_score

from kpe_core import collection_map, read
from kpe_core.arrays import Indices
from kpe_core.collection.branches import Branch, grown
from kpe_core.collection.categories import Category
from kpe_core.collection.consensus import Consensus
from kpe_core.collection.encoded import EncodedCollection, Encodings
from kpe_core.collection.listing import Listing
from kpe_core.collection.meaning import encoded
from kpe_core.collection.selection import RecordSelection
from kpe_core.collection.sorting import sorted_into
from kpe_core.corpus.runner import text_key
from kpe_core.documents.document import Document
from kpe_core.encoders import hub
from kpe_core.output.tables import text_table
from kpe_core.storage.files import cache_dir

_DROPPED_SHARE = 0.05
_EXAMPLES = 3
_PEER = Path(__file__).with_name("themes_bertopic.py")


def _encodings(documents: Sequence[Document], precision: str | None = None) -> Encodings:
    """Only the vectors, since no keyphrase has a say in a theme."""
    vectors = encoded([replace(document, language="en") for document in documents], precision=precision)
    pairs = zip(documents, vectors, strict=True)
    return Encodings("", {text_key(document): (Listing({}, {}), vector) for document, vector in pairs})


def _collection(documents: Sequence[Document], encodings: Encodings) -> EncodedCollection:
    return EncodedCollection.of(RecordSelection.of_all(documents), encodings, "")


def _by_consensus(collection: EncodedCollection) -> Branch:
    return grown(collection, None, Consensus(collection).labels)


def _labels(
    documents: Sequence[Document], encodings: Encodings, find: Callable[[EncodedCollection], Branch]
) -> Indices:
    collection = _collection(documents, encodings)
    labels = np.zeros(len(documents), dtype=np.int64)
    for number, theme in enumerate(find(collection).children):
        labels[collection.places[theme.members]] = number
    return labels


def _by_peer(python: str, documents: Sequence[Document], subsets: list[Indices]) -> list[Indices]:
    job = {
        "encoder": str(hub.fetch(hub.MINILM)),
        "cache": str(cache_dir() / "bertopic"),
        "texts": [document.full_text for document in documents],
        "subsets": [subset.tolist() for subset in subsets],
    }
    done = subprocess.run([python, _PEER], input=json.dumps(job), stdout=subprocess.PIPE, text=True, check=True)
    return list(map(np.array, json.loads(done.stdout)))


def clusters(arguments: argparse.Namespace) -> None:
    """AMI with the classes on all documents, and the ARI with the themes that are found after some are dropped."""
    scores: dict[str, list[tuple[float, float, int]]] = {}
    for path in arguments.data:
        documents = read(path)
        size, topics = len(documents), [document.columns["topic"] for document in documents]
        orders = (np.random.default_rng(seed).permutation(size) for seed in range(arguments.repeats))
        subsets = [np.arange(size), *(np.sort(order[round(_DROPPED_SHARE * size) :]) for order in orders)]
        samples = [[documents[number] for number in subset] for subset in subsets]
        present, released = _encodings(documents), _encodings(documents, "float32")
        runs = {
            "Consensus": [_labels(sample, present, _by_consensus) for sample in samples],
            # The map keeps that clustering and those vectors, to open that release's edits.
            "Release 0.1.0": [_labels(sample, released, lambda each: grown(each, None)) for sample in samples],
        }
        if arguments.peer_python:
            runs["BERTopic, outliers assigned"] = _by_peer(arguments.peer_python, documents, subsets)
        for system, (labels, *repeats) in runs.items():
            pairs = zip(subsets[1:], repeats, strict=True)
            stability = np.mean([adjusted_rand_score(labels[subset], again) for subset, again in pairs])
            score = 100 * adjusted_mutual_info_score(topics, labels), float(stability), len(set(labels.tolist()))
            scores.setdefault(system, []).append(score)
    rows = []
    for system, results in scores.items():
        ami, ari, _ = np.mean(results, axis=0)
        rows.append([system, f"{ami:.1f}", f"{ari:.2f}", *("{:.1f} / {:.2f} / {}".format(*each) for each in results)])
    names = [path.name.partition(".")[0] for path in arguments.data]
    print(text_table(["System", "AMI", "ARI", *names], rows), "\nA collection's cell is AMI / ARI / themes.")


def categories(arguments: argparse.Namespace) -> None:
    """The share of documents that are sorted into their class. Examples are drawn at random, and are not scored."""
    for path in arguments.data:
        documents = read(path)
        collection = _collection(documents, _encodings(documents))
        names, truth = np.unique([each.columns["topic"] for each in collection.documents], return_inverse=True)
        by_name = sorted_into([Category(str(name)) for name in names], collection) == truth
        with_examples, without = [], []
        for seed in range(arguments.repeats):
            generator = np.random.default_rng(seed)
            chosen = [generator.permutation(np.flatnonzero(truth == n))[:_EXAMPLES] for n in range(len(names))]
            ids = [tuple(collection.documents[number].id for number in numbers) for numbers in chosen]
            listed = [Category(str(name), examples=examples) for name, examples in zip(names, ids, strict=True)]
            others = np.setdiff1d(np.arange(len(truth)), np.concatenate(chosen))
            with_examples.append((sorted_into(listed, collection) == truth)[others].mean())
            without.append(by_name[others].mean())
        print(
            f"{path.name}: {len(truth):,} documents, {len(names)} categories. By name alone {by_name.mean():.1%}. "
            f"With {_EXAMPLES} examples each {np.mean(with_examples):.1%}, against {np.mean(without):.1%} by name on "
            "the same documents."
        )


def names(arguments: argparse.Namespace) -> None:
    """Each theme's name over titles from its most typical to its least, to be read."""
    documents = [document for path in arguments.data for document in read(path)]
    for topic in arguments.topics:
        chosen = {document.id: document for document in documents if document.columns["topic"] == topic}
        theme_map = collection_map(chosen.values())
        print(f"\n{topic}: {len(theme_map.documents):,} documents")
        for theme in (theme for theme in theme_map.themes if not theme["parent"]):
            print(f"{theme['id']}. {theme['name']} ({theme['documents']}; stability {theme['stability']:.2f})")
            members = [document for document in theme_map.documents if document["theme"] == theme["id"]]
            members.sort(key=lambda document: -document["fit"])
            for part in np.array_split(np.arange(len(members)), min(arguments.titles, len(members))):
                print(f"    {chosen[members[part[len(part) // 2]]['id']].title[:110]}")


def main() -> None:
    """Run one part."""
    parts = {"clusters": clusters, "categories": categories, "names": names}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("part", choices=parts)
    parser.add_argument("data", type=Path, nargs="+")
    parser.add_argument("--repeats", type=int, default=5, help="draws of the documents to drop, or of examples")
    parser.add_argument("--peer-python", help="of clusters: the Python of an environment with BERTopic")
    parser.add_argument("--topics", nargs="+", default=[], help="of names: the searches to map, one at a time")
    parser.add_argument("--titles", type=int, default=8, help="of names: how many for each theme")
    arguments = parser.parse_args()
    parts[arguments.part](arguments)


if __name__ == "__main__":
    main()
