"""Themes and sub-themes as a tree of sets of documents: how it is found, and how it is changed."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from kpe_core.arrays import Floats, Indices
from kpe_core.collection.clusters import clusters
from kpe_core.collection.encoded import EncodedCollection
from kpe_core.collection.meaning import unit
from kpe_core.errors import KpeError
from kpe_core.geometry.trees import alike_in_turn

_FEWEST_TO_DIVIDE = 28  # Documents of a theme.
_FEWEST_TO_DIVIDE_AGAIN = 100  # Documents of a sub-theme.
_MOST_PARTS = 6

# From some documents, a number of parts if one is asked for, and whether they should be even, to each one's label.
Clustering = Callable[[Indices, int | None, bool], Indices]


@dataclass(frozen=True, eq=False)
class Branch:
    """`members` number a collection's documents, in order. Its `children` share them all.

    `name` is a person's own, and `label` is the name that an earlier map gave it.
    """

    members: Indices
    children: tuple["Branch", ...] = ()
    name: str = ""
    label: str = ""

    @classmethod
    def over(cls, children: Sequence["Branch"], name: str = "") -> "Branch":
        """The branch that has just these children."""
        return cls(np.sort(np.concatenate([child.members for child in children])), tuple(children), name)

    def below(self) -> Iterator["Branch"]:
        """All branches under this one, each before its own children."""
        for child in self.children:
            yield child
            yield from child.below()

    def leaves(self) -> list["Branch"]:
        """The branches that have no children, at or under this one."""
        return [branch for branch in (self, *self.below()) if not branch.children]


def grown(collection: EncodedCollection, count: int | None, clustering: Clustering | None = None) -> Branch:
    """The whole collection, with `count` themes as its children, or else as many as suit it.

    With no `clustering`, each set of documents is clustered once, which gives the themes that edits of format 1 name.
    """
    clustering = clustering or partial(_clustered_once, collection)
    parts = _parts(collection, np.arange(len(collection.documents)), count, False, clustering)
    return Branch.over([_divided(collection, part, _FEWEST_TO_DIVIDE, clustering) for part in parts])


def grown_from(collection: EncodedCollection, themes: Mapping[str, Indices], clustering: Clustering) -> Branch:
    """The whole collection, with these named `themes` as its children. Their sub-themes are found."""
    branches = [
        replace(_divided(collection, members, _FEWEST_TO_DIVIDE, clustering), name=name)
        for name, members in themes.items()
    ]
    return Branch.over([branches[place] for place in alike_in_turn(_centres(collection, list(themes.values())))])


def _divided(collection: EncodedCollection, members: Indices, fewest: int, clustering: Clustering) -> Branch:
    texts = len(np.unique(collection.originals[members]))
    if texts < fewest:
        return Branch(members)
    parts = _parts(collection, members, min(_MOST_PARTS, max(2, round((texts / 14) ** 0.5))), True, clustering)
    return Branch.over([_divided(collection, part, _FEWEST_TO_DIVIDE_AGAIN, clustering) for part in parts])


def _clustered_once(collection: EncodedCollection, members: Indices, count: int | None, even: bool) -> Indices:
    """Copies of a text count once, and stay together."""
    originals, copies = np.unique(collection.originals[members], return_inverse=True)
    return clusters(collection.vectors[originals], count, even=even)[copies]


def _parts(
    collection: EncodedCollection, members: Indices, count: int | None, even: bool, clustering: Clustering
) -> list[Indices]:
    """Like parts are next to each other."""
    labels = clustering(members, count, even)
    parts = [members[labels == label] for label in range(labels.max() + 1)]
    return [parts[place] for place in alike_in_turn(_centres(collection, parts))]


def _centres(collection: EncodedCollection, parts: Sequence[Indices]) -> Floats:
    return unit(np.array([collection.vectors[part].mean(axis=0) for part in parts]))


def replaced(root: Branch, changes: Mapping[Branch, Sequence[Branch]]) -> Branch:
    """The tree with some branches each replaced by any number of others.

    A branch with no document goes, and one with a single child becomes that child.
    """

    def rebuilt(branch: Branch) -> Sequence[Branch]:
        if branch in changes or not branch.children:
            return [new for new in changes.get(branch, [branch]) if len(new.members)]
        children = [new for child in branch.children for new in rebuilt(child)]
        if len(children) > 1:
            return [replace(Branch.over(children, branch.name), label=branch.label)]
        return [replace(only, name=_both_names(branch.name, only.name), label=branch.label) for only in children]

    return Branch.over([new for child in root.children for new in rebuilt(child)])


def narrowed(root: Branch, documents: Indices) -> tuple[Branch, dict[Branch, Branch]]:
    """The tree of only these `documents`, numbered from 0; and for each of its branches, the one that it comes from."""
    sources: dict[Branch, Branch] = {}

    def remaining(branch: Branch) -> list[Branch]:
        members = np.searchsorted(documents, np.intersect1d(branch.members, documents, assume_unique=True))
        if not len(members):
            return []
        children = [new for child in branch.children for new in remaining(child)]
        if len(children) == 1 and branch is not root:
            children = list(children[0].children)
        sources[new := replace(branch, members=members, children=tuple(children))] = branch
        return [new]

    return remaining(root)[0], sources


def with_placed(root: Branch, documents: Indices, collection: EncodedCollection, under: Branch | None = None) -> Branch:
    """The tree in which each of the `documents` has joined the nearest theme, or the nearest `under` a given one."""
    return replaced(root, _joined((under or root).leaves(), documents, collection))


def _joined(leaves: list[Branch], documents: Indices, collection: EncodedCollection) -> dict[Branch, list[Branch]]:
    nearest = (collection.vectors[documents] @ _centres(collection, [leaf.members for leaf in leaves]).T).argmax(axis=1)
    members = (np.union1d(leaf.members, documents[nearest == number]) for number, leaf in enumerate(leaves))
    return {leaf: [replace(leaf, members=now)] for leaf, now in zip(leaves, members, strict=True)}


def moved(root: Branch, documents: Indices, target: Branch, collection: EncodedCollection) -> Branch:
    """The tree in which the `documents` have left their themes for `target`, or for its nearest sub-themes."""
    documents = np.setdiff1d(documents, target.members)
    if not len(documents):
        raise KpeError("Those documents are already in that theme. Choose another.")
    changes = _joined(target.leaves(), documents, collection)
    for leaf in root.leaves():
        changes.setdefault(leaf, [replace(leaf, members=np.setdiff1d(leaf.members, documents))])
    return replaced(root, changes)


def _both_names(outer: str, inner: str) -> str:
    return ": ".join(filter(None, (outer, inner)))


def merged(root: Branch, kept: Branch, other: Branch) -> Branch:
    """The tree in which `other` has joined `kept`. Sub-themes stay, and a second name stays as a sub-theme's."""
    if kept is other or other in kept.below() or kept in other.below():
        raise KpeError("One of these themes already holds the other. Choose two that share no document.")
    both_named = bool(kept.name and other.name)
    joining = [other] if both_named else other.children or [replace(other, name="")]
    both = Branch.over([*(kept.children or [replace(kept, name="")]), *joining])
    if not (both_named or kept.children or other.children) and len(both.members) < _FEWEST_TO_DIVIDE_AGAIN:
        both = Branch(both.members)
    return replaced(root, {kept: [replace(both, name=kept.name or other.name)], other: []})


def halved(root: Branch, branch: Branch, collection: EncodedCollection) -> Branch:
    """The tree with two themes in the place of `branch`. The larger keeps a name that a person gave."""
    if branch.children:
        labels = clusters(_centres(collection, [child.members for child in branch.children]), 2, even=True)
        groups = [
            [child for child, label in zip(branch.children, labels, strict=True) if label == half] for half in (0, 1)
        ]
        halves = [Branch.over(group) if len(group) > 1 else group[0] for group in groups]
    elif len(np.unique(collection.originals[branch.members])) > 1:
        halves = list(map(Branch, _parts(collection, branch.members, 2, True, partial(_clustered_once, collection))))
    else:
        raise KpeError("A theme of one text cannot be split. Choose a larger one.")
    larger = max(halves, key=lambda half: len(half.members))
    named = [replace(half, name=_both_names(branch.name, half.name)) if half is larger else half for half in halves]
    return replaced(root, {branch: named})
