"""Learn: nine short lessons, each with a link of its own (``?lesson=3``)."""

import streamlit as st

from kpe_core.lessons.course import LESSONS
from kpe_core.ui.disk.component import show_script
from kpe_core.ui.fields import field
from kpe_core.ui.learn import dimension, own_tree, probing, steps, trees, twins
from kpe_core.ui.learn.exercises import offer_answers, show_exercises
from kpe_core.ui.page import set_up
from kpe_core.ui.state import remember

WITH_WIDGETS = {
    "trees": trees.show,
    "steps": steps.show,
    "twins": twins.show,
    "own_tree": own_tree.show,
    "dimension": dimension.show,
    "probing": probing.show,
}

set_up("Learn", "Nine short lessons on hyperbolic space and on models of language, for anyone who knows vectors.")
numbers = {str(number): lesson for number, lesson in enumerate(LESSONS, start=1)}
number = field(
    st.segmented_control,
    "Lesson",
    numbers,
    format_func=lambda each: f"{each} · {numbers[each].name}",
    required=True,
    label_visibility="collapsed",
    key="learn.lesson",
    default="1",
    url="lesson",
)

lesson = numbers[number]
st.markdown(lesson.idea, width=900)
with st.container(key=f"lesson_{number}"):
    if lesson.picture in WITH_WIDGETS:
        WITH_WIDGETS[lesson.picture]()
    else:
        show_script(f"lessons/{lesson.picture}.js", key=lesson.picture)
with st.container(key=f"exercises_{number}", width=900):
    show_exercises(lesson)
with st.container(horizontal=True, vertical_alignment="center"):
    if (following := str(int(number) + 1)) in numbers:
        st.button(f"Next: {numbers[following].name}", on_click=remember, args=("learn.lesson", following))
    offer_answers()
