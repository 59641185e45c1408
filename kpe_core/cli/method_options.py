"""The flags that choose a method, shared by the commands that run one."""

import argparse
from typing import Any

from kpe_core.encoders.devices import PRECISIONS
from kpe_core.errors import KpeError
from kpe_core.extraction.request import ExtractionRequest
from kpe_core.probing.mixes import parse_mix
from kpe_core.rankers.methods import DEFAULT, available
from kpe_core.rankers.ranking import STYLES
from kpe_core.rankers.selection import Selection


def add_method_options(parser: argparse.ArgumentParser) -> None:
    """Add --method, --style, --encoder, --layers, --device and --precision."""
    parser.add_argument(
        "--method",
        metavar="M",
        help=f"{', '.join(available())}, or a checkpoint's folder (default {DEFAULT}: by language)",
    )
    add_style_option(parser)
    parser.add_argument("--encoder", metavar="E", help="a Hugging Face name or a folder, for a method that takes one")
    parser.add_argument("--layers", type=layer_mix, metavar="MIX", help="jointgl's layers: 8, 1-4 or 12:0.9,3:0.1")
    parser.add_argument("--device", help="cpu (the default), cuda, cuda:N or mps")
    parser.add_argument(
        "--precision", choices=PRECISIONS, help="HyperMatch's; auto, the default, is int8 where it pays"
    )


def add_style_option(parser: argparse.ArgumentParser) -> None:
    """Add --style."""
    parser.add_argument(
        "--style", choices=STYLES, help="keywords (the default) as an author would choose, or whole, specific terms"
    )


def given(arguments: argparse.Namespace, *names: str) -> dict[str, Any]:
    """The flags among `names` that the user gave. The request has the defaults of the others."""
    return {name: value for name in names if (value := getattr(arguments, name)) is not None}


def method_request(arguments: argparse.Namespace) -> ExtractionRequest:
    """The request that the flags of `add_method_options` make."""
    selection = Selection(**given(arguments, "style"))
    return ExtractionRequest(
        selection=selection, **given(arguments, "method", "encoder", "layers", "device", "precision")
    )


def layer_mix(text: str) -> dict[int, float]:
    """A mix of layers as a flag's type."""
    try:
        return dict(parse_mix(text))
    except KpeError as error:
        raise argparse.ArgumentTypeError(str(error)) from None
