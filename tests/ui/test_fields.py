"""Fields remember only what the user chose, and a form shows and resets what differs from its defaults."""

import pytest
from streamlit.testing.v1 import AppTest

from kpe_core.encoders import hub
from kpe_core.ui import session
from kpe_core.workspace import visitors


def form_page():
    import streamlit as st

    from kpe_core.ui import fields, session, state
    from kpe_core.ui.fields import field
    from kpe_core.ui.widgets import encoder_picker

    session.arrive()
    state.begin("Form")
    fields.begin_run()
    st.session_state["chosen"] = [
        field(st.number_input, "α", 0.01, 100.0, key="f.alpha", default=0.8, form="f"),
        field(st.select_slider, "Words", range(1, 7), key="f.words", default=(1, 6), form="f"),
        field(st.multiselect, "Scorers", ["a", "b"], key="f.scorers", default=["a"], form="f"),
        field(st.checkbox, "Heads", key="f.heads", default=False, form="f"),
        field(st.selectbox, "Rival", ["x", "y"], key="f.rival", default=None, form="f"),
        encoder_picker(key="f.encoder", form="f"),
    ]
    fields.show_changed("f")
    fields.reset_button("f")


DEFAULTS = [0.8, (1, 6), ["a"], False, None, hub.BERT]


@pytest.fixture
def tab(monkeypatch, tmp_path):
    monkeypatch.setenv("KPE_HOME", str(tmp_path))

    def open_tab(**query):
        app = AppTest.from_function(form_page, default_timeout=300)
        app.query_params.update(query)
        assert not app.run().exception
        return app

    return open_tab


def press(app, label):
    return next(button for button in app.button if button.label.replace("\\", "") == label).click().run()


def test_a_widget_s_own_default_is_the_value_that_the_user_chose(tab):
    assert tab().number_input[0].proto.default == 0.8
    assert session.workspace().values.all() == {}
    tab().number_input[0].set_value(2.5).run()
    assert tab().number_input[0].proto.default == 2.5


def test_each_changed_option_is_shown_and_one_click_resets_it_or_all(tab):
    app = tab()
    app.number_input[0].set_value(2.5).run()
    app.select_slider[0].set_range(2, 3).run()
    app.checkbox[0].check().run()
    app.selectbox[0].select("y").run()
    labels = [button.label.replace("\\", "") for button in tab().button]
    assert labels == ["α: 2.5", "Words: 2 to 3", "Heads", "Rival: y", "Reset"]
    assert press(app, "α: 2.5").session_state["chosen"][:2] == [0.8, (2, 3)]
    assert app.number_input[0].value == 0.8
    assert press(app, "Reset").session_state["chosen"] == tab().session_state["chosen"] == DEFAULTS


def test_an_address_sets_its_tab_s_whole_form_and_changes_nothing_that_is_stored(tab):
    tab().checkbox[0].check().run()
    app = tab(alpha="3", words="2,4", scorers="b,c")
    assert app.session_state["chosen"] == [3.0, (2, 4), ["b"], False, None, hub.BERT]
    assert session.workspace().values.all() == {"f.heads": True}


def test_after_the_workspace_is_erased_the_browser_gets_a_new_widget_in_place_of_the_one_with_the_old_value(tab):
    app = tab()
    old = app.number_input[0].set_value(2.5).run().number_input[0].id
    visitors.erase(session.visitor_dir())
    assert app.run().session_state["chosen"] == DEFAULTS
    assert app.number_input[0].id != old


@pytest.mark.parametrize("alpha", ["1e9", "nan", "many", ""])
def test_an_address_cannot_give_a_value_that_the_widget_would_refuse(tab, alpha):
    assert tab(alpha=alpha, words="0,9", rival="z").session_state["chosen"] == DEFAULTS


@pytest.mark.parametrize(("classroom", "expected"), [("", "/models/mine"), ("1", hub.BERT)])
def test_a_typed_encoder_counts_only_outside_a_classroom(tab, monkeypatch, classroom, expected):
    monkeypatch.setenv("KPE_CLASSROOM", classroom)
    assert tab(encoder="/models/mine").session_state["chosen"][-1] == expected
