"""A collection's concepts, counted by the documents that mention them.

They are the listed keyphrases, and also the candidates for a theme's name that no document lists: specific terms,
the authors' own keywords and suggested subjects.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from kpe_core.arrays import Floats, Indices
from kpe_core.collection.encoded import EncodedCollection
from kpe_core.collection.mentions import MentionFinder, is_acronym, word_keys
from kpe_core.collection.phrases import Phrase, Phrases, Replacements, gathered, key_of
from kpe_core.collection.suggested import suggested_subjects
from kpe_core.documents.document import Document
from kpe_core.text.english.function_words import is_function_word

if TYPE_CHECKING:
    from kpe_core.terms.vocabulary.vocabulary import Vocabulary

_LONGEST_KEYWORD = 60  # Characters.
_SUGGESTED_WEIGHT = 0.5
_TITLE_WEIGHT = 0.5
_LEAST_LISTED_SHARE = 0.1  # Of the documents that mention a key concept, those that list it.
_OFTEN_LISTED = 8

_Cell = tuple[int, int, float]


@dataclass(frozen=True, eq=False)
class Concepts:
    """The `texts` of all concepts, of which the first are the `phrases`. Each matrix is [documents, concepts].

    `mentions` is 1 where a text has a concept. `support` is also 1 where it is an author's keyword or a suggested
    subject. `prominence` grows with its rank in each of a document's lists, and if the title has it.
    """

    phrases: Phrases
    texts: Sequence[str]
    mentions: sparse.csr_array
    support: sparse.csr_array
    prominence: sparse.csr_array

    @cached_property
    def are_key(self) -> NDArray[np.bool_]:
        """For each phrase, whether documents are about it. Many mention "results", and one happens to list it."""
        listed = np.array([len(phrase.listed_by) for phrase in self.phrases.all])
        mentioned = np.array([len(phrase.documents) for phrase in self.phrases.all])
        is_term = np.array([phrase.is_term for phrase in self.phrases.all], dtype=bool)
        return np.asarray(is_term | (listed >= (_LEAST_LISTED_SHARE * mentioned).clip(2, _OFTEN_LISTED)))


class ConceptIndex:
    """Which documents have which concept, before any edit. It reads every text, so a map's edits share one.

    With a `vocabulary`, the labels of one term are one concept, which is called by that term.
    """

    def __init__(self, collection: EncodedCollection, vocabulary: "Vocabulary | None" = None) -> None:
        self._collection = collection
        self._finders = {code: MentionFinder(code) for code in {listing.language for listing in collection.listings}}
        self._keys: list[str] = []
        self._numbers: dict[str, int] = {}
        self._spellings: dict[int, Counter[str]] = defaultdict(Counter)
        self._by_spelling: dict[str, int] = {}
        self._terms: dict[str, str] = {}
        self._term_keys: dict[str, str] = {}
        if vocabulary:
            self._add_vocabulary(vocabulary)
        self.phrase_keys = [[self._term_keys.get(key, key) for key in keys] for keys in collection.phrase_keys]
        listed = list(self._add_listed())
        terms = list(self._add_ranked(listing.terms for listing in collection.listings))
        keywords = list(self._add_ranked(map(_author_keywords, collection.documents), decay=0))
        subjects = list(self._add_ranked(suggested_subjects(collection), weight=_SUGGESTED_WEIGHT))
        self._mentions = self._matrix(listed, terms, self._mentioned()).sign()
        self._support = (self._mentions + self._matrix(keywords, subjects)).sign()
        self._prominence = self._matrix(listed, terms, keywords, subjects, self._mentioned(in_title=True))

    def key_of(self, text: str) -> str | None:
        """The key of the concept that is written so, if there is one."""
        known = (self._by_spelling.get(text), *(finder.number_of(text) for finder in self._finders.values()))
        number = next((number for number in known if number is not None), self._numbers.get(key_of(text)))
        return None if number is None else self._keys[number]

    def counted(self, documents: Indices, replacements: Replacements) -> Concepts:
        """The concepts of these `documents`, after a person's merges and drops."""
        listings = [self._collection.listings[number] for number in documents]
        listed = gathered(listings, [self.phrase_keys[number] for number in documents], replacements)
        merged_keys = [replacements.get(key, key) for key in self._keys]
        present = np.flatnonzero(self._support[documents].sum(axis=0)).tolist()
        mentioned = set(np.flatnonzero(self._mentions[documents].sum(axis=0)).tolist())
        terms = [merged_keys[number] for number in sorted(mentioned) if self._keys[number] in self._terms]
        phrase_keys = list(dict.fromkeys(filter(None, [*(phrase.key for phrase in listed.all), *terms])))
        keys = list(dict.fromkeys(filter(None, [*phrase_keys, *(merged_keys[number] for number in present)])))
        column_of = {key: column for column, key in enumerate(keys)}
        pairs = [(number, column_of[key]) for number, key in enumerate(merged_keys) if key in column_of]
        rows, columns = np.array(pairs, dtype=np.int64).reshape(-1, 2).T
        merging = sparse.csr_array((np.ones(len(pairs)), (rows, columns)), shape=(len(self._keys), len(keys)))
        mentions = (self._mentions[documents] @ merging).sign()
        unlisted = [Phrase(key, self._text_of(key), (), ()) for key in phrase_keys[len(listed.all) :]]
        by_concept = mentions.T.tocsr().sorted_indices()
        phrases = []
        for column, phrase in enumerate([*listed.all, *unlisted]):
            mentioning = by_concept.indices[by_concept.indptr[column] : by_concept.indptr[column + 1]]
            phrases.append(replace(self._under_its_term(phrase), documents=tuple(mentioning.tolist())))
        return Concepts(
            phrases=Phrases(tuple(phrases), listed.by_document),
            texts=[*(phrase.text for phrase in phrases), *map(self._text_of, keys[len(phrases) :])],
            mentions=mentions,
            support=(self._support[documents] @ merging).sign(),
            prominence=self._prominence[documents] @ merging,
        )

    def _under_its_term(self, phrase: Phrase) -> Phrase:
        if (term := self._terms.get(phrase.key)) is None:
            return phrase
        variants = sorted(text for text in (phrase.text, *phrase.variants) if text.casefold() != term.casefold())
        return replace(phrase, text=term, variants=tuple(variants), is_term=True)

    def _text_of(self, key: str) -> str:
        """The preferred term, or the commonest spelling. Capitals are often only an author's habit."""
        counts = self._spellings[self._numbers[key]]
        usual = min(counts, key=lambda text: (text != text.lower(), -counts[text], text), default=key)
        return self._terms.get(key, usual)

    def _number(self, key: str) -> int:
        if key not in self._numbers:
            self._numbers[key] = len(self._keys)
            self._keys.append(key)
        return self._numbers[key]

    def _spell(self, spelling: str, number: int) -> None:
        for finder in self._finders.values():
            finder.add(spelling, number)

    def _add_vocabulary(self, vocabulary: "Vocabulary") -> None:
        """A label that several terms share stands for the one that prefers it, or else for none."""
        index = vocabulary.index
        terms_of: dict[str, set[str]] = defaultdict(set)
        for label, concept, code in zip(index.labels, index.concepts.tolist(), index.languages, strict=True):
            if not code or code in self._finders:
                terms_of[label].add(index.terms[concept])
        for label, terms in terms_of.items():
            if len(terms) == 1 or label in terms:
                term = label if label in terms else next(iter(terms))
                self._terms[key := "".join(word_keys(term))] = term
                for spelling in filter(_can_be_a_concept, {label, " ".join(reversed(label.split(", ")))}):
                    self._spell(spelling, self._number(key))
        for listing, keys in zip(self._collection.listings, self._collection.phrase_keys, strict=True):
            for text, key in zip(listing.phrases, keys, strict=True):
                meant = listing.abbreviations.get(text, text)
                number = self._finders[listing.language].number_of(meant, exactly=True)
                if number is not None and not (is_acronym(meant) and key != key_of(meant)):
                    self._term_keys.setdefault(key, self._keys[number])

    def _add_listed(self) -> Iterator[_Cell]:
        """An abbreviation that means several things is found by its commonest meaning, if most documents agree."""
        uses: Counter[tuple[str, str]] = Counter()
        for document, (listing, keys) in enumerate(zip(self._collection.listings, self.phrase_keys, strict=True)):
            for rank, (text, key) in enumerate(zip(listing.phrases, keys, strict=True)):
                uses[text, key] += 1
                yield document, self._number(key), (1 + rank) ** -0.5
        for (text, key), count in uses.most_common():
            self._spellings[self._numbers[key]][text] += count
            self._by_spelling.setdefault(text, self._numbers[key])
            if not is_acronym(text) and _can_be_a_concept(text):
                self._spell(text, self._numbers[key])
        agreed = self._collection.agreed_abbreviations
        for listing in self._collection.listings:
            for long in listing.abbreviations.values():
                key = key_of(long, listing.language)
                if (number := self._numbers.get(self._term_keys.get(key, key))) is not None:
                    self._spell(long, number)
        shorts = [short for listing in self._collection.listings for short in listing.abbreviations]
        for short in filter(is_acronym, dict.fromkeys([*shorts, *self._by_spelling])):
            key = agreed.get(key_of(short), key_of(short))
            if (number := self._numbers.get(self._term_keys.get(key, key))) is not None:
                self._spell(short, number)

    def _add_ranked(self, lists: Iterable[Sequence[str]], *, weight: float = 1, decay: float = 0.5) -> Iterator[_Cell]:
        for document, (texts, listing) in enumerate(zip(lists, self._collection.listings, strict=True)):
            finder = self._finders[listing.language]
            for rank, text in enumerate(texts):
                meant = listing.abbreviations.get(text, text)
                if not _can_be_a_concept(meant):
                    continue
                if (number := finder.number_of(meant)) is None:
                    self._spell(meant, number := self._number("".join(word_keys(meant, listing.language))))
                self._spellings[number][meant] += 1
                yield document, number, weight * (1 + rank) ** -decay

    def _mentioned(self, *, in_title: bool = False) -> Iterator[_Cell]:
        for number, listing in enumerate(self._collection.listings):
            document = self._collection.documents[number]
            text = document.title if in_title else document.full_text
            for concept in self._finders[listing.language].mentions(text, listing):
                yield number, concept, _TITLE_WEIGHT if in_title else 1.0

    def _matrix(self, *cells: Iterable[_Cell]) -> sparse.csr_array:
        table: Floats = np.fromiter(chain(*cells), dtype=np.dtype((np.float64, 3)))
        places = table[:, 0].astype(np.int64), table[:, 1].astype(np.int64)
        return sparse.csr_array((table[:, 2], places), shape=(len(self._collection.documents), len(self._keys)))


def _can_be_a_concept(text: str) -> bool:
    return any(map(str.isalnum, text)) and not is_function_word(text)


def _author_keywords(document: Document) -> list[str]:
    """Without the abbreviation that some have in brackets."""
    keywords = document.reference.author_keywords if document.reference else ()
    plain = (keyword.partition(" (")[0].strip() for keyword in keywords or document.keyphrases)
    return [keyword for keyword in plain if len(keyword) <= _LONGEST_KEYWORD]
