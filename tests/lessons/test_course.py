"""The course's words and exercises."""

import math
import re

import numpy as np
import pytest
import torch

from kpe_core import KpeError
from kpe_core.geometry import ball
from kpe_core.lessons.course import LESSONS
from kpe_core.lessons.dimension import tree_trial
from kpe_core.lessons.probing import layer_scores, worked_f1
from kpe_core.lessons.trees import BUILT_IN, hierarchy_of

EXERCISES = {exercise.id: exercise for lesson in LESSONS for exercise in lesson.exercises}
TERMS = (
    "hyperbolic plane, curvature, radians, geodesic, rim, embedding, distortion, encoder, layer, softmax, candidate, "
    "dimension, ball, loss, margin, epoch, F1, held-out, recall, head, probe, control, BERT, JointGL, standardize, "
    "matrix, WordNet"
)


def point(*coordinates):
    return torch.tensor(coordinates, dtype=torch.float64)


@pytest.mark.parametrize("term", TERMS.split(", "))
def test_a_term_is_explained_where_it_first_appears(term):
    parts = [[lesson.idea, *(f"{each.question} {each.explanation}" for each in lesson.exercises)] for lesson in LESSONS]
    text = " ".join(" ".join(part for lesson in parts for part in lesson).split())
    first = re.search(rf"\b{term}s?\b", text, re.IGNORECASE)
    assert text[: first.start()].count("**") % 2, text[first.start() - 60 : first.end()]


def test_each_lesson_has_two_or_three_exercises_that_accept_their_own_answer():
    assert {len(lesson.exercises) for lesson in LESSONS} <= {2, 3}
    assert len(EXERCISES) == sum(len(lesson.exercises) for lesson in LESSONS)
    assert all(exercise.is_right(str(exercise.answer)) for exercise in EXERCISES.values())


def test_the_answers_are_those_of_the_engine():
    values = {
        "radius": ball.distance(point(0, 0), point(0.8, 0)),
        "mobius": ball.mobius_add(point(0.5), point(0.5)),
        "scale": ball.conformal_factor(point(0.6, 0)),
        "lorentz": ball.lorentz_factor(point(0.5, 0)),
        "softmax": point(0, 0, 2).softmax(dim=0)[2],
        "circle": math.sinh(5) / 5,
    }
    for id, value in values.items():
        assert EXERCISES[id].answer == pytest.approx(float(value), rel=1e-3)
    assert worked_f1(2, 5, 3).endswith(f"= {EXERCISES['f1'].answer}.0%.")


def test_the_shipped_sweep_shows_what_the_lesson_on_probing_says():
    scores, standardized = layer_scores(standardized=False), layer_scores(standardized=True)
    assert np.argmin(scores["JointGL"]) == EXERCISES["collapse"].answer
    assert standardized["JointGL"][11] > standardized["JointGL"][12] - 1
    assert scores["Probe"][11] == pytest.approx(scores["Probe"][12], abs=1)
    assert scores["JointGL"][12] <= scores["Control: no encoder"][12] < scores["Probe"][12] - 3


def test_the_plane_scores_lower_on_the_tree_that_branches_more(monkeypatch):
    monkeypatch.setattr("kpe_core.lessons.dimension.DIMENSIONS", (2,))
    binary, ternary = (tree_trial(BUILT_IN[name]()).fits()["flat"][0] for name in ("Binary tree", "Ternary tree"))
    assert ternary.precision < binary.precision - 1


def test_a_node_with_two_parents_is_fitted_near_both(monkeypatch):
    monkeypatch.setattr("kpe_core.lessons.dimension.DIMENSIONS", (8,))
    tree = hierarchy_of([("fruit", "food"), ("vegetable", "food"), ("tomato", "fruit"), ("tomato", "vegetable")])
    assert tree_trial(tree).fits()["ball"][0].ranks[tree.names.index("tomato")] == [1, 2]


@pytest.mark.parametrize(("typed", "is_right"), [("0.8", True), (" ,80 ", True), ("4/5", True), ("−0.8", False)])
def test_a_number_is_read_as_students_type_it(typed, is_right):
    assert EXERCISES["mobius"].is_right(typed) == is_right


@pytest.mark.parametrize("typed", ["", "nan", "1/0", "1e999999999", "9" * 5_000, "=1+1"], ids=len)
def test_what_is_no_number_is_no_attempt(typed):
    with pytest.raises(KpeError, match="Type a number"):
        EXERCISES["mobius"].is_right(typed)
