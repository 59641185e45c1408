"""The documents and collections of a workspace: add, open and rename them."""

import itertools
import json
import os
import time
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, fields, replace
from functools import lru_cache
from typing import Any, Literal

from kpe_core.documents.document import Document
from kpe_core.documents.reading import ReadOptions
from kpe_core.documents.sources import Gathered, read_uploads
from kpe_core.errors import KpeError
from kpe_core.storage.digests import digest
from kpe_core.workspace.store import Shelf, Workspace

Kind = Literal["document", "collection"]
CORRECTIONS = "corrections"  # What each copy of the corrected documents is part of.
LONGEST_NAME = 120
_TITLE_LENGTH = 60
_STORED_FIELDS = ("text", "id", "title", "keyphrases", "tagged", "warnings", "converted")


@dataclass(frozen=True, kw_only=True)
class Item:
    """A document, or a collection: the `files` that were uploaded under `file_names`, and the `options` to read them.

    `used` is when it was last opened. A document that the user has not `renamed` is named by its first words.
    The document of a collection that was opened last is `part_of` it, and is not listed.
    """

    id: str
    kind: Kind
    name: str
    used: float
    files: Sequence[str]
    file_names: Sequence[str] = ()
    options: Mapping[str, str] = field(default_factory=dict)
    renamed: bool = False
    part_of: str | None = None


def find(workspace: Workspace, id: str, kind: Kind | None = None) -> Item | None:
    """The item with this id."""
    record = workspace.items.get(id)
    return _item(id, record) if record and kind in (None, record["kind"]) else None


def _item(id: str, record: Mapping[str, Any]) -> Item:
    known: dict[str, Any] = {part.name: record[part.name] for part in fields(Item) if part.name in record}
    known["id"] = id
    return Item(**known)


def recent(workspace: Workspace, kind: Kind | None = None) -> list[Item]:
    """The items, the one used last first."""
    items = (_item(id, record) for id, record in workspace.items.all().items())
    return sorted(
        (item for item in items if kind in (None, item.kind) and not item.part_of), key=lambda item: -item.used
    )


def save(workspace: Workspace, item: Item, **changes: Any) -> Item:
    """Keep `item` with `changes`, as the one used last."""
    with workspace.transaction():
        item = replace(
            find(workspace, item.id) or item, used=time.time(), **changes
        )  # Another tab may have changed it.
        workspace.items.put(item.id, {name: value for name, value in asdict(item).items() if name != "id"})
    return item


def add_document(workspace: Workspace, document: Document, *, edit_of: Item | None = None) -> Item:
    """Keep `document`, once however often it is brought. As an `edit_of` another, it takes that one's place."""
    with workspace.transaction():
        file = workspace.add_file(document_bytes(document))
        name = free_name(workspace, title_of(document) or "Blank", edit_of)
        if edit_of:
            return save(workspace, edit_of, files=[file], name=edit_of.name if edit_of.renamed else name)
        same = next((item for item in recent(workspace, "document") if file in item.files), None)
        return save(workspace, same or Item(id=os.urandom(6).hex(), kind="document", name=name, used=0, files=[file]))


def add_part(workspace: Workspace, document: Document, collection: str) -> Item:
    """Keep a document of a `collection`, in place of the one that was opened before."""
    with workspace.transaction():
        id, file = f"{collection}-open", workspace.add_file(document_bytes(document))
        before = find(workspace, id) or Item(id=id, kind="document", name="", used=0, files=[], part_of=collection)
        return before if file in before.files else save(workspace, before, files=[file])


def add_collection(workspace: Workspace, files: Sequence[tuple[str, bytes]]) -> Item:
    """Keep uploaded files as they are. The same files again are the same collection, with its choice of columns."""
    with workspace.transaction():
        stored: list[str] = []
        try:
            stored.extend(workspace.add_file(content) for _, content in files)
        except KpeError:
            workspace.drop_files(stored)
            raise
        names = [name for name, _ in files]
        name = free_name(workspace, _name_of_files(names))
        id = digest([names, stored])[:12]
        new = Item(id=id, kind="collection", name=name, used=0, files=stored, file_names=names)
        return save(workspace, find(workspace, id) or new)


