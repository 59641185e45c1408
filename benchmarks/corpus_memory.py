"""Peak memory of ``kpe extract`` for a corpus and for ten times that corpus: ``python -m benchmarks.corpus_memory``."""

import argparse
import json
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.sweep_speed import peak_gb
from kpe_core.documents.sources import load_corpus


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", default="acm.train")
    parser.add_argument("--documents", type=int, default=1_000, help="the smaller corpus's")
    parser.add_argument("--method", default="hypermatch-small")
    arguments = parser.parse_args()
    documents = load_corpus(arguments.data)
    with tempfile.TemporaryDirectory() as folder:
        for count in (arguments.documents, 10 * arguments.documents):
            corpus, output = Path(folder, "corpus.jsonl"), Path(folder, f"{count}.jsonl")
            corpus.write_text("".join(json.dumps({"text": own.full_text}) + "\n" for own in documents[:count]))
            flags = [str(corpus), "--method", arguments.method, "--output", str(output)]
            subprocess.run([sys.executable, "-m", "kpe_core", "extract", *flags], check=True)
            lines = output.read_bytes().count(b"\n")
            print(f"{lines:>7,} documents: {peak_gb(resource.RUSAGE_CHILDREN):.3f} GB", flush=True)


if __name__ == "__main__":
    main()
