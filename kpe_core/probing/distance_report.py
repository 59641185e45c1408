"""The scorer ``distance`` of a run, by layer, geometry and dimension: its tables, its curves and its exports."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Any

import numpy as np

from kpe_core.arrays import Floats, Indices
from kpe_core.errors import KpeError
from kpe_core.evaluation.protocols import CUTOFFS, MEASURES, PROTOCOLS, measures
from kpe_core.output.tables import Cell, Table
from kpe_core.probing.curves import Curve
from kpe_core.probing.report import COLUMNS, MEASURE, SweepReport, check_choice, label
from kpe_core.probing.run import FOLDS, DistanceScores
from kpe_core.probing.scorers import DISTANCE, SCORERS
from kpe_core.probing.settings import GEOMETRIES, DistanceSettings
from kpe_core.probing.uncertainty import TOO_FEW, interval_over_seeds, rounded, with_interval


@dataclass(frozen=True, eq=False, kw_only=True)
class DistancePanel:
    """One chart: a curve for each geometry over the `ticks` of an `axis`, and perhaps their `controls`."""

    title: str
    axis: str
    ticks: tuple[str, ...]
    curves: tuple[Curve, ...]
    controls: tuple[Floats, ...] = ()


@dataclass(frozen=True, eq=False)
class DistanceReport:
    """Under the protocol of `report`. Scores are in percent, and every interval resamples documents and seeds."""

    report: SweepReport

    @classmethod
    def of(cls, report: SweepReport) -> "DistanceReport | None":
        """None unless the run has this scorer's results."""
        return cls(report) if report.run.distance else None

    @property
    def settings(self) -> DistanceSettings:
        """The geometries, the dimensions and the number of seeds."""
        return self.report.run.header.settings.distance

    @property
    def is_first(self) -> bool:
        """Whether it is the first scorer that was asked for, and so the one to show."""
        return self.report.run.header.settings.scorers[0] == DISTANCE

    @property
    def _stored(self) -> DistanceScores:
        if self.report.run.distance is None:
            raise KpeError('This run has no learned distances. Run it again with `scorer="distance"`.')
        return self.report.run.distance

    @cached_property
    def scores(self) -> Floats:
        """[documents, seeds + 1, geometries, dimensions, layers, columns], where the control follows the seeds."""
        run, column = self.report.run, PROTOCOLS.index(self.report.protocol)
        scored = run.scored(self.report.protocol)
        counts = self._stored.distance_counts[scored][..., column, :, :].transpose(0, 3, 1, 2, 4, 5, 6)
        scores = measures(counts, run.gold[scored, column].reshape(-1, *[1] * 5))
        return scores.reshape(*scores.shape[:-2], len(COLUMNS))

    def values(self, measure: str, *, control: bool = False) -> Floats:
        """[documents, seeds, geometries, dimensions, layers]. The `control` has one seed."""
        check_choice("measure", measure, COLUMNS)
        values = self.scores[..., COLUMNS.index(measure)]
        return values[:, -1:] if control else values[:, :-1]

    @property
    def learning_rates(self) -> Floats:
        """[folds, geometries, dimensions]: the rate with the best validation F1@10."""
        return np.asarray(self._stored.learning_rates[self._stored.validation_f1.argmax(axis=-1)])

    @cached_property
    def _folds(self) -> Indices:
        return self.report.run.scored(self.report.protocol) % FOLDS

    @property
    def best_layers(self) -> Indices:
        """[folds, geometries, dimensions]: for each fold, the layer with the best F1@10 on the other folds."""
        f1 = self.values(MEASURE)
        return np.stack([f1[self._folds != fold].sum(axis=(0, 1)).argmax(axis=-1) for fold in range(FOLDS)])

    def at_best_layer(self, measure: str) -> Floats:
        """[documents, seeds, geometries, dimensions]: each document at the layer that was chosen without it."""
        layers = self.best_layers[self._folds]
        return np.take_along_axis(self.values(measure), layers[:, None, :, :, None], axis=-1)[..., 0]

    @property
    def caption(self) -> str:
        """The data, the protocol, and the numbers of documents and seeds."""
        title, seeds = self.report.run.header.settings.title, self.settings.seeds
        counts = (
            f"{len(self.scores)} documents, {seeds} seeds" if seeds > 1 else f"{len(self.scores)} documents, 1 seed"
        )
        return f"{SCORERS[DISTANCE].label}, {title}: {counts}, {self.report.protocol} protocol"

    @property
    def intervals_note(self) -> str:
        """What the intervals cover."""
        if not self.report.has_intervals:
            return TOO_FEW
        resampled = "documents and seeds" if self.settings.seeds > 1 else "documents only, since there is one seed"
        return f"The 95% bootstrap intervals resample {resampled}, and are not corrected for multiple comparisons."

    def records(self, measure: str) -> list[dict[str, Any]]:
        """A row for each geometry, dimension and layer: nine means, and for `measure` the spread and the control."""
        values, control = self.values(measure), self.values(measure, control=True)
        by_seed, means = values.mean(axis=0), self.scores[:, :-1].mean(axis=(0, 1))
        no_spread = np.full(by_seed.shape[1:], np.nan)
        figures = {
            **dict(zip(("low", "high"), interval_over_seeds(values), strict=True)),
            "seed_sd": by_seed.std(axis=0, ddof=1) if len(by_seed) > 1 else no_spread,
            "seed_min": by_seed.min(axis=0),
            "seed_max": by_seed.max(axis=0),
            "control": control.mean(axis=(0, 1)),
            "selectivity": (values - control).mean(axis=(0, 1)),
            **dict(zip(("selectivity_low", "selectivity_high"), interval_over_seeds(values - control), strict=True)),
        }
        records = []
        for place in np.ndindex(means.shape[:-1]):
            geometry, dimension, layer = place
            record: dict[str, Any] = {"layer": layer, "geometry": self.settings.geometries[geometry]}
            record["dimension"] = self.settings.dimensions[dimension]
            record |= dict(zip(COLUMNS, map(rounded, means[place]), strict=True))
            records.append(record | {name: rounded(figure[place]) for name, figure in figures.items()})
        return records

    def tables(self, measure: str) -> list[Table]:
        """The geometries side by side in each dimension, and then layer by layer."""
        return [self._by_dimension(measure), *self._by_layer(measure)]

    def _by_dimension(self, measure: str) -> Table:
        views = {"mean of all": self.values(measure).mean(axis=-1)}
        if self.report.has_intervals:
            views["best on the other folds"] = self.at_best_layer(measure)
        rows: list[list[Cell]] = []
        for (name, values), (place, dimension) in product(views.items(), enumerate(self.settings.dimensions)):
            rows.append([name, dimension, *self._side_by_side(values[..., place])])
        caption = f"{self.caption}. {label(measure)}. {self.intervals_note}"
        return Table("Geometry by dimension", caption, ["Layer", "Dimension", *self._geometry_columns], rows)

    def _by_layer(self, measure: str) -> list[Table]:
        values, control = self.values(measure), self.values(measure, control=True).mean(axis=(0, 1))
        header = ["Layer", *self._geometry_columns]
        header += [f"{figure}, {name}" for figure in ("SD of seeds", "Control") for name in self.settings.geometries]
        tables = []
        for place, dimension in enumerate(self.settings.dimensions):
            rows: list[list[Cell]] = []
            for layer in range(values.shape[-1]):
                scores = values[..., place, layer]
                spread = [float(np.std(seeds, ddof=1)) if len(seeds) > 1 else None for seeds in scores.mean(axis=0).T]
                rows.append([layer, *self._side_by_side(scores), *spread, *control[:, place, layer].tolist()])
            caption = f"{self.caption}. {label(measure)}. {self._rates_sentence(place)}"
            tables.append(Table(f"Geometry by layer, in dimension {dimension}", caption, header, rows))
        return tables

    @property
    def _geometry_columns(self) -> list[str]:
        names = [GEOMETRIES[name] for name in self.settings.geometries]
        return [*names, "Ball − flat"] if len(names) == 2 else names

    @staticmethod
    def _side_by_side(values: Floats) -> list[str]:
        """[documents, seeds, geometries] -> each geometry's mean and interval, and those of their difference."""
        cells = list(map(with_interval, values.mean(axis=(0, 1)), *interval_over_seeds(values)))
        if values.shape[-1] == 2:
            gain = values[..., 0] - values[..., 1]
            cells.append(with_interval(gain.mean(), *map(float, interval_over_seeds(gain)), signed=True))
        return cells

    def _rates_sentence(self, place: int) -> str:
        parts = []
        for geometry, name in enumerate(self.settings.geometries):
            rates = " or ".join(f"{rate:g}" for rate in np.unique(self.learning_rates[:, geometry, place]))
            parts.append(f"{rates} ({name})")
        return f"Validation chose the learning rates {' and '.join(parts)}."

    def panels(self, measure: str) -> list[DistancePanel]:
        """`measure` by layer in each dimension, and last by dimension."""

        def curves(values: Floats) -> tuple[Curve, ...]:
            names = (GEOMETRIES[name] for name in self.settings.geometries)
            return tuple(map(Curve, names, values.mean(axis=(0, 1)), *interval_over_seeds(values)))

        values = self.values(measure)
        layers = tuple(map(str, range(values.shape[-1])))
        panels = [
            DistancePanel(
                title=f"Dimension {dimension}", axis="Layer", ticks=layers, curves=curves(values[..., place, :])
            )
            for place, dimension in enumerate(self.settings.dimensions)
        ]
        by_dimension = DistancePanel(
            title="Mean of all layers",
            axis="Dimension",
            ticks=tuple(map(str, self.settings.dimensions)),
            curves=curves(values.mean(axis=-1)),
            controls=tuple(self.values(measure, control=True).mean(axis=(0, 1, 4))),
        )
        return [*panels, by_dimension]

    def per_document(self) -> tuple[list[str], list[list[Any]]]:
        """As `SweepReport.per_document`, with a row more for each document, seed, space, layer and the control."""
        report, settings = self.report, self.settings
        header = ["id", "embedding", "protocol", "transform", *COLUMNS, "scorer", "geometry", "dimension", "seed"]
        trials = [*((DISTANCE, seed) for seed in range(settings.seeds)), (f"{DISTANCE}-control", 0)]
        cases = product(report.ids, trials, settings.geometries, settings.dimensions, range(report.run.last + 1))
        scores = self.scores.reshape(-1, len(COLUMNS)).round(4).tolist()
        rows = [
            [id, f"layer {layer}", report.protocol, "none", *row, scorer, geometry, dimension, seed]
            for (id, (scorer, seed), geometry, dimension, layer), row in zip(cases, scores, strict=True)
        ]
        return header, rows + [[*row, None, None, None] for row in report.per_document()[1]]

    def to_json(self, measure: str) -> dict[str, Any]:
        """As `SweepReport.to_json`, with this scorer's rows among the ``scorers``, and on top if it is the first."""
        layers = []
        for record in self.records(measure):
            entry = {name: record.pop(name) for name in ("layer", "geometry", "dimension")}
            entry |= {name: {str(k): round(record.pop(f"{name}@{k}"), 2) for k in CUTOFFS} for name in MEASURES}
            layers.append(entry | {measure.replace("@", "_at_"): record})
        chosen = [
            {"geometry": geometry, "dimension": dimension}
            | {"learning_rates": self.learning_rates[:, row, column].tolist()}
            | {"best_layers": self.best_layers[:, row, column].tolist()}
            for (row, geometry), (column, dimension) in product(
                enumerate(self.settings.geometries), enumerate(self.settings.dimensions)
            )
        ]
        whole = self.report.to_json(measure)
        whole["scorers"][DISTANCE] = {"layers": layers, "mixes": [], "seeds": self.settings.seeds, "by_fold": chosen}
        return whole | {"scorer": DISTANCE, "layers": layers, "mixes": []} if self.is_first else whole


def per_document(report: SweepReport) -> tuple[list[str], list[list[Any]]]:
    """Each document's scores under all the run's scorers, whether or not ``distance`` is one of them."""
    return (DistanceReport.of(report) or report).per_document()


def distance_tables(reports: Sequence[SweepReport], measure: str) -> list[Table]:
    """The tables of those `reports` that have this scorer."""
    return [table for report in reports if report.run.distance for table in DistanceReport(report).tables(measure)]
