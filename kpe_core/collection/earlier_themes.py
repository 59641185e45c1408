"""Keep the themes that a person has seen, when the documents are no longer quite the same.

Clustering is sensitive to a few documents more or fewer. So the earlier documents stay where they were, and the others
are placed among them.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import zip_longest

import numpy as np

from kpe_core.collection.branches import Branch, grown, replaced, with_placed
from kpe_core.collection.edit_files import SavedEdits
from kpe_core.collection.edits import with_theme_edits
from kpe_core.collection.encoded import EncodedCollection, short_digest
from kpe_core.collection.kept_themes import KeptTheme
from kpe_core.documents.document import Document


def as_first_read(records: Sequence[Document], edits: SavedEdits) -> list[Document]:
    """The records that edits of format 1 were made on. Their digests show whether the titles were read."""
    sampled = {digest for step in edits.steps for sample in step.themes for digest in sample.split()}
    titled = [record for record in records if record.full_text.strip()]
    untitled = [replace(record, title="") for record in records if record.text.strip()]
    return max(titled, untitled, key=lambda texts: len(sampled.intersection(map(short_digest, texts))))


def earlier_count(earlier: EncodedCollection, edits: SavedEdits) -> int | None:
    """A map's JSON of format 1 lacks the number of themes that was asked for. This one best gives its themes' sizes."""

    def misfit(count: int | None) -> int:
        root, _ = with_theme_edits(dict(enumerate(edits.steps)), grown(earlier, count), earlier)
        sizes = sorted((len(theme.members) for theme in root.children), reverse=True)
        return sum(abs(ours - theirs) for ours, theirs in zip_longest(sizes, edits.theme_sizes, fillvalue=0))

    actions = [step.action for step in edits.steps]
    fewest = max(1, len(edits.theme_sizes) - actions.count("split"))
    most = min(len(set(earlier.keys)), len(edits.theme_sizes) + actions.count("merge"))
    return min([None, *range(fewest, most + 1)], key=misfit)


def carried_over(root: Branch, earlier: EncodedCollection, collection: EncodedCollection) -> Branch:
    """The tree `root` of the `earlier` documents, with those of `collection`. Ids tell which are the same."""
    leaves = root.leaves()
    leaf_of = {earlier.documents[member].id: number for number, leaf in enumerate(leaves) for member in leaf.members}
    labels = np.full(len(collection.documents), -1)
    for number, document in enumerate(collection.documents):
        known = (leaf_of[id] for id in collection.selection.ids_of(document.id) if id in leaf_of)
        labels[number] = next(known, -1)
    members = (np.flatnonzero(labels == number) for number in range(len(leaves)))
    changes = {leaf: [replace(leaf, members=now)] for leaf, now in zip(leaves, members, strict=True)}
    return with_placed(replaced(root, changes), np.flatnonzero(labels < 0), collection)


def restored_tree(themes: Sequence[KeptTheme], numbers: dict[str, list[int]]) -> Branch:
    """The kept `themes` with those of their documents that are found. `numbers` has them by their identities."""
    placed: set[int] = set()

    def branch_of(theme: KeptTheme) -> Branch:
        if theme.children:
            return replace(Branch.over(list(map(branch_of, theme.children)), theme.name), label=theme.label)
        members = {number for identity in theme.documents for number in numbers.get(identity, ())} - placed
        placed.update(members)
        return Branch(np.array(sorted(members), dtype=np.int64), name=theme.name, label=theme.label)

    return replaced(Branch.over(list(map(branch_of, themes))), {})
