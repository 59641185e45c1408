"""``kpe sweep``: score every layer of a model."""

import argparse
import json
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np

from kpe_core.cli.duplicate_options import add_duplicate_options, decisions_of
from kpe_core.cli.method_options import DEVICE_HELP
from kpe_core.cli.read_options import add_read_options, read_options
from kpe_core.documents.destination import Destination
from kpe_core.errors import KpeError
from kpe_core.evaluation.protocols import PROTOCOLS
from kpe_core.output import tables
from kpe_core.plotting.study import study_destinations, study_files
from kpe_core.plotting.sweep_file import KINDS, curves_file, distance_file
from kpe_core.probing.curves import curves
from kpe_core.probing.distance_report import DistanceReport, distance_tables, per_document
from kpe_core.probing.heads import Heads
from kpe_core.probing.mixes import PRESETS, SELECT_ON
from kpe_core.probing.pairing import Pairing
from kpe_core.probing.report import MEASURE, label
from kpe_core.probing.request import SweepRequest
from kpe_core.probing.scorers import SCORERS
from kpe_core.probing.settings import TRANSFORMS, DistanceSettings
from kpe_core.probing.sweep import SweepResult, sweep_layers
from kpe_core.progress import progress_bar
from kpe_core.rankers.jointgl.graph import PhraseGraph
from kpe_core.storage.files import data_dir

