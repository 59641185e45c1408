"""The Extract page without a browser, on a ranker that counts its calls."""

import subprocess
import sys
import threading

import numpy as np
import pytest
from streamlit.testing.v1 import AppTest

from kpe_core.documents.document import MAX_CHARACTERS
from kpe_core.encoders import hub
from kpe_core.errors import KpeError
from kpe_core.rankers import methods
from kpe_core.rankers.ranking import Ranking
from kpe_core.storage.files import app_folder
from kpe_core.text.candidates import ngrams
from kpe_core.ui import ranking
from kpe_core.ui.extract import result
from kpe_core.ui.messages import cell

TEXT = "Solar panels and wind turbines. Cheap batteries; heat pumps; grid."


class Counting:
    """Ranks phrases in reading order, the longer first."""

    def __init__(self):
        self.texts = []

    def rank(self, words, *, first_window=False):
        self.texts.append(words.text)
        candidates = ngrams(words, 2)
        return Ranking(candidates=candidates, scores=candidates.lengths - 10.0 * np.asarray(candidates.starts))


@pytest.fixture
def ranker(monkeypatch, tmp_path):
    monkeypatch.setenv("KPE_HOME", str(tmp_path))
    ranker = Counting()
    for loader in ("_load_named", "_load_variant"):  # Modules that are first imported now keep `load_ranker` for good.
        monkeypatch.setattr(methods, loader, lambda *arguments: ranker)
    monkeypatch.setattr(methods, "encoder_of", lambda method: None)
    monkeypatch.setattr(result, "small_disk", lambda *arguments: None)
    return ranker


def opened():
    app = AppTest.from_file(app_folder() / "app.py", default_timeout=300).run()
    assert not app.exception
    return app


def widget(widgets, label):
    return next(one for one in widgets if one.label == label)


def pasted(text):
    return opened().text_area[0].set_value(text).run()


def listed(app):
    assert not app.exception
    return app.code[0].value.split("; ")


def test_display_options_change_the_list_and_never_rank_again(ranker):
    app = pasted(TEXT)
    assert listed(app) == ["solar panels", "wind turbines", "cheap batteries", "heat pumps", "grid"]
    ranking._ranked_short.clear()  # As other tabs would.
    assert listed(widget(app.number_input, "Phrases").set_value(2).run()) == ["solar panels", "wind turbines"]
    assert listed(widget(app.text_input, "Exclude").set_value("solar, panel,").run())[0] == "wind turbines"
    assert listed(widget(app.select_slider, "Words in a phrase").set_range(1, 1).run()) == ["wind", "turbines"]
    assert len(listed(widget(app.slider, "Diversity").set_value(0.8).run())) == 2
    assert ranker.texts.count(TEXT) == 1


def test_a_click_from_a_browser_that_is_behind_does_not_put_the_example_over_a_paste(ranker):
    app = opened()
    app.text_area[0].set_value(TEXT)
    behind = app._tree.get_widget_states()  # With the example still marked.
    for _ in range(2):
        app._run(behind)
    assert (app.text_area[0].value, listed(app)[0]) == (TEXT, "solar panels")


def test_in_a_crowd_the_list_comes_alone_and_the_rest_when_it_is_asked_for(ranker, monkeypatch):
    monkeypatch.setattr(type(result.foreground), "crowded", True)
    explained = []
    monkeypatch.setattr(result, "show_why", lambda *arguments, phrase, **options: explained.append(phrase))
    app = pasted(TEXT)
    assert (listed(app)[0], explained) == ("solar panels", [])
    app.button(key="extract.explain").click().run()
    assert explained == ["solar panels"]


def test_tabs_share_a_ranking_and_a_tab_keeps_only_its_last_few(ranker):
    pasted(TEXT)
    app = pasted(TEXT)
    assert ranker.texts.count(TEXT) == 1
    for number in range(6):
        app.text_area[0].set_value(f"{TEXT} Part {number}.").run()
    assert len(app.session_state["ranking.kept"]) == 4


def test_the_page_names_the_language_and_the_model_and_warns_of_an_english_one(ranker):
    def said():
        return " ".join(part.value for part in [*app.caption, *app.warning]).replace("\\", "")

    app = pasted("Der schnelle braune Fuchs springt über den faulen Hund hinweg").run()
    assert ("German, by HyperMatch multilingual" in said(), list(app.warning)) == (True, [])
    widget(app.selectbox, "Method").select("hypermatch").run()
    assert "HyperMatch is English only" in said()
    widget(app.selectbox, "Language").select("en").run()
    assert ("English, by HyperMatch." in said(), list(app.warning)) == (True, [])


