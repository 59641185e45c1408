"""The cleaning steps, in order. Each reads the text that the one before left, and yields its edits.

A step runs on every document, so it first looks for something cheap that its noise must contain. It acts only on
evidence that clean prose does not give, and every repeat in its patterns is bounded or cannot fail, so time is linear.
"""

from collections.abc import Callable, Iterable

from kpe_core.text.cleaning import citations, damage, headings, latex, markup, messages, notices, paper, quantities
from kpe_core.text.cleaning.edits import Cleaned, TextEdit

STEPS: tuple[Callable[[str], Iterable[TextEdit]], ...] = (
    damage.escapes,
    damage.wrong_decoding,
    markup.entities,
    markup.tags,
    latex.latex,
    damage.marked_ligatures,
    damage.blank_ligatures,
    paper.line_numbers,
    headings.letter_spacing,
    paper.reference_lists,
    paper.bylines,
    notices.declarations,
    notices.copyright_lines,
    headings.labels,
    citations.raised_numbers,
    citations.flattened_numbers,
    citations.cited_authors,
    quantities.cross_references,
    quantities.units,
    messages.mail_furniture,
    messages.speakers,
    messages.fillers,
    messages.handles,
)


def clean(text: str) -> Cleaned:
    """`text` after every step."""
    cleaned = Cleaned(text)
    for step in STEPS:
        if edits := list(step(cleaned.text)):
            cleaned.apply(edits)
    return cleaned
