"""``kpe sweep``: score every layer of a model."""

import argparse
import json
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from kpe_core.cli.read_options import add_read_options, read_options
from kpe_core.documents.corpora.named import find_named
from kpe_core.documents.sources import load_corpus
from kpe_core.encoders import hub
from kpe_core.errors import KpeError
from kpe_core.evaluation.protocols import PROTOCOLS
from kpe_core.output import tables
from kpe_core.plotting.study import study_files, write_study
from kpe_core.plotting.sweep_file import KINDS, curves_file
from kpe_core.probing.curves import curves
from kpe_core.probing.heads import Heads
from kpe_core.probing.mixes import PRESETS, SELECT_ON, Selective, parse_mix
from kpe_core.probing.pairing import Pairing
from kpe_core.probing.report import SweepReport
from kpe_core.probing.saved import runs_folder
from kpe_core.probing.scorers import JOINTGL, SCORERS
from kpe_core.probing.settings import TRANSFORMS, SweepSettings, data_name
from kpe_core.progress import progress_bar
from kpe_core.rankers.jointgl.graph import PhraseGraph
from kpe_core.storage.files import data_dir, replacing, write_atomically

_MEASURE = "f1@10"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """The command's flags."""
    add = parser.add_argument
    add("data", metavar="DATA", help="a corpus's name, or a labelled file or folder")
    add(
        "--encoder",
        metavar="E",
        default=hub.BERT,
        help="bert (default), roberta, minilm, gpt2, t5, another name or folder, or a HyperMatch model",
    )
    add("--scorer", action="append", choices=SCORERS, help="how a layer ranks phrases (default jointgl); repeatable")
    add("--heads", action="store_true", help="also score every attention head")
    add("--training", metavar="DATA", help="the corpus on which the probe is trained (default: cross-validation)")
    add("--against", metavar="E", help="also sweep this model, and test the two against each other")
    add("--protocol", choices=PROTOCOLS, default="standard", help="how a prediction counts (default standard)")
    add("--transform", choices=TRANSFORMS, default="none", help="applied to each dimension (default none)")
    add("--first-window", action="store_true", help="read only the first 510 pieces of a document, as the paper does")
    add(
        "--alpha",
        type=float,
        default=PhraseGraph.alpha,
        metavar="A",
        help="α, the boundary's tilt (default %(default)s)",
    )
    add("--beta", type=float, default=PhraseGraph.beta, metavar="B", help="β, the edge threshold (default %(default)s)")
    add("--lambda", type=float, default=PhraseGraph.lam, dest="lam", metavar="L", help="λ (default %(default)s)")
    add("--mix", action="append", default=[], help="also score a mix: 3-6 or 12:0.9,3:0.1; repeatable")
    add(
        "--selective",
        metavar="K:GAMMA[:ON]",
        action="append",
        default=[],
        help=f"also score Eq. 1 with its layers chosen on: {', '.join(SELECT_ON)} (default: the first that is "
        f"possible); or a published setting: {', '.join(PRESETS)}; repeatable",
    )
    add("--validation", metavar="DATA", help="the corpus on which --selective and --heads choose")
    add("--format", choices=("table", "json", "csv", "latex"), default="table", help="csv has every document's scores")
    add("--figure", type=Path, metavar="FILE", help="also draw F1@10 by layer into an .svg, .png or .pdf file")
    add("--export", type=Path, metavar="DIR", help="also write the figures, tables, data, methods and command there")
    add("--save-arrays", type=Path, metavar="FILE", help="also write the scores and phrase vectors to an .npz file")
    add("--device", help="cpu (the default), cuda, cuda:N or mps")
    add("--ray", metavar="ADDRESS", help="encode on a Ray cluster; local starts one here")
    add_read_options(parser)


def run(arguments: argparse.Namespace) -> None:
    """Run the sweep, save it, and print it. Running it again after a kill resumes it."""
    kind = arguments.figure.suffix.lower()[1:] if arguments.figure else None
    if kind not in (None, *KINDS):
        raise KpeError(f"Cannot draw into {arguments.figure}. Name a file that ends in .{', .'.join(KINDS)}.")
    if arguments.save_arrays and arguments.save_arrays.suffix.lower() != ".npz":
        raise KpeError(f"Cannot save arrays in {arguments.save_arrays}. Name a file that ends in .npz.")
    settings = SweepSettings(
        data=data_name(arguments.data),
        encoder=arguments.encoder,
        first_window=arguments.first_window,
        graph=PhraseGraph(alpha=arguments.alpha, beta=arguments.beta, lam=arguments.lam),
        mixes=tuple(map(parse_mix, arguments.mix)),
        selective=tuple(map(Selective.parse, arguments.selective)),
        validation=arguments.validation and data_name(arguments.validation),
        reading=read_options(arguments),
        scorers=tuple(arguments.scorer or [JOINTGL]),
        heads=arguments.heads,
        training=arguments.training and data_name(arguments.training),
    )
    documents = load_corpus(arguments.data, settings.reading)
    if named := find_named(settings.data):
        print(f"{named.label}: {named.credit}.", file=sys.stderr)
    from kpe_core.probing.arrays import arrays_of
    from kpe_core.probing.runner import run_sweep

    reports = []
    with progress_bar() as progress:
        for encoder in filter(None, (arguments.encoder, arguments.against)):
            swept = run_sweep(
                documents,
                replace(settings, encoder=encoder),
                folder=runs_folder(data_dir()),
                transformed=arguments.transform != "none",
                device=arguments.device,
                progress=progress,
                ray=arguments.ray,
            )
            reports.append(SweepReport(swept, arguments.protocol, arguments.transform))
    report, *others = reports
    sys.stdout.write(_written(report, others, arguments.format))
    if kind:
        write_atomically(arguments.figure, curves_file(curves(reports, _MEASURE), kind))
    if arguments.export:
        write_study(study_files(report, _MEASURE, others), arguments.export)
    if arguments.save_arrays:
        with progress_bar() as progress:
            arrays = arrays_of(report, documents, device=arguments.device, progress=progress)
        with replacing(arguments.save_arrays) as scratch, scratch.open("wb") as file:
            np.savez(file, allow_pickle=False, **arrays)


def _written(report: SweepReport, others: Sequence[SweepReport], format: str) -> str:
    heads = None if report.run.heads is None else Heads(report)
    if format == "csv":
        return tables.csv_text(*report.per_document())
    if format == "json":
        whole = report.to_json() | (heads.to_json() if heads else {})
        for other in others:
            ways = {"by_layer": False, "by_relative_depth": True}
            tests = {name: Pairing(report, other, _MEASURE, relative).records for name, relative in ways.items()}
            whole["against"] = other.to_json() | tests
        return json.dumps(whole, indent=2) + "\n"
    parts = [own.latex() if format == "latex" else own.text() for own in report.each()]
    parts += [table.written(format) for other in others for table in Pairing.tables(report, other, _MEASURE)]
    if heads and format == "table":
        means = heads.means(_MEASURE).tolist()
        header = ["F1@10 of layer", *(f"head {number + 1}" for number in range(len(means[0])))]
        parts += [tables.text_table(header, ([layer, *row] for layer, row in enumerate(means, 1))), heads.text() + "\n"]
    return "\n".join(parts)
