"""What a user may add to a ranking: their own candidates, and seeds that pull the list towards a subject."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from kpe_core.arrays import Floats, Indices
from kpe_core.encoders import hub
from kpe_core.encoders.encoder import Encoder, shared_encoder
from kpe_core.errors import loading_a_model
from kpe_core.rankers.ranking import Ranking
from kpe_core.text.keys import key_of_words, phrase_key
from kpe_core.text.language import ENGLISH, Language
from kpe_core.text.words import split_words

SEEDED = 100  # The best phrases, which seeds put in another order.
_PULL = 7.0  # A cosine that is 0.1 higher makes up for twice the rank.
_LONGEST = 12


def among(ranking: Ranking, phrases: tuple[str, ...]) -> tuple[Indices, list[str]]:
    """The best occurrence of each of `phrases`, best first; and those that are in the text but have no score."""
    candidates, words = ranking.candidates, ranking.candidates.words
    wanted = _by_key(phrases, words.language)
    keys = [key_of_words(words.language)(form).replace(" ", "") for form in words.forms]
    starts, ends = candidates.starts.tolist(), candidates.ends.tolist()
    best_by_key: dict[str, int] = {}
    for occurrence in ranking.order.tolist():
        if (key := "".join(keys[starts[occurrence] : ends[occurrence]])) in wanted:
            best_by_key.setdefault(key, occurrence)
    runs = ("".join(keys[start : start + size]) for start in range(len(keys)) for size in range(1, _LONGEST + 1))
    unscored = dict.fromkeys(wanted[key] for key in runs if key in wanted and key not in best_by_key)
    return np.array(list(best_by_key.values()), dtype=np.int64), list(unscored)


@lru_cache(maxsize=16)
def _by_key(phrases: tuple[str, ...], language: Language) -> dict[str, str]:
    return {key: phrase for phrase in phrases if (key := phrase_key(phrase, language).replace(" ", ""))}


def pulled(ranking: Ranking, occurrences: Sequence[int], seeds: Sequence[str]) -> list[int]:
    """`occurrences`, which come best first, in the order of their rank and of their likeness to the nearest seed.

    HyperMatch's ball knows how key a phrase is and not what it means, so a sentence encoder judges the likeness.
    """
    language = ranking.candidates.words.language
    towards = np.array([_meaning(seed, language) for seed in seeds])
    likeness: Floats = np.array([(towards @ _meaning(ranking.candidates.text(o), language)).max() for o in occurrences])
    merit = _PULL * likeness - np.log(np.arange(1, len(occurrences) + 1))
    return [occurrences[place] for place in np.argsort(-merit, kind="stable")]


@lru_cache(maxsize=10_000)
def _meaning(phrase: str, language: Language) -> NDArray[np.float32]:
    encoder = _encoder(hub.MINILM if language is ENGLISH else hub.MULTILINGUAL)
    total = np.zeros(encoder.width, np.float32)
    for states in encoder.states(encoder.windows(split_words(phrase, language), first_only=True)):
        total += states[:, -1].sum(axis=0)
    return total / np.float32(np.linalg.norm(total) or 1)


@lru_cache(maxsize=2)
def _encoder(name: str) -> Encoder:
    with loading_a_model():
        return shared_encoder(name, device="cpu")
