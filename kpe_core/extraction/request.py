"""What an extraction is asked to do. All its defaults and checks are here, for the command, the library and the app."""

import os
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from kpe_core.documents.document import Document
from kpe_core.documents.duplicates.decisions import NO_DECISIONS, DuplicateDecisions
from kpe_core.encoders.devices import pick_device
from kpe_core.errors import KpeError
from kpe_core.rankers import methods
from kpe_core.rankers.ranking import NO_TERMS_STYLE, Ranker
from kpe_core.rankers.selection import NO_CONFIDENCE, Selection
from kpe_core.storage.digests import digest
from kpe_core.text.languages import code_of


@dataclass(frozen=True, kw_only=True)
class ExtractionRequest:
    """A method with its options, and the list to make from its ranking. It can be sent to another process.

    `language` overrides the detection, and with `keep_all` nothing is cleaned out of a text.
    With `by_section`, each section of a document gets a list too.
    Copies of one work are marked, by the user's `decisions` too, unless `keep_duplicates` is set.
    """

    method: str = methods.DEFAULT
    encoder: str | None = None
    layers: Mapping[int, float] | None = None
    device: str | None = None
    precision: str | None = None
    selection: Selection = field(default_factory=Selection)
    language: str = ""
    keep_all: bool = False
    by_section: bool = False
    keep_duplicates: bool = False
    decisions: DuplicateDecisions = NO_DECISIONS

    def __post_init__(self) -> None:
        object.__setattr__(self, "method", methods.resolved(self.method))
        if self.selection.style not in methods.styles_of(self.method):
            raise KpeError(NO_TERMS_STYLE)
        if self.selection.min_confidence and not methods.has_confidence(self.method):
            raise KpeError(NO_CONFIDENCE)
        object.__setattr__(self, "language", "" if self.language in ("", "auto") else code_of(self.language))
        # A folder is kept in full, for a process that has another working directory.
        if self.encoder and os.path.isdir(self.encoder):  # noqa: PTH112 (Path.is_dir raises on a very long name.)
            object.__setattr__(self, "encoder", str(Path(self.encoder).resolve()))

    @property
    def on_threads(self) -> bool:
        """HyperMatch's work on the CPU is mostly outside Python's lock, so there each core gets a document."""
        return methods.is_hypermatch(self.method) and pick_device(self.device) == "cpu"

    @property
    def on_processes(self) -> bool:
        """With a shallow encoder, half of the work holds that lock, so each core gets a process."""
        return self.on_threads and methods.is_shallow(self.method)

    def ranker(self) -> Ranker:
        """The one loaded copy of the method."""
        return methods.load_ranker(
            self.method, encoder=self.encoder, layers=self.layers, device=self.device, precision=self.precision
        )

    def applied_to(self, document: Document) -> Document:
        """`document`, to be read in the language and with the cleaning that are asked for."""
        if not (self.language or self.keep_all):
            return document
        return replace(
            document, language=self.language or document.language, keep_all=self.keep_all or document.keep_all
        )

    def recipe(self) -> str:
        """Changes whenever a document's keyphrases would. Stored results are kept under it."""
        method = methods.fingerprint(self.method, self.encoder, self.precision, self.device)
        return digest([method, self.layers and dict(self.layers), asdict(self.selection), self.by_section])
