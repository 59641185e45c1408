"""A collection's map as a picture for a paper. Matplotlib draws it, so it needs no browser."""

import io
import textwrap
import warnings
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from kpe_core.output.tables import printable
from kpe_core.plotting.fonts import choose_fonts
from kpe_core.plotting.style import DRAWING

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from kpe_core.collection.theme_map import ThemeMap

_INK, _SOFT = "#1b2030", "#59627a"
_LABEL_ANGLE = 0.042  # That a label at the rim takes.
_LETTER = 0.021  # A letter's width, in radii.
_MOST_IN_LEGEND = 40
_FARTHEST_BADGE = 0.5
_LONGEST_LABEL = 29


def map_picture(theme_map: "ThemeMap", view: str, kind: str) -> bytes:
    """The content of an SVG or PNG file of the ``themes`` or the ``vocabulary``."""
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    from kpe_core.plotting.map_scene import claims, colours_of

    colours = colours_of(theme_map)
    settings: Any = {"text.parse_math": False, "svg.fonttype": "none", "svg.hashsalt": "map", "text.color": _INK}
    with DRAWING, rc_context(settings), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")
        figure = Figure((14, 10.4))
        axes = figure.add_axes((0, 0.4 / 10.4, 10 / 14, 10 / 10.4), xlim=(-1.62, 1.62), ylim=(-1.62, 1.62))
        axes.set_axis_off()
        (_draw_themes if view == "themes" else _draw_vocabulary)(axes, theme_map, colours)
        figure.text(0.72, 0.93, _clipped(theme_map.collection.title, 32), size=14, weight="bold")
        figure.text(0.72, 0.905, f"{len(theme_map.homes):,} documents", size=10, color=_SOFT)
        tops = sorted(theme_map.tops, key=lambda top: int(theme_map.themes[top].id))[:_MOST_IN_LEGEND]
        for row, top in enumerate(tops):
            theme, y = theme_map.themes[top], 0.865 - row * min(0.034, 0.8 / len(tops))
            _badge(figure.text, 0.727, y, theme.id, colours[top])
            figure.text(0.743, y, f"{_clipped(theme.name, 40)} ({len(theme.typical):,})", size=9, va="center")
        caption = f"Keyphrases by {theme_map.collection.encodings.model}. {claims(theme_map)[view]}"
        figure.text(0.02, 0.015, textwrap.fill(printable(caption), 210), size=8, color=_SOFT)
        choose_fonts(figure, kind)
        content = io.BytesIO()
        figure.savefig(content, format=kind, dpi=200, metadata={"Date": None} if kind == "svg" else None)
    return content.getvalue()


def _draw_themes(axes: "Axes", theme_map: "ThemeMap", colours: list[str]) -> None:
    from matplotlib.patches import Circle

    layout, sizes = theme_map.layout, [len(theme.typical) for theme in theme_map.themes]
    tree, points = layout.tree, layout.tree.disk @ [1, 1j]
    _draw_sectors(
        axes, theme_map, tree.angles[theme_map.tops], tree.spreads[theme_map.tops], points[theme_map.tops], colours
    )
    for node, theme in list(enumerate(theme_map.themes))[1:]:
        width = 0.4 + 14 * (sizes[node] / sizes[0]) ** 0.5 * (1 - abs(points[theme.parent]) ** 2) ** 1.5
        _geodesic(axes, points[theme.parent], points[node], color=colours[node], lw=min(width, 5), alpha=0.6)
    ends = np.flatnonzero(layout.radii).tolist()
    for node in ends:
        near, far = np.tanh((tree.distances[node] + np.array([-1, 1]) * layout.radii[node]) / 2)
        middle = (near + far) / 2 * np.exp(1j * tree.angles[node])
        axes.add_patch(Circle((middle.real, middle.imag), (far - near) / 2, fc="w", ec=colours[node], lw=0.6, zorder=3))
    widths = (1 - (layout.documents**2).sum(axis=1)) * (13 if sizes[0] > 100 else 22)
    edges = [colours[home] for home in theme_map.homes]
    faces = np.where(theme_map.strays, "#ffffff", edges).tolist()
    x, y = layout.documents.T
    axes.scatter(x, y, s=widths**2, c=faces, edgecolors=edges, linewidths=widths / 6, zorder=4)
    largest_first = sorted(ends, key=lambda node: -sizes[node])
    _label_rim(
        axes, [(tree.angles[n], _first_phrases(theme_map.themes[n].name), colours[n], None) for n in largest_first]
    )


