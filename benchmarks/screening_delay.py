"""The time from a key press on the Map page until the decision is stored and the next paper is drawn.

    python -m benchmarks.screening_delay "$KPE_DATA"/screening/*.jsonl.gz [--papers 5000] [--decided 100 2500]

The reviews are joined into one search. Before each measurement, so many papers are given their recorded decisions.
"""

import argparse
import gzip
import json
import os
import random
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from playwright.sync_api import Page

from benchmarks.live_app import STILL, Server, chromium, serving, settle
from kpe_core.collection.request import MapRequest
from kpe_core.collection.screening.papers import Papers
from kpe_core.collection.screening.record import Screening
from kpe_core.collection.selection import select_records
from kpe_core.progress import silent
from kpe_core.storage.files import cache_dir, data_dir
from kpe_core.workspace import library, results
from kpe_core.workspace.collections import CorpusChoice
from kpe_core.workspace.maps import encode_for_map, source_of
from kpe_core.workspace.screening import keep_screening
from kpe_core.workspace.visitors import workspace_in

_METHOD = "tfidf"  # The keyphrases are only marked, so their method does not matter here.
_PRESSES = 30
_TIMED_PRESS = """async (root, key) => {
    const shown = () => root.querySelector(".screening .panel h3")?.textContent
    const [before, start] = [shown(), performance.now()]
    document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }))
    while ([before, undefined].includes(shown())) await new Promise(requestAnimationFrame)
    await new Promise(requestAnimationFrame)
    return performance.now() - start
}"""


def mapped_search(records: Sequence[Mapping[str, object]]) -> CorpusChoice:
    """The records as a collection of the workspace, with the result that the Map page's job would keep."""
    workspace = workspace_in(data_dir())
    rows = ({"id": number, "title": record["title"], "text": record["text"]} for number, record in enumerate(records))
    item = library.add_collection(workspace, [("search.jsonl", "\n".join(map(json.dumps, rows)).encode())])
    corpus = CorpusChoice.of_item(workspace, item, labelled=False)
    about = {"kind": "map", "title": corpus.name, "arguments": {"corpus": corpus.reference, "method": _METHOD}}
    results.keep(workspace, "map", encode_for_map(corpus, _METHOD, silent), finished=True, **about)
    return corpus


def screening_of_first(count: int, papers: Papers, records: Sequence[Mapping[str, object]]) -> Screening:
    """The recorded decisions about the first papers, as if the ranking had proposed them."""
    ids = list(papers.documents)[:count]
    steps = (papers.step("keep" if records[int(id)]["included"] else "drop", [id], ranked=True) for id in ids)
    return Screening(question="Which drugs were tried in children?", steps=tuple(steps))


def measured(page: Page, server: Server) -> str:
    """Open the view and decide some papers. The processor's times hold on a busy machine too, but need Linux."""
    devtools = page.context.new_cdp_session(page)
    devtools.send("Performance.enable", {"timeDomain": "threadTicks"})

    def processor_seconds() -> list[float]:
        ticks = Path(f"/proc/{server.pid}/stat").read_text().rpartition(")")[2].split()[11:13]
        metrics = {metric["name"]: metric["value"] for metric in devtools.send("Performance.getMetrics")["metrics"]}
        return [sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK"), metrics["TaskDuration"]]

    start = time.perf_counter()
    page.goto(f"{server.url}/Map?view=screening")
    page.locator(".paper").wait_for()
    opening = time.perf_counter() - start
    settle(page)
    holder, before = page.locator(".kpe").evaluate_handle("root => root.parentNode"), processor_seconds()
    delays = [holder.evaluate(_TIMED_PRESS, "d" if press % 5 else "k") for press in range(_PRESSES)]
    in_server, in_page = 1000 * np.subtract(processor_seconds(), before) / _PRESSES
    return (
        f"Opens in {opening:.1f} s. A decision takes {np.median(delays):.0f} ms (median, up to {max(delays):.0f}), "
        f"and {in_server:.0f} ms of the processor in the server and {in_page:.0f} in the page."
    )


def main() -> None:
    """Print the delays for each number of earlier decisions."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("reviews", type=Path, nargs="+")
    parser.add_argument("--papers", type=int, default=5_000)
    parser.add_argument("--decided", type=int, nargs="+", default=[100, 2_500])
    arguments = parser.parse_args()
    records = [
        json.loads(line) for path in arguments.reviews for line in gzip.decompress(path.read_bytes()).splitlines()
    ]
    records = random.Random(0).sample(records, arguments.papers)

    (cache := cache_dir()).mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory() as home:
        os.environ["KPE_HOME"] = home
        cache_dir().symlink_to(cache.resolve())
        corpus = mapped_search(records)
        papers = select_records(MapRequest(), list(source_of(corpus).records)).papers
        with serving() as server, chromium("--disable-gpu") as browser:
            page = browser.new_page(viewport={"width": 1400, "height": 1000})
            page.add_init_script(STILL)
            page.set_default_timeout(600_000)
            for decided in arguments.decided:
                keep_screening(corpus, screening_of_first(decided, papers, records))
                print(f"{len(papers.documents):,} papers, {decided:,} decided. {measured(page, server)}")


if __name__ == "__main__":
    main()
