"""Each term's likely parents by WordNet and MeSH, which come before the guesses of the model of terms.

A listed ancestor becomes a likely parent, unless another likely parent lies between the two. A guess becomes unlikely
if a lexicon has the two terms on different branches of one family, as it has "whale" and "fish" among the vertebrates.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from kpe_core.arrays import Floats, Indices
from kpe_core.terms.lexicon import Ancestor, Lexicon, LexiconName

ParentSource = Literal[LexiconName, "model", ""]

# An ancestor's support is the chance that it is the right parent, before the model is heard.
_BEST_SUPPORT, _LEAST_SUPPORT = 0.6, 0.2
_SHARE_POWER = 0.25
_STEP_DISCOUNT = 0.9
_LIKELY = 0.3
_JUST_BELOW = 0.9  # The chance of a further ancestor, as a share of that of a nearer one.
_FAMILY_STEPS = 2  # From a guessed parent up to the ancestor that it shares with the term.
_FAMILY_SHARE = 0.1
_RELATIVE_DISCOUNT = 0.2


@dataclass(frozen=True, eq=False)
class LikelyParents:
    """`candidates` and their `chances` are [terms, candidates]. `sources` has the lexicon of each (child, parent)."""

    candidates: Indices
    chances: Floats
    sources: dict[tuple[int, int], LexiconName]


class _Support(NamedTuple):
    chance: float
    steps: int
    lexicon: LexiconName


@dataclass(frozen=True)
class _Entry:
    """What the lexicons say of a term: the listed terms `above` it by number, and its ancestors, listed or not."""

    key: str
    above: dict[int, _Support]
    families: frozenset[tuple[LexiconName, str]]
    near_families: frozenset[tuple[LexiconName, str]]


def look_up(
    keys: Sequence[str], candidates: Indices, chances: Floats, root: int | None, lexicons: Mapping[LexiconName, Lexicon]
) -> LikelyParents:
    """The model's `candidates` and `chances` for the terms with these `keys`, revised. The `root` gets no parent."""
    numbers = {key: number for number, key in enumerate(keys)}
    entries = [_entry(key, numbers, lexicons) for key in keys]
    rows = []
    for child, entry in enumerate(entries):
        guesses = dict(zip(candidates[child].tolist(), chances[child].tolist(), strict=True))
        rows.append({} if child == root else _revised(entry, guesses, entries))
    shape = len(rows), max(map(len, rows), default=0)
    likely = LikelyParents(np.zeros(shape, dtype=np.int64), np.zeros(shape), {})
    for child, row in enumerate(rows):
        likely.candidates[child, : len(row)] = list(row)
        likely.chances[child, : len(row)] = list(row.values())
        for parent, support in entries[child].above.items():
            likely.sources[child, parent] = support.lexicon
    return likely


def _entry(key: str, numbers: Mapping[str, int], lexicons: Mapping[LexiconName, Lexicon]) -> _Entry:
    above: dict[int, _Support] = {}
    families, near_families = set(), set()
    for name, lexicon in lexicons.items():
        for ancestor_key, ancestor in lexicon.ancestors(key).items():
            support = _Support(_chance_of(ancestor), ancestor.steps, name)
            if ancestor_key in numbers and support.chance >= _LEAST_SUPPORT:
                number = numbers[ancestor_key]
                above[number] = max(support, above.get(number, support))
            if ancestor.share >= _FAMILY_SHARE:
                families.add((name, ancestor_key))
                if ancestor.steps <= _FAMILY_STEPS:
                    near_families.add((name, ancestor_key))
    return _Entry(key, above, frozenset(families), frozenset(near_families))


def _chance_of(ancestor: Ancestor) -> float:
    return float(_BEST_SUPPORT * ancestor.share**_SHARE_POWER * _STEP_DISCOUNT ** (ancestor.steps - 1))


def _revised(entry: _Entry, guesses: Mapping[int, float], entries: Sequence[_Entry]) -> dict[int, float]:
    """The chance of each of a term's parents. A lexicon and the model count as independent witnesses."""
    chances = dict(guesses)
    for parent in guesses:
        if parent not in entry.above and _are_only_relatives(entry, entries[parent]):
            chances[parent] *= _RELATIVE_DISCOUNT
    for parent, support in entry.above.items():
        chances[parent] = 1 - (1 - support.chance) * (1 - guesses.get(parent, 0.0))
    likely = {parent: chance for parent, chance in chances.items() if chance >= _LIKELY}
    for further, support in entry.above.items():
        for nearer, chance in likely.items():
            if support.steps == 1 and guesses.get(further, 0.0) > guesses.get(nearer, 0.0):
                continue  # Both witnesses take it for the direct parent.
            if _lies_under(entries[nearer], further, entries) and not _lies_under(entries[further], nearer, entries):
                chances[further] = min(chances[further], _JUST_BELOW * chance)
    return chances


def _are_only_relatives(child: _Entry, parent: _Entry) -> bool:
    """Terms that share a word are left to the model, since a thesaurus often nests what a lexicon sets side by side."""
    share_a_word = not set(child.key.split()).isdisjoint(parent.key.split())
    return not share_a_word and not child.families.isdisjoint(parent.near_families)


def _lies_under(entry: _Entry, other: int, entries: Sequence[_Entry]) -> bool:
    """By a lexicon, or by its last words, as "roast beef" lies under "beef"."""
    return other in entry.above or entry.key.endswith(f" {entries[other].key}")
