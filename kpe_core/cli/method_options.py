"""The flags that choose a method, shared by the commands that run one."""

import argparse
from typing import Any

from kpe_core.encoders.devices import PRECISIONS
from kpe_core.errors import KpeError
from kpe_core.extraction.request import ExtractionRequest
from kpe_core.probing.mixes import parse_mix
from kpe_core.rankers.methods import DEFAULT, METHODS, available
from kpe_core.rankers.ranking import STYLES
from kpe_core.rankers.selection import Selection

DEVICE_HELP = "cpu (the default), cuda, cuda:N or mps"


def add_method_options(parser: argparse.ArgumentParser) -> None:
    """Add --method and --style."""
    parser.add_argument(
        "--method",
        metavar="M",
        help=f"a checkpoint's folder, or one of {', '.join(available())} (default: {DEFAULT}, which is the HyperMatch "
        "model for each document's language)",
    )
    add_style_option(parser)


def add_model_options(parser: argparse.ArgumentParser) -> None:
    """Add --encoder, --layers, --device and --precision."""
    add = parser.add_argument_group("the method's model").add_argument
    methods = ", ".join(name for name, method in METHODS.items() if "encoder" in method.takes)
    add("--encoder", metavar="E", help=f"a Hugging Face name or a folder, for {methods}")
    add("--layers", type=layer_mix, metavar="MIX", help="the layers that jointgl reads, such as 8, 1-4 or 12:0.9,3:0.1")
    add("--device", help=DEVICE_HELP)
    add(
        "--precision",
        choices=PRECISIONS,
        help="the precision of HyperMatch's encoder (default: auto, which is int8 if the processor supports it)",
    )


def add_style_option(parser: argparse.ArgumentParser) -> None:
    """Add --style."""
    parser.add_argument(
        "--style",
        choices=STYLES,
        help="keywords (the default) lists what an author would choose; terms lists whole, specific terms",
    )


def given(arguments: argparse.Namespace, *names: str) -> dict[str, Any]:
    """The flags among `names` that the user gave. The request has the defaults of the others."""
    return {name: value for name in names if (value := getattr(arguments, name)) is not None}


def method_request(arguments: argparse.Namespace) -> ExtractionRequest:
    """The request that the flags of `add_method_options` and `add_model_options` make."""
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
