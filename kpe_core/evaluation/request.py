"""The use case of evaluation, under ``kpe evaluate``, ``kpe benchmark`` and the Benchmarks page."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path

from kpe_core.documents.document import Document
from kpe_core.documents.duplicates.decisions import NO_DECISIONS, DuplicateDecisions
from kpe_core.documents.duplicates.merging import MergedCollection, merge_duplicates
from kpe_core.documents.predictions import PhrasesById, read_predictions
from kpe_core.documents.readers.files import File
from kpe_core.errors import KpeError
from kpe_core.evaluation.predictions import CorpusPredictions, Prediction, predict
from kpe_core.extraction.request import ExtractionRequest
from kpe_core.notices import collecting, warn
from kpe_core.progress import Progress, silent
from kpe_core.rankers import methods
from kpe_core.rankers.by_language import cautions
from kpe_core.rankers.ranking import Style
from kpe_core.rankers.selection import Selection
from kpe_core.text.detection import language_of, with_languages

USUAL_METHODS = (methods.DEFAULT, "tfidf", "positionrank")


@dataclass(frozen=True, kw_only=True)
class EvaluationRequest:
    """The systems to score: some `methods`, and `files` of predictions that were made elsewhere.

    `limit` takes the first documents of the corpus. With `first_window`, a method reads only what one pass of its
    encoder does. Copies of one work are merged unless `keep_duplicates` is set, as it is for a published corpus.
    """

    methods: tuple[ExtractionRequest, ...] = ()
    files: tuple[File, ...] = ()
    limit: int | None = None
    first_window: bool = False
    keep_duplicates: bool = False
    decisions: DuplicateDecisions = NO_DECISIONS

    def __post_init__(self) -> None:
        if not self.methods and not self.files:
            raise KpeError("There is nothing to score. Choose a method, or give a file of predictions.")
        if self.limit is not None and self.limit < 1:
            raise KpeError(f"`limit=` is {self.limit}. Ask for at least 1 document.")

    def system_names(self, documents: Sequence[Document]) -> list[str]:
        """What the tables call the methods and then the files. A name that is taken gets a number."""
        labels = []
        for request in self.methods:
            label, style = methods.label_for(request.method, documents), request.selection.style
            labels.append(label if style == Selection.style else f"{label}, {style}")
        return _numbered([*labels, *(Path(file.name).name for file in self.files)])


def styled_request(method: str, style: Style) -> ExtractionRequest:
    """One of several methods to compare. A method that has only one style keeps it, as its name in the tables says."""
    selection = Selection(style=style) if style in methods.styles_of(method) else Selection()
    return ExtractionRequest(method=method, selection=selection)


def evaluate_systems(
    request: EvaluationRequest, corpus: str, documents: Sequence[Document], *, progress: Progress = silent
) -> CorpusPredictions:
    """Each system's predictions, on the labelled documents that all the files cover. `Comparison` scores them."""
    with collecting() as notices:
        files = [read_predictions(file, documents) for file in request.files]  # A file without ids covers them all.
        chosen = documents[: request.limit]
        if not request.keep_duplicates:
            merged = merge_duplicates(chosen, request.decisions)
            chosen, files = merged.documents, [_by_work(file, merged) for file in files]
        chosen = list(with_languages(chosen))
        covered = [document for document in chosen if all(document.id in file for file in files)]
        if not any(document.keyphrases for document in chosen):
            raise KpeError(f"No document of {corpus} has keyphrases. Give a corpus with a keyphrases column.")
        if not any(document.keyphrases for document in covered):
            raise KpeError(f"The predictions cover none of the chosen documents of {corpus}. Choose more documents.")
        for method, language in product(request.methods, dict.fromkeys(map(language_of, covered))):
            for caution in cautions(method.method, language, method.encoder):
                warn(caution)
        systems = [
            predict(method, covered, first_window=request.first_window, progress=progress) for method in request.methods
        ]
        systems += [{document.id: Prediction(phrases=file[document.id]) for document in covered} for file in files]
    named = dict(zip(request.system_names(covered), systems, strict=True))
    return CorpusPredictions(corpus, covered, named, uncovered=len(chosen) - len(covered), notices=tuple(notices))


def _by_work(file: PhrasesById, merged: MergedCollection) -> PhrasesById:
    """A work's predictions are those of the first of its records that the file has."""
    predictions = {}
    for document in merged.documents:
        if ids := [id for id in merged.ids_of(document.id) if id in file]:
            predictions[document.id] = file[ids[0]]
    return predictions


def _numbered(labels: Iterable[str]) -> list[str]:
    names: list[str] = []
    for label in labels:
        name, number = label, 1
        while name in names:
            number += 1
            name = f"{label} ({number})"
        names.append(name)
    return names
