"""A visitor's indexers, and what they have said of subjects. An indexer is kept as the result of a job."""

import base64
import io
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from typing import TYPE_CHECKING, cast

from kpe_core.documents.document import Document
from kpe_core.documents.readers.files import File
from kpe_core.errors import KpeError
from kpe_core.extraction.corrections import Choice, Corrections
from kpe_core.extraction.record import SubjectRecord
from kpe_core.storage.digests import digest
from kpe_core.subjects.assignment import Assigner, prepare_assigner
from kpe_core.subjects.request import without_index_terms
from kpe_core.subjects.suggester import Suggester
from kpe_core.workspace import library
from kpe_core.workspace.collections import CorpusChoice
from kpe_core.workspace.job_queue import Job
from kpe_core.workspace.labels import key_of
from kpe_core.workspace.results import StoredResult, find
from kpe_core.workspace.store import Shelf, Workspace

if TYPE_CHECKING:
    from kpe_core.subjects.model import SubjectModel

_SUGGESTER = Suggester()


def keep_upload(job: Job, file: str, name: str) -> None:
    """Make an indexer of one of the workspace's files: a vocabulary, or an indexer that was saved."""
    from kpe_core.subjects.saved import is_indexer, open_indexer

    content = job.workspace.file(file)
    if is_indexer(content):
        model = open_indexer(content, name)
    else:
        model = cast("SubjectModel", prepare_assigner(File(name, lambda: io.BytesIO(content)), progress=job.report))
    _keep(job, model, name, family=file[:12])


def keep_learned(
    job: Job, name: str, base: StoredResult | None, examples: Sequence[Document], texts: Iterable[Document]
) -> None:
    """Learn from `examples`, with the vocabulary of any `base`, and from what was corrected among `texts` under it."""
    from kpe_core.subjects.labels import with_subject_labels
    from kpe_core.subjects.learning import learn

    keeps_terms = base is not None and base.value["has_vocabulary"]
    vocabulary = cast("SubjectModel", assigner_of(base)).vocabulary if keeps_terms else None
    corrected = _corrected(job.workspace, base, texts) if base else {}
    labelled = with_subject_labels(examples, vocabulary) if examples else []
    documents = [*(example for example in labelled if key_of(example) not in corrected), *corrected.values()]
    if not documents:
        raise KpeError("No corrected text in the workspace has a subject left. Accept or add one, and try again.")
    model = learn(without_index_terms(documents), vocabulary, job.report)
    _keep(job, model, name, family=family_of(base) if base else job.id, has_vocabulary=keeps_terms)


def _keep(job: Job, model: "SubjectModel", name: str, *, family: str, has_vocabulary: bool = True) -> None:
    from kpe_core.subjects.saved import indexer_bytes

    terms = f"Terms: {len(model.vocabulary.index.terms):,}, with no examples."
    value = {
        "indexer": base64.b64encode(indexer_bytes(model)).decode(),
        "summary": str(model.learned.report) if model.learned else terms,
        "has_examples": model.learned is not None,
        "has_vocabulary": has_vocabulary,
        "family": family,
    }
    job.keep(value, name)


def indexer_called(workspace: Workspace, id: str | None) -> StoredResult | None:
    """The indexer that a job's arguments name, if they name one."""
    indexer = find(workspace, id) if id else None
    if id and not indexer:
        raise KpeError("This indexer has been deleted. Choose another.")
    return indexer


def saved_file(indexer: StoredResult) -> bytes:
    """What ``kpe subjects --indexer`` opens."""
    return base64.b64decode(indexer.value["indexer"])


def assigner_of(indexer: StoredResult | None) -> Assigner:
    """The loaded indexer; for None, what suggests common keywords."""
    return _loaded(indexer.workspace, indexer.id, indexer.made) if indexer else _SUGGESTER


@lru_cache(maxsize=2)
def _loaded(workspace: Workspace, id: str, made: float) -> "SubjectModel":
    from kpe_core.subjects.saved import open_indexer

    indexer = cast(StoredResult, indexer_called(workspace, id))
    return open_indexer(saved_file(indexer), indexer.title)


def family_of(indexer: StoredResult | None) -> str:
    """Indexers that were learned from one another share their user's choices."""
    return str(indexer.value["family"]) if indexer else "suggested"


def _choices(workspace: Workspace) -> Shelf:
    """It holds no text: a document is known by its digest."""
    return Shelf(workspace, "subject_choices", choices=list, shown=list)


def choices_of(workspace: Workspace, indexer: StoredResult | None) -> dict[str, Corrections]:
    """By `key_of` each document, what the user has said of its subjects."""
    prefix = f"{family_of(indexer)}."
    return {
        key.removeprefix(prefix): Corrections(dict(record["choices"]), tuple(record["shown"]))
        for key, record in _choices(workspace).all().items()
        if key.startswith(prefix)
    }


def choose(
    workspace: Workspace,
    indexer: StoredResult | None,
    document: Document,
    term: str,
    choice: Choice | None,
    shown: Sequence[str],
) -> None:
    """Accept or reject `term`, or with None take that back. `shown` is the list that the user has before them."""
    key = f"{family_of(indexer)}.{key_of(document)}"
    with workspace.transaction():
        corrections = choices_of(workspace, indexer).get(key_of(document), Corrections()).changed(term, choice)
        if corrections.choices:
            _choices(workspace).put(key, {"choices": list(corrections.choices.items()), "shown": list(shown)})
        else:
            _choices(workspace).remove(key)


def with_choices(subjects: Sequence[SubjectRecord], corrections: Corrections | None) -> list[SubjectRecord]:
    """Without the rejected subjects, with the accepted ones marked, and with the added ones last."""
    if corrections is None:
        return list(subjects)
    kept = [subject.copy() for subject in subjects if corrections.of(subject["term"]) != "rejected"]
    for subject in kept:
        if corrections.of(subject["term"]):
            subject["status"] = "accepted"
    added = corrections.added_to([subject["term"] for subject in subjects])
    return kept + [SubjectRecord(term=term, confidence=None, evidence=None, id=None, status="added") for term in added]


def texts_in(workspace: Workspace) -> Iterable[Document]:
    """Every document of the library that can be read."""
    for item in library.recent(workspace):
        with suppress(KpeError):
            if item.kind == "document":
                yield library.stored_document(workspace, item.files[0])
            else:
                yield from CorpusChoice.of_item(workspace, item, labelled=False).load()


def corrections_digest(workspace: Workspace, indexer: StoredResult | None) -> str:
    """Changes with every choice."""
    return digest({key: corrections.labels for key, corrections in choices_of(workspace, indexer).items()})[:12]


def _corrected(workspace: Workspace, indexer: StoredResult, texts: Iterable[Document]) -> dict[str, Document]:
    """Each corrected document, with the list as the user left it for its labels."""
    choices = choices_of(workspace, indexer)
    return {
        key: replace(document, keyphrases=choices[key].labels)
        for document in (texts if choices else ())
        if (key := key_of(document)) in choices and choices[key].labels
    }
