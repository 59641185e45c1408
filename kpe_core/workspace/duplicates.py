"""The user's decisions about a collection's duplicates. They belong to the collection, and are deleted with it."""

from kpe_core.documents.duplicates.decisions import NO_DECISIONS, DuplicateDecisions
from kpe_core.storage.digests import digest
from kpe_core.workspace import library
from kpe_core.workspace.collections import CorpusChoice


def decisions_of(corpus: CorpusChoice) -> DuplicateDecisions:
    """What the user has decided so far. A named corpus has no decisions."""
    stored = corpus.workspace.values.get(_key(corpus)) if corpus.uploaded else None
    return DuplicateDecisions.from_json(stored) if stored else NO_DECISIONS


def decide(corpus: CorpusChoice, first: str, second: str, same: bool | None) -> None:
    """Store whether the records with these ids are the `same` work. None takes the decision back."""
    with corpus.workspace.transaction():
        decisions = decisions_of(corpus).deciding(first, second, same)
        corpus.workspace.values.put(_key(corpus), decisions.to_json())


def _key(corpus: CorpusChoice) -> str:
    """Another sheet or another id column gives the same ids to other records, so each has decisions of its own."""
    reading = [corpus.options.get(option) for option in ("sheet", "id_column")]
    return library.key_for(str(corpus.item), f"duplicates/{digest(reading)[:12]}")
