"""A collection's keyphrases, with the variants of each made one."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from scipy import sparse

from kpe_core.collection.listing import Listing, Spans
from kpe_core.text.keys import phrase_key
from kpe_core.text.languages import language

_AGREEMENT = 0.8  # Of the documents that define an abbreviation, for it to mean the same in those that do not.

Replacements = dict[str, str | None]  # The key that another is merged into, or None for one that is dropped.


@lru_cache(maxsize=50_000)
def key_of(phrase: str, code: str = "en") -> str:
    """One for "Bio-hydrogen" and "biohydrogen", as for plurals and for British and American spellings."""
    return phrase_key(phrase, language(code)).replace(" ", "") or phrase


def _definitions(listing: Listing) -> dict[str, str]:
    return {key_of(short): key_of(long, listing.language) for short, long in listing.abbreviations.items()}


def agreed_abbreviations(listings: Sequence[Listing]) -> dict[str, str]:
    """From an abbreviation's key to that of its meaning, if the documents that define it agree."""
    senses: dict[str, Counter[str]] = defaultdict(Counter)
    for listing in listings:
        for short, long in _definitions(listing).items():
            senses[short][long] += 1
    return {
        short: long
        for short, counts in senses.items()
        for long, count in counts.items()
        if count >= _AGREEMENT * counts.total()
    }


def phrase_keys(listings: Sequence[Listing]) -> list[list[str]]:
    """The key of each phrase of each document. An abbreviation has the key of what it stands for."""
    definitions, agreed = list(map(_definitions, listings)), agreed_abbreviations(listings)
    # A name or a loan word is one phrase in all the languages that write it.
    english = {text.casefold() for listing in listings if listing.language == "en" for text in listing.phrases}

    def meant(text: str, code: str, defined: Mapping[str, str]) -> str:
        in_capitals = sum(map(str.isupper, text)) > 1  # "SET" may stand for something, and "set" does not.
        stands_for = in_capitals and (defined.get(key_of(text)) or agreed.get(key_of(text)))
        return stands_for or key_of(text, "en" if text.casefold() in english else code)

    return [
        [meant(text, each.language, defined) for text in each.phrases]
        for each, defined in zip(listings, definitions, strict=True)
    ]


@dataclass(frozen=True)
class Phrase:
    """`text` is the usual spelling, and `variants` the others. `listed_by` are the documents that list it.

    On a map, its `documents` are all that mention it. It `is_term` if the user's vocabulary has it.
    """

    key: str
    text: str
    variants: tuple[str, ...]
    listed_by: tuple[int, ...]
    documents: tuple[int, ...] = ()
    is_term: bool = False


@dataclass(frozen=True, eq=False)
class Phrases:
    """`all` phrases, the most often listed first. `by_document` has the numbers and spans of each list, best first."""

    all: tuple[Phrase, ...]
    by_document: tuple[dict[int, Spans], ...]

    @cached_property
    def weights(self) -> sparse.csr_array:
        """[documents, phrases]: 1 for a document's best phrase, less for each later one, and 0 if it is not listed."""
        rows = np.repeat(np.arange(len(self.by_document)), [len(phrases) for phrases in self.by_document])
        columns = np.array([number for phrases in self.by_document for number in phrases], dtype=np.int64)
        ranks = np.array([rank for phrases in self.by_document for rank in range(len(phrases))])
        return sparse.csr_array(((1.0 + ranks) ** -0.5, (rows, columns)), shape=(len(self.by_document), len(self.all)))

    @cached_property
    def listed(self) -> sparse.csr_array:
        """[documents, phrases]: 1 where a document lists a phrase."""
        return self.weights.sign()


def gathered(listings: Sequence[Listing], keys: Sequence[Sequence[str]], replacements: Replacements) -> Phrases:
    """The phrases of all `listings`, whose `keys` are those of `phrase_keys`."""
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    keys_of: dict[str, str] = {}
    documents: dict[str, list[int]] = defaultdict(list)
    merit: Counter[str] = Counter()
    lists = []
    for number, (listing, listing_keys) in enumerate(zip(listings, keys, strict=True)):
        spans_of: dict[str, Spans] = {}
        for (text, spans), given in zip(listing.phrases.items(), listing_keys, strict=True):
            if (key := replacements.get(given, given)) is not None:
                spans_of[key] = sorted([*spans_of.get(key, ()), *spans], key=tuple)
                spellings[key][text] += 1
                keys_of[text] = given
        for rank, key in enumerate(spans_of):
            documents[key].append(number)
            merit[key] -= rank
        lists.append(spans_of)

    def phrase(key: str) -> Phrase:
        counts = spellings[key]
        folded: Counter[str] = Counter()
        for text, count in counts.items():
            folded[text.lower()] += count

        def claim(text: str) -> tuple[bool, bool, int, float, str]:
            # Capitals are often only a title's, so one in three without them is enough.
            capitals = sum(word.istitle() for word in text.split())
            abbreviated = len(counts) > 1 and len(text) < 0.6 * len(key)
            return keys_of[text] != key, abbreviated, -folded[text.lower()], -counts[text] * 0.4**capitals, text

        text, *others = sorted(counts, key=claim)
        variants = {other.lower(): other for other in reversed(others) if other.lower() != text.lower()}
        return Phrase(key, text, tuple(sorted(variants.values())), tuple(documents[key]), tuple(documents[key]))

    order = sorted(documents, key=lambda key: (-len(documents[key]), -merit[key], key))
    numbers = {key: number for number, key in enumerate(order)}
    return Phrases(
        tuple(map(phrase, order)), tuple({numbers[key]: spans_of[key] for key in spans_of} for spans_of in lists)
    )
