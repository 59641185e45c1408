"""What a frozen encoder cannot tell an n-gram: how often and where it recurs, its grammar, and its prior.

Checkpoints depend on the order and the meaning of these cues: a change needs a new checkpoint format version.
"""

from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from kpe_core.rankers.hypermatch.prior import Prior, closing, within
from kpe_core.runtime.arrays import Indices
from kpe_core.text.candidates import Candidates, noun_phrase_ranges
from kpe_core.text.english.stems import variant_key

CUE_COUNT = 38
TRAINING_WORDS = 800  # Training reads this much of a document; cues of longer ones are kept in the same range.
_TAGS = (
    *("NN", "NNS", "NNP", "NNPS", "JJ", "JJR", "JJS", "VB", "VBD", "VBG", "VBN", "VBP", "VBZ", "MD", "RB", "IN"),
    *("TO", "DT", "CC", "CD", "POS", "PRP", "PRP$", "WDT", ",", ".", ":", "-LRB-", "-RRB-", "``", "''", "edge"),
)
_TAG_NUMBERS = {tag: number for number, tag in enumerate(_TAGS, start=1)}
_TAG_PLACES = 4  # Before, first, last and after.
TAG_ROWS = _TAG_PLACES * (len(_TAGS) + 1)

Column = NDArray[np.generic]


@dataclass(frozen=True, eq=False)
class Cues:
    """`values` is [occurrences, CUE_COUNT]; `tags` is [occurrences, 4], rows of an embedding table."""

    values: Tensor
    tags: Tensor

    def take(self, occurrences: Tensor) -> "Cues":
        """The cues of some occurrences."""
        return Cues(self.values[occurrences], self.tags[occurrences])

    def to(self, device: torch.device) -> "Cues":
        """The same cues on `device`."""
        return Cues(self.values.to(device), self.tags.to(device))


def cues_of(candidates: Candidates, prior: Prior) -> Cues:
    """The cues of every occurrence."""
    if not len(candidates):
        return Cues(torch.empty(0, CUE_COUNT), torch.empty(0, _TAG_PLACES, dtype=torch.int64))
    columns = [*_recurrence(candidates), *_grammar(candidates), *_vocabulary(candidates, prior)]
    return Cues(torch.from_numpy(np.stack(columns, axis=1, dtype=np.float32)), torch.from_numpy(_tags(candidates)))


def _log_count(counts: Column, words: int) -> Column:
    """In a long document everything recurs, so counts above 1 are compressed."""
    return np.log(np.maximum(counts, 1)) * min(1.0, (TRAINING_WORDS / words) ** 0.15)


def _opening(candidates: Candidates) -> int:
    """The end of the first sentence, which is the title if there is one."""
    return candidates.words.sentences[0][1]


def _recurrence(candidates: Candidates) -> list[Column]:
    phrases, starts, ends, size = candidates.phrases, candidates.starts, candidates.ends, len(candidates.words)
    counts = np.bincount(phrases)[phrases]
    first = starts[np.unique(phrases, return_index=True)[1]][phrases]
    last = starts[::-1][np.unique(phrases[::-1], return_index=True)[1]][phrases]
    # The count of the commonest longer candidate that starts, or ends, where an occurrence does.
    longest = int(candidates.lengths.max())
    extended = []
    for edge in (starts, ends - 1):
        table = np.zeros((size, longest + 2), dtype=np.int64)
        table[edge, candidates.lengths] = counts
        longer = np.maximum.accumulate(table[:, ::-1], axis=1)[:, ::-1][edge, candidates.lengths + 1]
        commonest = np.zeros(len(candidates.keys), dtype=np.int64)
        np.maximum.at(commonest, phrases, longer)
        extended += [longer / counts, (commonest[phrases] - 1).clip(0) / counts]
    return [
        _log_count(counts, size),
        counts > 1,
        np.log1p(np.minimum(first, TRAINING_WORDS)) / 2 - 2,
        first / size,
        starts / size,
        (last - first) / size,
        starts == first,
        first < _opening(candidates),
        starts < _opening(candidates),
        np.full(len(starts), np.log(np.clip(size, 40, TRAINING_WORDS)) - 5.3),
        *extended,
    ]


def _grammar(candidates: Candidates) -> list[Column]:
    words, phrases, starts, ends = candidates.words, candidates.phrases, candidates.starts, candidates.ends
    chunk_starts, chunk_ends = np.array(noun_phrase_ranges(words), dtype=np.int64).reshape(-1, 2).T
    chunk_end = np.zeros(len(words), dtype=np.int64)
    chunk_end[chunk_starts] = chunk_ends
    whole = chunk_end[starts] == ends
    times_whole = np.bincount(phrases, weights=whole)
    capital = np.array([form[0].isupper() for form in words.forms])
    acronym = np.array(
        [*(len(form) > 1 and not form[1:].islower() and form[0].isupper() for form in words.forms), 0, 0]
    )
    bracket = np.array([*(form == "(" for form in words.forms), False])
    defined = bracket[ends] & (acronym[ends + 1] > 0)
    return [
        whole,
        _log_count(times_whole + 1, len(words))[phrases],
        (times_whole / np.bincount(phrases))[phrases],
        np.isin(ends, chunk_ends, kind="table"),
        np.bincount(phrases, weights=defined)[phrases] > 0,
        _mean(capital, starts, ends),
        _mean(acronym[:-2], starts, ends),
        _mean(np.array(["-" in form for form in words.forms]), starts, ends),
        candidates.lengths == 1,
        candidates.lengths / 2 - 1,
    ]


def _vocabulary(candidates: Candidates, prior: Prior) -> list[Column]:
    starts, ends = candidates.starts, candidates.ends
    numbers: dict[str, int] = {}
    word = np.array([numbers.setdefault(variant_key(form), len(numbers)) for form in candidates.words.forms])
    repeats = _log_count(np.bincount(word), len(word))[word]
    own = prior.look_up(candidates.keys)[candidates.phrases]
    anywhere = prior.look_up(map(within, numbers))[word]
    appeal, rarity = _log_odds(anywhere), 2 - np.log1p(anywhere[:, 0]) / 3
    return [
        np.log1p(own[:, 0]) / 3,
        np.log1p(own[:, 1]) / 2,
        _log_odds(own),
        own[:, 0] == 0,
        _mean(appeal, starts, ends),
        appeal[starts],
        appeal[ends - 1],
        _log_odds(prior.look_up(map(closing, numbers)))[word][ends - 1],
        _mean(rarity, starts, ends),
        rarity[starts],
        _mean(repeats, starts, ends),
        repeats[starts],
        repeats[ends - 1],
        _mean(np.isin(word, word[: _opening(candidates)]), starts, ends),
    ]


def _log_odds(counts: NDArray[np.float32]) -> Column:
    """The smoothed share of documents that chose an entry; 0 for one never seen."""
    odds: Column = np.log((counts[:, 1] + 0.1) / (counts[:, 0] + 2) * 20) / 2
    return odds


def _mean(values: Column, starts: Indices, ends: Indices) -> Column:
    sums = np.concatenate([[0], np.cumsum(values, dtype=np.float64)])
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
    rows: Indices = np.stack(places, axis=1) + np.arange(_TAG_PLACES) * (len(_TAGS) + 1)
    return rows
