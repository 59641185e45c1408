"""The server that ``kpe app`` becomes: Streamlit, behind a gate."""

import asyncio
import json
import logging
import os
import secrets
import webbrowser
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any
from urllib.parse import urlencode, urlsplit

import streamlit as st
from starlette.middleware import Middleware
from starlette.requests import HTTPConnection
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from kpe_core.storage.digests import digest
from kpe_core.storage.files import app_folder
from kpe_core.workspace import visitors

_log = logging.getLogger(__name__)

_JOIN = "join"
_COOKIE_SECONDS = 180 * 24 * 3600
_ASK_FOR_CODE = f"""<!doctype html><html lang="en"><meta charset="utf-8"><title>Keyphrase Lab</title>
<meta name="viewport" content="width=device-width"><meta name="color-scheme" content="light dark">
<body style="font: 1rem/1.5 sans-serif; max-width: 26rem; margin: 4rem auto; padding: 0 1rem"><main>
<h1>Keyphrase Lab</h1><p>This classroom needs its join code. Open the link that your teacher gave you, or type the
code. If this page comes back, the code was wrong.</p>
<form><label>Join code <input name="{_JOIN}" autofocus autocomplete="off"></label>
<button>Join</button></form></main>"""


class Gate:
    """Lets through only our own pages' connections and, if there is a `join_code`, only browsers that have given it."""

    def __init__(self, app: ASGIApp, *, join_code: str, public_name: str) -> None:
        self._app, self._join_code, self._public_name = app, join_code.lower(), public_name.lower()
        # Browsers share cookies between ports, so each classroom on a computer needs a name of its own.
        self._cookie_name = f"kpe_join_{digest('name', self._join_code)[:4]}"
        self._cookie = digest("cookie", self._join_code)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        answer: ASGIApp = self._app
        if scope["type"] == "websocket":
            connection = HTTPConnection(scope)
            if not (self._has_joined(connection) and self._is_from_our_page(connection)):
                answer = WebSocketClose()
        elif scope["type"] == "http" and self._join_code:
            connection = HTTPConnection(scope)
            typed = connection.query_params.get(_JOIN, "").strip().lower()
            if secrets.compare_digest(typed.encode(), self._join_code.encode()):
                answer = self._admit(connection)
            elif not self._has_joined(connection):
                answer = HTMLResponse(_ASK_FOR_CODE, 403, {"Cache-Control": "no-store"})
        await answer(scope, receive, send)

    def _has_joined(self, connection: HTTPConnection) -> bool:
        sent = connection.cookies.get(self._cookie_name, "")
        return not self._join_code or secrets.compare_digest(sent.encode(), self._cookie.encode())

    def _admit(self, connection: HTTPConnection) -> Response:
        """Set the cookie, and take the code out of the address, which the visitor may share."""
        rest = [(name, value) for name, value in connection.query_params.multi_items() if name != _JOIN]
        response = RedirectResponse(f"?{urlencode(rest)}", 303)
        response.set_cookie(self._cookie_name, self._cookie, _COOKIE_SECONDS, httponly=True, samesite="lax")
        return response

    def _is_from_our_page(self, connection: HTTPConnection) -> bool:
        """Streamlit would compare any other origin with this computer's public address, which it asks a service for."""
        if "origin" not in connection.headers:
            return True
        origin = urlsplit(connection.headers["origin"])
        if origin.netloc == connection.headers.get("host"):
            return True
        if origin.hostname in (self._public_name, "localhost", "127.0.0.1"):
            return True
        _log.warning("Refused a page at %r. If that is your proxy, give it as --public-url.", origin.geturl())
        return False


def serve() -> None:
    """Serve the app as ``kpe app`` has said in the environment, where other users cannot read the join code."""
    launch = json.loads(os.environ.pop("KPE_LAUNCH"))
    settings, join_code = launch["settings"], launch["join_code"]
    public_name = settings["browser.serverAddress"]

    @asynccontextmanager
    async def lifespan(app: Any) -> AsyncIterator[None]:
        visitors.start_watching()
        host = f"[{public_name}]" if ":" in public_name else public_name
        link = launch["public_url"] or f"http://{host}:{st.get_option('server.port')}"
        if join_code:
            link = f"{link}/?{urlencode({_JOIN: join_code})}"
        print(f"Keyphrase Lab is at {link}", flush=True)
        if launch["open_browser"]:
            asyncio.get_running_loop().run_in_executor(None, webbrowser.open, link)
        yield

    gate = Middleware(Gate, join_code=join_code, public_name=public_name)
    st.App(app_folder() / "app.py", middleware=[gate], lifespan=lifespan).run(config=settings)
