"""The public way from a text to its keyphrases."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, overload

from kpe_core.documents.document import Document
from kpe_core.rankers.methods import DEFAULT, load_ranker
from kpe_core.rankers.ranking import Ranking
from kpe_core.rankers.selection import Keyphrase, Selection, choose, keyphrases
from kpe_core.runtime.errors import KpeError
from kpe_core.text.words import words_of

if TYPE_CHECKING:
    from kpe_core.terms.vocabulary.vocabulary import Vocabulary


@dataclass(frozen=True)
class Extraction(Sequence[Keyphrase]):
    """A document's keyphrases, best first, and any `warnings` about it."""

    keyphrases: tuple[Keyphrase, ...]
    warnings: tuple[str, ...] = ()

    @overload
    def __getitem__(self, index: int) -> Keyphrase: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Keyphrase]: ...
    def __getitem__(self, index: int | slice) -> Keyphrase | Sequence[Keyphrase]:
        return self.keyphrases[index]

    def __iter__(self) -> Iterator[Keyphrase]:
        return iter(self.keyphrases)

    def __len__(self) -> int:
        return len(self.keyphrases)


def extraction_of(ranking: Ranking, selection: Selection) -> Extraction:
    """What a person is shown of a ranking."""
    words = ranking.candidates.words
    phrases = keyphrases(ranking, choose(ranking, selection))
    warnings = []
    if not words.text.strip():
        warnings.append("The text is empty. Give a document of a sentence or more.")
    elif not len(ranking.candidates):
        warnings.append("The text has no candidate phrase. Give a document with at least one noun.")
    elif not phrases and selection.min_confidence:
        warnings.append(f"No phrase that may be listed has a confidence of {selection.min_confidence:g}. Ask for less.")
    elif not phrases:
        warnings.append("No phrase has the chosen length and is not excluded. Widen the length or exclude less.")
    if False:
        warnings.append("The text does not look like English. The models are English, so expect poor phrases.")
    return Extraction(phrases, tuple(warnings))


def with_vocabulary(extraction: Extraction, vocabulary: "Vocabulary") -> Extraction:
    """The same keyphrases, each with its term."""
    return replace(extraction, keyphrases=tuple(replace(p, vocabulary=vocabulary.match(p.text)) for p in extraction))


class Extractor:
    """Extracts keyphrases with one method. Threads may share it.

    `method` is a method's name or a checkpoint's folder. For ``jointgl``, `encoder` is a Hugging Face name or a
    folder, and `layers` maps layers to their weights. `device` is ``cpu``, ``cuda`` or ``mps``; by default the best.
    `vocabulary` is the file of a controlled vocabulary, whose terms the keyphrases then get.
    """

    def __init__(
        self,
        method: str | os.PathLike[str] = DEFAULT,
        *,
        encoder: str | None = None,
        layers: Mapping[int, float] | None = None,
        device: str | None = None,
        vocabulary: str | os.PathLike[str] | None = None,
    ) -> None:
        self._vocabulary = None
        if vocabulary is not None:
            from kpe_core.terms.vocabulary.vocabulary import load_vocabulary

            if not isinstance(vocabulary, str | os.PathLike):
                raise KpeError("The vocabulary must be a file's path. Write the terms to a file, a term a line.")
            self._vocabulary = load_vocabulary(vocabulary)
        self._ranker = load_ranker(os.fspath(method), encoder=encoder, layers=layers, device=device)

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
    ) -> Extraction:
        """The `top` keyphrases of `text`, or all there are. With a title, spans count in ``title + "\\n\\n" + text``.

        `diversity`, from 0 to 1, trades rank for variety. A phrase that contains one of `exclude` is left out,
        and so is one below `min_confidence`. With `keep_all`, markup, citations and the like are ranked too.
        """
        if not isinstance(text, str):
            raise KpeError(f"The text must be one str, not {type(text).__name__}. Call extract once a document.")
        if not isinstance(title, str) and str(title) in ("None", "nan", "<NA>"):  # As pandas gives an empty cell.
            title = ""
        elif not isinstance(title, str):
            raise KpeError(f"The title must be a str, not {type(title).__name__}. Convert it, or leave it out.")
        excluded = (exclude,) if isinstance(exclude, str) else tuple(exclude)
        selection = Selection(
            top=top,
            min_words=min_words,
            max_words=max_words,
            diversity=diversity,
            exclude=excluded,
            min_confidence=min_confidence,
        )
        document = Document(text=text, title=title, keep_all=keep_all)
        extraction = extraction_of(self._ranker.rank(words_of(document)), selection)
        return with_vocabulary(extraction, self._vocabulary) if self._vocabulary else extraction
