"""Annif's MLLM, its Omikuji (Bonsai) and their ensembles on one catalogue. ``subjects.py --annif`` runs it.

    PYTHON subjects_annif.py FOLDER

PYTHON is that of an environment with ``annif[omikuji]`` and NLTK's ``punkt_tab``. FOLDER holds ``terms.ttl``,
``train.tsv`` and ``texts.json``, and gets ``annif.json``: each system's ten best concept numbers for each text.
"""

import json
import os
import sys
from pathlib import Path

PROJECTS = """
[mllm]
backend=mllm
limit=100

[omikuji]
backend=omikuji
limit=100
ngram=2
min_df=2
cluster_balanced=False
cluster_k=100
max_depth=3
"""
SHARED = "language=en\nanalyzer=snowball(english)\nvocab=terms\n"
MLLM_WEIGHTS = (0.1, 0.25, 0.5, 0.75)
MLLM_DOCUMENTS = 1_000  # Its model has a few features, and Annif's tutorial trains it on fewer.


def main(folder: Path) -> None:
    os.chdir(folder)
    Path("projects.cfg").write_text(PROJECTS.replace("]\n", "]\n" + SHARED))
    from annif.corpus import Document, DocumentFileTSV, LimitingDocumentCorpus
    from annif.registry import AnnifRegistry
    from annif.suggestion import SuggestionBatch
    from annif.vocab import VocabFileSKOS

    registry = AnnifRegistry("projects.cfg", "data", False)
    registry.get_vocab("terms").load_vocabulary(VocabFileSKOS("terms.ttl"), force=True)
    texts = [Document(text=text) for text in json.loads(Path("texts.json").read_text())]
    batches = {}
    for name in ("mllm", "omikuji"):
        project = registry.get_project(name)
        corpus = DocumentFileTSV("train.tsv", project.subjects)
        project.train(LimitingDocumentCorpus(corpus, MLLM_DOCUMENTS) if name == "mllm" else corpus, jobs=1)
        batches[name] = project.suggest(texts)
    for weight in MLLM_WEIGHTS:  # What Annif's "ensemble" backend does with its sources.
        sources = [batches["mllm"], batches["omikuji"]]
        batches[f"ensemble {weight}"] = SuggestionBatch.from_averaged(sources, [weight, 1 - weight])
    lists = {
        name: [
            [int(project.subjects[hit.subject_id].uri.rpartition("/")[2]) for hit in row] for row in batch.filter(10)
        ]
        for name, batch in batches.items()
    }
    Path("annif.json").write_text(json.dumps(lists))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
