"""What jobs have made, kept until the user deletes it."""

import gzip
import json
import re
import time
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field
from functools import lru_cache
from typing import Any

from kpe_core.notices import Notice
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
    notices: tuple[Notice, ...] = ()

    @property
    def value(self) -> Any:
        """The JSON that was kept, read once and shared: do not change it. A damaged file raises KpeError."""
        return _value(self.workspace, self.files[0])


def keep(workspace: Workspace, id: str, value: Any, notices: Iterable[Notice] = (), /, **about: Any) -> None:
    """Store `value` as the result `id`, in place of any earlier one. `about` has its other fields."""
    content = gzip.compress(json.dumps(value).encode(), 1, mtime=0)
    with workspace.transaction():
        workspace.results.put(id, about | {"made": time.time(), "files": [workspace.add_file(content)]})
        keep_notices(workspace, id, notices)


def keep_notices(workspace: Workspace, id: str, notices: Iterable[Notice]) -> None:
    """Store `notices` with the result `id`, if there is one."""
    with workspace.transaction():
        if record := workspace.results.get(id):
            workspace.results.put(id, record | {"notices": [asdict(notice) for notice in notices]})


def find(workspace: Workspace, id: str) -> StoredResult | None:
    """The result with this id."""
    record = workspace.results.get(id)
    return _result(workspace, id, record) if record else None


def of_kind(workspace: Workspace, kind: str) -> list[StoredResult]:
    """The results of a kind, newest first."""
    results = (
        _result(workspace, id, record) for id, record in workspace.results.all().items() if record["kind"] == kind
    )
    return sorted(results, key=lambda result: -result.made)


def _result(workspace: Workspace, id: str, record: Mapping[str, Any]) -> StoredResult:
    fields = {name: record[name] for name in ("kind", "title", "made", "arguments", "finished", "files")}
    fields["title"] = _with_present_names(workspace, record["title"], record["arguments"])
    notices = tuple(Notice(**notice) for notice in record.get("notices", ()))
    return StoredResult(workspace=workspace, id=id, notices=notices, **fields)


def _with_present_names(workspace: Workspace, title: str, arguments: Mapping[str, Any]) -> str:
    """`title`, after any renaming of the collections that it was made from."""
    for corpus in arguments.get("corpora") or [arguments.get("corpus")]:
        if isinstance(corpus, dict) and (item := workspace.items.get(corpus.get("item") or "")):
            old_name = re.compile(rf"(?<!\w){re.escape(corpus['name'])}(?!\w)")
            title = item["name"].join(old_name.split(title, maxsplit=1))
    return title


@lru_cache(maxsize=16)
def _value(workspace: Workspace, file: str) -> Any:
    return json.loads(gzip.decompress(workspace.file(file)))
