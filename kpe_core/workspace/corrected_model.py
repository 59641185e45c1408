"""A model whose second stage has learned from the corrections in a workspace."""

from dataclasses import replace
from pathlib import Path

from kpe_core.extraction.request import ExtractionRequest
from kpe_core.rankers.hypermatch.checkpoint import Checkpoint
from kpe_core.rankers.methods import trained_models
from kpe_core.rankers.selection import Selection, choose, spellings
from kpe_core.text.words import words_of
from kpe_core.training import own_models
from kpe_core.training.corrections import CorrectedDocument, CorrectionReport, learn_corrections
from kpe_core.workspace import labels
from kpe_core.workspace.store import Workspace


def model_with_corrections(workspace: Workspace, request: ExtractionRequest) -> tuple[str, CorrectionReport]:
    """The new model, as a method, and how much it helps. A model that was made in this way is brought up to date."""
    ranker, style = request.ranker(), request.selection.style
    documents = []
    for document, corrections in labels.corrected(workspace):
        ranking = ranker.rank(words_of(document))
        if not corrections.shown:  # An earlier release did not store the list, which was the usual one.
            corrections = replace(corrections, shown=tuple(spellings(ranking, choose(ranking, Selection()))))
        kept = tuple(phrase for phrase in corrections.shown if corrections.of(phrase) != "rejected")
        documents.append(
            CorrectedDocument(ranking, kept, tuple(corrections.added_to(list(kept))), corrections.rejected)
        )
    folder = Path(request.method)
    if request.method not in trained_models() or "corrections" not in Checkpoint.load(folder).record:
        folder = own_models.new_folder(own_models.free_name("corrections"))
    return str(folder), learn_corrections(request.method, documents, folder, style)
