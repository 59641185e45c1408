"""Candidates, and the shipped tagger that noun phrases rest on."""

import gzip
import json

from kpe_core.documents.document import Document
from kpe_core.text.candidates import ngrams, noun_phrases
from kpe_core.text.english.tagger import shipped_tagger
from kpe_core.text.words import split_words, words_of


def texts(candidates):
    return [candidates.text(occurrence) for occurrence in range(len(candidates))]


def test_noun_phrases_are_the_longest_runs_and_stop_at_titles_and_punctuation():
    text = (
        "Linear constraints\n\nSystems of linear equations, strict inequations and other upper bounds are considered."
    )
    expected = ["Linear constraints", "Systems", "linear equations", "strict inequations", "upper bounds"]
    assert texts(noun_phrases(split_words(text))) == expected


def test_a_pretagged_document_keeps_its_tags_and_its_title_runs_on_as_published():
    sentences = ((("Fast", "JJ"), ("sorts", "NNS")), (("Lists", "NNS"), ("are", "VBP"), ("long", "JJ"), (".", ".")))
    assert texts(noun_phrases(words_of(Document.from_tagged("1", sentences, ())))) == ["Fast sorts Lists"]


def test_ngrams_have_function_words_only_inside():
    found = texts(ngrams(split_words("The bag of words, 42 and vitamin A. It runs on Windows 11."), 3))
    assert found == [
        "bag",
        "bag of words",
        "words",
        "vitamin",
        "vitamin A",
        "runs",
        "runs on Windows",
        "Windows",
        "Windows 11",
    ]


def test_tags_do_not_depend_on_where_a_long_document_is_cut():
    sentences = [["The", "old", "man", "can", "fish", "."], ["Models", "rank", "phrases", "."]] * 9
    assert shipped_tagger().tag(sentences, chunk=7) == shipped_tagger().tag(sentences)


def test_the_tagger_is_right_on_held_out_web_text(kpe_data):
    records = map(json.loads, gzip.decompress((kpe_data / "pos" / "ewt.test.jsonl.gz").read_bytes()).splitlines())
    sentences = [record for record in records if "HYPH" not in record["tags"]]
    gold = [tag for sentence in sentences for tag in sentence["tags"]]
    tags = shipped_tagger().tag([sentence["words"] for sentence in sentences])
    assert sum(ours == theirs for ours, theirs in zip(tags, gold, strict=True)) / len(gold) > 0.935