_REQUEST_OPTIONS = (
    *("encoder", "scorer", "heads", "against", "protocol", "transform", "measure", "first_window"),
    *("alpha", "beta", "lam", "mixes", "selective", "training", "validation", "device", "ray", "keep_duplicates"),
    *("geometry", "dimensions", "seeds"),
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the command's flags."""
    parser.usage = "%(prog)s DATA [options]"
    add = parser.add_argument
    add("data", metavar="DATA", help="a labelled file or folder, or a named corpus")
    add(
        "--encoder",
        metavar="E",
        help="bert (the default), roberta, minilm, gpt2, t5, a HyperMatch model, a Hugging Face name or a folder",
    )
    add(
        "--scorer",
        action="append",
        choices=SCORERS,
        help="how a layer ranks phrases; may be repeated (default: jointgl)",
    )
    add("--heads", action="store_true", help="also score every attention head")
    add(
        "--against",
        action="append",
        metavar="E",
        help="also sweep this encoder, and test the difference; may be repeated",
    )

    add = parser.add_argument_group("output").add_argument
    add(
        "--export",
        type=Path,
        metavar="DIR",
        help="also write the figures, tables, data, methods and command to this folder",
    )
    add(
        "--format",
        choices=("table", "json", "csv", "latex"),
        default="table",
        help="csv has every document's scores (default: table)",
    )
    add("--figure", type=Path, metavar="F", help="also draw the measure by layer into an .svg, .png or .pdf file")
    add("--save-arrays", type=Path, metavar="F", help="also write the scores and phrase vectors to an .npz file")

    add = parser.add_argument_group("scoring").add_argument
    add("--protocol", choices=PROTOCOLS, help=f"which labels and predictions count (default: {SweepRequest.protocol})")
    add("--measure", metavar="M", help=f"the measure to test and draw, such as recall@5 (default: {MEASURE})")
    add(
        "--transform",
        choices=TRANSFORMS,
        help=f"transform the states before scoring (default: {SweepRequest.transform})",
    )
    add(
        "--first-window",
        action="store_true",
        help="read only the first 510 word pieces of a document, as the paper does",
    )
    add("--training", metavar="DATA", help="the corpus on which probe and distance learn (default: cross-validation)")
    add("--validation", metavar="DATA", help="the corpus on which --selective and --heads choose")

    add = parser.add_argument_group("JointGL and mixes of layers").add_argument
    add(
        "--alpha",
        type=float,
        metavar="A",
        help=f"α, which favours the start of a document over its end (default: {PhraseGraph.alpha})",
    )
    add(
        "--beta",
        type=float,
        metavar="B",
        help=f"β, the threshold below which an edge is dropped (default: {PhraseGraph.beta})",
    )
    add(
        "--lambda",
        type=float,
        dest="lam",
        metavar="L",
        help=f"λ, the weight of an edge towards a boundary (default: {PhraseGraph.lam})",
    )
    add(
        "--mix",
        action="append",
        dest="mixes",
        metavar="MIX",
        help="also score a mix of layers, such as 3-6 or 12:0.9,3:0.1; may be repeated",
    )
    add(
        "--selective",
        metavar="K:GAMMA[:ON]",
        action="append",
        help=f"also score the layer paper's selective mix of K layers, or a published setting ({', '.join(PRESETS)}). "
        f"ON says where the layers are chosen: {', '.join(SELECT_ON)} (default: the first that is possible); "
        "may be repeated",
    )

    add = parser.add_argument_group("--scorer distance").add_argument
    usual_dimensions = ",".join(map(str, DistanceSettings.dimensions))
    add("--geometry", metavar="G", help="ball, flat, or ball,flat (the default)")
    add("--dimensions", metavar="D,D", help=f"the sizes of the learned space (default: {usual_dimensions})")
    add("--seeds", type=int, metavar="N", help=f"the number of random starts (default: {DistanceSettings.seeds})")
    add_read_options(parser)
    add_duplicate_options(parser)

    add = parser.add_argument_group("hardware").add_argument
    add("--device", help=DEVICE_HELP)
    add("--ray", metavar="ADDRESS", help="run the encoder on Ray: local, auto or HOST:PORT")


def run(arguments: argparse.Namespace) -> None:
    """Run the sweep, save it, and print it. Running it again after a kill resumes it."""
    given = {name: value for name in _REQUEST_OPTIONS if (value := getattr(arguments, name)) is not None}
    given |= {"reading": read_options(arguments), "decisions": decisions_of(arguments)}
    request = SweepRequest.of(arguments.data, every_transform=False, **given)
    figure = _destination(arguments.figure, KINDS, request)
    arrays = _destination(arguments.save_arrays, ("npz",), request)
    study = study_destinations(arguments.export, request.settings, len(request.against)) if arguments.export else None
    with progress_bar() as progress:
        result = sweep_layers(request, data_dir(), progress=progress)
    sys.stdout.write(_written(result, request.measure, arguments.format))
    if figure:
        kind, distances = arguments.figure.suffix[1:].lower(), DistanceReport.of(result.report)
        if distances and distances.is_first:
            figure.write(distance_file(distances, request.measure, kind))
        else:
            figure.write(curves_file(curves([result.report, *result.others], request.measure), kind))
    if study:
        for name, content in study_files(result.report, request.measure, result.others).items():
            study[name].write(content)
    if arrays:
        from kpe_core.probing.arrays import arrays_of

        with progress_bar() as progress:
            named = arrays_of(result.report, result.documents, device=request.device, progress=progress)
        with tempfile.TemporaryFile() as packed:  # The arrays may take gigabytes, so memory holds no second copy.
            np.savez(packed, allow_pickle=False, **named)
            packed.seek(0)
            arrays.write(iter(partial(packed.read, 2**24), b""))


def _destination(path: Path | None, kinds: tuple[str, ...], request: SweepRequest) -> Destination | None:
    if path and path.suffix[1:].lower() not in kinds:
        raise KpeError(f"Cannot write {path}. Name a file that ends in .{', .'.join(kinds)}.")
    return Destination(path, request.settings.corpora) if path else None


def _written(result: SweepResult, measure: str, format: str) -> str:
    report = result.report
    heads = None if report.run.heads is None else Heads(report)
    if format == "csv":
        return tables.csv_text(*per_document(report))
    if format == "json":
        whole = (DistanceReport.of(report) or report).to_json(measure) | (heads.to_json() if heads else {})
        for number, other in enumerate(result.others, 1):
            theirs = (DistanceReport.of(other) or other).to_json(measure)
            whole["against" if number == 1 else f"against_{number}"] = theirs | {
                "paired_scorer": report.scorer,
                "by_layer": Pairing(report, other, measure).records,
                "by_relative_depth": Pairing(report, other, measure, relative=True).records,
            }
        return json.dumps(whole, indent=2) + "\n"
    parts = [table.written(format) for table in distance_tables([report, *result.others], measure)]
    parts += [each.latex(measure) if format == "latex" else each.text(measure) for each in report.each()]
    parts += [table.written(format) for other in result.others for table in Pairing.tables(report, other, measure)]
    if heads and format == "table":
        means = heads.means(measure).tolist()
        header = [f"{label(measure)} of layer", *(f"head {number + 1}" for number in range(len(means[0])))]
        parts.append(tables.text_table(header, ([layer, *row] for layer, row in enumerate(means, 1))))
        parts.append(heads.text(measure) + "\n")
    return "\n".join(parts)
