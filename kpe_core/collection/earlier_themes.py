"""Keep the themes that a person has edited, when the same records now make other documents.

Clustering is sensitive to a few documents more or fewer. So the themes are found on the documents that the person saw,
and today's documents are then placed in them.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import zip_longest

import numpy as np

from kpe_core.collection.branches import Branch, grown, replaced
from kpe_core.collection.edit_files import SavedEdits
from kpe_core.collection.edits import applied
from kpe_core.collection.encoded import EncodedCollection, short_digest
from kpe_core.collection.meaning import unit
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
        root, _, _ = applied(edits.steps, grown(earlier, count), earlier)
        sizes = sorted((len(theme.members) for theme in root.children), reverse=True)
        return sum(abs(ours - theirs) for ours, theirs in zip_longest(sizes, edits.theme_sizes, fillvalue=0))

    actions = [step.action for step in edits.steps]
    fewest = max(1, len(edits.theme_sizes) - actions.count("split"))
    most = min(len(set(earlier.keys)), len(edits.theme_sizes) + actions.count("merge"))
    return min([None, *range(fewest, most + 1)], key=misfit)


def carried_over(root: Branch, earlier: EncodedCollection, collection: EncodedCollection) -> Branch:
    """The tree `root` of the `earlier` documents, with those of `collection`. A new one joins the nearest theme."""
    leaves = [branch for branch in root.below() if not branch.children]
    leaf_of = {earlier.documents[member].id: number for number, leaf in enumerate(leaves) for member in leaf.members}
    labels = np.full(len(collection.documents), -1)
    for number, document in enumerate(collection.documents):
        known = (leaf_of[id] for id in collection.selection.ids_of(document.id) if id in leaf_of)
        labels[number] = next(known, -1)
    centres = unit(np.array([collection.vectors[labels == number].sum(axis=0) for number in range(len(leaves))]))
    labels[labels < 0] = (collection.vectors[labels < 0] @ centres.T).argmax(axis=1)
    members = (np.flatnonzero(labels == number) for number in range(len(leaves)))
    return replaced(root, {leaf: [Branch(now)] if len(now) else [] for leaf, now in zip(leaves, members, strict=True)})
