"""Benchmarks: the papers' tables beside ours, and a comparison of any methods on any labelled corpus."""

import streamlit as st

from kpe_core.ui.benchmarks.form import JOB, show_form
from kpe_core.ui.benchmarks.results import show_results
from kpe_core.ui.benchmarks.shipped import show_shipped
from kpe_core.ui.jobs import current_job, show_job
from kpe_core.ui.page import set_up

set_up("Benchmarks", "Published figures beside those measured here, and any methods compared under one scorer.")
shipped, own = st.tabs(["Published and measured", "Run a comparison"], key="benchmarks.page", on_change="rerun")
with own:  # Drawn even when hidden, since an upload does not outlive its widget.
    show_form()
    if job := current_job(JOB):
        show_job(job)
        if job.state == "done" and own.open:
            show_results(job.result, job.id)
if shipped.open:
    with shipped:
        show_shipped()
