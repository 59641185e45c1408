"""What all pages share: the current document, collection and method."""

import secrets
from contextlib import suppress
from pathlib import Path

import streamlit as st

from kpe_core.documents.document import Document
from kpe_core.errors import KpeError
from kpe_core.rankers import methods
from kpe_core.ui import session, state
from kpe_core.ui.examples import example_names, example_text
from kpe_core.workspace import labels, library
from kpe_core.workspace.collections import CorpusChoice

_EMPTY = "none"


def document_id() -> str:
    """The id of the current document: an item's, or an example's name. At first it is the first example."""
    items = session.workspace().items.all()
    among = [*example_names(), _EMPTY, *(id for id, item in items.items() if item["kind"] == "document")]
    return str(state.recall("document.id", among[0], among=among, url="document"))


def document_item() -> library.Item | None:
    """The current document's place in the workspace. An example has none."""
    return library.find(session.workspace(), document_id())


def document() -> Document:
    """The document that this tab last worked on. A damaged copy raises KpeError."""
    if item := document_item():
        return library.stored_document(session.workspace(), item.files[0])
    return Document(text="" if document_id() == _EMPTY else example_text(document_id()))


def open_document(id: str) -> None:
    """Make an example, or a document of the workspace, the one that every page opens on."""
    if item := library.find(session.workspace(), id):
        library.save(session.workspace(), item)
    _open(id)


def set_document(new: Document, *, part_of: CorpusChoice | None = None) -> None:
    """Add a document to the workspace, and open it. The one before stays in the list of recent ones.

    A document that is `part_of` an upload is not listed beside it.
    """
    if part_of and part_of.item:
        item = library.add_part(session.workspace(), new, part_of.item)
    else:
        item = library.add_document(session.workspace(), new)
    _open(item.id)


def set_text(text: str) -> None:
    """Take what was typed or pasted. A small change to what this tab typed is an edit, and all else a new document."""
    typed = Document(text=text)
    if example := next((name for name in example_names() if example_text(name) == text), None):
        return open_document(example)
    if not text:
        return open_document(_EMPTY)
    edited = None
    with suppress(KpeError):
        if document_id() == st.session_state.get("current.typed") and library.is_small_edit(document().full_text, text):
            edited = document_item()
            labels.move(session.workspace(), document(), typed, document_id())
    known = session.workspace().items.all()
    item = library.add_document(session.workspace(), typed, edit_of=edited)
    st.session_state["current.typed"] = item.id if edited or item.id not in known else None
    return _open(item.id)


def open_collection(id: str) -> None:
    """Make a collection the choice of each page that can use it, when that page is next drawn."""
    if item := library.find(session.workspace(), id):
        library.save(session.workspace(), item)
        state.remember("collection.opened", [id, secrets.token_hex(4)])


def method() -> str:
    """The method that this tab last chose. In the address, a trained model goes by its name and not its folder."""
    offered = {_short(method): method for method in session.offered_methods()}
    return offered[state.recall("method.name", methods.DEFAULT, among=offered, url="method")]


def set_method(new: str) -> None:
    """Make `new` the method that every page opens on."""
    method()  # As in `_open`.
    state.remember("method.name", _short(new))


def _open(id: str) -> None:
    document_id()  # Otherwise, what the address asked for would later undo this.
    state.remember("document.id", id)


def _short(method: str) -> str:
    return method if method in methods.METHODS else f"trained-{Path(method).name}"
