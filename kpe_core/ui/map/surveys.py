"""A corpus read by the models in a job, and kept in the workspace. Nothing of it goes to the shared cache."""

import base64
import time
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from kpe_core.documents.document import Document
from kpe_core.rankers import methods
from kpe_core.runtime.digests import digest
from kpe_core.runtime.errors import KpeError
from kpe_core.ui.jobs import Job
from kpe_core.ui.ranking import ready_ranker
from kpe_core.ui.results import Result, stored_results

if TYPE_CHECKING:
    from kpe_core.maps.collection.survey import Survey

FORMAT_VERSION = 1
_KEEP_EVERY_SECONDS = 20


def read_in(job: Job, documents: Sequence[Document], method: str, title: str) -> dict[str, Any]:
    """What `survey_of` needs, as JSON. The keyphrases so far are kept as it goes, and a resumed job has them."""
    from kpe_core.maps.collection.listing import listings
    from kpe_core.maps.meaning import encoded

    ready_ranker(method, job=job)
    made = _made_from(documents, method)
    before = job.kept() or {}
    listed = list(before["listings"]) if made.items() <= before.items() else []
    skipped, last_kept = len(listed), time.monotonic()

    def report(done: int, _: int, stage: str) -> None:
        nonlocal last_kept
        if time.monotonic() - last_kept > _KEEP_EVERY_SECONDS + done / 300:
            job.keep(made | {"listings": listed}, title, finished=False)
            last_kept = time.monotonic()
        job.report(skipped + done, len(documents), f"Step 1 of 2: {stage.lower()}")

    try:
        for listing in listings(documents[skipped:], method, cached=False, progress=report):
            listed.append(vars(listing))
    finally:
        job.keep(made | {"listings": listed}, title, finished=False)
    vectors = encoded(
        documents,
        cached=False,
        progress=lambda done, total, stage: job.report(done, total, f"Step 2 of 2: {stage.lower()}"),
    )
    packed = base64.b64encode(vectors.astype("<f4").tobytes()).decode()
    return made | {"listings": listed, "vectors": packed, "model": methods.label(method)}


def survey_of(kept: Mapping[str, Any], documents: Sequence[Document], title: str) -> "Survey":
    """The survey of the `documents` that were read in."""
    from kpe_core.maps.collection.listing import Listing
    from kpe_core.maps.collection.survey import Survey

    if kept["format_version"] > FORMAT_VERSION:
        raise KpeError("This was made by a newer Keyphrase Lab. Upgrade to open it.")
    if kept["texts"] != _texts(documents):
        raise KpeError(f"{title} is no longer read as it was when this was made. Make it again.")
    vectors = np.frombuffer(base64.b64decode(kept["vectors"]), "<f4").reshape(len(documents), -1).astype(np.float64)
    return Survey.of(documents, [Listing(**own) for own in kept["listings"]], vectors, title=title, model=kept["model"])


def is_current(result: Result, documents: Sequence[Document], method: str) -> bool:
    """Whether `result` is sound, and is what reading the `documents` in again would give."""
    try:
        return bool(_made_from(documents, method).items() <= result.value.items())
    except KpeError:
        return False


def finished(kind: str) -> list[Result]:
    """The visitor's finished results of a `kind`, newest first. What a dismissed job had kept is deleted."""
    results = stored_results(kind)
    for result in results:
        if not result.finished and not result.workspace.jobs.get(result.id):
            result.workspace.results.remove(result.id)
    return [result for result in results if result.finished]


def _made_from(documents: Sequence[Document], method: str) -> dict[str, Any]:
    return {"format_version": FORMAT_VERSION, "texts": _texts(documents), "weights": methods.fingerprint(method)}


def _texts(documents: Sequence[Document]) -> str:
    return digest([document.full_text for document in documents])
