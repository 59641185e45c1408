from kpe_core.text.english.grammar import dated, ill_formed
from kpe_core.text.spans import spans
from kpe_core.text.words import split_words


def test_only_noun_phrases_are_well_formed():
    found = spans(split_words("The young cyclists took caffeine."), 6)
    kept = {key for key, marked in zip(found.keys, ill_formed(found), strict=True) if not marked}
    assert kept == {"young cyclist", "cyclist", "caffeine"}


def test_a_phrase_that_only_once_runs_on_into_a_weekday_is_marked():
    found = spans(split_words("Ocean Saturday, then Black Friday. Black Friday, and Sunday school."), 6)
    assert [key for key, marked in zip(found.keys, dated(found), strict=True) if marked] == ["ocean saturday"]
