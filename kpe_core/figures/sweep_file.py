"""The chart of a measure by layer as a file for a paper. Matplotlib draws it, since Plotly would need a browser."""

import io
import textwrap

import numpy as np

from kpe_core.figures.style import BLUE, DRAWING, VERMILION, colour
from kpe_core.probing.curves import Curves

KINDS = ("svg", "png", "pdf")


def curves_file(curves: Curves, kind: str) -> bytes:
    """The content of an SVG, PNG or PDF file."""
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    with DRAWING, rc_context({"text.parse_math": False, "pdf.fonttype": 42, "font.size": 9}):
        figure = Figure((6.5, 4.5), layout="constrained")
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
        axes.set(xlabel=curves.axis, ylabel=f"{curves.measure} (%), with 95% interval")
        axes.set_xticks(list(curves.ticks), curves.ticks.values())
        for tick in axes.get_xticklabels()[len(curves.ticks) - len(curves.mixes) :]:
            tick.set(rotation=40, ha="right", rotation_mode="anchor", fontsize=7)
        # Matplotlib's own wrapping reads dollar signs as a formula, whatever `parse_math` says.
        axes.set_title(textwrap.fill(curves.caption, 85), fontsize=9)
        axes.spines[["top", "right"]].set_visible(False)
        figure.legend(lines, names, loc="outside lower center", ncols=2, frameon=False, fontsize=8)
        content = io.BytesIO()
        figure.savefig(content, format=kind, dpi=300)
    return content.getvalue()
