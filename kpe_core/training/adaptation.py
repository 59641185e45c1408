"""The Train page's runs. One is kept away from the models until it is finished, and becomes one only if it gained."""

import shutil
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from kpe_core.errors import KpeError
from kpe_core.notices import Notice
from kpe_core.progress import Progress, silent
from kpe_core.rankers import methods
from kpe_core.storage.digests import digest
from kpe_core.training import own_models, resume
from kpe_core.training.counting import digest_of
from kpe_core.training.report import TrainingReport, TrainingStep
from kpe_core.training.request import TrainingRequest
from kpe_core.training.run import train
from kpe_core.training.split import MOST_SET_ASIDE, SHARE_SET_ASIDE, by_hash


def adapt(
    request: TrainingRequest, name: str, on_steps: Callable[[Sequence[TrainingStep]], None], progress: Progress = silent
) -> tuple[Path | None, tuple[Notice, ...]]:
    """Train in a folder under the request's output. Returns the new model's folder, if there is one, and the notices.

    A run that was stopped resumes when it is asked for again.
    """
    request = _in_its_folder(request)
    notices: tuple[Notice, ...] = ()
    if (request.output / resume.FILE).exists() or not TrainingReport.load(request.output):
        notices = train(request, on_steps, progress).notices
    report = TrainingReport.load(request.output)
    if report and report.after == report.before:  # At most its confidences differ, and nothing speaks for them.
        shutil.rmtree(request.output)
        return None, notices
    return request.output.rename(own_models.new_folder(name)), notices


def _in_its_folder(request: TrainingRequest) -> TrainingRequest:
    for folder in sorted(request.output.glob("*")):
        with suppress(KpeError):
            if earlier := _as_begun(request, folder):
                return earlier
    choices = [request.start, dict(request.changes), request.keep_duplicates, request.decisions.to_json()]
    return replace(request, output=request.output / digest(choices, *map(digest_of, request.data.values()))[:16])


def _as_begun(request: TrainingRequest, folder: Path) -> TrainingRequest | None:
    """`request` on the split of the run in `folder`, if that is the same run and was split at fixed hashes.

    Such a run does not record its sources.
    """
    unfinished, report = resume.UnfinishedRun.find(folder), TrainingReport.load(folder)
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
