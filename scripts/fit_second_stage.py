"""Fit the second stage of a HyperMatch model, and write the model with it to a folder.

It reads the corpora from ``$KPE_DATA``, and the news files that ``scripts.news_corpus`` writes. The model's weights are
copied as they are. It takes about ten minutes on one core.
"""

import argparse
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from tqdm import tqdm

from kpe_core.documents.sources import load_corpus
from kpe_core.rankers.hypermatch.checkpoint import Checkpoint
from kpe_core.rankers.hypermatch.ranker import HyperMatch
from kpe_core.rankers.hypermatch.second_stage import Rescorer, SecondStage
from kpe_core.rankers.methods import checkpoint_folder
from kpe_core.rankers.ranking import Ranking
from kpe_core.text.words import words_of
from kpe_core.training.second_stage import LabelledRanking, with_specific_terms, with_whole_documents


def ranked(model: HyperMatch, news: Path, corpus: str, count: int) -> list[LabelledRanking]:
    """The first `count` documents of a corpus, with their first-stage scores. Their vectors are not kept."""
    checkpoint, examples = model.checkpoint, []
    source = news / f"{corpus}.jsonl" if corpus.startswith("news.") else corpus
    for document in tqdm(load_corpus(source)[:count], corpus, disable=None):
        full = model.rank(words_of(document))
        first = Ranking(candidates=full.candidates, scores=full.scores, fragments=full.fragments, listing=full.listing)
        rescorer = Rescorer(first, SecondStage(), checkpoint.architecture.logit_scale, checkpoint.calibration)
        examples.append(LabelledRanking(document, rescorer))
    return examples


def with_longer_labels(corpus: list[LabelledRanking]) -> list[LabelledRanking]:
    """The documents that have labels of several words, with only those labels."""
    examples = []
    for example in corpus:
        if labels := tuple(label for label in example.document.keyphrases if " " in label):
            examples.append(LabelledRanking(replace(example.document, keyphrases=labels), example.rescorer))
    return examples


def fitted(ranked: Callable[[str, int], list[LabelledRanking]], papers: int) -> SecondStage:
    """The shipped recipe. The corpora's weights were chosen on their validation splits.

    The confidence in a paper is fitted on CiteULike alone. Its labels are those of several readers, while an author's
    five keywords leave most good phrases out. Many of the news labels are single names, which are no whole terms.
    """
    inspec, stories = ranked("inspec.train", 500), ranked("news.train", 300)
    unseen_stories = with_longer_labels(ranked("news.validation", 108))
    computing, biology = ranked("whole-krapivin.train", papers), ranked("whole-citeulike.train", papers)
    stage = with_whole_documents(SecondStage(), [*[computing] * 3, *[biology] * 2], [biology])
    return with_specific_terms(stage, [*[inspec] * 4, stories, with_longer_labels(stories)], [inspec], [unseen_stories])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", help="a HyperMatch model's name or folder")
    parser.add_argument("--output", type=Path, required=True, help="the folder to write; it may be the model's own")
    parser.add_argument("--news", type=Path, default=Path(), help="the folder of the news files")
    parser.add_argument("--papers", type=int, default=30, help="how many whole papers of each corpus to learn from")
    arguments = parser.parse_args()
    if (folder := checkpoint_folder(arguments.model)) is None:
        parser.error(f"{arguments.model} is no HyperMatch model.")
    checkpoint = replace(Checkpoint.load(folder), second_stage=None)
    stage = fitted(partial(ranked, HyperMatch(checkpoint, precision="int8"), arguments.news), arguments.papers)
    replace(checkpoint, second_stage=stage).save(arguments.output)
    print(stage)


if __name__ == "__main__":
    main()
