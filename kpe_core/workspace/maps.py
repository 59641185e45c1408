"""A collection's edits in the workspace. They serve all its maps, whatever the method, and are deleted with it."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from kpe_core.errors import KpeError
from kpe_core.workspace import results
from kpe_core.workspace.collections import CorpusChoice

if TYPE_CHECKING:
    from kpe_core.collection.edits import MapEdit

_KIND = "map edits"


def edits_of(corpus: CorpusChoice) -> tuple["MapEdit", ...]:
    """The edits that were last kept for `corpus`."""
    from kpe_core.collection.edits import restored

    kept = next((own for own in results.of_kind(corpus.workspace, _KIND) if own.id == _id(corpus)), None)
    try:
        value = kept and kept.value
    except KpeError:
        corpus.workspace.results.remove(_id(corpus))
        raise KpeError("The workspace's copy of this map's edits is damaged. Reload to go on without them.") from None
    return restored(value, "The workspace") if value else ()


def keep_edits(corpus: CorpusChoice, edits: Sequence["MapEdit"]) -> None:
    """Keep these in place of the earlier ones."""
    from kpe_core.collection.edits import stored

    about = {"kind": _KIND, "title": corpus.name, "arguments": {"corpus": corpus.reference}, "finished": True}
    results.keep(corpus.workspace, _id(corpus), stored(edits), **about)


def _id(corpus: CorpusChoice) -> str:
    return f"edits of {corpus.item or corpus.name}"
