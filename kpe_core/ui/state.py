"""Values that outlive a page switch, a reload and a restart, and those of them that the address holds too.

A tab takes a value from the workspace when it first needs it, and has its own from then on, so that two tabs can show
two documents. Each change is written through. An address outranks both, on arrival and on Back.
"""

import json
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlencode

import streamlit as st
from streamlit.delta_generator import DeltaGenerator
from streamlit.runtime.scriptrunner import get_script_run_ctx

from kpe_core.ui import session

_UNKNOWN = object()


@dataclass
class _Visit:
    """A tab's stay on one page.

    `asked` is what the address gave and no value has taken yet; `address` is what it should now say, `sent` what the
    page's script puts there, and `names` has the name there of each key. `stepped` has the names whose change was a
    step in the history. `drawn` has the options of each widget that the browser has been given a value for.
    """

    page: str = ""
    slot: DeltaGenerator | None = None
    asked: dict[str, str] = field(default_factory=dict)
    address: dict[str, str] = field(default_factory=dict)
    sent: dict[str, str] = field(default_factory=dict)
    names: dict[str, str] = field(default_factory=dict)
    stepped: set[str] = field(default_factory=set)
    drawn: dict[str, object] = field(default_factory=dict)


def begin(page: str) -> None:
    """Begin a run of `page`."""
    context = get_script_run_ctx()
    if _visit().page != page or (context and context.is_history_navigation):
        given = st.query_params.to_dict()
        st.session_state["state.visit"] = _Visit(page, asked=given, address=given.copy())
    visit = _visit()
    if any(st.query_params.get(name) != visit.address[name] for name in visit.stepped):
        st.query_params.from_dict(visit.address)  # A run that a quick second click cut short never sent its step.
    visit.slot = st.empty()
    _complete_address()


def current_page() -> str:
    """The title of the page that is being drawn."""
    return _visit().page


def recall(key: str, default: Any, *, among: Collection[Any] | None = None, url: str | None = None) -> Any:
    """The value last remembered under `key`; the `default` if there is none, or it is not `among` the options.

    With `url`, the address holds it under that name, as its ``str``. For a list, `among` has its possible members.
    """
    visit = _visit()
    if url and url in visit.asked and (asked := _parsed(visit.asked.pop(url), default, among)) is not _UNKNOWN:
        _store(key, asked)
    value = _valid(_values().setdefault(key, session.workspace().values.get(key, default)), default, among)
    if url:
        visit.names[key] = url
        visit.address[url] = _text(value)
        if visit.address != visit.sent:
            _complete_address()
    return value


def remember(key: str, value: Any) -> None:
    """Keep a JSON `value`, and give it to the widget `key` when that is next drawn. If the address holds it, Back
    undoes this."""
    _store(key, value)
    visit = _visit()
    if (name := visit.names.get(key)) and visit.address.get(name) != _text(value):
        visit.address[name] = _text(value)
        visit.stepped.add(name)
        st.query_params.from_dict(visit.address)


def kept(
    key: str,
    default: Any,
    *,
    among: Collection[Any] | None = None,
    url: str | None = None,
    on_change: Callable[[], object] | None = None,
) -> dict[str, Any]:
    """The arguments that make a widget remember: ``st.selectbox("Sort", SORTS, **kept("sort", "year", among=SORTS))``.

    Give the widget no default of its own. The rest is as for `recall`. A browser knows a menu's entry by its label, so
    if labels can change, `among` must map each option to its label.
    """

    def changed() -> None:
        remember(key, st.session_state[key])
        if on_change:
            on_change()

    options = None if among is None else list(among.items() if isinstance(among, Mapping) else among)
    show_in(key, recall(key, default, among=among, url=url), options=options)
    return {"key": key, "on_change": changed}


def show_in(key: str, value: Any, *, options: object = None) -> None:
    """Give the widget `key` a value, unless the browser has it already: a new value wipes what is being typed."""
    drawn = _visit().drawn
    if drawn.get(key, _UNKNOWN) != options or st.session_state.get(key, _UNKNOWN) != value:
        st.session_state[key] = value
        drawn[key] = options


def show_afresh(name: str, value: Any) -> str:
    """The key for a widget that shows `value`: a new one whenever the page, and not the user, changes it.

    A browser that is behind sends the old value with its next click, which the old widget would take for a choice.
    """
    rounds = st.session_state.setdefault("state.rounds", {})
    if st.session_state.get(f"{name}.{rounds.setdefault(name, 0)}", value) != value:
        rounds[name] += 1
    show_in(key := f"{name}.{rounds[name]}", value)
    return key


def redraw() -> None:
    """Give every widget its value again, as a menu needs when an entry's name has changed."""
    _visit().drawn.clear()


def _visit() -> _Visit:
    visit: _Visit = st.session_state.setdefault("state.visit", _Visit())
    return visit


def _values() -> dict[str, Any]:
    values: dict[str, Any] = st.session_state.setdefault("state.values", {})
    return values


def _store(key: str, value: Any) -> None:
    _values()[key] = value
    session.workspace().values.put(key, value)


def _valid(value: Any, default: Any, among: Collection[Any] | None) -> Any:
    if isinstance(default, list | tuple):
        if not isinstance(value, list | tuple):
            return default
        members = [member for member in value if among is None or member in among]
        return members if isinstance(default, list) else tuple(members) if len(members) == len(default) else default
    return value if among is None or any(value == option for option in among) else default


def _text(value: Any) -> str:
    return ",".join(map(str, value)) if isinstance(value, list | tuple) else "" if value is None else str(value)


def _parsed(text: str, default: Any, among: Collection[Any] | None) -> Any:
    if among is None and not isinstance(default, bool):
        return text if isinstance(default, str) else _UNKNOWN
    options = {_text(option): option for option in ((False, True) if among is None else among)}
    if isinstance(default, list | tuple):
        return [options[part] for part in text.split(",") if part in options]
    return {_text(default): default, **options}.get(text, _UNKNOWN)


def _complete_address() -> None:
    """Have ``frame.js`` put the view in the address, without the step in the history that ``st.query_params`` adds."""
    visit = _visit()
    context = get_script_run_ctx()
    if visit.slot and not (context and context.fragment_ids_this_run):
        address = visit.address.copy()
        script = f"window.wantedQuery = {json.dumps(urlencode(address, safe=','))}; window.completeAddress?.()"
        visit.slot.html(f"<script>{script}</script>", unsafe_allow_javascript=True)
        visit.sent = address  # Only now: a run can be cut short in the call above.
