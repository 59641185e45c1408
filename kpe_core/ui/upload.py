"""Take a user's files, asking about whatever they leave open."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from kpe_core.documents.document import Document
from kpe_core.documents.reading import Ambiguous, Problem, ReadOptions
from kpe_core.documents.sources import UPLOAD_TYPES, read_uploads
from kpe_core.runtime.errors import KpeError
from kpe_core.ui.messages import escape, show_error, show_warning

_FORMATS = (
    "Documents: text, Markdown, HTML, PDF or DOCX. Corpora: CSV, TSV, XLSX, JSON or JSON Lines, gzipped or not. "
    "For a folder, select all its files or zip it."
)
_LABELS = " Keyphrases go in a column called keyphrases, or in a .key file beside each .txt file."
_PROBLEMS_SPELT_OUT = 3


@dataclass(frozen=True, kw_only=True)
class Upload:
    """What some files hold. `key` differs whenever the documents do."""

    name: str
    key: str
    documents: list[Document]
    problems: list[Problem]


def upload_box(label: str = "Files", *, key: str, labelled: bool) -> Upload | None:
    """The documents of the uploaded files. None while there are none, or a question about them is open."""
    files = st.file_uploader(
        label, UPLOAD_TYPES, accept_multiple_files=True, key=key, help=_FORMATS + (_LABELS if labelled else "")
    )
    # Each reading of these files is kept, so that no click parses them again.
    identity = "".join(file.file_id for file in files)
    if st.session_state.get(f"{key}.readings", ("",))[0] != identity or not files:
        st.session_state[f"{key}.readings"] = (identity, {})
    readings: dict[ReadOptions, Upload | KpeError] = st.session_state[f"{key}.readings"][1]
    options = ReadOptions(labelled=labelled)
    asked = set()
    while files:
        if options not in readings:
            with st.spinner("Reading the files"):
                readings[options] = _read(files, options)
        outcome = readings[options]
        if isinstance(outcome, Upload):
            for other in [other for other, kept in readings.items() if isinstance(kept, Upload) and other != options]:
                del readings[other]
            show_problems(outcome.problems)
            return outcome
        if not isinstance(outcome, Ambiguous):
            show_error(outcome)
            return None
        if outcome.option in asked:
            show_error(f"{outcome.question} It differs from the other files. Upload files with the same columns.")
            return None
        asked.add(outcome.option)
        answer = st.selectbox(escape(outcome.question), outcome.choices, index=None, key=f"{key}.{outcome.option}")
        if answer is None:
            return None
        options = replace(options, **{outcome.option: answer})  # type: ignore[arg-type]
    return None


def show_problems(problems: Sequence[Problem]) -> None:
    """The rows and files that were left out."""
    if len(problems) <= _PROBLEMS_SPELT_OUT:
        for problem in problems:
            show_warning(f"Left out {problem}")
        return
    with st.expander(f"{len(problems):,} rows or files were left out", icon=":material/warning:"):
        st.dataframe([{"Where": problem.where, "Why": problem.message} for problem in problems], hide_index=True)


def _read(files: Sequence[UploadedFile], options: ReadOptions) -> Upload | KpeError:
    contents = [(file.name, file.getvalue()) for file in files]
    try:
        corpus = read_uploads(contents, options)
    except KpeError as error:
        return error.with_traceback(None)
    digest = hashlib.sha256(repr(options).encode())
    for name, content in contents:
        digest.update(f"{name!r} {len(content)}".encode() + content)
    name = files[0].name if len(files) == 1 else f"{len(files)} files"
    return Upload(name=name, key=digest.hexdigest()[:16], documents=corpus.documents, problems=corpus.problems)
