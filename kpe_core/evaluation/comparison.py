"""Score several systems on the same documents, with intervals and paired tests."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

import numpy as np

from kpe_core.evaluation.predictions import Outputs, Prediction
from kpe_core.evaluation.protocols import ALL_CUTOFFS, MEASURES, Evaluation, Protocol
from kpe_core.evaluation.run import evaluate
from kpe_core.evaluation.statistics import Difference, interval, p_value, paired_differences, with_interval
from kpe_core.rankers.methods import DEFAULT
from kpe_core.runtime.arrays import Floats
from kpe_core.runtime.tables import Cell, Table, csv_text

USUAL_METHODS = (DEFAULT, "tfidf", "positionrank")


@dataclass(frozen=True, eq=False)
class Scored:
    """A system's scores, and its mean time per document by the clock and by the processor, where they are known."""

    evaluation: Evaluation
    seconds: float | None
    cpu_seconds: float | None

    @cached_property
    def estimates(self) -> Floats:
        """[3 measures, cutoffs, 3]: the mean and the ends of its 95% interval."""
        return np.stack([self.evaluation.scores.mean(axis=0), *interval(self.evaluation.scores)], axis=-1)

    def f1(self, k: int) -> Floats:
        """Each document's F1@k."""
        return self.evaluation.scores[:, 2, ALL_CUTOFFS.index(k)]

    def f1_estimate(self, k: int) -> tuple[float, float, float]:
        """F1@k and the ends of its interval."""
        mean, low, high = self.estimates[2, ALL_CUTOFFS.index(k)].tolist()
        return mean, low, high


class Comparison:
    """All `systems` of some outputs, scored under one protocol."""

    def __init__(self, outputs: Outputs, protocol: Protocol) -> None:
        self.outputs = outputs
        self.protocol = protocol
        self.systems = {name: self._score(predictions) for name, predictions in outputs.systems.items()}
        first = next(iter(self.systems.values())).evaluation
        scored = set(first.ids)
        self.documents = [document for document in outputs.documents if document.id in scored]
        self.skipped = first.skipped
        self._differences: dict[tuple[str, int], dict[str, Difference]] = {}

    def _score(self, predictions: Mapping[str, Prediction]) -> Scored:
        protocol = self.protocol
        scores = evaluate(
            self.outputs.documents, lambda item: predictions[item.id].under(protocol), protocol, ALL_CUTOFFS
        )
        own = [predictions[id] for id in scores.ids]
        return Scored(scores, _mean([item.seconds for item in own]), _mean([item.cpu_seconds for item in own]))

    @property
    def caption(self) -> str:
        """The data, the protocol and the number of documents."""
        lacking = "no keyphrase in their text" if self.protocol == "present" else "no keyphrases"
        parts = [f"{self.outputs.corpus}, {self.protocol} protocol, {len(self.documents):,} documents."]
        parts += [f"Left out with {lacking}: {self.skipped:,}."] if self.skipped else []
        parts += [f"Left out as not in the predictions: {self.outputs.uncovered:,}."] if self.outputs.uncovered else []
        return " ".join(parts)

    def differences(self, against: str, k: int) -> dict[str, Difference]:
        """Each other system's F1@k minus that of `against`, with p corrected by Holm's method over those systems."""
        if (against, k) not in self._differences:
            base, others = self.systems[against].f1(k), [name for name in self.systems if name != against]
            tests = paired_differences((self.systems[name].f1(k), base) for name in others)
            self._differences[against, k] = dict(zip(others, tests, strict=True))
        return self._differences[against, k]

    def scores_table(self, measures: Sequence[str] = tuple(MEASURES)) -> Table:
        """The `measures` at every cutoff, and the time per document."""
        rows: list[list[Cell]] = [
            [name, label, *(with_interval(*at) for at in own.estimates[index]), _milliseconds(own.seconds)]
            for index, (measure, label) in enumerate(MEASURES.items())
            if measure in measures
            for name, own in self.systems.items()
        ]
        header = ["Method", "Measure", *(f"@{k}" for k in ALL_CUTOFFS), "ms a document"]
        return Table("Scores", f"{self.caption} In percent, with 95% intervals.", header, rows)

    def tests_table(self, against: str, cutoffs: Sequence[int] = (5, 10)) -> Table:
        """Paired tests of every other system against one."""
        rows: dict[str, list[Cell]] = {}
        for k in cutoffs:
            for name, gap in self.differences(against, k).items():
                cells = [with_interval(gap.mean, gap.low, gap.high, signed=True), p_value(gap.p)]
                rows.setdefault(name, [name]).extend(cells)
        header = ["Method", *(title for k in cutoffs for title in (f"Difference in F1@{k}", f"p @{k}"))]
        how = "Sign-flip tests over documents; p is Holm-corrected for the number of methods."
        return Table(f"Against {against}", f"{self.caption} {how}", header, list(rows.values()))

    def records(self) -> list[dict[str, Cell]]:
        """One flat record for each system and cutoff, for a spreadsheet. Differences are from the first system."""
        records = []
        for name, own in self.systems.items():
            for column, k in enumerate(ALL_CUTOFFS):
                record: dict[str, Cell] = {"corpus": self.outputs.corpus, "protocol": self.protocol}
                record |= {"documents": len(self.documents), "method": name, "k": k}
                for measure, values in zip(MEASURES, own.estimates[:, column].round(2).tolist(), strict=True):
                    record |= dict(zip((measure, f"{measure}_low", f"{measure}_high"), values, strict=True))
                against = next(iter(self.systems))
                gap = self.differences(against, k).get(name)
                record["against"] = against if gap else None
                for part in ("mean", "low", "high", "p"):
                    record[f"difference_{part}"] = round(getattr(gap, part), 4 if part == "p" else 2) if gap else None
                records.append(record | {"ms_per_document": _milliseconds(own.seconds)})
        return records

    def to_json(self) -> dict[str, Any]:
        """Every figure. Differences are in F1, from the first system."""
        against = next(iter(self.systems))
        methods = []
        for name, own in self.systems.items():
            gaps = {str(k): asdict(gap) for k in ALL_CUTOFFS if (gap := self.differences(against, k).get(name))}
            scores = {"method": name, **own.evaluation.summary(), "seconds": own.seconds}
            methods.append(scores | {"intervals": own.evaluation.intervals(), "differences": gaps})
        about = {"corpus": self.outputs.corpus, "protocol": self.protocol, "documents": len(self.documents)}
        left_out = {"skipped": self.skipped, "uncovered": self.outputs.uncovered}
        return {**about, **left_out, "against": against, "methods": methods}


def records_csv(comparisons: Sequence[Comparison]) -> str:
    """All the comparisons' records as one CSV table."""
    records = [record for comparison in comparisons for record in comparison.records()]
    return csv_text(list(records[0]), (list(record.values()) for record in records))


def _mean(values: Sequence[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return float(np.mean(known)) if known else None


def _milliseconds(seconds: float | None) -> int | None:
    return None if seconds is None else max(1, round(1000 * seconds))
