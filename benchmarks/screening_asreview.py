"""ASReview's default model on one review. ``screening.py --asreview`` runs it.

    PYTHON -m benchmarks.screening_asreview < review.json

PYTHON is that of an environment with ``asreview``. It prints the model's name and the reading order of each start.
"""

import json
import sys

import numpy as np
import pandas as pd

from benchmarks.screening_simulation import reading_order


def main() -> None:
    import asreview
    from asreview.models.models import get_ai_config

    review = json.load(sys.stdin)
    default = get_ai_config()
    cycle = asreview.ActiveLearningCycle.from_meta(default["value"])
    features = cycle.transform(pd.DataFrame({"title": review["titles"], "abstract": review["abstracts"]}))
    labels = np.array(review["included"], dtype=int)

    def rank(read: list[int]) -> list[int]:
        return list(cycle.fit(features[read], labels[read]).rank(features))

    orders = [reading_order(rank, review["included"], start, review["batch_share"]) for start in review["starts"]]
    json.dump({"name": f"ASReview {asreview.__version__}, {default['label']}", "orders": orders}, sys.stdout)


if __name__ == "__main__":
    main()
