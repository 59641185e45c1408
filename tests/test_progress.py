import io
import sys
from functools import partial

from kpe_core import progress


class Terminal(io.StringIO):
    def isatty(self):
        return True


def test_a_terminal_sees_each_stage_counted_from_its_start(monkeypatch):
    bars = []

    def eager(make, **options):
        bars.append(make(**options | {"delay": 0, "mininterval": 0, "miniters": 1}))
        return bars[-1]

    monkeypatch.setattr(sys, "stderr", Terminal())
    monkeypatch.setattr(progress, "tqdm", partial(eager, progress.tqdm))
    with progress.progress_bar() as show:
        assert list(progress.counted("abc", show, "Reading")) == ["a", "b", "c"]
        show(1, 7, "Scoring")
    lines = sys.stderr.getvalue().split("\r")
    assert any("Reading" in line and "3/3" in line for line in lines)
    assert any("Scoring" in line and "1/7" in line for line in lines)
