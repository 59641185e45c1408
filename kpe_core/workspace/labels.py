"""The documents that the user has corrected, each known by its text wherever that turns up."""

import json
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from kpe_core.documents.document import Document
from kpe_core.errors import KpeError
from kpe_core.extraction.corrections import Corrections
from kpe_core.storage.digests import digest
from kpe_core.workspace import library
from kpe_core.workspace.collections import CorpusChoice
from kpe_core.workspace.store import Workspace


def key_of(document: Document) -> str:
    """What a document's corrections are kept under."""
    return digest(document.full_text)[:24]


def corrections_of(workspace: Workspace, document: Document) -> Corrections:
    """What the user has said of this text."""
    return _restored(workspace.labels.get(key_of(document), {}))


def update(workspace: Workspace, document: Document, change: Callable[[Corrections], Corrections]) -> None:
    """Store ``change(corrections)``, so that what another tab stores meanwhile is not lost."""
    with workspace.transaction():
        keep(workspace, document, change(corrections_of(workspace, document)))


def keep(workspace: Workspace, document: Document, corrections: Corrections) -> None:
    """Keep a document with its corrections."""
    with workspace.transaction():
        if corrections.choices:
            file = workspace.add_file(library.document_bytes(Document(text=document.text, title=document.title)))
            record = {"files": [file], "choices": list(corrections.choices.items())}
            workspace.labels.put(key_of(document), record | {"shown": corrections.shown, "language": document.language})
        else:
            workspace.labels.remove(key_of(document))


def follow_edit(workspace: Workspace, before: Document, after: Document) -> None:
    """Carry corrections over a small edit of their text. Those that the new text already has come first."""
    with workspace.transaction():
        earlier, later = corrections_of(workspace, before), corrections_of(workspace, after)
        if earlier.choices:
            keep(workspace, after, replace(earlier, choices={**earlier.choices, **later.choices}))


def release(workspace: Workspace, document: Document) -> None:
    """Drop the corrections of a text that was edited away, unless something in the workspace still holds that text."""
    key = key_of(document)
    if workspace.labels.get(key) and not any(key in keys_in(workspace, item) for item in library.recent(workspace)):
        workspace.labels.remove(key)


def keys_in(workspace: Workspace, item: library.Item) -> list[str]:
    """The keys of the corrected texts that `item` holds. One that cannot be read holds none."""
    try:
        if item.kind == "document":
            documents = [library.stored_document(workspace, item.files[0])]
        else:
            documents = CorpusChoice.of_item(workspace, item, labelled=False).load()
    except KpeError:
        return []
    return sorted(workspace.labels.all().keys() & set(map(key_of, documents)))


def corrected(workspace: Workspace) -> list[tuple[Document, Corrections]]:
    """Each document that has a correction, with its corrections."""
    pairs = []
    for key, record in sorted(workspace.labels.all().items()):
        document = library.stored_document(workspace, record["files"][0])
        pairs.append((replace(document, id=key[:8], language=record.get("language", "")), _restored(record)))
    return pairs


def labelled(workspace: Workspace) -> list[Document]:
    """The corrected documents, each with the list as the user left it for its keyphrases, unless that is empty."""
    pairs = corrected(workspace)
    return [replace(document, keyphrases=corrections.labels) for document, corrections in pairs if corrections.labels]


def count(workspace: Workspace) -> int:
    """How many documents have a correction."""
    return len(workspace.labels.all())


def _restored(record: Mapping[str, Any]) -> Corrections:
    return Corrections(dict(record.get("choices", ())), tuple(record.get("shown", ())))


def as_collection(workspace: Workspace) -> library.Item:
    """The labelled documents in a file that later corrections leave alone, so that a job can name it."""
    columns = ("id", "title", "text", "keyphrases")
    rows = ({name: getattr(document, name) for name in columns} for document in labelled(workspace))
    content = "".join(json.dumps(row) + "\n" for row in rows).encode()
    with workspace.transaction():
        id = digest(content)[:12]
        if not (item := library.find(workspace, id)):
            for copy in unused_copies(workspace):
                workspace.items.remove(copy.id)
            new = library.Item(
                id=id, kind="collection", name="corrections", used=0, files=[workspace.add_file(content)]
            )
            item = library.save(workspace, new, file_names=["corrections.jsonl"], part_of=library.CORRECTIONS)
        return item


def unused_copies(workspace: Workspace) -> list[library.Item]:
    """The files that `as_collection` has made, and that no result or job names."""
    return [
        copy
        for copy in library.parts_of(workspace, library.CORRECTIONS)
        if not any(library.made_from(shelf, [copy.id]) for shelf in (workspace.results, workspace.jobs))
    ]
