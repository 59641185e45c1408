from kpe_core.text.spans import spans
from kpe_core.text.words import split_words
from kpe_core.training.grammar import ill_formed


def test_only_noun_phrases_are_well_formed():
    found = spans(split_words("The young cyclists took caffeine."), 6)
    kept = {key for key, marked in zip(found.keys, ill_formed(found), strict=True) if not marked}
    assert kept == {"young cyclist", "cyclist", "caffeine"}
