"""The papers that can be screened, and where a reviewer's steps leave each of them."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from kpe_core.collection.identity import identity_of, matches_among
from kpe_core.collection.screening.query import SearchQuery, folded
from kpe_core.collection.screening.record import Screening, ScreeningAction, ScreeningStep
from kpe_core.documents.document import Document
from kpe_core.documents.duplicates.normalization import normalized_doi
from kpe_core.documents.reference import Reference
from kpe_core.errors import KpeError
from kpe_core.storage.digests import digest


@dataclass(frozen=True)
class PaperDecision:
    """Whether a paper is `kept`, and the number of the `step` that said so.

    A paper that the ranking proposed is `ranked`. One that was dropped unread has the name of its `theme`.
    """

    kept: bool
    step: int
    ranked: bool = False
    theme: str = ""


@dataclass(frozen=True)
class ScreeningState:
    """The `decisions` by the papers' ids, in the order in which the papers were first decided.

    The `sample` is what the stopping rule tests: whether each proposed paper was kept, since the last time that unread
    papers were added. `unmatched` counts the decided papers that this search does not have.
    """

    papers: int
    decisions: Mapping[str, PaperDecision]
    sample: Sequence[bool]
    unmatched: int

    @cached_property
    def kept(self) -> list[str]:
        """The ids of the kept papers."""
        return [id for id, decision in self.decisions.items() if decision.kept]

    @cached_property
    def dropped(self) -> list[str]:
        """The ids of the dropped papers, read or not."""
        return [id for id, decision in self.decisions.items() if not decision.kept]

    @cached_property
    def dropped_unread(self) -> list[str]:
        """The ids of the papers that were dropped with their theme."""
        return [id for id, decision in self.decisions.items() if decision.theme]

    @property
    def read(self) -> int:
        """The number of papers that were decided one by one."""
        return len(self.decisions) - len(self.dropped_unread)

    @property
    def undecided(self) -> int:
        """The number of papers without a decision."""
        return self.papers - len(self.decisions)


class Papers:
    """The `documents` of a search by their ids, in its order. `records` has the rows that were merged into each."""

    def __init__(self, documents: Sequence[Document], records: Mapping[str, Sequence[Document]]) -> None:
        self.documents = {document.id: document for document in documents}
        self.records = {id: records[id] for id in self.documents}

    @cached_property
    def _identities(self) -> dict[str, str]:
        return {id: identity_of(records) for id, records in self.records.items()}

    @cached_property
    def _ids_by_identity(self) -> dict[str, list[str]]:
        ids = defaultdict(list)
        for id, identity in self._identities.items():
            ids[identity].append(id)
        return dict(ids)

    @cached_property
    def _paper_of_record(self) -> dict[str, str]:
        return {record.id: id for id, records in self.records.items() for record in records}

    @cached_property
    def _ids_by_doi(self) -> dict[str, list[str]]:
        ids = defaultdict(list)
        for id, records in self.records.items():
            for doi in {normalized_doi(record.doi) for record in records} - {""}:
                ids[doi].append(id)
        return dict(ids)

    def _paper_named(self, name: str) -> str:
        if name in self._paper_of_record:
            return self._paper_of_record[name]
        ids = self._ids_by_doi.get(doi := normalized_doi(name), [])
        if len(ids) > 1:
            raise KpeError(f"Several papers have the DOI {doi}. Give one of their ids: {', '.join(ids[:10])}.")
        if not ids:
            examples = ", ".join(map(repr, list(self.documents)[:3]))
            raise KpeError(f"No paper of the map has the id or DOI {name[:80]!r}. Its ids are such as {examples}.")
        return ids[0]

    @cached_property
    def _digest(self) -> str:
        """It differs for an updated search, but not for another order or another decision about duplicates."""
        return digest(sorted({record.full_text for records in self.records.values() for record in records}))[:8]

    @cached_property
    def topic_texts(self) -> dict[str, str]:
        """What a database searches of each paper, `folded`: its title, its abstract and its keywords."""
        texts = {}
        for id, document in self.documents.items():
            reference = document.reference or Reference()
            fields = [document.title, document.text, *reference.author_keywords, *reference.index_terms]
            texts[id] = "\n".join(map(folded, fields))
        return texts

    @cached_property
    def _search_texts(self) -> dict[str, str]:
        texts = {}
        for id, document in self.documents.items():
            authors = document.reference.authors if document.reference else ()
            fields = [id, document.doi, *map(str, authors), *document.columns.values()]
            texts[id] = "\n".join([self.topic_texts[id], *map(folded, fields)])
        return texts

    def search(self, query: SearchQuery) -> list[str]:
        """The ids of the papers that match, in their text, keywords, id, DOI, authors or columns."""
        return [id for id, text in self._search_texts.items() if query.matches(text)]

    def named(self, names: object) -> list[str]:
        """The papers that a user means by one or more ids or DOIs. The id of a merged copy stands for its work."""
        given = names if isinstance(names, Iterable) and not isinstance(names, str) else [names]
        return list(dict.fromkeys(self._paper_named(str(name)) for name in given))

    def step(
        self, action: ScreeningAction, ids: Iterable[str], *, ranked: bool = False, theme: str = ""
    ) -> ScreeningStep:
        """The step that does `action` to these papers."""
        identities = tuple(self._identities[id] for id in ids)
        return ScreeningStep(action, identities, self._digest if ranked else "", theme)

    def ids_in(self, step: ScreeningStep) -> list[str]:
        """The papers that a step is about, as far as this search has them."""
        ids_of = self._matches(set(step.papers))
        return list(dict.fromkeys(id for identity in step.papers for id in ids_of.get(identity, ())))

    def state(self, screening: Screening) -> ScreeningState:
        """Replay the steps. A paper whose decision is changed keeps its place in the sample."""
        ids_of = self._matches({identity for step in screening.steps for identity in step.papers})
        decisions: dict[str, PaperDecision] = {}
        sampled_at: dict[str, int] = {}
        returned_unread_at: dict[str, int] = {}
        unmatched: set[str] = set()
        for number, step in enumerate(screening.steps):
            for identity in step.papers:
                if identity not in ids_of:
                    (unmatched.discard if step.action == "restore" else unmatched.add)(identity)
                for id in ids_of.get(identity, ()):
                    earlier = decisions.get(id)
                    if step.action == "restore":
                        decisions.pop(id, None)
                        sampled_at.pop(id, None)
                        if earlier and earlier.theme:
                            returned_unread_at[id] = number
                    elif not (earlier and step.theme):
                        ranked = earlier.ranked if earlier else bool(step.ranked_among)
                        decisions[id] = PaperDecision(step.action == "keep", number, ranked, step.theme)
                        if not earlier and step.ranked_among and step.ranked_among == self._digest:
                            sampled_at[id] = number
        # A paper that could not be proposed while the sample was drawn is not covered by it.
        start = max((number for id, number in returned_unread_at.items() if id not in decisions), default=0)
        sample = [decisions[id].kept for id, number in sampled_at.items() if number >= start]
        return ScreeningState(len(self.documents), decisions, sample, len(unmatched))

    def _matches(self, identities: set[str]) -> dict[str, list[str]]:
        """The ids for each identity. Only those that no paper has exactly are looked for by text, DOI and title."""
        if all(identity in self._ids_by_identity for identity in identities):
            return self._ids_by_identity
        ids = list(self._identities)
        matches = matches_among(list(self._identities.values()), sorted(identities))
        return {identity: [ids[number] for number in numbers] for identity, numbers in matches.items()} | (
            self._ids_by_identity
        )
