"""``kpe train``"""

import argparse
import json
import os
import sys
from contextlib import nullcontext
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tqdm import tqdm

from kpe_core.cli.read_options import add_read_options, read_options
from kpe_core.documents.document import Document
from kpe_core.errors import KpeError
from kpe_core.progress import progress_bar, silent
from kpe_core.rankers.hypermatch.architecture import Architecture
from kpe_core.rankers.methods import METHODS
from kpe_core.training.settings import CHOICES, PRESETS, VARIANTS, TrainingSettings

if TYPE_CHECKING:
    from kpe_core.training.counting import Priors
    from kpe_core.training.trainer import Trainer, TrainingStep

_SETTINGS = {
    "encoder": "a Hugging Face name or a folder",
    "depth": "read only the encoder's first layers; 0 is all",
    "tuning": "what to do with the encoder's weights",
    "tuned_layers": "tune only the top layers; 0 is all",
    "lora_rank": "the rank of LoRA's updates",
    "rank": "d_h, the dimension of the ball",
    "curvature": "c; 0 is flat",
    "cues": "give n-grams their counts, positions, tags and prior",
    "loss": "triplet is the paper's",
    "margin": "δ of the triplet loss",
    "distance_loss": "the weight of the same loss on the distance term alone",
    "epochs": "passes over the data",
    "batch_size": "documents a step, over all processes",
    "learning_rate": "the head's peak rate",
    "encoder_learning_rate": "the encoder's peak rate",
    "dropout": "on the mixed states",
    "validate_every": "steps between validations; 0 is once an epoch",
    "patience": "stop after this many validations without a gain; 0 is never",
    "seed": "decides the first weights, the order and the dropout",
    "precision": "mixed precision; auto is bf16 where the hardware has it",
    "joined": "the share of the documents that are run together into long ones",
    "averaging": "keep an average of the weights over about this many steps; 0 keeps the latest",
    "grammar_margin": "the logits by which a label must also beat a phrase that is no noun phrase",
    "distillation": "the share of the loss that follows --teacher",
    "balance": "repeat a smaller corpus to about this many documents an epoch, at most three times",
    "one_window": "encode one window of a long document at each step, with the cues of the whole",
    "without_prior": "the share of the documents that get no prior, as in a language that it has not counted",
    "teacher_alone": "also train on documents that have no usable label, from the teacher's scores alone",
    "first_step": "with --from, go on with a run whose resume file is lost",
}
_FIXED_BY_CHECKPOINT = ("encoder", "depth", "rank", "curvature", "cues", "variant")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    corpus = "a path or a corpus's name; DATA@500 is its first 500 documents"
    parser.add_argument("data", nargs="+", metavar="DATA", help=f"labelled documents: {corpus}")
    parser.add_argument(
        "--validation", nargs="+", required=True, metavar="DATA", help="documents that choose the weights"
    )
    parser.add_argument(
        "--output", required=True, type=Path, metavar="DIR", help="the same command resumes a run there"
    )
    parser.add_argument("--from", dest="start", metavar="M", help="go on from a HyperMatch method or checkpoint")
    parser.add_argument(
        "--prior",
        action="append",
        metavar="DATA",
        help="count the phrase prior over a corpus (repeatable), or take a checkpoint's",
    )
    parser.add_argument(
        "--teacher", metavar="M", help="also learn from the scores of a HyperMatch method or checkpoint"
    )
    parser.add_argument(
        "--unlabelled",
        nargs="+",
        default=[],
        metavar="DATA",
        help="more documents, whose labels are ignored: they are learned from --teacher alone",
    )
    parser.add_argument(
        "--preset",
        choices=PRESETS,
        help="the settings to start from: tuned made hypermatch, and paper is the paper's Table 1",
    )
    parser.add_argument("--variant", choices=VARIANTS, help="one of the paper's ablations or baselines")
    parser.add_argument("--device", help="cpu (the default), cuda, cuda:N or mps")
    parser.add_argument(
        "--cache-gb", type=float, default=20, metavar="GB", help="disk for a frozen encoder's states (20)"
    )
    add_read_options(parser)
    group = parser.add_argument_group(
        "settings", "Each overrides the preset. The default preset's value is in brackets."
    )
    defaults = asdict(TrainingSettings()) | asdict(TrainingSettings().architecture)
    for name, meaning in _SETTINGS.items():
        kind: dict[str, Any] = {"type": type(defaults[name]), "metavar": "X"}
        if name in CHOICES:
            kind = {"choices": CHOICES[name]}
        elif isinstance(defaults[name], bool):
            kind = {"action": argparse.BooleanOptionalAction}
        group.add_argument(f"--{name.replace('_', '-')}", help=f"{meaning} [{defaults[name]}]", **kind)


