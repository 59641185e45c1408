"""Search terms that the kept papers use and the reviewer's query lacks."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from kpe_core.collection.phrases import key_of
from kpe_core.collection.screening.query import SearchQuery, SearchTerm, folded
from kpe_core.collection.screening.record import Screening
from kpe_core.collection.screening.screener import Screener
from kpe_core.errors import KpeError

_MOST_TERMS = 15
_MOST_CANDIDATES = 300
_LEAST_LIFT = 2  # How much commoner among the kept papers than among the others a term must be, if it adds none.
_PLAIN_PHRASE = re.compile(r"[^\W_][\w'’ -]{2,60}")  # Other signs mean something to a database.


@dataclass(frozen=True)
class ProposedTerm:
    """`adds` counts the kept papers that neither the query nor an earlier term finds.

    `kept` and `others` count all kept papers that have the term, and the other papers of the search that do.
    """

    term: str
    adds: int
    kept: int
    others: int


@dataclass(frozen=True)
class TermProposal:
    """Of the `kept` papers, the query finds `found`, in their titles, abstracts and keywords. It may be empty."""

    terms: Sequence[ProposedTerm]
    kept: int
    found: int
    has_query: bool

    @property
    def block(self) -> str:
        """The terms as one Boolean block."""
        words = [term.term if term.term.isalnum() else f'"{term.term}"' for term in self.terms]
        return f"({' OR '.join(words)})" if words else ""

    @property
    def summary(self) -> str:
        """What the query and the block find."""
        total = self.found + sum(term.adds for term in self.terms)
        if not self.has_query:
            return f"No query was given. These terms find {total:,} of the {self.kept:,} kept papers."
        finds = f"The query finds {self.found:,} of the {self.kept:,} kept papers by title, abstract and keywords"
        if not self.terms:
            return f"{finds}. No keyphrase that it lacks sets them apart."
        if total == self.found:
            return f"{finds}. These terms add none of them, but are typical of them, so they may find new ones."
        return f"{finds}, and {total:,} when these terms are joined to it by OR."


@dataclass(frozen=True)
class _Candidate:
    """`keyness` is the share of the kept papers that have it in which it is a keyphrase or an author's keyword."""

    text: str
    term: SearchTerm
    kept: frozenset[str]
    others: int
    keyness: float

    @property
    def quality(self) -> float:
        """Its smoothed precision × √keyness."""
        return len(self.kept) / (len(self.kept) + self.others + 2) * math.sqrt(self.keyness)


def proposed_terms(screener: Screener, screening: Screening) -> TermProposal:
    """A greedy cover of the kept papers that the query misses, and then the terms most typical of the kept ones."""
    kept = screener.papers.state(screening).kept
    if not kept:
        raise KpeError("Search terms come from the kept papers, and none is kept yet. Keep a few first.")
    texts, query = screener.papers.topic_texts, SearchQuery.of_database(screening.query)
    missed = {id for id in kept if not query.matches(texts[id])}
    found = len(kept) - len(missed)

    def is_typical(candidate: _Candidate) -> bool:
        share_of_others = candidate.others / max(1, len(texts) - len(kept))
        return len(candidate.kept) > 1 and len(candidate.kept) / len(kept) >= _LEAST_LIFT * share_of_others

    def merit(candidate: _Candidate) -> tuple[float, float]:
        return len(candidate.kept & missed) * candidate.quality, len(candidate.kept) * candidate.quality

    candidates = list(_candidates(screener, kept, missed, query))
    terms: list[ProposedTerm] = []
    while len(terms) < _MOST_TERMS:
        candidates = [candidate for candidate in candidates if candidate.kept & missed or is_typical(candidate)]
        if not candidates:
            break
        best = max(candidates, key=merit)
        terms.append(ProposedTerm(best.text, len(best.kept & missed), len(best.kept), best.others))
        missed -= best.kept
        candidates = [candidate for candidate in candidates if not best.term.occurs_in(folded(candidate.text))]
    return TermProposal(terms, len(kept), found, bool(query))


def _candidates(screener: Screener, kept: Sequence[str], missed: set[str], query: SearchQuery) -> Iterator[_Candidate]:
    """The kept papers' keyphrases and author keywords, but none that contains a term of the query."""
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    listed_by: dict[str, set[str]] = defaultdict(set)
    for id in kept:
        listing, reference = screener.listing(id), screener.papers.documents[id].reference
        for phrase in [*listing.phrases, *(reference.author_keywords if reference else ())]:
            text = " ".join(word if word[1:] != word[1:].lower() else word.lower() for word in phrase.split())
            if _PLAIN_PHRASE.fullmatch(text) and text.upper() not in ("AND", "NOT", "NEAR", "SAME"):
                spellings[key := key_of(text, listing.language)][text] += 1
                listed_by[key].add(id)

    texts, kept_ids = screener.papers.topic_texts, set(kept)
    keys = sorted(listed_by, key=lambda key: (-len(listed_by[key]) - len(listed_by[key] & missed), key))
    for key in keys[:_MOST_CANDIDATES]:
        counts = spellings[key]
        usual = min(counts, key=lambda text: (-counts[text], text))
        text = usual[:-1] if usual.endswith("s") and usual[:-1] in counts else usual  # The singular finds both.
        term = SearchTerm.of(text)
        if term and not any(known.occurs_in(folded(spelling)) for known in query.terms for spelling in {text, usual}):
            having = {id for id, topic in texts.items() if term.occurs_in(topic)}
            if having_kept := frozenset(having & kept_ids):
                keyness = len(listed_by[key] & having_kept) / len(having_kept)
                yield _Candidate(text, term, having_kept, len(having - kept_ids), keyness)
