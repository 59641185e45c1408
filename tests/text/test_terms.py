"""The text pipeline with no tagger: whole terms, their edges, and one phrase for many spellings."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kpe_core.text.english.abbreviations import definitions
from kpe_core.text.english.terms import whole_terms
from kpe_core.text.spans import spans
from kpe_core.text.words import split_words


def candidates(text):
    return spans(whole_terms(split_words(text)), 6)


def phrases(text):
    """Each candidate as written, with its phrase's number."""
    found = candidates(text)
    return {found.text(index): found.phrases[index] for index in range(len(found))}


@pytest.mark.parametrize(
    ("term", "parts"),
    [
        ("Cr(VI)", ["Cr", "VI"]),
        ("palladium(II)", ["palladium", "II"]),
        ("SU(2)", ["SU"]),
        ("benzo[a]pyrene", ["benzo", "pyrene"]),
        ("poly(lactic acid)", ["poly", "acid"]),
        ("CD8+", ["CD8"]),
        ("Na+", ["Na"]),
        ("LGBTQ+", ["LGBTQ"]),
        ("9/11", []),
        ("P. falciparum", ["P", "falciparum"]),
        ("E. coli", ["E.", "coli"]),
        ("Procter & Gamble", ["Procter", "Gamble"]),
        ("in vitro", ["vitro"]),
        ("a priori", ["priori"]),
    ],
)
def test_a_term_is_never_cut(term, parts):
    found = phrases(f"They discussed {term} results, and later {term}.")
    assert {term, f"{term} results"} <= found.keys()
    assert not found.keys() & set(parts)


@pytest.mark.parametrize(
    ("text", "phrase"),
    [
        ("Down syndrome is common.", "Down syndrome"),
        ("They met Theresa May today.", "Theresa May"),
        ("The court in The Hague ruled.", "The Hague"),
        ("We measured bisphenol A in water.", "bisphenol A"),
        ("The 2008 financial crisis began.", "2008 financial crisis"),
        ("A talk on industry 4.0 today.", "industry 4.0"),
        ("We used CRISPR/Cas9 editing.", "CRISPR/Cas9"),
        ("We used CRISPR/Cas9 editing.", "Cas9"),
        ("An EEG-based interface.", "EEG"),
        ("An agent-based model.", "agent-based model"),
        ("On teachers' beliefs.", "teachers' beliefs"),
        ("Machine Learning & Data Mining", "Machine Learning"),
        ("The quality of life fell.", "quality of life"),
        ("Coral reefs[1] bleach.", "Coral reefs"),
        ("The method(s) failed.", "method"),
        ("We took vitamin D. Bones grew.", "vitamin D"),
    ],
)
def test_the_model_may_choose(text, phrase):
    assert phrase in phrases(text)


def test_what_could_never_be_listed_is_not_scored():
    found = phrases("The reef is warm on 3/4/2020. Call Maria 07700 or 42 of them")
    assert {phrase for phrase in found if not phrase.startswith("warm on")} == {
        *("reef", "warm", "Call", "Maria", "Call Maria")
    }


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("banking crisis", "banking crises"),
        ("larva", "larvae"),
        ("stimulus", "stimuli"),
        ("cortex", "cortices"),
        ("wolf", "wolves"),
        ("tomato", "tomatoes"),
        ("mitochondrion", "mitochondria"),
        ("fisherman", "fishermen"),
        ("status", "statuses"),
        ("tumour", "tumors"),
        ("odour", "odor"),
        ("optimisation", "optimization"),
        ("data centres", "data center"),
        ("anaemia", "anemia"),
        ("oestrogen", "estrogen"),
        ("modelling", "modeling"),
        ("sulphate", "sulfate"),
        ("defence", "defense"),
        ("health care", "healthcare"),
        ("e-mail", "email"),
        ("El Niño", "El Nino"),
        ("U.N.", "UN"),
        ("BCIs", "BCI"),
        ("research & development", "research and development"),
        ("Alzheimer's disease", "Alzheimer disease"),
    ],
)
def test_spellings_of_one_thing_are_one_phrase(one, other):
    found = phrases(f"It is {one}, which is {other} again.")
    assert found[one] == found[other]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("university", "universe"),
        ("ammonia", "ammonium"),
        ("media", "medium"),
        ("C++", "C#"),
        ("AIDS", "aid"),
        ("filling", "filing"),
        ("poets", "pets"),
        ("CD8+", "CD8"),
        ("Cr(VI)", "Cr(III)"),
    ],
)
def test_different_things_stay_apart(one, other):
    found = phrases(f"It is {one}, which is {other} again.")
    assert found[one] != found[other]


def test_a_name_stays_apart_from_the_noun_but_not_from_a_careless_spelling():
    found = phrases("Windows is old. Drag a window, and Windows snaps it. We like Python, and use Python or python.")
    assert found["Windows"] != found["window"]
    assert found["Python"] == found["python"]
    found = phrases("Shares in Apple rose, and an apple fell. Now Apple sells every apple.")
    assert found["Apple"] != found["apple"]


def test_an_abbreviation_is_tied_to_the_words_that_define_it():
    found = candidates(
        "We test new brain-computer interfaces (BCIs), the WHO (World Health Organization) and reefs (UK)."
    )
    meanings = {found.keys[short]: found.keys[long] for short, long in definitions(found).items()}
    assert meanings == {"bci": "brain computer interface", "who": "world health organization"}


PIECES = [
    *"()[]+/&.'-, \n",
    "in",
    "vitro",
    "P",
    "E.",
    "coli",
    "Cr",
    "VI",
    "9",
    "11",
    "poly",
    "cell-based",
    "The",
    "s",
    "é",
]


@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
@settings(derandomize=True, max_examples=500, deadline=None)
def test_regrouping_loses_no_character_and_spans_always_fit(text):
    before = split_words(text)
    after = whole_terms(before)
    assert "".join(after.surfaces).replace(" ", "") == "".join(before.surfaces)
    assert [edge for span in after.spans for edge in span] == sorted(edge for span in after.spans for edge in span)
    found = spans(after, 6)
    for index in range(len(found)):
        start, end = found.span(index)
        assert "".join(found.text(index).split()).replace("-", "") == "".join(text[start:end].split()).replace("-", "")
    definitions(found)
