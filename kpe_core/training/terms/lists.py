"""Lists of terms such as users bring, cut from a thesaurus, each with its right edges."""

import random
from collections.abc import Sequence
from dataclasses import dataclass

from kpe_core.training.terms.thesauri import Thesaurus

_SMALLEST_BRANCH = 12


@dataclass(frozen=True, eq=False)
class TermList:
    """`root` is the term that the user names as the broadest, if any."""

    terms: list[str]
    gold: Thesaurus
    root: str | None = None


def whole(thesaurus: Thesaurus) -> TermList:
    """All of it, with its root if it has just one."""
    tops = [term for term in thesaurus.terms if not thesaurus.parents[term]]
    return TermList(thesaurus.terms, thesaurus, tops[0] if len(tops) == 1 else None)


def branches(thesaurus: Thesaurus, smallest: int, largest: int) -> list[TermList]:
    """The largest branches within these sizes, each with its root. None begins inside another."""
    found = (thesaurus.branch(top, largest + 1) for top in thesaurus.terms)
    lists: list[TermList] = []
    for terms in sorted((terms for terms in found if smallest <= len(terms) <= largest), key=len, reverse=True):
        if not any(terms[0] in other.terms for other in lists):
            lists.append(TermList(sorted(terms), thesaurus.among(set(terms)), terms[0]))
    return lists


def drawn(thesaurus: Thesaurus, wanted: int, chance: random.Random) -> list[TermList]:
    """Lists of about `wanted` terms in all: one branch or several, whole or with most terms missing."""
    found = [terms for top in thesaurus.terms if len(terms := thesaurus.branch(top, 600)) >= _SMALLEST_BRANCH]
    lists: list[TermList] = []
    while wanted > 0:
        several = chance.random() < 0.3
        parts = chance.choices(found, [len(terms) for terms in found], k=chance.randint(2, 8) if several else 1)
        terms = sorted({term for part in parts for term in part[: chance.randint(30, 600)]})
        root = None if several or chance.random() < 0.3 else parts[0][0]
        gold = thesaurus.among(set(terms))
        if chance.random() < 0.35:
            share = chance.uniform(0.05, 0.7)
            terms = [term for term in terms if term == root or chance.random() < share]
            gold = _bridged(gold, terms)
        if len(terms) > 1:
            lists.append(TermList(terms, gold, root))
            wanted -= len(terms)
    return lists


def short(thesaurus: Thesaurus, count: int, strays: Sequence[str], chance: random.Random) -> list[TermList]:
    """Lists such as are typed by hand, or found in a document: a few related terms among unrelated `strays`."""
    lists = []
    for _ in range(count):
        terms = thesaurus.walk(chance.choice([2, 4, 8, 16, 32]), chance)
        gold = thesaurus.among(set(terms))
        tops = [term for term in terms if not gold.parents[term]]
        others = chance.sample(strays, min(len(strays), round(len(terms) * chance.choice([0, 0.1, 0.3, 1, 2]))))
        root = tops[0] if len(tops) == 1 and chance.random() < 0.3 else None
        lists.append(TermList(sorted({*terms, *others}), gold, root))
    return lists


def _bridged(thesaurus: Thesaurus, terms: list[str]) -> Thesaurus:
    """Each of `terms` under its nearest ancestors among them."""
    kept, edges = set(terms), []
    for term in terms:
        seen, level = {term}, {term}
        while level := {parent for each in level for parent in thesaurus.parents[each]} - seen:
            seen |= level
            if nearest := level & kept:
                edges += [(term, parent) for parent in nearest]
                break
    return Thesaurus(edges)
