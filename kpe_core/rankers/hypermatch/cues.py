"""What an encoder cannot tell an n-gram: how often and where it recurs, its shape, and its prior.

A checkpoint names the cues that its head reads. A released cue keeps its meaning: a change needs a new name.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from kpe_core.arrays import Indices, first_places
from kpe_core.rankers.hypermatch.pipelines import PIPELINES, prior_entries
from kpe_core.rankers.hypermatch.prior import Prior, closing, within
from kpe_core.text.candidates import Candidates, noun_phrase_ranges
from kpe_core.text.english.abbreviations import definitions
from kpe_core.text.scripts import has_unspaced

_RECURRENCE = (
    *("count", "repeated", "first word", "first place", "place", "spread", "is first", "first in opening"),
    *("in opening", "document length", "extended right", "often extended right", "extended left"),
    "often extended left",
)
_NOUN_PHRASES = ("noun phrase", "times noun phrase", "share noun phrase", "ends noun phrase", "before acronym")
_SHAPE = ("capitals", "acronyms", "hyphens", "one word", "length")
_VOCABULARY = (
    *("seen", "chosen", "odds", "unseen", "words' odds", "first word's odds", "last word's odds", "closing odds"),
    *("words' rarity", "first word's rarity", "words' count", "first word's count", "last word's count"),
    "words in opening",
)
_EDGES = (
    *("free start", "free end", "times free", "share free", "function words", "two words", "three words"),
    *("has title", "abbreviation", "abbreviated", "count with abbreviation"),
)
_ANY_LANGUAGE = ("opens on stop word", "closes on stop word", "letters", "unspaced", "dictionary form")
CUE_NAMES = {
    1: _RECURRENCE + _NOUN_PHRASES + _SHAPE + _VOCABULARY,
    2: _RECURRENCE + _EDGES + _SHAPE + _VOCABULARY,
    3: _RECURRENCE + _EDGES + _SHAPE + _VOCABULARY + _ANY_LANGUAGE,
}

_TAGS = (
    *("NN", "NNS", "NNP", "NNPS", "JJ", "JJR", "JJS", "VB", "VBD", "VBG", "VBN", "VBP", "VBZ", "MD", "RB", "IN"),
    *("TO", "DT", "CC", "CD", "POS", "PRP", "PRP$", "WDT", ",", ".", ":", "-LRB-", "-RRB-", "``", "''", "edge"),
)
_TAG_NUMBERS = {tag: number for number, tag in enumerate(_TAGS, start=1)}
TAG_PLACES = 4  # Before, first, last and after.
TAG_ROWS = TAG_PLACES * (len(_TAGS) + 1)

Column = NDArray[np.generic]


@dataclass(frozen=True, eq=False)
class Cues:
    """`values` is [occurrences, cues]. `tags` has rows of an embedding table: four in pipeline 1, and else none."""

    values: NDArray[np.float32]
    tags: Indices

    def take(self, occurrences: Indices) -> "Cues":
        """The cues of some occurrences."""
        return Cues(self.values[occurrences], self.tags[occurrences])


def cues_of(candidates: Candidates, prior: Prior, pipeline: int) -> Cues:
    """The cues of every occurrence, in the order of `CUE_NAMES`."""
    names, reading = CUE_NAMES[pipeline], PIPELINES[pipeline]
    if not len(candidates):
        return Cues(np.empty((0, len(names)), np.float32), np.empty((0, 0), np.int64))
    columns = (
        _recurrence(candidates, reading.training_words)
        | (_noun_phrases if reading.tagged_ngrams else _edges)(candidates, reading.training_words)
        | _shape(candidates)
        | _vocabulary(candidates, prior, pipeline)
        | (_any_language(candidates) if reading.any_language else {})
    )
    values = np.array([columns[name] for name in names], dtype=np.float32).T.copy()
    return Cues(values, _tags(candidates) if reading.tagged_ngrams else np.empty((len(candidates), 0), np.int64))


def _log_count(counts: Column, candidates: Candidates, horizon: int) -> Column:
    """In a document of more than `horizon` words everything recurs, so counts above 1 are compressed."""
    return np.log(np.maximum(counts, 1)) * min(1.0, (horizon / len(candidates.words)) ** 0.15)


def _opening(candidates: Candidates) -> int:
    """The end of the first sentence, which is the title if there is one."""
    return candidates.words.sentences[0][1]


def _recurrence(candidates: Candidates, horizon: int) -> dict[str, Column]:
    phrases, starts, ends, size = candidates.phrases, candidates.starts, candidates.ends, len(candidates.words)
    counts = np.bincount(phrases)[phrases]
    first = starts[first_places(phrases)][phrases]
    last = starts[::-1][first_places(phrases[::-1])][phrases]
    columns = {
        "count": _log_count(counts, candidates, horizon),
        "repeated": counts > 1,
        "first word": np.log1p(np.minimum(first, horizon)) / 2 - 2,
        "first place": first / size,
        "place": starts / size,
        "spread": (last - first) / size,
        "is first": starts == first,
        "first in opening": first < _opening(candidates),
        "in opening": starts < _opening(candidates),
        "document length": np.full(len(starts), np.log(min(max(size, 40), horizon)) - 5.3),
    }
    # The count of the commonest longer candidate that starts, or ends, where an occurrence does.
    for side, edge in (("right", starts), ("left", ends - 1)):
        table = np.zeros((size, int(candidates.lengths.max()) + 2), dtype=np.int64)
        table[edge, candidates.lengths] = counts
        longer = np.maximum.accumulate(table[:, ::-1], axis=1)[:, ::-1][edge, candidates.lengths + 1]
        commonest = np.zeros(len(candidates.keys), dtype=np.int64)
        np.maximum.at(commonest, phrases, longer)
        columns[f"extended {side}"] = longer / counts
        columns[f"often extended {side}"] = (commonest[phrases] - 1).clip(0) / counts
    return columns


def _is_acronym(form: str) -> bool:
    return len(form) > 1 and not form[1:].islower() and form[0].isupper()


def _noun_phrases(candidates: Candidates, horizon: int) -> dict[str, Column]:
    words, phrases, starts, ends = candidates.words, candidates.phrases, candidates.starts, candidates.ends
    chunk_starts, chunk_ends = np.array(noun_phrase_ranges(words), dtype=np.int64).reshape(-1, 2).T
    chunk_end = np.zeros(len(words), dtype=np.int64)
    chunk_end[chunk_starts] = chunk_ends
    whole = chunk_end[starts] == ends
    times_whole = np.bincount(phrases, weights=whole)
    acronym = np.array([*map(_is_acronym, words.forms), False, False])
    bracket = np.array([*(form == "(" for form in words.forms), False])
    return {
        "noun phrase": whole,
        "times noun phrase": _log_count(times_whole + 1, candidates, horizon)[phrases],
        "share noun phrase": (times_whole / np.bincount(phrases))[phrases],
        "ends noun phrase": np.isin(ends, chunk_ends, kind="table"),
        "before acronym": np.bincount(phrases, weights=bracket[ends] & acronym[ends + 1])[phrases] > 0,
    }


def _edges(candidates: Candidates, horizon: int) -> dict[str, Column]:
    """An edge is free where a function word, a mark or the end of a line lies beyond it."""
    words, phrases, starts, ends = candidates.words, candidates.phrases, candidates.starts, candidates.ends
    function = np.array(list(map(words.language.is_function_word, words.forms)))
    tied = np.append(np.array(words.continues) & ~function & ~np.roll(function, 1), False)  # To the word before.
    counts, times_free = np.bincount(phrases), np.bincount(phrases, weights=~tied[starts] & ~tied[ends])
    meanings = definitions(candidates)
    together = counts.copy()
    is_short, is_long = np.zeros((2, len(counts)), dtype=bool)
    for short, long in meanings.items():
        together[[short, long]] = counts[short] + counts[long]
        is_short[short] = is_long[long] = True
    titled = len(words.sentences) > 1 and words.forms[_opening(candidates) - 1] not in (".", '"', ")")
    return {
        "free start": ~tied[starts],
        "free end": ~tied[ends],
        "times free": _log_count(times_free + 1, candidates, horizon)[phrases],
        "share free": (times_free / counts)[phrases],
        "function words": _mean(function, starts, ends),
        "two words": candidates.lengths == 2,
        "three words": candidates.lengths == 3,
        "has title": np.full(len(starts), titled),
        "abbreviation": is_short[phrases],
        "abbreviated": is_long[phrases],
        "count with abbreviation": _log_count(together, candidates, horizon)[phrases],
    }


def _any_language(candidates: Candidates) -> dict[str, Column]:
    words, starts, ends = candidates.words, candidates.starts, candidates.ends
    language, forms = words.language, words.forms
    function = np.array(list(map(language.is_function_word, forms)))
    plain = {form: language.fold(form) == language.lemma(form) for form in set(forms)}
    before = np.cumsum([0, *map(len, forms)])
    plainest = np.zeros(len(candidates.keys))
    np.maximum.at(plainest, candidates.phrases, _mean(np.array([plain[form] for form in forms]), starts, ends))
    return {
        "opens on stop word": function[starts],
        "closes on stop word": function[ends - 1],
        "letters": np.log(before[ends] - before[starts]) - 2,
        "unspaced": _mean(np.array([bool(has_unspaced(form)) for form in forms]), starts, ends),
        "dictionary form": plainest[candidates.phrases],
    }


@lru_cache(maxsize=100_000)
def _shape_of(form: str) -> bytes:
    return bytes([form[0].isupper(), _is_acronym(form), "-" in form])


def _shape(candidates: Candidates) -> dict[str, Column]:
    shapes = np.frombuffer(b"".join(map(_shape_of, candidates.words.forms)), np.uint8).reshape(-1, 3)
    return {
        **{name: _mean(row, candidates.starts, candidates.ends) for name, row in zip(_SHAPE, shapes.T, strict=False)},
        "one word": candidates.lengths == 1,
        "length": candidates.lengths / 2 - 1,
    }


def _vocabulary(candidates: Candidates, prior: Prior, pipeline: int) -> dict[str, Column]:
    starts, ends = candidates.starts, candidates.ends
    phrase_entries, word_entries = prior_entries(candidates, pipeline)
    numbers: dict[str, int] = {}  # In the order of their first use.
    word = np.array([numbers.setdefault(entry, len(numbers)) for entry in word_entries])
    repeats = _log_count(np.bincount(word), candidates, PIPELINES[pipeline].training_words)[word]
    phrase_counts = prior.look_up(phrase_entries)[candidates.phrases]
    anywhere = prior.look_up(map(within, numbers))[word]
    appeal, rarity = _log_odds(anywhere), 2 - np.log1p(anywhere[:, 0]) / 3
    return {
        "seen": np.log1p(phrase_counts[:, 0]) / 3,
        "chosen": np.log1p(phrase_counts[:, 1]) / 2,
        "odds": _log_odds(phrase_counts),
        "unseen": phrase_counts[:, 0] == 0,
        "words' odds": _mean(appeal, starts, ends),
        "first word's odds": appeal[starts],
        "last word's odds": appeal[ends - 1],
        "closing odds": _log_odds(prior.look_up(map(closing, numbers)))[word][ends - 1],
        "words' rarity": _mean(rarity, starts, ends),
        "first word's rarity": rarity[starts],
        "words' count": _mean(repeats, starts, ends),
        "first word's count": repeats[starts],
        "last word's count": repeats[ends - 1],
        "words in opening": _mean(word <= word[: _opening(candidates)].max(), starts, ends),
    }


def _log_odds(counts: NDArray[np.float32]) -> Column:
    """The smoothed share of documents that chose an entry; 0 for one never seen."""
    odds: Column = np.log((counts[:, 1] + 0.1) / (counts[:, 0] + 2) * 20) / 2
    return odds


def _mean(values: Column, starts: Indices, ends: Indices) -> Column:
    sums = np.zeros(len(values) + 1)
    sums[1:] = values.cumsum(dtype=np.float64)
    means: Column = (sums[ends] - sums[starts]) / (ends - starts)
    return means


def _tags(candidates: Candidates) -> Indices:
    words, starts, ends = candidates.words, candidates.starts, candidates.ends
    edge = _TAG_NUMBERS["edge"]
    tags = np.array([*(_TAG_NUMBERS.get(tag, 0) for tag in words.tags), edge])
    opens = np.zeros(len(words) + 1, dtype=bool)
    opens[list(words.sentence_starts)] = True
    places = [
        np.where(opens[starts], edge, tags[starts - 1]),
        tags[starts],
        tags[ends - 1],
        np.where(opens[ends], edge, tags[ends]),
    ]
    rows: Indices = np.stack(places, axis=1) + np.arange(TAG_PLACES) * (len(_TAGS) + 1)
    return rows
