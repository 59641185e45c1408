"""A collection's map as a picture for a paper. Matplotlib draws it, so it needs no browser."""

import math
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from kpe_core.output.tables import printable
from kpe_core.plotting.printing import INK, SOFT, printed, wrapped

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from kpe_core.collection.theme_map import Theme, ThemeMap

_SIDE = 7.6  # Inches, of the disk with its labels.
_REACH = 1.62  # Radii, from the centre to the end of the labels.
_LINE_ANGLE = 0.052  # That a line of text at the rim takes.
_LETTER = 0.026  # A letter's width, in radii.
_FARTHEST_BADGE = 0.5
_BADGE_WIDTH = 0.1
_LEVEL_SPREAD = 0.3  # Half the angle of the narrowest branch, from which labels are level.
_LABEL_WIDTH = 24
_LEGEND_WIDTH = 46
_LEGEND_LINES = 46  # In one column.


def map_picture(theme_map: "ThemeMap", view: str, kind: str, title: str = "") -> bytes:
    """The content of an SVG, PNG or PDF file of the ``themes`` or the ``vocabulary``. No name is ever cut short."""
    return printed(partial(_draw, theme_map, view, title), kind)


def _draw(theme_map: "ThemeMap", view: str, title: str, figure: "Figure") -> None:
    from kpe_core.plotting.map_scene import claims, colours_of

    colours = colours_of(theme_map)
    figure.set_size_inches(_SIDE, _SIDE)
    axes = figure.add_axes((0, 0, 1, 1), xlim=(-_REACH, _REACH), ylim=(-_REACH, _REACH))
    axes.set_axis_off()
    (_draw_themes if view == "themes" else _draw_vocabulary)(axes, theme_map, colours)
    heading = title or f"{view.capitalize()} of {len(theme_map.homes):,} documents"
    figure.text(0.02, 1.01, wrapped(heading, 80), size=15, weight="bold", va="bottom")
    _draw_legend(figure, theme_map, colours, with_subthemes=view == "themes")
    caption = f"Keyphrases by {theme_map.collection.encodings.model}. {claims(theme_map)[view]}"
    figure.text(0.02, -0.01, wrapped(caption, 175), size=8, color=SOFT, va="top")


def _draw_legend(figure: "Figure", theme_map: "ThemeMap", colours: list[str], *, with_subthemes: bool) -> None:
    """Every theme with its size, in as many columns as that takes. Sub-themes are listed if one column holds all."""
    from matplotlib.offsetbox import AnchoredOffsetbox, DrawingArea, HPacker, TextArea, VPacker
    from matplotlib.patches import Rectangle

    def label(number: int) -> str:
        theme = theme_map.themes[number]
        return f"{wrapped(theme.name, _LEGEND_WIDTH)} ({len(theme.typical):,})"

    def lines(numbers: list[int]) -> float:
        return sum(label(number).count("\n") + 1.4 for number in numbers)

    def entry(number: int) -> HPacker:
        theme = theme_map.themes[number]
        swatch = DrawingArea(8, 8)
        if not theme.parent:
            swatch.add_artist(Rectangle((0, 0), 8, 8, color=colours[number]))
        style = {"size": 8, "color": SOFT} if theme.parent else {"size": 9.5}
        id = TextArea(theme.id, textprops=style if theme.parent else style | {"weight": "bold"})
        return HPacker(children=[swatch, id, TextArea(label(number), textprops=style)], align="top", sep=5)

    listed = sorted(range(1, len(theme_map.themes)), key=lambda number: _id_parts(theme_map.themes[number]))
    if not with_subthemes or lines(listed) > _LEGEND_LINES:
        listed = [number for number in listed if not theme_map.themes[number].parent]
    parts = np.array_split(listed, math.ceil(lines(listed) / _LEGEND_LINES))
    columns = [VPacker(children=list(map(entry, part.tolist())), align="left", sep=4) for part in parts]
    heading = TextArea(f"Themes (of {len(theme_map.homes):,} documents)", textprops={"color": SOFT})
    legend = VPacker(children=[heading, HPacker(children=list(columns), align="top", sep=14)], align="left", sep=8)
    place = {"bbox_to_anchor": (1.01, 0.5), "bbox_transform": figure.transFigure}
    figure.add_artist(AnchoredOffsetbox("center left", child=legend, frameon=False, **place))  # type: ignore[arg-type]


