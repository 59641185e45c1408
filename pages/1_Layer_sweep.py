"""Layer sweep: any scorer on every layer and attention head of a model."""

from functools import partial

import streamlit as st

from kpe_core.plotting.sweep_file import curves_file, distance_file
from kpe_core.ui.fields import field
from kpe_core.ui.page import set_up
from kpe_core.ui.sweep.curve import TAB, TABS, show_curve
from kpe_core.ui.sweep.distance import show_distances
from kpe_core.ui.sweep.documents import show_documents, show_pasted
from kpe_core.ui.sweep.form import new_sweep
from kpe_core.ui.sweep.heads import show_heads
from kpe_core.ui.sweep.launch import watch
from kpe_core.ui.sweep.runs import current_view, pick_runs, pick_view, shown_distances
from kpe_core.ui.sweep.table import show_export, show_table
from kpe_core.ui.sweep.why import show_why

set_up("Layer sweep", "Which layer or attention head of a model finds the best keyphrases?")
new_sweep()
with st.container():
    protocol, _, measure = current_view()
    job = watch(protocol, measure)
entry, overlaid = pick_runs(job)
report, others, measure = pick_view(entry, overlaid)
if distances := shown_distances(report):
    show_distances(distances, measure)
    st.subheader("Export", anchor=False)
    show_export(entry, report, others, partial(distance_file, distances, measure), measure)
    st.stop()
drawn = show_curve(report, others, measure)

why, table, heads, documents, pasted, export = field(st.tabs, TABS, key=TAB, default=TABS[0], url="tab")
if why.open:
    with why:
        show_why(report, measure)
if table.open:
    with table:
        show_table(report, others, measure)
if heads.open:
    with heads:
        show_heads(entry.path, report, measure)
if documents.open:
    with documents:
        show_documents(entry.path, report, measure)
if pasted.open:
    with pasted:
        show_pasted(report, measure)
if export.open:
    with export:
        show_export(entry, report, others, partial(curves_file, drawn), measure)
