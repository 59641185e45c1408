"""The ES modules and style sheets of ``web/``, for a page or a file that may load nothing else."""

import html
import json
from functools import cache
from pathlib import Path
from string import Template
from typing import Any

_WEB = Path(__file__).resolve().parent
_FOLDERS = (".", "lessons", "map", "screening", "viewer")


def _inline_json(value: object) -> str:
    return json.dumps(value, separators=(",", ":")).replace("<", "\\u003c")  # So that no text can close its <script>.


def _sources(suffix: str) -> dict[str, str]:
    """The viewers' files, by their names in the folder. The app's frame and its other components have their own."""
    paths = sorted(path for folder in _FOLDERS for path in (_WEB / folder).glob(f"*{suffix}") if path.stem != "frame")
    return {path.relative_to(_WEB).as_posix(): path.read_text("utf-8") for path in paths}


@cache
def loader() -> str:
    """A script that defines ``load(name)``, which imports one of the modules."""
    sources = _sources(".js")
    return f"{sources.pop('loader.js')}\nconst load = moduleLoader({_inline_json(sources)});\n"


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
