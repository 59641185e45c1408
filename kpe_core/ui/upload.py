"""Take a user's files, asking about whatever they leave open."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from kpe_core.documents.document import Document
from kpe_core.documents.reading import Ambiguous, ColumnsRead, Note, Problem, ReadOptions
from kpe_core.documents.sources import UPLOAD_TYPES, read_uploads
from kpe_core.runtime.digests import digest
from kpe_core.runtime.errors import KpeError
from kpe_core.ui.messages import escape, show_error, show_warning

_FORMATS = (
    "Documents: text, Markdown, HTML, PDF or DOCX. Tables: CSV, TSV, XLSX, JSON or JSON Lines. Exports: RIS, BibTeX, "
    "PubMed, Web of Science, Scopus, EndNote, CSL-JSON or JATS. For a folder, select all its files or zip it."
)
_LABELS = " Keyphrases go in a column called keyphrases, or in a .key file beside each .txt file."
_SPELT_OUT = 3


@dataclass(frozen=True, kw_only=True)
class Upload:
    """What some files hold. `key` differs whenever the documents do."""

    name: str
    key: str
    documents: list[Document]
    problems: list[Problem]
    notes: Sequence[Note] = ()

    @cached_property
    def kept_whole(self) -> "Upload":
        """The same documents, to be ranked as they stand."""
        return replace(self, key=f"{self.key}+", documents=[replace(one, keep_all=True) for one in self.documents])


def upload_box(label: str = "Files", *, key: str, labelled: bool) -> Upload | None:
    """The documents of the uploaded files. None while there are none, or a question about them is open."""
    files = st.file_uploader(
        label, UPLOAD_TYPES, accept_multiple_files=True, key=key, help=_FORMATS + (_LABELS if labelled else "")
    )
    # Each reading of these files is kept, so that no click parses them again.
    identity = "".join(file.file_id for file in files)
    if st.session_state.get(f"{key}.readings", ("",))[0] != identity or not files:
        st.session_state[f"{key}.readings"] = (identity, {}, {})
    readings: dict[ReadOptions, Upload | KpeError] = st.session_state[f"{key}.readings"][1]
    chosen: dict[str, str] = st.session_state[f"{key}.readings"][2]
    options = ReadOptions(labelled=labelled, whole_rows=not labelled, **chosen)  # type: ignore[arg-type]
    asked = set()
    while files:
        if options not in readings:
            with st.spinner("Reading the files"):
                readings[options] = _read(files, options)
        outcome = readings[options]
        if isinstance(outcome, Upload):
            for other in [other for other, kept in readings.items() if isinstance(kept, Upload) and other != options]:
                del readings[other]
            _show_notes(outcome.notes, chosen, labelled=labelled, key=f"{key}.{outcome.key}")
            show_problems(outcome.problems)
            return outcome
        if not isinstance(outcome, Ambiguous):
            show_error(outcome)
            if chosen:
                st.button("Undo the choice of columns", key=f"{key}.undo", on_click=chosen.clear)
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


def _show_notes(notes: Sequence[Note], chosen: dict[str, str], *, labelled: bool, key: str) -> None:
    """Which columns were read, with a way to put others into `chosen`; and whatever else the readers noted."""
    if tables := [note for note in notes if isinstance(note, ColumnsRead)]:
        with st.container(horizontal=True, vertical_alignment="center"):
            with st.popover("Columns", icon=":material/view_column:"):
                for part in ("text", "title", "id", "year", *["keyphrases"] * labelled):
                    _column_picker(part, tables, chosen, f"{key}.{part}")
            said = list(map(str, tables)) if tables[1:] else [tables[0].message]
            more = f" And {len(said) - _SPELT_OUT} more files." if said[_SPELT_OUT:] else ""
            st.caption("  \n".join(map(escape, said[:_SPELT_OUT])) + more)
    others = [note for note in notes if not isinstance(note, ColumnsRead)]
    for note in others[:_SPELT_OUT]:
        show_warning(str(note))
    if others[_SPELT_OUT:]:
        with st.expander(f"{len(others) - _SPELT_OUT:,} more notes", icon=":material/warning:"):
            st.dataframe([{"Where": note.where, "Note": note.message} for note in others[_SPELT_OUT:]], hide_index=True)


def _column_picker(part: str, tables: Sequence[ColumnsRead], chosen: dict[str, str], key: str) -> None:
    names = [*[""] * (part != "text"), *dict.fromkeys(column for table in tables for column in table.columns)]
    option = f"{part.removesuffix('s')}_column"
    current = chosen.get(option, tables[0].chosen[part] or "")
    st.selectbox(
        part.capitalize(),
        names,
        names.index(current) if current in names else None,
        format_func=lambda name: name or ("(number the rows)" if part == "id" else "(none)"),
        key=key,
        on_change=lambda: chosen.update({option: st.session_state[key] or ""}),
        width=260,
    )


def show_problems(problems: Sequence[Problem]) -> None:
    """The rows and files that were left out."""
    if len(problems) <= _SPELT_OUT:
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
    key = digest([repr(options), *((name, digest(content)) for name, content in contents)])[:16]
    name = files[0].name if len(files) == 1 else f"{len(files)} files"
    return Upload(name=name, key=key, documents=corpus.documents, problems=corpus.problems, notes=corpus.notes)
