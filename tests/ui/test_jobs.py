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


def test_a_page_shows_the_warnings_of_a_job_and_of_its_own_drawing_once_each(tab):
    def warning_page():
        import time

        from kpe_core.notices import warn
        from kpe_core.ui.jobs import current_job, start_job
        from kpe_core.ui.messages import show_engine_warnings, show_notices
        from kpe_core.ui.results import result_picker, stored_results

        show_engine_warnings()
        warn("While drawing")
        job = current_job("warn") or start_job("warn", "Warn", lambda job: warn("In the job") or job.keep(1))
        while job.active:
            time.sleep(0.01)
        show_notices(result_picker(stored_results("warn")).notices)

    app = AppTest.from_function(warning_page, default_timeout=300).run()
    assert [warning.value for warning in app.warning] == ["While drawing", "In the job"]
