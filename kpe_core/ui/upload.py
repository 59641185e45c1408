"""Take a user's files into the workspace, asking about whatever they leave open."""

from collections.abc import Mapping, Sequence

import streamlit as st

from kpe_core.documents.reading import Ambiguous, ColumnsRead, Note, Problem
from kpe_core.errors import KpeError
from kpe_core.ui import session, state
from kpe_core.ui.fields import widget_key
from kpe_core.ui.messages import cell, escape, show_error, show_warning
from kpe_core.workspace import library
from kpe_core.workspace.collections import CorpusChoice

_FORMATS = (
    "Documents: text, Markdown, HTML, PDF or DOCX. Tables: CSV, TSV, XLSX, Parquet, JSON or JSON Lines. Exports: RIS, "
    "BibTeX, CSL-JSON, JATS, TEI, and those of PubMed, Web of Science, Scopus, EndNote, OpenAlex, Crossref, Semantic "
    "Scholar, Europe PMC, arXiv, RefWorks, CNKI and Cochrane. For a folder, select all its files or zip it."
)
_LABELS = " Keyphrases go in a column called keyphrases, or in a .key file beside each .txt file."
_ENCODINGS = {
    "utf-8": "UTF-8",
    "cp1252": "Western (Windows)",
    "mac-roman": "Western (Mac)",
    "cp850": "Western (DOS)",
    "cp1250": "Central European (Windows)",
    "cp1251": "Cyrillic (Windows)",
    "gb18030": "Chinese (GB18030)",
    "cp932": "Japanese (Shift JIS)",
}
_PARTS = ("text", "title", "id", "year")
_SPELT_OUT = 3


def upload_box(label: str, *, key: str, labelled: bool) -> None:
    """A box whose files become a collection of the workspace, and the value that is remembered under `key`.

    It takes any type of file, so that the reader's advice is shown for one that cannot be read.
    """
    turn = st.session_state.setdefault(f"{key}.uploads", 0)
    hint = _FORMATS + _LABELS if labelled else _FORMATS
    uploads = st.file_uploader(label, accept_multiple_files=True, key=f"{key}.files.{turn}", help=hint)
    with st.container(gap=None):
        if uploads:
            with st.spinner("Reading the files"):
                try:
                    state.remember(key, _add_readable([(file.name, file.getvalue()) for file in uploads], labelled))
                except KpeError as error:
                    st.session_state[f"{key}.refusal"] = str(error)
                st.session_state[f"{key}.uploads"] = turn + 1  # A new box, which is empty.
            st.rerun()
        if refusal := st.session_state.pop(f"{key}.refusal", None):
            show_error(refusal)


def _add_readable(files: Sequence[tuple[str, bytes]], labelled: bool) -> str:
    """The id of the new collection. Files that no answer can make readable raise KpeError, and are not kept."""
    workspace = session.workspace()
    known = workspace.items.all()
    item = library.add_collection(workspace, files)
    try:
        CorpusChoice.of_item(workspace, item, labelled=labelled).reading()
    except KpeError as error:
        if item.id not in known and not isinstance(error, Ambiguous):
            workspace.items.remove(item.id)
            raise
    return item.id


def read_upload(item: library.Item, *, key: str, labelled: bool) -> CorpusChoice | None:
    """A collection, with the columns that were read. None while it is unreadable, or a question about it is open."""
    corpus = CorpusChoice.of_item(session.workspace(), item, labelled=labelled)
    try:
        with st.container(gap=None), st.spinner("Reading the files"):
            reading = corpus.reading()
    except KpeError as error:
        if not isinstance(error, Ambiguous):
            show_error(error)
        elif error.option in item.options:
            show_error(f"{error.question} It differs from the other files. Upload files with the same columns.")
        else:
            _option_picker(item, error.option, escape(error.question), error.choices, None, key)
        _undo_button(item, key)
        return None
    _show_notes(item, reading.notes, labelled=labelled, key=key)
    show_problems(reading.problems)
    return corpus


def _show_notes(item: library.Item, notes: Sequence[Note], *, labelled: bool, key: str) -> None:
    """Which columns were read, with a way to choose others; and whatever else the readers noted."""
    if tables := [note for note in notes if isinstance(note, ColumnsRead)]:
        columns = list(dict.fromkeys(column for table in tables for column in table.columns))
        with st.container(horizontal=True, vertical_alignment="center"):
            with st.popover("Columns", icon=":material/view_column:"), st.container(width=260):
                for part in (*_PARTS, "keyphrases") if labelled else _PARTS:
                    option = f"{part.removesuffix('s')}_column"
                    names = columns if part == "text" else ["", *columns]
                    chosen = item.options.get(option, tables[0].chosen[part] or "")
                    _option_picker(item, option, part.capitalize(), names, chosen, key)
                _undo_button(item, key)
            said = list(map(str, tables)) if len(tables) > 1 else [tables[0].message]
            more = f" And {len(said) - _SPELT_OUT} more files." if len(said) > _SPELT_OUT else ""
            st.caption("  \n".join(map(escape, said[:_SPELT_OUT])) + more)
    others = [note for note in notes if not isinstance(note, ColumnsRead)]
    for note in others[:_SPELT_OUT]:
        show_warning(str(note))
    if "encoding" in item.options or any("`encoding=`" in note.message for note in others):
        with st.container(width=260):
            _option_picker(
                item, "encoding", "Encoding", list(_ENCODINGS), item.options.get("encoding"), key, _ENCODINGS
            )
    if len(others) > _SPELT_OUT:
        with st.expander(f"{len(others) - _SPELT_OUT:,} more notes", icon=":material/warning:"):
            st.dataframe(
                [{"Where": cell(note.where), "Note": cell(note.message)} for note in others[_SPELT_OUT:]],
                hide_index=True,
            )


def _option_picker(
    item: library.Item,
    option: str,
    label: str,
    choices: Sequence[str],
    chosen: str | None,
    key: str,
    labels: Mapping[str, str] | None = None,
) -> None:
    index = list(choices).index(chosen) if chosen is not None and chosen in choices else None
    key = widget_key(f"{key}.{item.id}.{option}", None if index is None else chosen)

    def choose() -> None:
        if (answer := st.session_state[key]) in choices and (now := library.find(session.workspace(), item.id)):
            library.save(session.workspace(), now, options={**now.options, option: answer})

    nothing = "(number the rows)" if option == "id_column" else "(none)"
    st.selectbox(
        label,
        choices,
        index,
        format_func=lambda name: (labels or {}).get(name, name or nothing),
        key=key,
        on_change=choose,
    )


def _undo_button(item: library.Item, key: str) -> None:
    def undo() -> None:
        library.save(session.workspace(), item, options={})

    if item.options:
        st.button("Undo my choices", key=f"{key}.undo", on_click=undo)


def show_problems(problems: Sequence[Problem]) -> None:
    """The rows and files that were left out."""
    if len(problems) <= _SPELT_OUT:
        for problem in problems:
            show_warning(f"Left out {problem}")
        return
    with st.expander(f"{len(problems):,} rows or files were left out", icon=":material/warning:"):
        st.dataframe(
            [{"Where": cell(problem.where), "Why": cell(problem.message)} for problem in problems], hide_index=True
        )
