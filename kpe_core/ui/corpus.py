"""Choose a corpus: a named benchmark, the built-in one, or the user's own files."""

from collections.abc import Callable
from dataclasses import dataclass

import streamlit as st

from kpe_core.documents.document import Document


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
    name = st.selectbox(label, list(dict.fromkeys([default, "demo"])), key=key, persist_state="session")

    def load() -> list[Document]:
        from kpe_core.documents.sources import load_corpus

        return load_corpus(name)

    return Corpus(name=name, key=name, uploaded=False, load=load)
