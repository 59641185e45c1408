"""What cleaning does to clean abstracts: how many it touches, its time, and the change in F1.

Run as ``python -m benchmarks.cleaning [--method M] [CORPUS ...]``. Only documents whose words change are ranked.
"""

import argparse
import time
from dataclasses import replace

import numpy as np

from kpe_core.documents.sources import load_corpus
from kpe_core.evaluation.protocols import CUTOFFS, Gold, predictions_of
from kpe_core.output.tables import markdown_table
from kpe_core.rankers.methods import DEFAULT, load_ranker
from kpe_core.text.cleaning.steps import clean
from kpe_core.text.words import words_of

CORPORA = ("inspec", "kp20k-2k", "acm", "journals-en", "papyrus-en", "stackexchange-everyday")


def row(name: str, method: str) -> list[object]:
    """One corpus, under the ``present`` protocol."""
    ranker = load_ranker(method)
    documents = [document for document in load_corpus(name) if Gold.of(document, "present").keys]
    touched, change = 0, np.zeros(len(CUTOFFS))
    for document in documents:
        both = words_of(document), words_of(replace(document, keep_all=True))
        if replace(both[0], omissions=()) != both[1]:
            gold = Gold.of(document, "present")
            cleaned, whole = (gold.score(predictions_of(ranker.rank(words), "present"))[2] for words in both)
            touched, change = touched + 1, change + cleaned - whole
    start = time.process_time()
    for document in documents:
        clean(document.full_text)
    milliseconds = 1000 * (time.process_time() - start) / len(documents)
    return [name, len(documents), touched, milliseconds, *map(float, change / len(documents))]


def main() -> None:
    """Print the table."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="*", default=[f"{name}.validation" for name in CORPORA])
    parser.add_argument("--method", default=DEFAULT)
    arguments = parser.parse_args()
    header = ["Corpus", "Documents", "Touched", "CPU ms each", *(f"Change in F1 at {k}" for k in CUTOFFS)]
    print(markdown_table(header, [row(name, arguments.method) for name in arguments.corpora]))


if __name__ == "__main__":
    main()
