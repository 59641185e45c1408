"""Where the Train page's runs are kept until they are finished: away from the models, so that no page offers one."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from kpe_core.errors import KpeError
from kpe_core.rankers import methods
from kpe_core.storage.digests import digest
from kpe_core.training.counting import digest_of
from kpe_core.training.report import TrainingReport
from kpe_core.training.request import TrainingRequest
from kpe_core.training.resume import UnfinishedRun
from kpe_core.training.split import MOST_SET_ASIDE, SHARE_SET_ASIDE, Corpora, by_hash


def adaptation_request(data: Corpora, start: str, changes: Mapping[str, Any]) -> TrainingRequest:
    """The request to go on from `start`. The same choices give the same output folder, so a stopped run resumes."""
    runs = methods.models_dir().with_name("unfinished-models")
    name = digest([start, dict(changes), *map(digest_of, data.values())])[:16]
    request = TrainingRequest(data=data, output=runs / name, start=start, changes=changes)
    for folder in sorted(runs.glob("*")):
        with suppress(KpeError):
            if earlier := _as_begun(request, folder):
                return earlier
    return request


def _as_begun(request: TrainingRequest, folder: Path) -> TrainingRequest | None:
    """`request` on the split of the run in `folder`, if that is the same run and was split at fixed hashes.

    Such a run does not record its sources.
    """
    unfinished, report = UnfinishedRun.find(folder), TrainingReport.load(folder)
    if not unfinished or "teacher" in unfinished.run or not report:
        return None
    if report.start != methods.label(request.start or "") or not request.changes.items() <= unfinished.run.items():
        return None
    hashed = by_hash(request.data)
    documents = [group[-1] for group in hashed.values()]
    low = max(1, sum(number < SHARE_SET_ASIDE for number in hashed))
    high = max(1, sum(number > 1 - SHARE_SET_ASIDE for number in hashed))
    if digest_of(documents[low:-high]) != unfinished.run["training data"]:
        return None
    return replace(
        request,
        output=folder,
        data={", ".join(request.data): documents[low:-high]},
        validation={"validation": documents[:low][:MOST_SET_ASIDE]},
        held_out=documents[-high:][-MOST_SET_ASIDE:],
    )
