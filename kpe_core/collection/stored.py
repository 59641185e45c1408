"""A corpus read by the models in a job, and kept in the workspace."""

import base64
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from kpe_core.documents.document import Document
from kpe_core.errors import KpeError
from kpe_core.progress import Progress
from kpe_core.rankers import methods
from kpe_core.storage.digests import digest
from kpe_core.storage.versions import check_version
from kpe_core.text.detection import with_languages
from kpe_core.ui.jobs import Job
from kpe_core.ui.ranking import ready_ranker
from kpe_core.ui.results import StoredResult

if TYPE_CHECKING:
    from kpe_core.collection.encoded import EncodedCollection

FORMAT_VERSION = 1


def read_in(job: Job, documents: Sequence[Document], method: str) -> dict[str, Any]:
    """What `survey_of` needs, as JSON. A resumed job finds what it had done in the cache."""
    from kpe_core.collection.listing import listings
    from kpe_core.collection.meaning import encoded

    def step(number: int) -> Progress:
        return lambda done, total, stage: job.report(done, total, f"Step {number} of 2: {stage.lower()}")

    documents = list(with_languages(documents))
    ready_ranker(method, job=job, documents=documents)
    listed = list(map(vars, listings(documents, method, progress=step(1))))
    packed = base64.b64encode(encoded(documents, progress=step(2)).astype("<f4").tobytes()).decode()
    model = methods.label_for(method, documents)
    return _made_from(documents, method) | {"listings": listed, "vectors": packed, "model": model}


def survey_of(kept: Mapping[str, Any], documents: Sequence[Document], title: str) -> "EncodedCollection":
    """The survey of the `documents` that were read in."""
    from kpe_core.collection.listing import Listing
    from kpe_core.collection.encoded import EncodedCollection

    check_version(kept["format_version"], FORMAT_VERSION, title)
    if kept["texts"] != _texts(documents):
        raise KpeError(f"{title} is no longer read as it was when this was made. Make it again.")
    vectors = np.frombuffer(base64.b64decode(kept["vectors"]), "<f4").reshape(len(documents), -1).astype(np.float64)
    return EncodedCollection.of(
        documents, [Listing(**own) for own in kept["listings"]], vectors, title=title, model=kept["model"]
    )


def is_current(result: StoredResult, documents: Sequence[Document], method: str) -> bool:
    """Whether `result` is sound, and is what reading the `documents` in again would give."""
    try:
        return bool(_made_from(documents, method).items() <= result.value.items())
    except KpeError:
        return False


def _made_from(documents: Sequence[Document], method: str) -> dict[str, Any]:
    return {"format_version": FORMAT_VERSION, "texts": _texts(documents), "weights": methods.fingerprint(method)}


def _texts(documents: Sequence[Document]) -> str:
    return digest([document.full_text for document in documents])
