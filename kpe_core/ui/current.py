"""What all pages share: the current document. Each page has its own method and its own collection."""

from contextlib import suppress
from pathlib import Path

import streamlit as st

from kpe_core.documents.document import Document
from kpe_core.errors import KpeError
from kpe_core.rankers import methods
from kpe_core.ui import session, state
from kpe_core.ui.examples import example_names, example_text
from kpe_core.workspace import labels, library, subject_choices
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


def return_to_own_text() -> None:
    """If the current document is part of an upload, turn back to the text that was open before it."""
    if (item := document_item()) and item.part_of:
        state.remember("document.id", state.recall("document.before", example_names()[0]), step=False)


def set_document(new: Document, *, part_of: CorpusChoice | None = None) -> None:
    """Add a document to the workspace, and open it. The one before stays in the list of recent ones.

    A document that is `part_of` an upload is not listed beside it.
    """
    if part_of and part_of.item:
        if not ((before := document_item()) and before.part_of):
            state.remember("document.before", document_id())
        state.remember("document.id", library.add_part(session.workspace(), new, part_of.item).id, step=False)
    else:
        _open(library.add_document(session.workspace(), new).id)


def set_text(text: str) -> None:
    """Take what was typed or pasted. A small change to the open text is an edit, and all else a new document."""
    typed = Document(text=text)
    if example := next((name for name in example_names() if example_text(name) == text), None):
        return open_document(example)
    if not text:
        return open_document(_EMPTY)
    workspace, item, before = session.workspace(), document_item(), None
    with suppress(KpeError):
        if document().full_text and library.is_small_edit(document().full_text, text):
            before = document()
    edited = item if before and item and not item.part_of else None  # An example or an upload's row stays as it is.
    with workspace.transaction():
        _open(library.add_document(workspace, typed, edit_of=edited).id)
        if before:
            labels.follow_edit(workspace, before, typed)
            subject_choices.follow_edit(workspace, before, typed)
    if before and edited and all(before.full_text != example_text(name) for name in example_names()):
        labels.release(workspace, before)
        subject_choices.release(workspace, before)
    return None


def open_collection(id: str, *, page: str | None = None) -> None:
    """Make a collection the choice of one `page`, by default this one, when that page is next drawn."""
    if item := library.find(session.workspace(), id):
        library.save(session.workspace(), item)
        st.session_state[f"current.opened.{page or state.current_page()}"] = id


def take_opened_collection() -> str | None:
    """The id of the collection that has just been opened for this page. Only the first caller gets it."""
    opened: str | None = st.session_state.pop(f"current.opened.{state.current_page()}", None)
    return opened


def method_key(page: str | None = None) -> str:
    """What the method of a `page` is remembered under. The default is this page."""
    page = page or state.current_page()
    return "method.name" if page == "Extract" else f"{page}.method"


def offered_methods() -> dict[str, str]:
    """Each method by the name that is remembered. For a trained model, that does not show its folder."""
    return {_short(method): method for method in session.offered_methods()}


def method(page: str | None = None) -> str:
    """The method of a `page`. The default is this page."""
    offered = offered_methods()
    return offered[state.recall(method_key(page), methods.DEFAULT, among=offered)]


def set_method(new: str, page: str = "Extract") -> None:
    """Make `new` the method of a `page`, when the user has asked for just that."""
    state.remember(method_key(page), _short(new))


def _open(id: str) -> None:
    document_id()  # Otherwise, what the address asked for would later undo this.
    state.remember("document.id", id)


def _short(method: str) -> str:
    return method if method in methods.METHODS else f"trained-{Path(method).name}"
