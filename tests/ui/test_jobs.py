import threading

import pytest
from streamlit.testing.v1 import AppTest

from kpe_core.ui import jobs
from kpe_core.workspace.job_queue import JobQueue


def page(work):
    import streamlit as st

    from kpe_core.ui.jobs import current_job, show_job, start_job

    if st.button("Run"):
        start_job("count", "Counting", work, {"tab": id(st.session_state.setdefault("own", []))})
    if job := current_job("count"):
        show_job(job, live=lambda job: st.text(job.partial))


@pytest.fixture
def tab(monkeypatch, tmp_path):
    """tab() -> a new tab of one visitor. A job stops at 2 of 3 until `tab.gate` is set."""
    monkeypatch.setenv("KPE_HOME", str(tmp_path))
    monkeypatch.setattr(jobs, "_queue", JobQueue())

    def work(job, tab):
        job.report(0, 3, note="reading")
        job.report(2, 3, partial="two so far")
        new.reached.set()
        new.gate.wait()
        job.report(2, 3)

    def new():
        return AppTest.from_function(page, args=(work,), default_timeout=300).run()

    new.gate, new.reached = threading.Event(), threading.Event()
    yield new
    new.gate.set()


def press(app, label):
    return next(button for button in app.button if button.label == label).click().run()


def test_a_reloaded_tab_finds_the_job_with_its_progress_and_can_cancel_it(tab):
    press(tab(), "Run")
    assert tab.reached.wait(300)
    reloaded = tab()
    assert reloaded.get("progress")[0].proto.text.startswith("Counting · reading · 2 of 3")
    assert reloaded.text[0].value == "two so far"
    press(reloaded, "Cancel")
    tab.gate.set()
    for thread in threading.enumerate():
        if thread.name == "job":
            thread.join(300)
    assert reloaded.run().markdown[0].value == r"Counting\: cancelled after 2 of 3."
    tab.gate.clear()
    assert press(reloaded, "Resume").get("progress")


def test_a_second_job_is_shown_waiting_behind_the_first(tab):
    first = press(tab(), "Run")
    bars = press(tab(), "Run").get("progress")
    assert ["waiting in the queue" in bar.proto.text for bar in bars] == [False, True]
    assert len(first.run().get("progress")) == 2


def test_a_job_that_ends_while_the_page_is_drawn_still_shows_its_result(tab):
    def hasty_page():
        import time

        import streamlit as st

        from kpe_core.ui.jobs import begin_run, current_job, show_job, start_job

        begin_run()
        st.text(getattr(current_job("quick"), "result", "nothing yet"))
        job = current_job("quick") or start_job("quick", "Quick", lambda job: "the result")
        while job.active:
            time.sleep(0.01)
        show_job(job)

    assert AppTest.from_function(hasty_page, default_timeout=300).run().text[0].value == "the result"
