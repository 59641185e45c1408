"""The paper's Table 4 and Figure 3, its two supervised baselines, and our departures from it, at one small budget.

    KPE_DATA=... python -m benchmarks.ablations

Every row trains a head on the same cached RoBERTa states for the same steps, with three seeds, and is scored with
its last weights: nothing is chosen on the documents that it is scored on. Finished runs are kept, so it resumes.
"""

import argparse
import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

import kpe_core
from kpe_core.documents.document import Document
from kpe_core.documents.sources import load_corpus
from kpe_core.evaluation.protocols import ALL_CUTOFFS
from kpe_core.evaluation.statistics import interval, paired_difference
from kpe_core.rankers.hypermatch.checkpoint import Checkpoint
from kpe_core.rankers.hypermatch.prior import Prior
from kpe_core.rankers.methods import checkpoint_folder
from kpe_core.storage.cache import Cache
from kpe_core.storage.files import write_atomically
from kpe_core.text.version import PIPELINE_VERSION
from kpe_core.training.counting import Priors
from kpe_core.training.labels import LabelCount
from kpe_core.training.settings import VARIANTS, TrainingSettings
from kpe_core.training.trainer import Trainer
from kpe_core.training.validation import validate

OUTPUT = Path(kpe_core.__file__).parent / "evaluation" / "results" / "ablations.json"
TRAINING, SCORED = "kp20k-2k.train", "kp20k-2k.validation"
DOCUMENTS, SEEDS = 600, 3
BUDGET = TrainingSettings(epochs=1, batch_size=4, learning_rate=2e-3).changed({"rank": 128, "word_width": 128})
PAPER = {"loss": "triplet", "distance_loss": 0.0, "cues": False}


@dataclass(frozen=True)
class Variant:
    """`changes` to the budget's settings, compared with the row named `against`."""

    name: str
    group: str
    changes: dict[str, Any]
    against: str | None
    prior: bool = False


ROWS = [
    Variant("HyperMatch", "variant", PAPER, None),
    Variant("EuclideanMatch", "variant", PAPER | VARIANTS["euclidean"], "HyperMatch"),
    Variant("HyperMatch w/o Relevance", "variant", PAPER | VARIANTS["no-relevance"], "HyperMatch"),
    Variant("HyperMatch w/o AML", "variant", PAPER | VARIANTS["no-mixing"], "HyperMatch"),
    Variant("Ranking-KPE", "baseline", PAPER | VARIANTS["ranking-kpe"], "HyperMatch"),
    Variant("Chunking-KPE", "baseline", PAPER | VARIANTS["chunking-kpe"], "HyperMatch"),
    *(
        Variant(f"δ = {m:g}", "margin", PAPER | {"margin": m}, None if m == 1 else "HyperMatch")
        for m in (0.5, 1.0, 2.0, 4.0)
    ),
    Variant("Unscaled, as in the paper", "departure", PAPER | {"scaled": False}, "HyperMatch"),
    Variant("Softmax loss", "departure", PAPER | {"loss": "softmax"}, "HyperMatch"),
    Variant("+ cues", "departure", {"distance_loss": 0.0}, "Softmax loss"),
    Variant("+ phrase prior", "departure", {"distance_loss": 0.0}, "+ cues", prior=True),
    Variant("+ loss on the distance", "departure", {}, "+ phrase prior", prior=True),
]


def measure(
    settings: TrainingSettings, prior: Prior | None, training: list[Document], scored: list[Document]
) -> dict[str, Any]:
    """One run's scores, a row a document."""
    cache, key = Cache("predictions", PIPELINE_VERSION), ascii((settings, prior and len(prior.hashes), len(training)))
    if not (content := cache.get(key)):
        trainer = Trainer({TRAINING: training}, {}, settings, priors=Priors(prior or Prior()), cache_gb=60)
        for step in range(trainer.steps):
            trainer.step(step)
        result = validate(trainer.network, [trainer.prepare(document) for document in scored])
        content = json.dumps({name: values.tolist() for name, values in vars(result).items()}).encode()
        cache.put(key, content)
    return {name: np.array(values) for name, values in json.loads(content).items()}


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    training = list(LabelCount.of(load_corpus(TRAINING)).usable[:DOCUMENTS])
    scored = list(LabelCount.of(load_corpus(SCORED)).usable)
    prior = Checkpoint.load(checkpoint_folder("hypermatch-roberta") or Path()).prior
    at_5: dict[str, Any] = {}
    rows = []
    for row in ROWS:
        settings = [BUDGET.changed(row.changes | {"seed": seed}) for seed in range(SEEDS)]
        runs = [measure(own, prior if row.prior else None, training, scored) for own in settings]
        f1 = np.mean([run["f1"] for run in runs], axis=0)
        at_5[row.name] = f1[:, ALL_CUTOFFS.index(5)]
        bounds = np.stack([f1.mean(axis=0), *interval(f1)], axis=1).round(2).tolist()
        difference = asdict(paired_difference(at_5[row.name], at_5[row.against])) if row.against else None
        rows.append(
            {
                "name": row.name,
                "group": row.group,
                "margin": row.changes.get("margin"),
                "f1": {
                    str(k): dict(zip(("mean", "low", "high"), b, strict=True))
                    for k, b in zip(ALL_CUTOFFS, bounds, strict=True)
                },
                "seed_f1_at_5": [round(run["f1"][:, ALL_CUTOFFS.index(5)].mean(), 2) for run in runs],
                "f1_at_5_by_distance": round(np.mean([run["by_distance"] for run in runs]), 2),
                "on_rim": round(100 * np.mean([run["rim"] for run in runs]), 1),
                "difference_at_5": difference and {name: round(value, 4) for name, value in difference.items()},
                "against": row.against,
            }
        )
        print(_table_row(rows[-1], settings[0]), flush=True)
    method = (
        f"Heads with d_h = {BUDGET.architecture.rank} on the first {BUDGET.depth} layers of a frozen RoBERTa, "
        f"one epoch on {DOCUMENTS} documents of {TRAINING}; "
        f"means over {SEEDS} seeds, with 95% bootstrap intervals over documents."
    )
    notes = {"format_version": 1, "command": "python -m benchmarks.ablations", "method": method, "data": SCORED}
    notes |= {"protocol": "present", "documents": len(scored), "seeds": SEEDS, "rows": rows}
    write_atomically(OUTPUT, json.dumps(notes, indent=1, ensure_ascii=False) + "\n")


def _table_row(row: dict[str, Any], settings: TrainingSettings) -> str:
    """The row as a line of a Markdown table."""
    f1, change = row["f1"]["5"], row["difference_at_5"]
    cells = [
        row["name"],
        f"{f1['mean']:.1f} ({f1['low']:.1f} to {f1['high']:.1f})",
        ", ".join(f"{value:.1f}" for value in row["seed_f1_at_5"]),
        f"{change['mean']:+.1f} ({change['low']:+.1f} to {change['high']:+.1f})" if change else "",
        f"{row['f1_at_5_by_distance']:.1f}" if settings.architecture.relevance else "",
        f"{row['on_rim']:.0f}%" if settings.architecture.curvature else "",
    ]
    return f"| {' | '.join(cells)} |"


if __name__ == "__main__":
    main()
