"""The app on a loopback port, and a Chromium to visit it. The browser tests and the benchmarks share these."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from playwright.sync_api import Browser, FilePayload, Locator, Page, sync_playwright

_LOOPBACK = "127.0.0.1"
_START_SECONDS = 300
# A script for a context. With no GPU, one turning spinner takes half a core from the work that it waits for.
STILL = """{
    const sheet = new CSSStyleSheet()
    sheet.replaceSync(`*, ::before, ::after { animation-iteration-count: 1 !important;
        animation-duration: 1ms !important; transition-duration: 0s !important; caret-animation: manual }`)
    document.adoptedStyleSheets = [sheet]
}"""
_OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--no-proxy-server",
    f"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE {_LOOPBACK}",
]


class Server:
    """``kpe app`` on a port of its own, run from `folder`. Its log goes to standard error."""

    def __init__(self, folder: str, flags: Sequence[str], environment: Mapping[str, str]) -> None:
        self._port = free_port()
        self.url = f"http://{_LOOPBACK}:{self._port}"
        command = [sys.executable, "-m", "kpe_core", "app", "--no-browser", "--port", str(self._port), *flags]
        environment = {**os.environ, **environment}
        self._output = Path(folder, "output.txt")
        self._popen = partial(subprocess.Popen, command, cwd=folder, env=environment)
        self._launch()

    def _launch(self) -> None:
        with self._output.open("wb") as output:
            self._process = self._popen(stdout=output)

    def output(self) -> str:
        """What it has printed since it was started."""
        return self._output.read_text(encoding="utf-8")

    @property
    def pid(self) -> int:
        """The server's process."""
        return self._process.pid

    def wait(self) -> None:
        """Return once it listens."""
        wait_for_port(self._port, self._process)

    def kill(self) -> None:
        """End it with no chance to save anything."""
        self._process.kill()
        self._process.wait()

    def restart(self) -> None:
        """Kill it if it runs, and start it again at the same address."""
        self.kill()
        self._launch()
        self.wait()


def free_port() -> int:
    """A loopback port that nothing listens on."""
    with socket.socket() as probe:
        probe.bind((_LOOPBACK, 0))
        return int(probe.getsockname()[1])


@contextmanager
def serving(
    *, classroom: bool = False, flags: Sequence[str] = ("--no-join-code",), environment: Mapping[str, str] | None = None
) -> Iterator[Server]:
    """Run ``kpe app``, from a folder outside the checkout, until the block ends. `flags` are for a `classroom`."""
    with tempfile.TemporaryDirectory() as folder:
        server = Server(folder, ["--classroom", "--address", _LOOPBACK, *flags] if classroom else [], environment or {})
        try:
            server.wait()
            yield server
        finally:
            server.kill()


def wait_for_port(port: int, process: "subprocess.Popen[Any]") -> None:
    """Return once `process` listens on a loopback `port`."""
    deadline = time.monotonic() + _START_SECONDS
    while process.poll() is None and time.monotonic() < deadline:
        with socket.socket() as probe:
            if probe.connect_ex((_LOOPBACK, port)) == 0:
                return
        time.sleep(0.2)
    raise RuntimeError(f"{process.args!r} did not start.")


@contextmanager
def chromium(*flags: str) -> Iterator[Browser]:
    """The Chromium on PATH, or else Playwright's own, unable to look up any name."""
    executable = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=executable, args=[*_OFFLINE, *flags])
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


def drag(canvas: Locator, start: Sequence[float], end: Sequence[float]) -> None:
    """Drag the mouse between two places of `canvas`."""
    box, mouse = canvas.bounding_box(), canvas.page.mouse
    assert box
    mouse.move(box["x"] + start[0], box["y"] + start[1])
    mouse.down()
    mouse.move(box["x"] + end[0], box["y"] + end[1], steps=5)
    mouse.up()


def saved(page: Page, name: str) -> bytes:
    """The file that the button called `name` saves."""
    with page.expect_download() as download:
        page.get_by_role("button", name=name).click()
    return download.value.path().read_bytes()


def go_to(page: Page, title: str) -> None:
    """Open another page by the sidebar's link."""
    page.locator(".st-key-navigation").get_by_role("link", name=title).click()
    page.get_by_role("heading", level=1, name=title).wait_for()
    settle(page)


def upload(page: Page, *files: tuple[str, bytes]) -> None:
    """Drop files, each a name and its content, on the page's first upload box, and wait until they are taken."""
    box = page.locator("input[type=file]").first.element_handle()
    box.set_input_files([FilePayload(name=name, mimeType="text/plain", buffer=data) for name, data in files])
    page.wait_for_function("box => !box.isConnected", arg=box)
    settle(page)


def paste(page: Page, text: str) -> None:
    """On the Extract page, paste `text`, press Extract and wait for the result."""
    page.get_by_role("textbox", name="Document").fill(text)
    page.get_by_role("button", name="Extract", exact=True).click()
    settle(page)


def downloaded(page: Page, label: str) -> str:
    """The text of the file that the first download button called `label` gives."""
    with page.expect_download() as download:
        page.get_by_test_id("stDownloadButton").get_by_role("button", name=label).first.click()
    return download.value.path().read_text(encoding="utf-8-sig")


def listed(page: Page, side: int = 0) -> list[str]:
    """The phrases in the Extract page's table; with two methods, in the table on that `side`."""
    table = page.get_by_role("region", name="Keyphrases").nth(side)
    table.wait_for()
    return table.get_by_role("button").all_inner_texts()
