"""The ranked table and the highlighted text, linked: pointing at a phrase in one lights it in both."""

import math
from collections.abc import Sequence, Set
from dataclasses import replace
from importlib.resources import files
from typing import Any

import streamlit as st

from kpe_core.documents.document import Document
from kpe_core.errors import KpeError
from kpe_core.extraction.corrections import LONGEST_PHRASE, Corrections, spans_of
from kpe_core.extraction.explanation import stretches
from kpe_core.rankers.selection import WEAK, Keyphrase
from kpe_core.text.words import Words
from kpe_core.ui import session
from kpe_core.ui.messages import show_error
from kpe_core.workspace import labels

_SHORTEST_BAR = 0.12
_PARTS = {kind: files("kpe_core.web").joinpath(f"extract/reader.{kind}").read_text("utf-8") for kind in ("css", "js")}
_component = st.components.v2.component(
    "keyphrase_reader", html='<div class="frame"><div class="reader"></div></div>', css=_PARTS["css"], js=_PARTS["js"]
)


def reader(document: Document, words: Words, phrases: Sequence[Keyphrase], *, shared: Set[int], key: str) -> int:
    """Draw `phrases` with the user's corrections, and take more. Those at the positions in `shared` are marked.

    Returns the position of the one clicked, at first 0.
    """
    clicked = st.session_state.get(key, {}).get("picked")
    picked = next((position for position, phrase in enumerate(phrases) if phrase.text == clicked), 0)
    corrections = labels.corrections_of(session.workspace(), document)
    added = [
        Keyphrase(
            text,
            math.nan,
            tuple((start, end) for start, end in spans_of(text, words.text, words.misread or words.language)),
        )
        for text in corrections.added_to([phrase.text for phrase in phrases])
    ]
    data = _data(words, phrases, added, corrections, shared) | {
        "picked": picked,
        "document": labels.key_of(document),
        "taken": st.session_state.get(f"{key}.taken"),
        "longest": LONGEST_PHRASE,
    }
    _component(key=key, data=data, on_picked_change=lambda: None, on_log_change=lambda: _take(document, phrases, key))
    if refusal := st.session_state.pop(f"{key}.refusal", None):
        show_error(refusal)
    return picked


def preview(words: Words, phrases: Sequence[Keyphrase]) -> None:
    """The same table and text, only to look at."""
    _component(key="reader-preview", data=_data(words, phrases, [], Corrections(), set()) | {"preview": True})


def _take(document: Document, phrases: Sequence[Keyphrase], key: str) -> None:
    """The browser sends all its changes to this document each time, so that none is lost between two quick clicks."""
    log = st.session_state[key]["log"]
    if not log or log["document"] != labels.key_of(document):
        return
    id, taken = st.session_state.get(f"{key}.taken") or (None, 0)
    st.session_state[f"{key}.taken"] = (log["id"], len(log["changes"]))
    shown = tuple(phrase.text for phrase in phrases)

    def with_changes(corrections: Corrections) -> Corrections:
        for phrase, choice in log["changes"][taken if id == log["id"] else 0 :]:
            corrections = corrections.changed(str(phrase), choice if choice in ("accepted", "rejected") else None)
        return replace(corrections, shown=shown)

    try:
        labels.update(session.workspace(), document, with_changes)
    except KpeError as error:
        st.session_state[f"{key}.refusal"] = str(error)


def _data(
    words: Words, phrases: Sequence[Keyphrase], added: Sequence[Keyphrase], corrections: Corrections, shared: Set[int]
) -> dict[str, Any]:
    scores = [phrase.score for phrase in phrases] or [0.0]
    lowest, highest = min(scores), max(scores)
    decimals = max(0, 2 - math.floor(math.log10(max(highest, -lowest) or 1)))  # Three digits of the largest score.

    def by_score(score: float) -> dict[str, object]:
        """A bar is the share of the best score, where scores have a zero to count from."""
        spread = (score - lowest) / (highest - lowest or 1)
        bar = score / highest if lowest > 0 else _SHORTEST_BAR + (1 - _SHORTEST_BAR) * spread
        return {"score": f"{score:.{decimals}f}".replace("-", "−"), "bar": bar}

    rows = [
        {"text": phrase.text, "count": len(phrase.spans), "shared": position in shared}
        | (by_score(phrase.score) if phrase.confidence is None else _by_confidence(phrase.confidence))
        for position, phrase in enumerate(phrases)
    ]
    rows += [{"text": phrase.text, "count": len(phrase.spans), "added": True} for phrase in added]
    parts = stretches(words.text, [*phrases, *added], words.left_out)
    return {
        "phrases": rows,
        "choices": [corrections.of(phrase.text) for phrase in (*phrases, *added)],
        "stretches": [(part.text, part.phrases, part.left_out) for part in parts],
        "measure": "Confidence" if phrases and phrases[0].confidence is not None else "Score",
        "language": (words.misread or words.language).code,
        "weak": f"{WEAK:.0%}",
    }


def _by_confidence(confidence: float) -> dict[str, object]:
    shown = f"{confidence:.0%}" if confidence > 0.005 else "<1%"
    return {"score": shown, "bar": confidence, "weak": round(confidence, 2) < WEAK}
