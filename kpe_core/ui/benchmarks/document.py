"""Two methods on one document, with the gold marked."""

import html

import numpy as np
import streamlit as st

from kpe_core.documents.document import Document
from kpe_core.evaluation import error_analysis
from kpe_core.evaluation.comparison import Comparison
from kpe_core.evaluation.protocols import Gold
from kpe_core.plotting.style import GREEN, translucent
from kpe_core.ui import current
from kpe_core.ui.fields import field
from kpe_core.ui.messages import escape
from kpe_core.ui.page import script_of

_LISTED = 500
_SHOWN_CHARACTERS = 20_000
_MARK = f'<mark style="background: {translucent(GREEN, 0.28)}; color: inherit; padding: 0.1em 0">'


def show_document(comparison: Comparison, k: int) -> None:
    """Choose two systems and a document; those on which the two differ most come first."""
    names = list(comparison.systems)
    first_column, second_column, document_column = st.columns([1, 1, 2])
    first = field(first_column.selectbox, "Method", names, key="benchmarks.first", default=names[0])
    second = field(second_column.selectbox, "Beside", names, key="benchmarks.second", default=names[:2][-1])
    scores = {name: comparison.systems[name].f1(k) for name in (first, second)}
    gaps = scores[first] - scores[second]
    order = {comparison.documents[index].id: index for index in np.argsort(-abs(gaps), kind="stable")[:_LISTED]}
    labels = {id: f"{gaps[index]:+.0f} · {_name(comparison.documents[index])}" for id, index in order.items()}
    picked = field(
        document_column.selectbox,
        "Document, the largest difference first",
        order,
        format_func=labels.__getitem__,
        key="benchmarks.document",
        default=next(iter(order)),
    )
    index = order[picked]
    document = comparison.documents[index]
    gold = Gold.of(document, comparison.protocol)
    text_column, *list_columns = st.columns([2, 1, 1], gap="medium")
    with text_column:
        with st.container(border=True, height=380 if len(document.text) > 1_500 else "content"):
            st.html(_marked(document, gold))
        st.caption(escape(_gold_list(document)))
        if st.button("Open on the Extract page", type="tertiary", icon=":material/arrow_forward:"):
            current.set_document(Document(text=document.full_text))
            st.switch_page(script_of("Extract"))
    for column, name in zip(list_columns, scores, strict=False):
        judged = gold.counted(comparison.outputs.systems[name][document.id].under(comparison.protocol), k)
        column.markdown(f"**{escape(name)}** · F1@{k} {scores[name][index]:.1f}")
        items = (
            f"{_MARK}{html.escape(text)}</mark> ✓" if key in gold.keys else html.escape(text) for text, key in judged
        )
        column.html(f"<ol>{''.join(f'<li>{item}</li>' for item in items)}</ol>" if judged else "<p>No phrases.</p>")


def _name(document: Document) -> str:
    return f"{document.id} · {' '.join((document.title or document.text)[:70].split())}"


def _gold_list(document: Document) -> str:
    present = Gold.of(document, "present")
    here = [phrase for phrase in document.keyphrases if phrase in present.keys or present.key(phrase) in present.keys]
    absent = [phrase for phrase in document.keyphrases if phrase not in here]
    return f"Gold, marked: {'; '.join(here) or 'none'}." + (
        f" Absent from the text: {'; '.join(absent)}." if absent else ""
    )


def _marked(document: Document, gold: Gold) -> str:
    text = document.full_text[:_SHOWN_CHARACTERS]
    parts, done = [], 0
    for start, end in sorted(error_analysis.gold_spans(text, gold)):
        if end > done:
            start = max(start, done)
            parts += [html.escape(text[done:start]), _MARK, html.escape(text[start:end]), "</mark>"]
            done = end
    parts += [html.escape(text[done:]), " …" if len(text) < len(document.full_text) else ""]
    return f'<div style="white-space: pre-line; overflow-wrap: anywhere; line-height: 1.65">{"".join(parts)}</div>'
