"""Layer sweep: JointGL on every layer of an encoder."""

import streamlit as st

from kpe_core.ui.messages import showing_errors
from kpe_core.ui.page import set_up
from kpe_core.ui.state import kept
from kpe_core.ui.sweep.curve import TAB, TABS, show_curve
from kpe_core.ui.sweep.documents import show_documents, show_pasted
from kpe_core.ui.sweep.launch import new_sweep, watch
from kpe_core.ui.sweep.runs import current_view, pick_runs, pick_view
from kpe_core.ui.sweep.table import show_export, show_table
from kpe_core.ui.sweep.why import show_why

set_up("Layer sweep", "Which layer of an encoder finds the best keyphrases? JointGL, scored on each of them.")
new_sweep()
with st.container():
    protocol, _, measure = current_view()
    job = watch(protocol, measure)
entry, overlaid = pick_runs(job)
protocol, transform, measure = pick_view()
with showing_errors():
    report = entry.report(protocol, transform)
drawn = show_curve(report, overlaid, measure)

why, table, documents, pasted, export = st.tabs(TABS, **kept(TAB, TABS[0], among=TABS, url="tab"))
if why.open:
    with why:
        show_why(report, measure)
if table.open:
    with table:
        show_table(report, measure)
if documents.open:
    with documents:
        show_documents(entry.path, report, measure)
if pasted.open:
    with pasted:
        show_pasted(report, measure)
if export.open:
    with export:
        show_export(entry, report, drawn, measure)
