"""A tab without a browser. It speaks Streamlit's protocol, so the server does all that it does for a real one."""

import json
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.sync.client import ClientConnection, connect

from benchmarks.live_app import Server

_PATIENCE_SECONDS = 300


class HeadlessTab:
    """One session on one page. `elements` holds the (kind, message) of all that its last run drew, and `waits`
    the seconds until the first element of each kind came, and until the ``end``."""

    def __init__(self, connection: ClientConnection, page: str) -> None:
        self._connection, self._page = connection, page
        self._values: dict[str, str] = {}
        self.elements: list[tuple[str, Any]] = []
        self.waits: dict[str, float] = {}

    def run(self, values: Mapping[str, str] | None = None, *, press: str | None = None) -> None:
        """Type or choose `values` in the widgets with those labels, `press` a button, and wait for the page."""
        ids = {element.label: element.id for _, element in self.elements if {"label", "id"} <= set(dir(element))}
        self._values |= {ids[label]: value for label, value in (values or {}).items()}
        request = BackMsg()
        request.rerun_script.page_name = self._page
        widgets = request.rerun_script.widget_states.widgets
        for id, value in self._values.items():
            widgets.add(id=id, string_value=value)
        if press:
            widgets.add(id=ids[press], trigger_value=True)
        self._connection.send(request.SerializeToString())
        self._read()
        if faults := self.drawn("exception"):
            raise RuntimeError(f"The page failed: {faults[0].message}")

    def drawn(self, kind: str) -> list[Any]:
        """The elements of one kind, such as ``progress``."""
        return [element for own, element in self.elements if own == kind]

    def listed(self) -> list[str]:
        """The phrases in the Extract page's table."""
        return [phrase["text"] for phrase in json.loads(self.drawn("bidi_component")[0].json)["phrases"]]

    def _read(self) -> None:
        start, self.waits = time.perf_counter(), {}
        while True:
            message = ForwardMsg.FromString(self._connection.recv(_PATIENCE_SECONDS, decode=False))
            kind = message.WhichOneof("type")
            if kind == "new_session":
                self.elements = []
            elif kind == "delta" and (drawn := message.delta.new_element.WhichOneof("type")):
                self.elements.append((drawn, getattr(message.delta.new_element, drawn)))
                self.waits.setdefault(drawn, time.perf_counter() - start)
            elif kind == "script_finished" and message.script_finished != ForwardMsg.FINISHED_EARLY_FOR_RERUN:
                self.waits["end"] = time.perf_counter() - start
                return


@contextmanager
def headless_tab(server: Server, page: str = "") -> Iterator[HeadlessTab]:
    """A new session on `page`, after its first run."""
    address = f"{server.url.replace('http', 'ws', 1)}/_stcore/stream"
    with connect(address, proxy=None, max_size=None, open_timeout=_PATIENCE_SECONDS, ping_interval=None) as connection:
        tab = HeadlessTab(connection, page)
        tab.run()
        yield tab
