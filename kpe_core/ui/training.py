"""The parts of the Train page."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import streamlit as st

from kpe_core.figures.training import training_curves
from kpe_core.rankers import methods
from kpe_core.training import adaptation
from kpe_core.training.adaptation import Adapted, Split
from kpe_core.training.labels import LabelCount
from kpe_core.training.settings import TrainingSettings
from kpe_core.ui import current, session
from kpe_core.ui.corpus import CorpusChoice
from kpe_core.ui.jobs import Job, start_job
from kpe_core.ui.messages import escape
from kpe_core.ui.page import script_of
from kpe_core.ui.ranking import ready_ranker
from kpe_core.ui.widgets import chart

if TYPE_CHECKING:
    from kpe_core.training.trainer import TrainingStep

JOB = "training"
_TUNINGS = {"frozen": "Frozen (fastest)", "lora": "LoRA on the top two layers", "full": "Fine-tune the top two layers"}
_ENCODER_RATES = {"lora": 3e-4}
_HEAD_RATE = 4e-4  # Below the rate for training from scratch, so that the start is not forgotten.


@st.cache_resource(max_entries=4, show_spinner="Looking for the labels in the texts")
def _label_count(key: str, _corpus: CorpusChoice) -> LabelCount:
    return LabelCount.of(_corpus.load())


def label_check(corpus: CorpusChoice) -> Split:
    """Show how many labels occur in their texts, and split the usable documents. Too few raise KpeError."""
    count = _label_count(corpus.key, corpus)
    documents, labels, usable = st.columns(3)
    documents.metric("Documents", f"{count.documents:,}")
    labels.metric("Labels found in their text", f"{count.present:,} of {count.labels:,}")
    usable.metric("Documents with such a label", f"{len(count.usable):,}")
    split = Split.of(count.require(adaptation.FEWEST_DOCUMENTS, corpus.name))
    st.caption(
        f"{len(split.training):,} documents to train on, {len(split.validation):,} to choose the best weights, and "
        f"{len(split.held_out):,} held out for the comparison. A label that is not in its text cannot be learned."
    )
    return split


def run_options(corpus: CorpusChoice) -> tuple[str, TrainingSettings, str]:
    """The model to start from, the settings, and the new model's name."""
    starts = [method for method in session.offered_methods() if methods.checkpoint_folder(method)]
    first, second, third, fourth = st.columns([3, 3, 2, 3])
    start = first.selectbox("Start from", starts, format_func=methods.label, key="train.start", persist_state="session")
    tuning = second.selectbox(
        "Encoder", list(_TUNINGS), format_func=_TUNINGS.__getitem__, key="train.tuning", persist_state="session"
    )
    epochs = third.number_input("Epochs", 1, 30, 4, key="train.epochs", persist_state="session")
    name = fourth.text_input("Name", f"My {Path(corpus.name).stem[:40]} model")
    settings = TrainingSettings(
        tuning=tuning,
        tuned_layers=2,
        epochs=epochs,
        learning_rate=_HEAD_RATE,
        encoder_learning_rate=_ENCODER_RATES.get(tuning, TrainingSettings.encoder_learning_rate),
    )
    return start, settings, name.strip()


def start_training(split: Split, start: str, settings: TrainingSettings, name: str) -> None:
    """Train in the background. The job's partial result is its history, and its result an `Adapted`."""
    adaptation.model_folder(name)

    def work(job: Job) -> Adapted:
        ready_ranker(start, job=job)
        job.report(0, 0, note="scoring the starting model")
        history: list[TrainingStep] = []

        def report(progress: "TrainingStep") -> None:
            history.append(progress)
            note = "comparing on the held-out documents" if progress.step == progress.steps else "training"
            job.report(progress.step, progress.steps, note=note, partial=tuple(history))

        return adaptation.adapt(split, start, settings, name, report)

    start_job(JOB, name, work)


def show_curves(history: Sequence["TrainingStep"], key: str) -> None:
    """The loss and the validation F1 so far."""
    chart(training_curves(history), key=key, file_name="training")


def show_comparison(result: Adapted) -> None:
    """The new model beside the one that it started from, and the way to use it."""
    name, start, gain = result.folder.name, methods.label(result.start), result.gain
    st.subheader("On the held-out documents")
    rows = [
        {"Model": label} | {f"F1@{k}": round(f1, 1) for k, f1 in scores.summary()["f1"].items()}
        for label, scores in ((start, result.before), (name, result.after))
    ]
    st.dataframe(rows, hide_index=True, width="content")
    if result.unchanged:
        verdict = f"Training never beat {start} on the validation documents, so its weights were kept."
    elif gain.low > 0 or gain.high < 0:
        verdict = f"{name} is {'better' if gain.low > 0 else 'worse'} than {start} here."
    else:
        verdict = "These documents are too few to tell the two apart."
    st.markdown(
        f"{escape(verdict)} F1@5 changed by {gain.mean:+.1f} points (95% interval {gain.low:+z.1f} to "
        f"{gain.high:+z.1f}; {len(result.after.ids)} documents, `present` protocol)."
    )
    if st.button("Use it on the Extract page", type="primary"):
        current.set_method(str(result.folder))
        st.switch_page(script_of("Extract"))
    st.caption("It is now in the method list of every page. On the command line:")
    st.code(f'kpe extract FILE --method "{result.folder}"', language="bash", wrap_lines=True)
