"""A visitor's indexers. An indexer is kept as the result of a job."""

import base64
import io
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, cast

from kpe_core.documents.document import Document
from kpe_core.documents.readers.files import File
from kpe_core.errors import KpeError
from kpe_core.subjects.assignment import Assigner, prepare_assigner
from kpe_core.subjects.request import without_index_terms
from kpe_core.subjects.suggester import Suggester
from kpe_core.workspace.job_queue import Job
from kpe_core.workspace.labels import key_of
from kpe_core.workspace.results import StoredResult, find
from kpe_core.workspace.store import Workspace
from kpe_core.workspace.subject_choices import corrected_documents, family_of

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
    corrected = corrected_documents(job.workspace, base, texts) if base else {}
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
