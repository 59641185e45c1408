"""Deleting from a workspace: say what will go, set it aside, and restore it or remove it for good."""

import json
import time
import uuid
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from kpe_core.workspace import labels, library
from kpe_core.workspace.results import StoredResult
from kpe_core.workspace.store import Workspace

DAYS_KEPT = 7


@dataclass(frozen=True)
class Deletion:
    """The `keys` on each shelf that go together under one `name`. `contents` lists, for people, what else that is."""

    name: str
    keys: Mapping[str, Sequence[str]]
    contents: Sequence[str]


def of_item(workspace: Workspace, item: library.Item, corrections: Sequence[str] = ()) -> Deletion:
    """An item with all that was made from it. Corrections belong to their texts, so only the named ones go."""
    items = [item, *library.parts_of(workspace, item.id)]
    if corrections:
        items += labels.unused_copies(workspace)
    return _with_dependants(workspace, item.name, [part.id for part in items], corrections)


def of_corrections(workspace: Workspace) -> Deletion:
    """Every correction, with all that was made from them."""
    copies = [copy.id for copy in library.parts_of(workspace, library.CORRECTIONS)]
    return _with_dependants(workspace, "Your corrections", copies, list(workspace.labels.all()))


def of_result(result: StoredResult) -> Deletion:
    """One result, with the options that were chosen for it."""
    return Deletion(result.title, {"results": [result.id], "values": _values_of(result.workspace, [result.id])}, ())


def carry_out(workspace: Workspace, deletion: Deletion) -> str:
    """Set the records aside for `DAYS_KEPT` days, and return the id that restores them."""
    id = uuid.uuid4().hex[:12]
    with workspace.transaction():
        records = []
        for shelf, keys in deletion.keys.items():
            for key in keys:
                records += [(shelf, key, json.loads(value)) for value in workspace.read(shelf, key).values()]
                workspace.write(shelf, key, None)
        workspace.deleted.put(id, {"name": deletion.name, "time": time.time(), "records": records})
    library.forget_readings()
    return id


def restore(workspace: Workspace, id: str) -> None:
    """Undo a deletion. What the user has stored under the same keys since then is kept."""
    with workspace.transaction():
        for shelf, key, value in workspace.deleted.get(id, {}).get("records", ()):
            if shelf == "labels" and (newer := workspace.labels.get(key)):
                choices = dict(value["choices"]) | dict(newer["choices"])
                workspace.labels.put(key, newer | {"choices": list(choices.items())})
            elif not workspace.read(shelf, key):
                if shelf == "items" and not value.get("part_of"):
                    value["name"] = library.free_name(workspace, value["name"])
                workspace.write(shelf, key, json.dumps(value))
        workspace.deleted.remove(id)


def remove_expired(workspace: Workspace) -> None:
    """Remove for good what was deleted more than `DAYS_KEPT` days ago."""
    for id, record in workspace.deleted.all().items():
        if time.time() - record["time"] > DAYS_KEPT * 24 * 3600:
            workspace.deleted.remove(id)


def _with_dependants(workspace: Workspace, name: str, items: Sequence[str], corrections: Sequence[str]) -> Deletion:
    results = library.made_from(workspace.results, items)
    jobs = library.made_from(workspace.jobs, items)
    values = _values_of(workspace, [*items, *results])
    contents = [f"{record['kind'].capitalize()}: {record['title']}" for record in results.values()]
    contents += [f"Unfinished job: {record['title']}" for record in jobs.values()]
    if values:
        contents.append("The options and decisions that you chose for it")
    if corrections:
        contents.append(f"Corrected documents: {len(corrections):,}")
    keys = {"items": items, "results": list(results), "jobs": list(jobs), "values": values, "labels": corrections}
    return Deletion(name, keys, contents)


def _values_of(workspace: Workspace, owners: Sequence[str]) -> list[str]:
    prefixes = tuple(library.key_for(owner, "") for owner in owners)
    return [key for key in workspace.values.all() if key.startswith(prefixes)]