def _id_parts(theme: "Theme") -> list[int]:
    return [int(part) for part in theme.id.split(".")]


def _draw_themes(axes: "Axes", theme_map: "ThemeMap", colours: list[str]) -> None:
    from matplotlib.patches import Circle

    layout, sizes = theme_map.layout, [len(theme.typical) for theme in theme_map.themes]
    tree, points = layout.tree, layout.tree.disk @ [1, 1j]
    tops = theme_map.tops
    # The badge of a theme without sub-themes stands before its circle of documents.
    nearest = np.tanh((tree.distances[tops] - layout.radii[tops]) / 2) - _BADGE_WIDTH / 2 * (layout.radii[tops] > 0)
    _draw_sectors(axes, theme_map, tree.angles[tops], tree.spreads[tops], nearest, colours)
    for node, theme in list(enumerate(theme_map.themes))[1:]:
        width = 0.4 + 14 * (sizes[node] / sizes[0]) ** 0.5 * (1 - abs(points[theme.parent]) ** 2) ** 1.5
        _geodesic(axes, points[theme.parent], points[node], color=colours[node], lw=min(width, 5), alpha=0.6)
    ends = np.flatnonzero(layout.radii).tolist()
    for node in ends:
        near, far = np.tanh((tree.distances[node] + np.array([-1, 1]) * layout.radii[node]) / 2)
        middle = (near + far) / 2 * np.exp(1j * tree.angles[node])
        axes.add_patch(Circle((middle.real, middle.imag), (far - near) / 2, fc="w", ec=colours[node], lw=0.6, zorder=3))
    widths = (1 - (layout.documents**2).sum(axis=1)) * (12 if sizes[0] > 100 else 18)
    edges = [colours[home] for home in theme_map.homes]
    faces = np.where(theme_map.strays, "#ffffff", edges).tolist()
    x, y = layout.documents.T
    axes.scatter(x, y, s=widths**2, c=faces, edgecolors=edges, linewidths=widths / 6, zorder=4)
    _label_circles(axes, theme_map, sorted(ends, key=lambda node: -sizes[node]))


def _label_circles(axes: "Axes", theme_map: "ThemeMap", largest_first: list[int]) -> None:
    """Level text if each has the room for it, and otherwise text that points outwards."""
    tree = theme_map.layout.tree
    if tree.spreads[largest_first].min() >= _LEVEL_SPREAD:
        for node in largest_first:
            way = complex(np.exp(1j * tree.angles[node]))
            label = wrapped(f"{theme_map.themes[node].id} {theme_map.themes[node].name}", _LABEL_WIDTH - 4)
            across = "center" if abs(way.real) < 0.2 else "left" if way.real > 0 else "right"
            upwards = "center" if abs(way.imag) < 0.4 else "bottom" if way.imag > 0 else "top"
            axes.text(1.07 * way.real, 1.07 * way.imag, label, ha=across, va=upwards)
        return
    taken: list[tuple[float, float]] = []
    for node in largest_first:
        for label in _shorter_labels(theme_map.themes[node]):
            # It keeps to its branch's share of the rim, so that it leaves room for its neighbours.
            fits = "\n" not in label or _half_angle(label) <= tree.spreads[node]
            if fits and _label_rim(axes, taken, tree.angles[node], label):
                break


def _draw_vocabulary(axes: "Axes", theme_map: "ThemeMap", colours: list[str]) -> None:
    vocabulary = theme_map.vocabulary
    tree, points, first = vocabulary.tree, vocabulary.tree.disk @ [1, 1j], vocabulary.first
    _draw_sectors(axes, theme_map, tree.angles[1:first], tree.spreads[1:first], abs(points[1:first]), colours)
    taken: list[tuple[float, float]] = []
    broad = []
    for node, parent in list(enumerate(vocabulary.parents))[1:]:
        top = node
        while top >= first:
            top = vocabulary.parents[top]
        colour, loose = colours[theme_map.tops[top - 1]], parent < first <= node
        _geodesic(axes, points[parent], points[node], color=colour, lw=0.4 if loose else 1.1, alpha=0.4 if loose else 1)
        if node >= first:
            phrase = theme_map.phrases.all[node - first]
            most_mentions = max(len(other.documents) for other in theme_map.phrases.all[: len(vocabulary.broader)])
            area = 220 * len(phrase.documents) / most_mentions * min(1, len(theme_map.homes) / 200)
            axes.scatter(points[node].real, points[node].imag, s=area, c=colour, linewidths=0, zorder=4)
            if node in vocabulary.parents:
                broad.append((complex(points[node]), printable(phrase.text)))
            elif _label_rim(axes, taken, tree.angles[node], wrapped(phrase.text, _LABEL_WIDTH)):
                leader = np.array([abs(points[node]), 1]) * np.exp(1j * tree.angles[node])
                axes.plot(leader.real, leader.imag, c=colour, lw=0.3, alpha=0.5)
    _label_inside(axes, broad)


