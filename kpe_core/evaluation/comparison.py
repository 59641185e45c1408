"""Score several systems on the same documents, with intervals and paired tests."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

import numpy as np

from kpe_core.arrays import Floats
from kpe_core.documents.document import Document
from kpe_core.errors import KpeError
from kpe_core.evaluation.predictions import CorpusPredictions, Prediction
from kpe_core.evaluation.protocols import ALL_CUTOFFS, MEASURES, Evaluation, Protocol
from kpe_core.evaluation.run import evaluate
from kpe_core.evaluation.statistics import Difference, interval, p_value, paired_differences, with_interval
from kpe_core.output.tables import Cell, Table, csv_text
from kpe_core.text.detection import language_of
from kpe_core.text.language import ENGLISH, Language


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
        return self.values("f1", k)

    def values(self, measure: str, k: int) -> Floats:
        """Each document's precision, recall or F1 at `k`."""
        return self.evaluation.scores[:, list(MEASURES).index(measure), ALL_CUTOFFS.index(k)]

    def f1_estimate(self, k: int) -> tuple[float, float, float]:
        """F1@k and the ends of its interval."""
        mean, low, high = self.estimates[2, ALL_CUTOFFS.index(k)].tolist()
        return mean, low, high


@dataclass(frozen=True, kw_only=True)
class Focus:
    """What is shown of a comparison. By default: every measure, and tests of F1 against the first system."""

    against: str | None = None
    measure: str | None = None
    cutoffs: tuple[int, ...] = (5, 10)

    @property
    def tested(self) -> str:
        """The measure of the paired tests."""
        return self.measure or "f1"

    def base(self, systems: Collection[str]) -> str:
        """The one of `systems` that the others are tested against."""
        if self.against is not None and self.against not in systems:
            raise KpeError(f"{self.against!r} is not in the comparison. Test against one of: {', '.join(systems)}.")
        return self.against or next(iter(systems))


_USUAL = Focus()


