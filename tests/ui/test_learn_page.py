"""The Learn page without a browser."""

import time
from pathlib import Path

import pytest
from streamlit.testing.v1 import AppTest

from kpe_core.ui import jobs
from kpe_core.ui.map.launch import CLASS_COLLECTION_VARIABLE
from kpe_core.workspace.job_queue import JobQueue

APP = Path(__file__).parents[2] / "app.py"


@pytest.fixture
def visit(kpe_home, monkeypatch, tmp_path):
    (tmp_path / "cache").symlink_to(kpe_home / "cache")
    monkeypatch.setenv("KPE_HOME", str(tmp_path))
    monkeypatch.setattr(jobs, "_queue", JobQueue())

    def open_lesson(number, **choices):
        app = AppTest.from_file(APP, default_timeout=300).switch_page("pages/3_Learn.py")
        app.query_params.update(choices, lesson=str(number))
        assert not app.run().exception
        return app

    return open_lesson


def text(app):
    return " ".join(each.value for each in [*app.markdown, *app.caption, *app.info, *app.success, *app.error])


def test_an_answer_is_hidden_until_an_attempt_and_the_attempt_is_kept(visit):
    app = visit(9)
    assert "swamp" not in text(app) and "2 × 1/2 × 1/3 / (1/2 + 1/3) = 40.0%" in text(app)
    for typed, said in [("the last", "Type a number"), ("12", "The answer is “11”"), ("11", "is right")]:
        app.text_input(key="attempt_collapse").set_value(typed)
        app.button(key="check_collapse").click().run()
        assert said in text(app) and ("swamp" in text(app)) == typed.isdigit()
    again = text(visit(9))
    assert "“11” is right" in again and "attempted: 1 of" in again and "cannot read it" not in again


def run_until(app, words):
    deadline = time.monotonic() + 300
    while words not in text(app.run()):
        assert not app.exception and not app.error and time.monotonic() < deadline
        time.sleep(0.2)


def scores_by_dimension(app):
    """A row for each dimension: that, the ball's score, flat space's, and the lead."""
    run_until(app, "| Dimensions")
    table = next(each.value for each in app.markdown if each.value.startswith("| Dimensions"))
    return [[float(cell) for cell in row.strip("|").split("|")] for row in table.splitlines()[2:]]


def test_the_ball_leads_on_a_tree_in_two_dimensions_and_not_in_many(visit):
    two, _, _, many = scores_by_dimension(visit(8))
    assert two[3] > 5 and many[1:] == [100, 100, 0]


def test_a_class_can_be_given_a_collection(visit, monkeypatch, tmp_path):
    (path := tmp_path / "class.csv").write_text("text\nCoral reefs bleach in heat.\nCentral banks raise rates.\n")
    monkeypatch.setenv(CLASS_COLLECTION_VARIABLE, str(path))
    app = visit(8, fit="A collection")
    next(button for button in app.button if "class's collection" in button.label).click().run()
    run_until(app, "Fitted to 2 documents")
