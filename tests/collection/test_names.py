"""What themes are called."""

import numpy as np
import pytest

from kpe_core.collection.listing import Listing
from kpe_core.collection.records import theme_records
from kpe_core.documents.document import Document
from kpe_core.documents.reference import Reference


@pytest.fixture
def names(mapped):
    """names(lists of one theme, lists of another, ...) -> their records. A list is a document's keyphrases."""

    def named(*themes, given_as="phrases"):
        rows, random = [], np.random.default_rng(0)
        for axis, lists in enumerate(themes):
            for number, phrases in enumerate(lists):
                text = f"Study {axis}x{number}: {'; '.join(phrases) if given_as != 'keywords' else ''}."
                reference = Reference(author_keywords=tuple(phrases)) if given_as == "keywords" else None
                document = Document(id=f"{axis}-{number}", text=text, reference=reference)
                listed = dict.fromkeys(phrases, ()) if given_as == "phrases" else {}
                listing = Listing(listed, {}, terms=phrases if given_as == "terms" else ())
                rows.append((document, listing, 3 * np.eye(24)[axis] + random.normal(scale=0.05, size=24)))
        return theme_records(mapped(rows, len(themes), keep_duplicates=True))

    return named


def test_a_name_is_never_the_collection_s_subject_nor_a_piece_of_it(names):
    first = [["androgenetic alopecia", "alopecia", "minoxidil"]] * 12
    second = [["androgenetic alopecia", "finasteride"]] * 10
    assert [theme["name"] for theme in names(first, second)] == ["minoxidil", "finasteride"]


def test_siblings_do_not_share_a_name_or_a_part_of_one(names):
    lists = [[["lasers", "scalp"]] * 12, [["lasers", "follicles"]] * 11, *([[word]] * 10 for word in "xyz" * 2)]
    parts = [part for theme in names(*lists) for part in theme["name"].split(", ") if not theme["is_remainder"]]
    assert len(parts) == len(set(parts)) and {"scalp", "follicles"} <= set(parts)
    assert len({theme["name"] for theme in names(*lists)}) == len(lists)


@pytest.mark.parametrize(
    "forms",
    [
        ["gut microbiome", "gut microbiota"],
        ["coral reefs", "reefs"],
        ["platelet-rich plasma", "PRP"],
        ["quantile autoregressive distributed lag", "quantile ARDL"],
        ["cloning", "clone"],
        ["welded joints", "welding"],
    ],
)
def test_a_name_has_one_form_of_a_term(names, forms):
    name = names([[*forms, "diet"]] * 12, [["banks"]] * 10)[0]["name"]
    assert sorted(part in forms for part in name.split(", ")) == [False, True]


def test_a_phrase_of_two_papers_in_eleven_names_no_theme_and_one_with_nothing_shared_is_a_remainder(names):
    words = ["otters", "violins", "glaciers", "tariffs", "enzymes", "sonnets", "turbines", "lichens", "comets"]
    mixed = [["wigs"], ["wigs"], *([word] for word in words)]
    firm, remainder = names([["banks"]] * 12, mixed)
    assert (firm["name"], firm["name_share"], firm["is_remainder"]) == ("banks", 1.0, False)
    assert remainder["is_remainder"] and remainder["name"].startswith("Mixed topics")
    assert names([["banks"]] * 12, [[*each, "hair"] for each in mixed])[1]["name"] == "hair"


@pytest.mark.parametrize("given_as", ["terms", "keywords"])
def test_specific_terms_and_the_authors_keywords_can_name_a_theme(names, given_as):
    themes = names([["low-level laser therapy"]] * 12, [["hair transplantation"]] * 10, given_as=given_as)
    assert [theme["name"] for theme in themes] == ["low-level laser therapy", "hair transplantation"]
