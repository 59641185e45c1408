"""The map itself: a collection's themes after a person's edits, named, measured and laid out."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from kpe_core.arrays import Floats, Indices
from kpe_core.collection.branches import Branch, grown
from kpe_core.collection.contrasts import Contrast, columns_of, contrasts, recent_years
from kpe_core.collection.edit_files import MapEdit
from kpe_core.collection.edits import applied, sample
from kpe_core.collection.encoded import EncodedCollection
from kpe_core.collection.layout import MapLayout, map_layout
from kpe_core.collection.meaning import unit
from kpe_core.collection.names import Distinction, name_of
from kpe_core.collection.phrases import gathered
from kpe_core.collection.request import MapRequest
from kpe_core.collection.vocabulary import PhraseTree, vocabulary_of
from kpe_core.errors import KpeError
from kpe_core.notices import Notice

_POOR_FIT = 0.5  # Of the median in the theme.
_NO_FIT = 0.12
_MOST_TELLING = 12


@dataclass(frozen=True, eq=False)
class Theme:
    """`parent` and `top` number the theme above it and the one on whose branch it is. `typical` orders its members.

    The first of a map's themes is the whole collection.
    """

    id: str
    name: str
    parent: int
    top: int
    branch: Branch
    phrases: Sequence[int]
    typical: Indices


@dataclass(frozen=True)
class Trends:
    """The documents dated `since` a year against the earlier ones, for the themes and phrases that are tested."""

    since: int
    themes: dict[int, Contrast]
    phrases: dict[int, Contrast]


@dataclass(frozen=True, eq=False)
class Group:
    """The documents with one `value` in a `column`, and what they have more often than chance explains.

    They are compared with the `others` that have a value there, so a blank cell is on neither side.
    """

    column: str
    value: str
    members: Indices
    others: int
    themes: dict[int, Contrast]
    phrases: dict[int, Contrast]


class ThemeMap:
    """The result of mapping. It never changes: an edit gives a new map, and runs no encoder.

    `clustered` is the tree of themes before any edit, and `skipped` has the reason for each edit that does not apply.
    """

    def __init__(
        self,
        collection: EncodedCollection,
        request: MapRequest,
        *,
        notices: Sequence[Notice] = (),
        clustered: Branch | None = None,
    ) -> None:
        self.collection, self.request, self.input_notices = collection, request, tuple(notices)
        self.edits = replace(
            request.edits,
            theme_count=request.themes,
            keep_duplicates=request.keep_duplicates,
            decisions=request.decisions,
        )
        self.clustered = clustered or grown(collection, request.themes)
        root, replacements, self.skipped = applied(self.edits.steps, self.clustered, collection)
        self.phrases = gathered(collection.listings, collection.phrase_keys, replacements)
        self.themes = [Theme("", collection.title, -1, 0, root, (), root.members)]
        self._name_children(0, [], Distinction(self.phrases))

    def _name_children(self, parent: int, above: list[str], distinction: Distinction) -> None:
        over = self.themes[parent]
        by_size = sorted(over.branch.children, key=lambda child: (-len(child.members), child.members[0]))
        for branch in over.branch.children:
            id = f"{over.id}.{by_size.index(branch) + 1}".lstrip(".")
            vectors = self.collection.vectors[branch.members]
            typicality = vectors @ unit(vectors.mean(axis=0))
            phrases = list(merits := distinction.best(branch.members, typicality))
            parts = name_of({self.phrases.all[phrase].text: merit for phrase, merit in merits.items()}, above)
            name = branch.name or ", ".join(parts) or "no keyphrases"
            typical = branch.members[np.argsort(-typicality.round(9), kind="stable")]
            self.themes.append(Theme(id, name, parent, over.top or len(self.themes), branch, phrases, typical))
            self._name_children(len(self.themes) - 1, above + parts[:1], distinction)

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

    def with_edits(self, steps: Iterable[MapEdit]) -> "ThemeMap":
        """The same clustering, under other edits."""
        request = replace(self.request, edits=replace(self.edits, steps=tuple(steps)))
        return ThemeMap(self.collection, request, notices=self.input_notices, clustered=self.clustered)

    def edited(
        self, action: str, themes: Sequence[str] = (), phrases: Sequence[str] = (), name: str = ""
    ) -> "ThemeMap":
        """The map after one more edit, of `themes` by their ids or of `phrases` by their texts."""
        branches = {theme.id: theme.branch for theme in self.themes[1:]}
        if unknown := [id for id in themes if id not in branches]:
            tops = ", ".join(sorted((id for id in branches if "." not in id), key=int))
            raise KpeError(f"There is no theme {unknown[0]!r}. Choose from {tops}, or a sub-theme such as '1.2'.")
        edit = MapEdit(action, tuple(sample(branches[id], self.collection) for id in themes), tuple(phrases), name)
        after = self.with_edits([*self.edits.steps, edit])
        if reason := after.skipped.get(len(self.edits.steps)):
            raise KpeError(reason)
        return after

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
    def phrase_homes(self) -> Indices:
        """For each phrase, which of the `tops` has most of its documents."""
        counts = self.phrases.listed.T @ self.membership[:, self.tops]
        return np.asarray(counts.argmax(axis=1) if self.phrases.all else [], dtype=np.int64)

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
    def layout(self) -> MapLayout:
        """The places in the disk."""
        parents, members = zip(*((theme.parent, theme.branch.members) for theme in self.themes), strict=True)
        return map_layout(parents, members, self.collection.vectors)

    @cached_property
    def vocabulary(self) -> PhraseTree:
        """The commonest phrases, from broader to narrower."""
        return vocabulary_of(self.phrases.all, self.phrase_homes, len(self.tops), self.collection)

    @cached_property
    def trends(self) -> Trends | None:
        """What is rising and falling, if the documents come from at least two years."""
        if not (recent := recent_years(self.collection.documents)):
            return None
        since, *sides = recent
        return Trends(since, contrasts(self.membership, *sides), contrasts(self.phrases.listed, *sides))

    @cached_property
    def groups(self) -> list[Group]:
        """What sets each group of each column apart from the other documents that have a value there."""
        common = self.phrases.listed[:, : sum(len(phrase.documents) > 1 for phrase in self.phrases.all)]
        described = []
        for column, known, groups in columns_of(self.collection.documents):
            for value, members in groups.items():
                rest = np.setdiff1d(np.flatnonzero(known), members)
                tested = (contrasts(having, members, rest, tests=len(groups)) for having in (self.membership, common))
                described.append(Group(column, value, members, len(rest), *map(_telling, tested)))
        return described


def _telling(tested: dict[int, Contrast]) -> dict[int, Contrast]:
    more = [item for item in tested.items() if item[1].direction > 0]
    return dict(sorted(more, key=lambda item: -item[1].low)[:_MOST_TELLING])
