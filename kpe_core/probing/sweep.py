"""The sweep as a use case: from a request to the reports of its runs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from kpe_core.documents.corpora.named import find_named
from kpe_core.documents.document import Document
from kpe_core.documents.duplicates.merging import merge_duplicates
from kpe_core.documents.sources import load_corpus
from kpe_core.notices import Notice, collecting, inform
from kpe_core.probing.report import SweepReport
from kpe_core.probing.request import SweepRequest
from kpe_core.probing.run import Run, read_header
from kpe_core.probing.saved import documents_of, runs_folder
from kpe_core.progress import Progress, silent


@dataclass(frozen=True, eq=False)
class SweepResult:
    """The `report` of the request's encoder, and in `others` one for each encoder that it is set against."""

    report: SweepReport
    others: tuple[SweepReport, ...]
    documents: Sequence[Document]
    notices: tuple[Notice, ...]


def sweep_layers(
    request: SweepRequest,
    home: Path,
    *,
    load: Callable[[], Sequence[Document]] | None = None,
    progress: Progress = silent,
    show: Callable[[Run], None] = lambda _: None,
) -> SweepResult:
    """Run the sweep and save it under `home`. A run with a scorer of the user's cannot be repeated, and is not saved.

    `load` gives the documents where the settings only name them, as for an upload. `show` is handed the run so far.
    """
    settings = request.settings if load else request.settings.with_full_paths()
    if request.transform != "none":
        transformed: bool | None = True
    else:
        transformed = None if request.every_transform else False
    with collecting() as reading_notices:
        documents = load() if load else load_corpus(request.settings.data, settings.reading)
        if named := find_named(settings.data):
            inform(f"{named.label}: {named.credit}.")
        elif not settings.keep_duplicates:
            documents = merge_duplicates(documents, settings.decisions).documents
    from kpe_core.probing.runner import run_sweep

    reports = []
    for encoder in (settings.encoder, *request.against):
        run = run_sweep(
            documents,
            replace(settings, encoder=encoder),
            folder=None if request.functions else runs_folder(home),
            transformed=transformed,
            device=request.device,
            progress=progress,
            show=show,
            ray=request.ray,
            functions=request.functions,
            notices=reading_notices,
        )
        reports.append(SweepReport(run, request.protocol, request.transform))
    notices = dict.fromkeys(notice for report in reports for notice in report.run.header.notices)
    return SweepResult(reports[0], tuple(reports[1:]), documents, tuple(notices))


def finish_sweep(path: Path, *, progress: Progress = silent, show: Callable[[Run], None] = lambda _: None) -> Run:
    """Complete the saved run at `path`, from its own documents. One that is complete gets the transforms it lacks."""
    from kpe_core.probing.runner import run_sweep

    header = read_header(path)
    return run_sweep(
        documents_of(path, header),
        header.settings,
        folder=path.parent,
        transformed=True if header.complete else None,
        progress=progress,
        show=show,
        notices=header.notices,
    )
