"""Take docs/images/disk.png from the running app, with the shipped model: ``python -m scripts.disk_image``."""

import io
from pathlib import Path

from PIL import Image

from benchmarks.live_app import chromium, serving, settle

_IMAGE = Path(__file__).parent.parent / "docs" / "images" / "disk.png"
_PATIENCE_MS = 300_000
# Of the best five phrases, the one with the most sub-phrases shows the most arcs.
_RICHEST = """(canvas) => {
    const best = canvas.stage.view.scene.marks.filter((mark) => mark.rank <= 5)
    return best.reduce((a, b) => (b.links.length > a.links.length ? b : a)).rank
}"""


def main() -> None:
    """Open the Disk page on its first example, select a phrase in the view by meaning, and save the viewer."""
    # A classroom gives each visitor an empty workspace, so no text of your own can get into the picture.
    with serving(classroom=True) as server, chromium() as browser:
        page = browser.new_page(viewport={"width": 1560, "height": 1020}, color_scheme="dark", device_scale_factor=1.4)
        page.set_default_timeout(_PATIENCE_MS)
        page.goto(f"{server.url}/Poincare_disk")
        rank = page.locator(".screen canvas").evaluate(_RICHEST)
        settle(page)
        page.get_by_role("combobox", name="View").select_option("by meaning")
        page.locator(".choices button").nth(rank - 1).click()
        page.mouse.move(0, 0)
        page.wait_for_timeout(500)
        box = page.locator(".split").bounding_box()
        assert box
        shot = page.screenshot(
            clip={"x": box["x"] - 16, "y": box["y"] - 6, "width": box["width"] + 32, "height": box["height"] + 11}
        )
    _IMAGE.parent.mkdir(parents=True, exist_ok=True)
    Image.open(io.BytesIO(shot)).convert("RGB").save(_IMAGE, optimize=True)
    print(f"{_IMAGE}: {_IMAGE.stat().st_size // 1000} KB")


if __name__ == "__main__":
    main()
