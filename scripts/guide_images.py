"""Take the guides' pictures from the running app: ``python -m scripts.guide_images [NAME...]``."""

import io
import sys
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import Page

from benchmarks.live_app import chromium, listed, paste, serving, settle
from kpe_core.storage.files import cache_dir
from kpe_core.ui.examples import example_text

_IMAGES = Path(__file__).parent.parent / "docs" / "images"
_PATIENCE_MS = 300_000


def _extract(page: Page) -> None:
    listed(page)
    paste(page, example_text("Medicine"))
    page.get_by_role("region", name="Keyphrases").get_by_text("lymphopenia").wait_for()
    page.get_by_role("textbox", name="Document").evaluate("box => box.scrollTo(0, 0)")


def _screening(page: Page) -> None:
    page.get_by_role("textbox", name="Your question").fill("Do trees and parks cool a city?")
    page.get_by_role("button", name="Rank", exact=True).click()
    page.get_by_text("The most relevant paper").wait_for()
    for number in (1, 2, 3):
        page.keyboard.press("k")
        page.get_by_text(f"{number} of 160 papers decided").wait_for()
    page.get_by_role("heading", name="Example: urban heat").evaluate("heading => heading.scrollIntoView()")


def _sweep(page: Page) -> None:
    page.get_by_text("Layer 11 collapses").wait_for()


def _lesson(page: Page) -> None:
    page.locator(".lesson canvas").evaluate("canvas => canvas.scrollIntoView({ block: 'end' })")


# Each picture's address in the app, and the steps that its guide describes.
_PICTURES = {
    "extract": ("", _extract),
    "screening": ("Map?view=screening", _screening),
    "sweep": ("Layer_sweep", _sweep),
    "lesson": ("Learn?lesson=1", _lesson),
}


def main() -> None:
    """Use an empty workspace, so that no text of your own can get into a picture."""
    with tempfile.TemporaryDirectory() as home:
        Path(home, "cache").symlink_to(cache_dir())
        with serving(environment={"KPE_HOME": home}) as server, chromium() as browser:
            for name in sys.argv[1:] or _PICTURES:
                address, take_steps = _PICTURES[name]
                page = browser.new_page(viewport={"width": 1400, "height": 880}, color_scheme="dark")
                page.set_default_timeout(_PATIENCE_MS)
                page.goto(f"{server.url}/{address}")
                take_steps(page)
                page.mouse.move(0, 0)
                settle(page)
                picture = Image.open(io.BytesIO(page.screenshot())).convert("RGB")
                picture.quantize(method=Image.Quantize.FASTOCTREE).save(_IMAGES / f"{name}.png", optimize=True)
                page.close()


if __name__ == "__main__":
    main()
