"""Train: adapt HyperMatch to the user's own labelled documents."""

import streamlit as st

from kpe_core.ui.page import set_up
from kpe_core.ui.train.form import show_form, show_training
from kpe_core.ui.train.models import show_models

set_up("Train", "Teach HyperMatch your own keyphrases, and see on held-out documents whether it helped.")
with st.container():
    show_form()
show_training()
show_models()
