"""Two runs on the same documents, tested against each other layer by layer."""

from dataclasses import dataclass
from functools import cached_property
from math import nan
from typing import Any

from kpe_core.errors import KpeError
from kpe_core.evaluation.statistics import p_value
from kpe_core.output.tables import Cell, Table
from kpe_core.probing.report import SweepReport, label
from kpe_core.probing.uncertainty import TOO_FEW, paired_differences, with_interval


@dataclass(frozen=True, eq=False)
class Pairing:
    """`first` less `second`. If `relative`, each layer of the shallower meets that at the same share of the other."""

    first: SweepReport
    second: SweepReport
    measure: str = "f1@10"
    relative: bool = False

    def __post_init__(self) -> None:
        one, other = self.first, self.second
        if not self.possible(one, other):
            raise KpeError(
                f"A paired test needs the same documents and protocol, and these differ: {one.caption}; and "
                f"{other.caption}. Run both to the end on one corpus."
            )

    @staticmethod
    def possible(one: SweepReport, other: SweepReport) -> bool:
        """Whether both score the same documents in the same way."""
        return (one.run.header.corpus, one.ids, one.protocol) == (other.run.header.corpus, other.ids, other.protocol)

    @classmethod
    def tables(cls, one: SweepReport, other: SweepReport, measure: str) -> list[Table]:
        """Layer by layer, and at equal relative depth if that pairs other layers."""
        ways = (False, True) if one.run.last != other.run.last else (False,)
        return [cls(one, other, measure, relative).table() for relative in ways]

    @property
    def layers(self) -> list[tuple[int, int]]:
        """The pairs of layers."""
        depths = self.first.run.last, self.second.run.last
        first, second = (depth / min(depths) if self.relative else 1 for depth in depths)
        return [(int(layer * first + 0.5), int(layer * second + 0.5)) for layer in range(min(depths) + 1)]

    @cached_property
    def records(self) -> list[dict[str, Any]]:
        """For each pair the two means, and their difference with its interval and Holm-corrected p."""
        first, second = self.first.values(self.measure), self.second.values(self.measure)
        tests = paired_differences((first[:, one], second[:, other]) for one, other in self.layers)
        records = []
        for (one, other), test in zip(self.layers, tests, strict=True):
            record = {"layer": one, "other_layer": other, "score": first[:, one].mean()}
            record |= {"other_score": second[:, other].mean(), "gain": test.mean}
            if self.first.has_intervals:
                record |= {"gain_low": test.low, "gain_high": test.high, "p_holm": test.p}
            records.append(record)
        return records

    def table(self) -> Table:
        """`records`, under a caption that names both runs."""
        rows: list[list[Cell]] = [
            [
                *(record[name] for name in ("layer", "score", "other_layer", "other_score")),
                with_interval(record["gain"], record.get("gain_low", nan), record.get("gain_high", nan), signed=True),
                p_value(record["p_holm"]) if "p_holm" in record else "",
            ]
            for record in self.records
        ]
        tests = (
            f"Bootstrap 95% intervals and paired permutation tests, corrected by Holm's method for {len(rows)} pairs."
        )
        score = label(self.measure)
        return Table(
            f"A against B, {'at equal relative depth' if self.relative else 'layer by layer'}",
            f"A is {self.first.caption}. B is {self.second.caption}. {tests if self.first.has_intervals else TOO_FEW}",
            ["Layer of A", f"A's {score}", "Layer of B", f"B's {score}", "A − B", "p (Holm)"],
            rows,
        )
