"""Widgets that remember what the user chose, and forms of them that show and reset their changed options.

A widget is always drawn with its present value as its default, and nothing is assigned to it afterwards. So however
late a browser mounts it, the only other value that it can send is the user's.
"""

import inspect
from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Any

import streamlit as st

from kpe_core.ui import session, state
from kpe_core.ui.messages import escape

_LAYOUTS = {"tabs": "default", "expander": "expanded"}
_LONGEST_BADGE = 60


@dataclass(frozen=True)
class _ChangedOption:
    form: str
    description: str


def field(
    widget: Callable[..., Any],
    *arguments: Any,
    key: str,
    default: Any,
    url: str | None = None,
    form: str | None = None,
    on_change: Callable[[], object] | None = None,
    **keywords: Any,
) -> Any:
    """Draw a widget that remembers: ``field(st.selectbox, "Sort", SORTS, key="map.sort", default="year")``.

    The other arguments are the widget's, less its ``value``, ``index`` or ``expanded``. It returns the value, which is
    always one that the widget allows; tabs and expanders return their containers. With `url`, the address holds the
    value. A field of a `form` is there only while it differs from its default, by default under its key's last part.
    """
    signature = inspect.signature(widget)
    given = signature.bind_partial(*arguments, **keywords).arguments
    options = given.get("options", given.get("tabs"))
    among = None if options is None or given.get("accept_new_options") else list(options)
    if form:
        url = url or key.rpartition(".")[2]
        _keys_of(form).add(key)
    value = state.recall(key, default, among=among, url=url, optional=bool(form))
    if not _within_limits(value, given):
        value = default

    label_of = given.get("format_func", str)
    shown = _describe(value, label_of)
    if form and value != default and not given.get("disabled"):
        label = given["label"]
        _changed_options()[key] = _ChangedOption(form, label if value is True else f"{label}: {shown}")

    def changed() -> None:
        state.remember(key, st.session_state[drawn_key])
        if on_change:
            on_change()

    drawn_key = widget_key(key, value, label=shown if options is not None else "")
    if parameter := _LAYOUTS.get(widget.__name__):
        # Another default would make it another widget, and its content would be mounted again on every click.
        defaults = st.session_state.setdefault("fields.defaults", {})
        if drawn_key not in st.session_state or drawn_key not in defaults:
            defaults[drawn_key] = value
        return widget(**given, **{parameter: defaults[drawn_key]}, key=drawn_key, on_change=changed)

    if default is None and widget.__name__ in ("selectbox", "number_input"):
        # These can be cleared only if their default is None, so they are told their value on every run instead.
        st.session_state[drawn_key] = value
        given["index" if options is not None else "value"] = None
    elif "index" in signature.parameters:
        choices = list(options or ())
        given["options"] = choices if value in choices or value is None else [*choices, value]
        given["index"] = None if value is None else given["options"].index(value)
    else:
        given["default" if "default" in signature.parameters else "value"] = value
    widget(**given, key=drawn_key, on_change=changed)
    return value


def widget_key(name: str, value: Any, *, label: str = "") -> str:
    """The key for a widget whose default is `value`: a new key whenever the page, and not the user, changes it.

    A browser that is behind sends the old value with its next click, which the old widget would take for a choice.
    It knows a menu's entry by its `label`, so a new label for the same value needs a new key too.
    """
    drawn = st.session_state.setdefault(session.DRAWN, {})
    number, last_value, last_label = drawn.get(name, (0, value, label))
    key = f"{name}~{number}" if number else name
    if st.session_state.get(key, last_value) != value or (value == last_value and label != last_label):
        number += 1
        key = f"{name}~{number}"
    drawn[name] = (number, value, label)
    return key


def begin_run() -> None:
    """Forget the changed options of the last run."""
    _changed_options().clear()


def show_changed(form: str) -> None:
    """Each option of `form` that differs from its default, as a button that resets it. Call it after the fields."""
    with st.container(horizontal=True, gap="xsmall", vertical_alignment="center", key=f"changed.{form}"):
        for key, option in _changed_options().items():
            if option.form == form:
                text = option.description
                st.button(
                    escape(text if len(text) <= _LONGEST_BADGE else f"{text[:_LONGEST_BADGE]}…"),
                    key=f"unset.{key}",
                    icon=":material/close:",
                    icon_position="right",
                    on_click=state.forget,
                    args=(key,),
                )


def reset_button(form: str, label: str = "Reset") -> None:
    """A button that returns every field of `form` to its default. Call it after the fields."""
    st.button(
        label,
        key=f"reset.{form}",
        icon=":material/restart_alt:",
        disabled=not any(option.form == form for option in _changed_options().values()),
        on_click=_reset,
        args=(_keys_of(form),),
    )


def _reset(keys: Collection[str]) -> None:
    for key in keys:
        state.forget(key)


def _keys_of(form: str) -> set[str]:
    """The keys of the fields that this tab has drawn in `form`."""
    keys: set[str] = st.session_state.setdefault(f"fields.form.{form}", set())
    return keys


def _changed_options() -> dict[str, _ChangedOption]:
    options: dict[str, _ChangedOption] = st.session_state.setdefault("fields.changed", {})
    return options


def _within_limits(value: Any, given: dict[str, Any]) -> bool:
    """Whether a number, or a range, lies between the widget's minimum and maximum. An address can hold any."""
    lowest, highest = given.get("min_value"), given.get("max_value")
    numbers = [number for number in (value if isinstance(value, tuple) else [value]) if number is not None]
    return all((lowest is None or number >= lowest) and (highest is None or number <= highest) for number in numbers)


def _describe(value: Any, label_of: Callable[[Any], Any]) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    if isinstance(value, tuple):
        return " to ".join(str(label_of(end)) for end in value)
    if isinstance(value, list):
        return ", ".join(str(label_of(member)) for member in value) or "none"
    if value is None:
        return "none"
    return f"{value:g}" if isinstance(value, float) and label_of is str else str(label_of(value))