def run(arguments: argparse.Namespace) -> None:
    changes = {name: getattr(arguments, name) for name in _SETTINGS if getattr(arguments, name) is not None}
    if arguments.unlabelled:
        changes["teacher_alone"] = True
    if "encoder" in changes:  # A preset's depth suits its own encoder only.
        changes.setdefault("depth", 0)
    settings = PRESETS[arguments.preset or "default"].changed(VARIANTS[arguments.variant or "hypermatch"] | changes)
    if arguments.start and (fixed := [name for name in _FIXED_BY_CHECKPOINT if getattr(arguments, name) is not None]):
        raise KpeError(
            f"--from keeps the checkpoint's encoder and shape. Leave out --{fixed[0]}, or train from scratch."
        )
    if "margin" in changes and settings.loss != "triplet":
        raise KpeError("Only the triplet loss has a margin. Add --loss triplet, or leave out --margin.")
    training = {_short(name): _corpus(name, arguments) for name in arguments.data}
    validation = {_short(name): _corpus(name, arguments) for name in arguments.validation}
    if len(training) < len(arguments.data) or len(validation) < len(arguments.validation):
        raise KpeError("Two corpora have the same file name. Give each once, or rename one.")
    for name in arguments.unlabelled:
        documents = _corpus(name, arguments)
        training[f"{_short(name)}, unlabelled"] = [replace(one, keyphrases=(), columns={}) for one in documents]

    from kpe_core.training.starts import checkpoint_of, starting_point
    from kpe_core.training.trainer import Trainer

    start = starting_point(arguments.start, arguments.output) if arguments.start else None
    held_out = [document for corpus in validation.values() for document in corpus]
    architecture = start.architecture if start else settings.architecture
    priors = _priors(arguments, held_out, architecture) if arguments.prior else None
    teacher = checkpoint_of(arguments.teacher) if arguments.teacher else None
    trainer = Trainer(
        training,
        validation,
        settings,
        start=start,
        priors=priors,
        teacher=teacher,
        device=arguments.device,
        cache_gb=arguments.cache_gb,
    )
    if arguments.prior:
        trainer.record["prior"] = ", ".join(map(_short, arguments.prior))
    if arguments.teacher:
        trainer.record["teacher"] = _short(arguments.teacher)
    _fit(trainer, arguments.output)


def _fit(trainer: "Trainer", output: Path) -> None:
    speaks = os.environ.get("RANK", "0") == "0"
    with progress_bar("steps") if speaks else nullcontext(silent) as progress:

        def show(done: "TrainingStep") -> None:
            progress(done.step, done.steps, "Training")
            if speaks and done.f1 is not None:
                tqdm.write(f"Step {done.step} of {done.steps}: validation F1@5 {done.f1:.2f}", sys.stderr)

        record = trainer.fit(output, show).record
    if speaks:
        if not record["step"]:
            print(
                "Training did not beat its start on the validation data, so the weights are unchanged.", file=sys.stderr
            )
        result = {
            "output": str(output),
            "step": record["step"],
            "protocol": "present",
            "stemmers": record.get("stemmers"),
            "validation": record["validation"],
        }
        print(json.dumps(result, indent=2))


def _short(name: str) -> str:
    """What a checkpoint records of a corpus: no folders, since checkpoints get shared."""
    return Path(name).name


def _corpus(name: str, arguments: argparse.Namespace) -> list[Document]:
    from kpe_core.documents.sources import load_corpus

    source, _, count = name.rpartition("@")
    if source and count.isdecimal() and not Path(name).exists():
        options = read_options(arguments)
        return load_corpus(source, replace(options, limit=max(1, min(int(count), options.limit or int(count)))))
    return load_corpus(name, read_options(arguments))


def _priors(arguments: argparse.Namespace, held_out: list[Document], architecture: Architecture) -> "Priors":
    from kpe_core.training.counting import Priors, count_priors
    from kpe_core.training.starts import prior_of

    sources = arguments.prior
    if not any(source in METHODS or (Path(source) / "config.json").is_file() for source in sources):
        corpus = [document for name in sources for document in _corpus(name, arguments)]
        with progress_bar() as progress:
            return count_priors(corpus, held_out, architecture, progress)
    if len(sources) > 1:
        raise KpeError("A checkpoint's prior cannot be added to another. Give --prior one checkpoint, or corpora.")
    return Priors(prior_of(sources[0], architecture.pipeline))