def rename(workspace: Workspace, item: Item, name: str) -> None:
    """Give `item` a name that no other has."""
    name = " ".join(name.split())
    if not 0 < len(name) <= LONGEST_NAME:
        raise KpeError(f"Give a name of 1 to {LONGEST_NAME} characters.")
    with workspace.transaction():
        if name != free_name(workspace, name, item):
            raise KpeError(f"Something is already called {name}. Choose another name.")
        workspace.items.put(item.id, workspace.items.get(item.id) | {"name": name, "renamed": True})


def key_for(owner: str, name: str) -> str:
    """The key of a value that belongs to the item or the result `owner`, and is deleted and restored with it."""
    return f"{owner}/{name}"


def made_from(shelf: Shelf, ids: Sequence[str]) -> dict[str, Any]:
    """The records of the results or the jobs whose arguments name one of these items."""
    return {
        key: record for key, record in shelf.all().items() if any(id in json.dumps(record["arguments"]) for id in ids)
    }


def parts_of(workspace: Workspace, whole: str) -> list[Item]:
    """The items that are not listed because they are `part_of` this."""
    return [_item(id, record) for id, record in workspace.items.all().items() if record.get("part_of") == whole]


def document_bytes(document: Document) -> bytes:
    """A document as the workspace stores it."""
    return json.dumps({name: getattr(document, name) for name in _STORED_FIELDS}).encode()


@lru_cache(maxsize=32)
def stored_document(workspace: Workspace, file: str) -> Document:
    """The document in one of the workspace's files."""
    stored = json.loads(workspace.file(file))
    tagged = stored["tagged"] and tuple(tuple(map(tuple, sentence)) for sentence in stored["tagged"])
    lists = {name: tuple(stored[name]) for name in ("keyphrases", "warnings")}
    return Document(**stored | lists | {"tagged": tagged})


def files_of(workspace: Workspace, item: Item) -> list[tuple[str, bytes]]:
    """A collection's files, as they were uploaded."""
    return [(name, workspace.file(file)) for name, file in zip(item.file_names, item.files, strict=True)]


def read(workspace: Workspace, id: str, options: ReadOptions) -> Gathered:
    """A collection's documents. The last few readings are kept, so that no click parses a file again."""
    if isinstance(outcome := _reading(workspace, id, options), KpeError):
        raise outcome.with_traceback(None)
    return outcome


@lru_cache(maxsize=24)
def _reading(workspace: Workspace, id: str, options: ReadOptions) -> Gathered | KpeError:
    if not (item := find(workspace, id, "collection")):
        raise KpeError("That collection has been deleted from the workspace. Upload it again.")
    files = files_of(workspace, item)
    try:
        return read_uploads(files, options)
    except KpeError as error:
        return error


def forget_readings() -> None:
    """Let go of what was read, for any workspace."""
    _reading.cache_clear()
    stored_document.cache_clear()


def title_of(document: Document) -> str:
    """A document's title, or else its first words."""
    line = " ".join(document.full_text.strip()[: 2 * _TITLE_LENGTH].partition("\n")[0].split())
    return line if len(line) <= _TITLE_LENGTH else f"{line[:_TITLE_LENGTH].rstrip()}…"


def is_small_edit(before: str, after: str) -> bool:
    """Whether `after` keeps nine tenths of `before`, at its two ends."""
    start = len(os.path.commonprefix([before, after]))  # noqa: RUF071 (characters are what we compare)
    end = len(os.path.commonprefix([before[start:][::-1], after[start:][::-1]]))  # noqa: RUF071
    return 10 * (start + end) >= 9 * len(before)


def _name_of_files(names: Sequence[str]) -> str:
    name = ", ".join(names[:2])
    if len(names) > 2:
        name = f"{name} and {len(names) - 2:,} more"
    return name[:LONGEST_NAME]


def free_name(workspace: Workspace, name: str, renaming: Item | None = None) -> str:
    """`name`, with a number if it is taken. Menus tell their entries apart by name."""
    taken = {record["name"] for id, record in workspace.items.all().items() if not renaming or id != renaming.id}
    names = itertools.chain([name], (f"{name} ({number})" for number in itertools.count(2)))
    return next(free for free in names if free not in taken)
