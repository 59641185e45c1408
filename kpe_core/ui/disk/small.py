"""The small disk of the Extract page."""

import streamlit as st

from kpe_core.arrays import Indices
from kpe_core.errors import KpeError
from kpe_core.rankers.ranking import Ranking
from kpe_core.ui.disk.component import show_script
from kpe_core.ui.disk.pictures import cached_picture
from kpe_core.ui.messages import escape
from kpe_core.ui.page import script_of

_MOST_LISTED = 50


def small_disk(ranking: Ranking, shown: Indices) -> None:
    """The document and its phrases, with the occurrences `shown` labelled, and a link to the Disk page."""
    try:
        picture = cached_picture(ranking, listed=tuple(shown[:_MOST_LISTED].tolist()))
    except KpeError as error:
        st.caption(escape(str(error)))
        return
    show_script("viewer/small.js", picture.scene(), key="small_disk")
    st.page_link(script_of("Poincaré disk"), label="Explore it in the Poincaré disk", icon=":material/open_in_full:")
