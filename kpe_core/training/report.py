"""How an adapted model was trained and how it fared, kept in its folder."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import NamedTuple

from kpe_core.errors import KpeError
from kpe_core.evaluation.statistics import Difference, p_value
from kpe_core.storage.files import write_atomically
from kpe_core.storage.versions import check_version

FORMAT_VERSION = 1
_FILE = "report.json"
_SIGNIFICANT = 0.05


class Point(NamedTuple):
    """A step of a run. `f1` is the validation F1@5, if the step ended with a validation."""

    step: int
    steps: int
    loss: float | None
    f1: float | None


@dataclass(frozen=True, kw_only=True)
class TrainingReport:
    """A run from the model called `start` on `corpus`. It is `unchanged` if no step beat the start in validation.

    Once it is finished, `before` and `after` are F1 by cutoff on the `held_out` documents, and `gain` is that at 5.
    """

    start: str
    corpus: str
    history: Sequence[Point] = ()
    held_out: int = 0
    before: Mapping[str, float] = field(default_factory=dict)
    after: Mapping[str, float] = field(default_factory=dict)
    gain: Difference | None = None
    unchanged: bool = False

    def verdict(self, name: str) -> str:
        """What the held-out documents show of the model `name`.

        A bootstrap interval over a few documents is too narrow, so the permutation test must agree with it. One that
        the test contradicts is left out.
        """
        if not (gain := self.gain):
            return ""
        if self.unchanged:
            return f"Training never beat {self.start} on the validation documents, so {name} ranks as that does."
        excludes_zero, significant = gain.low > 0 or gain.high < 0, gain.p < _SIGNIFICANT
        if significant and excludes_zero:
            verdict = f"{name} is {'better' if gain.low > 0 else 'worse'} than {self.start} here."
        else:
            verdict = "These documents are too few to tell the two apart."
        # With fewer than six documents, even a gain on each of them has p above 0.05.
        trusted = self.held_out > 5 and (significant or not excludes_zero)
        spread = f"95% interval {gain.low:+z.1f} to {gain.high:+z.1f}, " if trusted else ""
        p = p_value(gain.p)
        return (
            f"{verdict} F1@5 changed by {gain.mean:+z.1f} points ({spread}p {'' if '<' in p else '= '}{p}; "
            f"{self.held_out:,} document{'s' * (self.held_out > 1)}, present protocol)."
        )

    def save(self, folder: Path) -> None:
        """Write it beside the model's weights."""
        write_atomically(folder / _FILE, json.dumps({"format_version": FORMAT_VERSION, **asdict(self)}))

    @classmethod
    def load(cls, folder: Path) -> "TrainingReport | None":
        """The report of the model in `folder`; None if it has none, as after ``kpe train`` or version 0.1."""
        if not (path := folder / _FILE).is_file():
            return None
        try:
            fields = json.loads(path.read_bytes())
            check_version(fields.pop("format_version"), FORMAT_VERSION, path)
            history, gain = [Point(*point) for point in fields["history"]], fields["gain"]
            return cls(**fields | {"history": history, "gain": gain and Difference(**gain)})
        except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
            raise KpeError(f"{path} is damaged. The model itself does not need it, so you may delete it.") from error
