"""A document's parts."""

import pytest

from kpe_core.documents.document import Document, Heading
from kpe_core.text.sections import sections_of

REEFS = "Coral reefs bleach when the sea stays warm for weeks, and the algae that feed the coral leave it. " * 3
KELP = "Kelp forests shelter young fish, but sea urchins graze them bare where otters have been hunted. " * 3


def parts(text, **fields):
    document = Document(text=text, **fields)
    sections = sections_of(document)
    assert all(section.document.text == document.full_text[section.start : section.end] for section in sections)
    return {section.heading: section.document.text for section in sections}


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("first", "second", "gap"),
    [
        ("## Reefs", "## Kelp", "\n"),
        ("1. Reefs", "2. Kelp", "\n"),
        ("I. REEFS", "II. KELP", "\n"),
        ("Chapter 1: Reefs", "Chapter 2: Kelp", "\n"),
        ("Introduction", "Results and Discussion", "\n"),
        ("Warm water", "Cold water", "\n\n"),
    ],
)
def test_clear_headings_divide_plain_text(first, second, gap, newline):
    found = parts(f"{first}\n{REEFS}{gap}{second}\n{KELP}".replace("\n", newline), title="The sea")
    assert list(found) == [first.lstrip("# "), second.lstrip("# ")]
    assert ["kelp" in text.lower() for text in found.values()] == [False, True]


@pytest.mark.parametrize(
    "text",
    ["", REEFS, f"{REEFS}\n\n{KELP}", f"{REEFS}\n1. Buy a mask\n2. Buy fins\n3. Dive\n{KELP}", f"# The sea\n\n{REEFS}"],
)
def test_paragraphs_lists_and_a_lone_title_are_no_sections(text):
    assert parts(text) == {}


def test_the_files_own_headings_divide_it_at_the_highest_level_that_has_two():
    text = f"The sea\nreefs\n{REEFS}\nbleaching\n{REEFS}\nkelp\n{KELP}"
    levels = {"The sea": 1, "reefs": 2, "bleaching": 3, "kelp": 2}
    headings = tuple(Heading(level, text.index(name), text.index(name) + len(name)) for name, level in levels.items())
    found = parts(text, headings=headings)
    assert list(found) == ["reefs", "kelp"]
    assert "bleaching" in found["reefs"]


def test_back_matter_and_standard_headings_are_not_ranked_and_the_opening_is():
    found = parts(f"{KELP}\n\n1 Introduction\n{REEFS}\n2 Urchins\n{KELP}\nReferences\nSmith, J. (2001). Reefs.")
    assert list(found) == ["", "1 Introduction", "2 Urchins"]
    assert "Introduction" not in found["1 Introduction"]
    assert found["2 Urchins"].startswith("2 Urchins")
    assert "Smith" not in found["2 Urchins"]
