"""The app on a loopback port, and a Chromium to visit it. The browser tests and the benchmarks share these."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass

from playwright.sync_api import Browser, Page, sync_playwright

_LOOPBACK = "127.0.0.1"
_START_SECONDS = 120
_OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--no-proxy-server",
    f"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE {_LOOPBACK}",
]


@dataclass(frozen=True)
class Server:
    """A running ``kpe app``."""

    url: str
    pid: int


def free_port() -> int:
    """A loopback port that nothing listens on."""
    with socket.socket() as probe:
        probe.bind((_LOOPBACK, 0))
        return int(probe.getsockname()[1])


@contextmanager
def serving(*, classroom: bool = False, environment: Mapping[str, str] | None = None) -> Iterator[Server]:
    """Run ``kpe app``, from a folder outside the checkout, until the block ends. Its log goes to standard error."""
    port = free_port()
    command = [sys.executable, "-m", "kpe_core", "app", "--no-browser", "--port", str(port)]
    command += ["--classroom", "--address", _LOOPBACK] if classroom else []
    with tempfile.TemporaryDirectory() as folder:
        process = subprocess.Popen(
            command, cwd=folder, env={**os.environ, **(environment or {})}, stdout=subprocess.DEVNULL
        )
        try:
            deadline = time.monotonic() + _START_SECONDS
            while not _listening(port):
                if process.poll() is not None or time.monotonic() > deadline:
                    raise RuntimeError("kpe app did not start.")
                time.sleep(0.2)
            yield Server(f"http://{_LOOPBACK}:{port}", process.pid)
        finally:
            process.kill()
            process.wait()


def _listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((_LOOPBACK, port)) == 0


@contextmanager
def chromium() -> Iterator[Browser]:
    """The Chromium on PATH, or else Playwright's own, unable to look up any name."""
    found = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=found, args=_OFFLINE)
        try:
            yield browser
        finally:
            browser.close()


def settle(page: Page) -> None:
    """Wait until the page's script has run to its end and is drawn."""
    page.wait_for_function(
        """() => {
            const state = document.querySelector('[data-testid=stApp]')?.dataset.testScriptState
            const busy = state !== 'notRunning' || document.querySelector('[data-testid=stSkeleton]')
            if (busy || !window.quietSince) window.quietSince = performance.now()
            if (performance.now() - window.quietSince < 400) return false
            window.quietSince = 0
            return true
        }""",
        polling=100,
    )


def choose(page: Page, label: str, option: str, *, exact: bool = True) -> None:
    """Pick `option` in the select box called `label`; if not `exact`, the first option that contains it."""
    box = page.get_by_role("combobox", name=label)
    box.scroll_into_view_if_needed()
    settle(page)  # A list closes again if the page scrolls or unfolds under it.
    box.click()
    box.fill(option)
    page.get_by_role("option", name=option, exact=exact).first.click()
    settle(page)


def paste(page: Page, text: str) -> None:
    """On the Extract page, paste `text`, press Extract and wait for the result."""
    page.get_by_role("textbox", name="Document").fill(text)
    page.get_by_role("button", name="Extract", exact=True).click()
    settle(page)


def listed(page: Page, side: int = 0) -> list[str]:
    """The phrases in the Extract page's table; with two methods, in the table on that `side`."""
    table = page.get_by_role("region", name="Keyphrases").nth(side)
    table.wait_for()
    return table.get_by_role("button").all_inner_texts()
