"""What the browser draws the screening view from: one paper, the progress, and a list of papers."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

from kpe_core.collection.screening.papers import ScreeningState
from kpe_core.collection.screening.query import SearchQuery
from kpe_core.collection.screening.record import Screening
from kpe_core.collection.screening.report import stopping_advice, stopping_of
from kpe_core.collection.screening.screener import Screener
from kpe_core.collection.screening.stopping import ASSUMPTIONS, CLAIM
from kpe_core.disk.picture import shortened
from kpe_core.documents.document import Document
from kpe_core.documents.reference import Reference

PAPER_LISTS = ("undecided", "kept", "dropped")
_MOST_CHARACTERS = 30_000
_MOST_AUTHORS = 3
_DONE = {"keep": "Kept", "drop": "Dropped", "restore": "Restored"}


@dataclass(frozen=True)
class ScreeningView:
    """Which of the `PAPER_LISTS` is shown, cut to the matches of a `search` and to its `first` papers.

    The paper on screen is the one that was `opened`, or else the first of the list.
    """

    paper_list: str = PAPER_LISTS[0]
    search: str = ""
    first: int = 8
    opened: str | None = None


def screening_scene(screener: Screener, screening: Screening, view: ScreeningView) -> dict[str, Any]:
    """Plain data for ``web/screening/``."""
    papers, state = screener.papers, screener.papers.state(screening)
    queue = screener.queue(screening.question, state)
    lists = dict(zip(PAPER_LISTS, (queue, state.kept[::-1], state.dropped[::-1]), strict=True))
    if query := SearchQuery(view.search):
        matches = set(papers.search(query))
        lists = {name: [id for id in ids if id in matches] for name, ids in lists.items()}
    listed = lists[view.paper_list]
    shown = view.opened if view.opened in papers.documents else next(iter(listed), None)
    return {
        "paper": None if shown is None else _paper(screener, state, shown) | {"proposed": [shown] == queue[:1]},
        "guided": bool(screening.question or state.kept),
        "progress": _progress(state),
        "only_kept": screening.only_kept,
        "steps": len(screening.steps),
        "last": _last_step(screener, screening),
        "themes": list(Counter(state.decisions[id].theme for id in state.dropped_unread).items()),
        "search": view.search,
        "list": view.paper_list,
        "counts": {name: len(ids) for name, ids in lists.items()},
        "listed": [{"id": id, "name": _name(papers.documents[id])} for id in listed[: view.first]],
    }


def _name(document: Document) -> str:
    return shortened(document.title or document.text, 160)


def _paper(screener: Screener, state: ScreeningState, id: str) -> dict[str, Any]:
    document, phrases = screener.papers.documents[id], screener.listing(id).phrases
    reference, decision = document.reference or Reference(), state.decisions.get(id)
    authors = [author.organization or author.family for author in reference.authors]
    if len(authors) > _MOST_AUTHORS:
        authors = [f"{authors[0]} et al."]
    details = [", ".join(authors), document.year, reference.journal, document.doi, f"id {id}"]
    return {
        "id": id,
        "title": document.title,
        "text": document.text[:_MOST_CHARACTERS],
        "is_cut": len(document.text) > _MOST_CHARACTERS,
        "details": [str(detail) for detail in details if detail],
        "keywords": reference.author_keywords,
        "spans": [span for spans in phrases.values() for span in spans],
        "decision": decision and ("kept" if decision.kept else "dropped"),
        "theme": decision and decision.theme,
    }


def _progress(state: ScreeningState) -> dict[str, Any]:
    test = stopping_of(state)
    read = [decision for decision in state.decisions.values() if not decision.theme]
    return {
        "papers": state.papers,
        "read": len(read),
        "kept": len(state.kept),
        "dropped": len(state.dropped),
        "unread": len(state.dropped_unread),
        "unmatched": state.unmatched,
        "kept_at": [number for number, decision in enumerate(read, 1) if decision.kept],
        "sample": len(state.sample),
        "may_stop": test.is_met,
        "advice": stopping_advice(state, test),
        "claim": CLAIM,
        "assumptions": ASSUMPTIONS,
    }


def _last_step(screener: Screener, screening: Screening) -> str | None:
    """What Undo would take back."""
    if not screening.steps:
        return None
    step = screening.steps[-1]
    ids = screener.papers.ids_in(step)
    if step.theme:
        return f"Dropped the theme “{step.theme}”"
    if len(ids) == 1:
        return f"{_DONE[step.action]}: {_name(screener.papers.documents[ids[0]])}"
    return f"{_DONE[step.action]} {len(ids):,} papers" if ids else f"{_DONE[step.action]} a paper of an earlier search"
