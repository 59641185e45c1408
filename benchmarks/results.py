"""Regenerate the shipped results: ``KPE_DATA=... python -m benchmarks.results``.

Predictions are cached, so a run that was stopped goes on where it was. Results that are not chosen stay as they are.
"""

import argparse
import os
import sys
from collections.abc import Sequence
from functools import cache
from pathlib import Path

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"  # The times are those of one thread.

from benchmarks import measuring
from kpe_core.documents.corpora.downloads import data_folder
from kpe_core.documents.corpora.named import load_named
from kpe_core.documents.predictions import read_predictions
from kpe_core.errors import KpeError
from kpe_core.evaluation.results import shipped
from kpe_core.rankers import methods


def regenerate(settings: Sequence[shipped.Condition], results: Path) -> None:
    """Measure `settings`, writing `results` after each."""
    load = cache(load_named)
    for setting in settings:
        if setting.method in methods.METHODS.keys() - methods.available():
            print(f"{setting.method} is not installed, so its result on {setting.corpus} stays.", file=sys.stderr)
            continue
        documents, released = load(setting.corpus), None
        if setting.corpus in measuring.AUTHORS_CORPORA and setting.first is None:
            file = (data_folder() or Path("KPE_DATA")) / "reference" / f"hypermatch-{setting.corpus}.jsonl"
            released = read_predictions(file, documents)
        result = measuring.measure(setting, documents, released)
        measuring.write_results((shipped.read_results(results) | {setting: result}).items(), results)
        scores = " / ".join(f"{result.f1[k][0]:.2f}" for k in ("5", "10", "15"))
        print(f"{setting.method}, {setting.corpus}, {setting.protocol}, {result.documents}: {scores}", file=sys.stderr)


def main() -> None:
    """Measure what is chosen."""
    plan = measuring.plan()
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--method", nargs="+", choices=sorted({s.method for s in plan}), help="default: all")
    parser.add_argument("--corpus", nargs="+", choices=sorted({s.corpus for s in plan}), help="default: all")
    arguments = parser.parse_args()
    chosen = [s for s in plan if s.method in (arguments.method or [s.method])]
    chosen = [s for s in chosen if s.corpus in (arguments.corpus or [s.corpus])]
    try:
        regenerate(chosen, shipped.RESULTS)
    except KpeError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
