"""What differs from one language to the next."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from kpe_core.text.english.function_words import is_function_word
from kpe_core.text.english.stems import match_key, stem, variant_key
from kpe_core.text.english.tagger import shipped_tagger


@dataclass(frozen=True, kw_only=True, eq=False)
class Language:
    """`lemma` merges a word with its inflections; `stem`, which is coarser, with its relatives too.

    `match_key` is what the evaluation protocols compare of a phrase, by the `stemmer` so named. `word` is a pattern
    for what the common splitter would cut wrongly. `tag` gives the Penn tags of all the words of some sentences, if
    the language has a tagger.
    """

    code: str
    name: str
    is_function_word: Callable[[str], bool]
    fold: Callable[[str], str]
    lemma: Callable[[str], str]
    stem: Callable[[str], str]
    stemmer: str
    match_key: Callable[[str], str]
    word: str = ""
    tag: Callable[[Sequence[Sequence[str]]], Sequence[str]] | None = None


def _english_tags(sentences: Sequence[Sequence[str]]) -> Sequence[str]:
    return shipped_tagger().tag(sentences)


ENGLISH = Language(
    code="en",
    name="English",
    is_function_word=is_function_word,
    fold=str.lower,
    lemma=variant_key,
    stem=stem,
    stemmer="Porter",
    match_key=match_key,
    tag=_english_tags,
)
