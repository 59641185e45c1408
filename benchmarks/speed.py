"""Our models beside their peers: F1, throughput with start-up, and peak memory; or one abstract from a cold start.

    KPE_DATA=... python -m benchmarks.speed [--plot speed.png]
    KPE_DATA=... python -m benchmarks.speed --cold

Each system runs in a process of its own, on the same documents, which it gets all at once. The peers (keybert, yake,
yake-rust and rakun2) must be installed by hand. Nothing else should run meanwhile.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from kpe_core.encoders import hub

TOP = 10
_COLD_RUNS = 5
_PEERS = ("yake", "yake-rust", "rakun2", "keybert", "keybert-noun-phrases")
_MODELS = ("hypermatch-fast", "hypermatch-small", "hypermatch", "hypermatch-multilingual")
# The models' points are close together in the plot.
_LABEL_PLACES = {
    "hypermatch": ((-7, 0), "right"),
    "hypermatch-multilingual": ((-7, 0), "right"),
    "hypermatch-small": ((4, 9), "left"),
}
Lists = list[list[str]]
costs: dict[str, float] = {}


def ours(method: str, texts: list[str], *, precision: str = "auto", workers: bool = True) -> Lists:
    """Through the public interface. Without `workers`, a text a call, with all the cores within the encoder."""
    from kpe_core import Extractor
    from kpe_core.inference.workers import threads_a_call
    from kpe_core.rankers.methods import load_ranker

    extractor = Extractor(method, precision=precision)
    ranker: Any = load_ranker(method, precision=precision)
    states, seconds = ranker.encoder.states, []

    def timed(windows: Any) -> Any:
        began = time.thread_time()
        found = list(states(windows))
        seconds.append(time.thread_time() - began if threads_a_call() == 1 else float("nan"))
        return found

    ranker.encoder.states, began = timed, time.process_time()
    found = extractor.extract_many(texts, TOP) if workers else (extractor.extract(text, TOP) for text in texts)
    lists = [[phrase.text for phrase in extraction] for extraction in found]
    if seconds:  # Otherwise the work was done in other processes.
        costs["outside"] = 1 - sum(seconds) / (time.process_time() - began)
    return lists


def keybert(texts: list[str], *, noun_phrases: bool = False) -> Lists:
    """With its default encoder, on phrases of 1 to 3 words or on our tagger's noun phrases."""
    from keybert import KeyBERT
    from sentence_transformers import SentenceTransformer
    from sklearn.feature_extraction.text import CountVectorizer

    encoder = SentenceTransformer(str(hub.fetch(hub.MINILM)))
    encoder.max_seq_length = 256  # The model's own setting, from a file that we do not download.
    given = {"vectorizer": CountVectorizer(analyzer=_noun_phrases)} if noun_phrases else {}
    found = KeyBERT(encoder).extract_keywords(texts, keyphrase_ngram_range=(1, 3), top_n=TOP, **given)
    return [[phrase for phrase, _ in own] for own in (found if len(texts) > 1 else [found])]


def _noun_phrases(text: str) -> list[str]:
    from kpe_core.text.candidates import noun_phrases
    from kpe_core.text.words import split_words

    found = noun_phrases(split_words(text))
    return [found.text(occurrence).lower() for occurrence in range(len(found))]


def yake(texts: list[str]) -> Lists:
    """With its default settings."""
    from yake import KeywordExtractor

    extractor = KeywordExtractor(top=TOP)
    return [[phrase for phrase, _ in extractor.extract_keywords(text)] for text in texts]


def yake_rust(texts: list[str]) -> Lists:
    """YAKE written in Rust, with its default settings."""
    from yake_rust import Yake

    extractor = Yake(language="en")
    return [[phrase for phrase, _ in extractor.get_n_best(text, n=TOP)] for text in texts]


def rakun2(texts: list[str]) -> Lists:
    """With its default settings."""
    from rakun2 import RakunKeyphraseDetector

    detector = RakunKeyphraseDetector({"num_keywords": TOP})
    return [[phrase for phrase, _ in detector.find_keywords(text, input_type="string")] for text in texts]


SYSTEMS: dict[str, Callable[[list[str]], Lists]] = {
    "keybert": keybert,
    "keybert-noun-phrases": partial(keybert, noun_phrases=True),
    "yake": yake,
    "yake-rust": yake_rust,
    "rakun2": rakun2,
}
for _model in (*_MODELS, "hypermatch-roberta"):
    SYSTEMS[_model] = partial(ours, _model)
    SYSTEMS[f"{_model}-float32"] = partial(ours, _model, precision="float32")
    SYSTEMS[f"{_model}-threads"] = partial(ours, _model, workers=False)


