"""A run seen under one protocol, transform and scorer: its table, its tests and its exports."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from kpe_core.arrays import Floats
from kpe_core.encoders import hub
from kpe_core.errors import KpeError
from kpe_core.evaluation.protocols import CUTOFFS, MEASURES, PROTOCOLS, Protocol
from kpe_core.evaluation.statistics import Difference
from kpe_core.output import tables
from kpe_core.output.shell import command_line
from kpe_core.probing.layer_paper import Figures, published
from kpe_core.probing.mixes import PRESETS, Weights, fixed_mixes
from kpe_core.probing.run import Run
from kpe_core.probing.scorers import CONTROL, DISTANCE, JOINTGL, PROBE, described
from kpe_core.probing.settings import TRANSFORMS, Transform
from kpe_core.probing.uncertainty import FEWEST_DOCUMENTS, TOO_FEW, interval, paired_differences, rounded, with_interval

COLUMNS = tuple(f"{measure}@{k}" for measure in MEASURES for k in CUTOFFS)
MEASURE = "f1@10"  # The one that is tested and drawn, unless another is asked for.
_ABBREVIATED = {"precision": "P", "recall": "R", "f1": "F1"}


def check_choice(kind: str, given: str, choices: Sequence[str]) -> None:
    """Refuse a protocol, transform or measure that does not exist."""
    if given not in choices:
        raise KpeError(f"There is no {kind} {given!r}. Choose from: {', '.join(choices)}.")


def label(measure: str) -> str:
    """``f1@10`` as ``F1@10``."""
    name, _, cutoff = measure.partition("@")
    return f"{_ABBREVIATED[name]}@{cutoff}"


def _at_every_cutoff(measure: str) -> list[int]:
    check_choice("measure", measure, COLUMNS)
    return [COLUMNS.index(f"{measure.partition('@')[0]}@{k}") for k in CUTOFFS]


@dataclass(frozen=True, eq=False)
class SweepReport:
    """Scores are in percent, and a `measure` is one of `COLUMNS`. `scorer` is by default the first asked for."""

    run: Run
    protocol: Protocol
    transform: Transform
    scorer: str = ""

    def __post_init__(self) -> None:
        if not (self.scorer or self.scorers):
            raise KpeError("This run stopped before its probes were trained. Resume it.")
        object.__setattr__(self, "scorer", self.scorer or self.scorers[0])
        check_choice("scorer in this run called", self.scorer, self.run.header.scorers)
        check_choice("protocol", self.protocol, PROTOCOLS)
        check_choice("transform", self.transform, TRANSFORMS)
        if self.transform not in self.run.header.transforms:
            raise KpeError(f"This run has no scores under {self.transform}. Choose none, or run it again with that.")
        if not len(self.run.scored(self.protocol)):
            raise KpeError("No document has a keyphrase that occurs in its text. Choose another protocol than present.")

    @property
    def scorers(self) -> list[str]:
        """Those that were asked for and are done, and after the probe its control.

        The scorer ``distance`` has a report of its own. If it was asked for alone, JointGL stands here for comparison.
        """
        asked = list(self.run.header.settings.scorers)
        if PROBE in asked:
            asked.insert(asked.index(PROBE) + 1, CONTROL)
        done = [name for name in asked if name in self.run.header.scorers]
        return done or ([JOINTGL] if DISTANCE in asked else [])

    def each(self) -> list["SweepReport"]:
        """The same under each of `scorers`."""
        return [replace(self, scorer=name) for name in self.scorers]

    @property
    def title(self) -> str:
        """The run's title, after the scorer unless that is JointGL alone."""
        alone = self.run.header.settings.scorers == (JOINTGL,) and self.scorer == JOINTGL
        return ("" if alone else f"{described(self.scorer).label}, ") + self.run.header.settings.title

    @cached_property
    def scores(self) -> Floats:
        """[documents, rows, columns]"""
        scores = self.run.scores(self.protocol, self.transform, self.scorer)
        return scores.reshape(*scores.shape[:2], len(COLUMNS))

    @property
    def means(self) -> Floats:
        """[rows, columns]"""
        means: Floats = self.scores.mean(axis=0)
        return means

    @property
    def names(self) -> list[str]:
        """The rows' names."""
        return [row.name for row in self.run.header.rows]

    @property
    def ids(self) -> list[str]:
        """The documents that are scored."""
        return [self.run.header.ids[index] for index in self.run.scored(self.protocol)]

    @property
    def has_intervals(self) -> bool:
        """Whether there are enough documents to resample."""
        return len(self.scores) >= FEWEST_DOCUMENTS

    @property
    def tests_note(self) -> str:
        """How the table's differences were tested."""
        if not self.has_intervals:
            return f"Δ is against layer {self.run.last}. {TOO_FEW}"
        return (
            f"Δ is against layer {self.run.last}, with a bootstrap interval and a paired permutation test, corrected "
            f"by Holm's method for {len(self.names) - 1} comparisons."
        )

    @property
    def is_transformed(self) -> bool:
        """Whether a transform is chosen, and this scorer reads the states that it changes."""
        return self.transform != "none" and described(self.scorer).takes_transform

    @property
    def skipped(self) -> int:
        """How many documents have no gold under the protocol."""
        return self.run.header.unlabelled + self.run.header.total - len(self.scores)

    @property
    def published(self) -> dict[str, Figures]:
        """The paper's F1 by row, where it is comparable."""
        return published(self.run.header.settings, self.protocol, self.transform) if self.scorer == JOINTGL else {}

    def published_as(self, measure: str) -> dict[str, Figures]:
        """`published`, if `measure` is an F1: the paper prints no other."""
        return self.published if measure.startswith("f1") else {}

    @property
    def caption(self) -> str:
        """What every figure must name: the data, the protocol and the number of documents."""
        header = self.run.header
        partial = "" if header.complete else f" so far, of {header.total}"
        transform = f", transform {self.transform}" if self.is_transformed else ""
        vector = "" if header.document_vector == hub.CLS else f", the document as {header.document_vector}"
        return f"{self.title}: {len(self.scores)} documents{partial}, {self.protocol} protocol{transform}{vector}"

    @property
    def command(self) -> str:
        """The command line that gives this report."""
        return command_line(self.run.header.settings.words(self.protocol, self.transform))

    def values(self, measure: str, scorer: str = "") -> Floats:
        """[documents, rows], by this scorer or by another of the run."""
        check_choice("measure", measure, COLUMNS)
        scores = self.run.scores(self.protocol, self.transform, scorer) if scorer else self.scores
        return scores.reshape(self.scores.shape)[:, :, COLUMNS.index(measure)]

    def selectivity(self, measure: str) -> list[dict[str, float]]:
        """For each row of the probe, its score less its control's, with the interval. Empty for any other row."""
        if self.scorer != PROBE:
            return [{} for _ in self.names]
        gaps = self.values(measure) - self.values(measure, CONTROL)
        return [
            {} if row.kind == "baseline" else {"selectivity": mean, "selectivity_low": low, "selectivity_high": high}
            for row, mean, low, high in zip(self.run.header.rows, gaps.mean(axis=0), *interval(gaps), strict=True)
        ]

    def against_last(self, measure: str) -> list[Difference | None]:
        """Each row less the last layer, with p corrected by Holm's method for all the rows; None for that layer."""
        values, last = self.values(measure), self.run.last
        corrected = paired_differences((row, values[:, last]) for row in np.delete(values, last, axis=1).T)
        return [*corrected[:last], None, *corrected[last:]]

    def records(self, measure: str = MEASURE) -> list[dict[str, Any]]:
        """For each row its nine means, and for `measure` its 95% interval and its gain over the last layer."""
        (low, high), selectivity = interval(self.values(measure)), self.selectivity(measure)
        return [
            {"embedding": name, **dict(zip(COLUMNS, means, strict=True)), "low": low[row], "high": high[row]}
            | ({"gain": test.mean, "gain_low": test.low, "gain_high": test.high, "p_holm": test.p} if test else {})
            | selectivity[row]
            for row, (name, means, test) in enumerate(
                zip(self.names, self.means.tolist(), self.against_last(measure), strict=True)
            )
        ]

    def chosen(self) -> dict[str, list[list[int]]]:
        """The layers of each selective mix, best first, for each fold."""
        return {row.name: row.chosen[self.transform][self.protocol] for row in self.run.header.rows if row.chosen}

    def weights(self, row: int, document: str | None = None) -> Weights:
        """The weight of each layer in a row that is no baseline. Under cross-validation it is that `document`'s."""
        header = self.run.header
        name = header.rows[row].name
        if header.rows[row].kind == "layer":
            return {row: 1.0}
        choices = [choice for asked in (*PRESETS.values(), *header.settings.selective) for choice in asked.resolved()]
        if folds := self.chosen().get(name):
            return next(choice for choice in choices if choice.name == name).weights(
                folds[self.fold_of(document, len(folds))]
            )
        return fixed_mixes(self.run.last, header.settings.mixes, choices)[name]

    def fold_of(self, document: str | None, folds: int) -> int:
        """The fold of a document's id. One from outside the corpus takes the first."""
        ids = self.run.header.ids
        return ids.index(document) % folds if document in ids else 0

    def choices(self) -> list[str]:
        """`chosen` in words."""
        return [
            f"{name}: layers {' | '.join(','.join(map(str, layers)) for layers in folds)}"
            + (f" in its {len(folds)} folds" if len(folds) > 1 else "")
            for name, folds in self.chosen().items()
        ]

    def per_document(self) -> tuple[list[str], list[list[Any]]]:
        """A header, and a row for each document and each layer, mix and baseline; with other scorers, for each."""
        header = ["id", "embedding", "protocol", "transform", *COLUMNS, "scorer"]
        rows = [
            [id, name, self.protocol, self.transform if report.is_transformed else "none", *row, report.scorer]
            for report in self.each()
            for id, scores in zip(self.ids, report.scores.round(4).tolist(), strict=True)
            for name, row in zip(self.names, scores, strict=True)
        ]
        return (header[:-1], [row[:-1] for row in rows]) if self.scorers == [JOINTGL] else (header, rows)

    def summary(self, measure: str = MEASURE) -> tuple[list[str], list[list[Any]]]:
        """A header, and for each row `measure` at every cutoff, its paired test, and any published figures."""
        columns, paper = _at_every_cutoff(measure), self.published_as(measure)
        header = ["Embedding", *(label(COLUMNS[c]) for c in columns), f"Δ {label(measure)}", "95% interval", "p (Holm)"]
        header += ["Published"] if paper else []
        header += ["Selectivity"] if self.scorer == PROBE else []
        rows = []
        for name, means, test, selective in zip(
            self.names,
            self.means[:, columns].tolist(),
            self.against_last(measure),
            self.selectivity(measure),
            strict=True,
        ):
            row = [name, *means]
            if test and self.has_intervals:
                row += [f"{test.mean:+.2f}", f"{test.low:+.2f} to {test.high:+.2f}", f"{test.p:.3f}"]
            else:
                row += [f"{test.mean:+.2f}" if test else "", "", ""]
            row += [" / ".join(f"{f1:.2f}" for f1 in paper.get(name, ()))] if paper else []
            row += [with_interval(*selective.values())] if selective else []
            rows.append(row + [""] * (len(header) - len(row)))
        return header, rows

    def latex(self, measure: str = MEASURE) -> str:
        """`summary`, with the best at each cutoff in bold."""
        means = self.means[:, _at_every_cutoff(measure)].round(2)
        best = {(row, column + 1) for row, column in np.argwhere(means == means.max(axis=0)).tolist()}
        return tables.Table(self.caption, self.tests_note, *self.summary(measure), bold=best).written("latex")

    def text(self, measure: str = MEASURE) -> str:
        """`summary` for a terminal, under its caption."""
        header, rows = self.summary(measure)
        notes = [self.tests_note]
        if self.skipped:
            notes.append(f"Documents left out for having no gold under this protocol: {self.skipped}.")
        return "\n".join([self.caption, "", tables.text_table(header, rows), *notes, *self.choices(), ""])

    def to_json(self, measure: str = MEASURE) -> dict[str, Any]:
        """Every row's scores, by its kind: this scorer's, and under ``scorers`` those of each."""
        header, each = self.run.header, {report.scorer: report._groups(measure) for report in self.each()}
        return {
            "documents": len(self.scores),
            "skipped": self.skipped,
            "protocol": self.protocol,
            "transform": self.transform,
            "transformed_scorers": [report.scorer for report in self.each() if report.is_transformed],
            "scorer": self.scorer,
            **(each.get(self.scorer) or self._groups(measure)),
            "scorers": {name: {"layers": rows["layers"], "mixes": rows["mixes"]} for name, rows in each.items()},
            "document_vector": header.document_vector,
            "command": self.command,
            "versions": header.versions,
        }

    def _groups(self, measure: str) -> dict[str, list[dict[str, Any]]]:
        groups: dict[str, list[dict[str, Any]]] = {"layer": [], "mix": [], "baseline": []}
        for index, (row, record) in enumerate(zip(self.run.header.rows, self.records(measure), strict=True)):
            entry: dict[str, Any] = {"layer": index} if row.kind == "layer" else {"name": row.name}
            entry |= {name: {str(k): round(record[f"{name}@{k}"], 2) for k in CUTOFFS} for name in MEASURES}
            entry[measure.replace("@", "_at_")] = {
                name: rounded(value) for name, value in record.items() if name not in ("embedding", *COLUMNS)
            }
            if row.chosen:
                entry["chosen"] = self.chosen()[row.name]
            if row.name in self.published:
                entry["published_f1"] = dict(zip(map(str, CUTOFFS), self.published[row.name], strict=True))
            groups[row.kind].append(entry)
        return {"layers": groups["layer"], "mixes": groups["mix"], "baselines": groups["baseline"]}
