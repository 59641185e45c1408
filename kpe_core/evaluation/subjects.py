"""Scoring an indexer on documents whose subjects are known."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from kpe_core.documents.document import Document
from kpe_core.documents.reading import Problem
from kpe_core.errors import KpeError
from kpe_core.evaluation.generation import GeneratedLists
from kpe_core.evaluation.protocols import LISTED, Gold
from kpe_core.notices import warn
from kpe_core.progress import Progress, silent
from kpe_core.subjects.assignment import Assigner, assign_to_all
from kpe_core.subjects.request import SubjectRequest
from kpe_core.subjects.result import Assignment
from kpe_core.subjects.suggester import Suggester

_BINS = 10


@dataclass(frozen=True)
class SubjectPrediction:
    """A labelled document with its best subjects, and the terms of the `usual` list among them."""

    document: Document
    subjects: Assignment
    usual: Sequence[str]

    @property
    def lists(self) -> GeneratedLists:
        """The terms alone."""
        return GeneratedLists(self.document, [subject.term for subject in self.subjects], self.usual)


def predict_subjects(
    assigner: Assigner, documents: Sequence[Document], progress: Progress = silent
) -> list[SubjectPrediction]:
    """For each document, with its labels in the vocabulary's terms. The indexer's own examples are left out."""
    if not isinstance(assigner, Suggester):
        from kpe_core.subjects.labels import with_subject_labels

        documents = with_subject_labels(documents, assigner.vocabulary, keep_unknown=True)
        unseen = [document for document in documents if not assigner.has_example(document)]
        if not unseen:
            raise KpeError("The indexer has learned from all of these documents. Score it on others.")
        if seen := len(documents) - len(unseen):
            warn(f"Documents left out, since the indexer has learned from them: {seen:,}.")
        documents = unseen
    predictions = []
    for outcome in assign_to_all(assigner, SubjectRequest(top=LISTED), documents, progress):
        assert not isinstance(outcome, Problem)
        document, subjects = outcome
        usual = assigner.usual_list(document, subjects)
        predictions.append(SubjectPrediction(document, subjects, [subject.term for subject in usual]))
    return predictions


def calibration_error(predictions: Sequence[SubjectPrediction]) -> float:
    """Of the top ten, in ten equal bins: the mean gap between a bin's confidence and its share that is right."""
    gaps, count = np.zeros(_BINS), 0
    for prediction in predictions:
        gold = Gold.of(prediction.document, "standard")
        for subject in prediction.subjects[:10] if gold.keys else ():
            is_right = gold.key(subject.term) in gold.keys
            gaps[min(int(subject.confidence * _BINS), _BINS - 1)] += subject.confidence - is_right
            count += 1
    return round(float(np.abs(gaps).sum() / max(1, count)), 3)


def usual_f1(predictions: Sequence[SubjectPrediction]) -> float:
    """The documents' mean F1 of the usual list, in percent: what an indexer's report expects."""
    golds = ((Gold.of(prediction.document, "standard"), prediction.usual) for prediction in predictions)
    return round(float(np.mean([gold.score(usual, [LISTED])[2, 0] for gold, usual in golds if gold.keys])), 2)
