"""Test the reasons why some baselines differ from their published rows: ``python -m benchmarks.baseline_gaps``.

Each variant changes one choice to the way that other implementations make it.
docs/results/keyphrases.md quotes the table.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache

import numpy as np

from kpe_core.documents.corpora.named import load_named
from kpe_core.evaluation.protocols import Protocol
from kpe_core.evaluation.results import paper_figures, shipped
from kpe_core.evaluation.run import evaluate
from kpe_core.output.tables import Cell, Table
from kpe_core.plotting import paper_tables
from kpe_core.rankers import methods
from kpe_core.rankers.baselines.phrases import by_phrase, by_sum_of_words
from kpe_core.rankers.baselines.word_graphs import text_rank
from kpe_core.rankers.ranking import Ranking
from kpe_core.text.candidates import Candidates, ngrams
from kpe_core.text.words import Words, words_of

Variant = Callable[[Sequence[Words]], list[Ranking]]


def whole_ngrams(corpus: Sequence[Words]) -> list[Ranking]:
    """n-grams of up to 3 words, each scored as a whole with the corpus's own frequencies"""
    found = [ngrams(words, 3) for words in corpus]
    containing = Counter(key for candidates in found for key in candidates.keys)
    rarities = (np.log(len(found) / np.array([containing[key] for key in own.keys])) for own in found)
    return [by_phrase(own, np.bincount(own.phrases) * rarity) for own, rarity in zip(found, rarities, strict=True)]


def best_third(corpus: Sequence[Words]) -> list[Ranking]:
    """Only runs of the best third of the words, as first described"""
    rankings = []
    for words in corpus:
        ranks = text_rank().word_ranks(words)
        distinct = sorted({form.lower(): rank for form, rank in zip(words.forms, ranks, strict=True) if rank}.values())
        edges = np.flatnonzero(np.diff(np.concatenate([[False], ranks >= distinct[2 * len(distinct) // 3], [False]])))
        rankings.append(by_sum_of_words(Candidates.at(words, list(zip(edges[::2], edges[1::2], strict=True))), ranks))
    return rankings


def three_words(corpus: Sequence[Words]) -> list[Ranking]:
    """Phrases of up to 3 words, as first described"""
    rankings = map(methods.load_ranker("positionrank").rank, corpus)
    return [Ranking(candidates=own.candidates, scores=own.scores * (own.candidates.lengths <= 3)) for own in rankings]


def nested_kept(corpus: Sequence[Words]) -> list[Ranking]:
    """A phrase that only occurs inside a better one is kept"""
    return list(map(methods.load_ranker("yake").rank, corpus))


TRIALS: list[tuple[str, Variant, str, Protocol]] = [
    *(("tfidf", whole_ngrams, corpus, "standard") for corpus in paper_figures.LAYER_PAPER_CORPORA),
    *(("tfidf", whole_ngrams, corpus, "present") for corpus in ("inspec", "nus")),
    *(("textrank", best_third, corpus, "present") for corpus in ("inspec", "nus")),
    ("positionrank", three_words, "semeval2010", "standard"),
    *(
        ("yake", nested_kept, corpus, "standard")
        for corpus in ("inspec", "semeval2010")
        if "yake" in methods.available()
    ),
]


@cache
def _words(corpus: str) -> dict[str, Words]:
    return {document.id: words_of(document) for document in load_named(corpus)}


def trial(method: str, variant: Variant, corpus: str, protocol: Protocol) -> list[Cell]:
    """A row: F1@10 as published, as shipped, and in the variant, whose every phrase is listed."""
    rankings = dict(zip(_words(corpus), variant(list(_words(corpus).values())), strict=True))
    lists = {id: [own.candidates.text(best) for best in own.best[:40]] for id, own in rankings.items()}
    scores = evaluate(load_named(corpus), lambda document: lists[document.id], protocol, [10])
    paper = paper_tables.hypermatch_paper if protocol == "present" else paper_tables.layer_paper
    row = next(row for row in paper(corpus, shipped.read_results()).rows if row.name == methods.label(method))
    assert row.published and row.measured
    where: list[Cell] = [row.name, paper_tables.corpus_label(corpus), protocol, len(scores.ids)]
    return [*where, row.published[1], row.measured.f1["10"][0], scores.summary()["f1"]["10"], variant.__doc__]


if __name__ == "__main__":
    header = ["Method", "Corpus", "Protocol", "Documents", "Published", "Ours", "Variant", "The variant"]
    table = Table("One choice changed", "F1@10.", header, [trial(*own) for own in TRIALS])
    print(table.written("text"))
