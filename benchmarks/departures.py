"""What each choice in the recipe of the fine-tuned models is worth, and the Euclidean twin, on MiniLM.

    python -m scripts.news_corpus .
    KPE_DATA=... python -m benchmarks.departures [--documents 10100 --rows averaging euclidean]

Every row trains for one epoch on the same mix with the same seed, and is scored on validation documents with its last
weights, so nothing is chosen on them. Finished runs are kept, so it resumes.
"""

import argparse
import json
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

import numpy as np

from kpe_core import read
from kpe_core.arrays import Floats
from kpe_core.documents.document import Document
from kpe_core.evaluation.protocols import ALL_CUTOFFS
from kpe_core.evaluation.statistics import paired_difference, with_interval
from kpe_core.output.tables import markdown_table
from kpe_core.rankers.methods import fingerprint
from kpe_core.storage.cache import Cache
from kpe_core.storage.digests import digest
from kpe_core.text.version import PIPELINE_VERSION
from kpe_core.training.counting import count_priors
from kpe_core.training.labels import LabelCount
from kpe_core.training.run import checkpoint_of
from kpe_core.training.settings import PRESETS, VARIANTS
from kpe_core.training.trainer import Trainer
from kpe_core.training.validation import validate

SHARES = {
    "journals-en.train": 0.36, "papyrus-en.train": 0.14, "acm.train": 0.2, "kp20k-2k.train": 0.13,
    "stackexchange-everyday.train": 0.1, "news.train.jsonl": 0.07,
}  # fmt: skip
SCORED = {
    "journals-en.validation": 300, "papyrus-en.validation": 150, "kp20k-2k.validation": 200,
    "stackexchange-everyday.validation": 200, "news.validation.jsonl": 60,
}  # fmt: skip
EVERY_FIELD = (*list(SHARES)[:5], "stackexchange.train", "news.train.jsonl")
_LATE_TOPICS, _ABSTRACTS_BEFORE = 100, 3


@dataclass(frozen=True)
class Row:
    """`changes` to the preset ``tuned-small``. Unless `averaged`, the run's last weights are scored as they are."""

    name: str
    changes: dict[str, Any] = field(default_factory=dict)
    prior: tuple[str, ...] = EVERY_FIELD
    teacher: str | None = None
    averaged: bool = True


RECIPE = Row("The recipe")
ROWS = {
    "averaging": Row("No averaging of weights", averaged=False),
    "prior": Row("The prior counted over computing alone", prior=("acm.train",)),
    "mixing": Row("The mixing layer starts even", {"last_layer_lead": 0.0}),
    "joined": Row("No joined documents", {"joined": 0.0}),
    "distillation": Row("With `hypermatch` as its teacher", teacher="hypermatch"),
    "euclidean": Row("The Euclidean twin", VARIANTS["euclidean"]),
}


@cache
def _scored() -> dict[str, list[Document]]:
    return {name: list(LabelCount.of(read(name, limit=count)).usable) for name, count in SCORED.items()}


def late_topics(documents: Sequence[Document]) -> list[Document]:
    """Each is an abstract with its labels, after others that are on another topic."""
    made = []
    for index, last in enumerate(documents[:_LATE_TOPICS]):
        others = [own for own in documents[index:] if own.columns["topic"] != last.columns["topic"]]
        made.append(replace(last, title="", text="\n\n".join(own.text for own in (*others[:_ABSTRACTS_BEFORE], last))))
    return list(LabelCount.of(made).usable)


def measure(row: Row, documents: int) -> dict[str, Floats]:
    """For each document that is scored: F1@5, F1@5 by distance alone, or for a late topic F1@15."""
    settings = PRESETS["tuned-small"].changed(row.changes)
    kept = Cache("predictions", PIPELINE_VERSION)
    key = digest(ascii((settings, row.prior, row.teacher and fingerprint(row.teacher), documents)))
    if not (content := kept.get(key)):
        scored = [document for corpus in _scored().values() for document in corpus]
        counted = [document for name in row.prior for document in read(name)]
        trainer = Trainer(
            {name: read(name, limit=round(share * documents)) for name, share in SHARES.items()},
            {},
            settings,
            priors=count_priors(counted, scored, settings.architecture),
            teacher=checkpoint_of(row.teacher) if row.teacher else None,
        )
        for step in range(trainer.steps):
            trainer.step(step)
        late = late_topics(_scored()["journals-en.validation"])

        def scores() -> dict[str, list[float]]:
            usual, long = (validate(trainer.network, list(map(trainer.prepare, own))) for own in (scored, late))
            at_5, at_15 = usual.f1[:, ALL_CUTOFFS.index(5)], long.f1[:, ALL_CUTOFFS.index(15)]
            return {"f1": at_5.tolist(), "by distance": usual.by_distance.tolist(), "late": at_15.tolist()}

        with trainer.average.in_place():
            both = {"averaged": scores()}
        both |= {} if row.changes or row.teacher or row.prior != EVERY_FIELD else {"last": scores()}
        kept.put(key, content := json.dumps(both).encode())
    return {name: np.array(own) for name, own in json.loads(content)["averaged" if row.averaged else "last"].items()}


def _change(own: Floats, recipe: Floats) -> str:
    gap = paired_difference(own, recipe)
    return with_interval(gap.mean, gap.low, gap.high, signed=True)


def main() -> None:
    """Print the table that docs/results/geometry.md quotes."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--documents", type=int, default=2_000, help="those that each row trains on")
    parser.add_argument("--rows", nargs="*", choices=ROWS, default=list(ROWS)[:-1])
    arguments = parser.parse_args()
    recipe, table = measure(RECIPE, arguments.documents), []
    ends = np.cumsum([len(corpus) for corpus in _scored().values()])
    for row in (RECIPE, *map(ROWS.__getitem__, arguments.rows)):
        own = measure(row, arguments.documents)
        gaps = ["" if row is RECIPE else _change(own[name], recipe[name]) for name in ("f1", "late")]
        means = [*np.split(own["f1"], ends[:-1]), own["f1"], own["by distance"], own["late"]]
        *by_corpus, whole, by_distance, late = (f"{part.mean():.1f}" for part in means)
        table.append([row.name, *by_corpus, whole, gaps[0], by_distance, late, gaps[1]])
    corpora = ["Journals", "Theses", "KP20k", "Questions", "News", f"All {ends[-1]}"]
    print(markdown_table(["Run", *corpora, "Change", "By distance alone", "A late topic", "Change"], table), end="")


if __name__ == "__main__":
    main()
