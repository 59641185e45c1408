"""Values that outlive a page switch, a reload and a restart, and the address that holds some of them.

A tab takes a value from the workspace when it first needs it, and keeps its copy from then on, so that two tabs can
show two documents. Only `remember` and `forget` change the workspace. An address sets the values of its tab alone.

Streamlit's own binding to the address cannot serve here: it writes a menu's label where we need an id, it forgets a
value when the tab closes, and it carries one page's parameters to the next.
"""

import json
import secrets
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlencode

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from kpe_core.ui import session

_UNSET = object()
_BACK = "_back"  # ``frame.js`` gives this parameter a new value on each Back or Forward.


@dataclass
class _Visit:
    """A tab's stay on one page, from its arrival or from Back."""

    page: str = ""
    back: str | None = None
    id: str = field(default_factory=lambda: secrets.token_hex(4))
    arrived_with: dict[str, str] = field(default_factory=dict)
    names_read: set[str] = field(default_factory=set)
    names_not_found: set[str] = field(default_factory=set)
    name_of_key: dict[str, str] = field(default_factory=dict)
    address: dict[str, str] = field(default_factory=dict)
    address_sent: dict[str, str] | None = None
    steps: int = 0  # The changes that Back can undo.
    slot: DeltaGenerator | None = None


def begin(page: str) -> None:
    """Begin a run of `page`."""
    query = st.query_params.to_dict()
    back = query.pop(_BACK, None)
    if _visit().page != page or back not in (None, _visit().back):
        st.session_state["state.visit"] = _Visit(page, back, arrived_with=query, address=query.copy())
    _visit().slot = st.empty()
    _send_address()


def current_page() -> str:
    """The title of the page that is being drawn."""
    return _visit().page


def recall(
    key: str, default: Any, *, among: Collection[Any] | None = None, url: str | None = None, optional: bool = False
) -> Any:
    """The value last remembered under `key`; the `default` if there is none, or it is not `among` the options.

    For a list, `among` has its possible members. With `url`, the address holds the value under that name. An `optional`
    value is there only while it differs from its default, so an address that names other things but not it resets it.
    """
    visit, values = _visit(), _values()
    if url and url not in visit.names_read:
        visit.names_read.add(url)
        if url in visit.arrived_with:
            if (asked := _parsed(visit.arrived_with[url], default, among)) is not _UNSET:
                values[key] = asked
            if asked is _UNSET or _text(asked) != visit.arrived_with[url]:
                visit.names_not_found.add(url)
        elif optional and visit.arrived_with:
            values[key] = _UNSET
    if key not in values:
        values[key] = session.workspace().values.get(key, _UNSET)
    value = _valid(values[key], default, among)
    if url:
        visit.name_of_key[key] = url
        if optional and value == default:
            visit.address.pop(url, None)
        else:
            visit.address[url] = _text(value)
        if visit.address != visit.address_sent:
            _send_address()
    return value


def remember(key: str, value: Any, *, step: bool = True) -> None:
    """Keep a JSON `value`, which the field `key` then shows. If the address holds it, Back undoes such a `step`."""
    _values()[key] = value
    session.workspace().values.put(key, value)
    visit = _visit()
    if (name := visit.name_of_key.get(key)) and visit.address.get(name) != _text(value):
        visit.address[name] = _text(value)
        visit.names_not_found.discard(name)
        if step:
            visit.steps += 1


def forget(key: str) -> None:
    """Return `key` to its default."""
    _values()[key] = _UNSET
    session.workspace().values.remove(key)
    visit = _visit()
    if visit.address.pop(visit.name_of_key.get(key, ""), None) is not None:
        visit.steps += 1


def not_found(url: str) -> str | None:
    """What the address named under `url`, if `recall` could not open it and the user has chosen nothing since."""
    visit = _visit()
    return visit.arrived_with[url] if url in visit.names_not_found and not visit.steps else None


def _visit() -> _Visit:
    visit: _Visit = st.session_state.setdefault("state.visit", _Visit())
    return visit


def _values() -> dict[str, Any]:
    values: dict[str, Any] = st.session_state.setdefault("state.values", {})
    return values


def _valid(value: Any, default: Any, among: Collection[Any] | None) -> Any:
    if value is _UNSET:
        return default
    if not isinstance(default, list | tuple):
        return value if among is None or any(value == option for option in among) else default
    if not isinstance(value, list | tuple):
        return default
    members = [member for member in value if among is None or member in among]
    if isinstance(default, list):
        return members
    return tuple(members) if len(members) == len(default) else default


def _text(value: Any) -> str:
    if isinstance(value, list | tuple):
        return ",".join(map(str, value))
    return "" if value is None else str(value)


def _parsed(text: str, default: Any, among: Collection[Any] | None) -> Any:
    """The value whose `_text` is `text`."""
    if isinstance(default, list | tuple):
        members = (_parsed(part, default[0] if default else "", among) for part in text.split(",") if part)
        return [member for member in members if member is not _UNSET]
    if among is not None or isinstance(default, bool):
        options = [default, *((False, True) if among is None else among)]
        return {_text(option): option for option in options}.get(text, _UNSET)
    if isinstance(default, str):
        return text
    try:
        return float(text) if isinstance(default, float) else int(text)
    except ValueError:
        return _UNSET


def _send_address() -> None:
    """``st.query_params`` adds a step to the history for every change, so ``frame.js`` writes the address."""
    visit = _visit()
    if visit.slot:
        address = visit.address.copy()
        arguments = json.dumps({"visit": visit.id, "steps": visit.steps, "query": urlencode(address, safe=",")})
        script = f"window.kpeAddress = {arguments}; window.kpeWriteAddress?.()"
        visit.slot.html(f"<script>{script}</script>", unsafe_allow_javascript=True)
        visit.address_sent = address  # Only now, because a run can be cut short in the call above.
