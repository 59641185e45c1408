"""Phrases are counted by mention, merged with their synonyms, and hung from broader ones."""

from dataclasses import replace

import numpy as np
import pytest

from kpe_core import KpeError
from kpe_core.collection.listing import Listing
from kpe_core.collection.mentions import MentionFinder
from kpe_core.collection.records import group_records, merge_records, phrase_records
from kpe_core.collection.synonyms import synonym_pairs
from kpe_core.documents.document import Document
from kpe_core.documents.readers.vocabularies import Label
from kpe_core.terms.vocabulary.vocabulary import vocabulary_of


def rows_of(*entries):
    """Each entry is a text and the phrases that it lists."""
    return [
        (Document(id=str(number), text=text), Listing(dict.fromkeys(listed, ()), {}), np.eye(24)[number % 24])
        for number, (text, listed) in enumerate(entries)
    ]


def by_text(theme_map):
    return {record["text"]: record for record in phrase_records(theme_map)}


@pytest.mark.parametrize(
    ("phrase", "text", "code", "is_mentioned"),
    [
        ("coral reef", "Deep Coral\nReefs bleach.", "en", True),
        ("reef", "Coral reefs' fish", "en", True),
        ("tumor", "Tumours grow.", "en", True),
        ("biohydrogen", "Bio-hydrogen yields", "en", True),
        ("platelet-rich plasma", "With platelet rich plasma.", "en", True),
        ("minoxidil", "A minoxidil-treated arm", "en", True),
        ("Alzheimer's disease", "In Alzheimer disease", "en", True),
        ("CO2 emissions", "CO<sub>2</sub> emissions", "en", True),
        ("PET", "Two PETs.", "en", True),
        ("PET", "A pet.", "en", False),
        ("hair", "A chair and a hairpin", "en", False),
        ("hair loss", "It was hair. Loss followed.", "en", False),
        ("hair loss", "On hair\n\nLoss of it", "en", False),
        ("anion", "An ion", "en", False),
        ("C++", "Written in C.", "en", False),
        ("réseau social", "Les réseaux sociaux", "fr", True),
        ("神经网络", "基于神经网络的方法", "zh", True),
    ],
)
def test_what_counts_as_a_mention(phrase, text, code, is_mentioned):
    finder = MentionFinder(code)
    finder.add(phrase, 7)
    assert finder.mentions(text, Listing({}, {})) == ({7} if is_mentioned else set())


def test_a_notice_is_no_mention_and_an_abbreviation_means_what_its_document_says():
    finder = MentionFinder("en")
    finder.add("Urban Mobility", 1)
    finder.add("AD", 2)
    assert not finder.mentions("Buses. © Urban Mobility", Listing({}, {}, omitted=[(7, 23)]))
    assert not finder.mentions("AD itches.", Listing({}, {"AD": "atopic dermatitis"}))


def test_counts_trends_and_groups_use_every_mention(rows, mapped):
    changed, mentioning = [], 0
    for number, (document, listing, vector) in enumerate(rows):
        if document.year >= 2022 or number % 20 == 0:
            mentioning += 1
            document = replace(document, text=f"{document.text} Minoxidils were given.")
            listing = replace(listing, phrases={**listing.phrases, "minoxidil": []}) if number % 4 == 0 else listing
        changed.append((document, listing, vector))
    theme_map = mapped(changed)
    record = by_text(theme_map)["minoxidil"]
    assert record["documents"] == sum(record["years"].values()) == mentioning > 2 * record["listed_by"]
    assert record["trend"]["direction"] == "rising"
    [stars] = [group for group in group_records(theme_map) if group["value"] == "stars"]
    assert {phrase["text"]: phrase["inside"] for phrase in stars["phrases"]}["minoxidil"] == 1


def test_synonyms_are_proposed_until_they_are_merged_or_declined(mapped):
    texts = ["androgenetic alopecia", "androgenetic alopecia", "androgenic alopecia", "finasteride"]
    theme_map = mapped(rows_of(*((f"Case {number} of {text}.", [text]) for number, text in enumerate(texts))))
    [proposal] = merge_records(theme_map)
    pair = [proposal["phrase"], proposal["other"]]
    assert (pair, proposal["documents"]) == (["androgenetic alopecia", "androgenic alopecia"], 3)
    merged = theme_map.edited("merge phrases", phrases=pair)
    assert by_text(merged)["androgenetic alopecia"]["documents"] == 3 and not merge_records(merged)
    assert not merge_records(theme_map.edited("keep apart", phrases=pair))


def test_opposites_and_narrower_phrases_are_no_synonyms():
    texts = ("type 1 diabetes", "type 2 diabetes", "hypertension", "hypotension", "male pattern hair loss")
    texts += ("female pattern hair loss", "pattern hair loss", "supervised learning", "unsupervised learning")
    assert synonym_pairs((*texts, "hepatitis B", "hepatitis C")) == []


def test_a_vocabulary_counts_the_labels_of_a_term_together(mapped):
    labels = [Label(text, "Alopecia") for text in ("Alopecia", "baldness", "Loss, Hair")]
    vocabulary = vocabulary_of([*labels, Label("Wigs", "Wigs"), Label("Lasers", "Lasers")])
    entries = [("On baldness.", ["baldness"]), ("Hair loss in men.", ["men"]), ("Alopecia and a wig.", ["Alopecia"])]
    theme_map = mapped(rows_of(*entries), vocabulary=vocabulary)
    records = by_text(theme_map)
    assert {text: record["documents"] for text, record in records.items()} == {"Alopecia": 3, "men": 1, "Wigs": 1}
    assert records["Alopecia"]["variants"] == ["baldness"]
    assert "Alopecia" not in by_text(theme_map.edited("drop phrase", phrases=["baldness"]))


@pytest.fixture(scope="module")
def hung(rows, mapped):
    lists = {"reefs": ["coral reef", "life", "toxic waste"], "banks": ["reef", "non-toxic waste", "quality of life"]}
    lists["stars"] = ["quality", "fringing coral reef"]
    listed = [Listing(dict.fromkeys(lists.get(row[0].columns["subject"], ["x" * 400]), ()), {}) for row in rows]
    return mapped([(document, listing, vector) for (document, _, vector), listing in zip(rows, listed, strict=True)], 4)


def test_a_phrase_hangs_from_its_head_term_in_any_theme(hung):
    heads = {
        text: record["broader"] for text, record in by_text(hung).items() if record["broader_source"] == "head term"
    }
    assert heads == {"coral reef": "reef", "fringing coral reef": "coral reef", "quality of life": "quality"}


def test_the_user_s_parent_wins_and_makes_no_cycle(hung):
    records = by_text(hung.edited("set parent", phrases=["reef", "fringing coral reefs"]))
    assert (records["reef"]["broader"], records["reef"]["broader_source"]) == ("fringing coral reef", "user")
    phrase, steps = "reef", 0
    while phrase:
        phrase, steps = records[phrase]["broader"], steps + 1
        assert steps <= len(records)
    assert by_text(hung.edited("clear parent", phrases=["coral reef"]))["coral reef"]["broader"] is None
    with pytest.raises(KpeError, match="from itself"):
        hung.edited("set parent", phrases=["reef", "reefs"])
