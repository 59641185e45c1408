"""Time and memory of the model-free baselines on one long document: ``python -m benchmarks.baselines``."""

import argparse
import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor

from kpe_core.benchmarking.measuring import MODEL_FREE
from kpe_core.benchmarking.table import Cell, Table
from kpe_core.documents.benchmarks import load_benchmark
from kpe_core.errors import KpeError
from kpe_core.extraction import Extractor
from kpe_core.methods import label

_MAXRSS_A_MEGABYTE = 2**20 if sys.platform == "darwin" else 2**10


def measure(method: str, texts: list[str]) -> list[Cell]:
    """The seconds for each text, and this process's peak memory."""
    extractor = Extractor(method)
    extractor.extract("A first document loads the tagger.")
    row: list[Cell] = [label(method)]
    for text in texts:
        start = time.perf_counter()
        try:
            extractor.extract(text)
            row.append(time.perf_counter() - start)
        except KpeError:
            row.append(f"refused after {time.perf_counter() - start:.1f}")
    return [*row, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // _MAXRSS_A_MEGABYTE]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--words", type=int, default=200_000, help="the longest document; a tenth is timed too")
    parser.add_argument("--method", nargs="+", default=MODEL_FREE, choices=MODEL_FREE)
    arguments = parser.parse_args()
    news = " ".join(document.text for document in load_benchmark("duc2001")).split()
    sizes = [min(size, len(news)) for size in (arguments.words // 10, arguments.words)]
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:  # Each method's peak memory is its own.
        rows = [pool.submit(measure, m, [" ".join(news[:size]) for size in sizes]).result() for m in arguments.method]
    header = ["Method", *(f"{size:,} words, s" for size in sizes), "Peak memory, MB"]
    print(Table("Long documents", "DUC2001's news, joined.", header, rows).written("markdown"))
