"""What the chart of a measure by layer shows, whether it is drawn on the page or into a file."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from kpe_core.arrays import Floats
from kpe_core.evaluation.protocols import CUTOFFS
from kpe_core.probing.mixes import short_name
from kpe_core.probing.report import SweepReport, label
from kpe_core.probing.uncertainty import interval, rounded


@dataclass(frozen=True, eq=False)
class Curve:
    """A mean and its 95% interval for each layer."""

    name: str
    mean: Floats
    low: Floats
    high: Floats


@dataclass(frozen=True, eq=False, kw_only=True)
class Curves:
    """One of `runs` a report. The rest belongs to the first: its mixes, its untransformed means, the paper's."""

    measure: str
    caption: str
    runs: tuple[Curve, ...]
    mixes: dict[str, tuple[float, float, float]]  # By name: the mean and the ends of its interval.
    untransformed: Floats | None
    baselines: dict[str, float]
    published: dict[int, float]

    def table(self) -> tuple[list[str], list[list[object]]]:
        """A header, and a row for each point that is drawn."""
        rows: list[list[object]] = [
            [curve.name, f"layer {layer}", *map(rounded, point)]
            for curve in self.runs
            for layer, point in enumerate(np.stack([curve.mean, curve.low, curve.high], axis=1))
        ]
        rows += [[self.runs[0].name, name, *map(rounded, point)] for name, point in self.mixes.items()]
        rows += [["baseline", name, round(mean, 4), None, None] for name, mean in self.baselines.items()]
        return ["series", "embedding", self.measure, "low", "high"], rows

    @property
    def ticks(self) -> dict[float, str]:
        """The places on the horizontal axis, and their labels: the layers, and after a gap the mixes."""
        layers = max(len(curve.mean) for curve in self.runs)
        mixes = {layers + 0.5 + place: short_name(name) for place, name in enumerate(self.mixes)}
        return {**{layer: str(layer) for layer in range(layers)}, **mixes}

    @property
    def axis(self) -> str:
        """The horizontal axis's title."""
        return "Layer (0 is the embeddings), and mixes of layers" if self.mixes else "Layer (0 is the embeddings)"

    @property
    def mix_places(self) -> list[float]:
        """Where the `mixes` stand among the `ticks`."""
        return list(self.ticks)[len(self.ticks) - len(self.mixes) :]


def curves(reports: Sequence[SweepReport], measure: str) -> Curves:
    """`measure` by layer for the first report, with the other scorers of its run and the other reports over it."""
    drawn = [reports[0], *(other for other in reports[0].each() if other.scorer != reports[0].scorer), *reports[1:]]
    runs = []
    for report, name in zip(drawn, _legend(drawn), strict=True):
        values = report.values(measure)[:, : report.run.last + 1]
        runs.append(Curve(name, values.mean(axis=0), *interval(values)))
    first = reports[0]
    rows, layers = first.run.header.rows, first.run.last + 1
    means, (low, high) = first.values(measure).mean(axis=0), interval(first.values(measure))
    cutoff, paper = measure.partition("@")[2], first.published_as(measure)
    plain = replace(first, transform="none").values(measure)[:, :layers] if first.is_transformed else None
    return Curves(
        measure=label(measure),
        caption=first.caption,
        runs=tuple(runs),
        mixes={row.name: (means[at], low[at], high[at]) for at, row in enumerate(rows) if row.kind == "mix"},
        untransformed=None if plain is None else plain.mean(axis=0),
        baselines={row.name: float(mean) for row, mean in zip(rows, means, strict=True) if row.kind == "baseline"},
        published={
            layer: paper[row.name][CUTOFFS.index(int(cutoff))]
            for layer, row in enumerate(rows[:layers])
            if row.name in paper
        },
    )


def _legend(reports: Sequence[SweepReport]) -> list[str]:
    """A different name for each. Runs with the same title are told apart by their settings, or else by their ids."""
    names = []
    for report in reports:
        header = report.run.header
        notes = [f"{len(report.ids)} documents" if len(report.ids) != 1 else "1 document"]
        if report.transform != "none" and not report.is_transformed:
            notes.append("not transformed")
        changes = header.settings.changes()
        namesakes = [other.run.header for other in reports if other is not report and other.title == report.title]
        theirs = [other.settings.changes() for other in namesakes]
        notes += [change for change in changes if any(change not in other for other in theirs)]
        if changes in theirs:
            notes.append(f"run {header.id[:4]}")
        names.append(f"{report.title} ({'; '.join(notes)})")
    return names


def collapse(report: SweepReport, measure: str) -> tuple[int, float] | None:
    """The worst layer and its loss against the last, if that is over a tenth and beyond chance for so many layers."""
    values, last = report.values(measure), report.run.last
    losses = values[:, last, None] - values[:, : last + 1]
    layer = int(losses.mean(axis=0).argmax())
    loss, error = losses[:, layer].mean(), losses[:, layer].std() / np.sqrt(len(values))
    return (layer, float(loss)) if len(values) >= 20 and loss > max(values[:, last].mean() / 10, 3 * error) else None
