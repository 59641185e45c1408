"""Choose a corpus: one by name, or the user's own files."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import streamlit as st

from kpe_core.documents.corpora.named import corpus_names, find_named, is_local, load_named
from kpe_core.documents.document import Document
from kpe_core.ui.messages import escape, show_error
from kpe_core.ui.upload import upload_box

_OWN = "Your own files…"


@dataclass(frozen=True, kw_only=True)
class CorpusChoice:
    """`name` is what a command takes as DATA: a corpus's name or, if `uploaded`, the file's name.

    `key` differs whenever the documents do. `load` may download, may raise KpeError, and is safe inside a job.
    """

    name: str
    key: str
    uploaded: bool
    load: Callable[[], list[Document]]


def corpus_picker(
    label: str = "Corpus", *, key: str, default: str = "demo", labelled: bool = True
) -> CorpusChoice | None:
    """A corpus with its credit. None while an upload is missing, unreadable or waits for its columns to be named."""
    names = list(dict.fromkeys([*corpus_names(), default]))
    name = st.selectbox(
        label, [*names, _OWN], index=names.index(default), format_func=_label, key=key, persist_state="session"
    )
    if name == _OWN:
        return _own_corpus(f"{key}.files", labelled)
    named = find_named(name)
    if named is None:
        return None
    size = f"{named.documents:,} documents. " if named.documents else ""
    st.caption(escape(f"{size}{named.credit}." + ("" if is_local(name) else " It is downloaded on first use.")))
    return CorpusChoice(name=name, key=name, uploaded=False, load=partial(load_named, name))


def _label(name: str) -> str:
    named = find_named(name)
    return named.label if named else name


def _own_corpus(key: str, labelled: bool) -> CorpusChoice | None:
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
    return CorpusChoice(name=upload.name, key=upload.key, uploaded=True, load=upload.documents.copy)
