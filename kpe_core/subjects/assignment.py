"""The use case of assigning subjects. Each document is indexed alone, so no neighbour changes its subjects."""

import os
from collections.abc import Iterable, Iterator, Sequence, Sized
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from kpe_core.corpus.runner import CorpusTask, run_corpus
from kpe_core.documents.document import Document
from kpe_core.documents.readers.files import File
from kpe_core.documents.reading import Item, Problem
from kpe_core.errors import KpeError
from kpe_core.notices import Notice, collecting
from kpe_core.progress import Progress, silent
from kpe_core.subjects.request import SubjectRequest
from kpe_core.subjects.result import Assignment
from kpe_core.subjects.suggester import Suggester
from kpe_core.text.detection import with_languages
from kpe_core.text.language import ENGLISH
from kpe_core.text.words import words_of

if TYPE_CHECKING:  # A vocabulary needs PyTorch, which suggestions do without.
    from kpe_core.subjects.model import SubjectModel

Assigner: TypeAlias = "SubjectModel | Suggester"


def prepare_assigner(
    vocabulary: File | str | os.PathLike[str] | None = None,
    examples: Sequence[Document] | None = None,
    *,
    saved: str | os.PathLike[str] | None = None,
    progress: Progress = silent,
) -> Assigner:
    """What assigns subjects: from a vocabulary, from examples, from both, from a `saved` indexer, or from nothing."""
    if vocabulary is None and examples is None and saved is None:
        return Suggester()
    from kpe_core.subjects.learning import learn
    from kpe_core.subjects.model import SubjectModel
    from kpe_core.subjects.saved import open_indexer
    from kpe_core.terms.vocabulary.vocabulary import load_vocabulary

    if saved is not None:
        if vocabulary is not None or examples is not None:
            raise KpeError("A saved indexer already has its vocabulary and examples. Leave those out.")
        try:
            model = open_indexer(Path(saved).read_bytes(), saved)
        except OSError as error:
            raise KpeError(f"Cannot read {saved}: {error.strerror}. Check the path and its permissions.") from error
    else:
        terms = None if vocabulary is None else load_vocabulary(vocabulary, progress=progress)
        if examples is not None:
            return learn(examples, terms, progress)
        assert terms is not None
        model = SubjectModel(terms)
    model.space(model.encoder_for(ENGLISH), progress)
    return model


def assign_subjects(assigner: Assigner, request: SubjectRequest, document: Document) -> Assignment:
    """The subjects of one document. Raises KpeError if it is refused."""
    document = request.applied_to(document)
    words = words_of(document)
    notices = list(map(Notice, document.warnings))
    if not any(words.in_phrase):
        notices.append(Notice("The text is empty. Give a document of a sentence or more."))
        return Assignment((), assigner.suggests, tuple(notices))
    with collecting() as collected:
        subjects = assigner.subjects(document, words, request)
    return Assignment(tuple(subjects), assigner.suggests, (*notices, *collected))


def assign_to_all(
    assigner: Assigner, request: SubjectRequest, items: Iterable[Item], progress: Progress = silent
) -> Iterator[tuple[Document, Assignment] | Problem]:
    """Each document with its subjects, lazily and in order. The models' work is cached, so a stopped run resumes.

    A document that is refused gets no subjects, and the reason as a warning. A reader's problem stays one.
    """
    total = len(items) if isinstance(items, Sized) else 0
    task = CorpusTask(load=lambda: partial(assign_subjects, assigner, request), on_threads=True)
    prepared = with_languages(request.applied_to(item) if isinstance(item, Document) else item for item in items)
    for item, outcome in run_corpus(task, prepared, progress=lambda done, _, __: progress(done, total, "")):
        if isinstance(item, Problem):
            yield item
        elif isinstance(outcome, Problem):
            yield item, Assignment((), assigner.suggests, (Notice(outcome.message),))
        else:
            yield item, outcome
