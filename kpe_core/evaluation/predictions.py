"""Run a method over a corpus and keep what every protocol and analysis needs."""

import json
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from typing import Any

from kpe_core.corpus.runner import CorpusTask, run_corpus, text_key
from kpe_core.documents.document import Document
from kpe_core.documents.reading import Problem
from kpe_core.encoders import hub
from kpe_core.errors import KpeError
from kpe_core.evaluation.protocols import Gold, Protocol, predictions_of
from kpe_core.extraction.request import ExtractionRequest
from kpe_core.notices import Notice
from kpe_core.progress import Progress, silent
from kpe_core.rankers import methods
from kpe_core.rankers.hypermatch.diagnostics import by_distance_alone, rim_share
from kpe_core.rankers.hypermatch.ranker import BallRanking
from kpe_core.rankers.ranking import Ranker, Ranking
from kpe_core.rankers.selection import choose
from kpe_core.storage.cache import Cache
from kpe_core.storage.digests import digest
from kpe_core.text.detection import language_of
from kpe_core.text.words import words_of

_CACHE_GB = 0.5
_WARM_UP = 100  # Characters. A first text loads the models, which is no part of the time per document.


@dataclass(frozen=True, kw_only=True)
class Prediction:
    """A system's `phrases` for a document, best first. Of a predictions file, nothing else is known.

    `repeats` is the list that the ``jointgl`` protocol reads, and `reachable` the gold keys that are candidates.
    A model in the ball also gives its list `by_distance` alone, and the share of its top phrases `on_rim`;
    a calibrated one gives the `confidences` of its top ten.
    """

    phrases: Sequence[str]
    repeats: Sequence[str] | None = None
    reachable: Sequence[str] | None = None
    seconds: float | None = None
    cpu_seconds: float | None = None
    by_distance: Sequence[str] | None = None
    on_rim: float | None = None
    confidences: Sequence[float] | None = None

    def under(self, protocol: Protocol) -> Sequence[str]:
        """The list that `protocol` scores."""
        return self.repeats if protocol == "jointgl" and self.repeats is not None else self.phrases


@dataclass(frozen=True, eq=False)
class CorpusPredictions:
    """What each of some `systems` predicts for the `documents` of a corpus, by the system's name and then by id.

    `uncovered` documents were left out because a predictions file lacks them.
    """

    corpus: str
    documents: Sequence[Document]
    systems: Mapping[str, Mapping[str, Prediction]]
    uncovered: int = 0
    notices: tuple[Notice, ...] = ()

    def to_json(self) -> dict[str, Any]:
        """All that a comparison reads, the documents too."""
        systems = {
            name: {id: asdict(predicted) for id, predicted in system.items()} for name, system in self.systems.items()
        }
        documents = [document.to_json() for document in self.documents]
        return {"corpus": self.corpus, "documents": documents, "systems": systems, "uncovered": self.uncovered}

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "CorpusPredictions":
        """The inverse of `to_json`."""
        systems = {
            name: {id: Prediction(**fields) for id, fields in system.items()}
            for name, system in stored["systems"].items()
        }
        return cls(stored["corpus"], list(map(Document.from_json, stored["documents"])), systems, stored["uncovered"])


def predict(
    request: ExtractionRequest,
    documents: Sequence[Document],
    *,
    first_window: bool = False,
    progress: Progress = silent,
) -> dict[str, Prediction]:
    """A method's prediction for each labelled document. The method is loaded only if the cache lacks one."""
    label = methods.label(request.method)
    for model in methods.for_documents(request.method, documents):
        if encoder := (request.encoder, None) if request.encoder else methods.encoder_of(model):
            hub.fetch(*encoder, progress=progress)

    def load() -> Callable[[Document], Prediction]:
        work = partial(_predict, request, request.ranker(), first_window)
        work(replace(documents[0], text=documents[0].text[:_WARM_UP], tagged=None))
        return work

    task = CorpusTask(
        load=load,
        stage=label,
        key=lambda document: digest([text_key(document), document.keyphrases, language_of(document).code]),
        encode=lambda prediction: json.dumps(asdict(prediction)).encode(),
        decode=lambda content: Prediction(**json.loads(content)),
    )
    cache = Cache("predictions", request.recipe(), first_window, gigabytes=_CACHE_GB)
    labelled = [document for document in documents if document.keyphrases]
    predictions = {}
    for document, prediction in run_corpus(task, labelled, store=cache, progress=progress):
        if isinstance(prediction, Problem):
            raise KpeError(f"{label} cannot rank the document {document.id!r}. {prediction.message}")
        predictions[document.id] = prediction
    return predictions


def _predict(request: ExtractionRequest, ranker: Ranker, first_window: bool, document: Document) -> Prediction:
    """The time runs from the text to the list, splitting and tagging included."""
    start, cpu_start = time.perf_counter(), time.process_time()
    ranking = ranker.rank(words_of(document), first_window=first_window).in_style(request.selection.style)
    phrases = predictions_of(ranking, "standard")
    seconds, cpu_seconds = time.perf_counter() - start, time.process_time() - cpu_start
    gold = Gold.of(document, "standard")
    candidates = set(map(ranking.candidates.text, range(len(ranking.candidates))))
    lists_all = not methods.find(request.method).package  # Another package gives only its best phrases.
    by_distance, on_rim = _geometry(ranking)
    return Prediction(
        phrases=phrases,
        repeats=predictions_of(ranking, "jointgl") if ranking.lists_repeats else None,
        reachable=sorted(gold.keys.intersection(map(gold.key, candidates))) if lists_all else None,
        seconds=seconds,
        cpu_seconds=cpu_seconds,
        by_distance=by_distance,
        on_rim=on_rim,
        confidences=ranking.confidence(choose(ranking, request.selection)).tolist() if ranking.confidence else None,
    )


def _geometry(ranking: Ranking) -> tuple[list[str] | None, float | None]:
    if not isinstance(ranking, BallRanking):
        return None, None
    return predictions_of(by_distance_alone(ranking), "standard"), rim_share(ranking)
