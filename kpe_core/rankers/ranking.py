"""What every method returns: a score for each occurrence of each candidate."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, Protocol, Self, TypeVar, get_args

import numpy as np
from numpy.typing import NDArray

from kpe_core.arrays import Floats, Indices, first_places
from kpe_core.errors import KpeError
from kpe_core.text.candidates import Candidates
from kpe_core.text.language import ENGLISH
from kpe_core.text.words import Words

# Each rule adds to the one before it. A list has every phrase; or none that only occurs inside better ones; or none
# that is a better one in other letters or abbreviated; or none that repeats a better one with a word more or less.
Listing = Literal["all", "no parts", "no variants", "no repeats"]
# What an author would choose; or whole, specific terms, as an indexer or a reader lists them.
Style = Literal["keywords", "terms"]
STYLES: tuple[Style, ...] = get_args(Style)
NO_TERMS_STYLE = (
    'This method has no second stage for `style="terms"`. Choose the method hypermatch or hypermatch-small, '
    "or leave the style out."
)


@dataclass(frozen=True, eq=False, kw_only=True)
class Ranking:
    """`scores` and each of the named `terms` that make them up have one entry an occurrence.

    `vectors` gives some occurrences' embeddings, by which diversity judges likeness. `lists_repeats` marks a method
    whose published output lists a phrase once for each occurrence, which the ``jointgl`` protocol rewards.
    `fragments` marks the phrases that are scored but never listed, and `listing` says which others are passed over.
    `confidence` gives some occurrences' calibrated chance of being chosen. A method with a second stage has
    `restyle`, which ranks the same candidates in another `style`.
    """

    candidates: Candidates
    scores: Floats
    terms: Mapping[str, Floats] = field(default_factory=dict)
    vectors: Callable[[Indices], Floats] | None = None
    lists_repeats: bool = False
    fragments: NDArray[np.bool_] | None = None
    listing: Listing = "no parts"
    confidence: Callable[[Indices], Floats] | None = None
    style: Style = "keywords"
    restyle: Callable[[Style], Any] | None = None

    def in_style(self, style: Style) -> Self:
        """The same candidates, ranked in `style`. Nothing is encoded again."""
        if style == self.style:
            return self
        language = self.candidates.words.language
        if self.restyle is None and language is not ENGLISH:
            raise KpeError(f'`style="terms"` is for English, and this text is in {language.name}. Leave the style out.')
        if self.restyle is None:
            raise KpeError(NO_TERMS_STYLE)
        if style not in self._other_styles:
            self._other_styles[style] = self.restyle(style)
        return self._other_styles[style]

    @cached_property
    def _other_styles(self) -> dict[Style, Self]:
        return {}

    @cached_property
    def order(self) -> Indices:
        """All occurrences, best first; ties keep their reading order."""
        return np.argsort(-self.scores, kind="stable")

    @cached_property
    def best(self) -> Indices:
        """Each phrase's best occurrence, best first."""
        return self.order[np.sort(first_places(self.candidates.phrases[self.order]))]


Ranked = TypeVar("Ranked", bound=Ranking)


class Ranker(Protocol):
    """A method. One object serves many threads at once."""

    def rank(self, words: Words, *, first_window: bool = False) -> Ranking:
        """Score the candidates of one document, or with `first_window` only of as much as one encoder pass reads."""
