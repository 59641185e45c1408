"""A map's themes by year: a table of counts, and the same as a shaded figure."""

from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from kpe_core.arrays import Indices
from kpe_core.plotting.printing import INK, SOFT, printed, wrapped

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from kpe_core.collection.theme_map import ThemeMap

_MOST_COLUMNS = 20
_COLUMN_INCHES = 0.42
_LINE_INCHES = 0.16
_NAME_WIDTH = 42
_HEADING = "Themes by year"
_TRENDS = {1: "▲ rising", -1: "▼ falling"}


@dataclass(frozen=True, eq=False)
class ThemesByYear:
    """`counts` has a row for each of the map's `themes`, by their numbers, and a column for each of the `years`."""

    theme_map: "ThemeMap"
    themes: list[int]
    years: list[int]
    counts: Indices

    @classmethod
    def of(cls, theme_map: "ThemeMap") -> "ThemesByYear | None":
        """None if no document has a year."""
        dates = np.array([document.year or 0 for document in theme_map.collection.documents])
        if not dates.any():
            return None
        years = np.arange(dates[dates > 0].min(), dates.max() + 1)
        themes = sorted(theme_map.tops, key=lambda top: int(theme_map.themes[top].id))
        counts = [(dates[theme_map.themes[top].typical, None] == years).sum(axis=0) for top in themes]
        return cls(theme_map, themes, years.tolist(), np.array(counts))

    def table(self) -> tuple[list[str], list[list[object]]]:
        """The header and the rows, with a column for every year."""
        rows: list[list[object]] = []
        for number, counts in zip(self.themes, self.counts.tolist(), strict=True):
            theme = self.theme_map.themes[number]
            rows.append([theme.id, theme.name, *counts, len(theme.typical) - sum(counts)])
        return ["theme", "name", *map(str, self.years), "no year"], rows

    def picture(self, kind: str, title: str = "") -> bytes:
        """The content of an SVG, PNG or PDF file."""
        return printed(partial(self._draw, title), kind)

    def _columns(self) -> tuple[list[str], Indices]:
        """The years that the figure has no room for share its first column."""
        labels, counts = list(map(str, self.years)), self.counts
        if len(labels) > _MOST_COLUMNS:
            pooled = len(labels) - _MOST_COLUMNS + 1
            labels = [f"{labels[0]}–\n{labels[pooled - 1]}", *labels[pooled:]]
            counts = np.column_stack([counts[:, :pooled].sum(axis=1), counts[:, pooled:]])
        return labels, counts

    def _draw(self, title: str, figure: "Figure") -> None:
        from matplotlib import colormaps

        labels, counts = self._columns()
        totals = counts.sum(axis=0)
        darkness = counts / counts.max()
        themes = [self.theme_map.themes[number] for number in self.themes]
        names = [wrapped(f"{theme.id}. {theme.name}", _NAME_WIDTH) for theme in themes]
        heights = np.array([(name.count("\n") + 1) * _LINE_INCHES + 0.12 for name in names])
        edges = np.append(0, heights.cumsum())
        figure.set_size_inches(_COLUMN_INCHES * len(labels), edges[-1])
        axes = figure.add_axes((0, 0, 1, 1), xlim=(0, len(labels)), ylim=(edges[-1], 0))
        axes.set_axis_off()
        cells = np.ma.masked_where(counts == 0, darkness)
        shades = colormaps["Blues"].with_extremes(bad="#f6f7f9")
        axes.pcolormesh(np.arange(len(labels) + 1), edges, cells, cmap=shades, vmin=-0.1, vmax=1.15, ec="w", lw=1)

        middles = edges[:-1] + heights / 2
        for row, column in zip(*counts.nonzero(), strict=True):
            colour = "w" if darkness[row, column] > 0.7 else INK
            axes.text(column + 0.5, middles[row], counts[row, column], size=8, color=colour, ha="center", va="center")
        for column, (label, total) in enumerate(zip(labels, totals, strict=True)):
            axes.text(column + 0.5, -0.04, label, size=8, ha="center", va="bottom")
            axes.text(column + 0.5, edges[-1] + 0.14, total, size=8, weight="bold", ha="center", va="center")
        axes.text(-0.2, edges[-1] + 0.14, "All themes", weight="bold", ha="right", va="center")
        trends = self.theme_map.trends
        for number, name, middle in zip(self.themes, names, middles, strict=True):
            axes.text(-0.2, middle, name, ha="right", va="center")
            if trends and (test := trends.themes.get(number)) and test.direction:
                axes.text(len(labels) + 0.2, middle, _TRENDS[test.direction], size=8, va="center")

        left = figure.get_tightbbox().x0 / _COLUMN_INCHES
        inches = max(5, (len(labels) - left) * _COLUMN_INCHES)
        axes.text(left, -0.42, wrapped(title or _HEADING, int(9 * inches)), size=13, weight="bold", va="bottom")
        if title:
            axes.text(left, -0.04, _HEADING, color=SOFT, va="bottom")
        axes.text(left, edges[-1] + 0.38, wrapped(self._caption(), int(17 * inches)), size=8, color=SOFT, va="top")

    def _caption(self) -> str:
        sentences = ["Each cell counts documents, and is darker the more it has."]
        if undated := len(self.theme_map.homes) - self.counts.sum():
            sentences.append(f"Documents without a year, which are not shown: {undated:,}.")
        if trends := self.theme_map.trends:
            sentences.append(
                f"A theme is marked as rising or falling only if its share since {trends.since} differs from its "
                "earlier share (Fisher's exact test at 0.05, with Bonferroni's correction)."
            )
        return " ".join(sentences)
