"""What a run takes from models that exist: its first weights, its prior and its teacher."""

import logging
from dataclasses import replace
from pathlib import Path

from kpe_core.errors import KpeError
from kpe_core.rankers import methods
from kpe_core.rankers.hypermatch.checkpoint import CONFIG, Checkpoint
from kpe_core.rankers.hypermatch.prior import Prior
from kpe_core.training import resume

_log = logging.getLogger(__name__)


def checkpoint_of(method: str) -> Checkpoint:
    """The weights of a HyperMatch method, or those in a folder."""
    folder = methods.checkpoint_folder(method)
    if folder is None:
        raise KpeError(f"{method} has no trained weights. Name hypermatch, hypermatch-small or a checkpoint's folder.")
    return Checkpoint.load(folder)


def starting_point(method: str, output: Path) -> Checkpoint:
    """The checkpoint of `method`, unless the unfinished run in `output` began before an upgrade replaced that model.

    Its own best checkpoint then has the old model's encoder, shape and prior, and its resume file has the rest.
    """
    start = checkpoint_of(method)
    if method not in methods.METHODS or not ((output / resume.FILE).exists() and (output / CONFIG).exists()):
        return start
    best = Checkpoint.load(output)
    began = best.record.get("continued_from")
    if not began or began == start.record:
        return start
    _log.warning("The run in %s began from another model than today's %s, and goes on from that one.", output, method)
    return replace(best, tuned={name: own for name, own in best.tuned.items() if ".lora_" not in name}, record=began)


def prior_of(method: str, pipeline: int) -> Prior:
    """A checkpoint's prior. Its entries mean nothing to another text pipeline."""
    checkpoint = checkpoint_of(method)
    if checkpoint.architecture.pipeline == pipeline:
        return checkpoint.prior
    if pipeline == 1 and method in methods.METHODS:
        _log.warning("This model reads text as hypermatch-roberta does, so it takes that prior and not %s's.", method)
        return checkpoint_of("hypermatch-roberta").prior
    raise KpeError(f"The prior of {method} is for another text pipeline. Give --prior a corpus to count instead.")
