"""Count the document frequencies that TF-IDF ships with: ``KPE_DATA=... python scripts/count_frequencies.py``."""

from kpe_core.documents.sources import load_corpus
from kpe_core.rankers.baselines.tfidf import SHIPPED, Frequencies
from kpe_core.text.words import words_of

# Training splits only: abstracts, with news and questions for everyday words.
DOCUMENTS = {"acm.train": 6_000, "kptimes.train": 500, "kpcrowd.train": 450, "stackexchange.train": 1_000}

if __name__ == "__main__":
    documents = (document for name, count in DOCUMENTS.items() for document in load_corpus(name)[:count])
    Frequencies.count(map(words_of, documents)).save(SHIPPED)
