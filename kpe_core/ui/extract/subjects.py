"""The Subjects panel, for one text and for a batch. It is drawn last, so that nothing waits for it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from kpe_core.corpus.runner import document_key
from kpe_core.documents.document import Document
from kpe_core.documents.reading import Problem
from kpe_core.encoders import hub
from kpe_core.errors import KpeError
from kpe_core.extraction.corrections import Choice, Corrections
from kpe_core.extraction.formats import Output
from kpe_core.extraction.record import DocumentResult, ExtractionRecord, SubjectRecord
from kpe_core.extraction.request import ExtractionRequest
from kpe_core.rankers import methods
from kpe_core.storage.cache import size_of
from kpe_core.storage.digests import digest
from kpe_core.subjects.assignment import Assigner, assign_subjects, assign_to_all
from kpe_core.subjects.formats import evidence_sentence, formatted_subjects, subject_records
from kpe_core.subjects.request import SubjectRequest
from kpe_core.subjects.result import Assignment
from kpe_core.subjects.suggester import Suggester
from kpe_core.text.detection import language_of
from kpe_core.text.language import ENGLISH
from kpe_core.ui import session
from kpe_core.ui.corpus import CorpusChoice
from kpe_core.ui.extract.indexers import indexer_picker, offer_learning_from_choices
from kpe_core.ui.jobs import Job, current_job, show_job, start_job
from kpe_core.ui.messages import cell, escape, show_notices, show_warning, showing_errors
from kpe_core.ui.ranking import fetch_encoder
from kpe_core.ui.results import StoredResult, stored_results
from kpe_core.ui.widgets import download
from kpe_core.workspace import subject_choices, subjects
from kpe_core.workspace.job_queue import foreground
from kpe_core.workspace.labels import key_of

_KIND = "subjects"
_SMALLEST_GRAPH = 1_000_000  # Bytes. The cache has a few notes before it has an encoder.
_ASKED = "subjects.asked"
_CHOICES = {"accepted": ":material/check: Accept", "rejected": ":material/close: Reject"}
_SUGGESTED = "These are suggestions, and are not in the text. Confidence is the chance that an author would add one."
_ASSIGNED = "Confidence is the chance that an indexer would assign the term."
_DOWNLOADS = {
    "Subjects (CSV)": (Output("csv", bom=True), "subjects.csv"),
    "Subjects (JSON Lines)": (Output("jsonl"), "subjects.jsonl"),
    "RIS, for Zotero or EndNote": (Output("ris"), "subjects.ris"),
    "BibTeX": (Output("bibtex"), "subjects.bib"),
}
_TABLES = {
    "Your table with keyphrases and subjects (Excel)": (Output("xlsx", wide=True), "documents.xlsx"),
    "Your table with keyphrases and subjects (CSV)": (Output("csv", wide=True, bom=True), "documents.csv"),
}


def subjects_panel(document: Document, request: ExtractionRequest) -> None:
    """The subjects of one text, read in the language and with the cleaning of its keyphrases' `request`."""
    if not document.full_text.strip():
        return
    st.subheader("Subjects", anchor=False)
    with showing_errors(stop=False):
        indexer = indexer_picker()
        _show_document(request.applied_to(document), indexer)
        offer_learning_from_choices(indexer)


def batch_subjects_panel(
    corpus: CorpusChoice, results: Sequence[DocumentResult], made_with: Mapping[str, Any], opened: DocumentResult | None
) -> None:
    """The subjects of a batch's documents, once they are asked for, and those of the one that is `opened`.

    `made_with` are the arguments of the batch's job.
    """
    st.subheader("Subjects", anchor=False)
    with showing_errors(stop=False):
        indexer = indexer_picker()
        with st.container():
            if opened and (document := opened[0]).full_text.strip():
                st.markdown(f"**{escape(document.title or document.id)}**")
                language = opened[1].get("language", "")
                _show_document(replace(document, language=language, keep_all=made_with["keep_all"]), indexer)
        offer_learning_from_choices(indexer)
        options = {"language": made_with.get("language", ""), "keep_all": made_with["keep_all"]}
        _show_batch({"corpus": corpus.reference, "indexer": indexer and indexer.id, **options}, results, indexer)


