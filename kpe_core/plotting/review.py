"""A map as the files that a paper needs: figures, tables, references, the methods and what repeats them."""

import json
import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from kpe_core.collection.edit_files import SavedEdits, read_edits
from kpe_core.collection.review.command import EDITS_FILE, edits_file
from kpe_core.documents.destination import Destination
from kpe_core.errors import KpeError
from kpe_core.notices import inform, warn
from kpe_core.output.latex import escape_latex
from kpe_core.output.tables import csv_bytes
from kpe_core.plotting.map_file import map_file
from kpe_core.plotting.printing import PICTURE_KINDS
from kpe_core.storage.digests import digest

if TYPE_CHECKING:
    from kpe_core.collection.theme_map import ThemeMap

LONGEST_TITLE = 300
_NAMES = (
    *(f"{figure}.{kind}" for figure in ("map", "themes-by-year", "prisma") for kind in PICTURE_KINDS),
    *("themes-by-year.csv", "prisma.csv", "review.xlsx", "kept.ris", "undecided.ris", "search-terms.txt"),
    *("methods.txt", "methods.tex", "gaps.csv", EDITS_FILE, "command.txt"),
)


def check_title(title: str) -> None:
    """Refuse what cannot head a figure."""
    if not isinstance(title, str) or len(title) > LONGEST_TITLE:
        raise KpeError(f"Give `title=` as a text of at most {LONGEST_TITLE} characters.")


def review_files(theme_map: "ThemeMap", title: str, command: str) -> dict[str, bytes]:
    """By name. If no paper was kept one by one, ``kept.ris`` has all that are on the map."""
    from kpe_core.collection.review.methods import review_methods
    from kpe_core.collection.review.prisma import PrismaFlow
    from kpe_core.collection.review.references import tagged_ris
    from kpe_core.collection.review.sheets import review_workbook
    from kpe_core.collection.screening.report import state_of, terms_text
    from kpe_core.collection.screening.screener import Screener
    from kpe_core.collection.screening.search_terms import proposed_terms
    from kpe_core.plotting.map_years import ThemesByYear
    from kpe_core.plotting.prisma import prisma_picture

    check_title(title)
    flow, methods = PrismaFlow.of(theme_map), review_methods(theme_map)
    mapped, kept = {document.id for document in theme_map.collection.documents}, set(state_of(theme_map).kept)
    files = {f"map.{kind}": map_file(theme_map, kind, title=title) for kind in PICTURE_KINDS}
    if by_year := ThemesByYear.of(theme_map):
        files |= {f"themes-by-year.{kind}": by_year.picture(kind, title) for kind in PICTURE_KINDS}
        files["themes-by-year.csv"] = csv_bytes(*by_year.table())
    else:
        inform("No document has a year, so the export has no themes by year. `year_column=` names a column of years.")
    files |= {f"prisma.{kind}": prisma_picture(flow, kind) for kind in PICTURE_KINDS}
    files["prisma.csv"] = csv_bytes(*flow.table())
    files["review.xlsx"] = review_workbook(theme_map)
    if theme_map.evidence:
        files["gaps.csv"] = map_file(theme_map, "gaps")
    files["kept.ris"] = tagged_ris(theme_map, kept or mapped)
    if kept and mapped - kept:
        files["undecided.ris"] = tagged_ris(theme_map, mapped - kept)
    texts = {"methods.txt": methods, "methods.tex": f"{escape_latex(methods)}\n", "command.txt": f"{command}\n"}
    texts[EDITS_FILE] = edits_file(theme_map)
    if kept:
        texts["search-terms.txt"] = terms_text(proposed_terms(Screener.of(theme_map), theme_map.request.screening))
    return files | {name: text.encode(errors="replace") for name, text in texts.items()}


def review_destinations(folder: Path, inputs: Sequence[str | os.PathLike[str]]) -> dict[str, Destination]:
    """Where each of the `review_files` goes. Before the work, this refuses a folder where they harm an input."""
    if folder.is_file():
        raise KpeError(f"{folder} is a file, and the export needs a folder. Choose another name.")
    for source in map(Path, inputs):
        if source.is_dir() and folder.resolve().is_relative_to(source.resolve()):
            raise KpeError(f"{folder} is in the input {source}, so it would be read as documents. Export elsewhere.")
    return {name: Destination(folder / name, inputs) for name in _NAMES}


def write_review(files: Mapping[str, bytes], destinations: Mapping[str, Destination]) -> None:
    """Write the files, and name those of an earlier export that this one does not replace."""
    _set_aside_other_decisions(destinations[EDITS_FILE].path, files[EDITS_FILE])
    for name, content in files.items():
        destinations[name].write(content)
    older = [name for name, place in destinations.items() if name not in files and place.path and place.path.exists()]
    if older:
        warn(f"These files are left from an earlier export, and do not belong to this one: {', '.join(older)}.")


def _set_aside_other_decisions(path: Path | None, content: bytes) -> None:
    """The file that is about to be replaced may be the only copy of decisions that this map was made without."""
    if not path or not path.is_file():
        return
    later = SavedEdits.from_json(json.loads(content), EDITS_FILE)
    with suppress(KpeError):  # A file that cannot be read as edits is set aside too.
        earlier = read_edits(path)
        if set(earlier.steps) <= set(later.steps) and set(earlier.screening.steps) <= set(later.screening.steps):
            return
    copy = path.with_name(f"edits-{digest(path)[:6]}.json")
    Destination(copy).write(path.read_bytes())
    warn(f"{path} held decisions that this map was made without. They are now in {copy.name}, which `edits=` takes.")
