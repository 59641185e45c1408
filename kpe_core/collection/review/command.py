"""The command that repeats a map. All that the user has decided is in the file of its edits."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from kpe_core.rankers import methods

if TYPE_CHECKING:
    from kpe_core.collection.theme_map import ThemeMap

EDITS_FILE = "edits.json"


def edits_file(theme_map: "ThemeMap") -> str:
    """The content of the `EDITS_FILE`: the themes, the edits and the screening."""
    return json.dumps(theme_map.saved_edits.to_json(), indent=1)


def map_command(theme_map: "ThemeMap", source: Sequence[str], edits: str, title: str = "") -> list[str]:
    """The words of the command, up to its outputs. `source` has the input's paths and the flags that read them."""
    request = theme_map.request
    words = ["kpe", "map", *source]
    if request.method != methods.DEFAULT:
        words += ["--method", request.method]
    if request.themes:
        words += ["--themes", str(request.themes)]
    if request.keep_duplicates:
        words += ["--keep-duplicates"]
    if request.vocabulary_name:
        words += ["--vocabulary", request.vocabulary_name]
    if request.columns:
        words += ["--columns", *request.columns]
    if title:
        words += [f"--title={title}"] if title.startswith("-") else ["--title", title]
    return [*words, "--edits", edits]


def python_call(theme_map: "ThemeMap", folder: Path, title: str) -> str:
    """What repeats an export from Python, where the records need not come from a file."""
    request = theme_map.request
    options: dict[str, object] = {"edits": str(folder / EDITS_FILE), "method": request.method}
    if request.vocabulary_name:
        options["vocabulary"] = request.vocabulary_name
    if request.columns:
        options["columns"] = list(request.columns)
    keywords = ", ".join(f"{name}={value!r}" for name, value in options.items())
    call = f"collection_map(records, {keywords}).export({str(folder)!r}, title={title!r})"
    return f"# In Python, where `records` is what collection_map was given:\n{call}"
