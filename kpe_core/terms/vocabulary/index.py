"""A vocabulary's labels, prepared so that a phrase finds its own, or the few that could mean the same.

Running the encoder on a large vocabulary takes minutes. So the index holds only each label's word pieces, whose
vectors the encoder has in a table, and the encoder reads no more than the labels that these bring up.
"""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray
from scipy.sparse import csr_array

from kpe_core.arrays import Indices
from kpe_core.documents.readers.vocabularies import Label
from kpe_core.encoders.phrases import PhraseEncoder
from kpe_core.progress import Progress
from kpe_core.text.keys import term_key

VERSION = 2  # Raise it with any change to what an index holds, or to how a vocabulary is read.
_LABELS_AT_ONCE = 10_000
_SPACE_IN_A_NAME = re.compile(r"(?<!\d) | (?!\d)")
_QUALIFIER = re.compile(r" \([^()]+\)\Z")


def variant_key(text: str) -> str:
    """One for "Estrogens, Non-Steroidal" and "nonsteroidal oestrogen"."""
    return joined_key(term_key(uninverted(text)))


def joined_key(key: str) -> str:
    """The `variant_key` of a text whose `term_key` is known."""
    return _SPACE_IN_A_NAME.sub("", key)


def uninverted(label: str) -> str:
    """The label in reading order: "Estrogens, Non-Steroidal" becomes "Non-Steroidal Estrogens"."""
    return " ".join(reversed(label.split(", ")))


