"""The ES modules and style sheets of ``web/``, for a page or a file that may load nothing else."""

import html
import json
import posixpath
import re
from functools import cache
from pathlib import Path
from string import Template
from typing import Any

_WEB = Path(__file__).resolve().parent
_FOLDERS = (".", "lessons", "map", "screening", "viewer")
_IMPORTED = re.compile(r' from "(\.[^"]+)";$', re.MULTILINE)


def _inline_json(value: object) -> str:
    return json.dumps(value, separators=(",", ":")).replace("<", "\\u003c")  # So that no text can close its <script>.


def _sources(suffix: str) -> dict[str, str]:
    """The viewers' files, by their names in the folder. The app's frame and its other components have their own."""
    paths = sorted(path for folder in _FOLDERS for path in (_WEB / folder).glob(f"*{suffix}") if path.stem != "frame")
    return {path.relative_to(_WEB).as_posix(): path.read_text("utf-8") for path in paths}


@cache
def loader(*entries: str) -> str:
    """A script that defines ``load(name)``, which imports one of the modules, or only one of the `entries`."""
    sources = _sources(".js")
    start = sources.pop("loader.js")
    needed = list(entries or sources)
    for name in needed:  # The list grows as it is read.
        imported = (posixpath.normpath(f"{name}/../{path}") for path in _IMPORTED.findall(sources[name]))
        needed.extend(module for module in imported if module not in needed)
    return f"{start}\nconst load = moduleLoader({_inline_json({name: sources[name] for name in needed})});\n"


@cache
def styles() -> str:
    """Every style sheet."""
    return "\n".join(_sources(".css").values())


def page_around(entry: str, title: str) -> list[str]:
    """What an HTML file of `entry` has before and after its scene, so that a browser can put in its present view."""
    parts = {"title": html.escape(title), "styles": styles(), "loader": loader(), "entry": entry}
    return [Template(half).substitute(parts) for half in (_WEB / "page.html").read_text("utf-8").split("$scene")]


def page(entry: str, title: str, scene: dict[str, Any]) -> bytes:
    """The module `entry` with its `scene`, as one HTML file."""
    return _inline_json(scene).join(page_around(entry, title)).encode(errors="replace")
