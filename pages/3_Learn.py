"""Learn: six short lessons, each with a link of its own (``?lesson=3``)."""

import streamlit as st

from kpe_core.ui.learn.course import LESSONS
from kpe_core.ui.page import set_up

set_up("Learn")
numbers = {str(number): lesson for number, lesson in enumerate(LESSONS, start=1)}
asked = st.query_params.get("lesson", st.session_state.get("learn.last"))
number = st.session_state["learn.lesson"] = st.session_state["learn.last"] = asked if asked in numbers else "1"
if st.query_params.get("lesson") != number:
    st.query_params["lesson"] = number
st.segmented_control(
    "Lesson",
    numbers,
    format_func=lambda each: f"{each} · {numbers[each].name}",
    key="learn.lesson",
    required=True,
    label_visibility="collapsed",
    on_change=lambda: st.query_params.update(lesson=st.session_state["learn.lesson"]),
)

lesson = numbers[number]
st.markdown(lesson.idea)
with st.container(key=f"lesson_{number}"):
    lesson.show()
with st.container(border=True, key=f"question_{number}"):
    st.markdown(f"**Question.** {lesson.question}")
    st.expander("Show the answer", key=f"answer_{number}").markdown(lesson.answer)
if (following := str(int(number) + 1)) in numbers:
    st.button(f"Next: {numbers[following].name}", on_click=lambda: st.query_params.update(lesson=following))
