"""A trained model whose scores a smaller one learns from, beside the labels."""

from dataclasses import replace

import torch

from kpe_core.errors import KpeError
from kpe_core.rankers.hypermatch.architecture import Architecture
from kpe_core.rankers.hypermatch.checkpoint import Checkpoint
from kpe_core.rankers.hypermatch.ranker import HyperMatch
from kpe_core.training.examples import Example
from kpe_core.training.losses import phrase_scores


class Teacher:
    """It is given its student's cues, since its own prior may have counted the very labels."""

    def __init__(self, checkpoint: Checkpoint, student: Architecture, device: str | None) -> None:
        self._own = checkpoint.architecture
        if any(getattr(self._own, name) != getattr(student, name) for name in ("pipeline", "longest", "cues")):
            raise KpeError("The teacher has other candidates or cues than the student. Use the preset that it had.")
        self._ranker = HyperMatch(checkpoint, device=device)

    def teach(self, example: Example) -> Example:
        """The same example, with the teacher's logit for each phrase."""
        candidates = example.candidates
        windows = self._ranker.encoder.windows(candidates.words)
        scores = torch.from_numpy(self._ranker.score(windows, candidates, example.cues).scores).float()
        best = phrase_scores(scores, torch.from_numpy(candidates.phrases), len(candidates.keys))
        return replace(example, taught=best * self._own.logit_scale)
