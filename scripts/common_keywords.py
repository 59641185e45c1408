"""Build the shipped set of common keywords, and fit its network on validation documents.

    python scripts/common_keywords.py CORPORA

CORPORA is the folder of the files that ``checkpoints/subjects/README.md`` lists.
"""

import json
import re
import sys
from collections import Counter, defaultdict
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
from scipy.sparse import csr_array
from sklearn.feature_extraction.text import TfidfVectorizer

from kpe_core.documents.document import Document
from kpe_core.documents.reading import ReadOptions
from kpe_core.documents.sources import load_corpus
from kpe_core.encoders import hub
from kpe_core.encoders.phrases import plain_encoder
from kpe_core.subjects.embedding import normalized
from kpe_core.subjects.examples import indicator_rows
from kpe_core.subjects.keyword_features import keyword_candidates
from kpe_core.subjects.keywords import FILE, CommonKeywords, packed, stems_of
from kpe_core.subjects.network import SubjectNetwork
from kpe_core.subjects.ranks import best
from kpe_core.subjects.reading import DocumentReader
from kpe_core.text.words import words_of

TRAINING = ("acm", "journals-en", "papyrus-en", "kp20k-2k", "kptimes", "stackexchange", "stackexchange-everyday")
VALIDATION = ("kp20k-2k", "journals-en", "stackexchange-everyday", "acm", "papyrus-en")
FEWEST_USES = 3
STEMS_A_CENTROID = 48
COMPANIONS = 40
_HOUSE_TAG = re.compile(r"nyc|.* citizen")  # A newspaper's section and a forum's tags for passports, as stems.
_PLAIN_KEYWORD = re.compile(r"(?=.*[A-Za-z]{3})[A-Za-z0-9][A-Za-z0-9' -]{2,50}")


def corpus(folder: Path, name: str) -> list[Document]:
    return load_corpus(next(folder.glob(f"{name}.jsonl*")), ReadOptions(language="en"))


def key_of(keyword: str) -> str:
    return " ".join(stems_of(keyword))


def usual_spelling(spellings: Counter[str]) -> str:
    """The commonest one, in small letters if a fifth of the authors wrote it so."""
    lower = Counter[str]()
    for spelling, count in spellings.items():
        lower[spelling.lower()] += count
    [(commonest, count)] = lower.most_common(1)
    if 5 * spellings[commonest] >= count:
        return commonest
    return next(spelling for spelling, _ in spellings.most_common() if spelling.lower() == commonest)


def companion_arrays(users: list[set[int]], documents: int) -> dict[str, Any]:
    """For each keyword, the others that its `users` chose most often. Of equals, the commoner keyword is kept."""
    choices = indicator_rows(users, documents)
    together = (choices @ choices.T).tocsr()
    together.setdiag(0)
    together.eliminate_zeros()
    together.sort_indices()
    uses = choices.sum(axis=1)
    merit = together.data + (uses / (uses.max() + 1))[together.indices]
    rows = [start + best(merit[start:end], COMPANIONS) for start, end in pairwise(together.indptr)]
    kept = np.concatenate(rows)
    return {
        "companions.counts": together.data[kept].clip(max=255).astype(np.uint8),
        "companions.terms": together.indices[kept].astype(np.uint16),
        "companions.starts": np.cumsum([0, *map(len, rows)], dtype=np.int32),
    }


def keyword_arrays(documents: list[Document]) -> dict[str, Any]:
    texts = [f" {key_of(document.full_text)} " for document in documents]
    users, spellings = defaultdict[str, set[int]](set), defaultdict[str, Counter[str]](Counter)
    for row, document in enumerate(documents):
        for keyword in filter(_PLAIN_KEYWORD.fullmatch, document.keyphrases):
            users[key := key_of(keyword)].add(row)
            spellings[key][keyword] += 1
    keys = sorted(key for key in users if len(users[key]) >= FEWEST_USES and not _HOUSE_TAG.fullmatch(key))
    terms = [usual_spelling(spellings[key]) for key in keys]
    tfidf = TfidfVectorizer(analyzer=str.split, sublinear_tf=True, min_df=4, max_df=0.2, max_features=40_000)
    weights = csr_array(tfidf.fit_transform(texts))
    columns, values = [], []
    for key in keys:
        rows = weights[sorted(users[key])]
        stems, places = np.unique(rows.indices, return_inverse=True)
        # A word of one document alone says little about the keyword.
        centroid = np.bincount(places, rows.data) * (1 - 0.6 / np.bincount(places))
        heaviest = best(centroid, STEMS_A_CENTROID)
        columns.append(stems[heaviest])
        values.append(normalized(centroid[heaviest]))
    absent = [(sum(f" {key} " not in texts[row] for row in users[key]) + 1) / (len(users[key]) + 3) for key in keys]
    stored_texts = json.dumps([terms, tfidf.get_feature_names_out().tolist()], separators=(",", ":")).encode()
    return {
        "texts": np.frombuffer(stored_texts, np.uint8),
        "vectors": packed(normalized(plain_encoder().vectors(terms).numpy())),
        "uses": np.array([len(users[key]) for key in keys], np.uint16),
        "absent": np.array(absent, np.float16),
        "idf": tfidf.idf_.astype(np.float16),
        "columns": np.concatenate(columns).astype(np.uint16),
        "weights": (np.concatenate(values) * 255).round().astype(np.uint8),
        "starts": np.cumsum([0, *map(len, columns)], dtype=np.int32),
        **companion_arrays([users[key] for key in keys], len(documents)),
    }


def fitted_network(keywords: CommonKeywords, documents: list[Document]) -> SubjectNetwork:
    reader, keys = DocumentReader(), list(map(key_of, keywords.terms))
    rows, is_chosen = [], []
    for document in documents:
        embedding = reader.embedding(document, words_of(document), hub.MINILM)
        candidates = keyword_candidates(keywords, document.full_text, embedding)
        chosen = set(map(key_of, document.keyphrases))
        rows.append(candidates.features)
        is_chosen += [keys[term] in chosen for term in candidates.terms]
    features = np.concatenate(rows)
    return SubjectNetwork.untrained(features).fitted(features, np.array(is_chosen), pull=80.0, steps=100)


def main(folder: Path) -> None:
    arrays = keyword_arrays([document for name in TRAINING for document in corpus(folder, f"{name}.train")])
    validation = [document for name in VALIDATION for document in corpus(folder, f"{name}.validation")]
    network = fitted_network(CommonKeywords.of_arrays(arrays), validation)
    safetensors.numpy.save_file(arrays | network.arrays(), FILE)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
