"""Choose among the shipped runs and the visitor's own, and the protocol, transform and measure to see them under."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import cast

import streamlit as st

from kpe_core.documents.corpora.named import NAMED_CORPORA
from kpe_core.errors import KpeError
from kpe_core.evaluation.protocols import CUTOFFS, MEASURES, PROTOCOLS, Protocol
from kpe_core.notices import Notice
from kpe_core.probing import saved
from kpe_core.probing.distance_report import DistanceReport
from kpe_core.probing.report import SweepReport
from kpe_core.probing.run import Header, Run
from kpe_core.probing.scorers import DISTANCE, described
from kpe_core.probing.settings import OUTLIERS, TRANSFORMS, Transform
from kpe_core.storage.files import write_atomically
from kpe_core.ui import session
from kpe_core.ui.fields import field
from kpe_core.ui.jobs import Job
from kpe_core.ui.messages import escape, show_error, show_notices, show_warning, showing_errors
from kpe_core.ui.state import forget, not_found, recall, remember
from kpe_core.ui.sweep.launch import LATEST, forget_stopped, resume
from kpe_core.ui.widgets import PROTOCOLS_HELP

_RUN = "sweep.run"
_DELETED = "sweep.deleted"
_TRANSFORMS = f"""
Applied to each dimension after mixing, with the statistics of the corpus's words.
**Drop outliers** sets the {OUTLIERS} largest dimensions to 0.
"""
# Each switch's default, its options with their names, and its help.
_SWITCHES: dict[str, tuple[str, dict[str, str], str | None]] = {
    "Protocol": ("standard", {name: name for name in PROTOCOLS}, PROTOCOLS_HELP),
    "Transform": ("none", {name: name.replace("-", " ").capitalize() for name in TRANSFORMS}, _TRANSFORMS),
    "Measure": ("f1", dict(zip(MEASURES, ("P", "R", "F1"), strict=True)), None),
    "At": ("10", {str(k): str(k) for k in CUTOFFS}, None),
}


@dataclass(frozen=True)
class Entry:
    """A run on the list. `header` is an error if its file cannot be read."""

    path: Path
    label: str
    header: Header | KpeError

    def report(self, protocol: Protocol, transform: Transform) -> SweepReport:
        """The run's scores."""
        if isinstance(self.header, KpeError):
            raise self.header
        header = self.header
        run = _loaded(self.path, header.created, len(header.ids), header.complete, header.transforms)
        return SweepReport(run, protocol, transform)


@st.cache_resource(max_entries=16, show_spinner=False)
def _loaded(path: Path, *state: object) -> Run:
    return Run.load(path)


def pick_runs(job: Job | None) -> tuple[Entry, list[Entry]]:
    """The run to show, and those to lay over it. The address keeps the first, and a sweep that ends takes its place."""
    _offer_undo()
    entries = _entries()
    if not entries:
        st.info("There is no run yet. Start one under New sweep.")
        st.stop()
    if (latest := session.workspace().values.get(LATEST)) and recall("sweep.opened", None) != latest["job"]:
        remember(_RUN, latest["run"])
        remember("sweep.opened", latest["job"])
    labels = {name: entry.label for name, entry in entries.items()}
    left, right = st.columns(2)
    usual = next((name for name, entry in entries.items() if entry.path.parent == saved.SHIPPED), next(iter(entries)))
    name = field(left.selectbox, "Run", list(entries), format_func=labels.get, key=_RUN, default=usual, url="run")
    others = field(
        right.multiselect,
        "Overlay",
        list(entries),
        format_func=labels.get,
        placeholder="Other runs to compare",
        key="sweep.overlay",
        default=[],
        url="overlay",
    )
    if not_found("run"):
        show_warning(f"The run in this link has been deleted, or is another visitor's. This is {labels[name]}.")
    if not_found("overlay"):
        show_warning("A run that this link overlays has been deleted, or is another visitor's. It is left out.")
    entry = entries[name]
    if isinstance(entry.header, KpeError):
        show_error(entry.header)
        delete_button(entry)
        st.stop()
    if not (job and job.active):
        _offer_the_rest(entry.path, entry.header)
    return entry, [entries[other] for other in others if other != name and other in entries]


def _offer_the_rest(path: Path, header: Header) -> None:
    if not header.complete:
        lack, action = f"This run stopped after {len(header.ids):,} of {header.total:,} documents.", "Resume"
    elif header.transforms != TRANSFORMS:
        lack, action = "This run was scored without the transforms.", "Score the transforms"
    else:
        return
    with st.container(border=True, horizontal=True, vertical_alignment="center"):
        st.markdown(lack)
        if st.button(action):
            resume(path, header.settings)


