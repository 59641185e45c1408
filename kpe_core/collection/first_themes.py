"""The themes that a map starts from, before any edit: kept from an earlier map, sorted, or found by consensus."""

from dataclasses import dataclass, replace

import numpy as np

from kpe_core.arrays import Indices
from kpe_core.collection.branches import Branch, grown, grown_from, with_placed
from kpe_core.collection.categories import NO_CATEGORY
from kpe_core.collection.consensus import Consensus
from kpe_core.collection.earlier_themes import carried_over, restored_tree
from kpe_core.collection.encoded import EncodedCollection
from kpe_core.collection.identity import matches_by_identity
from kpe_core.collection.kept_themes import KeptThemes
from kpe_core.collection.request import MapRequest
from kpe_core.collection.sorting import categories_digest, sorted_into
from kpe_core.notices import inform, warn

_LEAST_SHARED = 0.2  # Of the earlier documents or the present ones, whichever are fewer.


@dataclass(frozen=True, eq=False, kw_only=True)
class FirstThemes:
    """`root` has all documents, in `found` themes. It already holds the first `kept_steps` edits.

    `new` numbers the documents that an updated search has brought. `empty` names the categories that got no document.
    """

    root: Branch
    found: int
    kept_steps: int = 0
    are_kept: bool = False
    new: tuple[int, ...] = ()
    empty: tuple[str, ...] = ()


def first_themes(
    request: MapRequest, collection: EncodedCollection, consensus: Consensus, earlier: EncodedCollection | None = None
) -> FirstThemes:
    """The themes of a `collection`. If they are to be found, that is done on the `earlier` documents, if given."""
    names = [*(category.name for category in request.categories), NO_CATEGORY]
    sorting = sorted_into(request.categories, collection) if request.categories else None
    kept = request.edits.kept_themes
    numbers = _documents_of(kept, collection) if kept else {}
    if kept and numbers and _suits(kept, request, collection):
        root = restored_tree(kept.themes, numbers)
        unplaced = np.setdiff1d(np.arange(len(collection.documents)), root.members)
        if sorting is None:
            root = with_placed(root, unplaced, collection)
        else:
            root = _with_sorted(root, unplaced, sorting, names, collection)
        first = FirstThemes(root=root, found=kept.found, kept_steps=kept.steps, are_kept=True)
    else:
        if sorting is not None:
            parts = {name: np.flatnonzero(sorting == label) for label, name in enumerate(names)}
            root = grown_from(collection, {name: part for name, part in parts.items() if len(part)}, consensus.labels)
        else:
            root = _clustered(request, collection, consensus, earlier)
        first = FirstThemes(root=root, found=len(root.children))
    if sorting is not None:
        first = replace(first, empty=tuple(name for label, name in enumerate(names[:-1]) if label not in sorting))
    if first.empty:
        inform(f"Categories that no document was sorted into: {'; '.join(first.empty)}.")
    if kept and numbers:
        first = replace(first, new=_new_documents(kept, numbers, collection))
    return first


def _clustered(
    request: MapRequest, collection: EncodedCollection, consensus: Consensus, earlier: EncodedCollection | None
) -> Branch:
    if earlier and request.edits.clustered_unmerged:
        return carried_over(grown(earlier, request.themes), earlier, collection)
    if request.clusters_remaining:
        remaining, _ = collection.narrowed(collection.selection.screened(request.screening))
        request.check_count(remaining.documents)
        earlier = remaining
    if earlier is None or earlier is collection:
        return grown(collection, request.themes, consensus.labels)
    return carried_over(grown(earlier, request.themes, Consensus(earlier).labels), earlier, collection)


def _documents_of(kept: KeptThemes, collection: EncodedCollection) -> dict[str, list[int]]:
    """The present numbers of the kept documents, by their identities; or none, if this is another collection."""
    saved = [identity for theme in kept.themes for identity in theme.all_documents()]
    numbers = matches_by_identity(collection, saved)
    if len(numbers) < _LEAST_SHARED * min(len(set(saved)), len(collection.documents)):
        warn(f"The earlier map shares only {len(numbers):,} of its {len(saved):,} documents, so the themes are new.")
        return {}
    if missing := len(set(saved)) - len(numbers):
        inform(f"Documents of the earlier map that this search lacks: {missing:,}.")
    return numbers


def _suits(kept: KeptThemes, request: MapRequest, collection: EncodedCollection) -> bool:
    """Whether the kept themes are those that are asked for."""
    if request.recluster or kept.categories != categories_digest(request.categories, collection):
        return False
    return kept.asked == request.themes


def _new_documents(kept: KeptThemes, numbers: dict[str, list[int]], collection: EncodedCollection) -> tuple[int, ...]:
    """Those that the earlier map lacks. If it lacks none, this is the same search, and its marks stay."""
    known = {number for found in numbers.values() for number in found}
    if new := tuple(number for number in range(len(collection.documents)) if number not in known):
        inform(f"New since the earlier map: {len(new):,} of the {len(collection.documents):,} documents.")
        return new
    return tuple(sorted({number for identity in kept.new for number in numbers.get(identity, ())}))


def _with_sorted(
    root: Branch, documents: Indices, sorting: Indices, names: list[str], collection: EncodedCollection
) -> Branch:
    """Each of the `documents` joins the theme that has most of its category, whatever that is now called."""
    earlier = np.setdiff1d(np.arange(len(sorting)), documents)
    for label in np.unique(sorting[documents]).tolist():
        joining, alike = documents[sorting[documents] == label], earlier[sorting[earlier] == label]
        named = [theme for theme in root.below() if theme.name == names[label]]
        if named or len(alike):
            themes = named or root.children
            home = themes[int(np.argmax([np.isin(theme.members, alike).sum() for theme in themes]))]
            root = with_placed(root, joining, collection, under=home)
        else:
            root = Branch.over([*root.children, Branch(joining, name=names[label])])
    return root
