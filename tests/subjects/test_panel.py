"""The Subjects panel without a browser."""

import time

import pytest
from streamlit.testing.v1 import AppTest

from kpe_core.encoders import hub

MATCH = "Arsenal beat Chelsea 2-1. The striker scored twice, and the goalkeeper saved a penalty in the league match."


def page(text):
    import streamlit as st

    from kpe_core.documents.document import Document
    from kpe_core.extraction.request import ExtractionRequest
    from kpe_core.ui import current, session
    from kpe_core.ui.extract import indexers
    from kpe_core.ui.extract.subjects import subjects_panel
    from kpe_core.ui.jobs import own_jobs, start_job
    from kpe_core.ui.page import set_up

    set_up("Extract", "")
    text = st.session_state.get("text", text)
    current.set_text(text)
    if content := st.session_state.pop("vocabulary", None):
        arguments = {"file": session.workspace().add_file(content), "name": "thesaurus.ttl"}
        start_job("indexer", "Preparing", indexers._prepare, arguments)
    st.session_state["jobs"] = own_jobs()
    subjects_panel(Document(text=text), ExtractionRequest())


@pytest.fixture
def app(monkeypatch, tmp_path, kpe_home):
    hub.fetch(hub.MINILM)
    (tmp_path / "cache").symlink_to(kpe_home / "cache")
    monkeypatch.setenv("KPE_HOME", str(tmp_path))
    monkeypatch.setattr("kpe_core.ui.page.st.page_link", lambda *arguments, **options: None)
    return AppTest.from_function(page, args=(MATCH,), default_timeout=300)


def finished(app):
    while any(job.active for job in app.session_state["jobs"]):
        time.sleep(0.1)
    assert not app.run().exception
    return " ".join(element.value for element in [*app.markdown, *app.caption, *app.warning, *app.error])


def test_it_downloads_nothing_unasked(app, monkeypatch):
    monkeypatch.setattr(hub, "locate", lambda *arguments: None)
    monkeypatch.setattr(hub, "fetch", lambda *arguments, **options: pytest.fail("It downloads."))
    assert not app.run().exception
    assert app.button(key="subjects.download").label.startswith("Download 87 MB")


def test_choices_outlast_an_edit_and_teach_the_indexer(app, thesaurus):
    app.session_state["vocabulary"] = thesaurus.read_bytes()
    assert "**Football**" in finished(app.run())
    app.segmented_control[0].set_value("rejected").run()
    app.text_input(key="subjects.add").set_value("cakes").run()
    assert "names no single term" in app.warning[0].value
    app.text_input(key="subjects.add").set_value("shelf zk").run()
    shown = finished(app)
    assert "~~Football~~" in shown and "**Shelf ZK** · added by you" in shown
    app.session_state["text"] = MATCH.replace("twice", "two goals")
    assert "~~Football~~" in finished(app.run())
    assert app.button(key="subjects.relearn").label == "Learn from my corrections (1)"
    app.button(key="subjects.relearn").click().run()
    assert "Examples: 1, with 1 of the 13 terms" in finished(app).replace("\\", "")
