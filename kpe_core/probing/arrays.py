"""A run as NumPy arrays, for analyses of the user's own."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from kpe_core.documents.document import Document
from kpe_core.errors import KpeError
from kpe_core.probing import saved
from kpe_core.probing.distance_report import DistanceReport
from kpe_core.probing.drill import model_of
from kpe_core.probing.heads import Heads
from kpe_core.probing.passes import EncodedCorpus
from kpe_core.probing.report import COLUMNS, SweepReport
from kpe_core.probing.states import StateCache
from kpe_core.probing.view import Mixed
from kpe_core.progress import Progress, silent

MOST_BYTES = 4e9


def arrays_of(
    report: SweepReport, documents: Sequence[Document], *, device: str | None = None, progress: Progress = silent
) -> dict[str, NDArray[Any]]:
    """The scores under the report's protocol and transform, and every candidate's untransformed vector by layer."""
    labelled = saved.labelled(documents)
    scored = [labelled[index] for index in report.run.scored(report.protocol)]
    encoder = model_of(report.run, device=device)
    corpus = EncodedCorpus(scored, encoder, report.run.header.settings.first_window, StateCache(encoder), progress)
    candidates = [reading.candidates for reading in corpus.readings]
    bounds = np.cumsum([0, *map(len, candidates)])
    shape = (int(bounds[-1]), encoder.layers + 1, encoder.width)
    if 4 * np.prod(shape) > MOST_BYTES:
        raise KpeError(
            f"The phrases' vectors would take {4 * np.prod(shape) / 1e9:.1f} GB; the limit is {MOST_BYTES / 1e9:g}. "
            "Sweep fewer documents, with a limit, or only their first windows."
        )
    vectors = np.empty(shape, dtype=np.float32)
    for index, states in corpus.states("Gathering the vectors"):
        phrases = Mixed(corpus.readings[index], states, torch.eye(shape[1])).phrases
        vectors[bounds[index] : bounds[index + 1]] = phrases.transpose(0, 1).numpy()
    return {
        "ids": np.array(report.ids),
        "scorers": np.array(report.scorers),
        "rows": np.array(report.names),
        "measures": np.array(COLUMNS),
        "scores": np.stack([scorer.scores for scorer in report.each()], axis=1),
        **({} if report.run.heads is None else {"head_scores": Heads(report).scores}),
        **({"distance_scores": DistanceReport(report).scores} if report.run.distance else {}),
        "phrases": np.array([each.text(index) for each in candidates for index in range(len(each))], dtype=str),
        "phrase_documents": np.repeat(np.arange(len(candidates)), np.diff(bounds)),
        "phrase_gold": np.concatenate([judge.right[0] for judge in corpus.judges]),
        "phrase_vectors": vectors,
    }
