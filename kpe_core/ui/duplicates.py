"""A collection's duplicates, on any page: PRISMA's counts, doubtful pairs to decide, and merges to undo."""

from collections.abc import Sequence

import streamlit as st

from kpe_core.documents.duplicates.merging import merged_quietly
from kpe_core.documents.duplicates.pair_table import pair_table
from kpe_core.documents.duplicates.report import DuplicateReport, PrismaCounts, RecordPair
from kpe_core.ui.messages import escape, showing_errors
from kpe_core.ui.widgets import download
from kpe_core.workspace.collections import CorpusChoice
from kpe_core.workspace.duplicates import decide, decisions_of

_DOUBTFUL_SHOWN = 5
_SOURCES_SHOWN = 20
_TITLE_SHOWN = 90


def duplicates_panel(corpus: CorpusChoice, *, key: str) -> None:
    """One expander. It is left out for a named corpus, and for one file in which there is nothing to remark on."""
    if not corpus.uploaded:
        return
    report = _report(corpus)
    counts = report.counts
    if not (counts.removed or counts.flagged or len(counts.found) > 1 or report.doubtful or report.kept_apart):
        return
    label = f"Duplicates: {counts.removed:,} of {counts.total:,} records"
    if report.doubtful:
        label += f" · {len(report.doubtful):,} to decide"
    # A decision changes the label, which makes a new expander. That one must start open.
    is_deciding = st.session_state.get(f"{key}.deciding") == corpus.key
    with st.expander(label, is_deciding, icon=":material/content_copy:"):
        _show_counts(counts)
        _show_doubtful(corpus, report.doubtful, key)
        _offer_undo(corpus, report.automatic, key)
        _offer_taking_back(corpus, report, key)
        download("All pairs (CSV)", lambda: pair_table(report), "duplicates.csv", key=f"{key}.duplicates.table")
        st.caption("A command follows your decisions if you give it this file with `--decisions duplicates.csv`.")


def _report(corpus: CorpusChoice) -> DuplicateReport:
    """The last report is kept, so that a click elsewhere on the page does not match the records again."""
    decisions = decisions_of(corpus)
    made_for, report = st.session_state.get("duplicates.report", (None, None))
    with st.spinner("Looking for duplicates…"):  # On every run, or the expander below would move and close.
        if report is None or made_for != (corpus.key, decisions):
            report = merged_quietly(corpus.load(), decisions).report
            st.session_state["duplicates.report"] = ((corpus.key, decisions), report)
    return report  # type: ignore[no-any-return]


def _show_counts(counts: PrismaCounts) -> None:
    with st.container(horizontal=True):
        st.metric("Found", f"{counts.total:,}")
        st.metric("Duplicates", f"{counts.removed:,}")
        st.metric("Remaining", f"{counts.remaining:,}")
    if len(counts.found) > 1:
        st.caption(escape(f"Found: {counts.by_source(_SOURCES_SHOWN)}."))
    if counts.flagged:
        st.caption(f"Among those that remain, {counts.by_flag()}.")


def _show_doubtful(corpus: CorpusChoice, pairs: Sequence[RecordPair], key: str) -> None:
    if not pairs:
        return
    st.markdown("**Are these the same work?** Until you decide, both are counted.")
    for pair in pairs[:_DOUBTFUL_SHOWN]:
        with st.container(border=True):
            st.caption(escape(f"{pair.reason[0].upper()}{pair.reason[1:]}."))
            _show_pair(pair)
            with st.container(horizontal=True):
                _decision_button("Merge", corpus, pair, True, key)
                _decision_button("Keep apart", corpus, pair, False, key)
    if len(pairs) > _DOUBTFUL_SHOWN:
        st.caption(f"Pairs that follow once these are decided: {len(pairs) - _DOUBTFUL_SHOWN:,}.")


def _offer_undo(corpus: CorpusChoice, pairs: Sequence[RecordPair], key: str) -> None:
    names = {f"{_name(pair)} ({pair.reason})": pair for pair in pairs}
    if pair := _choose("Merged records", names, f"{key}.merged"):
        _decision_button("Undo this merge", corpus, pair, False, key)


def _offer_taking_back(corpus: CorpusChoice, report: DuplicateReport, key: str) -> None:
    names = {f"Merged: {_name(pair)}": pair for pair in report.merged_by_user}
    names |= {f"Kept apart: {_name(pair)}": pair for pair in report.kept_apart}
    if pair := _choose("Your decisions", names, f"{key}.decided"):
        _decision_button("Take this back", corpus, pair, None, key)


def _decision_button(label: str, corpus: CorpusChoice, pair: RecordPair, same: bool | None, key: str) -> None:
    """The key names the pair, so that a late or a double click cannot decide the pair that takes its place."""
    if st.button(label, key=f"{key}.{label}.{pair.ids}"):
        with showing_errors(stop=False):
            decide(corpus, *pair.ids, same)
            st.session_state[f"{key}.deciding"] = corpus.key
            st.rerun()


def _choose(label: str, pairs: dict[str, RecordPair], key: str) -> RecordPair | None:
    if not pairs:
        return None
    name = st.selectbox(label, list(pairs), index=None, placeholder="Search by title or id", key=key)
    pair = pairs.get(name or "")
    if pair:
        _show_pair(pair)
    return pair


def _name(pair: RecordPair) -> str:
    return f"{pair.first.title[:_TITLE_SHOWN]} · {pair.first.id} and {pair.second.id}"


def _show_pair(pair: RecordPair) -> None:
    for column, record in zip(st.columns(2), (pair.first, pair.second), strict=True):
        with column.container(gap=None):
            st.markdown(escape(record.title))
            st.caption(escape(" · ".join([*record.details, f"id {record.id}"])))