def test_a_language_stays_with_its_text_and_a_changed_option_can_be_removed_with_one_click(ranker):
    app = pasted(TEXT)
    widget(app.selectbox, "Language").select("fr").run()
    widget(app.text_input, "Exclude").set_value("solar，wind، grid").run()
    assert {"Language: French", "Exclude: solar，wind، grid"} <= {
        button.label.replace("\\", "") for button in app.button
    }
    assert not {"solar panels", "wind turbines", "grid"} & set(listed(app))
    app.text_area[0].set_value("Another text, on the solar wind and the weather of the sun.").run()
    assert widget(app.selectbox, "Language").value == ""
    app.button(key="unset.extract.exclude").click().run()
    assert "solar wind" in listed(app)


def test_sections_get_their_own_lists_and_are_ranked_once(ranker):
    app = pasted("# Pumps\n\nHeat pumps.\n\n# Panels\n\nSolar cells.")
    widget(app.toggle, "By section").set_value(True).run()
    widget(app.number_input, "Phrases").set_value(2).run()
    assert [text.value for text in app.markdown if text.value.startswith("**P")] == [
        "**Pumps**  \npumps; heat pumps",
        "**Panels**  \npanels; solar cells",
    ]
    assert len(ranker.texts) == len(set(ranker.texts))


@pytest.mark.parametrize(
    ("text", "kind", "message"),
    [
        (" \n", "info", "no text yet"),
        ("of the 12 and", "warning", "no candidate phrase"),
        ("x" * (MAX_CHARACTERS + 1), "error", "the limit is 2,000,000"),
    ],
    ids=["empty", "no candidate", "too long"],
)
def test_unusable_text_gets_a_plain_message_and_stays_in_the_box(ranker, text, kind, message):
    app = pasted(text).run()
    assert not app.exception
    assert message in getattr(app, kind)[0].value.replace("\\", "")
    assert app.text_area[0].value == text


def test_a_download_is_a_job_with_its_size_and_progress_above_a_preview(ranker, monkeypatch):
    begun, refused = threading.Event(), threading.Event()

    def fetch(name, revision, *, progress):
        progress(100, 127, "MB")
        begun.set()
        refused.wait()
        raise KpeError("Use a local folder.")

    monkeypatch.setattr(methods, "encoder_of", lambda method: (hub.E5, None) if method == "hypermatch" else None)
    monkeypatch.setattr(hub, "locate", lambda *arguments: None)
    monkeypatch.setattr(hub, "fetch", fetch)
    monkeypatch.setattr(ranking, "_loaded", set())
    app = opened()
    assert "e5-small-v2 (127 MB)" in app.info[0].value.replace("\\", "")
    assert any("preview by PositionRank" in text.value for text in app.markdown)
    assert begun.wait(300)
    assert app.run().main.get("progress")[0].proto.text == "Model download · MB · 100 of 127"
    refused.set()
    while not app.run().error:
        assert not app.exception
    assert "Use a local folder" in app.run().error[0].value


def test_a_model_trained_on_the_host_is_offered_except_in_a_classroom(ranker, monkeypatch, tmp_path):
    monkeypatch.setattr(methods, "trained_models", lambda: [str(tmp_path / "mine")])
    assert "mine" in widget(opened().selectbox, "Method").options
    monkeypatch.setenv("KPE_CLASSROOM", "1")
    assert "mine" not in widget(opened().selectbox, "Method").options


FIRST_PAINT = """
import runpy, sys
from kpe_core.ui import page

class Painted(BaseException): ...

def paint(*arguments, **options):
    raise Painted

page.set_up = paint
for script in sys.argv[1:]:
    try:
        runpy.run_path(script)
    except Painted:
        print(script, [name for name in ("torch", "umap", "transformers") if name in sys.modules])
"""


def test_every_page_paints_before_torch_or_umap_is_imported():
    scripts = [str(app_folder() / "app.py"), *map(str, sorted(app_folder().glob("pages/*.py")))]
    run = subprocess.run([sys.executable, "-c", FIRST_PAINT, *scripts], capture_output=True, text=True, check=True)
    assert run.stdout.splitlines() == [f"{script} []" for script in scripts]


def test_a_table_s_cell_is_no_formula_when_it_is_copied():
    assert list(map(cell, ["=1+1", " @a", "a=b"])) == ["\u2060=1+1", "\u2060 @a", "a=b"]
