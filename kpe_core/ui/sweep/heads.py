"""The map of all attention heads, and the clicked head's attention on a document."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import streamlit as st

from kpe_core.documents.document import Document
from kpe_core.plotting.heads import MOST_WORDS, attention_figure, heads_figure
from kpe_core.probing.heads import Heads
from kpe_core.probing.ranks import HeadAttention
from kpe_core.probing.report import SweepReport, label
from kpe_core.ui.fields import field
from kpe_core.ui.messages import escape, showing_errors
from kpe_core.ui.state import remember
from kpe_core.ui.sweep.curve import clicked, fresh_key
from kpe_core.ui.sweep.documents import corpus_of, model_for
from kpe_core.ui.sweep.runs import key_in_run
from kpe_core.ui.widgets import chart, document_editor

if TYPE_CHECKING:
    from kpe_core.encoders.encoder import Encoder

_LISTED = 15


def show_heads(path: Path, report: SweepReport, measure: str) -> None:
    """`measure` for each head. A click on a cell chooses the head whose attention is shown."""
    if report.run.heads is None:
        st.info("This run has no scores by head. Choose one that has, or tick “Every attention head” under New sweep.")
        return
    heads, key = Heads(report), fresh_key("sweep.heads")
    st.markdown(escape(heads.text(measure)))
    above = st.container()
    layers, numbers = report.run.heads.shape[1:3]
    best_layer, best_head = heads.chosen[0] if heads.chosen else (1, 1)
    with st.container(horizontal=True):
        layer = _pick_number("Layer", layers, best_layer, report)
        head = _pick_number("Head", numbers, best_head, report)
        document_key = key_in_run(report, "head-document")
        chosen = field(
            st.selectbox, "Document", report.ids, placeholder="Your own text", key=document_key, default=None
        )
    with above:
        figure, opening = heads_figure(heads, measure, (layer, head)), partial(_open_head, key, report)
        chart(figure, key=key, file_name="heads", dense=True, on_select=opening, selection_mode="points")
        st.caption(
            f"{label(measure)} of SAMRank's score under each head, on {len(report.ids):,} documents, {report.protocol} "
            "protocol. A square outlines a best head, and the ring marks the head shown below. Click a cell to see "
            "what its head attends to."
        )
    with showing_errors(stop=False):
        document = corpus_of(path, report)[chosen] if chosen else document_editor(key="sweep.pasted", height=110)
        state = (
            report.run.header.id,
            report.run.header.created,
            report.protocol,
            document.full_text,
            document.keyphrases,
        )
        _show_attention(_attention(state, layer, head, report, model_for(report.run), document), layer, head)


def _pick_number(name: str, most: int, best: int, report: SweepReport) -> int:
    key, numbers = key_in_run(report, name.lower()), list(range(1, most + 1))
    return int(field(st.selectbox, name, numbers, width=110, key=key, default=best, url=name.lower()))


def _open_head(key: str, report: SweepReport) -> None:
    for name, number in zip(("layer", "head"), clicked(key), strict=False):
        remember(key_in_run(report, name), int(number))


def _show_attention(seen: HeadAttention, layer: int, head: int) -> None:
    st.subheader(f"Layer {layer}, head {head}", anchor=False)
    picture, phrases = st.columns([3, 1], gap="medium")
    with picture:
        chart(attention_figure(seen), key="sweep.attention", file_name=f"layer-{layer}-head-{head}", dense=True)
        st.caption(
            f"The share of attention that each of the first {min(MOST_WORDS, len(seen.words))} words gives to each. "
            "The rest goes to later words and to the model's special pieces."
        )
    with phrases:
        lines = ["**Its best phrases**\n"]
        for phrase in seen.ranks.ranks[:, 0].argsort()[:_LISTED]:
            star = " :green[★ gold]" if seen.ranks.gold[phrase] else ""
            lines.append(f"1. {escape(seen.ranks.phrases[phrase])}{star}")
        st.markdown("\n".join(lines))


@st.cache_resource(max_entries=16, show_spinner="Reading the document")
def _attention(
    state: tuple[object, ...], layer: int, head: int, _report: SweepReport, _model: "Encoder", _text: Document
) -> HeadAttention:
    from kpe_core.probing.drill import head_attention

    return head_attention(_report, _text, _model, layer, head)
