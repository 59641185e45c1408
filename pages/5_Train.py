"""Train: adapt HyperMatch to the user's own labelled documents."""

import streamlit as st

from kpe_core.ui import training
from kpe_core.ui.corpus import corpus_picker
from kpe_core.ui.jobs import current_job, show_job
from kpe_core.ui.messages import showing_errors
from kpe_core.ui.page import set_up

set_up("Train", "Teach HyperMatch your own keyphrases, and see on held-out documents whether it helped.")

job = current_job(training.JOB)
if corpus := corpus_picker("Labelled documents", key="train.corpus"):
    with showing_errors(stop=False):
        split = training.label_check(corpus)
        start, settings, name = training.run_options(corpus)
        if st.button("Train", type="primary", disabled=bool(job and job.active)):
            training.start_training(split, start, settings, name)
            st.rerun()

if job:
    st.divider()
    show_job(job, live=lambda running: training.show_curves(running.partial, "train.live"))
    if job.state == "done":
        if job.partial:
            training.show_curves(job.partial, "train.curves")
        training.show_comparison(job.result)
    elif job.state == "cancelled":
        st.caption("Press Train with the same choices to go on from the last saved step.")