@dataclass(frozen=True, eq=False)
class LabelIndex:
    """`concepts` numbers each label's concept in `terms` and `ids`. Preferred labels come first.

    `languages` has each label's language, or nothing if it serves any. `broader` has the concepts above each concept.
    A row of `pieces` weighs a label's pieces by their `rarity`, so that the sum of their vectors has length 1.
    """

    labels: list[str]
    variants: list[str]
    terms: list[str]
    ids: list[str]
    languages: list[str]
    broader: list[list[int]]
    concepts: Indices
    rarity: NDArray[np.float32]
    pieces: csr_array

    @classmethod
    def of(cls, given: Sequence[Label], encoder: PhraseEncoder, progress: Progress) -> "LabelIndex":
        """The same index whatever the order of the labels."""
        given = sorted(given, key=lambda label: (label.text != label.preferred, label))
        numbers: dict[tuple[str, str], int] = {}
        concepts = np.array([numbers.setdefault((label.preferred, label.id), len(numbers)) for label in given])
        labels = [" ".join(label.text.split()) for label in given]
        variants: list[str] = []
        rows: list[list[int]] = []
        for done in range(0, len(labels), _LABELS_AT_ONCE):
            progress(done, len(labels), "Preparing the vocabulary (done once)")
            variants += map(variant_key, some := labels[done : done + _LABELS_AT_ONCE])
            rows += (row[1:-1] for row in encoder.pieces(some))
        table = encoder.piece_vectors
        columns = np.fromiter(chain.from_iterable(rows), np.int32)
        rarity = np.log1p(len(labels) / (1 + np.bincount(columns, minlength=len(table)))).astype(np.float32)
        starts = np.cumsum([0, *map(len, rows)], dtype=np.int32)
        pieces = csr_array((rarity[columns], columns, starts), shape=(len(labels), len(table)))
        blocks = (pieces[at : at + _LABELS_AT_ONCE] @ table for at in range(0, len(labels), _LABELS_AT_ONCE))
        lengths = np.concatenate([np.linalg.norm(block, axis=1) for block in blocks])
        pieces.data /= np.repeat(lengths.clip(1e-9), np.diff(starts))
        terms, ids = [term for term, _ in numbers], [id for _, id in numbers]
        languages = [label.language for label in given]
        return cls(labels, variants, terms, ids, languages, _broader(given, numbers), concepts, rarity, pieces)

    def stored(self) -> bytes:
        """What `restored` reads."""
        texts = json.dumps([self.labels, self.variants, self.terms, self.ids, self.languages, self.broader]).encode()
        sparse = {name: getattr(self.pieces, name) for name in ("data", "indices", "indptr")}
        return safetensors.numpy.save(
            {"texts": np.frombuffer(texts, np.uint8), "concepts": self.concepts, "rarity": self.rarity, **sparse}
        )

    @classmethod
    def restored(cls, content: bytes) -> "LabelIndex":
        """The index that `stored` wrote."""
        arrays = safetensors.numpy.load(content)
        labels, variants, terms, ids, languages, broader = json.loads(arrays["texts"].tobytes())
        shape = len(labels), len(arrays["rarity"])
        pieces = csr_array((arrays["data"], arrays["indices"], arrays["indptr"]), shape=shape)
        return cls(labels, variants, terms, ids, languages, broader, arrays["concepts"], arrays["rarity"], pieces)

    def spelt(self, phrase: str) -> list[int]:
        """The labels that are written as `phrase` is, or differ only in case."""
        return self._in_any_case.get(" ".join(phrase.split()).casefold(), [])

    def varied(self, phrase: str) -> list[int]:
        """The labels of which `phrase` is a variant."""
        return self._by_variant.get(variant_key(phrase), [])

    def qualified(self, phrase: str) -> list[int]:
        """The labels that are `phrase` and a qualifier, as "Rails (birds)" is for "rail"."""
        return self._without_qualifier.get(variant_key(phrase), [])

    def keyed(self, key: str) -> list[int]:
        """The labels that have this `variant_key`, or else those that have it before their qualifier."""
        return self._by_variant.get(key) or self._without_qualifier.get(key, [])

    def as_labels(self) -> list[Label]:
        """The labels from which `of` makes this index again."""
        names = [id or term for term, id in zip(self.terms, self.ids, strict=True)]
        return [
            Label(
                text, self.terms[concept], self.ids[concept], language, tuple(names[p] for p in self.broader[concept])
            )
            for text, concept, language in zip(self.labels, self.concepts.tolist(), self.languages, strict=True)
        ]

    def near(self, phrase: str, encoder: PhraseEncoder, count: int, language: str) -> Indices:
        """The `count` labels whose pieces are most like those of `phrase`, with at most two of any concept."""
        pieces = encoder.pieces([phrase])[0][1:-1]
        table = encoder.piece_vectors
        likeness = self.pieces @ (table @ (self.rarity[pieces] @ table[pieces]))
        likeness[~np.isin(self._languages, ["", language])] = -np.inf
        best = np.argpartition(-likeness, min(8 * count, len(likeness) - 1))[: 8 * count]
        best = best[np.lexsort([best, -likeness[best]])]
        earlier = np.tril(self.concepts[best][:, None] == self.concepts[best], -1).sum(axis=1)
        return np.asarray(best[earlier < 2][:count])

    @cached_property
    def _languages(self) -> NDArray[np.str_]:
        return np.array(self.languages)

    @cached_property
    def _in_any_case(self) -> dict[str, list[int]]:
        return _grouped(enumerate(map(str.casefold, self.labels)))

    @cached_property
    def _by_variant(self) -> dict[str, list[int]]:
        return _grouped(enumerate(self.variants))

    @cached_property
    def _without_qualifier(self) -> dict[str, list[int]]:
        qualified = ((number, label) for number, label in enumerate(self.labels) if label.endswith(")"))
        return _grouped((number, variant_key(_QUALIFIER.sub("", label))) for number, label in qualified)

    @cached_property
    def in_capitals(self) -> bool:
        """Whether all terms are, so that capitals mark no acronym."""
        return all(map(str.isupper, self.terms))


def _grouped(keys: Iterable[tuple[int, str]]) -> dict[str, list[int]]:
    labels = defaultdict(list)
    for label, key in keys:
        labels[key].append(label)
    return labels


def _broader(labels: Sequence[Label], concepts: dict[tuple[str, str], int]) -> list[list[int]]:
    """A link to a concept that the vocabulary lacks is dropped."""
    by_name = {name: number for names, number in concepts.items() for name in names}
    parents: list[set[int]] = [set() for _ in concepts]
    for label in labels:
        parents[concepts[label.preferred, label.id]].update(by_name[name] for name in label.broader if name in by_name)
    return list(map(sorted, parents))
