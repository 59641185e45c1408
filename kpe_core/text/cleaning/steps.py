"""The cleaning steps, in order. Each reads the text that the one before left, and yields its edits.

A step runs on every document, so it first looks for something cheap that its noise must contain. It acts only on
evidence that clean prose does not give, and every repeat in its patterns is bounded or cannot fail, so time is linear.
"""

from collections.abc import Callable, Iterable, Mapping

from kpe_core.text.cleaning import citations, damage, headings, latex, markup, messages, notices, paper, quantities
from kpe_core.text.cleaning.edits import Cleaned, TextEdit

# Each step, with the user's word for what it leaves out.
Steps = Mapping[Callable[[str], Iterable[TextEdit]], str]

REPAIRS: Steps = {
    damage.escapes: "markup",
    damage.wrong_decoding: "stray characters",
    markup.entities: "markup",
    markup.tags: "markup",
    latex.latex: "markup",
    damage.marked_ligatures: "stray characters",
    damage.blank_ligatures: "stray characters",
}
STEPS: Steps = {
    **REPAIRS,
    paper.line_numbers: "line numbers",
    headings.letter_spacing: "headings",
    paper.reference_lists: "references",
    paper.bylines: "authors and addresses",
    notices.declarations: "thanks and declarations",
    notices.formulas: "copyright and funding notices",
    notices.copyright_lines: "copyright and funding notices",
    headings.labels: "headings",
    citations.raised_numbers: "citations",
    citations.flattened_numbers: "citations",
    citations.cited_authors: "citations",
    quantities.cross_references: "cross-references",
    quantities.units: "units and statistics",
    messages.mail_furniture: "e-mail headers and signatures",
    messages.speakers: "speakers and cues",
    messages.fillers: "filler words",
    messages.handles: "user names",
}


def clean(text: str, steps: Steps = STEPS) -> Cleaned:
    """`text` after each of `steps`."""
    cleaned = Cleaned(text)
    for step, kind in steps.items():
        if edits := list(step(cleaned.text)):
            cleaned.apply(edits, kind)
    return cleaned
