"""Both stages in turn, and the choice of the least confidence on whole hierarchies that neither has seen."""

import random
from collections.abc import Mapping
from dataclasses import replace
from statistics import fmean

import torch
from torch import Tensor

from kpe_core.encoders import hub
from kpe_core.encoders.phrases import PhraseEncoder
from kpe_core.progress import Progress, counted, silent
from kpe_core.terms.linker import LONG, Linkers
from kpe_core.terms.model import TermModel
from kpe_core.terms.placement import Placement
from kpe_core.training.terms import linking, lists, placing
from kpe_core.training.terms.data import TermData
from kpe_core.training.terms.scoring import head_word_f1, model_f1
from kpe_core.training.terms.thesauri import Thesaurus

STEPS = 200  # With more, the encoder fits the training thesauri and does worse on new ones.
LISTED_TERMS = 12_000  # Of each thesaurus, for the linker.
_CUTS = (0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.4)


def train_terms(
    data: TermData,
    *,
    encoder: str = hub.MINILM,
    hyperbolic: bool = True,
    steps: int = STEPS,
    bfloat16: bool = False,
    listed_terms: int = LISTED_TERMS,
    seed: int = 0,
    progress: Progress = silent,
) -> TermModel:
    """A model of terms, or its Euclidean twin."""
    torch.manual_seed(seed)
    phrases = PhraseEncoder(encoder)
    placement = Placement(phrases.width, hyperbolic=hyperbolic)
    tuned = placing.fine_tune(
        phrases,
        placement,
        list(data.placing.values()),
        steps=steps,
        bfloat16=bfloat16,
        chance=random.Random(seed),
        progress=progress,
    )
    base, revision = hub.identity(encoder)
    model = TermModel(
        base=base, revision=revision, tuned=tuned, placement=placement, linkers=Linkers(), min_confidence=0
    )
    terms = sorted({term for each in (*data.linking.values(), *data.validation.values()) for term in each.terms})
    vectors = dict(zip(terms, model.encoder.vectors(terms, progress=progress), strict=True))
    return linked(model, data, vectors, steps=steps, listed_terms=listed_terms, seed=seed, progress=progress)


def linked(
    model: TermModel,
    data: TermData,
    vectors: Mapping[str, Tensor],
    *,
    steps: int,
    listed_terms: int,
    seed: int,
    progress: Progress,
) -> TermModel:
    """A `model` whose first stage took `steps`, with trained linkers, its least confidence and its record."""
    torch.manual_seed(seed)
    chance = random.Random(seed)
    drawn = [each for thesaurus in data.linking.values() for each in lists.drawn(thesaurus, listed_terms, chance)]
    examples = [linking.example(each, vectors, model.placement) for each in counted(drawn, progress, "Making lists")]
    long = linking.fit(examples, chance=chance, progress=progress)
    brief = [each for name in data.linking for each in _short(data.linking, name, listed_terms // 150, chance)]
    examples = [example for example in examples if len(example[1]) < LONG]
    examples += [linking.example(each, vectors, model.placement) for each in brief]
    model = replace(model, linkers=Linkers(linking.fit(examples, chance=chance, progress=progress), long))
    checks = {name: [lists.whole(thesaurus)] for name, thesaurus in data.validation.items()}
    checks |= {f"{name}, branches": lists.branches(thesaurus, 60, 600) for name, thesaurus in data.validation.items()}
    checks |= {f"{name}, short": _short(data.validation, name, 100, random.Random(0)) for name in data.validation}
    scores = {name: model_f1(model, some, vectors, _CUTS) for name, some in checks.items() if some}
    best = max(range(len(_CUTS)), key=lambda cut: fmean(row[cut] for row in scores.values()))
    record = {
        "settings": {"steps": steps, "seed": seed, "listed_terms": listed_terms} | placing.SETTINGS | linking.SETTINGS,
        "edges": {
            name: {"placing": len(thesaurus.edges), "linking": len(data.linking[name].edges)}
            for name, thesaurus in data.placing.items()
        },
        "validation": {
            name: {
                "lists": len(checks[name]),
                "terms": sum(len(each.terms) for each in checks[name]),
                "edge_f1": round(row[best], 1),
                "head_word_f1": round(head_word_f1(checks[name]), 1),
            }
            for name, row in scores.items()
        },
    }
    return replace(model, min_confidence=_CUTS[best], record=record)


def _short(thesauri: Mapping[str, Thesaurus], name: str, count: int, chance: random.Random) -> list[lists.TermList]:
    strays = {term for other in thesauri.values() for term in other.terms}.difference(thesauri[name].terms)
    return lists.short(thesauri[name], count, sorted(strays), chance)
