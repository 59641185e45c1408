"""Hierarchies to learn from, and the parts of them that are set aside."""

import csv
import gzip
import random
from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import cached_property
from pathlib import Path

from kpe_core.errors import KpeError
from kpe_core.text.keys import term_key

Edge = tuple[str, str]


def read_pairs(path: Path) -> list[Edge]:
    """The first two columns of a table with tabs and a header, gzipped or not: a child and its parent."""
    try:
        with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8-sig", newline="") as file:
            _, *rows = filter(None, csv.reader(file, delimiter="\t"))
        return [(child.strip(), parent.strip()) for child, parent, *_ in rows]
    except (OSError, ValueError, EOFError, csv.Error) as error:
        raise KpeError(
            f"Cannot read the hierarchy {path} ({error}). It needs a header, then a child, a tab and a parent a line."
        ) from error


class Thesaurus:
    """Edges from child to parent, in lower case. A term may have several parents, and there may be cycles."""

    def __init__(self, edges: Iterable[Edge]) -> None:
        lowered = ((child.lower(), parent.lower()) for child, parent in edges)
        self.edges = sorted({(child, parent) for child, parent in lowered if child != parent})
        self.parents: dict[str, list[str]] = defaultdict(list)
        self.children: dict[str, list[str]] = defaultdict(list)
        for child, parent in self.edges:
            self.parents[child].append(parent)
            self.children[parent].append(child)

    @cached_property
    def terms(self) -> list[str]:
        """Every child and parent, in order."""
        return sorted({term for edge in self.edges for term in edge})

    def without(self, pairs: Iterable[Edge]) -> "Thesaurus":
        """Less these pairs, in either direction and in any spelling."""
        barred = {frozenset(map(term_key, pair)) for pair in pairs}
        keys = {term: term_key(term) for term in self.terms}
        return Thesaurus(edge for edge in self.edges if frozenset(keys[term] for term in edge) not in barred)

    def among(self, terms: Collection[str]) -> "Thesaurus":
        """The edges that join two of these terms."""
        return Thesaurus((child, parent) for child in terms for parent in self.parents[child] if parent in terms)

    def branch(self, top: str, most: int) -> list[str]:
        """`top` and what lies under it, level by level, up to `most` terms."""
        found, seen = [top], {top}
        for term in found:
            found += (fresh := [child for child in self.children[term] if child not in seen])
            seen.update(fresh)
            if len(found) >= most:
                break
        return found[:most]

    def walk(self, length: int, chance: random.Random) -> list[str]:
        """Up to `length` connected terms, so that siblings, uncles and grandparents compete with a parent."""
        found = list(chance.choice(self.edges))
        for _ in range(4 * length):
            term = chance.choice(found)
            steps = (self.parents if chance.random() < 0.35 else self.children)[term]
            if steps and (step := chance.choice(steps)) not in found:
                found.append(step)
            if len(found) >= length:
                break
        return found

    def set_aside(self, wanted: int, chance: random.Random) -> tuple["Thesaurus", "Thesaurus"]:
        """What is left, and whole branches of about `wanted` terms in all. No term is in both."""
        tops = [term for term in self.terms if self.children[term]]
        chance.shuffle(tops)
        branches = [branch for top in tops if 12 <= len(branch := self.branch(top, 601)) <= 600]
        # A large branch is rare, and more like the lists that users bring, so it gets a better chance.
        branches.sort(key=lambda branch: chance.expovariate(len(branch) ** 0.7))
        taken: set[str] = set()
        for branch in branches:
            if len(taken) >= wanted:
                break
            taken.update(branch)
        return self.among(set(self.terms) - taken), self.among(taken)
