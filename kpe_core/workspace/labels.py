"""The documents that the user has corrected, each known by its text wherever that turns up."""

import json
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from kpe_core.documents.document import Document
from kpe_core.extraction.corrections import Corrections
from kpe_core.storage.digests import digest
from kpe_core.workspace import library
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


def keep(workspace: Workspace, document: Document, corrections: Corrections, item: str | None = None) -> None:
    """Keep a document with its corrections."""
    with workspace.transaction():
        if corrections.choices:
            file = workspace.add_file(library.document_bytes(Document(text=document.text, title=document.title)))
            record = {"item": item, "files": [file], "choices": list(corrections.choices.items())}
            workspace.labels.put(key_of(document), record | {"shown": corrections.shown, "language": document.language})
        else:
            workspace.labels.remove(key_of(document))


def move(workspace: Workspace, before: Document, after: Document, item: str) -> None:
    """Carry corrections over a small edit of their text."""
    if (corrections := corrections_of(workspace, before)).choices and key_of(before) != key_of(after):
        keep(workspace, after, corrections, item)
        workspace.labels.remove(key_of(before))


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
    rows = ({"id": d.id, "title": d.title, "text": d.text, "keyphrases": d.keyphrases} for d in labelled(workspace))
    content = "".join(json.dumps(row) + "\n" for row in rows).encode()
    with workspace.transaction():
        id = digest(content)[:12]
        if not (item := library.find(workspace, id)):
            for old in library.parts_of(workspace, library.CORRECTIONS):
                if not library.made_from(workspace, old):
                    workspace.items.remove(old.id)
            new = library.Item(
                id=id, kind="collection", name="corrections", used=0, files=[workspace.add_file(content)]
            )
            item = library.save(workspace, new, file_names=["corrections.jsonl"], part_of=library.CORRECTIONS)
        return item
