"""``kpe sweep``: score JointGL on every layer of an encoder."""

import argparse
import json
import sys
from pathlib import Path

from kpe_core.cli.read_options import add_read_options, read_options
from kpe_core.documents.corpora.named import find_named
from kpe_core.documents.sources import load_corpus
from kpe_core.encoders import hub
from kpe_core.evaluation.protocols import PROTOCOLS
from kpe_core.figures.sweep_file import KINDS, curves_file
from kpe_core.probing.curves import curves
from kpe_core.probing.mixes import PRESETS, SELECT_ON, Selective, parse_mix
from kpe_core.probing.report import Report
from kpe_core.probing.saved import runs_folder
from kpe_core.probing.settings import TRANSFORMS, SweepSettings, data_name
from kpe_core.rankers.jointgl.graph import Graph
from kpe_core.runtime import tables
from kpe_core.runtime.errors import KpeError
from kpe_core.runtime.progress import progress_bar
from kpe_core.runtime.storage import data_dir, write_atomically


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """The command's flags."""
    add = parser.add_argument
    add("data", metavar="DATA", help="a corpus's name, or a labelled file or folder")
    add("--encoder", metavar="E", default=hub.BERT, help="bert (default), roberta, minilm, another name, or a folder")
    add("--protocol", choices=PROTOCOLS, default="standard", help="how a prediction counts (default standard)")
    add("--transform", choices=TRANSFORMS, default="none", help="applied to each dimension (default none)")
    add("--first-window", action="store_true", help="read only the first 510 pieces of a document, as the paper does")
    add("--alpha", type=float, default=Graph.alpha, metavar="A", help="α, the boundary's tilt (default %(default)s)")
    add("--beta", type=float, default=Graph.beta, metavar="B", help="β, the edge threshold (default %(default)s)")
    add("--lambda", type=float, default=Graph.lam, dest="lam", metavar="L", help="λ (default %(default)s)")
    add("--mix", action="append", default=[], help="also score a mix: 3-6 or 12:0.9,3:0.1; repeatable")
    add(
        "--selective",
        metavar="K:GAMMA[:ON]",
        action="append",
        default=[],
        help=f"also score Eq. 1 with its layers chosen on: {', '.join(SELECT_ON)} (default: the first that is "
        f"possible); or a published setting: {', '.join(PRESETS)}; repeatable",
    )
    add("--validation", metavar="DATA", help="the corpus on which --selective chooses")
    add("--format", choices=("table", "json", "csv", "latex"), default="table", help="csv has every document's scores")
    add("--figure", type=Path, metavar="FILE", help="also draw F1@10 by layer into an .svg, .png or .pdf file")
    add("--device", help="cpu, cuda or mps (default: the best one present)")
    add("--ray", metavar="ADDRESS", help="encode on a Ray cluster; local starts one here")
    add_read_options(parser)


def run(arguments: argparse.Namespace) -> None:
    """Run the sweep, save it, and print it. Running it again after a kill resumes it."""
    kind = arguments.figure.suffix.lower()[1:] if arguments.figure else None
    if kind not in (None, *KINDS):
        raise KpeError(f"Cannot draw into {arguments.figure}. Name a file that ends in .{', .'.join(KINDS)}.")
    settings = SweepSettings(
        data=data_name(arguments.data),
        encoder=arguments.encoder,
        first_window=arguments.first_window,
        graph=Graph(alpha=arguments.alpha, beta=arguments.beta, lam=arguments.lam),
        mixes=tuple(map(parse_mix, arguments.mix)),
        selective=tuple(map(Selective.parse, arguments.selective)),
        validation=arguments.validation and data_name(arguments.validation),
        reading=read_options(arguments),
    )
    documents = load_corpus(arguments.data, settings.reading)
    if named := find_named(settings.data):
        print(f"{named.label}: {named.credit}.", file=sys.stderr)
    from kpe_core.probing.runner import run_sweep

    with progress_bar() as progress:
        folder, transformed = runs_folder(data_dir()), arguments.transform != "none"
        swept = run_sweep(
            documents,
            settings,
            folder=folder,
            transformed=transformed,
            device=arguments.device,
            progress=progress,
            ray=arguments.ray,
        )
    report = Report(swept, arguments.protocol, arguments.transform)
    if arguments.format == "json":
        print(json.dumps(report.to_json(), indent=2))
    elif arguments.format == "csv":
        sys.stdout.write(tables.csv_text(*report.per_document()))
    else:
        sys.stdout.write(report.latex() if arguments.format == "latex" else report.text())
    if kind:
        write_atomically(arguments.figure, curves_file(curves([report], "f1@10"), kind))