class Comparison:
    """All `systems` of some outputs, scored under one protocol.

    Phrases are matched by the stemmer of each document's language, or by that of `matched_as`.
    """

    def __init__(self, outputs: CorpusPredictions, protocol: Protocol, matched_as: Language | None = None) -> None:
        self._matched_as = matched_as
        self.outputs = outputs
        self.protocol = protocol
        self.systems = {name: self._score(predictions) for name, predictions in outputs.systems.items()}
        first = next(iter(self.systems.values())).evaluation
        scored = set(first.ids)
        self.documents = [document for document in outputs.documents if document.id in scored]
        self.skipped = first.skipped
        self._differences: dict[tuple[str, int, str], dict[str, Difference]] = {}

    def _score(self, predictions: Mapping[str, Prediction]) -> Scored:
        def listed(document: Document) -> Sequence[str]:
            return predictions[document.id].under(self.protocol)

        scores = evaluate(self.outputs.documents, listed, self.protocol, ALL_CUTOFFS, matched_as=self._matched_as)
        scored = [predictions[id] for id in scores.ids]
        return Scored(scores, _mean([one.seconds for one in scored]), _mean([one.cpu_seconds for one in scored]))

    @property
    def stemmers(self) -> str:
        """The names of the stemmers that matched the phrases."""
        return ", ".join(sorted({(self._matched_as or language_of(document)).stemmer for document in self.documents}))

    @property
    def caption(self) -> str:
        """The data, the protocol and the number of documents."""
        lacking = "no keyphrase in their text" if self.protocol == "present" else "no keyphrases"
        parts = [f"{self.outputs.corpus}, {self.protocol} protocol, {len(self.documents):,} documents."]
        parts += [f"Left out with {lacking}: {self.skipped:,}."] if self.skipped else []
        parts += [f"Left out as not in the predictions: {self.outputs.uncovered:,}."] if self.outputs.uncovered else []
        if set(map(language_of, self.documents)) != {ENGLISH}:
            parts.append(f"Stemmer: {self.stemmers}.")
        return " ".join(parts)

    def differences(self, against: str, k: int, measure: str = "f1") -> dict[str, Difference]:
        """Each other system's `measure` at `k` minus that of `against`, with p corrected by Holm's method over them."""
        if (key := (against, k, measure)) not in self._differences:
            base, others = self.systems[against].values(measure, k), [name for name in self.systems if name != against]
            tests = paired_differences((self.systems[name].values(measure, k), base) for name in others)
            self._differences[key] = dict(zip(others, tests, strict=True))
        return self._differences[key]

    def tables(self, focus: Focus = _USUAL) -> list[Table]:
        """The scores, and the paired tests if there is more than one system."""
        scores = self.scores_table([focus.measure] if focus.measure else list(MEASURES))
        return [scores, *([self.tests_table(focus)] if len(self.systems) > 1 else [])]

    def scores_table(self, measures: Sequence[str] = tuple(MEASURES)) -> Table:
        """The `measures` at every cutoff, and the time per document."""
        rows: list[list[Cell]] = [
            [name, label, *(with_interval(*at) for at in system.estimates[index]), _milliseconds(system.seconds)]
            for index, (measure, label) in enumerate(MEASURES.items())
            if measure in measures
            for name, system in self.systems.items()
        ]
        header = ["Method", "Measure", *(f"@{k}" for k in ALL_CUTOFFS), "ms a document"]
        return Table("Scores", f"{self.caption} In percent, with 95% intervals.", header, rows)

    def tests_table(self, focus: Focus = _USUAL) -> Table:
        """Paired tests of every other system against one."""
        rows: dict[str, list[Cell]] = {}
        against, measure = focus.base(self.systems), MEASURES[focus.tested]
        for k in focus.cutoffs:
            for name, gap in self.differences(against, k, focus.tested).items():
                cells = [with_interval(gap.mean, gap.low, gap.high, signed=True), p_value(gap.p)]
                rows.setdefault(name, [name]).extend(cells)
        header = ["Method", *(title for k in focus.cutoffs for title in (f"Difference in {measure}@{k}", f"p @{k}"))]
        how = "Sign-flip tests over documents; p is Holm-corrected for the number of methods."
        return Table(f"Against {against}", f"{self.caption} {how}", header, list(rows.values()))

    def records(self, focus: Focus = _USUAL) -> list[dict[str, Cell]]:
        """One flat record for each system and cutoff, for a spreadsheet."""
        records, against = [], focus.base(self.systems)
        for name, system in self.systems.items():
            for column, k in enumerate(ALL_CUTOFFS):
                record: dict[str, Cell] = {"corpus": self.outputs.corpus, "protocol": self.protocol}
                record |= {"documents": len(self.documents), "method": name, "k": k}
                for measure, values in zip(MEASURES, system.estimates[:, column].round(2).tolist(), strict=True):
                    if focus.measure in (None, measure):
                        record |= dict(zip((measure, f"{measure}_low", f"{measure}_high"), values, strict=True))
                gap = self.differences(against, k, focus.tested).get(name)
                record["against"] = against if gap else None
                for part in ("mean", "low", "high", "p"):
                    record[f"difference_{part}"] = round(getattr(gap, part), 4 if part == "p" else 2) if gap else None
                records.append(record | {"ms_per_document": _milliseconds(system.seconds)})
        return records

    def to_json(self, focus: Focus = _USUAL) -> dict[str, Any]:
        """Every figure."""
        against = focus.base(self.systems)
        tests = {str(k): self.differences(against, k, focus.tested) for k in ALL_CUTOFFS}
        methods = []
        for name, system in self.systems.items():
            gaps = {k: asdict(at_k[name]) for k, at_k in tests.items() if name in at_k}
            scores = {"method": name, **system.evaluation.summary(), "seconds": system.seconds}
            methods.append(scores | {"intervals": system.evaluation.intervals(), "differences": gaps})
        about = {"corpus": self.outputs.corpus, "protocol": self.protocol, "documents": len(self.documents)}
        left_out = {"skipped": self.skipped, "uncovered": self.outputs.uncovered}
        return {**about, **left_out, "against": against, "tested": focus.tested, "methods": methods}


def records_csv(comparisons: Sequence[Comparison], focus: Focus = _USUAL) -> str:
    """All the comparisons' records as one CSV table."""
    records = [record for comparison in comparisons for record in comparison.records(focus)]
    return csv_text(list(records[0]), (list(record.values()) for record in records))


def _mean(values: Sequence[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return float(np.mean(known)) if known else None


def _milliseconds(seconds: float | None) -> int | None:
    return None if seconds is None else max(1, round(1000 * seconds))
