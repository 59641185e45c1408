"""The commands with which someone else repeats a study, from a folder that holds its files."""

from collections.abc import Sequence
from dataclasses import replace

from kpe_core.documents.corpora.named import find_named
from kpe_core.probing.report import MEASURE, SweepReport
from kpe_core.probing.settings import DECISIONS_FILE, public_name


def commands(report: SweepReport, measure: str, others: Sequence[SweepReport] = ()) -> list[list[str]]:
    """Each command's words. One of the `others` that differs only in its encoder joins the first by ``--against``."""

    def words(of: SweepReport) -> list[str]:
        words = of.run.header.settings.with_public_names().words(of.protocol, of.transform)
        return words if measure == MEASURE else [*words, "--measure", measure]

    first, separate = words(report), []
    header = report.run.header
    for other in others:
        settings = other.run.header.settings
        if other.run.header.corpus == header.corpus and settings == replace(header.settings, encoder=settings.encoder):
            first += ["--against", public_name(settings.encoder)]
        else:
            separate.append(words(other))
    return [first, *separate]


def files_note(reports: Sequence[SweepReport]) -> str:
    """Which files and folders the `commands` need, as a sentence. It is empty if they need none."""
    names = []
    for settings in (report.run.header.settings for report in reports):
        names += [public_name(corpus) for corpus in settings.corpora if not find_named(corpus)]
        if settings.decisions:
            names.append(DECISIONS_FILE)
        if public_name(settings.encoder) != settings.encoder:
            names.append(public_name(settings.encoder))
    return f"First copy {' and '.join(dict.fromkeys(names))} into the folder where you run it." if names else ""
