"""Time and peak memory for a text and for ten times that text; with --limit, peak memory at 2 million characters.

Each method runs in a process of its own, with its model loaded and warm. Memory is that process's peak, model included.
"""

import argparse
import multiprocessing
import random
import sys
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor

import numpy as np
from numpy.typing import NDArray

from benchmarks.sweep_speed import peak_gb
from kpe_core import Extractor
from kpe_core.documents.document import MAX_CHARACTERS
from kpe_core.documents.sources import load_corpus
from kpe_core.encoders.encoder import Encoder
from kpe_core.encoders.pieces import Window
from kpe_core.errors import KpeError
from kpe_core.output.tables import markdown_table

_METHODS = (
    "hypermatch",
    "hypermatch-roberta",
    "hypermatch-small",
    "jointgl",
    "tfidf",
    "textrank",
    "multipartiterank",
    "embedrank",
)


def text_of(data: str, characters: int) -> str:
    """The corpus's texts as paragraphs, going round again in another order if they are too few."""
    texts = [document.text for document in load_corpus(data)]
    shuffled = random.Random(0)
    paragraphs: list[str] = []
    for _ in range(characters // sum(map(len, texts)) + 1):
        paragraphs += shuffled.sample(texts, len(texts))
    return "\n\n".join(paragraphs)[:characters]


def replay_encoder() -> None:
    """Encode one window in fifty, and give the others fresh copies of its states.

    The encoder holds one window at a time, so this leaves the peak as it is and saves most of the time.
    """
    really = Encoder.states
    recent: list[NDArray[np.float32]] = []

    def states(self: Encoder, windows: Sequence[Window]) -> Iterator[NDArray[np.float32]]:
        for number, window in enumerate(windows):
            if number % 50 == 0:
                recent[:] = really(self, [window])
            yield recent[0][np.arange(len(window.ids)) % len(recent[0])]

    Encoder.states = states  # type: ignore[method-assign]


def measure(method: str, data: str, sizes: Sequence[int], replay: bool) -> list[tuple[float, float]]:
    """The seconds for each size, and the peak in GB up to its end."""
    text = text_of(data, max(sizes) + min(sizes) if len(sizes) > 1 else sizes[0])
    extractor = Extractor(method, device="cpu")
    extractor.extract(load_corpus("demo")[0].text)
    if replay:
        replay_encoder()
    measured = []
    for size in sizes:
        # The two texts share no paragraph, so that the longer gains nothing from the other's cached words.
        some, text = text[:size], text[size:]
        began = time.perf_counter()
        extractor.extract(some)
        measured.append((time.perf_counter() - began, peak_gb()))
    return measured


def main() -> None:
    """Print a table with a row a method."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--method", nargs="+", default=_METHODS)
    parser.add_argument("--data", default="duc2001", help="the corpus whose texts are joined")
    parser.add_argument("--characters", type=int, help="the shorter text's (default 5,000), or with --limit the text's")
    parser.add_argument("--limit", action="store_true", help="peak memory for the longest document")
    parser.add_argument("--encode-all", action="store_true", help="with --limit: encode every window, which is slow")
    arguments = parser.parse_args()
    size = arguments.characters or (MAX_CHARACTERS if arguments.limit else 5_000)
    sizes = [size] if arguments.limit else [size, 10 * size]
    replay = arguments.limit and not arguments.encode_all
    rows: list[list[object]] = []
    for method in arguments.method:
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
            try:
                measured = process.submit(measure, method, arguments.data, sizes, replay).result()
            except KpeError as refusal:
                print(f"{method} refuses the text: {refusal}", file=sys.stderr)
                continue
        seconds = [took for took, _ in measured]
        rows.append([method, *seconds, *([] if arguments.limit else [seconds[1] / seconds[0]]), measured[-1][1]])
    times = [f"{size:,} characters (s{', 1 window in 50 encoded' if replay else ''})" for size in sizes]
    print(markdown_table(["Method", *times, *([] if arguments.limit else ["Ratio"]), "Peak (GB)"], rows), end="")


if __name__ == "__main__":
    main()