def _entries() -> dict[str, Entry]:
    saved_runs = saved.listed(saved.runs_folder(session.visitor_dir()))
    newest = sorted(saved_runs.items(), key=lambda pair: getattr(pair[1], "created", ""), reverse=True)
    entries = {}
    for path, header in [*newest, *saved.listed(saved.SHIPPED).items()]:
        if isinstance(header, KpeError):
            label = f"{path.stem} · unreadable"
        elif path in saved_runs:
            when = header.created[:16].replace("T", " ")
            label = f"{header.settings.full_title} · {when} UTC · {path.stem[:4]}"
            label += "" if header.complete else " · unfinished"
        else:
            label = f"{header.settings.full_title} · shipped"
        entries[path.stem] = Entry(path, label, header)
    return entries


def delete_button(entry: Entry) -> None:
    """Offer to delete a run of the visitor's own."""
    if entry.path.parent != saved.SHIPPED:
        with st.popover("Delete this run", icon=":material/delete:"):
            st.caption("This deletes the run's scores and its copy of the corpus. Your own files stay.")
            if st.button("Delete it"):
                with showing_errors():
                    if isinstance(entry.header, Header):
                        forget_stopped(entry.header.settings)
                    st.session_state[_DELETED] = (entry, saved.contents_of(entry.path))
                    saved.delete(entry.path)
                forget(_RUN)
                st.rerun()


def _offer_undo() -> None:
    if _DELETED not in st.session_state:
        return
    entry, contents = st.session_state[_DELETED]
    with st.container(border=True, horizontal=True, vertical_alignment="center"):
        st.markdown(escape(f"Deleted {entry.label}. You can undo this until you reload or close the tab."))
        if st.button("Undo", key="sweep.undo"):
            with showing_errors():
                for file, content in contents.items():
                    write_atomically(file, content)
            del st.session_state[_DELETED]
            remember(_RUN, entry.path.stem)
            st.rerun()


def current_view() -> tuple[Protocol, Transform, str]:
    """The protocol, the transform and the measure that the switches are set to."""
    protocol, transform, measure, cutoff = (
        recall(f"sweep.{label}", default, among=names, url=label.lower())
        for label, (default, names, _) in _SWITCHES.items()
    )
    return cast(Protocol, protocol), cast(Transform, transform), f"{measure}@{cutoff}"


def pick_view(entry: Entry, overlaid: Sequence[Entry]) -> tuple[SweepReport, list[SweepReport], str]:
    """Draw the switches, and give the run, those over it and the measure. They share its scorer if they have it."""
    with st.container(horizontal=True):
        for label, (default, names, meaning) in _SWITCHES.items():
            field(
                st.segmented_control,
                label,
                list(names),
                format_func=names.__getitem__,
                required=True,
                help=meaning,
                key=f"sweep.{label}",
                default=default,
                url=label.lower(),
            )
        slot = st.empty()
    protocol, transform, measure = current_view()
    with showing_errors():
        report = entry.report(protocol, transform)
    if len(scorers := _scorers_of(report)) > 1:
        scorer = field(
            slot.selectbox,
            "Shown scorer",
            list(scorers),
            format_func=scorers.get,
            help="The mixes, the table and the documents are this one's. The learned distance has charts of its own.",
            width=200,
            key=key_in_run(report, "scorer"),
            default=next(iter(scorers)),
            url="scorer",
        )
        report = report if scorer == DISTANCE else replace(report, scorer=scorer)
    others = []
    for other in overlaid:
        try:
            overlay = other.report(protocol, transform)
            others.append(replace(overlay, scorer=report.scorer) if report.scorer in overlay.scorers else overlay)
        except KpeError as error:
            show_warning(f"{other.label} is not overlaid. {error}")
    return report, others, measure


def _scorers_of(report: SweepReport) -> dict[str, str]:
    """The labels of the scorers that can be shown, with the one to open on first."""
    names = report.scorers
    if distances := DistanceReport.of(report):
        names = [DISTANCE, *names] if distances.is_first else [*names, DISTANCE]
    return {name: described(name).label for name in names}


def shown_distances(report: SweepReport) -> DistanceReport | None:
    """The report of the learned distance, if that is the scorer on show."""
    scorers = _scorers_of(report)
    shown = recall(key_in_run(report, "scorer"), next(iter(scorers)), among=scorers)
    return DistanceReport(report) if shown == DISTANCE else None


def key_in_run(report: SweepReport, name: str) -> str:
    """The key of a choice that belongs to one run, and must not carry over to the next."""
    return f"sweep.{report.run.header.id}.{name}"


def show_settings(report: SweepReport) -> None:
    """The run's settings that differ from their defaults, and its notices."""
    header = report.run.header
    if changes := header.settings.changes():
        st.markdown(f":small[**This run's settings:** {escape(' · '.join(changes))}]")
    named = NAMED_CORPORA.get(header.settings.data)
    credit = [Notice(f"{named.label}: {named.credit}.", "info")] if named else []  # Older runs lack this notice.
    show_notices(dict.fromkeys([*header.notices, *credit]))
    if report.transform != "none" and not report.is_transformed:
        st.caption(f"No transform applies to this scorer ({described(report.scorer).label}).")


def set_transform(transform: Transform) -> None:
    """Turn the transform switch, from a button's callback."""
    remember("sweep.Transform", transform)
