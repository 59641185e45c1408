"""The public way from a text to its keyphrases."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sized
from contextlib import nullcontext
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from kpe_core.documents.document import Document, is_missing
from kpe_core.documents.reading import Item, Problem
from kpe_core.errors import KpeError
from kpe_core.extraction.batch import extract_document, extract_documents
from kpe_core.extraction.request import ExtractionRequest
from kpe_core.extraction.result import Extraction
from kpe_core.progress import progress_bar, silent
from kpe_core.rankers.methods import DEFAULT, resolved
from kpe_core.rankers.ranking import Style
from kpe_core.rankers.selection import Selection

if TYPE_CHECKING:
    from kpe_core.terms.vocabulary.vocabulary import Vocabulary


class Extractor:
    """Extracts keyphrases with one method. Threads may share it. A pickled one loads its model on first use.

    `method` is a method's name or a checkpoint's folder; by default, the HyperMatch model for each text's language.
    `encoder`, a Hugging Face name or a folder, is for the methods that take one. `layers` weights JointGL's layers.
    `device` is ``cpu``, ``cuda`` or ``mps``, and `precision` ``auto``, ``float32`` or ``int8``. `vocabulary` is the
    file of a controlled vocabulary, whose terms the keyphrases then get. `language` overrides the detection.
    """

    def __init__(
        self,
        method: str | os.PathLike[str] | None = None,
        *,
        encoder: str | None = None,
        layers: Mapping[int, float] | None = None,
        device: str | None = None,
        precision: str | None = None,
        vocabulary: str | os.PathLike[str] | None = None,
        language: str | None = None,
    ) -> None:
        if not isinstance(vocabulary, str | os.PathLike | None):
            raise KpeError("The vocabulary must be a file's path. Write the terms to a file, a term a line.")
        self._request = ExtractionRequest(
            method=DEFAULT if method is None else resolved(method),
            encoder=encoder,
            layers=None if layers is None else dict(layers),
            device=device,
            precision=precision,
            language=language or "",
        )
        self._vocabulary_file = None if vocabulary is None else os.path.abspath(vocabulary)  # noqa: PTH100
        _ = self._vocabulary, self._request.ranker()  # A wrong setting is refused here, and not at the first text.

    def __getstate__(self) -> dict[str, Any]:
        return {name: vars(self)[name] for name in ("_request", "_vocabulary_file")}

    @cached_property
    def _vocabulary(self) -> "Vocabulary | None":
        if self._vocabulary_file is None:
            return None
        from kpe_core.terms.vocabulary.vocabulary import load_vocabulary

        return load_vocabulary(self._vocabulary_file)

    def extract(
        self,
        text: str,
        top: int = 10,
        *,
        title: str | None = "",
        min_words: int = 1,
        max_words: int | None = None,
        diversity: float = 0.0,
        exclude: Iterable[str] = (),
        min_confidence: float = 0.0,
        keep_all: bool = False,
        candidates: Iterable[str] | None = None,
        seeds: Iterable[str] = (),
        language: str | None = None,
        style: Style = Selection.style,
        by_section: bool = False,
    ) -> Extraction:
        """The `top` keyphrases of `text`, or all there are. With a title, spans count in ``title + "\\n\\n" + text``.

        `diversity`, from 0 to 1, trades rank for variety. A phrase that contains one of `exclude` is left out,
        and so is one below `min_confidence`. With `keep_all`, markup, citations and the like are ranked too.
        With `candidates`, only those are ranked. `seeds` pull the list towards their subject.
        `style` is ``keywords``, as an author would choose them, or ``terms``, which are whole and specific.
        With `by_section`, the result's `sections` have a list each.
        """
        if not isinstance(text, str):
            raise KpeError(f"The text must be one str, not {type(text).__name__}. For several, call extract_many.")
        if not isinstance(title, str) and not is_missing(title):
            raise KpeError(f"The title must be a str, not {type(title).__name__}. Convert it, or leave it out.")
        selection = _selection(top, min_words, max_words, diversity, exclude, min_confidence, candidates, seeds)
        document = Document(text=text, title=title if isinstance(title, str) else "")
        request = self._asking(replace(selection, style=style), keep_all, language, by_section)
        return extract_document(request, document, vocabulary=self._vocabulary)

    def extract_many(
        self,
        texts: Iterable[str | Document | None],
        top: int = 10,
        *,
        min_words: int = 1,
        max_words: int | None = None,
        diversity: float = 0.0,
        exclude: Iterable[str] = (),
        min_confidence: float = 0.0,
        keep_all: bool = False,
        candidates: Iterable[str] | None = None,
        seeds: Iterable[str] = (),
        language: str | None = None,
        style: Style = Selection.style,
        by_section: bool = False,
        progress: bool | None = None,
    ) -> Iterator[Extraction]:
        """What `extract` gives for each of `texts`, or of the documents of `read`: lazily, in order, on all cores.

        An empty cell, or a text that the method refuses, gets no phrases and a warning, so that rows stay aligned.
        A bar shows the `progress`; by default only in a terminal or a notebook, and if the work takes a while.
        """
        if isinstance(texts, str | bytes | Mapping) or hasattr(texts, "columns") or not isinstance(texts, Iterable):
            raise KpeError(f"extract_many takes texts, such as a list or one column, and not a {type(texts).__name__}.")
        selection = _selection(top, min_words, max_words, diversity, exclude, min_confidence, candidates, seeds)
        request = self._asking(replace(selection, style=style), keep_all, language, by_section)
        total = len(texts) if isinstance(texts, Sized) else 0
        items = (as_document(text, number) for number, text in enumerate(texts, 1))

        def extractions() -> Iterator[Extraction]:
            with nullcontext(silent) if progress is False else progress_bar(always=bool(progress)) as show:
                for done, outcome in enumerate(extract_documents(request, items, vocabulary=self._vocabulary), 1):
                    show(done, total, "")
                    yield Extraction((), (outcome.message,)) if isinstance(outcome, Problem) else outcome[1]

        return extractions()

    def _asking(
        self, selection: Selection, keep_all: bool, language: str | None, by_section: bool
    ) -> ExtractionRequest:
        language = self._request.language if language in (None, "", "auto") else str(language)
        return replace(self._request, selection=selection, keep_all=keep_all, language=language, by_section=by_section)


def as_document(text: object, number: int) -> Item:
    """The item `number` of the texts that a program gave."""
    if isinstance(text, Document):
        return text
    if not isinstance(text, str) and not is_missing(text):
        raise KpeError(f"Item {number} is a {type(text).__name__}. Give texts, or the documents of read().")
    try:
        return Document(text=text if isinstance(text, str) else "")
    except KpeError as refusal:
        return Problem(f"item {number}", str(refusal))


def _selection(
    top: int,
    min_words: int,
    max_words: int | None,
    diversity: float,
    exclude: Iterable[str],
    min_confidence: float,
    candidates: Iterable[str] | None,
    seeds: Iterable[str],
) -> Selection:
    return Selection(
        top=top,
        min_words=min_words,
        max_words=max_words,
        diversity=diversity,
        exclude=_phrases(exclude, "exclude"),
        min_confidence=min_confidence,
        candidates=None if candidates is None else _phrases(candidates, "candidates"),
        seeds=_phrases(seeds, "seeds"),
    )


def _phrases(given: Iterable[str] | None, name: str) -> tuple[str, ...]:
    phrases = (given,) if isinstance(given, str) else () if given is None else tuple(given)
    if odd := [phrase for phrase in phrases if not isinstance(phrase, str) and not is_missing(phrase)]:
        raise KpeError(f"Each of {name} must be a str, not {type(odd[0]).__name__}. Give one flat list of phrases.")
    return tuple(phrase for phrase in phrases if isinstance(phrase, str) and phrase.strip())
