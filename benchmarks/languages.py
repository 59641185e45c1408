"""Other languages: the multilingual model beside YAKE and KeyBERT, the detection, and a map of two languages.

    KPE_DATA=... python -m benchmarks.languages scores
    KPE_DATA=... python -m benchmarks.languages detection
    KPE_DATA=... python -m benchmarks.languages map

Each peer is given its best setting on each test set, which flatters it. Lists are cached, so a stopped run goes on.
"""

import argparse
import json
import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import Any

import numpy as np

from kpe_core import Extractor, collection_map, read
from kpe_core.arrays import Floats
from kpe_core.documents.document import Document
from kpe_core.encoders import hub
from kpe_core.evaluation.protocols import Gold
from kpe_core.evaluation.statistics import paired_difference, with_interval
from kpe_core.output.tables import markdown_table
from kpe_core.rankers.methods import MULTILINGUAL_MODEL, fingerprint
from kpe_core.storage.cache import Cache
from kpe_core.storage.digests import digest
from kpe_core.text.detection import with_languages
from kpe_core.text.languages import language
from kpe_core.text.scripts import has_unspaced
from kpe_core.text.words import split_words

CORPORA = {
    "papyrus-fr": "fr", "taln-fr": "fr", "wikinews-fr": "fr", "psychology-es": "es", "dhd-de": "de",
    "news-rt-ru": "ru", "news-ng-ru": "ru", "csl-zh": "zh", "theses-pt": "pt", "akec-ar": "ar", "web-ja": "ja",
}  # fmt: skip
_ASKED = 20
_SHOWN = 10
Lists = list[list[str]]


def _ours(documents: Sequence[Document]) -> Lists:
    return [[phrase.text for phrase in own] for own in Extractor(MULTILINGUAL_MODEL).extract_many(documents, _ASKED)]


def _spaced(document: Document) -> str:
    """Neither peer finds the words of Chinese or Japanese, so they get ours."""
    if not has_unspaced(document.full_text[:200]):
        return document.full_text
    return " ".join(split_words(document.full_text, language(document.language)).forms)


def _yake(longest: int, documents: Sequence[Document]) -> Lists:
    from yake import KeywordExtractor

    extractor = KeywordExtractor(lan=documents[0].language, n=longest, top=_ASKED)
    return [[phrase for phrase, _ in extractor.extract_keywords(_spaced(document))] for document in documents]


@cache
def _keybert_model() -> Any:
    from keybert import KeyBERT
    from sentence_transformers import SentenceTransformer

    encoder = SentenceTransformer(str(hub.fetch(hub.MULTILINGUAL)))
    encoder.max_seq_length = 128  # The model's own setting, from a file that we do not download.
    model, known = KeyBERT(encoder), dict[str, Floats]()

    def embed(texts: Sequence[str], **_: object) -> Floats:
        """Its settings share most of their candidates."""
        new = [text for text in dict.fromkeys(texts) if text not in known]
        known.update(zip(new, encoder.encode(new, batch_size=128), strict=True))
        return np.array([known[text] for text in texts])

    model.model.embed = embed
    return model


def _keybert(longest: int, documents: Sequence[Document]) -> Lists:
    """Its own n-grams leap over stop words, and so are mostly not in the text. It does better with runs of words."""
    from sklearn.feature_extraction.text import CountVectorizer

    def runs(text: str) -> Iterator[str]:
        words = split_words(text, language(documents[0].language))
        for start in np.flatnonzero(np.array(words.tags) == "NN").tolist():
            for end in range(start + 1, min(start + longest, len(words)) + 1):
                if end > start + 1 and not (words.continues[end - 1] and words.tags[end - 1] == "NN"):
                    break
                yield words.phrase(start, end)

    texts = [document.full_text for document in documents]
    found = _keybert_model().extract_keywords(texts, vectorizer=CountVectorizer(analyzer=runs), top_n=_ASKED)
    return [[phrase for phrase, _ in own] for own in found]


