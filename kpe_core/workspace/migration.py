"""Format 1 of the workspace kept each record in a JSON file. Its records move into the database as they are."""

import json
from collections.abc import Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from kpe_core.workspace.store import Workspace

_SHELVES = ("values", "items", "labels", "jobs", "results")


def migrate(workspace: "Workspace") -> None:
    """A file is removed only once its record is stored. One that cannot be read stays for the next start."""
    paths = [path for shelf in _SHELVES for path in workspace.folder.glob(f"{shelf}/*.json")]
    if not paths:
        return
    moved = []
    with workspace.transaction():
        for path in filter(lambda path: path.exists(), paths):  # Another process may have been first.
            try:
                record = json.loads(path.read_bytes())
                workspace.write(path.parent.name, record["key"], json.dumps(record["value"]))
                moved.append(path)
            except (OSError, ValueError, KeyError, TypeError):
                name = f"{path.parent.name}/{path.name}"
                workspace.troubles[name] = f"The workspace's record {name} cannot be read, and was left out."
    if "writing" not in workspace.troubles:
        for path in moved:
            with suppress(OSError):
                path.unlink()
                path.parent.rmdir()


def migrated_job(record: Mapping[str, Any]) -> Mapping[str, Any]:
    """An unfinished job that draws a corpus's disk resumes as its map, of which the disk is a view."""
    if record["work"] != "kpe_core.ui.disk.views:_draw":
        return record
    arguments = {name: record["arguments"][name] for name in ("corpus", "method")}
    return {**record, "work": "kpe_core.ui.map.launch:_map", "kind": "map", "page": "Map", "arguments": arguments}
