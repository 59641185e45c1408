"""The time of ``kpe map`` from an empty document cache, beside BERTopic with its defaults.

    KPE_DATA=... python -m benchmarks.map_speed [--bertopic-python PYTHON] [--checkouts . ../another]

Each runs in a process of its own, with its start-up. Nothing else should run meanwhile.
"""

import argparse
import json
import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.speed import timed_process
from kpe_core import read
from kpe_core.encoders import hub
from kpe_core.storage.files import cache_dir

_WARM_UP_DOCUMENTS = 30
# Its default encoder, from the folder that we have already downloaded.
_BERTOPIC = """
import json, sys
from bertopic import BERTopic
from sentence_transformers import SentenceTransformer

encoder = SentenceTransformer(sys.argv[2])
encoder.max_seq_length = 256
BERTopic(embedding_model=encoder).fit_transform([json.loads(line)["text"] for line in open(sys.argv[1])])
"""


def time_our_map(corpus: Path, checkout: Path) -> tuple[float, float]:
    """Seconds and peak MB, in a cache that holds only the encoders' graphs."""
    with TemporaryDirectory() as home:
        Path(home, "cache").mkdir()
        Path(home, "cache", "encoders").symlink_to(cache_dir() / "encoders")
        command = [sys.executable, "-m", "kpe_core", "map", str(corpus), "--output", str(Path(home, "map.html"))]
        return timed_process(command, cwd=checkout, env={**os.environ, "KPE_HOME": home})[1:]


def main() -> None:
    """Print a row for each system."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", default="journals-en.test")
    parser.add_argument("--documents", type=int, default=1_000)
    parser.add_argument("--checkouts", nargs="+", type=Path, default=[Path()], help="folders of Keyphrase Lab to time")
    parser.add_argument("--bertopic-python", help="the Python of an environment that has BERTopic")
    arguments = parser.parse_args()
    lines = [json.dumps({"text": document.full_text}) for document in read(arguments.data, limit=arguments.documents)]
    (cache_dir() / "encoders").mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory() as folder:
        corpus, warm_up = Path(folder, "corpus.jsonl"), Path(folder, "warm-up.jsonl")
        corpus.write_text("\n".join(lines))
        warm_up.write_text("\n".join(lines[:_WARM_UP_DOCUMENTS]))
        costs = {}
        for checkout in arguments.checkouts:
            time_our_map(warm_up, checkout)  # Graphs are made once, and are no part of a start.
            costs[f"kpe map in {checkout}"] = time_our_map(corpus, checkout)
        if arguments.bertopic_python:
            command = [arguments.bertopic_python, "-c", _BERTOPIC, str(corpus), str(hub.fetch(hub.MINILM))]
            costs["BERTopic"] = timed_process(command)[1:]
    print("| System | Seconds | Peak MB |\n|---|---|---|")
    for system, (seconds, peak) in costs.items():
        print(f"| {system} | {seconds:.1f} | {peak:,.0f} |")


if __name__ == "__main__":
    main()
