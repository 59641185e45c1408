"""Choose what to train on and how, and train in the background."""

from collections.abc import Sequence
from typing import Any

import streamlit as st

from kpe_core.plotting.training import training_curves
from kpe_core.rankers import methods
from kpe_core.training import own_models
from kpe_core.training.labels import LabelCount
from kpe_core.training.report import TrainingStep
from kpe_core.training.request import needs_multilingual
from kpe_core.training.settings import ADAPTATION
from kpe_core.training.split import Split
from kpe_core.ui import session
from kpe_core.ui.corpus import CorpusChoice, corpus_picker
from kpe_core.ui.jobs import Job, current_job, own_jobs, show_job, start_job
from kpe_core.ui.messages import showing_errors
from kpe_core.ui.ranking import ready_ranker
from kpe_core.ui.state import kept
from kpe_core.ui.widgets import chart

JOB = "training"
_TUNINGS = {"frozen": "Frozen (fastest)", "lora": "LoRA on the top two layers", "full": "Fine-tune the top two layers"}
_MOST_EPOCHS = 30


def show_form() -> None:
    """The documents and what they offer, the model's name, the settings, and the button."""
    if not (corpus := corpus_picker("Labelled documents", key="train.corpus", url="corpus")):
        return
    with showing_errors(stop=False):
        _show_labels(corpus)
        with st.container(horizontal=True, vertical_alignment="bottom"):
            free = own_models.free_name(corpus.name)
            typed = st.text_input("Name", placeholder=free, **kept("train.name", ""))
            choices = _settings(_usual_start(corpus.key, corpus))
            clicked = st.button("Train", type="primary")
        if clicked:
            name = own_models.model_folder(typed.strip() or _unclaimed(corpus, choices)).name
            start_job(JOB, f"Training {name}", _train, {"corpus": corpus.reference, "name": name, **choices})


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


def _show_labels(corpus: CorpusChoice) -> None:
    with st.container(gap=None):
        documents, labels, present, usable = _counts(corpus.key, corpus)
    with st.container(horizontal=True, gap="medium"):
        st.metric("Labels found in their text", f"{present:,} of {labels:,}", width="content")
        st.metric("Documents with such a label", f"{usable:,} of {documents:,}", width="content")
    training, validation, held_out = _sizes(corpus.key, corpus)
    st.caption(
        f"{training:,} documents to train on, {validation:,} to choose the best weights, and {held_out:,} held out for "
        "the comparison. A label that is not in its text cannot be "
        "learned."
    )


@st.cache_resource(max_entries=1, ttl=60, show_spinner=False)
def _label_count(key: str, _corpus: CorpusChoice) -> LabelCount:
    return LabelCount.of(_corpus.load())


@st.cache_data(max_entries=32, show_spinner="Looking for the labels in the texts")
def _counts(key: str, _corpus: CorpusChoice) -> tuple[int, int, int, int]:
    count = _label_count(key, _corpus)
    return count.documents, count.labels, count.present, len(count.usable)


@st.cache_data(max_entries=32, show_spinner=False)
def _sizes(key: str, _corpus: CorpusChoice) -> list[int]:
    split = Split.of({_corpus.name: _corpus.load()})
    return [len(split.training["training"]), len(split.validation["validation"]), len(split.held_out)]


@st.cache_data(max_entries=32, show_spinner=False)
def _usual_start(key: str, _corpus: CorpusChoice) -> str:
    multilingual = needs_multilingual({_corpus.name: _label_count(key, _corpus).usable})
    return methods.MULTILINGUAL_MODEL if multilingual else methods.ENGLISH_MODEL


def _settings(usual: str) -> dict[str, Any]:
    key = "train.start" if usual == methods.ENGLISH_MODEL else "train.start.multilingual"
    starts = [method for method in session.offered_methods() if methods.checkpoint_folder(method)]
    with st.popover("Settings", icon=":material/tune:"), st.container(width=300):
        return {
            "start": st.selectbox("Start from", starts, format_func=methods.label, **kept(key, usual, among=starts)),
            "tuning": st.selectbox(
                "Encoder", _TUNINGS, format_func=_TUNINGS.__getitem__, **kept("train.tuning", "frozen", among=_TUNINGS)
            ),
            "epochs": st.number_input("Epochs", 1, _MOST_EPOCHS, **kept("train.epochs", ADAPTATION.epochs)),
        }


def _train(job: Job, corpus: dict[str, Any], name: str, start: str, tuning: str, epochs: int) -> None:
    from kpe_core.training.adaptation import adaptation_request
    from kpe_core.training.run import train

    def report(history: Sequence[TrainingStep]) -> None:
        job.report(history[-1].step, history[-1].steps, "", partial=tuple(history))

    data = {corpus["name"]: CorpusChoice.of(job.workspace, corpus).load()}
    request = adaptation_request(data, start, {"tuning": tuning, "epochs": epochs})
    ready_ranker(start, job=job)
    job.report(0, 0, note="scoring the starting model")
    train(request, report, job.report)
    methods.models_dir().mkdir(parents=True, exist_ok=True)
    folder = request.output.rename(own_models.model_folder(name))
    job.workspace.values.put("train.latest", [folder.name, job.id])