def timed_process(command: Sequence[str], given: str = "", **options: Any) -> tuple[str, float, float]:
    """A command's output, its seconds, and its peak memory in MB."""
    with tempfile.TemporaryFile("w+") as source, tempfile.TemporaryFile("w+") as output:
        source.write(given)
        source.seek(0)
        began = time.perf_counter()
        _, status, usage = os.wait4(subprocess.Popen(command, stdin=source, stdout=output, **options).pid, 0)
        seconds = time.perf_counter() - began
        if status:
            sys.exit(f"This failed: {' '.join(command)}")
        output.seek(0)
        return output.read(), seconds, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def _served(system: str, texts: list[str]) -> tuple[dict[str, Any], float, float]:
    command = [sys.executable, "-m", "benchmarks.speed", "--serve", system]
    output, seconds, peak = timed_process(command, json.dumps(texts))
    return json.loads(output.splitlines()[-1]), seconds, peak


def compare(systems: Sequence[str], data: str, count: int, plot: Path | None) -> None:
    """Print a Markdown table, a row a system. The first is the yardstick."""
    from kpe_core import read

    documents = read(data, limit=count)
    texts = [document.full_text for document in documents]
    runs = {}
    for system in systems:
        _served(system, texts[:2])  # Downloads and graphs are made once, and are no part of a start.
        runs[system] = _served(system, texts)
    from kpe_core.evaluation.run import evaluate  # Only now: a child's peak memory starts from its parent's.

    print(f"| System | F1@5 | F1@10 | Documents a second | Over {systems[0]} | Outside the encoder | Peak MB ", end="")
    print("| Top ten as in float32 |\n" + "|---" * 8 + "|")
    points = {}
    for system, (result, seconds, peak) in runs.items():
        scores = evaluate(documents, dict(zip(documents, result["lists"], strict=True)).__getitem__, "present", (5, 10))
        at_5, at_10 = scores.summary()["f1"].values()
        points[system] = len(texts) / seconds, at_5
        cells = [f"{at_5:.2f}", f"{at_10:.2f}"]
        cells += [f"{len(texts) / seconds:.1f}", f"{runs[systems[0]][1] / seconds:.2f}×"]
        cells += [f"{result['outside']:.0%}" if result.get("outside", 0) > 0 else "", f"{peak:,.0f}", ""]
        if exact := runs.get(f"{system}-float32"):
            common = sum(len({*one} & {*other}) for one, other in zip(result["lists"], exact[0]["lists"], strict=True))
            cells[-1] = f"{common / sum(map(len, exact[0]['lists'])):.1%}"
        print(f"| {system} | {' | '.join(cells)} |")
    print(f"\n{len(documents)} documents of {data}; F1 under `present`, on {len(scores.ids)} of them.")
    if plot:
        draw({system: points[system] for system in (*_PEERS, *_MODELS) if system in points}, plot)


def draw(points: dict[str, tuple[float, float]], path: Path) -> None:
    """Each system's documents a second against its F1@5."""
    from matplotlib.figure import Figure

    from kpe_core.plotting.style import BLUE, GREY

    figure = Figure(figsize=(6.4, 4), layout="constrained")
    axes = figure.add_subplot(xscale="log", xlabel="Documents a second, with start-up", ylabel="F1@5")
    for system, point in points.items():
        axes.plot(*point, "o", color=BLUE if system in _MODELS else GREY)
        offset, side = _LABEL_PLACES.get(system, ((7, 0), "left"))
        axes.annotate(system, point, offset, textcoords="offset points", ha=side, va="center", fontsize=9)
    axes.margins(x=0.22, y=0.1)
    axes.set_ylim(bottom=0)
    axes.xaxis.set_major_formatter("{x:,g}")
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=130)


def cold_start(systems: Sequence[str]) -> None:
    """One abstract through ``kpe extract``, or through a script of the peer's. The first run only warms the caches."""
    text = (Path(hub.__file__).parents[1] / "ui" / "examples" / "abstract.txt").read_text(encoding="utf-8")
    runs: dict[str, list[tuple[Any, float, float]]] = {system: [] for system in systems}
    for system in [*systems] * (1 + _COLD_RUNS):  # In turns, as a machine's speed drifts.
        command = [sys.executable, "-m", "kpe_core", "extract", "-", "--method", system]
        runs[system] += [timed_process(command, text) if system.startswith("hypermatch") else _served(system, [text])]
    print("| System | Seconds | Peak MB |\n|---|---|---|")
    for system, (_, *own) in runs.items():
        print(f"| {system} | {statistics.median(run[1] for run in own):.2f} | {max(run[2] for run in own):,.0f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--systems", nargs="+", choices=SYSTEMS, default=(*_PEERS, *_MODELS))
    parser.add_argument("--data", default="kp20k-1k.test")
    parser.add_argument("--documents", type=int, default=1_000)
    parser.add_argument("--plot", type=Path, help="draw F1 against throughput there")
    parser.add_argument("--cold", action="store_true", help="the median of five starts, for one abstract")
    parser.add_argument("--serve", choices=SYSTEMS, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.serve:
        print(json.dumps({"lists": SYSTEMS[arguments.serve](json.load(sys.stdin)), **costs}))
    elif arguments.cold:
        cold_start(arguments.systems)
    else:
        compare(arguments.systems, arguments.data, arguments.documents, arguments.plot)


if __name__ == "__main__":
    main()
