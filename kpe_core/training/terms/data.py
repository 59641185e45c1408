"""Which thesaurus teaches which stage, and which are left out to choose on."""

import random
from dataclasses import dataclass
from pathlib import Path

from kpe_core.errors import KpeError
from kpe_core.training.terms.thesauri import Thesaurus, read_pairs

_ASIDE_SHARE, _MOST_ASIDE = 0.22, 6_000


@dataclass(frozen=True, eq=False)
class TermData:
    """The encoder learns from `placing`. The linker learns from `linking`, whose terms are as new to it as a user's."""

    placing: dict[str, Thesaurus]
    linking: dict[str, Thesaurus]
    validation: dict[str, Thesaurus]


def name_of(path: Path) -> str:
    """``mesh`` for ``train/mesh.tsv.gz``."""
    return path.name.partition(".")[0]


def gather(train: list[Path], validation: list[Path], excluded: list[Path], *, seed: int) -> TermData:
    """Read the thesauri. No pair of a `validation` or an `excluded` file is left in those to `train` on."""
    barred = [pair for path in (*validation, *excluded) for pair in read_pairs(path)]
    data = TermData({}, {}, {name_of(path): Thesaurus(read_pairs(path)) for path in validation})
    for path in train:
        pairs, name = read_pairs(path), name_of(path)
        if name.startswith("wordnet"):  # Its capitals mark names, most of them Latin ones of genera.
            pairs = [pair for pair in pairs if "".join(pair).islower()]
        whole = Thesaurus(pairs).without(barred)
        rest, aside = whole.set_aside(min(_MOST_ASIDE, round(_ASIDE_SHARE * len(whole.terms))), random.Random(seed))
        if not rest.edges or not aside.edges:
            raise KpeError(f"{path} is too small to learn from. It needs several branches of 12 terms or more.")
        data.placing[name], data.linking[name] = rest, aside
    return data
