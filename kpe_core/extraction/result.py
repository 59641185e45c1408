"""What a person is shown of a ranking."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from html import escape
from typing import TYPE_CHECKING, Any, overload

from kpe_core.extraction.explanation import stretches
from kpe_core.rankers import methods
from kpe_core.rankers.by_language import cautions
from kpe_core.rankers.guidance import among
from kpe_core.rankers.ranking import Ranking
from kpe_core.rankers.selection import Keyphrase, Selection, choose, keyphrases
from kpe_core.text.cleaning.edits import Omission

if TYPE_CHECKING:
    from pandas import DataFrame

_NAMED = 5
_MARK = '<mark style="background:#ffe08a;color:#000;border-radius:3px" title="{}">{}</mark>'


@dataclass(frozen=True)
class SectionKeyphrases:
    """A section's `heading`, where it lies, and its `keyphrases`. All positions count in the whole text."""

    heading: str
    start: int
    end: int
    keyphrases: tuple[Keyphrase, ...]


@dataclass(frozen=True)
class Extraction(Sequence[Keyphrase]):
    """A document's keyphrases, best first, and any `warnings` about it.

    `language` is its ISO 639-1 code, `method` the one that ran, and `text` what the spans count in.
    `left_out` has the start, end and kind of each part that cleaning kept out of the ranking, such as a citation.
    `sections` has a list for each section, if that was asked for.
    `duplicate_of` is the id of an earlier document of the same batch that describes the same work.
    """

    keyphrases: tuple[Keyphrase, ...]
    warnings: tuple[str, ...] = ()
    language: str = field(default="", compare=False)
    method: str = field(default="", compare=False)
    text: str = field(default="", compare=False, repr=False)
    left_out: tuple[Omission, ...] = field(default=(), compare=False, repr=False)
    sections: tuple[SectionKeyphrases, ...] = field(default=(), repr=False)
    duplicate_of: str | None = field(default=None, compare=False)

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

    def to_json(self) -> dict[str, Any]:
        """All but the text and a vocabulary's terms, which are cheap to add again."""
        return {
            "keyphrases": _stored(self.keyphrases),
            "sections": [[part.heading, part.start, part.end, _stored(part.keyphrases)] for part in self.sections],
            **{name: getattr(self, name) for name in ("warnings", "language", "method", "left_out")},
        }

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Extraction":
        """The inverse of `to_json`."""
        return cls(
            _restored(stored["keyphrases"]),
            tuple(stored["warnings"]),
            stored["language"],
            stored["method"],
            left_out=tuple(Omission(*omission) for omission in stored["left_out"]),
            sections=tuple(
                SectionKeyphrases(heading, start, end, _restored(phrases))
                for heading, start, end, phrases in stored["sections"]
            ),
        )

    def to_frame(self) -> "DataFrame":
        """A row a keyphrase: `rank`, `text`, `score`, `confidence`, `count` and `spans`; with a vocabulary, `term`."""
        from pandas import DataFrame

        rows = [(rank, p.text, p.score, p.confidence, len(p.spans), p.spans) for rank, p in enumerate(self, 1)]
        frame = DataFrame(rows, columns=["rank", "text", "score", "confidence", "count", "spans"])
        if any(phrase.vocabulary for phrase in self):
            frame["term"] = [phrase.vocabulary and phrase.vocabulary.term for phrase in self]
        return frame.astype({"rank": int, "score": float, "confidence": float, "count": int})

    def _repr_html_(self) -> str:
        """In a notebook: the list, and the text with its keyphrases highlighted."""
        sureness = ("" if p.confidence is None else f" <small>{p.confidence:.0%}</small>" for p in self)
        listed = "".join(f"<li><bdi>{escape(p.text)}</bdi>{sure}</li>" for p, sure in zip(self, sureness, strict=True))
        shown = "".join(
            _MARK.format(escape(self[part.phrases[0]].text), escape(part.text)) if part.phrases else escape(part.text)
            for part in stretches(self.text, self)
        )
        said = "".join(f"<p><em>{escape(warning)}</em></p>" for warning in self.warnings)
        # The classes keep MathJax from reading dollar signs.
        return (
            f'<div class="tex2jax_ignore mathjax_ignore">{said}<ol>{listed}</ol>'
            f'<div dir="auto" style="white-space:pre-wrap;max-width:50em">{shown}</div></div>'
        )


def _stored(phrases: Sequence[Keyphrase]) -> list[Any]:
    return [[phrase.text, phrase.score, phrase.spans, phrase.terms, phrase.confidence] for phrase in phrases]


def _restored(stored: list[Any]) -> tuple[Keyphrase, ...]:
    return tuple(
        Keyphrase(text, score, tuple(map(tuple, spans)), terms, confidence)
        for text, score, spans, terms, confidence in stored
    )


def extraction_of(
    ranking: Ranking, selection: Selection, method: str = methods.DEFAULT, encoder: str | None = None
) -> Extraction:
    """The list that `selection` asks for. The ranking is that of `method`, on `encoder` if the user named one."""
    ranking = ranking.in_style(selection.style)
    words = ranking.candidates.words
    phrases = keyphrases(ranking, choose(ranking, selection))
    warnings = []
    if not words.text.strip():
        warnings.append("The text is empty. Give a document of a sentence or more.")
    elif not len(ranking.candidates):
        warnings.append("The text has no candidate phrase. Give a document with at least one noun.")
    elif not phrases and selection.min_confidence:
        warnings.append(f"No phrase that may be listed has a confidence of {selection.min_confidence:g}. Ask for less.")
    elif not phrases and selection.candidates is not None:
        warnings.append("None of the candidates can be listed. A candidate must occur in the text.")
    elif not phrases:
        warnings.append("No phrase has the chosen length and is not excluded. Widen the length or exclude less.")
    if selection.candidates and (unscored := among(ranking, selection.candidates)[1]):
        named = "; ".join([*unscored[:_NAMED], "…"] if len(unscored) > _NAMED else unscored)
        warnings.append(f"These candidates are in the text, but are no phrases that this method scores: {named}")
    language = words.misread or words.language
    warnings += cautions(method, language, encoder)
    model = methods.for_language(method, language)
    return Extraction(phrases, tuple(warnings), language.code, model, words.text, words.omissions)
