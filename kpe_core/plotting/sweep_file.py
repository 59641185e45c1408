"""A sweep's charts as files for a paper. Matplotlib draws them, since Plotly would need a browser."""

import io
import math
import textwrap
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from kpe_core.plotting.distance import colour_of
from kpe_core.plotting.fonts import choose_fonts
from kpe_core.plotting.style import BLUE, DRAWING, VERMILION, colour
from kpe_core.probing.curves import Curves
from kpe_core.probing.distance_report import DistanceReport
from kpe_core.probing.heads import Heads
from kpe_core.probing.report import label
from kpe_core.probing.scorers import ATTENTION

if TYPE_CHECKING:
    from matplotlib.figure import Figure

KINDS = ("svg", "png", "pdf")


def curves_file(curves: Curves, kind: str) -> bytes:
    """The content of an SVG, PNG or PDF file."""
    with _figure(content := io.BytesIO(), kind) as figure:
        axes = figure.subplots()
        lines, names = [], []
        for index, curve in enumerate(curves.runs):
            axes.fill_between(range(len(curve.mean)), curve.low, curve.high, color=colour(index), alpha=0.14, lw=0)
            lines += axes.plot(curve.mean, "o-", color=colour(index), markersize=4)
            names.append(curve.name)
        if curves.untransformed is not None:
            lines += axes.plot(curves.untransformed, color=BLUE, alpha=0.5, lw=1)
            names.append("before the transform")
        for dashes, (name, value) in zip((":", "--", "-."), curves.baselines.items(), strict=False):
            lines.append(axes.axhline(value, color="0.4", linestyle=dashes, lw=1))
            names.append(name)
        if curves.published:
            lines += axes.plot(
                list(curves.published), list(curves.published.values()), "D", color=VERMILION, mfc="none"
            )
            names.append("published")
        if curves.mixes:
            mean, low, high = np.array(list(curves.mixes.values())).T
            axes.errorbar(curves.mix_places, mean, abs(np.stack([low, high]) - mean), fmt="s", color=colour(0), ms=4)
        with_band = "" if np.isnan(curves.runs[0].low).all() else ", with 95% interval"
        axes.set(xlabel=curves.axis, ylabel=f"{curves.measure} (%){with_band}")
        axes.set_xticks(list(curves.ticks), curves.ticks.values())
        for tick in axes.get_xticklabels()[len(curves.ticks) - len(curves.mixes) :]:
            tick.set(rotation=40, ha="right", rotation_mode="anchor", fontsize=7)
        # Matplotlib's own wrapping reads dollar signs as a formula, whatever `parse_math` says.
        axes.set_title(textwrap.fill(curves.caption, 85), fontsize=9)
        axes.spines[["top", "right"]].set_visible(False)
        figure.legend(
            lines,
            names,
            loc="outside lower center",
            ncols=1 if max(map(len, names)) > 55 else 2,
            frameon=False,
            fontsize=8,
        )
    return content.getvalue()


def heads_file(heads: Heads, measure: str, kind: str) -> bytes:
    """Likewise the map of all heads, with the chosen ones outlined."""
    means = heads.means(measure)
    with _figure(content := io.BytesIO(), kind) as figure:
        axes, (layers, numbers) = figure.subplots(), (np.arange(1, size + 1) for size in means.shape)
        figure.colorbar(axes.pcolormesh(numbers, layers, means), label=f"{label(measure)} (%)")
        for layer, head in set(heads.chosen):
            axes.bar(head, 1, 1, layer - 0.5, fill=False, edgecolor=VERMILION, lw=2)
        axes.set(xlabel="Head", ylabel="Layer", xticks=numbers, yticks=layers)
        caption = replace(heads.report, scorer=ATTENTION).caption
        if heads.chosen:
            caption += f". Outlined: the best by {heads.chosen_on}."
        axes.set_title(textwrap.fill(caption, 80), fontsize=9)
    return content.getvalue()


def distance_file(distances: DistanceReport, measure: str, kind: str) -> bytes:
    """Likewise the ball against flat space, by layer in each dimension and by dimension."""
    panels = distances.panels(measure)
    rows = math.ceil(len(panels) / 2)
    with _figure(content := io.BytesIO(), kind) as figure:
        figure.set_figheight(1 + 2.2 * rows)
        for number, panel in enumerate(panels):
            axes = figure.add_subplot(rows, 2, number + 1)
            if number and not panel.controls:
                axes.sharey(figure.axes[0])
            places = range(len(panel.ticks))
            for curve in panel.curves:
                axes.fill_between(places, curve.low, curve.high, color=colour_of(curve.name), alpha=0.14, lw=0)
                axes.plot(curve.mean, "o-", color=colour_of(curve.name), markersize=3, label=curve.name)
            for curve, control in zip(panel.curves, panel.controls, strict=False):
                axes.plot(control, "o:", color=colour_of(curve.name), markersize=3, label=f"{curve.name}, control")
            axes.set(xlabel=panel.axis, ylabel=f"{label(measure)} (%)", xticks=places, xticklabels=panel.ticks)
            axes.set_title(panel.title, fontsize=9)
            axes.spines[["top", "right"]].set_visible(False)
        figure.suptitle(textwrap.fill(f"{distances.caption}. {distances.intervals_note}", 95), fontsize=9)
        figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=4, frameon=False, fontsize=8)
    return content.getvalue()


@contextmanager
def _figure(content: io.BytesIO, kind: str) -> Iterator["Figure"]:
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    with DRAWING, rc_context({"text.parse_math": False, "pdf.fonttype": 42, "font.size": 9}):
        yield (figure := Figure((6.5, 4.5), layout="constrained"))
        choose_fonts(figure, kind)
        figure.savefig(content, format=kind, dpi=300)
