"""Start or resume a sweep, and watch it."""

from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import streamlit as st

from kpe_core.errors import KpeError
from kpe_core.evaluation.protocols import Protocol
from kpe_core.plotting.sweep import curves_figure
from kpe_core.probing import saved
from kpe_core.probing.curves import curves
from kpe_core.probing.models import download_of
from kpe_core.probing.report import SweepReport
from kpe_core.probing.request import SweepRequest
from kpe_core.probing.run import Run, read_header
from kpe_core.probing.scorers import JOINTGL
from kpe_core.probing.settings import SweepSettings
from kpe_core.probing.sweep import finish_sweep, sweep_layers
from kpe_core.ui.corpus import CorpusChoice
from kpe_core.ui.jobs import Job, current_job, forget_jobs, own_jobs, show_job, start_job
from kpe_core.ui.messages import escape, showing_errors
from kpe_core.ui.ranking import fetch_encoder
from kpe_core.ui.widgets import chart

LATEST = "sweep.latest"
CORPUS_OF = "sweep.corpus-of."
_KIND = "sweep"


def start_sweep(request: SweepRequest, corpus: CorpusChoice) -> None:
    """Run a new sweep in the background."""
    settings = request.settings
    job = start_job(_KIND, settings.title, sweep_corpus, {"settings": settings.to_json(), "corpus": corpus.reference})
    forget_stopped(settings, but=job)


def resume(path: Path, settings: SweepSettings) -> None:
    """Run an interrupted sweep again, or a complete one for its transforms. What it had encoded is in the cache."""
    with showing_errors(stop=False):
        job = start_job(_KIND, settings.title, sweep_again, {"run": path.stem})
        forget_stopped(settings, but=job)
        st.rerun()


def forget_stopped(settings: SweepSettings, but: Job | None = None) -> None:
    """Drop the cancelled and failed jobs of a sweep that has been taken up again, or deleted."""
    stopped = [job for job in own_jobs(_KIND) if job is not but and not job.active and job.state != "done"]
    forget_jobs([job for job in stopped if (theirs := _settings_of(job)) and theirs.asks_the_same_as(settings)])


def _settings_of(job: Job) -> SweepSettings | None:
    with suppress(KpeError):
        if "settings" in job.arguments:
            return SweepSettings.from_json(job.arguments["settings"])
        return read_header(_folder(job) / f"{job.arguments['run']}.npz").settings
    return None


def sweep_corpus(job: Job, settings: dict[str, Any], corpus: dict[str, Any]) -> None:
    """The work of a new sweep."""
    request = SweepRequest(settings=SweepSettings.from_json(settings))

    def show(run: Run) -> None:
        job.partial = run
        if corpus["item"]:
            job.workspace.values.put(CORPUS_OF + run.header.id, corpus["item"])

    _prepare(job, request.settings)
    load = CorpusChoice.of(job.workspace, corpus).load
    _announce(job, sweep_layers(request, _folder(job).parent, load=load, progress=job.report, show=show).report.run)


def sweep_again(job: Job, run: str) -> None:
    """The work of finishing a saved run."""
    path = _folder(job) / f"{run}.npz"
    _prepare(job, read_header(path).settings)
    _announce(job, finish_sweep(path, progress=job.report, show=partial(setattr, job, "partial")))


def _prepare(job: Job, settings: SweepSettings) -> None:
    fetch_encoder(*download_of(settings.encoder), job=job)
    job.report(0, 0, note="Loading the corpus and the encoder")


def _announce(job: Job, run: Run) -> None:
    if not saved.is_complete(_folder(job), run.header.id):
        raise KpeError("The sweep could not be saved. Free some disk space and run it again.")
    job.partial = None
    job.workspace.values.put(LATEST, {"job": job.id, "run": run.header.id})


def _folder(job: Job) -> Path:
    return saved.runs_folder(job.workspace.folder.parent)


def watch(protocol: Protocol, measure: str) -> Job | None:
    """The visitor's latest sweep; while it runs, its progress and its curve so far."""

    def so_far(job: Job) -> None:
        if (run := job.partial) and len(run.scored(protocol)):
            asked = (name for name in run.header.settings.scorers if name in run.header.scorers)
            report = SweepReport(run, protocol, "none", next(asked, JOINTGL))  # Probes are trained last.
            chart(curves_figure(curves([report], measure)), key="sweep.live")
            st.caption(escape(report.caption))

    if job := current_job(_KIND):
        show_job(job, so_far)
    return job
