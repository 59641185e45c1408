"""A map's screening as plain records and as text for a terminal."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from kpe_core.collection.screening.papers import ScreeningState
from kpe_core.collection.screening.screener import Screener
from kpe_core.collection.screening.search_terms import TermProposal, proposed_terms
from kpe_core.collection.screening.stopping import CLAIM, StoppingTest, stopping_test
from kpe_core.output.tables import printable, text_table

if TYPE_CHECKING:
    from kpe_core.collection.theme_map import ThemeMap

SCREENING_COLUMNS = ("decision", "relevance")
_LISTED = 20
_LONGEST_TITLE = 100


def state_of(theme_map: "ThemeMap") -> ScreeningState:
    """Where the map's screening stands."""
    return theme_map.collection.selection.papers.state(theme_map.request.screening)


def screening_fields(theme_map: "ThemeMap") -> dict[str, dict[str, Any]]:
    """The `SCREENING_COLUMNS` of every paper by its id, once there is a question or a decision."""
    screening = theme_map.request.screening
    if not screening.question and not screening.steps:
        return {}
    state = state_of(theme_map)
    decisions = dict.fromkeys(state.kept, "kept") | dict.fromkeys(state.dropped, "dropped")
    scores = Screener.of(theme_map).relevance(screening)
    return {id: {"decision": decisions.get(id), "relevance": round(score, 4)} for id, score in scores.items()}


def stopping_of(state: ScreeningState) -> StoppingTest:
    """The stopping rule's test."""
    return stopping_test(state.sample, len(state.kept), state.undecided)


def progress_record(theme_map: "ThemeMap") -> dict[str, Any]:
    """The counts, and the stopping rule's test."""
    state = state_of(theme_map)
    test = stopping_of(state)
    return {
        "papers": state.papers,
        "kept": len(state.kept),
        "dropped": len(state.dropped),
        "dropped_unread": len(state.dropped_unread),
        "undecided": state.undecided,
        "not_in_this_search": state.unmatched,
        "p": test.p,
        "may_stop": test.is_met,
        "drops_needed": test.drops_needed,
    }


def terms_record(proposal: TermProposal) -> dict[str, Any]:
    """Proposed search terms."""
    terms = [asdict(term) for term in proposal.terms]
    return {"block": proposal.block, "terms": terms, "kept": proposal.kept, "found_by_query": proposal.found}


def screening_records(theme_map: "ThemeMap") -> dict[str, Any]:
    """What a map's JSON says of its screening, if it has one."""
    screening = theme_map.request.screening
    if not screening:
        return {}
    records = {"screening_progress": progress_record(theme_map)}
    if screening.query and state_of(theme_map).kept:
        records["search_terms"] = terms_record(proposed_terms(Screener.of(theme_map), screening))
    return records


def stopping_advice(state: ScreeningState, test: StoppingTest) -> str:
    """Whether screening may stop, and if not, how far off that is."""
    if not state.undecided:
        return "Every paper has a decision."
    if test.is_met:
        return f"You may stop: {CLAIM} ({p_text(test.p)})."
    needed = "the next paper is" if test.drops_needed == 1 else f"the next {test.drops_needed:,} papers are all"
    return f"Too early to stop ({p_text(test.p)}). The rule will be met if {needed} dropped."


def p_text(p: float) -> str:
    """Rounded away from the threshold, so that it never seems to be on the other side."""
    if p < 0.001:
        return "p < 0.001"
    return f"p = {int(p * 1000) / 1000:.3f}" if p < 0.1 else f"p = {p:.2f}"


def terms_text(proposal: TermProposal) -> str:
    """Proposed search terms as a table and as a block."""
    if not proposal.terms:
        return f"{proposal.summary}\n"
    rows = [[term.term, term.adds, term.kept, term.others] for term in proposal.terms]
    table = text_table(["Search term", "Kept papers added", "Kept papers with it", "Others with it"], rows)
    return f"{proposal.summary}\n\n{table}\n{proposal.block}\n"


def screening_summary(theme_map: "ThemeMap") -> str:
    """What follows the themes in a terminal: the papers to read next, the progress and the proposed terms."""
    screening, screener, state = theme_map.request.screening, Screener.of(theme_map), state_of(theme_map)
    parts = []
    if state.undecided and (screening.question or state.kept) and not screening.only_kept:
        queue = [screener.papers.documents[id] for id in screener.queue(screening.question, state)[:_LISTED]]
        rows = [
            [rank, printable(paper.id), paper.year, _shortened(paper.title or paper.text)]
            for rank, paper in enumerate(queue, 1)
        ]
        parts.append(text_table(["Rank", "Id", "Year", "The most relevant papers without a decision"], rows))
    if state.decisions:
        counts = f"Kept: {len(state.kept):,}. Dropped: {len(state.dropped):,}. Undecided: {state.undecided:,}."
        parts.append(f"{counts} {stopping_advice(state, stopping_of(state))}\n" if state.sample else f"{counts}\n")
    if state.unmatched:
        parts.append(f"Decisions about papers that this search does not have, which are kept: {state.unmatched:,}.\n")
    if screening.query and state.kept:
        parts.append(terms_text(proposed_terms(screener, screening)))
    return "".join(f"\n{part}" for part in parts)


def _shortened(title: str) -> str:
    return printable(title if len(title) <= _LONGEST_TITLE else f"{title[: _LONGEST_TITLE - 1]}…")
