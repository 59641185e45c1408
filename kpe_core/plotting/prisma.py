"""A PRISMA flow diagram, from the search to the end of screening on title and abstract."""

from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING

from kpe_core.plotting.printing import INK, printed, wrapped

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from kpe_core.collection.review.prisma import PrismaFlow

# In inches.
_BOX_WIDTH, _GAP, _LINE, _PADDING = 3.3, 0.4, 0.16, 0.12
_LINE_CHARACTERS = 42
_MOST_DETAILS = 12


def prisma_picture(flow: "PrismaFlow", kind: str) -> bytes:
    """The content of an SVG, PNG or PDF file."""
    return printed(partial(_draw, _stages(flow)), kind)


def _stages(flow: "PrismaFlow") -> list[list[str]]:
    """The text of each stage's box, and that of the box for the records that leave there."""
    removed = sum(flow.removed.values())
    remaining = flow.total - removed
    stages = [
        [_box("Records identified", flow.total, flow.sources), _box("Removed before screening", removed, flow.removed)]
    ]
    if not flow.screened:
        return [*stages, [_box("Records mapped", remaining)]]
    if flow.not_screened:
        stages.append([_box("Records to screen", remaining), _box("Not screened", flow.not_screened)])
    stages.append([_box("Records screened", flow.screened), _box("Records excluded", flow.excluded)])
    return [*stages, [_box("Records kept", flow.kept)]]


def _box(heading: str, count: int, details: Mapping[str, int] | None = None) -> str:
    parts = list((details or {}).items())
    if len(parts) > _MOST_DETAILS:
        parts[_MOST_DETAILS - 1 :] = [("Others", sum(part for _, part in parts[_MOST_DETAILS - 1 :]))]
    lines = [wrapped(f"{name}: {part:,}", _LINE_CHARACTERS).replace("\n", "\n   ") for name, part in parts]
    return "\n– ".join([f"{heading} (n = {count:,})", *lines])


def _draw(stages: list[list[str]], figure: "Figure") -> None:
    from matplotlib.patches import Rectangle

    heights = [max(text.count("\n") + 1 for text in stage) * _LINE + 2 * _PADDING for stage in stages]
    width, height = 2 * _BOX_WIDTH + _GAP, sum(heights) + _GAP * (len(stages) - 1)
    figure.set_size_inches(width, height)
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, width), ylim=(height, 0))
    axes.set_axis_off()
    arrow = {"arrowstyle": "-|>", "color": INK, "shrinkA": 0, "shrinkB": 0}
    top = 0.0
    for stage, box_height in zip(stages, heights, strict=True):
        middle, bottom = top + box_height / 2, top + box_height
        for left, text in zip((0, _BOX_WIDTH + _GAP), stage, strict=False):
            axes.add_patch(Rectangle((left, top), _BOX_WIDTH, box_height, fc="w", ec=INK, lw=0.8, clip_on=False))
            axes.text(left + _PADDING, middle, text, va="center")
        if len(stage) > 1:
            axes.annotate("", (_BOX_WIDTH + _GAP, middle), (_BOX_WIDTH, middle), arrowprops=arrow)
            axes.annotate("", (_BOX_WIDTH / 2, bottom + _GAP), (_BOX_WIDTH / 2, bottom), arrowprops=arrow)
        top = bottom + _GAP
