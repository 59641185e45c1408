"""``kpe train``: train HyperMatch on labelled documents."""

import argparse
import json
import os
import sys
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from tqdm import tqdm

from kpe_core.cli.duplicate_options import add_duplicate_options, decisions_of
from kpe_core.cli.method_options import DEVICE_HELP
from kpe_core.cli.read_options import add_read_options, read_options
from kpe_core.documents.document import Document
from kpe_core.documents.duplicates.merging import are_named_corpora
from kpe_core.documents.sources import load_corpus
from kpe_core.errors import KpeError
from kpe_core.progress import progress_bar, silent
from kpe_core.rankers import methods
from kpe_core.training.report import TrainingStep
from kpe_core.training.request import TrainingRequest
from kpe_core.training.settings import ADAPTATION, CHOICES, PRESETS, VARIANTS
from kpe_core.training.split import Corpora

_SETTINGS = {
    "encoder": "a Hugging Face name or a folder",
    "depth": "keep only this many of the encoder's first layers; 0 keeps all",
    "tuning": "how the encoder's weights are trained",
    "tuned_layers": "tune only this many top layers; 0 tunes all",
    "lora_rank": "the rank of LoRA's updates",
    "rank": "d_h, the dimension of the ball",
    "curvature": "the curvature c; 0 is flat space",
    "cues": "give n-grams their counts, positions, tags and prior",
    "loss": "the loss function; the paper uses triplet",
    "margin": "δ of the triplet loss",
    "distance_loss": "the weight of the same loss on the distance term alone",
    "epochs": "passes over the data",
    "batch_size": "the documents in each step, over all processes",
    "learning_rate": "the head's peak learning rate",
    "encoder_learning_rate": "the encoder's peak learning rate",
    "dropout": "the dropout rate of the mixed layer states",
    "validate_every": "steps between validations; 0 is once an epoch",
    "patience": "stop after this many validations without a gain; 0 is never",
    "seed": "the seed of the initial weights, the order and the dropout",
    "precision": "mixed precision; auto is bf16 where the hardware has it",
    "joined": "the share of the documents that are concatenated into long ones",
    "averaging": "keep an average of the weights over about this many steps; 0 keeps the latest",
    "grammar_margin": "the logits by which a label must also beat a phrase that is no noun phrase",
    "distillation": "the share of the loss that follows --teacher",
    "balance": "repeat a smaller corpus to about this many documents an epoch, at most three times",
    "one_window": "encode one window of a long document at each step, with the cues of the whole",
    "without_prior": "the share of the documents that get no prior, as in a language that it has not counted",
    "teacher_alone": "also train on documents that have no usable label, from the teacher's scores alone",
    "first_step": "with --from, continue at this step a run whose resume file is lost",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the command's flags."""
    parser.usage = "%(prog)s DATA... --output DIR [options]"
    add = parser.add_argument
    add(
        "data",
        nargs="+",
        metavar="DATA",
        help="a labelled file or folder, or a named corpus; DATA@500 is its first 500 documents",
    )
    add(
        "--output",
        required=True,
        type=Path,
        metavar="DIR",
        help="the new model's folder; if the run is stopped, the same command resumes it",
    )
    add(
        "--validation",
        nargs="+",
        default=[],
        metavar="DATA",
        help="the documents that choose the best weights (default: a part of DATA)",
    )
    add(
        "--from",
        dest="start",
        metavar="M",
        help="the HyperMatch model to start from (default: the shipped one for the documents' language)",
    )
    add("--device", help=DEVICE_HELP)

    add = parser.add_argument_group("other ways to train").add_argument
    add(
        "--preset",
        choices=PRESETS,
        help="train from scratch with this recipe; tuned made hypermatch, and paper is the paper's Table 1",
    )
    add("--variant", choices=VARIANTS, help="train one of the paper's ablations or baselines")
    add(
        "--prior",
        action="append",
        metavar="DATA",
        help="count the phrase prior over this corpus (may be repeated), or take this model's",
    )
    add("--teacher", metavar="M", help="also learn from the scores of this HyperMatch model")
    add(
        "--unlabelled",
        nargs="+",
        default=[],
        metavar="DATA",
        help="more documents, which are learned from the teacher's scores alone",
    )
    add(
        "--cache-gb",
        type=float,
        default=TrainingRequest.cache_gb,
        metavar="GB",
        help="the disk space for a frozen encoder's states (default: %(default)s)",
    )
    add_read_options(parser)
    add_duplicate_options(parser)
    _add_settings(parser)


def _add_settings(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group(
        "settings",
        "The brackets hold the default when training continues from a model, and then that of --preset tuned if it "
        "differs. --encoder, --depth, --rank, --curvature, --cues and --variant train from scratch with that preset.",
    )
    shape = asdict(PRESETS["tuned"].architecture)
    from_scratch = asdict(PRESETS["tuned"]) | shape
    going_on = asdict(ADAPTATION) | shape | {name: from_scratch[name] for name in ("encoder", "depth")}
    for name, meaning in _SETTINGS.items():
        kind: dict[str, Any] = {"type": type(going_on[name]), "metavar": "X"}
        if name in CHOICES:
            kind = {"choices": CHOICES[name]}
        elif isinstance(going_on[name], bool):
            kind = {"action": argparse.BooleanOptionalAction}
        defaults = "; ".join(map(str, dict.fromkeys([going_on[name], from_scratch[name]])))
        group.add_argument(f"--{name.replace('_', '-')}", help=f"{meaning} [{defaults}]", **kind)


def run(arguments: argparse.Namespace) -> None:
    request = TrainingRequest(
        data=_corpora(arguments.data, arguments),
        output=arguments.output,
        validation=_corpora(arguments.validation, arguments),
        unlabelled=_corpora(arguments.unlabelled, arguments),
        start=_model(arguments.start, arguments),
        preset=arguments.preset,
        variant=arguments.variant,
        changes={name: getattr(arguments, name) for name in _SETTINGS if getattr(arguments, name) is not None},
        prior=_prior(arguments),
        teacher=_model(arguments.teacher, arguments),
        keep_duplicates=arguments.keep_duplicates,
        decisions=decisions_of(arguments),
        published=[
            name for name in (*arguments.data, *arguments.validation) if are_named_corpora([name.split("@")[0]])
        ],
        device=arguments.device,
        cache_gb=arguments.cache_gb,
    )

    from kpe_core.training.run import train

    speaks = os.environ.get("RANK", "0") == "0"
    with progress_bar("done") if speaks else nullcontext(silent) as progress:

        def show(history: Sequence[TrainingStep]) -> None:
            last = history[-1]
            progress(last.step, last.steps, "Training")
            if speaks and last.f1 is not None:
                tqdm.write(f"Step {last.step} of {last.steps}: validation F1@5 {last.f1:.2f}", sys.stderr)

        result = train(request, show, progress)
    if result.report:
        print(result.report.verdict(arguments.output.name), file=sys.stderr)
    if speaks:
        summary = {"output": str(arguments.output), "step": result.record["step"], "protocol": "present"}
        print(json.dumps(summary | {key: result.record.get(key) for key in ("stemmers", "validation")}, indent=2))


def _model(name: str | None, arguments: argparse.Namespace) -> str | None:
    """An output folder with a shipped model's name does not hide that model from the command that fills it."""
    if name is None or (name in methods.METHODS and Path(name).resolve() == arguments.output.resolve()):
        return name
    return methods.resolved(name)


def _prior(arguments: argparse.Namespace) -> str | Corpora | None:
    sources = arguments.prior or []
    if not any(source in methods.METHODS or (Path(source) / "config.json").is_file() for source in sources):
        return _corpora(sources, arguments) or None
    if len(sources) > 1:
        raise KpeError("A checkpoint's prior cannot be added to another. Give --prior one checkpoint, or corpora.")
    return _model(sources[0], arguments)


def _corpora(names: Sequence[str], arguments: argparse.Namespace) -> Corpora:
    """Each under its name without folders, since the checkpoint records it."""
    corpora = {Path(name).name: _corpus(name, arguments) for name in names}
    if len(corpora) < len(names):
        raise KpeError("Two corpora have the same file name. Give each once, or rename one.")
    return corpora


def _corpus(name: str, arguments: argparse.Namespace) -> list[Document]:
    options = read_options(arguments)
    source, _, count = name.rpartition("@")
    if source and count.isdecimal() and not Path(name).exists():
        return load_corpus(source, replace(options, limit=max(1, min(int(count), options.limit or int(count)))))
    return load_corpus(name, options)
