"""Notice text that the English models cannot rank well."""

from kpe_core.text.english.function_words import FUNCTION_WORDS
from kpe_core.text.words import Words
from kpe_core.text.wrapping import lexicon

_SAMPLE = 2_000
_FEWEST_LETTERS = 20
# Also common words of other European languages.
_AMBIGUOUS = frozenset(
    {"a", "an", "in", "is", "i", "me", "no", "as", "do", "on", "so", "was", "her", "per", "al", "et", "to"}
    | {"at", "for", "have", "over", "under", "we", "of", "had", "also", "am", "will", "by", "my", "be", "i.e.", "nor"}
)


def looks_english(words: Words) -> bool:
    """False if most letters are not Latin, or if few words are English and hardly any is an English function word."""
    sample = [form for form in words.forms[:: max(1, len(words) // _SAMPLE)] if form.isalpha()]
    letters = "".join(sample)
    if not letters.isascii() and sum(letter > "\u024f" for letter in letters) > len(letters) / 2:
        return False
    if len(sample) < 5 or len(letters) < _FEWEST_LETTERS:
        return True
    lower = [form.lower() for form in sample]
    function_words = sum(word in FUNCTION_WORDS and word not in _AMBIGUOUS for word in lower)
    known = sum(word in lexicon() for word in lower)
    return known > 0.5 * len(lower) or (function_words > 0.08 * len(lower) and known > 0.3 * len(lower))
