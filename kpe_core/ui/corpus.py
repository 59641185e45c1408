"""Choose a corpus: one by name, or one of the user's own collections."""

from collections.abc import Sequence

import streamlit as st

from kpe_core.documents.corpora.named import corpus_names, find_named, is_local
from kpe_core.errors import KpeError
from kpe_core.output import shell
from kpe_core.ui import current, session, state
from kpe_core.ui.fields import field
from kpe_core.ui.messages import escape, show_error, showing_errors
from kpe_core.ui.upload import read_upload, upload_box
from kpe_core.ui.widgets import download
from kpe_core.workspace import labels as corrections
from kpe_core.workspace import library
from kpe_core.workspace.collections import CorpusChoice

__all__ = ["CorpusChoice", "corpus_picker", "follow_opened", "show_command"]

_NEW = "upload"


def corpus_picker(
    label: str = "Corpus",
    *,
    key: str,
    default: str = "demo",
    labelled: bool = True,
    url: str | None = None,
    form: str | None = None,
    follow: bool = True,
) -> CorpusChoice | None:
    """A corpus with its credit. None while an upload is missing, unreadable or waits for its columns to be named.

    If it is to `follow`, it turns to a collection that the user opens on this page from the sidebar.
    """
    workspace = session.workspace()
    uploads = {item.id: item for item in library.recent(workspace, "collection")}
    labels = {_NEW: "Your own files…"} | {id: f"{item.name} · yours" for id, item in uploads.items()}
    if labelled and (corrected := corrections.count(workspace)):
        labels[library.CORRECTIONS] = f"Your corrections ({corrected:,})"
    labels |= {name: named.label if (named := find_named(name)) else name for name in corpus_names()}
    labels.setdefault(default, default)
    if follow:
        follow_opened(key, labelled=labelled)
    name = field(
        st.selectbox, label, labels, format_func=labels.__getitem__, key=key, default=default, url=url, form=form
    )
    if name in uploads:
        return _uploaded_corpus(uploads[name], key, labelled)
    if name == library.CORRECTIONS and name in labels:
        return _corrected(key)
    if name == _NEW:
        upload_box("Labelled documents" if labelled else "Documents", key=key, labelled=labelled)
    elif name in labels and (named := find_named(name)):
        size = f"{named.documents:,} documents. " if named.documents else ""
        st.caption(escape(f"{size}{named.credit}." + ("" if is_local(name) else " It is downloaded on first use.")))
        return CorpusChoice(workspace=workspace, name=name)
    return None


def follow_opened(key: str, *, labelled: bool) -> bool:
    """Remember under `key` a collection that has just been opened for this page, and say whether there was one."""
    item = library.find(session.workspace(), current.take_opened_collection() or "")
    if not item or (labelled and not _has_labels(item)):
        return False
    state.remember(key, item.id)
    return True


def _has_labels(item: library.Item) -> bool:
    try:
        corpus = CorpusChoice.of_item(session.workspace(), item, labelled=True)
        return any(document.keyphrases for document in corpus.reading().documents)
    except KpeError:
        return False


def _corrected(key: str) -> CorpusChoice | None:
    with showing_errors(stop=False):
        corpus = CorpusChoice.of_item(
            session.workspace(), corrections.as_collection(session.workspace()), labelled=True
        )
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption(
                "The documents that you corrected on the Extract page, with the phrases that you kept or added. "
                "Every other phrase counts as wrong."
            )
            download("JSON Lines", corpus.archive, corpus.data, key=f"corrections.{key}")
        return corpus
    return None


def _uploaded_corpus(item: library.Item, key: str, labelled: bool) -> CorpusChoice | None:
    if not (corpus := read_upload(item, key=key, labelled=labelled)):
        return None
    documents = corpus.reading().documents
    with_labels = sum(bool(document.keyphrases) for document in documents)
    if labelled and not with_labels:
        show_error(
            f"No document of {item.name} has keyphrases. Put them in a column called keyphrases, "
            "or in a .key file beside each .txt file."
        )
        return None
    st.caption(f"Documents: {len(documents):,}." + (f" With keyphrases: {with_labels:,}." if labelled else ""))
    return corpus


def show_command(words: Sequence[str], *corpora: CorpusChoice) -> None:
    """A command to paste, and for each of the `corpora` that is several files, the archive that the command reads."""
    st.code(shell.command_line(words), language="powershell" if shell.WINDOWS else "bash", wrap_lines=True)
    for corpus in corpora:
        if (item := library.find(corpus.workspace, corpus.item or "")) and item.file_names[1:]:
            download(escape(f"{item.name} as {corpus.data}"), corpus.archive, corpus.data, key=f"archive.{item.id}")
