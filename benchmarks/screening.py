"""The work that screening saves on finished reviews, and whether the stopping rule keeps its claim.

    python -m benchmarks.screening "$KPE_DATA"/screening/*.jsonl.gz [--asreview PYTHON] [--starts 5]

A file has a JSON object a line, with ``title``, ``text`` and ``included``. Each start gives both systems the same
included and the same excluded paper, which count as read. WSS@95 = 0.95 - (papers read to find 95%) / (all papers).
The stopping rule is tested after every paper, on our order and on a random one, as if the ranking were useless.
"""

import argparse
import gzip
import json
import math
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.screening_simulation import BATCH_SHARE, priors, reading_order
from kpe_core.collection.meaning import encoded
from kpe_core.collection.screening.ranking import RelevanceRanker
from kpe_core.collection.screening.stopping import SIGNIFICANCE, TARGET_RECALL_PERCENT, p_value
from kpe_core.documents.document import Document
from kpe_core.encoders import hub
from kpe_core.output.tables import markdown_table

_PRIORS = 2


def work_saved(labels: Sequence[bool]) -> float:
    """WSS@95 in percent, for the labels in the order of reading."""
    places = np.flatnonzero(labels) + 1
    return float(95 - 100 * places[math.ceil(0.95 * len(places)) - 1] / len(labels))


def stop(labels: Sequence[bool]) -> tuple[float, float]:
    """The recall and the share of unread papers, in percent, when the rule is first met."""
    for read in range(_PRIORS, len(labels) + 1):
        kept = sum(labels[:read])
        if p_value(labels[_PRIORS:read], kept, len(labels) - read) < SIGNIFICANCE:
            break
    return 100 * kept / sum(labels), 100 * (1 - read / len(labels))


def our_orders(review: dict[str, Any]) -> list[list[int]]:
    """The reading order of each start."""
    texts = zip(review["titles"], review["abstracts"], strict=True)
    documents = [Document(title=title, text=abstract) for title, abstract in texts]
    ranker, included = RelevanceRanker(documents, encoded(documents), hub.MINILM), review["included"]

    def rank(read: list[int]) -> list[int]:
        kept, dropped = [paper for paper in read if included[paper]], [paper for paper in read if not included[paper]]
        return list(np.argsort(-ranker.scores("", kept, dropped), kind="stable"))

    return [reading_order(rank, included, start, review["batch_share"]) for start in review["starts"]]


def random_order(included: Sequence[bool], start: int) -> list[int]:
    """The start's two papers, and then the others shuffled."""
    first = priors(included, start)
    return first + [paper for paper in np.random.default_rng(start).permutation(len(included)) if paper not in first]


def main() -> None:
    """Print a row for each review, and the means."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("reviews", type=Path, nargs="+")
    parser.add_argument("--asreview", metavar="PYTHON", help="the Python of an environment with asreview")
    parser.add_argument("--starts", type=int, default=5)
    parser.add_argument("--batch-share", type=float, default=BATCH_SHARE, help="0 fits again after every paper")
    arguments = parser.parse_args()

    rows: list[list[Any]] = []
    peer: dict[str, Any] = {"name": "ASReview (not run)", "orders": []}
    stops, random_stops = [], []
    for path in arguments.reviews:
        records = [json.loads(line) for line in gzip.decompress(path.read_bytes()).splitlines()]
        included = [bool(record["included"]) for record in records]
        review: dict[str, Any] = {
            "titles": [record["title"] for record in records],
            "abstracts": [record["text"] for record in records],
            "included": included,
            "starts": list(range(arguments.starts)),
            "batch_share": arguments.batch_share,
        }
        if arguments.asreview:
            command = [arguments.asreview, "-m", "benchmarks.screening_asreview"]
            peer = json.loads(subprocess.check_output(command, input=json.dumps(review), text=True))
        ours = [[included[paper] for paper in order] for order in our_orders(review)]
        theirs = [work_saved([included[paper] for paper in order]) for order in peer["orders"]]
        stops += [stop(labels) for labels in ours]
        random_stops += [stop([included[paper] for paper in random_order(included, n)]) for n in review["starts"]]
        recall, unread = np.transpose(stops[-len(ours) :])
        saved = np.mean([work_saved(labels) for labels in ours]), np.mean(theirs or math.nan)
        rows.append([path.name.split(".")[0], len(included), sum(included), *saved, recall.min(), unread.mean()])

    means = np.mean([row[3:] for row in rows], axis=0).tolist()
    rows.append(["Mean", None, None, *means[:2], None, means[3]])
    header = ["Review", "Papers", "Included", "WSS@95", peer["name"], "Lowest recall at the stop", "Unread at the stop"]
    print(markdown_table(list(map(str, header)), rows))
    for name, outcomes in (("our order", stops), ("a random order", random_stops)):
        recalls = [recall for recall, _ in outcomes]
        reached = sum(recall >= TARGET_RECALL_PERCENT for recall in recalls)
        print(f"In {name}, {reached} of {len(recalls)} stops reach the target. Lowest recall: {min(recalls):.1f}%.")


if __name__ == "__main__":
    main()
