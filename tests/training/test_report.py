import json
from pathlib import Path

import numpy as np
import pytest

from kpe_core import KpeError
from kpe_core.evaluation.statistics import paired_difference
from kpe_core.training.report import TrainingReport

FIRST = Path(__file__).parents[1] / "formats" / "training-report-1"


@pytest.mark.parametrize(
    ("gains", "said"),
    [
        ([10, 15, 20], "too few to tell"),
        ([-10, -15, -20, -20, -30], "too few to tell"),
        ([0] * 26 + [20] * 4, "too few to tell"),
        ([10, -10] * 4, "too few to tell"),
        ([10, 15, 20] * 4, "New is better than Old"),
        ([-10, -15, -20] * 4, "New is worse than Old"),
    ],
)
def test_a_verdict_needs_both_the_interval_and_the_test(gains, said):
    gain = paired_difference(np.array(gains, dtype=float), np.zeros(len(gains)))
    verdict = TrainingReport(start="Old", corpus="", held_out=len(gains), gain=gain).verdict("New")
    assert said in verdict
    assert ("95% interval" in verdict) == (len(gains) in (8, 12))


def test_the_first_format_opens_and_a_later_or_damaged_one_is_refused(tmp_path):
    report = TrainingReport.load(FIRST)
    assert (report.start, report.corpus, report.history[0].loss) == ("HyperMatch small", "papers (1).json", None)
    assert (report.held_out, report.after["5"], report.gain.mean, report.unchanged) == (2, 37.5, 0, True)
    for content, message in ((json.dumps({"format_version": 2}), "newer"), ("[", "damaged")):
        (tmp_path / "report.json").write_text(content)
        with pytest.raises(KpeError, match=message):
            TrainingReport.load(tmp_path)
