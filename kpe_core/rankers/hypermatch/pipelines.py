"""How a checkpoint reads a text. A released pipeline never changes what it does to clean prose: heads depend on it.

Pipeline 1 takes n-grams, with cues from the tagger. Pipeline 2 keeps terms whole, merges more spellings, and scores
with no tags. Both read any text as English. Pipeline 3 is pipeline 2 in the text's own language, with no tagger at all.
"""

from kpe_core.rankers.hypermatch.architecture import Architecture
from kpe_core.text.candidates import Candidates, ngrams
from kpe_core.text.english.stems import variant_key
from kpe_core.text.english.terms import whole_terms
from kpe_core.text.keys import key_of_words
from kpe_core.text.spans import spans
from kpe_core.text.words import Words

# Training reads this much of a document; the cues of longer ones are kept in the same range.
TRAINING_WORDS = {1: 800, 2: 1_200, 3: 1_200}
MULTILINGUAL = 3


def as_read(words: Words, architecture: Architecture) -> Words:
    """The words that the encoder and the head see."""
    words = words if architecture.pipeline == MULTILINGUAL else words.in_english()
    return words if architecture.pipeline == 1 else whole_terms(words)


def candidates_of(words: Words, architecture: Architecture) -> Candidates:
    """The candidates among words that are `as_read`."""
    return (ngrams if architecture.pipeline == 1 else spans)(words, architecture.longest)


def prior_entries(candidates: Candidates, pipeline: int) -> tuple[list[str], list[str]]:
    """What the prior counts each phrase and each word under."""
    if pipeline == 1:
        return list(candidates.keys), [variant_key(form) for form in candidates.words.forms]
    phrases = [key.replace(" ", "").lower() for key in candidates.keys]
    return phrases, list(map(key_of_words(candidates.words.language), candidates.words.forms))
