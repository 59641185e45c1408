"""Slow work that a page waits for."""

import time

import pytest
from streamlit.testing.v1 import AppTest

from kpe_core.ui import jobs
from kpe_core.workspace.job_queue import JobQueue


def page():
    import time

    import streamlit as st

    from kpe_core.ui.computed import computed

    def work(progress, key=st.session_state["key"]):
        while key.startswith("endless"):
            progress(0, 0, "Waiting")
            time.sleep(0.01)
        return key

    st.text(computed("trial", "Fitting", st.session_state["key"], work) or "nothing yet")


def until(app, condition):
    deadline = time.monotonic() + 60
    while not condition(app.run()):
        assert not app.exception and time.monotonic() < deadline
        time.sleep(0.05)


def labels(app):
    return [button.label for button in app.button]


@pytest.fixture
def app(monkeypatch, tmp_path):
    monkeypatch.setenv("KPE_HOME", str(tmp_path))
    monkeypatch.setattr(jobs, "_queue", JobQueue())
    app = AppTest.from_function(page, default_timeout=60)
    app.session_state["key"] = "endless"
    return app.run()


def test_cancelled_work_stays_stopped_until_it_is_asked_for_again(app):
    app.button[0].click()
    until(app, lambda app: labels(app) == ["Resume", "Dismiss"])
    assert labels(app.button[1].click().run()) == labels(app.run()) == ["Start again: fitting"]
    assert "Cancel" in labels(app.button[0].click().run())
    app.session_state["key"] = "brief"
    until(app, lambda app: app.text[0].value == "brief")


def test_another_choice_takes_the_place_of_the_running_work(app):
    assert (labels(app), app.text[0].value) == (["Cancel"], "nothing yet")
    app.session_state["key"] = "another"
    until(app, lambda app: app.text[0].value == "another")
    assert not labels(app)
