"""A sweep as the files that a paper needs: figures, tables, the data behind them, the methods and the command."""

import io
import zipfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from kpe_core.documents.destination import Destination
from kpe_core.output import tables
from kpe_core.output.latex import escape_latex
from kpe_core.output.shell import command_line
from kpe_core.plotting.sweep_file import KINDS, curves_file, distance_file, heads_file
from kpe_core.probing.commands import commands, files_note
from kpe_core.probing.curves import curves
from kpe_core.probing.distance_report import DistanceReport, distance_tables, per_document
from kpe_core.probing.heads import Heads
from kpe_core.probing.methods_text import methods_text
from kpe_core.probing.pairing import Pairing
from kpe_core.probing.report import SweepReport
from kpe_core.probing.scorers import DISTANCE
from kpe_core.probing.settings import SweepSettings


def study_files(report: SweepReport, measure: str, others: Sequence[SweepReport] = ()) -> dict[str, bytes]:
    """By name. The `others` are laid over the figure, and tested against the report if they share its documents."""
    drawn = curves([report, *others], measure)
    methods = [methods_text(each, measure) for each in (report, *others)]
    files = {f"figure.{kind}": curves_file(drawn, kind) for kind in KINDS}
    files |= {
        "figure.csv": tables.csv_bytes(*drawn.table()),
        "table.tex": study_tables(report, measure, others).encode(),
        "documents.csv": tables.csv_bytes(*per_document(report)),
        "methods.txt": "\n".join(methods).encode(),
        "methods.tex": ("\n\n".join(map(escape_latex, methods)) + "\n").encode(),
        "command.txt": _commands_text(report, measure, others).encode(),
    }
    files |= {f"documents-{n}.csv": tables.csv_bytes(*per_document(other)) for n, other in enumerate(others, 2)}
    if report.run.heads is not None:
        heads = Heads(report)
        files |= {f"heads.{kind}": heads_file(heads, measure, kind) for kind in KINDS}
        files["heads.csv"] = tables.csv_bytes(*heads.table())
    if distances := DistanceReport.of(report):
        records = distances.records(measure)
        files |= {f"distance.{kind}": distance_file(distances, measure, kind) for kind in KINDS}
        files["distance.csv"] = tables.csv_bytes(list(records[0]), (list(record.values()) for record in records))
    return files


def _commands_text(report: SweepReport, measure: str, others: Sequence[SweepReport]) -> str:
    lines = list(map(command_line, commands(report, measure, others)))
    if note := files_note([report, *others]):
        lines.append(f"# {tables.printable(note)}")
    return "\n".join(lines) + "\n"


def study_tables(report: SweepReport, measure: str, others: Sequence[SweepReport]) -> str:
    """Each scorer's table and the paired tests, in LaTeX. On a page of two columns they span both."""
    paired = (other for other in others if Pairing.possible(report, other))
    tests = [table for other in paired for table in Pairing.tables(report, other, measure)]
    latex = [
        *(each.latex(measure) for each in report.each()),
        tables.written([*distance_tables([report, *others], measure), *tests], "latex"),
    ]
    return "\n".join(latex).replace("{table}", "{table*}")


def study_destinations(folder: Path, settings: SweepSettings, others: int = 0) -> dict[str, Destination]:
    """Where each of the `study_files` goes. Before the work, this refuses a folder where one would replace an input."""
    figures = ["figure", "heads"] if settings.heads else ["figure"]
    figures += ["distance"] if DISTANCE in settings.scorers else []
    names = [f"{figure}.{kind}" for figure in figures for kind in (*KINDS, "csv")]
    names += ["table.tex", "documents.csv", "methods.txt", "methods.tex", "command.txt"]
    names += [f"documents-{number}.csv" for number in range(2, others + 2)]
    return {name: Destination(folder / name, settings.corpora) for name in names}


def zipped(files: Mapping[str, bytes]) -> bytes:
    """The files as one archive."""
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, file in files.items():
            archive.writestr(name, file)
    return content.getvalue()
