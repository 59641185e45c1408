"""The method ``unsupervised`` on the test sets, paired with the shipped sweeps' JointGL and their control."""

import numpy as np

from kpe_core.documents.corpora.named import load_named
from kpe_core.evaluation.predictions import predict
from kpe_core.evaluation.protocols import CUTOFFS, Gold
from kpe_core.evaluation.statistics import p_value, paired_differences, with_interval
from kpe_core.extraction.request import ExtractionRequest
from kpe_core.output.tables import markdown_table
from kpe_core.probing.report import SweepReport
from kpe_core.probing.run import Run
from kpe_core.probing.saved import SHIPPED

RIVALS = ("layer 12", "control: multi-word first")


def main() -> None:
    """Print a table for each corpus."""
    for name in ("4-bert-inspec", "2-bert-duc2001"):
        report = SweepReport(Run.load(SHIPPED / f"{name}.npz"), "standard", "none")
        documents = {document.id: document for document in load_named(report.run.header.settings.data)}
        lists = predict(ExtractionRequest(method="unsupervised"), list(documents.values()))
        ours = np.array([Gold.of(documents[id], "standard").score(lists[id].under("standard"))[2] for id in report.ids])
        theirs = [report.scores[:, report.names.index(rival), -len(CUTOFFS) :] for rival in RIVALS]
        tests = paired_differences((ours[:, 1], own[:, 1]) for own in theirs)
        rows = [["unsupervised", *ours.mean(axis=0), None, None]]
        for rival, own, test in zip(RIVALS, theirs, tests, strict=True):
            gain = with_interval(test.mean, test.low, test.high, signed=True)
            rows.append([rival, *own.mean(axis=0), gain, p_value(test.p)])
        header = [report.caption, *(f"F1@{k}" for k in CUTOFFS), "The recipe's gain at 10", "p, corrected"]
        print(markdown_table(header, rows))


if __name__ == "__main__":
    main()
