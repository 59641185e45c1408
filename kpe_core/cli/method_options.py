"""The flags that choose a method, shared by the commands that run one."""

import argparse
from typing import TYPE_CHECKING

from kpe_core.methods import DEFAULT, LABELS, load_ranker

if TYPE_CHECKING:
    from kpe_core.rankers.ranking import Ranker


def add_method_options(parser: argparse.ArgumentParser) -> None:
    """Add --method, --encoder, --layers and --device."""
    parser.add_argument(
        "--method", metavar="M", help=f"{', '.join(LABELS)}, or a checkpoint's folder (default {DEFAULT})"
    )
    parser.add_argument("--encoder", metavar="E", help="jointgl's encoder: a Hugging Face name or a folder")
    parser.add_argument("--layers", type=layer_mix, metavar="MIX", help="jointgl's layers: 8, 1-4 or 12:0.9,3:0.1")
    parser.add_argument("--device", help="cpu, cuda or mps (default: the best one present)")


def chosen_ranker(arguments: argparse.Namespace) -> "Ranker":
    """The method that the flags name."""
    method = arguments.method or DEFAULT
    return load_ranker(method, encoder=arguments.encoder, layers=arguments.layers, device=arguments.device)


def layer_mix(text: str) -> dict[int, float]:
    """Read layers or ranges of layers, separated by commas, each with an optional ``:weight``."""
    mix = {}
    try:
        for part in text.split(","):
            layers, _, weight = part.partition(":")
            first, _, last = layers.partition("-")
            mix |= dict.fromkeys(range(int(first), min(int(last or first), int(first) + 999) + 1), float(weight or 1))
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is no mix of layers; write it as 8, 1-4 or 12:0.9,3:0.1") from None
    return mix
