"""A list of terms as a forest, from broader to narrower."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from kpe_core.arrays import Floats, Indices
from kpe_core.documents.document import Document
from kpe_core.errors import KpeError
from kpe_core.notices import Notice, collecting, inform, warn
from kpe_core.progress import Progress, silent
from kpe_core.terms.forest import forest
from kpe_core.terms.lexicon import shipped_lexicons
from kpe_core.terms.lookup import LikelyParents, ParentSource, look_up
from kpe_core.terms.model import TermModel, shipped_model
from kpe_core.terms.shortlist import shortlist
from kpe_core.text.detection import language_of
from kpe_core.text.keys import term_key
from kpe_core.text.language import ENGLISH

MAX_TERMS = 20_000
MAX_TERM_CHARACTERS = 300
_SAMPLED_TERMS = 100


class Edge(NamedTuple):
    """`confidence` is the chance, from 0 to 1, that a thesaurus would put `child` directly under `parent`."""

    child: str
    parent: str
    confidence: float


@dataclass(frozen=True, kw_only=True)
class HierarchyRequest:
    """`root` is the broadest term, which gets no parent; it is added if the list lacks it.

    A term whose best parent is less likely than `min_confidence` stays a root; the default is the model's.
    `model` is the folder of another model than the shipped one. Without `lookup`, WordNet and MeSH are not consulted.
    """

    root: str | None = None
    min_confidence: float | None = None
    model: str | os.PathLike[str] | None = None
    lookup: bool = True

    def __post_init__(self) -> None:
        if self.root is not None and not _is_term(self.root):
            raise KpeError("The root is empty. Name the broadest term, or leave the root out.")
        if self.min_confidence is not None and not 0 <= self.min_confidence <= 1:
            raise KpeError(f"`min_confidence=` is {self.min_confidence}. Choose it from 0 to 1, such as 0.3.")


@dataclass(frozen=True, eq=False)
class Hierarchy:
    """A forest. Every array runs in the order of `terms`, and a root has the parent -1 and the confidence 0.

    `sources` says where each parent came from: "WordNet", "MeSH" or "model", and "" for a root.
    A term's point in the ball is its unit direction in `vectors` and its distance from the centre in `radii`.
    """

    terms: tuple[str, ...]
    parents: Indices = field(repr=False)
    confidences: Floats = field(repr=False)
    sources: tuple[ParentSource, ...] = field(repr=False)
    vectors: Floats = field(repr=False)
    radii: Floats = field(repr=False)
    notices: tuple[Notice, ...] = ()

    @property
    def edges(self) -> list[Edge]:
        """Each term that has a parent, with that parent."""
        links = zip(self.terms, self.parents.tolist(), self.confidences.tolist(), strict=True)
        return [Edge(term, self.terms[parent], confidence) for term, parent, confidence in links if parent >= 0]

    @property
    def roots(self) -> list[str]:
        """The terms that have no likely parent."""
        return [term for term, parent in zip(self.terms, self.parents, strict=True) if parent < 0]


def hierarchy(
    terms: Iterable[str],
    *,
    root: str | None = None,
    min_confidence: float | None = None,
    model: str | os.PathLike[str] | None = None,
    lookup: bool = True,
    progress: Progress = silent,
) -> Hierarchy:
    """Find each term's broader term among the others. The options are those of `HierarchyRequest`."""
    request = HierarchyRequest(root=root, min_confidence=min_confidence, model=model, lookup=lookup)
    return arrange(terms, request, progress)


def arrange(terms: Iterable[str], request: HierarchyRequest, progress: Progress = silent) -> Hierarchy:
    """The hierarchy of `terms`. Their order makes no difference, and repeats are dropped."""
    distinct = _distinct(terms)
    with collecting() as notices:
        language = language_of(Document(text=", ".join(sorted(distinct)[:: 1 + len(distinct) // _SAMPLED_TERMS])))
        if language is not ENGLISH:
            warn(f"The terms seem to be in {language.name}. The model of terms knows only English, so check each edge.")
        if request.root is not None and term_key(request.root.lower()) not in map(term_key, map(str.lower, distinct)):
            inform(f'The root "{request.root}" was not among the terms, and has been added.')
            distinct.append(request.root)
        result = _linked(distinct, request, progress)
    return replace(result, notices=tuple(notices))


def _linked(terms: list[str], request: HierarchyRequest, progress: Progress) -> Hierarchy:
    model = shipped_model() if request.model is None else TermModel.load(Path(request.model))
    keys = [term_key(term.lower()) for term in terms]
    # The spellings of one term are judged once. All get its parent, and the shortest gets its children.
    representatives: dict[str, int] = {}
    for number in sorted(
        range(len(terms)), key=lambda at: (keys[at], terms[at] != request.root, len(terms[at]), terms[at])
    ):
        representatives.setdefault(keys[number], number)
    row_of_key = {key: row for row, key in enumerate(representatives)}
    texts = [terms[number].lower() for number in representatives.values()]
    vectors = model.encoder.vectors(texts, progress=progress)
    root = None if request.root is None else row_of_key[term_key(request.root.lower())]
    threshold = model.min_confidence if request.min_confidence is None else request.min_confidence
    likely = LikelyParents(*likely_parents(model, texts, vectors, root), sources={})
    if request.lookup:
        likely = look_up(list(representatives), likely.candidates, likely.chances, root, shipped_lexicons())
    parents, confidences = forest(likely.candidates, likely.chances, threshold)
    sources: list[ParentSource] = [
        likely.sources.get((child, parent), "model") if parent >= 0 else ""
        for child, parent in enumerate(parents.tolist())
    ]
    points, _ = model.placement(vectors)
    rows = np.array([row_of_key[key] for key in keys], dtype=np.int64)
    return Hierarchy(
        terms=tuple(terms),
        parents=np.array([*representatives.values(), -1])[parents[rows]],
        confidences=confidences[rows],
        sources=tuple(sources[row] for row in rows),
        vectors=points.directions.double().numpy()[rows],
        radii=points.radii.double().numpy()[rows],
    )


@torch.no_grad()
def likely_parents(model: TermModel, terms: Sequence[str], vectors: Tensor, root: int | None) -> tuple[Indices, Floats]:
    """Each term's candidates and their chances, both [terms, candidates]."""
    if len(terms) < 2:
        return np.empty((len(terms), 0), dtype=np.int64), np.empty((len(terms), 0))
    listed = shortlist(terms, vectors, model.placement, root)
    return listed.parents.numpy(), model.linkers(listed).double().numpy()


def _distinct(terms: Iterable[str]) -> list[str]:
    if isinstance(terms, str | bytes | os.PathLike) or not isinstance(terms, Iterable):
        raise KpeError('Give the terms as a list, such as ["reef", "coral reef"]. For a text, use its splitlines().')
    given: dict[str, None] = {}
    for term in terms:
        if _is_term(term):
            given[term] = None
        if len(given) > MAX_TERMS:
            raise KpeError(f"There are more than the limit of {MAX_TERMS:,} terms. Split the list by subject.")
    return list(given)


def _is_term(term: object) -> bool:
    if not isinstance(term, str):
        raise KpeError(f"A term must be a str, not {type(term).__name__} ({term!r:.40}). Convert it, or leave it out.")
    if len(term) > MAX_TERM_CHARACTERS:
        raise KpeError(
            f'"{term[:40]}…" is longer than the limit of {MAX_TERM_CHARACTERS} characters for a term. '
            "Give one term a line. To find the terms of a text, use kpe extract."
        )
    return bool(term.strip())