def _draw_sectors(
    axes: "Axes", theme_map: "ThemeMap", angles: Any, spreads: Any, radii: Any, colours: list[str]
) -> None:
    from matplotlib.patches import Wedge

    badges: list[complex] = []
    for top, angle, spread, radius in zip(theme_map.tops, angles, spreads, radii, strict=True):
        sides = np.degrees(angle - spread), np.degrees(angle + spread)
        axes.add_patch(Wedge((0, 0), 1, *sides, fc=colours[top], alpha=0.09, lw=0))
        axes.add_patch(Wedge((0, 0), 1.014, *sides, width=0.014, fc=colours[top], ec="w", lw=0.5))
        place = np.clip(radius, _BADGE_WIDTH, _FARTHEST_BADGE) * np.exp(1j * angle)
        while abs(place) < 1 and any(abs(place - other) < _BADGE_WIDTH for other in badges):
            place += _BADGE_WIDTH / 3 * np.exp(1j * angle)
        badges.append(place)
        box = {"boxstyle": "circle,pad=0.3", "fc": "w", "ec": colours[top], "lw": 1.6}
        id = theme_map.themes[top].id
        axes.text(place.real, place.imag, id, size=8, weight="bold", ha="center", va="center", bbox=box, zorder=6)
    axes.scatter([0], [0], s=90, c=INK, zorder=5)


def _geodesic(axes: "Axes", start: complex, end: complex, **style: Any) -> None:
    """It is straight where `start` is the origin."""
    straight = np.linspace(0, (end - start) / (1 - start.conjugate() * end), 24)
    arc = (straight + start) / (1 + start.conjugate() * straight)
    axes.plot(arc.real, arc.imag, solid_capstyle="round", zorder=2, **style)


def _shorter_labels(theme: "Theme") -> Iterator[str]:
    """A theme's id with its whole name, then with ever fewer of the name's phrases, and at last alone."""
    phrases = theme.name.split(", ")
    for count in range(len(phrases), -1, -1):
        yield wrapped(f"{theme.id} {', '.join(phrases[:count])}", _LABEL_WIDTH)


def _half_angle(label: str) -> float:
    return _LINE_ANGLE * (label.count("\n") + 1) / 2


def _label_rim(axes: "Axes", taken: list[tuple[float, float]], angle: float, label: str) -> bool:
    """Write `label` outwards, if it has room among the `taken` places, each an angle and half its width."""
    way, half = complex(np.exp(1j * angle)), _half_angle(label)
    if any(abs(way - np.exp(1j * other)) < half + other_half for other, other_half in taken):
        return False
    taken.append((angle, half))
    is_left = way.real < 0
    axes.text(
        1.035 * way.real,
        1.035 * way.imag,
        label,
        size=7.5,
        linespacing=1.05,
        ha="right" if is_left else "left",
        va="center",
        rotation=np.degrees(angle) + (180 if is_left else 0),
        rotation_mode="anchor",
    )
    return True


def _label_inside(axes: "Axes", labels: list[tuple[complex, str]]) -> None:
    """Each text that has room, over its point, the first ones first."""
    taken: list[tuple[complex, str]] = []
    paper = {"boxstyle": "round,pad=0.1", "fc": "w", "lw": 0, "alpha": 0.8}
    for point, text in labels:
        gaps = ((point - other, _LETTER * len(text + label) / 2) for other, label in taken)
        if all(abs(gap.imag) > _LINE_ANGLE or abs(gap.real) > width for gap, width in gaps):
            taken.append((point, text))
            axes.text(point.real, point.imag + 0.022, text, size=7, weight="bold", ha="center", bbox=paper, zorder=5)
