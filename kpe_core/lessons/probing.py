"""Lesson 9: what a shipped sweep of BERT says about its layers."""

from functools import cache

from kpe_core.probing.controls import MULTI_WORD
from kpe_core.probing.report import SweepReport
from kpe_core.probing.run import Run
from kpe_core.probing.saved import SHIPPED
from kpe_core.probing.scorers import CONTROL, JOINTGL, PROBE

_MEASURE = "f1@10"


@cache
def layer_scores(*, standardized: bool) -> dict[str, list[float]]:
    """Mean F1@10 in percent by layer, for the two scorers and the two controls. A probe always standardizes."""
    run = Run.load(SHIPPED / "4-bert-inspec.npz")

    def means(scorer: str, standardize: bool = False) -> list[float]:
        report = SweepReport(run, "standard", "standardize" if standardize else "none", scorer)
        return [round(float(mean), 1) for mean in report.values(_MEASURE).mean(axis=0)]

    layers = run.last + 1
    no_encoder = means(JOINTGL)[[row.name for row in run.header.rows].index(MULTI_WORD)]
    return {
        "JointGL": means(JOINTGL, standardized)[:layers],
        "Probe": means(PROBE)[:layers],
        "Control: no encoder": [no_encoder] * layers,
        "Control: arbitrary answers": means(CONTROL)[:layers],
    }


def worked_f1(right: int, listed: int, known: int) -> str:
    """One document's F1, as a sum to check by hand."""
    if not right:
        return "No phrase is right, so F1 = 0%."
    precision, recall = f"{right}/{listed}", f"{right}/{known}"
    return (
        f"P = {precision} and R = {recall}, so F1 = 2 × {precision} × {recall} / ({precision} + {recall}) = "
        f"{2 * right / (listed + known):.1%}."
    )
