"""What a visitor has said of documents' subjects: the terms that they accepted, rejected and added."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace

from kpe_core.documents.document import Document
from kpe_core.errors import KpeError
from kpe_core.extraction.corrections import Choice, Corrections
from kpe_core.extraction.record import SubjectRecord
from kpe_core.storage.digests import digest
from kpe_core.workspace import library
from kpe_core.workspace.collections import CorpusChoice
from kpe_core.workspace.labels import key_of
from kpe_core.workspace.results import StoredResult
from kpe_core.workspace.store import Shelf, Workspace


def family_of(indexer: StoredResult | None) -> str:
    """Indexers that were learned from one another share their user's choices."""
    return str(indexer.value["family"]) if indexer else "suggested"


def _choices(workspace: Workspace) -> Shelf:
    """It holds no text: a document is known by its digest."""
    return Shelf(workspace, "subject_choices", choices=list, shown=list)


def choices_of(workspace: Workspace, indexer: StoredResult | None) -> dict[str, Corrections]:
    """By `key_of` each document, what the user has said of its subjects."""
    prefix = f"{family_of(indexer)}."
    return {
        key.removeprefix(prefix): Corrections(dict(record["choices"]), tuple(record["shown"]))
        for key, record in _choices(workspace).all().items()
        if key.startswith(prefix)
    }


def choose(
    workspace: Workspace,
    indexer: StoredResult | None,
    document: Document,
    term: str,
    choice: Choice | None,
    shown: Sequence[str],
) -> None:
    """Accept or reject `term`, or with None take that back. `shown` is the list that the user has before them."""
    key = f"{family_of(indexer)}.{key_of(document)}"
    with workspace.transaction():
        corrections = choices_of(workspace, indexer).get(key_of(document), Corrections()).changed(term, choice)
        if corrections.choices:
            _choices(workspace).put(key, {"choices": list(corrections.choices.items()), "shown": list(shown)})
        else:
            _choices(workspace).remove(key)


def follow_edit(workspace: Workspace, before: Document, after: Document) -> None:
    """Carry the choices under every indexer over a small edit. Those that the new text already has come first."""
    shelf, old_key, new_key = _choices(workspace), key_of(before), key_of(after)
    with workspace.transaction():
        for key, record in shelf.all().items():
            family, _, text = key.rpartition(".")
            if text == old_key:
                later = shelf.get(f"{family}.{new_key}", {}).get("choices", ())
                choices = dict(record["choices"]) | dict(later)
                shelf.put(f"{family}.{new_key}", record | {"choices": list(choices.items())})


def release(workspace: Workspace, document: Document) -> None:
    """Drop the choices of a text that was edited away, unless something in the workspace still holds that text."""
    shelf, text = _choices(workspace), key_of(document)
    keys = [key for key in shelf.all() if key.endswith(f".{text}")]
    if keys and text not in map(key_of, texts_in(workspace)):
        for key in keys:
            shelf.remove(key)


def with_choices(subjects: Sequence[SubjectRecord], corrections: Corrections | None) -> list[SubjectRecord]:
    """Without the rejected subjects, with the accepted ones marked, and with the added ones last."""
    if corrections is None:
        return list(subjects)
    kept = [subject.copy() for subject in subjects if corrections.of(subject["term"]) != "rejected"]
    for subject in kept:
        if corrections.of(subject["term"]):
            subject["status"] = "accepted"
    added = corrections.added_to([subject["term"] for subject in subjects])
    return kept + [SubjectRecord(term=term, confidence=None, evidence=None, id=None, status="added") for term in added]


def texts_in(workspace: Workspace) -> Iterable[Document]:
    """Every document of the library that can be read."""
    for item in library.recent(workspace):
        with suppress(KpeError):
            if item.kind == "document":
                yield library.stored_document(workspace, item.files[0])
            else:
                yield from CorpusChoice.of_item(workspace, item, labelled=False).load()


def corrections_digest(workspace: Workspace, indexer: StoredResult | None) -> str:
    """Changes with every choice."""
    return digest({key: corrections.labels for key, corrections in choices_of(workspace, indexer).items()})[:12]


def corrected_documents(workspace: Workspace, indexer: StoredResult, texts: Iterable[Document]) -> dict[str, Document]:
    """Each corrected document, with the list as the user left it for its labels."""
    choices = choices_of(workspace, indexer)
    return {
        key: replace(document, keyphrases=choices[key].labels)
        for document in (texts if choices else ())
        if (key := key_of(document)) in choices and choices[key].labels
    }
