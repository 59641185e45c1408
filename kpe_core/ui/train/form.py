"""Choose what to train on and how, and train in the background."""

from collections.abc import Sequence
from contextvars import Context
from dataclasses import asdict, dataclass
from typing import Any

import streamlit as st

from kpe_core.documents.duplicates.decisions import NO_DECISIONS, DuplicateDecisions
from kpe_core.plotting.training import training_curves
from kpe_core.rankers import methods
from kpe_core.rankers.model_entries import models_dir
from kpe_core.training import own_models
from kpe_core.training.labels import LabelCount
from kpe_core.training.report import TrainingStep
from kpe_core.training.request import TrainingRequest, needs_multilingual
from kpe_core.training.settings import ADAPTATION
from kpe_core.ui import current, state
from kpe_core.ui.corpus import CorpusChoice, corpus_picker
from kpe_core.ui.duplicates import duplicates_panel
from kpe_core.ui.fields import field, reset_button, show_changed
from kpe_core.ui.jobs import Job, current_job, own_jobs, show_job, start_job
from kpe_core.ui.messages import showing_errors
from kpe_core.ui.ranking import ready_ranker
from kpe_core.ui.train.models import OUTCOME, notices_key
from kpe_core.ui.widgets import chart
from kpe_core.workspace.duplicates import decisions_of

JOB = "training"
_FORM = "train"
_NAME = "train.name"
_TUNINGS = {"frozen": "Frozen (fastest)", "lora": "LoRA on the top two layers", "full": "Fine-tune the top two layers"}
_MOST_EPOCHS = 30


@dataclass(frozen=True)
class _CorpusSummary:
    """What the form says of a corpus, and the model that a run on it starts from by default."""

    documents: int
    labels: int
    present: int
    usable: int
    training: int
    set_aside: int
    start: str


def show_form() -> None:
    """The documents and what they offer, the model's name, the settings, and the button."""
    if not (corpus := corpus_picker("Labelled documents", key="train.corpus", url="corpus")):
        return
    with showing_errors(stop=False):
        duplicates_panel(corpus, key="train")
        decisions = decisions_of(corpus)
        keep_duplicates = corpus.uploaded and state.recall(
            "train.keep_duplicates", False, url="keep_duplicates", optional=True
        )
        with st.container(gap=None):
            summary = _summary(corpus.key, decisions.to_json(), keep_duplicates, corpus)
        _show_summary(summary)
        with st.container(horizontal=True, vertical_alignment="bottom"):
            typed = field(st.text_input, "Name", placeholder=own_models.free_name(corpus.name), key=_NAME, default="")
            choices = _settings(summary.start, corpus)
            clicked = st.button("Train", type="primary")
        show_changed(_FORM)
        if clicked:
            if keep_duplicates:
                choices["keep_duplicates"] = True
            elif decisions != NO_DECISIONS:
                choices["decisions"] = decisions.to_json()
            name = own_models.checked_name(typed.strip() or _unclaimed(corpus, choices))
            start_job(JOB, f"Training {name}", _train, {"corpus": corpus.reference, "name": name, **choices})
            state.forget(_NAME)


def show_training() -> None:
    """The runs that are unfinished, with their curves so far."""

    def so_far(job: Job) -> None:
        chart(training_curves(job.partial), key=f"train.live.{job.id}", file_name="training")

    with st.container():
        if job := current_job(JOB):
            show_job(job, so_far)


def _unclaimed(corpus: CorpusChoice, choices: dict[str, Any]) -> str:
    """A name that neither a model nor an unfinished run with other choices has."""
    wanted = {"corpus": corpus.reference, **choices}.items()
    others = [job for job in own_jobs(JOB) if job.state != "done" and not wanted <= job.arguments.items()]
    return own_models.free_name(corpus.name, [job.arguments["name"] for job in others])


def _show_summary(summary: _CorpusSummary) -> None:
    with st.container(horizontal=True, gap="medium"):
        st.metric("Labels found in their text", f"{summary.present:,} of {summary.labels:,}", width="content")
        st.metric("Documents with such a label", f"{summary.usable:,} of {summary.documents:,}", width="content")
    st.caption(
        f"{summary.training:,} documents to train on, {summary.set_aside:,} to choose the best weights, and "
        f"{summary.set_aside:,} held out for the comparison. A label that is not in its text cannot be learned."
    )


@st.cache_resource(max_entries=32, show_spinner="Looking for the labels in the texts")
def _summary(key: str, decisions: Any, keep_duplicates: bool, _corpus: CorpusChoice) -> _CorpusSummary:
    request = _request(_corpus, decisions, keep_duplicates)
    count = LabelCount.of(request.data[_corpus.name])
    split = Context().run(request.split)  # Its notices are not collected: the panel of duplicates shows the counts.
    return _CorpusSummary(
        documents=count.documents,
        labels=count.labels,
        present=count.present,
        usable=len(count.usable),
        training=sum(map(len, split.training.values())),
        set_aside=len(split.held_out),
        start=request.starting_model(needs_multilingual(split.training)) or methods.ENGLISH_MODEL,
    )


def _settings(usual_start: str, corpus: CorpusChoice) -> dict[str, Any]:
    starts = {short: method for short, method in current.offered_methods().items() if methods.checkpoint_folder(method)}
    with st.popover("Settings", icon=":material/tune:"), st.container(width=300):
        start = field(
            st.selectbox,
            "Start from",
            starts,
            format_func=lambda short: methods.label(starts[short]),
            key="train.start",
            default=usual_start,
            form=_FORM,
        )
        tuning = field(
            st.selectbox,
            "Encoder",
            _TUNINGS,
            format_func=_TUNINGS.__getitem__,
            key="train.tuning",
            default=ADAPTATION.tuning,
            form=_FORM,
        )
        epochs = field(
            st.number_input, "Epochs", 1, _MOST_EPOCHS, key="train.epochs", default=ADAPTATION.epochs, form=_FORM
        )
        if corpus.uploaded:
            field(st.checkbox, "Keep duplicates", key="train.keep_duplicates", default=False, form=_FORM)
        reset_button(_FORM)
    return {"start": starts[start], "tuning": tuning, "epochs": epochs}


def _request(corpus: CorpusChoice, decisions: Any, keep_duplicates: bool, **choices: Any) -> TrainingRequest:
    return TrainingRequest(
        data={corpus.name: corpus.load()},
        output=models_dir().with_name("unfinished-models"),
        decisions=DuplicateDecisions.from_json(decisions) if decisions else NO_DECISIONS,
        keep_duplicates=keep_duplicates,
        published=[] if corpus.uploaded else [corpus.name],
        **choices,
    )


def _train(
    job: Job,
    corpus: dict[str, Any],
    name: str,
    start: str,
    tuning: str,
    epochs: int,
    decisions: Any = None,
    keep_duplicates: bool = False,
) -> None:
    from kpe_core.training.adaptation import adapt

    def report(history: Sequence[TrainingStep]) -> None:
        job.report(history[-1].step, history[-1].steps, "", partial=tuple(history))

    documents = CorpusChoice.of(job.workspace, corpus)
    request = _request(documents, decisions, keep_duplicates, start=start, changes={"tuning": tuning, "epochs": epochs})
    ready_ranker(start, job=job)
    job.report(0, 0, note="Scoring the starting model")
    folder, notices = adapt(request, name, report, job.report)
    model = folder.name if folder else None
    job.workspace.values.put(notices_key(model), [asdict(notice) for notice in notices])
    job.workspace.values.put(OUTCOME, {"job": job.id, "name": name, "model": model})
