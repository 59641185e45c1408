"""The lessons in their order, and the examples that they open on."""

import tomllib
from dataclasses import dataclass
from importlib.resources import files


@dataclass(frozen=True, kw_only=True)
class Lesson:
    """`picture` names its module in ``web/lessons/``."""

    name: str
    picture: str
    idea: str
    question: str
    answer: str


_COURSE = tomllib.loads((files(__package__) / "course.toml").read_text("utf-8"))
LESSONS = [Lesson(**lesson) for lesson in _COURSE["lesson"]]
INSTRUMENTS: dict[str, list[str]] = _COURSE["instruments"]
EXAMPLE_TERMS = (files(__package__) / "terms.txt").read_text("utf-8").strip()
EXAMPLE_PAIRS = "apple, fruit\npear, fruit\nplum, fruit\nleek, vegetable\nkale, vegetable\nfruit, food\nvegetable, food"
