"""Choose a corpus: a named benchmark, the built-in one, or the user's own files."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import streamlit as st

from kpe_core.documents.corpora.named import benchmark_names, find_benchmark, is_local, load_benchmark
from kpe_core.documents.document import Document
from kpe_core.ui.messages import escape, show_error
from kpe_core.ui.upload import upload_box

_OWN = "Your own files…"


@dataclass(frozen=True, kw_only=True)
class Corpus:
    """`name` is what a command takes as DATA: a benchmark's name or, if `uploaded`, the file's name.

    `key` differs whenever the documents do. `load` may download, may raise KpeError, and is safe inside a job.
    """

    name: str
    key: str
    uploaded: bool
    load: Callable[[], list[Document]]


def corpus_picker(label: str = "Corpus", *, key: str, default: str = "demo", labelled: bool = True) -> Corpus | None:
    """A corpus with its credit. None while an upload is missing, unreadable or waits for its columns to be named."""
    names = list(dict.fromkeys([*benchmark_names(), default]))
    name = st.selectbox(
        label, [*names, _OWN], index=names.index(default), format_func=_label, key=key, persist_state="session"
    )
    if name == _OWN:
        return _own_corpus(f"{key}.files", labelled)
    benchmark = find_benchmark(name)
    if benchmark is None:
        return None
    size = f"{benchmark.documents:,} documents. " if benchmark.documents else ""
    st.caption(escape(f"{size}{benchmark.credit}." + ("" if is_local(name) else " It is downloaded on first use.")))
    return Corpus(name=name, key=name, uploaded=False, load=partial(load_benchmark, name))


def _label(name: str) -> str:
    benchmark = find_benchmark(name)
    return benchmark.label if benchmark else name


def _own_corpus(key: str, labelled: bool) -> Corpus | None:
    upload = upload_box("Labelled documents" if labelled else "Documents", key=key, labelled=labelled)
    if upload is None:
        return None
    with_labels = sum(bool(document.keyphrases) for document in upload.documents)
    if labelled and not with_labels:
        show_error(
            f"No document of {upload.name} has keyphrases. Put them in a column called keyphrases, "
            "or in a .key file beside each .txt file."
        )
        return None
    st.caption(f"Documents: {len(upload.documents):,}." + (f" With keyphrases: {with_labels:,}." if labelled else ""))
    return Corpus(name=upload.name, key=upload.key, uploaded=True, load=upload.documents.copy)
