"""What differs from one language to the next."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from kpe_core.text.english.function_words import is_function_word
from kpe_core.text.english.stems import stem, variant_key


@dataclass(frozen=True, kw_only=True)
class Language:
    """`lemma` merges a word with its inflections; `stem`, which is coarser, with its relatives too.

    `tag` gives the Penn tags of all the words of some sentences, if the language has a tagger.
    """

    name: str
    is_function_word: Callable[[str], bool]
    lemma: Callable[[str], str]
    stem: Callable[[str], str]
    tag: Callable[[Sequence[Sequence[str]]], Sequence[str]] | None = None


def _english_tags(sentences: Sequence[Sequence[str]]) -> Sequence[str]:
    from kpe_core.text.english.tagger import shipped_tagger  # It imports torch.

    return shipped_tagger().tag(sentences)


ENGLISH = Language(name="English", is_function_word=is_function_word, lemma=variant_key, stem=stem, tag=_english_tags)
