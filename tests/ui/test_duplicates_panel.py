"""The panel's decisions are stored with the collection, and can be taken back."""

import pytest
from streamlit.testing.v1 import AppTest

from kpe_core.ui import session
from kpe_core.workspace import deletion, library

ABSTRACT = "Tidal marshes trap mud and store carbon. We measured sediment accretion along three estuaries."
TITLE = "Cordgrass dieback in tidal marshes"
HEADER = "id,title,year,doi,abstract\n"
FILES = [
    ("one.csv", f"{HEADER}a,Cordgrass *dieback* in tidal marshes,2019,10.5555/1,{ABSTRACT}\n"),
    (
        "two.csv",
        f"{HEADER}b,Cordgrass dieback,2019,10.5555/1,\nc,{TITLE},2018,10.5555/2,{ABSTRACT}\n",
    ),
]


def page():
    from kpe_core.ui import fields, session, state
    from kpe_core.ui.duplicates import duplicates_panel
    from kpe_core.workspace import library
    from kpe_core.workspace.collections import CorpusChoice

    state.begin("Panel")
    fields.begin_run()
    workspace = session.workspace()
    duplicates_panel(CorpusChoice(workspace=workspace, name="demo"), key="named")
    for item in library.recent(workspace, "collection"):
        duplicates_panel(CorpusChoice.of_item(workspace, item, labelled=False), key="mine")


@pytest.fixture
def item(monkeypatch, tmp_path):
    monkeypatch.setenv("KPE_HOME", str(tmp_path))
    return library.add_collection(session.workspace(), [(name, text.encode()) for name, text in FILES])


def opened():
    app = AppTest.from_function(page, default_timeout=300).run()
    assert not app.exception
    return app


def counts(app):
    return [metric.value for metric in app.metric]


def press(app, label):
    return next(button for button in app.button if button.label == label).click().run()


def choose(app, label):
    return next(box for box in app.selectbox if box.label == label).select_index(0).run()


def test_a_pair_is_decided_and_a_merge_is_undone(item):
    app = opened()
    assert counts(app) == ["3", "1", "2"]
    assert r"Cordgrass \*dieback\* in tidal marshes" in [text.value for text in app.markdown]
    assert counts(press(app, "Merge")) == ["3", "2", "1"]
    assert [panel.proto.expanded for panel in [*app.expander, *app.status]] == [True]
    assert counts(press(choose(app, "Merged records"), "Undo this merge")) == ["3", "1", "2"]
    app = opened()
    assert "Merge" not in [button.label for button in app.button]
    assert counts(press(choose(app, "Your decisions"), "Take this back")) == ["3", "0", "3"]


def test_decisions_are_deleted_with_their_collection(item):
    press(opened(), "Merge")
    workspace = session.workspace()
    assert [key for key in workspace.values.all() if key.startswith(item.id)]
    deletion.carry_out(workspace, deletion.of_item(workspace, item))
    assert not [key for key in workspace.values.all() if key.startswith(item.id)]
