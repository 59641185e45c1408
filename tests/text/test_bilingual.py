"""An abstract with its translation."""

import pytest

from kpe_core.documents.document import Document
from kpe_core.text.spans import spans
from kpe_core.text.words import words_of

ENGLISH = (
    "We counted marsh birds in the delta over six winters. Water level explained the number of herons in the delta."
)
SPANISH = "Contamos las aves de marisma en el delta. El nivel del agua explicó la abundancia de garzas en el delta."
GERMAN = "Wir zählten die Vögel im Delta. Der Pegel hat die Zahl der Reiher im Delta und auf der Insel erklärt."


@pytest.mark.parametrize(
    ("translation", "language", "function_words"),
    [(SPANISH, "es", "the in of over"), (SPANISH, "en", "el en de las del"), (GERMAN, "en", "die der im und auf")],
)
def test_no_candidate_has_a_function_word_of_the_second_language(translation, language, function_words):
    candidates = spans(words_of(Document(text=f"{ENGLISH} {translation}", language=language)), 4)
    phrases = {candidates.text(occurrence).lower() for occurrence in range(len(candidates))}
    assert "marsh birds" in phrases
    assert not {word for phrase in phrases for word in phrase.split()} & set(function_words.split())
