"""How a checkpoint reads a text. A released pipeline never changes what it does to clean prose: heads depend on it."""

from dataclasses import dataclass

from kpe_core.rankers.hypermatch.architecture import Architecture
from kpe_core.text.candidates import Candidates, ngrams
from kpe_core.text.english.stems import variant_key
from kpe_core.text.english.terms import whole_terms
from kpe_core.text.keys import key_of_words
from kpe_core.text.spans import spans
from kpe_core.text.words import Words


@dataclass(frozen=True, kw_only=True)
class TextPipeline:
    """Training reads the first `training_words` of a document, and the cues of longer ones are kept in that range.

    With `tagged_ngrams`, the candidates are n-grams and the head reads their tags. Without, terms are kept whole and
    more spellings are merged. With `any_language`, a text is read in its own language and no tagger runs; without, it
    is read as English. With `float32`, the precision ``auto`` never chooses int8.
    """

    training_words: int = 1_200
    tagged_ngrams: bool = False
    any_language: bool = False
    float32: bool = False


PIPELINES = {
    1: TextPipeline(training_words=800, tagged_ngrams=True, float32=True),
    2: TextPipeline(),
    3: TextPipeline(any_language=True),
}


def pipeline_of(architecture: Architecture) -> TextPipeline:
    """The pipeline that a checkpoint names by its number."""
    return PIPELINES[architecture.pipeline]


def as_read(words: Words, architecture: Architecture) -> Words:
    """The words that the encoder and the head see."""
    pipeline = pipeline_of(architecture)
    words = words if pipeline.any_language else words.in_english()
    return words if pipeline.tagged_ngrams else whole_terms(words)


def candidates_of(words: Words, architecture: Architecture) -> Candidates:
    """The candidates among words that are `as_read`."""
    return (ngrams if pipeline_of(architecture).tagged_ngrams else spans)(words, architecture.longest)


def prior_entries(candidates: Candidates, pipeline: int) -> tuple[list[str], list[str]]:
    """What the prior counts each phrase and each word under."""
    if PIPELINES[pipeline].tagged_ngrams:
        return list(candidates.keys), [variant_key(form) for form in candidates.words.forms]
    phrases = [key.replace(" ", "").lower() for key in candidates.keys]
    return phrases, list(map(key_of_words(candidates.words.language), candidates.words.forms))
