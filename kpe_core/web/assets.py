"""The browser code of ``web/`` as one script, for a page or a file that may load nothing else.

The modules there are plain ES modules that keep to two forms: ``import { a, b } from "./name.js";`` and
``export function`` (or ``const``, or ``class``) at the start of a line.
"""

import html
import re
from functools import cache
from pathlib import Path
from string import Template

WEB = Path(__file__).resolve().parent
_IMPORT = re.compile(r'^import (\{[^}]*\}) from "([^"]+)";$', re.MULTILINE)
_EXPORT = re.compile(r"^export ((?:function\*?|const|class) (\w+))", re.MULTILINE)


@cache
def script(entry: str) -> str:
    """`entry` and all that it imports, each in a scope of its own. It leaves the entry's exports in ``main``."""
    scopes: dict[Path, str] = {}

    def include(path: Path) -> str:
        name = re.sub(r"\W", "_", path.relative_to(WEB).as_posix())
        if path not in scopes:
            source = _IMPORT.sub(
                lambda found: f"const {found[1]} = {include((path.parent / found[2]).resolve())};",
                path.read_text(encoding="utf-8"),
            )
            exports = ", ".join(found[2] for found in _EXPORT.finditer(source))
            body = _EXPORT.sub(r"\1", source)
            scopes[path] = f"const {name} = (() => {{\n{body}\nreturn {{ {exports} }};\n}})();\n"
        return name

    main = include(WEB / entry)
    return f"{''.join(scopes.values())}const main = {main};\n"


@cache
def styles() -> str:
    """Every style sheet."""
    return "\n".join(path.read_text(encoding="utf-8") for path in sorted(WEB.rglob("*.css")))


def page_around(entry: str, title: str) -> list[str]:
    """What an HTML file of `entry` has before and after its scene, so that a browser can put in its present view."""
    halves = (WEB / "page.html").read_text(encoding="utf-8").split("$scene")
    parts = {"title": html.escape(title), "styles": styles(), "script": script(entry)}
    return [Template(half).substitute(parts) for half in halves]
