"""The map itself: a collection's themes after a person's edits and screening, named, measured and laid out."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from kpe_core.arrays import Floats, Indices
from kpe_core.collection.branches import Branch, narrowed
from kpe_core.collection.categories import NO_CATEGORY
from kpe_core.collection.concepts import ConceptIndex
from kpe_core.collection.consensus import Consensus
from kpe_core.collection.contrasts import Group, Trends, groups_of, trends_of
from kpe_core.collection.edit_files import MapEdit, SavedEdits
from kpe_core.collection.edits import phrase_choices, sample, with_theme_edits
from kpe_core.collection.encoded import EncodedCollection
from kpe_core.collection.evidence import EvidenceTable
from kpe_core.collection.first_themes import FirstThemes, first_themes
from kpe_core.collection.identity import identities
from kpe_core.collection.kept_themes import KeptTheme, KeptThemes
from kpe_core.collection.layout import MapLayout, map_layout
from kpe_core.collection.meaning import unit
from kpe_core.collection.names import REMAINDER, ThemeNamer
from kpe_core.collection.request import MapRequest
from kpe_core.collection.screening.record import Screening
from kpe_core.collection.sorting import categories_digest, with_lasting_examples
from kpe_core.collection.synonyms import ProposedMerge, proposed_merges
from kpe_core.collection.vocabulary import PhraseTree, vocabulary_of
from kpe_core.errors import KpeError
from kpe_core.notices import Notice

_POOR_FIT = 0.5  # Of the median in the theme.
_NO_FIT = 0.12
_CLOSE_SECOND = 0.92  # Of a document's cosine to its own theme.


@dataclass(frozen=True, eq=False)
class Theme:
    """`parent` and `top` number the theme above it and the one on whose branch it is. `typical` orders its members.

    The first of a map's themes is the whole collection. `label` is the map's own name for it, which `name_share` of
    its documents bear out, if that is known. A remainder has no concept that enough of its documents share.
    """

    id: str
    name: str
    parent: int
    top: int
    branch: Branch
    phrases: Sequence[int]
    typical: Indices
    label: str = ""
    name_share: float | None = None
    is_remainder: bool = False


@dataclass(frozen=True, eq=False, kw_only=True)
class MapBasis:
    """The slow parts of a map, which its edits and its screening share. `collection` has the dropped papers too.

    `crossed` has each document's category in the request's second list, if there is one.
    """

    collection: EncodedCollection
    consensus: Consensus
    first: FirstThemes
    index: ConceptIndex
    crossed: Indices | None = None


class ThemeMap:
    """The result of mapping. It never changes: an edit gives a new map, and runs no encoder.

    `collection` lacks the papers that screening has taken out, and `whole` has them. `skipped` has the reason for each
    edit that does not apply.
    """

    def __init__(self, basis: MapBasis, request: MapRequest, *, notices: Sequence[Notice] = ()) -> None:
        self.basis, self.request, self.input_notices = basis, request, tuple(notices)
        self.whole, self.edits = basis.collection, request.as_edits()
        self.collection, self._numbers_in_whole = self.whole.narrowed(self.whole.selection.screened(request.screening))
        # A name that was given to a theme that the map found must not replace that of a category, nor the reverse.
        self.steps_in_force = {
            number: step
            for number, step in enumerate(self.edits.steps)
            if step.phrases or step.on_categories == bool(request.categories)
        }
        self._choices, self.skipped = phrase_choices(self.steps_in_force, basis.index)
        due = {number: step for number, step in self.steps_in_force.items() if number >= basis.first.kept_steps}
        self._whole_root, skipped = with_theme_edits(due, basis.first.root, self.whole)
        self.skipped = dict(sorted((self.skipped | skipped).items()))
        root, self._whole_branches = narrowed(self._whole_root, self._numbers_in_whole)
        self.concepts = basis.index.counted(self._numbers_in_whole, self._choices.replacements)
        self.phrases = self.concepts.phrases
        self.themes = [Theme("", self.collection.title, -1, 0, root, (), root.members)]
        taken = {name.casefold() for branch in root.below() for name in (branch.name, branch.label)}
        self._add_children(0, [], ThemeNamer(self.concepts, self.collection), taken)

    def _add_children(self, parent: int, above: list[str], namer: ThemeNamer, taken: set[str]) -> None:
        over = self.themes[parent]
        if not (children := over.branch.children):
            return
        by_size = sorted(children, key=lambda child: (-len(child.members), child.members[0]))
        for branch, found in zip(children, namer.names([child.members for child in children], above), strict=True):
            id = f"{over.id}.{by_size.index(branch) + 1}".lstrip(".")
            label = branch.label or found.text
            if not branch.label and not branch.name:
                label = f"{label} ({id})" if label.casefold() in taken else label
                taken.add(label.casefold())
            vectors = self.collection.vectors[branch.members]
            typicality = vectors @ unit(vectors.mean(axis=0))
            theme = Theme(
                id=id,
                name=branch.name or label,
                parent=parent,
                top=over.top or len(self.themes),
                branch=branch,
                phrases=found.phrases,
                typical=branch.members[np.argsort(-typicality.round(9), kind="stable")],
                label=label,
                name_share=found.share if not branch.name and label.startswith(found.text) else None,
                is_remainder=branch.name == NO_CATEGORY if branch.name else label.startswith(REMAINDER),
            )
            self.themes.append(theme)
            self._add_children(len(self.themes) - 1, [*above, theme.name.partition(", ")[0]], namer, taken)

    @property
    def notices(self) -> tuple[Notice, ...]:
        """About the input, and about edits that no longer apply."""
        return (*self.input_notices, *self.edit_notices)

    @property
    def edit_notices(self) -> Iterator[Notice]:
        """One for each edit that no longer applies."""
        for number, reason in self.skipped.items():
            step = self.edits.steps[number]
            yield Notice(f"Edit {number + 1} ({f'{step.action} {step.name}'.strip()}) is skipped. {reason}")

    @property
    def undoable(self) -> int:
        """How many edits can be taken back. Those of an earlier search are part of its kept themes."""
        kept = self.edits.kept_themes
        return max(0, len(self.edits.steps) - (kept.steps if kept else 0))

    def with_edits(self, steps: Iterable[MapEdit]) -> "ThemeMap":
        """The same clustering, under other edits."""
        request = replace(self.request, edits=replace(self.edits, steps=tuple(steps)))
        return ThemeMap(self.basis, request, notices=self.input_notices)

    def with_screening(self, screening: Screening) -> "ThemeMap":
        """The map under another screening. No theme moves, unless the themes are those of the kept papers alone."""
        request = replace(self.request, screening=screening, edits=replace(self.edits, screening=screening))
        basis = self.basis
        if request.clusters_remaining or self.request.clusters_remaining:
            are_fixed = basis.first.are_kept or request.categories or request.edits.clustered_unmerged
            if not are_fixed:
                basis = replace(basis, first=first_themes(request, self.whole, basis.consensus))
        return ThemeMap(basis, request, notices=self.input_notices)

    def edited(
        self,
        action: str,
        themes: Sequence[str] = (),
        phrases: Sequence[str] = (),
        name: str = "",
        documents: Sequence[str] = (),
    ) -> "ThemeMap":
        """The map after one more edit, of `themes` and `documents` by their ids, or of `phrases` by their texts."""
        edit = MapEdit(
            action,
            themes=tuple(sample(self._whole_branch(id), self.whole) for id in themes),
            phrases=tuple(phrases),
            name=name,
            documents=self._identities_of(documents),
            on_categories=bool(themes and self.request.categories),
        )
        after = self.with_edits([*self.edits.steps, edit])
        if reason := after.skipped.get(len(self.edits.steps)):
            raise KpeError(reason)
        return after

    def whole_members(self, theme: str) -> Indices:
        """The numbers in `whole` of the papers of the theme with this id, the dropped ones too."""
        return self._whole_branch(theme).members

    def _whole_branch(self, id: str) -> Branch:
        branches = {theme.id: theme.branch for theme in self.themes[1:]}
        if id not in branches:
            tops = ", ".join(sorted((id for id in branches if "." not in id), key=int))
            raise KpeError(f"There is no theme {id!r}. Choose from {tops}, or a sub-theme such as '1.2'.")
        return self._whole_branches[branches[id]]

    def _identities_of(self, ids: Sequence[str]) -> tuple[str, ...]:
        if not ids:
            return ()
        works = zip(self.collection.documents, identities(self.collection), strict=True)
        known = {id: identity for work, identity in works for id in self.collection.selection.ids_of(work.id)}
        if unknown := [id for id in ids if id not in known]:
            raise KpeError(f"The map has no document with the id {unknown[0][:80]!r}.")
        return tuple(known[id] for id in ids)

    @cached_property
    def saved_edits(self) -> SavedEdits:
        """The edits with the themes and names as they now are. They give this map again, or update it."""
        labels = {self._whole_branches[theme.branch]: theme.label for theme in self.themes[1:]}
        known = identities(self.whole)

        def kept(branch: Branch) -> KeptTheme:
            documents = () if branch.children else tuple(known[member] for member in branch.members)
            label = "" if branch.name else labels.get(branch, branch.label)
            return KeptTheme(branch.name, label, documents, tuple(map(kept, branch.children)))

        themes = KeptThemes(
            themes=tuple(map(kept, self._whole_root.children)),
            steps=len(self.edits.steps),
            found=self.basis.first.found,
            asked=self.request.themes,
            categories=categories_digest(self.request.categories, self.whole),
            new=tuple(known[number] for number in self.basis.first.new),
        )
        return replace(
            self.edits,
            kept_themes=themes,
            categories=with_lasting_examples(self.request.categories, self.whole),
            cross=with_lasting_examples(self.request.cross, self.whole),
        )

    @cached_property
    def tops(self) -> list[int]:
        """The numbers of the themes that are no sub-themes, clockwise."""
        return [number for number, theme in enumerate(self.themes) if theme.parent == 0]

    @cached_property
    def homes(self) -> Indices:
        """Each document's narrowest theme."""
        homes = np.zeros(len(self.collection.documents), dtype=np.int64)
        for number, theme in enumerate(self.themes):
            homes[theme.branch.members] = number
        return homes

    @cached_property
    def membership(self) -> sparse.csr_array:
        """[documents, themes]: 1 where a theme has a document. The collection's own column is empty."""
        members = [theme.branch.members for theme in self.themes[1:]]
        themes = np.repeat(np.arange(1, len(self.themes)), [len(documents) for documents in members])
        return sparse.csr_array((np.ones(len(themes)), (np.concatenate(members), themes)))

    @cached_property
    def mentions(self) -> sparse.csr_array:
        """[documents, phrases]: 1 where a document mentions a phrase."""
        return self.concepts.mentions[:, : len(self.phrases.all)]

    @cached_property
    def phrase_homes(self) -> Indices:
        """For each phrase, which of the `tops` has most of its documents. One that lists it counts far more."""
        counts = (self.phrases.listed + self.mentions / 10).T @ self.membership[:, self.tops]
        return np.asarray(counts.argmax(axis=1) if self.phrases.all else [], dtype=np.int64)

    @cached_property
    def stabilities(self) -> list[float | None]:
        """For each theme, from 0 to 1, how much of it comes back when samples are clustered. A category has none."""
        consensus = self.basis.consensus if self.collection is self.whole else Consensus(self.collection)
        stabilities: list[float | None] = [None] * len(self.themes)
        for parent in {theme.parent for theme in self.themes[1:]} - ({0} if self.request.categories else set()):
            children = [number for number, theme in enumerate(self.themes) if theme.parent == parent]
            count = len(children)
            if parent == 0:  # The samples do not know of a person's merges and splits.
                count += self.basis.first.found - len(self._whole_root.children)
            members = [self.themes[child].branch.members for child in children]
            for child, stability in zip(children, consensus.stabilities(members, count, parent > 0), strict=True):
                stabilities[child] = stability
        return stabilities

    @cached_property
    def fits(self) -> Floats:
        """Each document's cosine to the mean of the others of its theme. One that is alone has 0."""
        fits = np.zeros(len(self.homes))
        for top in self.tops:
            vectors = self.collection.vectors[members := self.themes[top].branch.members]
            fits[members] = (vectors * unit(vectors.sum(axis=0) - vectors)).sum(axis=1)
        return fits

    @cached_property
    def strays(self) -> NDArray[np.bool_]:
        """The documents that fit their theme badly."""
        strays = np.zeros(len(self.homes), dtype=bool)
        for members in (self.themes[top].branch.members for top in self.tops):
            fits = self.fits[members]
            strays[members] = len(members) > 1 and fits < max(_NO_FIT, _POOR_FIT * float(np.median(fits)))
        return strays

    @cached_property
    def second_themes(self) -> Indices:
        """For each document, the number of another of the `tops` that it fits almost as well as its own, or -1."""
        cosines = self.collection.vectors @ unit(self.membership[:, self.tops].T @ self.collection.vectors).T
        for place, top in enumerate(self.tops):
            cosines[self.themes[top].branch.members, place] = -1
            if self.themes[top].is_remainder:
                cosines[:, place] = -1
        is_close = cosines.max(axis=1) >= (_CLOSE_SECOND * self.fits).clip(_NO_FIT)
        return np.where(is_close & ~self.strays, np.array(self.tops)[cosines.argmax(axis=1)], -1)

    @cached_property
    def is_new(self) -> NDArray[np.bool_]:
        """The documents that the latest update of the search has brought."""
        return np.isin(self._numbers_in_whole, self.basis.first.new)

    @cached_property
    def layout(self) -> MapLayout:
        """The places in the disk."""
        parents, members = zip(*((theme.parent, theme.branch.members) for theme in self.themes), strict=True)
        return map_layout(parents, members, self.collection.vectors)

    @cached_property
    def vocabulary(self) -> PhraseTree:
        """The commonest phrases, from broader to narrower."""
        return vocabulary_of(
            self.phrases.all, self.phrase_homes, len(self.tops), self.collection, self._choices.parents
        )

    @cached_property
    def proposed_merges(self) -> list[ProposedMerge]:
        """Pairs of phrases that may name one concept, the likeliest first."""
        return proposed_merges(self.phrases.all, self.collection, self._choices.apart)

    @cached_property
    def evidence(self) -> EvidenceTable | None:
        """The themes crossed with the request's second list. Categories keep their order, and an empty one its row."""
        if self.basis.crossed is None:
            return None
        tops = sorted((self.themes[top] for top in self.tops), key=lambda theme: int(theme.id))
        rows = [(theme.name, theme.branch.members) for theme in tops]
        names = {theme.name for theme in self.themes}
        screened_out = [branch.name for branch in self._whole_root.children if self.request.categories]
        empty = [name for name in (*self.basis.first.empty, *screened_out) if name and name not in names]
        rows += [(name, np.arange(0)) for name in empty]
        order = {category.name: place for place, category in enumerate(self.request.categories)}
        rows.sort(key=lambda row: order.get(row[0], len(order)))
        columns = [category.name for category in self.request.cross]
        return EvidenceTable.of(rows, columns, self.basis.crossed[self._numbers_in_whole])

    @cached_property
    def trends(self) -> Trends | None:
        """What is rising and falling, if the documents come from at least two years."""
        return trends_of(self.collection.documents, self.membership, self.mentions, self.concepts.are_key)

    @cached_property
    def groups(self) -> list[Group]:
        """What sets each group of each column apart from the other documents that have a value there."""
        return groups_of(self.collection.documents, self.membership, self.mentions, self.concepts.are_key)
