"""BERTopic's side of ``benchmarks.themes``. It runs in an environment of its own, and speaks JSON through its pipes."""

import hashlib
import json
import sys
from pathlib import Path

import numpy as np
from bertopic import BERTopic
from sentence_transformers import SentenceTransformer
from umap import UMAP


def main() -> None:
    """Cluster each subset of the texts with BERTopic's defaults and a seed. An outlier joins the nearest topic."""
    job = json.load(sys.stdin)
    texts = job["texts"]
    stored = Path(job["cache"], f"{hashlib.sha256(json.dumps(texts).encode()).hexdigest()}.npy")
    if not stored.exists():
        stored.parent.mkdir(parents=True, exist_ok=True)
        np.save(stored, SentenceTransformer(job["encoder"], device="cpu").encode(texts))
    embeddings = np.load(stored)
    results = []
    for subset in job["subsets"]:
        chosen = [texts[number] for number in subset]
        model = BERTopic(umap_model=UMAP(n_neighbors=15, n_components=5, min_dist=0.0, metric="cosine", random_state=0))
        topics, _ = model.fit_transform(chosen, embeddings[subset])
        if -1 in topics:
            topics = model.reduce_outliers(chosen, topics, strategy="embeddings", embeddings=embeddings[subset])
        results.append(list(map(int, topics)))
    json.dump(results, sys.stdout)


if __name__ == "__main__":
    main()
