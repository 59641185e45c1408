"""Take docs/images/map.png from the viewer: ``python -m scripts.map_image DATA --topic TOPIC``."""

import argparse
import io
from pathlib import Path

from PIL import Image

from benchmarks.live_app import chromium
from kpe_core import read
from kpe_core.collection.mapping import map_collection
from kpe_core.collection.request import MapRequest
from kpe_core.collection.sources import CollectionSource
from kpe_core.plotting.map_file import map_file

_IMAGE = Path(__file__).parent.parent / "docs" / "images" / "map.png"
_THREE_FRAMES = "async () => { for (const _ of [1, 2, 3]) await new Promise(requestAnimationFrame) }"


def main() -> None:
    """Map one search with the default model, and save the viewer as it opens, with no edit."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data")
    parser.add_argument("--topic", required=True, help="the search to map, by the column of that name")
    arguments = parser.parse_args()
    documents = [document for document in read(arguments.data) if document.columns["topic"] == arguments.topic]
    theme_map = map_collection(MapRequest(), CollectionSource(documents, f"A search on {arguments.topic}"))
    with chromium() as browser:
        page = browser.new_page(viewport={"width": 1340, "height": 900}, color_scheme="dark", device_scale_factor=1.4)
        page.set_content(map_file(theme_map, "html").decode())
        page.locator("canvas").evaluate(_THREE_FRAMES)
        shot = page.screenshot(clip={"x": 0, "y": 0, "width": 1340, "height": 832})
    Image.open(io.BytesIO(shot)).convert("RGB").save(_IMAGE, optimize=True)
    print(f"{_IMAGE}: {_IMAGE.stat().st_size // 1000} KB")


if __name__ == "__main__":
    main()
