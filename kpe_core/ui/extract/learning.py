"""Let the user's corrections change the ranking of other documents."""

import streamlit as st

from kpe_core.extraction.request import ExtractionRequest
from kpe_core.rankers import methods
from kpe_core.ui import current, session
from kpe_core.ui.messages import escape, showing_errors
from kpe_core.ui.page import script_of
from kpe_core.workspace import labels

_REPORT = "extract.learned"


def offer_learning(request: ExtractionRequest) -> None:
    """The button that refits the model, once enough documents are corrected, and the report of the last refit."""
    count = labels.count(session.workspace())
    if not count or session.classroom():  # In a classroom, nobody can add a model.
        return
    from kpe_core.training.corrections import FEWEST_DOCUMENTS
    from kpe_core.workspace.corrected_model import model_with_corrections

    can_learn = methods.is_hypermatch(request.method)
    with st.container(horizontal=True, vertical_alignment="center"):
        clicked = count >= FEWEST_DOCUMENTS and can_learn and st.button("Use my corrections", type="primary")
        label = "Train on your 1 corrected document" if count == 1 else f"Train on your {count:,} corrected documents"
        asked = {"corpus": "corrections"}
        st.page_link(script_of("Train"), label=label, icon=":material/model_training:", query_params=asked)
        if can_learn and count < FEWEST_DOCUMENTS:
            st.caption(f"Once {FEWEST_DOCUMENTS} documents are corrected, the model can learn from them in seconds.")
    if clicked:
        with showing_errors(stop=False), st.spinner("Learning from your corrections"):
            model, report = model_with_corrections(session.workspace(), request)
            st.session_state[_REPORT] = (model, report.summary)
            current.set_method(model)
            st.rerun()
    model, summary = st.session_state.get(_REPORT, (None, ""))
    if model == request.method:
        st.success(escape(f"The method is now “{methods.label(model)}”, which every page offers. {summary}"))