def _show_document(document: Document, indexer: StoredResult | None) -> None:
    if not _may_start(document, indexer):
        return
    with st.spinner("Finding subjects"):
        assigner = subjects.assigner_of(indexer)
        assignment = _assignment(indexer.id if indexer else None, document_key(document), assigner, document)
    show_notices(assignment.notices)
    workspace, records = session.workspace(), subject_records(assignment)
    corrections = subject_choices.choices_of(workspace, indexer).get(key_of(document), Corrections())
    choose = partial(
        subject_choices.choose, workspace, indexer, document, shown=[subject.term for subject in assignment]
    )
    standing = subject_choices.with_choices(records, corrections)
    place = f"{indexer and indexer.id}.{key_of(document)}"
    for subject in [*records, *(subject for subject in standing if subject["status"] == "added")]:
        _show_subject(subject, corrections.of(subject["term"]), choose, place)
    if records:
        st.caption(_SUGGESTED if assignment.suggested else _ASSIGNED)
    elif indexer or not assignment.notices:
        st.caption("No term is likely enough." if indexer else "No common keyword is likely enough to suggest.")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if indexer:
            st.text_input("Add a subject", key="subjects.add", on_change=_add, args=(assigner, indexer, choose))
        if standing:
            record = ExtractionRecord(id=document.id or "pasted", keyphrases=[], subjects=standing, warnings=[])
            _offer_downloads([(replace(document, id=record["id"]), record)], _DOWNLOADS, "one")
    if refusal := st.session_state.pop("subjects.refusal", None):
        show_warning(refusal)


def _may_start(document: Document, indexer: StoredResult | None) -> bool:
    """Whether the models are here and nobody waits. A user who has needed no model so far is asked first too."""
    language = language_of(document)
    if not indexer and language is not ENGLISH:
        return True  # It gets a notice, and needs no model.
    needed: list[tuple[str, str | None]] = [(hub.MINILM, None)]
    if indexer and hub.locate(hub.MINILM):
        with st.spinner("Opening the indexer"):
            assigner = subjects.assigner_of(indexer)
        assert not isinstance(assigner, Suggester)
        needed.append((assigner.encoder_for(language), None))
        needed += filter(None, [methods.encoder_of(methods.for_language(methods.DEFAULT, language))])
    missing = {name: revision for name, revision in needed if not hub.locate(name, revision)}
    asked: set[str] = st.session_state.setdefault(_ASKED, set())
    if not missing.keys() <= asked:
        megabytes = sum(hub.MEGABYTES.get(name, 0) for name in missing)
        label = f"Download {megabytes} MB, and find subjects"
        st.button(label, key="subjects.download", on_click=asked.update, args=(list(missing),))
        return False
    for name, revision in missing.items():
        fetch_encoder(name, revision)
    is_first_model = not indexer and not missing and size_of("encoders") < _SMALLEST_GRAPH
    if (foreground.crowded or is_first_model) and key_of(document) not in asked:
        hint = "A model is prepared once, which can take a minute." if is_first_model else "Others are waiting."
        st.button("Find subjects", key="subjects.find", help=hint, on_click=asked.add, args=(key_of(document),))
        return False
    return True


@st.cache_resource(max_entries=64, show_spinner=False)
def _assignment(indexer: str | None, text: str, _assigner: Assigner, _document: Document) -> Assignment:
    return assign_subjects(_assigner, SubjectRequest(), replace(_document, warnings=()))  # The list shows those.


def _show_subject(
    subject: SubjectRecord, choice: Choice | None, choose: Callable[[str, Choice | None], None], place: str
) -> None:
    term, confidence = subject["term"], subject["confidence"]
    key = f"subjects.choice.{digest([place, term, choice])[:12]}"
    name = f"~~{escape(term)}~~" if choice == "rejected" else f"**{escape(term)}**"
    sureness = "added by you" if confidence is None else f"{confidence:.0%}"
    with st.container(gap=None):
        with st.container(horizontal=True, wrap=False, vertical_alignment="center"):
            st.markdown(f"{name} · {sureness}", width="stretch")
            st.segmented_control(
                f"Your choice for {escape(term)}",
                _CHOICES,
                default=choice,
                format_func=_CHOICES.__getitem__,
                key=key,
                on_change=lambda: choose(term, st.session_state[key]),
                label_visibility="collapsed",
                wrap=False,
            )
        if subject["evidence"]:
            st.caption(escape(evidence_sentence(subject)))


