"""The Disk page's view of one document, and the viewer of any picture."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from kpe_core.rankers import methods
from kpe_core.storage.digests import digest
from kpe_core.ui import state
from kpe_core.ui.disk.component import show_script
from kpe_core.ui.disk.pictures import cached_picture
from kpe_core.ui.fields import field, reset_button, show_changed
from kpe_core.ui.messages import show_notices, showing_errors
from kpe_core.ui.ranking import rank
from kpe_core.ui.widgets import document_editor, download, method_picker

if TYPE_CHECKING:
    from kpe_core.disk.picture import Picture

ONE, MANY, STORED = "one", "many", "stored"
_VIEWS = {ONE: "One document", MANY: "Many documents", STORED: "Saved disks"}
_VIEW = "disk.view"
_FORM = "disk"


def choose_view(*, has_stored: bool) -> str:
    """The switch between the views. The last is there only if the workspace has such disks."""
    views = [view for view in _VIEWS if has_stored or view != STORED]
    options: dict[str, Any] = {"format_func": _VIEWS.__getitem__, "required": True, "label_visibility": "collapsed"}
    return str(field(st.segmented_control, "View", views, key=_VIEW, default=ONE, url="view", **options))


def show_one_document() -> None:
    """Have the page open on the current document."""
    state.remember(_VIEW, ONE)


def one_document(bar: DeltaGenerator) -> None:
    """The current document at the centre of its phrases. Its controls go in `bar`."""
    with bar.popover("Document and model", icon=":material/edit:"), st.container(width=620):
        document = document_editor()
        method = method_picker("Model", hyperbolic=True, form=_FORM)
        reset_button(_FORM, "Reset the model")
    show_changed(_FORM)
    with showing_errors():
        picture = cached_picture(rank(document, method), title=document.title)
    show_picture(replace(picture, model=methods.label_for(method, [document])), bar, key="one_document")


def show_picture(
    picture: "Picture", bar: DeltaGenerator, *, key: str, extra: Mapping[str, Any] | None = None
) -> int | None:
    """The viewer, with `extra` in its scene, and its download. Returns the number of a document just opened in it."""
    from kpe_core.plotting.disk_file import as_csv

    with st.container():
        show_notices(picture.notices)
    with bar:
        st.space("stretch")
        download("CSV", lambda: as_csv(picture), "disk.csv")
    scene = {**picture.scene(), **(extra or {}), "key": digest(picture.layout.disk.tobytes())[:16]}
    scene["unshared"] = [mark.columns for mark in picture.marks]
    opened: int | None = show_script("viewer/full.js", scene, key=key, saved_as=picture.title)
    return opened
