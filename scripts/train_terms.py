"""Train a model of terms. ``checkpoints/terms/README.md`` has the command that made the shipped one."""

import argparse
import json
import sys
from pathlib import Path

from kpe_core.encoders import hub
from kpe_core.errors import KpeError
from kpe_core.progress import progress_bar
from kpe_core.training.terms.data import gather
from kpe_core.training.terms.trainer import STEPS, train_terms


def main() -> None:
    """Train, save, and print the scores on the validation hierarchies."""
    parser = argparse.ArgumentParser(description="Train a model of terms on tables of child and parent.")
    parser.add_argument("train", nargs="+", type=Path, help="TSV files with a header, gzipped or not")
    parser.add_argument("--validation", nargs="+", type=Path, required=True, help="whole hierarchies to choose on")
    parser.add_argument("--exclude", nargs="+", type=Path, default=[], help="files whose pairs are never trained on")
    parser.add_argument("--output", type=Path, required=True, help="a new folder")
    parser.add_argument("--encoder", default=hub.MINILM, help="a BERT model's name or folder")
    parser.add_argument("--euclidean", action="store_true", help="train the Euclidean twin")
    parser.add_argument("--steps", type=int, default=STEPS)
    parser.add_argument("--bfloat16", action="store_true", help="twice as fast, on a processor that has it")
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    if given.steps < 1 or given.output.exists():
        parser.error("--steps must be at least 1, and --output a folder that does not exist yet")
    data = gather(given.train, given.validation, given.exclude, seed=given.seed)
    with progress_bar("steps") as show:
        model = train_terms(
            data,
            encoder=given.encoder,
            hyperbolic=not given.euclidean,
            steps=given.steps,
            bfloat16=given.bfloat16,
            seed=given.seed,
            progress=show,
        )
    model.save(given.output)
    print(json.dumps(model.record["validation"], indent=2))


if __name__ == "__main__":
    try:
        main()
    except KpeError as error:
        sys.exit(str(error))
