"""Every attention head's scores, and the best head, which is never chosen on the documents that it is scored on."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from kpe_core.arrays import Floats
from kpe_core.errors import KpeError
from kpe_core.evaluation.protocols import CUTOFFS, PROTOCOLS, measures
from kpe_core.probing.report import COLUMNS, SweepReport, label
from kpe_core.probing.run import FOLDS
from kpe_core.probing.scorers import ATTENTION
from kpe_core.probing.uncertainty import paired_differences, with_interval

CHOSEN_BY = "f1@10"


@dataclass(frozen=True, eq=False)
class Heads:
    """The heads of a report's run, under its protocol. Layers and heads count from 1, and arrays from 0."""

    report: SweepReport

    @cached_property
    def scores(self) -> Floats:
        """[documents, layers, heads, columns]"""
        run, column = self.report.run, PROTOCOLS.index(self.report.protocol)
        if run.heads is None:
            raise KpeError("This run has no scores by attention head. Run it again with `heads=True`.")
        scored = run.scored(self.report.protocol)
        scores = measures(run.heads[scored, :, :, column], run.gold[scored, column][:, None, None, None])
        return scores.reshape(*scores.shape[:3], len(COLUMNS))

    def means(self, measure: str) -> Floats:
        """[layers, heads]"""
        return np.asarray(self.scores[..., COLUMNS.index(measure)].mean(axis=0))

    @cached_property
    def chosen(self) -> list[tuple[int, int]]:
        """The best (layer, head) on the validation corpus; or else for each fold, the best on the other folds.

        It is empty if some fold has no other documents to choose on.
        """
        run, protocol = self.report.run, self.report.protocol
        if run.head_validation is not None:
            tables = [run.head_validation[..., PROTOCOLS.index(protocol)]]
        elif len(set(run.scored(protocol) % FOLDS)) < 2:
            return []
        else:
            folds, values = min(FOLDS, len(run.gold)), self.scores[..., COLUMNS.index(CHOSEN_BY)]
            tables = [values[run.scored(protocol) % folds != fold].sum(axis=0) for fold in range(folds)]
        best = (np.unravel_index(table.argmax(), table.shape) for table in tables)
        return [(int(layer) + 1, int(head) + 1) for layer, head in best]

    @property
    def best(self) -> Floats:
        """[documents, columns]: each under the head that was chosen without it."""
        layers, heads = np.array(self.chosen)[self.report.run.scored(self.report.protocol) % len(self.chosen)].T - 1
        return np.asarray(self.scores[np.arange(len(layers)), layers, heads])

    @property
    def chosen_on(self) -> str:
        """Where the best head was chosen."""
        return "cross-validation" if self.report.run.head_validation is None else "validation"

    def text(self, measure: str = CHOSEN_BY) -> str:
        """The best head beside the median one and uniform attention."""
        uniform = self.report.values(measure, ATTENTION)[:, 0]
        others = (
            f"The median head has {label(measure)} {np.median(self.means(measure)):.2f}, and uniform attention "
            f"{uniform.mean():.2f}."
        )
        if not self.chosen:
            return f"There are too few documents to choose a best head on some and test it on others. {others}"
        best = self.best[:, COLUMNS.index(measure)]
        [gain] = paired_differences([(best, uniform)])
        names = "; ".join(dict.fromkeys(f"layer {layer}, head {head}" for layer, head in self.chosen))
        text = (
            f"The best head by {self.chosen_on} ({names}) has {label(measure)} {best.mean():.2f}, a gain of "
            f"{with_interval(gain.mean, gain.low, gain.high, signed=True)} over uniform attention. {others}"
        )
        if len(self.chosen) > 1:
            text += (
                f" The documents are split into {len(self.chosen)} folds, and each is scored with the head that is "
                "best on the others. So several heads may be named, and their score may be below the highest cell's."
            )
        return text

    def table(self) -> tuple[list[str], list[list[Any]]]:
        """A header, and a row for each head."""
        means = self.scores.mean(axis=0).round(2)
        rows = [[layer + 1, head + 1, *means[layer, head].tolist()] for layer, head in np.ndindex(means.shape[:2])]
        return ["layer", "head", *COLUMNS], rows

    def to_json(self) -> dict[str, Any]:
        """Every head's F1, and the best one's."""

        def f1(row: Any) -> dict[str, float]:
            return {str(k): round(float(value), 2) for k, value in zip(CUTOFFS, row[-len(CUTOFFS) :], strict=True)}

        best = {"chosen_on": self.chosen_on, "chosen": [{"layer": layer, "head": head} for layer, head in self.chosen]}
        return {
            "heads": [{"layer": row[0], "head": row[1], "f1": f1(row)} for row in self.table()[1]],
            "best_head": best | {"f1": f1(self.best.mean(axis=0))} if self.chosen else None,
        }
