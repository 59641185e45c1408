"""Count the document frequencies that TF-IDF ships with: ``KPE_DATA=... python scripts/count_frequencies.py``."""

import gzip
import json
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from kpe_core.documents.sources import load_corpus
from kpe_core.rankers.baselines.phrases import vocabulary_of
from kpe_core.rankers.baselines.tfidf import SHIPPED
from kpe_core.storage.files import write_atomically
from kpe_core.text.words import Words, words_of

# Training splits only: abstracts, with news and questions for everyday words.
DOCUMENTS = {"acm.train": 6_000, "kptimes.train": 500, "kpcrowd.train": 450, "stackexchange.train": 1_000}
_FEWEST_DOCUMENTS = 3


def write_frequencies(documents: Iterable[Words], path: Path) -> None:
    """Count in how many `documents` each word occurs, leaving out the rarest. The same counts give the same bytes."""
    vocabularies = [vocabulary_of(words)[0] for words in documents]
    counts = Counter(word for vocabulary in vocabularies for word in vocabulary)
    kept = {word: count for word, count in sorted(counts.items()) if count >= _FEWEST_DOCUMENTS}
    content = json.dumps({"documents": len(vocabularies), "counts": kept})
    write_atomically(path, gzip.compress(content.encode(), mtime=0))


if __name__ == "__main__":
    documents = (document for name, count in DOCUMENTS.items() for document in load_corpus(name)[:count])
    write_frequencies(map(words_of, documents), SHIPPED)
