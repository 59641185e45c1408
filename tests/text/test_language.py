"""A language is a value: words carry it, and the candidates and baselines ask it."""

from dataclasses import replace

from kpe_core.rankers.baselines.phrases import vocabulary_of
from kpe_core.text.candidates import ngrams, noun_phrases
from kpe_core.text.languages import language
from kpe_core.text.words import split_words

DUTCH = replace(
    language("nl"),
    is_function_word=lambda form: form.lower() in ("de", "en", "het"),
    lemma=lambda form: form.lower().removesuffix("en"),
    stem=str.lower,
)
WORDS = replace(split_words("Het boek en de boeken"), language=DUTCH)


def test_candidates_follow_the_language_s_function_words_and_lemmas():
    candidates = ngrams(WORDS, 1)
    assert (list(map(candidates.text, range(len(candidates)))), candidates.keys) == (["boek", "boeken"], ("boek",))
    assert ngrams(WORDS.first(2), 1).keys == ("boek",)
    assert "boeken" not in vocabulary_of(WORDS)[0]


def test_noun_phrases_take_the_language_s_tagger_or_else_its_stop_words():
    tagged = replace(WORDS, language=replace(DUTCH, tag=lambda sentences: ["DT", "VB", "CC", "DT", "NNS"]))
    assert noun_phrases(tagged).starts.tolist() == [4]
    assert noun_phrases(WORDS).starts.tolist() == [1, 4]
