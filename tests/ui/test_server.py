"""The gate before Streamlit, with a stand-in behind it."""

from functools import partial

import pytest

from kpe_core.ui.server import Gate

REACHED = "reached"


def first_message(run_coroutine, kind, query="", *, join_code="plum-jam-42", **headers):
    """The first message that the gate sends, or REACHED if it lets the request through."""
    sent = []

    async def app(scope, receive, send):
        sent.append(REACHED)

    async def send(message):
        sent.append(message)

    headers = [(name.encode(), value.encode()) for name, value in ({"host": "127.0.0.1:8501"} | headers).items()]
    scope = {"type": kind, "path": "/", "query_string": query.encode(), "headers": headers}
    run_coroutine(Gate(app, join_code=join_code, public_name="lab.test")(scope, None, send))
    return sent[0]


@pytest.fixture
def ask(run_coroutine):
    return partial(first_message, run_coroutine)


@pytest.mark.parametrize("query", ["", "join=", "join=plum", "join=%C3%A9"])
def test_without_the_code_nothing_gets_through(ask, query):
    assert ask("http", query)["status"] == 403
    assert ask("websocket", query)["type"] == "websocket.close"


def test_the_code_as_people_type_it_sets_a_cookie_and_leaves_the_address(ask):
    headers = dict(ask("http", "join=+Plum-Jam-42&method=tfidf")["headers"])
    cookie = headers[b"set-cookie"].decode().partition(";")[0]
    assert headers[b"location"] == b"?method=tfidf"
    assert ask("http", cookie=cookie) == ask("websocket", cookie=cookie) == REACHED
    assert ask("http", cookie=cookie, join_code="another-code")["status"] == 403


@pytest.mark.parametrize(
    ("origin", "ours"),
    [("http://127.0.0.1:8501", True), ("https://lab.test", True), ("https://other.test", False), ("null", False)],
)
def test_streamlit_never_sees_an_origin_that_would_make_it_look_up_the_public_address(ask, origin, ours):
    assert (ask("websocket", join_code="", origin=origin) == REACHED) == ours
