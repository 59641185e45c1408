"""What is commoner in some documents than in the rest: in recent years, or in one group of a column."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from kpe_core.arrays import Floats, Indices
from kpe_core.documents.document import Document

FEWEST_TESTED = 5  # Documents of a theme or a phrase.
_LEVEL = 0.05
_Z = 1.959964
_MOST_TELLING = 12
_RECENT_SHARE = 1 / 3
SMALLEST_GROUP = 3
_MOST_GROUPS = 40  # Of a column.
_LONGEST_VALUE = 150
_QUOTED_LIST = re.compile(r"""\[['"](.*)['"]\]""")
_CONTACT = re.compile(r"[^\s@]@[^\s@]+\.\w|(?:\d[ ()./-]{0,2}){9}")


@dataclass(frozen=True)
class Contrast:
    """The shares `inside` and `outside` that have something, and Newcombe's 95% interval of their difference.

    `p` is that of Fisher's exact test, two-sided, times the number of things tested (Bonferroni).
    """

    inside: float
    outside: float
    low: float
    high: float
    p: float

    @property
    def direction(self) -> int:
        """1 or -1 for more or less than chance explains, and otherwise 0."""
        return int(np.sign(self.inside - self.outside)) if self.p < _LEVEL else 0


@dataclass(frozen=True)
class Trends:
    """The documents dated `since` a year against the earlier ones, for the themes and phrases that are tested."""

    since: int
    themes: dict[int, Contrast]
    phrases: dict[int, Contrast]


@dataclass(frozen=True, eq=False)
class Group:
    """The documents with one `value` in a `column`, and what they have more often than chance explains.

    They are compared with the `others` that have a value there, so a blank cell is on neither side.
    """

    column: str
    value: str
    members: Indices
    others: int
    themes: dict[int, Contrast]
    phrases: dict[int, Contrast]


def trends_of(
    documents: Sequence[Document], themes: sparse.csr_array, mentions: sparse.csr_array, are_key: NDArray[np.bool_]
) -> Trends | None:
    """Each matrix has a row a document. Key phrases are corrected for their own number, and the others for all."""
    if not (recent := recent_years(documents)):
        return None
    since, later, earlier = recent
    phrases = contrasts(mentions, later, earlier) | _of_some(mentions, np.flatnonzero(are_key), later, earlier)
    return Trends(since, contrasts(themes, later, earlier), phrases)


def groups_of(
    documents: Sequence[Document], themes: sparse.csr_array, mentions: sparse.csr_array, are_key: NDArray[np.bool_]
) -> list[Group]:
    """Each group of each column, with the themes and the key phrases that set it apart."""
    key_phrases = np.flatnonzero(are_key)
    described = []
    for column, known, groups in columns_of(documents):
        for value, members in groups.items():
            rest = np.setdiff1d(np.flatnonzero(known), members)
            of_themes = contrasts(themes, members, rest, tests=len(groups))
            of_phrases = _of_some(mentions, key_phrases, members, rest, tests=len(groups))
            described.append(Group(column, value, members, len(rest), _telling(of_themes), _telling(of_phrases)))
    return described


def _of_some(
    having: sparse.csr_array, columns: Indices, inside: Indices, outside: Indices, tests: int = 1
) -> dict[int, Contrast]:
    tested = contrasts(having[:, columns], inside, outside, tests=tests)
    return {int(columns[place]): contrast for place, contrast in tested.items()}


def _telling(tested: dict[int, Contrast]) -> dict[int, Contrast]:
    more = [item for item in tested.items() if item[1].direction > 0]
    return dict(sorted(more, key=lambda item: -item[1].low)[:_MOST_TELLING])


def contrasts(having: sparse.csr_array, inside: Indices, outside: Indices, *, tests: int = 1) -> dict[int, Contrast]:
    """For each column of `having`, [documents, things], that is common enough. It is one of `tests` such calls."""
    from scipy.stats import hypergeom

    ours, theirs = having[inside].sum(axis=0), having[outside].sum(axis=0)
    tested = np.flatnonzero(ours + theirs >= FEWEST_TESTED)
    ours, theirs, n, m = ours[tested], theirs[tested], len(inside), len(outside)
    pairs, back = np.unique(np.stack([ours, ours + theirs]), axis=1, return_inverse=True)  # Most counts recur.
    tails = np.minimum(hypergeom.cdf(pairs[0], n + m, pairs[1], n), hypergeom.sf(pairs[0] - 1, n + m, pairs[1], n))
    p = (2 * tails[back] * len(tested) * tests).clip(max=1)
    (first, under, over), (second, below, above) = _wilson(ours, n), _wilson(theirs, m)
    low, high = first - second - np.hypot(under, above), first - second + np.hypot(over, below)
    rows = np.stack([first, second, low, high, p], axis=1).tolist()
    return {thing: Contrast(*row) for thing, row in zip(tested.tolist(), rows, strict=True)}


def _wilson(counts: Floats, total: int) -> tuple[Floats, Floats, Floats]:
    """The share, and how far Wilson's 95% interval reaches below and above it."""
    share, weight = counts / total, total + _Z**2
    middle, half = (counts + _Z**2 / 2) / weight, _Z * np.sqrt(counts * (1 - share) + _Z**2 / 4) / weight
    return share, share - middle + half, middle + half - share


def recent_years(documents: Sequence[Document]) -> tuple[int, Indices, Indices] | None:
    """The year from which about a third of the dated documents come; those documents; and the earlier ones."""
    years = np.array([document.year or 0 for document in documents])
    later = np.unique(years[years > 0])[1:]
    if not len(later):
        return None
    since = min(later.tolist(), key=lambda year: abs((years >= year).sum() / (years > 0).sum() - _RECENT_SHARE))
    return since, np.flatnonzero(years >= since), np.flatnonzero((years > 0) & (years < since))


def is_contact(value: str) -> bool:
    """Whether a cell may hold an e-mail address or a telephone number."""
    return bool(_CONTACT.search(value))


def columns_of(documents: Sequence[Document]) -> Iterator[tuple[str, NDArray[np.bool_], dict[str, Indices]]]:
    """Each column that sorts the documents into groups: its name, which documents have a value, and its groups."""
    for name in sorted({name for document in documents for name in document.columns}):
        cells = [" ".join(document.columns.get(name, "").split()) for document in documents]
        if all(cell in ("", str(document.year)) for cell, document in zip(cells, documents, strict=True)):
            continue
        known = np.array(list(map(bool, cells)))
        sized = [item for item in _groups(cells).items() if SMALLEST_GROUP <= len(item[1]) < known.sum()]
        largest = sorted(sized, key=lambda item: (-len(item[1]), item[0]))[:_MOST_GROUPS]
        if largest:
            yield name, known, {value: np.array(members) for value, members in largest}


def _groups(cells: Sequence[str]) -> dict[str, list[int]]:
    """A cell can have several values, and case does not matter. Many different numbers are halved at their median."""
    groups: dict[str, list[int]] = defaultdict(list)
    with suppress(ValueError):
        numbers = {place: float(cell) for place, cell in enumerate(cells) if cell}
        if len(set(numbers.values())) > 12 and np.isfinite(list(numbers.values())).all():
            median = sorted(numbers.values())[(len(numbers) - 1) // 2]
            for place, number in numbers.items():
                groups[f"{'above' if number > median else 'up to'} {median:g}"].append(place)
            return groups
    spellings: dict[str, str] = {}
    for place, values in enumerate(_values_of(cells)):
        for value in {
            spellings.setdefault(part.casefold(), part) for part in values if 0 < len(part) <= _LONGEST_VALUE
        }:
            groups[value].append(place)
    return groups


def _values_of(cells: Sequence[str]) -> list[list[str]]:
    """Semicolons and bars part values, and so do the commas of a list as Python writes it.

    Other commas and slashes may belong to a name, so they part a value only if each part also stands alone somewhere.
    """
    lists = []
    for cell in cells:
        if quoted := _QUOTED_LIST.fullmatch(cell):
            lists.append(re.split(r"""['"], ?['"]""", quoted[1]))
        else:
            lists.append([] if cell == "[]" else [value.strip() for value in re.split("[;|；]", cell)])
    alone = {value.casefold() for values in lists for value in values}

    def parted(value: str) -> list[str]:
        parts = [part.strip() for part in re.split("[,/，、]", value)]
        return parts if all(part.casefold() in alone for part in parts) else [value]

    return [[part for value in values for part in parted(value)] for values in lists]
