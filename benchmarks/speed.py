"""Our methods beside KeyBERT, YAKE and the bare forward pass: F1, throughput, latency and peak memory.

    KPE_DATA=... python -m benchmarks.speed --documents 100
    KPE_DATA=... python -m benchmarks.speed --documents 1000 --systems keybert hypermatch hypermatch-small

Each system runs in a process of its own, on the same documents, a document a call. Throughput includes start-up.
KeyBERT and YAKE must be installed by hand. Run ``kpe download`` and one extraction first, and nothing else meanwhile.
"""

import argparse
import json
import resource
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from typing import Any

from kpe_core.encoders import hub

TOP = 10
Extract = Callable[[str], list[str]]
encoder_seconds: list[float] = []


def ours(method: str, *, onnx: bool = True) -> Extract:
    """Through the public interface, with the encoder's calls timed."""
    from kpe_core import Extractor
    from kpe_core.encoders.encoder import Encoder
    from kpe_core.rankers.methods import load_ranker

    extractor = Extractor(method)
    ranker: Any = load_ranker(method)
    if not onnx:
        base = ranker.checkpoint.base
        ranker.encoder = Encoder(base.name, revision=base.revision, depth=base.depth, onnx=False)
    run = ranker.encoder.run

    def timed(windows: Any) -> Any:
        start = time.perf_counter()
        states = run(windows)
        encoder_seconds.append(time.perf_counter() - start)
        return states

    ranker.encoder.run = timed
    return lambda text: [phrase.text for phrase in extractor.extract(text, top=TOP)]


def keybert(longest: int) -> Extract:
    """With its default encoder."""
    from keybert import KeyBERT

    extract = partial(KeyBERT(str(hub.fetch(hub.MINILM))).extract_keywords, keyphrase_ngram_range=(1, longest))
    return lambda text: [phrase for phrase, _ in extract(text, top_n=TOP)]


def yake() -> Extract:
    """With its default settings."""
    from yake import KeywordExtractor

    extractor = KeywordExtractor(top=TOP)
    return lambda text: [phrase for phrase, _ in extractor.extract_keywords(text)]


def bare(name: str) -> Extract:
    """One forward pass of the whole encoder in PyTorch, and nothing else."""
    import torch
    from transformers import AutoModel, AutoTokenizer

    tokenizer, model = AutoTokenizer.from_pretrained(hub.fetch(name)), AutoModel.from_pretrained(hub.fetch(name))

    def forward(text: str) -> list[str]:
        with torch.inference_mode():
            model(**tokenizer(text, truncation=True, max_length=512, return_tensors="pt"))
        return []

    return forward


SYSTEMS: dict[str, Callable[[], Extract]] = {
    "keybert": partial(keybert, 3),
    "keybert-words": partial(keybert, 1),
    "yake": yake,
    "hypermatch": partial(ours, "hypermatch"),
    "hypermatch-small": partial(ours, "hypermatch-small"),
    "hypermatch-roberta": partial(ours, "hypermatch-roberta"),
    "hypermatch-pytorch": partial(ours, "hypermatch", onnx=False),
    "hypermatch-roberta-pytorch": partial(ours, "hypermatch-roberta", onnx=False),
    "hypermatch-small-pytorch": partial(ours, "hypermatch-small", onnx=False),
    "jointgl": partial(ours, "jointgl"),
    "bare-roberta": partial(bare, hub.ROBERTA),
    "bare-minilm": partial(bare, hub.MINILM),
}


def serve(system: str) -> None:
    """Extract from the texts on standard input, and print the results with their cost."""
    texts = json.load(sys.stdin)
    extract = SYSTEMS[system]()
    predictions, seconds = [], []
    for text in texts:
        start = time.perf_counter()
        predictions.append(extract(text))
        seconds.append(time.perf_counter() - start)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    print(json.dumps({"predictions": predictions, "seconds": seconds, "encoder": sum(encoder_seconds), "peak": peak}))


def compare(systems: list[str], data: str, count: int) -> None:
    """Print a Markdown table, a row a system. The first system is the yardstick."""
    from kpe_core.documents.sources import load_corpus
    from kpe_core.evaluation.run import evaluate

    documents = load_corpus(data)[:count]
    texts = json.dumps([document.full_text for document in documents])
    print(f"| System | F1@5 | F1@10 | Documents a second | Over {systems[0]} | Median ms | 95th percentile ms ", end="")
    print("| Start-up s | Outside the encoder | Peak MB |\n" + "|---" * 10 + "|")
    walls = []
    for system in systems:
        start = time.perf_counter()
        command = [sys.executable, "-m", "benchmarks.speed", "--serve", system]
        output = subprocess.run(command, input=texts, stdout=subprocess.PIPE, text=True, check=True).stdout
        walls.append(time.perf_counter() - start)
        result = json.loads(output.splitlines()[-1])
        seconds, predicted = result["seconds"], dict(zip(documents, result["predictions"], strict=True))
        scores = evaluate(documents, predicted.__getitem__, "present", (5, 10))
        cells = [
            *(f"{f1:.1f}" if any(predicted.values()) else "" for f1 in scores.summary()["f1"].values()),
            f"{len(documents) / walls[-1]:.1f}",
            f"{walls[0] / walls[-1]:.1f}×",
            f"{1000 * statistics.median(seconds):.0f}",
            f"{1000 * statistics.quantiles(seconds, n=20)[-1]:.0f}",
            f"{walls[-1] - sum(seconds):.1f}",
            f"{1 - result['encoder'] / sum(seconds):.0%}" if result["encoder"] else "",
            f"{result['peak']:,.0f}",
        ]
        print(f"| {system} | {' | '.join(cells)} |", flush=True)
    print(f"\n{len(documents)} documents of {data}; F1 under `present`, on {len(scores.ids)} of them.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--systems", nargs="+", choices=SYSTEMS, default=list(SYSTEMS))
    parser.add_argument("--data", default="kp20k-1k.test")
    parser.add_argument("--documents", type=int, default=100)
    parser.add_argument("--serve", choices=SYSTEMS, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.serve:
        serve(arguments.serve)
    else:
        compare(arguments.systems, arguments.data, arguments.documents)


if __name__ == "__main__":
    main()
