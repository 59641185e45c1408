"""How well documents and keyphrases fit together in the ball and in flat space, and what the fit costs.

    python -m benchmarks.joint_layout tune "$KPE_DATA/corpora/journals-en.train.jsonl.gz" --topics ...
    python -m benchmarks.joint_layout spaces "$KPE_DATA"/corpora/journals-en.{validation,test}.jsonl.gz --topics ...
    python -m benchmarks.joint_layout mixed "$KPE_DATA/corpora/journals-en.validation.jsonl.gz"
    python -m benchmarks.joint_layout time "$KPE_DATA/corpora/journals-en.train.jsonl.gz" --documents 1000 10000

The topics are in the column ``topic``, which no fit reads. Keyphrases and vectors are cached.
"""

import argparse
import time
from collections import defaultdict
from collections.abc import Sequence
from itertools import product

import numpy as np
import torch
from scipy import sparse, stats

from kpe_core import Extractor, read
from kpe_core.arrays import Floats
from kpe_core.collection.encoded import EncodedCollection, encode
from kpe_core.collection.joint_layout import CURVATURES, joint_layout, phrase_links
from kpe_core.collection.phrases import gathered
from kpe_core.collection.request import MapRequest
from kpe_core.collection.selection import RecordSelection
from kpe_core.documents.document import Document
from kpe_core.geometry import ball
from kpe_core.geometry.fidelity import nearest
from kpe_core.geometry.link_fits import FitSettings, mean_average_precision

TEMPERATURES, RATES = (0.1, 0.25, 0.5), (0.3, 0.6, 1.2)  # A rate is in units of the temperature.
OF_ONE_TOPIC, MIXED, TIMED = 200, 400, 100


def prepared(documents: Sequence[Document], method: str) -> tuple[EncodedCollection, sparse.csr_array]:
    """The collection, and its links from documents to phrases."""
    encodings = encode(MapRequest(method=method), documents)
    collection = EncodedCollection.of(RecordSelection.of_all(documents), encodings, "")
    return collection, phrase_links(gathered(collection.listings, collection.phrase_keys, {}))


def interval(values: Floats) -> str:
    """The mean, and Student's 95% interval."""
    half = stats.sem(values) * stats.t.ppf(0.975, len(values) - 1)
    return f"{values.mean():.1f} ({values.mean() - half:.1f} to {values.mean() + half:.1f})"


def tune(topics: dict[str, list[Document]], arguments: argparse.Namespace) -> None:
    """The mean MAP over the topics, on one grid for both spaces."""
    samples = [prepared(documents[:OF_ONE_TOPIC], arguments.method) for documents in topics.values()]
    for dimension, space, rate, temperature in product(arguments.dimensions, CURVATURES, RATES, TEMPERATURES):
        settings = FitSettings(curvature=CURVATURES[space], rate=rate * temperature, temperature=temperature)
        fits = [joint_layout(c.vectors, links, space, dimension=dimension, settings=settings) for c, links in samples]
        mean = np.mean([fit.precision for fit in fits])
        print(
            f"{dimension} dimensions, {space}, rate {settings.rate:g}, temperature {temperature}: {mean:.1f}",
            flush=True,
        )


def spaces(topics: dict[str, list[Document]], arguments: argparse.Namespace) -> None:
    """MAP by dimension. An interval is over the topics, each of which is first averaged over the seeds."""
    samples = [prepared(documents[:OF_ONE_TOPIC], arguments.method) for documents in topics.values()]
    for topic, (_, links) in zip(topics, samples, strict=True):
        in_order = np.arange(links.shape[1], dtype=np.float64)[:, None]
        commonest = 100 * mean_average_precision(np.zeros((links.shape[0], 1)), in_order, links, c=0)
        print(f"{topic}: {links.shape[0]} documents, {links.shape[1]} phrases; commonest first {commonest:.1f}")
    for dimension in arguments.dimensions:
        scores = np.array(
            [
                joint_layout(collection.vectors, links, space, dimension=dimension, seed=seed).precision
                for space, (collection, links), seed in product(CURVATURES, samples, range(arguments.seeds))
            ]
        ).reshape(2, len(samples), -1)
        curved, flat = scores.mean(axis=2)
        print(f"{dimension} dimensions: ball {interval(curved)}, flat {interval(flat)}, lead {interval(curved - flat)}")
        print(f"  by topic, with the product's seed: ball {scores[0, :, 0].round(1)}, flat {scores[1, :, 0].round(1)}")
        print(f"  mean standard deviation over seeds: {scores.std(axis=2, ddof=1).mean():.1f}", flush=True)


def mixed(topics: dict[str, list[Document]], arguments: argparse.Namespace) -> None:
    """Documents taken from each topic in turn: the share of their five nearest in the picture that have their topic."""
    in_turn = sorted((place, topic) for topic in topics for place in range(len(topics[topic])))
    collection, links = prepared([topics[topic][place] for place, topic in in_turn[:MIXED]], arguments.method)
    labels = np.array([document.columns["topic"] for document in collection.documents])
    print(f"{len(labels)} documents; in meaning {(labels[collection.neighbours] == labels[:, None]).mean():.1%}")
    for space, seed in product(CURVATURES, range(arguments.seeds)):
        fit = joint_layout(collection.vectors, links, space, seed=seed)
        points = torch.from_numpy(fit.documents)
        near = nearest(ball.pairwise_distances(points, points, c=CURVATURES[space]).numpy())
        print(f"{space}, seed {seed}: {(labels[near] == labels[:, None]).mean():.1%}; MAP {fit.precision:.1f}")


def timed(topics: dict[str, list[Document]], arguments: argparse.Namespace) -> None:
    """CPU seconds of the fits, beside extraction's on a hundred documents. Larger sizes repeat the smallest."""
    documents = [document for members in topics.values() for document in members]
    extractor = Extractor()
    extractor.extract(documents[0].full_text)
    start = time.process_time()
    for document in documents[:: len(documents) // TIMED][:TIMED]:
        extractor.extract(document.full_text)
    print(f"Extraction: {(time.process_time() - start) * 1000 / TIMED:.0f} seconds for 1,000 documents")
    collection, links = prepared(documents[: min(arguments.documents)], arguments.method)
    for count in arguments.documents:
        rows = np.arange(count) % links.shape[0]  # A fit's cost depends only on the numbers of points and links.
        for space in CURVATURES:
            start = time.process_time()
            joint_layout(collection.vectors[rows], links[rows], space)
            print(f"{count:,}, {space}: {time.process_time() - start:.1f} seconds", flush=True)


def main() -> None:
    """Run one part."""
    parts = {"tune": tune, "spaces": spaces, "mixed": mixed, "time": timed}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("part", choices=parts)
    parser.add_argument("data", nargs="+")
    parser.add_argument("--topics", nargs="+", help="default: all")
    parser.add_argument("--dimensions", type=int, nargs="+", default=[2, 3, 8, 32])
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--documents", type=int, nargs="+", default=[1_000, 10_000], help="of time")
    parser.add_argument("--method", default=MapRequest().method)
    arguments = parser.parse_args()
    topics = defaultdict(list)
    for document in (document for path in arguments.data for document in read(path)):
        topics[document.columns["topic"]].append(document)
    parts[arguments.part]({topic: topics[topic] for topic in arguments.topics or topics}, arguments)


if __name__ == "__main__":
    main()
