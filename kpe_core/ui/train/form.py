"""Choose what to train on and how, and train in the background."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import streamlit as st

from kpe_core.plotting.training import training_curves
from kpe_core.rankers import methods
from kpe_core.text.detection import language_of
from kpe_core.training import own_models
from kpe_core.training.adaptation import adapt
from kpe_core.training.labels import LabelCount
from kpe_core.training.report import Point
from kpe_core.training.settings import TrainingSettings
from kpe_core.training.split import FEWEST_DOCUMENTS, Split
from kpe_core.ui import session
from kpe_core.ui.corpus import CorpusChoice, corpus_picker
from kpe_core.ui.jobs import Job, current_job, own_jobs, show_job, start_job
from kpe_core.ui.messages import showing_errors
from kpe_core.ui.ranking import ready_ranker
from kpe_core.ui.state import kept
from kpe_core.ui.widgets import chart

JOB = "training"
_TUNINGS = {"frozen": "Frozen (fastest)", "lora": "LoRA on the top two layers", "full": "Fine-tune the top two layers"}
_ENCODER_RATES = {"lora": 3e-4}
_HEAD_RATE = 4e-4  # Below the rate for training from scratch, so that the start is not forgotten.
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
        "the comparison. A document keeps its part when you add others. A label that is not in its text cannot be "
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
    split = Split.of(_label_count(key, _corpus).require(FEWEST_DOCUMENTS, _corpus.name))
    return [len(split.training), len(split.validation), len(split.held_out)]


@st.cache_data(max_entries=32, show_spinner=False)
def _usual_start(key: str, _corpus: CorpusChoice) -> str:
    """The model for the language of most of the documents."""
    languages = Counter(map(language_of, _label_count(key, _corpus).usable[:100]))
    return methods.for_language(methods.DEFAULT, languages.most_common(1)[0][0])


def _settings(usual: str) -> dict[str, Any]:
    key = "train.start" if usual == methods.ENGLISH_MODEL else "train.start.multilingual"
    starts = [method for method in session.offered_methods() if methods.checkpoint_folder(method)]
    with st.popover("Settings", icon=":material/tune:"), st.container(width=300):
        return {
            "start": st.selectbox("Start from", starts, format_func=methods.label, **kept(key, usual, among=starts)),
            "tuning": st.selectbox(
                "Encoder", _TUNINGS, format_func=_TUNINGS.__getitem__, **kept("train.tuning", "frozen", among=_TUNINGS)
            ),
            "epochs": st.number_input("Epochs", 1, _MOST_EPOCHS, **kept("train.epochs", 4)),
        }


def _train(job: Job, corpus: dict[str, Any], name: str, start: str, tuning: str, epochs: int) -> None:
    def report(history: Sequence[Point]) -> None:
        last = history[-1]
        note = "comparing on the held-out documents" if last.step == last.steps else ""
        job.report(last.step, last.steps, note, partial=history)

    documents = LabelCount.of(CorpusChoice.of(job.workspace, corpus).load()).require(FEWEST_DOCUMENTS, corpus["name"])
    settings = TrainingSettings(
        tuning=tuning,
        tuned_layers=2,
        epochs=epochs,
        learning_rate=_HEAD_RATE,
        encoder_learning_rate=_ENCODER_RATES.get(tuning, TrainingSettings.encoder_learning_rate),
    )
    ready_ranker(start, job=job)
    job.report(0, 0, note="scoring the starting model")
    folder = adapt(documents, start, settings, name=name, corpus=corpus["name"], on_progress=report)
    job.workspace.values.put("train.latest", [folder.name, job.id])
