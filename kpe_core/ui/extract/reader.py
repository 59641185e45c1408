"""The ranked table and the highlighted text, linked: pointing at a phrase in one lights it in both."""

import math
from collections.abc import Sequence, Set
from importlib.resources import files

import streamlit as st

from kpe_core.extraction.explanation import stretches
from kpe_core.rankers.selection import WEAK, Keyphrase
from kpe_core.text.words import Words

_SHORTEST_BAR = 0.12
_component = st.components.v2.component(
    "keyphrase_reader",
    html='<div class="frame"><div class="reader"></div></div>',
    css=files(__package__).joinpath("reader.css").read_text(encoding="utf-8"),
    js=files(__package__).joinpath("reader.js").read_text(encoding="utf-8"),
)


def reader(words: Words, phrases: Sequence[Keyphrase], *, shared: Set[int], key: str) -> int:
    """Draw `phrases`, marking the positions in `shared`. Returns the position of the one clicked, at first 0."""
    clicked = st.session_state.get(key, {}).get("picked")
    picked = next((position for position, phrase in enumerate(phrases) if phrase.text == clicked), 0)
    lowest, highest = min(phrase.score for phrase in phrases), max(phrase.score for phrase in phrases)
    decimals = max(0, 2 - math.floor(math.log10(max(highest, -lowest) or 1)))  # Three digits of the largest score.

    def by_score(score: float) -> dict[str, object]:
        bar = 1 - (1 - _SHORTEST_BAR) * (highest - score) / (highest - lowest or 1)
        return {"measure": "Score", "score": f"{score:.{decimals}f}".replace("-", "−"), "bar": bar, "weak": False}

    rows = [
        {
            "text": phrase.text,
            "count": len(phrase.spans),
            "shared": position in shared,
        }
        | (by_score(phrase.score) if phrase.confidence is None else _by_confidence(phrase.confidence))
        for position, phrase in enumerate(phrases)
    ]
    parts = [(part.text, part.phrases, part.left_out) for part in stretches(words.text, phrases, words.left_out)]
    _component(
        key=key,
        data={"phrases": rows, "stretches": parts, "picked": picked, "weak": f"{WEAK:.0%}"},
        on_picked_change=lambda: None,
    )
    return picked


def _by_confidence(confidence: float) -> dict[str, object]:
    shown = f"{confidence:.0%}" if confidence > 0.005 else "<1%"
    return {"measure": "Confidence", "score": shown, "bar": confidence, "weak": round(confidence, 2) < WEAK}
