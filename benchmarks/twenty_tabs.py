"""A class presses Extract at once, each on another text, while a BERT sweep runs: ``python -m benchmarks.twenty_tabs``.

The tabs speak Streamlit's protocol and draw nothing, since a class's browsers are on other computers. A wait runs from
the click until the list of phrases has arrived, or the whole page with its explanation and its disk.
"""

import argparse
import os
import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass, field

from benchmarks.app_load import fresh_server, megabytes, texts
from benchmarks.headless_tab import HeadlessTab, headless_tab
from kpe_core import Extractor
from kpe_core.rankers import methods


@dataclass
class Waits:
    """Each click's seconds until its list and its whole page, and its phrases."""

    lists: list[float] = field(default_factory=list)
    pages: list[float] = field(default_factory=list)
    answers: list[list[str]] = field(default_factory=list)

    def __str__(self) -> str:
        return ", ".join(
            f"{name} {statistics.median(own):.2f} s (longest {max(own):.1f})"
            for name, own in (("list", self.lists), ("whole page", self.pages))
        )


def measure(method: str, own: list[str], size: int) -> Waits:
    """The texts, `size` at a time, on a classroom server."""
    waits, label = Waits(), methods.label(method)

    def extract(tab: HeadlessTab, text: str) -> None:
        tab.run({"Method": label, "Document": text}, press="Extract")

    with fresh_server(classroom=True) as server, ExitStack() as stack:
        tabs = [stack.enter_context(headless_tab(server)) for _ in range(size)]
        for tab in tabs:
            extract(tab, "A first text loads the model.")
        sweep = stack.enter_context(headless_tab(server, "Layer_sweep"))
        menu = next(menu for menu in sweep.drawn("selectbox") if menu.label == "Corpus")
        sweep.run({"Corpus": next(name for name in menu.options if name.startswith("Inspec"))}, press="Run the sweep")
        for first in range(0, len(own), size):
            _wait_for_progress(sweep)
            with ThreadPoolExecutor(size) as pool:
                list(pool.map(extract, tabs, own[first : first + size]))
            waits.lists += [tab.waits["bidi_component"] for tab in tabs]
            waits.pages += [tab.waits["end"] for tab in tabs]
            waits.answers += [tab.listed() for tab in tabs]
        print(f"{waits}; {megabytes(server)} MB; {_progress(sweep)}", flush=True)
    return waits


def _progress(sweep: HeadlessTab) -> str:
    sweep.run()
    if not sweep.drawn("progress"):
        raise SystemExit("The sweep was not running throughout.")
    return str(sweep.drawn("progress")[0].text).replace("\\", "")


def _wait_for_progress(sweep: HeadlessTab) -> None:
    before = _progress(sweep)
    while (now := _progress(sweep)) == before or "Encoding" not in now:
        time.sleep(1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--method", default=methods.ENGLISH_MODEL, choices=methods.available())
    parser.add_argument("--tabs", type=int, default=20)
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    own = texts(arguments.tabs * arguments.rounds)
    print(f"{os.cpu_count()} cores, {arguments.method}, medians of {arguments.rounds} rounds of {arguments.tabs} tabs")
    ours = measure(arguments.method, own, arguments.tabs)
    extractor = Extractor(arguments.method)
    expected = ([phrase.text for phrase in extractor.extract(text)] for text in own)
    right = sum(answer == phrases for answer, phrases in zip(ours.answers, expected, strict=True))
    print(f"{right} of {len(own)} clicks got their own right answer")
    if right < len(own):
        raise SystemExit(1)


if __name__ == "__main__":
    main()
