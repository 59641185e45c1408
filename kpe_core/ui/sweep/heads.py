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
from kpe_core.probing.run import Run
from kpe_core.ui.messages import escape, showing_errors
from kpe_core.ui.state import kept, remember
from kpe_core.ui.sweep.curve import clicked, fresh_key
from kpe_core.ui.sweep.documents import corpus_of, model_for
from kpe_core.ui.widgets import chart, document_editor

if TYPE_CHECKING:
    from kpe_core.encoders.encoder import Encoder

_LAYER, _HEAD = "sweep.head.layer", "sweep.head.head"
_LISTED = 15


def show_heads(path: Path, report: SweepReport, measure: str) -> None:
    """`measure` for each head. A click on a cell chooses the head whose attention is shown."""
    if report.run.heads is None:
        st.info("This run has no scores by head. Choose one that has, or tick “Every attention head” under New sweep.")
        return
    heads, key = Heads(report), fresh_key("sweep.heads")
    st.markdown(escape(heads.text(measure)))
    figure = heads_figure(heads, measure)
    chart(figure, key=key, file_name="heads", dense=True, on_select=partial(_open_head, key), selection_mode="points")
    st.caption(
        f"{label(measure)} of SAMRank's score under each head, on {len(report.ids):,} documents, {report.protocol} "
        "protocol. The chosen head is outlined. Click a cell to see what its head attends to."
    )
    with st.container(horizontal=True):
        layer, head = (
            st.selectbox(name, numbers, width=110, **kept(own, best, among=numbers, url=name.lower()))
            for name, own, best, size in zip(
                ("Layer", "Head"), (_LAYER, _HEAD), heads.chosen[0], report.run.heads.shape[1:3], strict=True
            )
            for numbers in [range(1, size + 1)]
        )
        ids = report.ids
        chosen = st.selectbox(
            "Document", ids, index=None, placeholder="Your own text", **kept("sweep.head.document", None, among=ids)
        )
    with showing_errors(stop=False):
        document = corpus_of(path, report)[chosen] if chosen else document_editor(key="sweep.pasted", height=110)
        state = (report.run.header.id, report.run.header.created, document.full_text, document.keyphrases)
        _show_attention(_attention(state, layer, head, report.run, model_for(report.run), document), layer, head)


def _open_head(key: str) -> None:
    for name, number in zip((_LAYER, _HEAD), clicked(key), strict=False):
        remember(name, int(number))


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
        ranks = seen.ranks
        best = ranks.ranks[:, 0].argsort()[:_LISTED].tolist()
        rows = (escape(ranks.phrases[own]) + " :green[★ gold]" * bool(ranks.gold[own]) for own in best)
        st.markdown("\n".join(["**Its best phrases**\n", *(f"1. {row}" for row in rows)]))


@st.cache_resource(max_entries=16, show_spinner="Reading the document")
def _attention(
    state: tuple[object, ...], layer: int, head: int, _run: Run, _model: "Encoder", _text: Document
) -> HeadAttention:
    from kpe_core.probing.drill import head_attention

    return head_attention(_run, _text, _model, layer, head)
