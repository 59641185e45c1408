"""The lessons in their order, and the examples that they open on."""

import tomllib
from dataclasses import dataclass
from importlib.resources import files

from kpe_core.lessons.exercises import Exercise


@dataclass(frozen=True, kw_only=True)
class Lesson:
    """`picture` names its module in ``ui/learn/`` or ``web/lessons/``."""

    name: str
    picture: str
    idea: str
    exercises: tuple[Exercise, ...]


_COURSE = tomllib.loads((files(__package__) / "course.toml").read_text("utf-8"))
LESSONS = [
    Lesson(
        name=lesson["name"],
        picture=lesson["picture"],
        idea=lesson["idea"],
        exercises=tuple(Exercise(**exercise) for exercise in lesson["exercise"]),
    )
    for lesson in _COURSE["lesson"]
]
INSTRUMENTS: dict[str, list[str]] = _COURSE["instruments"]
EXAMPLE_TERMS = (files(__package__) / "terms.txt").read_text("utf-8").strip()
EXAMPLE_PAIRS = "apple, fruit\npear, fruit\nplum, fruit\nleek, vegetable\nkale, vegetable\nfruit, food\nvegetable, food"
