"""What jobs have made, kept until the user deletes it."""

import gzip
import json
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from kpe_core.workspace.store import Workspace


@dataclass(frozen=True, kw_only=True)
class StoredResult:
    """What the job `id` of a `kind` kept, when it was given `arguments`; unless `finished`, only so far."""

    workspace: Workspace = field(repr=False)
    id: str
    kind: str
    title: str
    made: float
    arguments: Mapping[str, Any]
    finished: bool
    files: list[str]

    @property
    def value(self) -> Any:
        """The JSON that was kept, read once and shared: do not change it. A damaged file raises KpeError."""
        return _value(self.workspace, self.files[0])


def keep(workspace: Workspace, id: str, value: Any, **about: Any) -> None:
    """Store `value` as the result `id`, in place of any earlier one. `about` has its other fields."""
    content = gzip.compress(json.dumps(value).encode(), 1, mtime=0)
    with workspace.lock:
        before = workspace.results.get(id, {}).get("files", [])
        workspace.results.put(id, about | {"made": time.time(), "files": [workspace.add_file(content)]})
        workspace.drop_files(before)


def of_kind(workspace: Workspace, kind: str) -> list[StoredResult]:
    """The results of a kind, newest first."""
    results = (StoredResult(workspace=workspace, id=id, **record) for id, record in workspace.results.all().items())
    return sorted((result for result in results if result.kind == kind), key=lambda result: -result.made)


@lru_cache(maxsize=16)
def _value(workspace: Workspace, file: str) -> Any:
    return json.loads(gzip.decompress(workspace.file(file)))
