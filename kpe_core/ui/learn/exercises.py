"""A lesson's exercises. The workspace keeps a student's first attempt at each, their latest, and how many they made."""

from typing import Any

import streamlit as st

from kpe_core.errors import KpeError
from kpe_core.lessons.course import LESSONS, Lesson
from kpe_core.lessons.exercises import Exercise
from kpe_core.output.tables import csv_bytes
from kpe_core.ui import state
from kpe_core.ui.messages import escape, show_error
from kpe_core.ui.widgets import download

_HEADER = [
    "lesson",
    "exercise",
    "question",
    "attempts",
    "first answer",
    "first is right",
    "last answer",
    "last is right",
]


def show_exercises(lesson: Lesson) -> None:
    """An answer is not sent to the browser until the student has made an attempt."""
    for number, exercise in enumerate(lesson.exercises, start=1):
        with st.form(f"exercise_{exercise.id}"):
            label = f"**Exercise {number}.** {exercise.question}"
            if exercise.choices:
                attempt = st.radio(label, exercise.choices, index=None, key=f"attempt_{exercise.id}")
            else:
                attempt = st.text_input(label, placeholder="A number", key=f"attempt_{exercise.id}")
            if st.form_submit_button("Check", key=f"check_{exercise.id}"):
                _record(exercise, attempt or "")
            if attempts := _attempts(exercise):
                _show_verdict(exercise, attempts["last"])


def offer_answers() -> None:
    """The student's answers to the whole course, as a table to hand in."""
    header, rows = answer_table()
    download("Your answers", csv_bytes(header, rows), "answers.csv")
    st.caption(f"Exercises attempted: {sum(bool(row[3]) for row in rows)} of {len(rows)}.")


def answer_table() -> tuple[list[str], list[list[object]]]:
    """A header, and a row for every exercise."""
    rows = []
    for lesson_number, lesson in enumerate(LESSONS, start=1):
        for number, exercise in enumerate(lesson.exercises, start=1):
            row: list[object] = [f"{lesson_number} {lesson.name}", number, exercise.question]
            if attempts := _attempts(exercise):
                row.append(attempts["count"])
                for attempt in (attempts["first"], attempts["last"]):
                    row += [attempt, "yes" if exercise.is_right(attempt) else "no"]
            else:
                row += [0, "", "", "", ""]
            rows.append(row)
    return _HEADER, rows


def _attempts(exercise: Exercise) -> dict[str, Any]:
    attempts: dict[str, Any] = state.recall(f"learn.attempts.{exercise.id}", {})
    return attempts


def _record(exercise: Exercise, attempt: str) -> None:
    try:
        exercise.is_right(attempt)
    except KpeError as error:
        show_error(str(error))
        return
    earlier = _attempts(exercise)
    attempts = {"first": earlier.get("first", attempt), "last": attempt, "count": earlier.get("count", 0) + 1}
    state.remember(f"learn.attempts.{exercise.id}", attempts)


def _show_verdict(exercise: Exercise, attempt: str) -> None:
    if exercise.is_right(attempt):
        st.success(f"“{escape(attempt)}” is right. {exercise.explanation}", icon=":material/check:")
    else:
        verdict = f"“{escape(attempt)}” is not right. The answer is “{exercise.answer}”."
        st.info(f"{verdict} {exercise.explanation}", icon=":material/close:")
