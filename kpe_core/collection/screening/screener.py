"""The use case of screening, which the page, the command and the library share."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

import numpy as np

from kpe_core.collection.encoded import Encodings, encode
from kpe_core.collection.listing import Listing
from kpe_core.collection.meaning import encoder_for
from kpe_core.collection.request import MapRequest
from kpe_core.collection.screening.papers import Papers, ScreeningState
from kpe_core.collection.screening.ranking import RelevanceRanker
from kpe_core.collection.screening.record import Screening
from kpe_core.collection.selection import select_records
from kpe_core.collection.sources import CollectionSource
from kpe_core.corpus.runner import text_key
from kpe_core.errors import KpeError

if TYPE_CHECKING:
    from kpe_core.collection.theme_map import ThemeMap

PaperIds = Iterable[object] | str | int

# Every map of one selection has the same papers, so an edit or a decision computes no features again.
_rankers: WeakKeyDictionary[Papers, tuple[dict[str, int], RelevanceRanker]] = WeakKeyDictionary()


@dataclass(frozen=True)
class Screener:
    """The `papers` of a search with their `encodings`. It holds no decision: each call is given the screening."""

    papers: Papers
    encodings: Encodings

    @classmethod
    def of(cls, theme_map: "ThemeMap") -> "Screener":
        """For the papers of a map, the dropped ones too."""
        return cls(theme_map.collection.selection.papers, theme_map.collection.encodings)

    @classmethod
    def of_source(cls, request: MapRequest, source: CollectionSource, known: Encodings) -> "Screener":
        """For the papers that a map of `source` would have, without finding its themes."""
        selection = select_records(request, list(source.records), published=source.published)
        return cls(selection.papers, encode(request, selection.documents, known))

    def prepare(self) -> None:
        """Compute the ranking's features now, so that the first decision need not wait for them."""
        self._ranker()[1].prepare()

    def listing(self, id: str) -> Listing:
        """A paper's keyphrases."""
        return self.encodings.by_text[text_key(self.papers.documents[id])][0]

    def relevance(self, screening: Screening, keep: PaperIds = (), drop: PaperIds = ()) -> dict[str, float]:
        """Each paper's score, in the order of the input. `keep` and `drop` are added to the screening's decisions."""
        keep, drop, _ = self._named(keep, drop, ())
        is_kept = {id: decision.kept for id, decision in self.papers.state(screening).decisions.items()}
        scores = self._scores(screening.question, is_kept | dict.fromkeys(keep, True) | dict.fromkeys(drop, False))
        return {id: scores[id] for id in self.papers.documents}

    def queue(self, question: str, state: ScreeningState) -> list[str]:
        """The ids of the undecided papers, the most relevant first. Equal ones are in the order of their hashes."""
        scores = self._scores(question, {id: decision.kept for id, decision in state.decisions.items()})
        return sorted((id for id in scores if id not in state.decisions), key=lambda id: -scores[id])

    def decided(
        self, screening: Screening, keep: PaperIds = (), drop: PaperIds = (), restore: PaperIds = ()
    ) -> Screening:
        """The screening after these decisions. One about just the first of the queue counts for the stopping rule."""
        keep, drop, restore = self._named(keep, drop, restore)
        is_ranked = False
        if len(keep + drop) == 1 and not restore:
            is_ranked = keep + drop == self.queue(screening.question, self.papers.state(screening))[:1]
        if restore:
            screening = screening.after(self.papers.step("restore", restore))
        if keep:
            screening = screening.after(self.papers.step("keep", keep, ranked=is_ranked))
        if drop:
            screening = screening.after(self.papers.step("drop", drop, ranked=is_ranked))
        return screening

    def with_theme_restored(self, screening: Screening, name: str) -> Screening:
        """The screening after restoring the papers that were dropped unread with the theme of this `name`."""
        decisions = self.papers.state(screening).decisions
        return self.decided(screening, restore=[id for id in decisions if name and decisions[id].theme == name])

    def _named(self, *lists: PaperIds) -> list[list[str]]:
        named = [self.papers.named(ids) for ids in lists]
        seen: set[str] = set()
        for ids in named:
            if twice := seen.intersection(ids):
                raise KpeError(f"The paper {min(twice)[:80]!r} is given two different decisions. Choose one.")
            seen.update(ids)
        return named

    def _scores(self, question: str, is_kept: dict[str, bool]) -> dict[str, float]:
        numbers, ranker = self._ranker()
        kept = [numbers[id] for id in is_kept if is_kept[id]]
        dropped = [numbers[id] for id in is_kept if not is_kept[id]]
        return dict(zip(numbers, ranker.scores(question, kept, dropped).tolist(), strict=True))

    def _ranker(self) -> tuple[dict[str, int], RelevanceRanker]:
        """The ranker takes the papers in the order of their hashes, so the order of the input cannot matter."""
        if self.papers not in _rankers:
            keys = {id: text_key(document) for id, document in self.papers.documents.items()}
            ids = sorted(keys, key=lambda id: (keys[id], id))
            listings, vectors = zip(*(self.encodings.by_text[keys[id]] for id in ids), strict=True)
            ranker = RelevanceRanker(
                [self.papers.documents[id] for id in ids],
                np.array(vectors, dtype=np.float64),
                encoder_for([listing.language for listing in listings]),
            )
            _rankers[self.papers] = {id: number for number, id in enumerate(ids)}, ranker
        return _rankers[self.papers]


def without_theme(screening: Screening, theme_map: "ThemeMap", theme_id: str) -> Screening:
    """The screening after dropping a theme's papers unread. Those that have a decision keep it."""
    themes = {theme.id: theme for theme in theme_map.themes[1:]}
    if theme_id not in themes:
        tops = ", ".join(sorted((id for id in themes if "." not in id), key=int))
        raise KpeError(f"There is no theme {theme_id[:20]!r}. Choose from {tops}, or a sub-theme such as '1.2'.")
    papers, theme = theme_map.collection.selection.papers, themes[theme_id]
    decisions = papers.state(screening).decisions
    members = (theme_map.collection.documents[member].id for member in sorted(theme.typical))
    if not (undecided := [id for id in members if id not in decisions]):
        raise KpeError(f"Every paper of theme {theme_id} has a decision already. Change those one by one.")
    return screening.after(papers.step("drop", undecided, theme=theme.name))


def screened_map(
    theme_map: "ThemeMap",
    *,
    keep: PaperIds = (),
    drop: PaperIds = (),
    restore: PaperIds = (),
    drop_themes: PaperIds = (),
    question: str | None = None,
    query: str | None = None,
    only_kept: bool | None = None,
) -> "ThemeMap":
    """The map after these decisions. A setting that is None stays as it was. Theme ids are those of `theme_map`."""
    settings = {"question": question, "query": query, "only_kept": only_kept}
    screening = theme_map.request.screening
    screening = replace(screening, **{name: value for name, value in settings.items() if value is not None})  # type: ignore[arg-type]
    screening = Screener.of(theme_map).decided(screening, keep, drop, restore)
    for theme_id in dict.fromkeys([drop_themes] if isinstance(drop_themes, str | int) else drop_themes):
        screening = without_theme(screening, theme_map, str(theme_id))
    return theme_map if screening == theme_map.request.screening else theme_map.with_screening(screening)
