"""Benchmarks: the papers' tables beside ours, and a comparison of any methods on any labelled corpus."""

import streamlit as st

from kpe_core.ui.benchmarks.form import JOB, show_form
from kpe_core.ui.benchmarks.results import show_results
from kpe_core.ui.benchmarks.shipped import show_shipped
from kpe_core.ui.fields import field
from kpe_core.ui.jobs import current_job, show_job
from kpe_core.ui.page import set_up

set_up("Benchmarks", "Published figures beside those measured here, and any methods compared under one scorer.")
tabs = ["Published and measured", "Run a comparison"]
shipped, comparison = field(st.tabs, tabs, key="benchmarks.page", default=tabs[0], url="tab")
if comparison.open:
    with comparison:
        show_form()
if job := current_job(JOB):
    with comparison if comparison.open else shipped:
        show_job(job)
if comparison.open:
    with comparison:
        show_results()
if shipped.open:
    with shipped:
        show_shipped()
