"""The app under load, on loopback: ``python -m benchmarks.app_load click|paint|memory|train``.

click: from a click on Extract to the result drawn in Chromium, beside the engine's own time for the same text.
paint: each page's first paint on a fresh server.
memory: the server's memory over many requests, each for a new text.
train: from a click on Train, with uploaded abstracts, to the comparison on held-out documents.
"""

import argparse
import json
import os
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import psutil
from playwright.sync_api import BrowserContext, Page

from benchmarks.headless_tab import headless_tab
from benchmarks.live_app import Server, choose, chromium, listed, serving, settle, upload
from kpe_core import Extractor
from kpe_core.documents.corpora.named import NAMED_CORPORA, load_named
from kpe_core.rankers import methods
from kpe_core.storage.files import app_folder, cache_dir
from kpe_core.text.language import ENGLISH

_PATIENCE_MS = 300_000
_REQUESTS_A_TAB = 25
# Presses Extract, and resolves to the milliseconds until a frame shows the new text.
_EXTRACT = """text => {
    const shown = () => document.querySelector('.st-key-reader-first [data-testid=stBidiComponentIsolated]')
        ?.shadowRoot?.querySelector('.text')?.textContent
    window.took = new Promise(resolve => setTimeout(() => {
        const start = performance.now()
        const button = document.querySelector('[data-testid=stBaseButton-primary]')
        button.focus()
        button.click()
        const poll = setInterval(() => {
            if (shown() !== text) return
            clearInterval(poll)
            requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - start)))
        }, 5)
        setTimeout(() => resolve(Infinity), 300000)
    }))
}"""


def texts(count: int) -> list[str]:
    """`count` different abstracts, from the built-in corpus."""
    documents = load_named("demo")
    return [f"{documents[number % len(documents)].full_text} (Report {number}.)" for number in range(count)]


@contextmanager
def fresh_server(*, classroom: bool = False) -> Iterator[Server]:
    """A server with no saved run and no cached state, but with this user's prepared encoders."""
    encoders = cache_dir() / "encoders"
    encoders.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as home:
        Path(home, "cache").mkdir()
        Path(home, "cache", "encoders").symlink_to(encoders)
        environment = {"KPE_HOME": home, "PYTHONPATH": str(app_folder().resolve())}
        with serving(classroom=classroom, environment=environment) as server:
            yield server


def megabytes(server: Server) -> int:
    """The server's resident memory."""
    return int(psutil.Process(server.pid).memory_info().rss) >> 20


def extract_page(context: BrowserContext, server: Server, method: str) -> Page:
    """A tab on the Extract page, with `method` chosen and loaded."""
    page = context.new_page()
    page.set_default_timeout(_PATIENCE_MS)
    page.goto(server.url)
    listed(page)
    if method != methods.DEFAULT:
        choose(page, "Method", methods.label(method))
    return page


def click(arguments: argparse.Namespace) -> None:
    extractor = Extractor(arguments.method)
    engine, whole = [], []
    with fresh_server() as server, chromium() as browser:
        page = extract_page(browser.new_context(viewport={"width": 1400, "height": 1000}), server, arguments.method)
        for text in texts(2 + (arguments.size or 15)):
            page.get_by_role("textbox", name="Document").fill(text)
            settle(page)
            start = time.perf_counter()
            extractor.extract(text)
            engine.append(time.perf_counter() - start)
            page.evaluate(_EXTRACT, text)
            whole.append(page.evaluate("window.took") / 1000)
            settle(page)
    engine, whole = engine[2:], whole[2:]  # The first two warm both sides.
    extra = [total - own for total, own in zip(whole, engine, strict=True)]
    print(f"{arguments.method}, medians of {len(extra)} clicks")
    print(f"click to result {statistics.median(whole):.2f} s, engine alone {statistics.median(engine):.2f} s")
    print(f"over the engine {statistics.median(extra):.2f} s (slowest {max(extra):.2f} s)")


def paint(arguments: argparse.Namespace) -> None:
    paths = ["", *(script.stem.partition("_")[2] for script in sorted(app_folder().glob("pages/*.py")))]
    with chromium() as browser:
        for path in paths[: arguments.size]:
            with fresh_server() as server, browser.new_context() as context:
                page = context.new_page()
                start = time.perf_counter()
                page.goto(f"{server.url}/{path}")
                heading = page.get_by_role("heading", level=1).first.inner_text(timeout=_PATIENCE_MS)
                print(f"{heading:<14} {time.perf_counter() - start:.2f} s")


def memory(arguments: argparse.Namespace) -> None:
    own = texts(arguments.size or 500)
    with fresh_server() as server:
        for first in range(0, len(own), _REQUESTS_A_TAB):
            with headless_tab(server) as tab:
                for text in own[first : first + _REQUESTS_A_TAB]:
                    tab.run({"Method": methods.label(arguments.method), "Document": text}, press="Extract")
                    tab.listed()
            print(f"{min(first + _REQUESTS_A_TAB, len(own)):>5} requests  {megabytes(server)} MB", flush=True)


def train(arguments: argparse.Namespace) -> None:
    documents = load_named(arguments.corpus)[: arguments.size or 200]
    lines = "\n".join(json.dumps({"text": own.full_text, "keyphrases": own.keyphrases}) for own in documents)
    with fresh_server() as server, chromium() as browser:
        page = browser.new_page()
        page.set_default_timeout(3 * _PATIENCE_MS)
        page.goto(f"{server.url}/Train")
        choose(page, "Labelled documents", "Your own files…")
        upload(page, ("mine.jsonl", lines.encode()))
        page.get_by_role("button", name="Settings").click()
        choose(page, "Start from", methods.label(methods.for_language(arguments.method, ENGLISH)))
        page.keyboard.press("Escape")
        start = time.perf_counter()
        page.get_by_role("button", name="Train", exact=True).click()
        verdict = page.get_by_text(" changed by ").or_(page.get_by_text("Training never beat")).inner_text()
        print(f"{len(documents)} documents, {time.perf_counter() - start:.0f} s. {verdict}")


def main() -> None:
    parts: dict[str, Callable[[argparse.Namespace], None]] = {
        part.__name__: part for part in (click, paint, memory, train)
    }
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("part", choices=parts)
    parser.add_argument("--size", type=int, help="clicks (15), pages (all), requests (500) or abstracts (200)")
    parser.add_argument("--method", default=methods.DEFAULT, choices=methods.available())
    parser.add_argument("--corpus", default="inspec", choices=NAMED_CORPORA, help="to train on (inspec)")
    arguments = parser.parse_args()
    print(f"{os.cpu_count()} cores")
    parts[arguments.part](arguments)


if __name__ == "__main__":
    main()