def _draw_vocabulary(axes: "Axes", theme_map: "ThemeMap", colours: list[str]) -> None:
    vocabulary = theme_map.vocabulary
    tree, points, first = vocabulary.tree, vocabulary.tree.disk @ [1, 1j], vocabulary.first
    _draw_sectors(axes, theme_map, tree.angles[1:first], tree.spreads[1:first], points[1:first], colours)
    labels, broad = [], []
    for node, parent in list(enumerate(vocabulary.parents))[1:]:
        top = node
        while top >= first:
            top = vocabulary.parents[top]
        colour, loose = colours[theme_map.tops[top - 1]], parent < first <= node
        _geodesic(axes, points[parent], points[node], color=colour, lw=0.4 if loose else 1.1, alpha=0.4 if loose else 1)
        if node >= first:
            phrase = theme_map.phrases.all[node - first]
            area = (
                220
                * len(phrase.documents)
                / len(theme_map.phrases.all[0].documents)
                * min(1, len(theme_map.homes) / 200)
            )
            axes.scatter(points[node].real, points[node].imag, s=area, c=colour, linewidths=0, zorder=4)
            if node in vocabulary.parents:
                broad.append((complex(points[node]), _clipped(phrase.text, _LONGEST_LABEL)))
            else:
                labels.append((tree.angles[node], phrase.text, colour, abs(points[node])))
    _label_rim(axes, labels)
    _label_inside(axes, broad)


def _draw_sectors(
    axes: "Axes", theme_map: "ThemeMap", angles: Any, spreads: Any, points: Any, colours: list[str]
) -> None:
    from matplotlib.patches import Wedge

    for top, angle, spread, point in zip(theme_map.tops, angles, spreads, points, strict=True):
        sides = np.degrees(angle - spread), np.degrees(angle + spread)
        axes.add_patch(Wedge((0, 0), 1, *sides, fc=colours[top], alpha=0.09, lw=0))
        axes.add_patch(Wedge((0, 0), 1.014, *sides, width=0.014, fc=colours[top], ec="w", lw=0.5))
        place = point * min(1, _FARTHEST_BADGE / abs(point))
        _badge(axes.text, place.real, place.imag, theme_map.themes[top].id, colours[top])
    axes.scatter([0], [0], s=90, c=_INK, zorder=5)


def _badge(write: Callable[..., object], x: float, y: float, text: str, colour: str) -> None:
    box = {"boxstyle": "circle,pad=0.3", "fc": "w", "ec": colour, "lw": 1.6}
    write(x, y, text, size=8, weight="bold", ha="center", va="center", bbox=box, zorder=6)


def _geodesic(axes: "Axes", start: complex, end: complex, **style: Any) -> None:
    """It is straight where `start` is the origin."""
    straight = np.linspace(0, (end - start) / (1 - start.conjugate() * end), 24)
    arc = (straight + start) / (1 + start.conjugate() * straight)
    axes.plot(arc.real, arc.imag, solid_capstyle="round", zorder=2, **style)


def _label_rim(axes: "Axes", labels: list[tuple[float, str, str, float | None]]) -> None:
    """Each (angle, text, colour, the radius that a leader starts at) that has room, the first ones first."""
    taken: list[complex] = []
    for angle, text, colour, radius in labels:
        way = complex(np.exp(1j * angle))
        if all(abs(way - other) > _LABEL_ANGLE for other in taken):
            taken.append(way)
            left = way.real < 0
            turned = {"rotation": np.degrees(angle) + 180 * left, "rotation_mode": "anchor"}
            place = 1.035 * way.real, 1.035 * way.imag
            label = _clipped(text, _LONGEST_LABEL)
            axes.text(*place, label, size=7.5, ha="right" if left else "left", va="center", **turned)
            if radius:
                axes.plot([radius * way.real, way.real], [radius * way.imag, way.imag], c=colour, lw=0.3, alpha=0.5)


def _label_inside(axes: "Axes", labels: list[tuple[complex, str]]) -> None:
    """Each text that has room, over its point, the first ones first."""
    taken: list[tuple[complex, str]] = []
    paper = {"boxstyle": "round,pad=0.1", "fc": "w", "lw": 0, "alpha": 0.8}
    for point, text in labels:
        gaps = ((point - other, _LETTER * len(text + label) / 2) for other, label in taken)
        if all(abs(gap.imag) > _LABEL_ANGLE or abs(gap.real) > width for gap, width in gaps):
            taken.append((point, text))
            axes.text(point.real, point.imag + 0.022, text, size=7, weight="bold", ha="center", bbox=paper, zorder=5)


def _first_phrases(name: str) -> str:
    return name if len(name) <= _LONGEST_LABEL else name[: _LONGEST_LABEL + 2].rsplit(", ", 1)[0]


def _clipped(text: str, length: int) -> str:
    return printable(text if len(text) <= length else f"{text[: length - 1]}…")
