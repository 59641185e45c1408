"""How an adapted model was trained and how it fared, kept in its folder."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from kpe_core.documents.document import Document
from kpe_core.errors import KpeError
from kpe_core.evaluation.protocols import Evaluation, predictions_of
from kpe_core.evaluation.run import evaluate
from kpe_core.evaluation.statistics import Difference, p_value, paired_difference
from kpe_core.progress import Progress
from kpe_core.rankers import methods
from kpe_core.storage.files import write_atomically
from kpe_core.storage.versions import check_version
from kpe_core.text.words import words_of

FORMAT_VERSION = 1
_FILE = "report.json"
_SIGNIFICANT = 0.05


class TrainingStep(NamedTuple):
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
    history: Sequence[TrainingStep] = ()
    held_out: int = 0
    before: Mapping[str, float] = field(default_factory=dict)
    after: Mapping[str, float] = field(default_factory=dict)
    gain: Difference | None = None
    unchanged: bool = False

    def compared(self, start: str, trained: str, held_out: Sequence[Document], progress: Progress) -> "TrainingReport":
        """The finished report, with the scores of the two methods."""
        progress(0, 0, "Comparing on the held-out documents")
        before = _scores(start, held_out)
        after = before if self.unchanged else _scores(trained, held_out)
        gain = paired_difference(after.scores[:, 2, 0], before.scores[:, 2, 0])
        return replace(
            self, held_out=len(after.ids), before=before.summary()["f1"], after=after.summary()["f1"], gain=gain
        )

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
        documents = "1 document" if self.held_out == 1 else f"{self.held_out:,} documents"
        return (
            f"{verdict} F1@5 changed by {gain.mean:+z.1f} points ({spread}p {'' if '<' in p else '= '}{p}; "
            f"{documents}, present protocol)."
        )

    def save(self, folder: Path) -> None:
        """Write it beside the model's weights."""
        write_atomically(folder / _FILE, json.dumps({"format_version": FORMAT_VERSION, **asdict(self)}))

    @classmethod
    def load(cls, folder: Path) -> "TrainingReport | None":
        """The report of the model in `folder`; None if it has none."""
        if not (path := folder / _FILE).is_file():
            return None
        try:
            fields = json.loads(path.read_bytes())
            check_version(fields.pop("format_version"), FORMAT_VERSION, path)
            history, gain = [TrainingStep(*step) for step in fields["history"]], fields["gain"]
            return cls(**fields | {"history": history, "gain": gain and Difference(**gain)})
        except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
            raise KpeError(f"{path} is damaged. The model itself does not need it, so you may delete it.") from error


def _scores(method: str, documents: Sequence[Document]) -> Evaluation:
    ranker = methods.load_ranker(method)
    return evaluate(documents, lambda document: predictions_of(ranker.rank(words_of(document)), "present"), "present")
