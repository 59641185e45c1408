"""A text in English and another language, such as an abstract with its translation."""

from collections.abc import Sequence

from kpe_core.documents.document import Document
from kpe_core.text.detection import language_of
from kpe_core.text.english.function_words import FUNCTION_WORDS
from kpe_core.text.language import ENGLISH, Language

_ONLY_ENGLISH = frozenset({"the", "and", "with", "that", "this", "from", "which", "were", "have", "their", "these"})
_FEWEST_WORDS = 15  # Less is a quotation or a name.


def other_function_words(forms: Sequence[str], sentences: Sequence[tuple[int, int]], language: Language) -> list[int]:
    """The places of the function words in those sentences that are not in the text's main `language`."""
    is_other = _is_foreign if language is ENGLISH else _is_english
    places = [place for start, end in sentences if is_other(forms[start:end]) for place in range(start, end)]
    if len(places) < _FEWEST_WORDS:
        return []
    other = language_of(Document(text=" ".join(forms[place] for place in places)))
    if other is language:
        return []
    return [place for place in places if other.is_function_word(forms[place])]


def _is_english(sentence: Sequence[str]) -> bool:
    lowered = [form.lower() for form in sentence]
    return not _ONLY_ENGLISH.isdisjoint(lowered) and sum(map(FUNCTION_WORDS.__contains__, lowered)) > 0.15 * len(
        lowered
    )


def _is_foreign(sentence: Sequence[str]) -> bool:
    """Prose in any language is full of short words, and here they are not the English ones."""
    if not _ONLY_ENGLISH.isdisjoint(sentence):
        return False
    short = [form for form in sentence if 1 < len(form) < 4 and form.isalpha() and form.islower()]
    foreign = {form for form in short if form not in FUNCTION_WORDS}
    return len(foreign) > 1 and 2 * sum(map(foreign.__contains__, short)) > len(short) > 0.15 * len(sentence)
