"""Run a method over a corpus and keep what every protocol and analysis needs."""

import json
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from itertools import product
from typing import Any

from kpe_core.documents.document import Document
from kpe_core.errors import KpeError
from kpe_core.evaluation.protocols import Gold, Protocol, predictions_of
from kpe_core.notices import warn
from kpe_core.progress import Progress, counted, silent
from kpe_core.rankers import methods
from kpe_core.rankers.by_language import cautions
from kpe_core.rankers.hypermatch.diagnostics import by_distance_alone, rim_share
from kpe_core.rankers.hypermatch.ranker import BallRanking
from kpe_core.rankers.ranking import Ranker, Ranking
from kpe_core.rankers.selection import Selection, choose
from kpe_core.storage.cache import Cache
from kpe_core.storage.digests import digest
from kpe_core.text.detection import language_of, with_languages
from kpe_core.text.words import words_of

Load = Callable[[str], Ranker]
_CACHE_GB = 0.5
_WARM_UP = Document(text="A first document loads the tagger, which is no part of the time per document.")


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
class Outputs:
    """What each of some `systems` predicts for the `documents` of a corpus, by the system's name and then by id.

    `uncovered` documents were left out because a predictions file lacks them.
    """

    corpus: str
    documents: Sequence[Document]
    systems: Mapping[str, Mapping[str, Prediction]]
    uncovered: int = 0

    def to_json(self) -> dict[str, Any]:
        """All that a comparison reads, the documents too."""
        systems = {name: {id: asdict(own) for id, own in each.items()} for name, each in self.systems.items()}
        documents = [document.to_json() for document in self.documents]
        return {"corpus": self.corpus, "documents": documents, "systems": systems, "uncovered": self.uncovered}

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "Outputs":
        """The inverse of `to_json`."""
        systems = {
            name: {id: Prediction(**own) for id, own in each.items()} for name, each in stored["systems"].items()
        }
        return cls(stored["corpus"], list(map(Document.from_json, stored["documents"])), systems, stored["uncovered"])


def collect(
    corpus: str,
    documents: Sequence[Document],
    chosen: Sequence[str],
    files: Sequence[tuple[str, Mapping[str, Sequence[str]]]] = (),
    *,
    load: Load = methods.load_ranker,
    progress: Progress = silent,
) -> Outputs:
    """The predictions of the `chosen` methods and of named `files`, on the documents that all the files cover."""
    covered = [document for document in with_languages(documents) if all(document.id in given for _, given in files)]
    if not any(document.keyphrases for document in documents):
        raise KpeError(f"No document of {corpus} has keyphrases. Give a corpus with a keyphrases column.")
    if not any(document.keyphrases for document in covered):
        raise KpeError(f"The predictions cover none of the chosen documents of {corpus}. Choose more documents.")
    distinct = list(dict.fromkeys(chosen))
    for method, language in product(distinct, dict.fromkeys(map(language_of, covered))):
        for caution in cautions(method, language):
            warn(caution)
    systems = [predict(method, covered, load=load, progress=progress) for method in distinct]
    systems += [{item.id: Prediction(phrases=given[item.id]) for item in covered} for _, given in files]
    names = system_names([*map(methods.label, distinct), *(name for name, _ in files)])
    return Outputs(corpus, covered, dict(zip(names, systems, strict=True)), len(documents) - len(covered))


def system_names(labels: Iterable[str]) -> list[str]:
    """`labels`, with a number after any that is taken."""
    names: list[str] = []
    for label in labels:
        tries = (label, *(f"{label} ({number + 2})" for number in range(len(names))))
        names.append(next(name for name in tries if name not in names))
    return names


def predict(
    method: str, documents: Sequence[Document], *, load: Load = methods.load_ranker, progress: Progress = silent
) -> dict[str, Prediction]:
    """A method's prediction for each labelled document. The method is loaded only if the cache lacks one."""
    labelled = [document for document in documents if document.keyphrases]
    predictions = {}
    ranker = None
    cache = Cache("predictions", methods.fingerprint(method), gigabytes=_CACHE_GB)
    for document in counted(labelled, progress, methods.label(method)):
        key = digest([document.full_text, document.tagged, document.keyphrases, language_of(document).code])
        if record := cache.get(key):
            predictions[document.id] = Prediction(**json.loads(record))
            continue
        if ranker is None:
            ranker = load(method)
            Gold.of(_WARM_UP, "present").key(" ".join(predictions_of(ranker.rank(words_of(_WARM_UP)), "standard")))
        try:
            predictions[document.id] = _predict(ranker, document, lists_all=not methods.find(method).package)
        except KpeError as error:
            raise KpeError(f"{methods.label(method)} cannot rank the document {document.id!r}. {error}") from error
        cache.put(key, json.dumps(asdict(predictions[document.id])).encode())
    return predictions


def _predict(ranker: Ranker, document: Document, *, lists_all: bool) -> Prediction:
    """The time runs from the text to the list, splitting and tagging included."""
    start, cpu_start = time.perf_counter(), time.process_time()
    ranking = ranker.rank(words_of(document))
    phrases = predictions_of(ranking, "standard")
    seconds, cpu_seconds = time.perf_counter() - start, time.process_time() - cpu_start
    gold = Gold.of(document, "standard")
    candidates = set(map(ranking.candidates.text, range(len(ranking.candidates))))
    by_distance, on_rim = _geometry(ranking)
    return Prediction(
        phrases=phrases,
        repeats=predictions_of(ranking, "jointgl") if ranking.lists_repeats else None,
        reachable=sorted(gold.keys.intersection(map(gold.key, candidates))) if lists_all else None,
        seconds=seconds,
        cpu_seconds=cpu_seconds,
        by_distance=by_distance,
        on_rim=on_rim,
        confidences=ranking.confidence(choose(ranking, Selection())).tolist() if ranking.confidence else None,
    )


def _geometry(ranking: Ranking) -> tuple[list[str] | None, float | None]:
    if not isinstance(ranking, BallRanking):
        return None, None
    return predictions_of(by_distance_alone(ranking), "standard"), rim_share(ranking)
