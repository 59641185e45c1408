"""A list of terms as a forest, from broader to narrower."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from kpe_core.arrays import Floats, Indices
from kpe_core.errors import KpeError
from kpe_core.progress import Progress, silent
from kpe_core.terms.forest import forest
from kpe_core.terms.keys import term_key
from kpe_core.terms.model import TermModel, shipped_model
from kpe_core.terms.shortlist import shortlist

MAX_TERMS = 20_000
MAX_TERM_CHARACTERS = 300


class Edge(NamedTuple):
    """`confidence` is the chance, from 0 to 1, that a thesaurus would put `child` directly under `parent`."""

    child: str
    parent: str
    confidence: float


@dataclass(frozen=True, eq=False)
class Hierarchy:
    """A forest. Every array runs in the order of `terms`, and a root has the parent -1 and the confidence 0.

    A term's point in the ball is its unit direction in `vectors` and its distance from the centre in `radii`.
    """

    terms: tuple[str, ...]
    parents: Indices = field(repr=False)
    confidences: Floats = field(repr=False)
    vectors: Floats = field(repr=False)
    radii: Floats = field(repr=False)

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
    progress: Progress = silent,
) -> Hierarchy:
    """Find each term's broader term among the others. Their order makes no difference, and repeats are dropped.

    `root` is the broadest term, which gets no parent; it is added if it is not among them. A term whose best parent is
    less likely than `min_confidence` stays a root. `model` is the folder of another model than the shipped one.
    """
    given = _checked(terms, root)
    if min_confidence is not None and not 0 <= min_confidence <= 1:
        raise KpeError(f"The least confidence is {min_confidence}. Choose it from 0 to 1, such as 0.3.")
    loaded = shipped_model() if model is None else TermModel.load(Path(model))
    keys = [term_key(term.lower()) for term in given]
    if root is not None and term_key(root.lower()) not in keys:
        given, keys = [*given, root], [*keys, term_key(root.lower())]
    # The spellings of one term are judged once. All get its parent, and one of them gets its children.
    standing: dict[str, int] = {}
    for number in sorted(range(len(given)), key=lambda number: (keys[number], given[number] != root, given[number])):
        standing.setdefault(keys[number], number)
    places = {key: place for place, key in enumerate(standing)}
    texts = [given[number].lower() for number in standing.values()]
    vectors = loaded.encoder.vectors(texts, progress=progress)
    candidates, chances = likely_parents(
        loaded, texts, vectors, None if root is None else places[term_key(root.lower())]
    )
    parents, confidences = forest(
        candidates, chances, loaded.min_confidence if min_confidence is None else min_confidence
    )
    points, _ = loaded.placement(vectors)
    own = np.array([places[key] for key in keys], dtype=np.int64)
    return Hierarchy(
        terms=tuple(given),
        parents=np.array([*standing.values(), -1])[parents[own]],
        confidences=confidences[own],
        vectors=points.directions.double().numpy()[own],
        radii=points.radii.double().numpy()[own],
    )


@torch.no_grad()
def likely_parents(model: TermModel, terms: Sequence[str], vectors: Tensor, root: int | None) -> tuple[Indices, Floats]:
    """Each term's candidates and their chances, both [terms, candidates]."""
    if len(terms) < 2:
        return np.empty((len(terms), 0), dtype=np.int64), np.empty((len(terms), 0))
    listed = shortlist(terms, vectors, model.placement, root)
    return listed.parents.numpy(), model.linkers(listed).double().numpy()


def _checked(terms: Iterable[str], root: str | None) -> list[str]:
    if isinstance(terms, str | bytes | os.PathLike) or not isinstance(terms, Iterable):
        raise KpeError('Give the terms as a list, such as ["reef", "coral reef"]. For a text, use its splitlines().')
    given: dict[str, None] = {}
    for term in terms:
        if _is_term(term):
            given[term] = None
        if len(given) > MAX_TERMS:
            raise KpeError(f"There are more than the limit of {MAX_TERMS:,} terms. Split the list by subject.")
    if root is not None and not _is_term(root):
        raise KpeError("The root is empty. Name the broadest term, or leave the root out.")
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