def _f1(system: str, extract: Callable[[Sequence[Document]], Lists], documents: Sequence[Document]) -> Floats:
    """[documents, 2]: F1@5 by Porter's stemmer and by the language's own; NaN where no label is present."""
    kept, key = Cache("predictions", system), digest([document.full_text for document in documents])
    if not (stored := kept.get(key)):
        kept.put(key, stored := json.dumps(extract(documents)).encode())
    golds = ([Gold.of(own, "present") for own in (replace(one, language="en"), one)] for one in documents)
    return np.array(
        [
            [gold.score(phrases, (5,))[2, 0] if gold.keys else math.nan for gold in pair]
            for pair, phrases in zip(golds, json.loads(stored), strict=True)
        ]
    )


def scores(corpora: Sequence[str], split: str, compared: int) -> None:
    """Ours on all documents; then all three on the first `compared`, since KeyBERT encodes every candidate."""
    rows = []
    for name in corpora:
        documents = [replace(own, language=CORPORA[name]) for own in read(f"{name}.{split}")]
        some = documents[:compared]
        peers = {
            "YAKE": {n: _f1(f"yake {n}", partial(_yake, n), some) for n in (1, 2, 3)},
            "KeyBERT": {n: _f1(f"keybert {n}", partial(_keybert, n), some) for n in (1, 2)},
        }
        own = _f1(fingerprint(MULTILINGUAL_MODEL), _ours, documents)
        scored = ~np.isnan(own[:compared, 0])
        row = [f"`{name}`", int((~np.isnan(own[:, 0])).sum()), _both(own), int(scored.sum()), _both(own[:compared])]
        best = [max(runs.items(), key=lambda run: np.nanmean(run[1][:, 0])) for runs in peers.values()]
        rival = max((f1[scored, 0] for _, f1 in best), key=np.mean)
        lead = paired_difference(own[:compared][scored, 0], rival)
        row += [f"{_both(f1)} ({n})" for n, f1 in best]
        rows.append([*row, with_interval(lead.mean, lead.low, lead.high, signed=True)])
    header = ["Corpus", "Documents", "Ours", "Compared on", "Ours", "YAKE", "KeyBERT", "Lead over the better"]
    print(markdown_table(header, rows), end="")


def _both(f1: Floats) -> str:
    return " / ".join(f"{mean:.1f}" for mean in np.nanmean(f1, axis=0))


def detection(split: str) -> None:
    """How many of each corpus's documents get its language, and the openings of some that do not."""
    english = (
        "journals-en",
        "papyrus-en",
        "stackexchange-everyday",
        "inspec",
        "kp20k-1k",
        "duc2001",
        "krapivin",
        "nus",
    )
    for name, code in (CORPORA | dict.fromkeys((*english, "semeval2010-abstracts"), "en")).items():
        documents = list(with_languages(read(f"{name}.{split}")))
        print(f"{name}: {dict(Counter(document.language for document in documents).most_common())}")
        for other in [document for document in documents if document.language != code][:_SHOWN]:
            print(f"  {other.language}: {other.text[:100]!r}")


def two_languages(count: int) -> None:
    """How much the themes of English and French theses, mapped together, say of the language."""
    from sklearn.metrics import normalized_mutual_info_score

    parts = {code: read(f"papyrus-{code}.test", limit=count) for code in ("en", "fr")}
    found = collection_map([document.full_text for part in parts.values() for document in part])
    themes = [document["theme"] for document in found.documents]
    nmi = normalized_mutual_info_score([code for code, part in parts.items() for _ in part], themes)
    print(f"{len(themes)} documents, {len(set(themes))} themes: NMI with the language {100 * nmi:.1f}")
    print(*(theme["name"] for theme in found.themes if theme["parent"] is None), sep="\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("part", choices=("scores", "detection", "map"))
    parser.add_argument("--corpus", nargs="+", choices=CORPORA, default=list(CORPORA))
    parser.add_argument("--split", default="test")
    parser.add_argument("--documents", type=int, help="those compared with the peers (50), or mapped of each language")
    arguments = parser.parse_args()
    if arguments.part == "scores":
        scores(arguments.corpus, arguments.split, arguments.documents or 50)
    elif arguments.part == "detection":
        detection(arguments.split)
    else:
        two_languages(arguments.documents or 500)


if __name__ == "__main__":
    main()