def _add(assigner: Any, indexer: StoredResult, choose: Callable[[str, Choice | None], None]) -> None:
    """A vocabulary takes only its own terms. An indexer that has none but its examples' labels takes any."""
    typed, st.session_state["subjects.add"] = st.session_state["subjects.add"].strip(), ""
    if not typed:
        return
    concept = assigner.vocabulary.concept_named(typed)
    try:
        if concept is None and indexer.value["has_vocabulary"]:
            raise KpeError(f'"{typed[:80]}" names no single term of this vocabulary. Type a term, or a synonym of one.')
        choose(typed if concept is None else assigner.vocabulary.index.terms[concept], "accepted")
    except KpeError as refusal:
        st.session_state["subjects.refusal"] = str(refusal)


def _show_batch(arguments: dict[str, Any], results: Sequence[DocumentResult], indexer: StoredResult | None) -> None:
    def is_wanted(stored: StoredResult) -> bool:
        keys = (CorpusChoice.of(stored.workspace, given["corpus"]).key for given in (stored.arguments, arguments))
        return len(set(keys)) == 1 and {**stored.arguments, "corpus": None} == {**arguments, "corpus": None}

    run = next(filter(is_wanted, stored_results(_KIND)), None)
    job = current_job(_KIND)
    if not run and not (job and job.active):
        label = f"{'Assign' if indexer else 'Suggest'} subjects for all {len(results):,} documents"
        if st.button(label, key="subjects.batch", help="Any model that it needs and that is missing is downloaded."):
            job = start_job(_KIND, f"Subjects for {arguments['corpus']['name']}", _assign, arguments)
    with st.container():
        if job:
            show_job(job)
    if not run:
        return
    show_notices(run.notices)
    choices = subject_choices.choices_of(run.workspace, indexer)
    indexed: list[DocumentResult] = []
    for document, record in results:
        corrections = choices.get(key_of(document)) if choices else None
        indexed.append(
            (document, record | {"subjects": subject_choices.with_choices(run.value.get(document.id, []), corrections)})
        )
    heading = "Assigned subjects" if indexer else "Suggested subjects"
    columns = {
        "Document": [cell(document.id) for document, _ in indexed],
        "Title": [cell(document.title) for document, _ in indexed],
        heading: [cell("; ".join(subject["term"] for subject in record["subjects"])) for _, record in indexed],
    }
    st.dataframe({name: cells for name, cells in columns.items() if name != "Title" or any(cells)}, hide_index=True)
    with st.container(horizontal=True, vertical_alignment="center"):
        _offer_downloads(indexed, _TABLES | _DOWNLOADS, "batch")
        st.caption("Tick a row of the keyphrases' table to accept and reject its subjects.", text_alignment="right")


def _assign(job: Job, corpus: dict[str, Any], indexer: str | None, language: str, keep_all: bool) -> None:
    documents = CorpusChoice.of(job.workspace, corpus).reading(every_row=True).documents
    fetch_encoder(hub.MINILM, job=job)
    assigner = subjects.assigner_of(subjects.indexer_called(job.workspace, indexer))
    outcomes = assign_to_all(assigner, SubjectRequest(language=language, keep_all=keep_all), documents, job.report)
    job.keep({outcome[0].id: subject_records(outcome[1]) for outcome in outcomes if not isinstance(outcome, Problem)})


def _offer_downloads(results: Sequence[DocumentResult], files: dict[str, tuple[Output, str]], key: str) -> None:
    def content(output: Output) -> bytes:
        return b"".join(formatted_subjects(results, output))

    with st.popover("Download subjects", icon=":material/download:", key=f"subjects.downloads.{key}"):
        for label, (output, name) in files.items():
            download(label, partial(content, output), name, key=f"subjects.{key}.{name}")
