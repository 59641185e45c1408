"""Frames a second while the disk of many documents, or a collection's map, is dragged, in Chromium.

    python -m benchmarks.disk_frames [--points 3000 | --map map.html] [--seconds 5]

The viewer is the app's own. The disk's points are random, since what a frame costs does not depend on a model.
"""

import argparse
from pathlib import Path

import numpy as np

from benchmarks.live_app import chromium
from kpe_core.disk.picture import DiskLayout, Mark, Picture
from kpe_core.plotting.disk_file import as_html

# The pointer is moved once a frame, as a hand moves it. A frame counts when the picture has been drawn again.
_DRAG = """async ([x, y, seconds]) => {
    const canvas = document.querySelector("canvas")
    const { options, camera } = canvas.stage
    const [draw, drawn, places] = [options.draw, [], new Set()]
    options.draw = (pen) => (draw(pen), drawn.push(performance.now()), places.add(String(camera.motion.b)))
    for (const start = performance.now(); performance.now() - start < 1000 * seconds; ) {
        const angle = (await new Promise(requestAnimationFrame)) / 400
        const [clientX, clientY] = [x + 200 * Math.cos(angle), y + 200 * Math.sin(angle)]
        canvas.dispatchEvent(new PointerEvent("pointermove", { clientX, clientY }))
    }
    options.draw = draw
    if (places.size < drawn.length / 2) throw new Error("The drag did not move the picture.")
    return drawn
}"""


def random_picture(count: int) -> Picture:
    """Two thirds documents in eight groups, and one third phrases, as the largest corpus gives."""
    random = np.random.default_rng(0)
    documents = 2 * count // 3
    marks = [Mark(kind="document", text=f"Document {n}", columns={"group": str(n % 8)}) for n in range(documents)]
    marks += [
        Mark(kind="phrase", text=f"key phrase {n}", links=tuple(random.choice(documents, 5).tolist()))
        for n in range(count - documents)
    ]
    places = np.tanh(random.uniform(0, 2, count)) * np.exp(2j * np.pi * random.random(count))
    disk = np.stack([places.real, places.imag], axis=1)
    return Picture(
        title="Random points",
        marks=tuple(marks),
        layout=DiskLayout(disk, None),
        full=disk,
        curvature=1,
        centred=False,
        exact="",
        inexact="",
    )


def main() -> None:
    """Drag in a circle in each model of the disk or each view of the map, and print the frame rates."""
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--points", type=int, default=3_000)
    parser.add_argument("--map", type=Path, help="an HTML file of kpe map")
    parser.add_argument("--seconds", type=float, default=5)
    arguments = parser.parse_args()
    with chromium() as browser:
        page = browser.new_page(viewport={"width": 1920, "height": 1080})
        content = arguments.map.read_bytes() if arguments.map else as_html(random_picture(arguments.points))
        page.set_content(content.decode(), timeout=0)
        print(f"{arguments.map or f'{arguments.points:,} points'} at 1920 x 1080, Chromium {browser.version}")
        for model in ("Themes", "Vocabulary") if arguments.map else ("Poincaré", "Klein", "Radius ∝ distance"):
            for name in ("Reset", model):
                page.get_by_role("button", name=name, exact=True).click()
            box = page.locator("canvas").bounding_box()
            assert box
            middle = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
            page.mouse.move(*middle)
            page.mouse.down()
            gaps = np.diff(page.evaluate(_DRAG, [*middle, arguments.seconds]))
            page.mouse.up()
            print(f"{model:18} {1000 / gaps.mean():5.1f} frames a second; 95% within {np.percentile(gaps, 95):.0f} ms")


if __name__ == "__main__":
    main()
