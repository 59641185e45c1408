"""Matching to MeSH: precision and recall on entry terms that were left out, and the time to load it twice.

Entry terms are left out of descriptors that stay. So that a wrong answer is possible where none is right, a quarter as
many descriptors are left out whole, and one name of each is asked for. A second trial has a short list, with no entry
terms to help. With ``--fit``, other descriptors are used in both ways to fit ``likeness.WEIGHTS``.
"""

import argparse
import os
import random
import tempfile
import time
from collections import Counter
from pathlib import Path

import numpy as np

from kpe_core.documents.readers.files import on_disk
from kpe_core.documents.readers.vocabularies import Label, read_vocabulary
from kpe_core.encoders.phrases import plain_encoder
from kpe_core.output.tables import text_table
from kpe_core.progress import silent
from kpe_core.terms.vocabulary import likeness
from kpe_core.terms.vocabulary.index import LabelIndex
from kpe_core.terms.vocabulary.vocabulary import Vocabulary, load_vocabulary
from kpe_core.text.keys import term_words
from kpe_core.training.terms.thesauri import Thesaurus, read_pairs

Question = tuple[str, str | None]


def left_out(labels: list[Label], count: int, *, fitting: bool) -> tuple[Vocabulary, list[Question]]:
    """The rest of MeSH, and the names to ask for, each with its descriptor if that stays. One name a descriptor."""
    chance = random.Random(0)
    names = _names(labels)
    half = _half(names, chance, fitting)
    gone = half[: count // 4]
    kept = [descriptor for descriptor in half[count // 4 :] if len(names[descriptor]) > 1][:count]
    questions: list[Question] = [(chance.choice([n for n in names[own] if n != own]), own) for own in kept]
    questions += [(chance.choice(names[descriptor]), None) for descriptor in gone]
    asked, dropped = {name for name, _ in questions}, set(gone)
    rest = [label for label in labels if label.text not in asked and label.preferred not in dropped]
    return Vocabulary(LabelIndex.of(rest, plain_encoder(), silent), plain_encoder()), questions


def short_list(labels: list[Label], count: int, *, fitting: bool) -> tuple[Vocabulary, list[Question]]:
    """A plain list of descriptors. Of each an entry term that is no variant is asked for, and a near miss:

    a parent, child or sibling in MeSH's trees that is not on the list.
    """
    chance = random.Random(0)
    names = _names(labels)
    others = {
        own: [name for name in names[own] if set(term_words(name)) != set(term_words(own))]
        for own in _half(names, chance, fitting)[-3 * count :]
    }
    listed = [own for own in others if others[own]][:count]
    questions: list[Question] = [(chance.choice(others[own]), own) for own in listed]
    trees = Thesaurus(read_pairs(Path(os.environ["KPE_DATA"], "hierarchies/train/mesh.tsv.gz")))
    for own in (lowered := list(map(str.lower, listed))):
        siblings = [child for parent in trees.parents[own] for child in trees.children[parent]]
        kinds = [sorted(set(kind) - set(lowered)) for kind in (trees.parents[own], trees.children[own], siblings)]
        if kinds := list(filter(None, kinds)):
            questions.append((chance.choice(chance.choice(kinds)), None))
    index = LabelIndex.of([Label(own, own) for own in listed], plain_encoder(), silent)
    return Vocabulary(index, plain_encoder()), questions


def _names(labels: list[Label]) -> dict[str, list[str]]:
    names: dict[str, list[str]] = {}
    for label in labels:
        names.setdefault(label.preferred, []).append(label.text)
    return names


def _half(names: dict[str, list[str]], chance: random.Random, fitting: bool) -> list[str]:
    """No descriptor that the weights are fitted on is ever scored."""
    return chance.sample(sorted(names), len(names))[fitting::2]


def fit(trials: list[tuple[Vocabulary, list[Question]]]) -> None:
    """Print the weights, fitted on the three nearest labels of each name that has neither a label nor a variant."""
    from sklearn.linear_model import LogisticRegression

    rows, right = [], []
    for vocabulary, questions in trials:
        index = vocabulary.index
        for name, descriptor in questions:
            if not index.spelt(name) and not index.varied(name):
                labels, cues = vocabulary.candidates(name)
                for place in np.argsort(-cues[:, 1])[:3]:
                    rows.append(cues[place])
                    right.append(index.terms[index.concepts[labels[place]]] == descriptor)
    weights = LogisticRegression(C=100, fit_intercept=False, max_iter=2000).fit(rows, right).coef_[0]
    print(dict(zip(likeness.WEIGHTS, weights.round(2).tolist(), strict=True)))


def score(vocabulary: Vocabulary, questions: list[Question]) -> None:
    """Print precision and recall by the kind of match, and what a name without a descriptor gets."""
    start = time.process_time()
    answers = [(vocabulary.match(name), descriptor) for name, descriptor in questions]
    print(f"{1000 * (time.process_time() - start) / len(questions):.0f} ms of CPU time a name")
    wanted = sum(descriptor is not None for _, descriptor in answers)
    given = Counter(match.match for match, descriptor in answers if match and descriptor)
    right = Counter(match.match for match, descriptor in answers if match and match.term == descriptor)
    false = Counter(match.match for match, descriptor in answers if match and not descriptor)
    counts = [(kind, given[kind], right[kind], false[kind]) for kind in ("label", "variant", "meaning")]
    counts.append(("all", given.total(), right.total(), false.total()))
    rows = [(kind, said, 100 * good / max(1, said), 100 * good / wanted, bad) for kind, said, good, bad in counts]
    print(f"{wanted} entry terms, and {len(answers) - wanted} names whose descriptor was left out")
    print(text_table(["By", "Matches", "Precision", "Recall", "Matches without a descriptor"], rows))
    meant = [(match.confidence, match.term == own) for match, own in answers if match and match.match == "meaning"]
    print("By meaning, both kinds together: mean confidence {:.2f}, share right {:.2f}".format(*np.mean(meant, axis=0)))


def load_twice(path: Path) -> None:
    """Print the CPU time of a load and a first look-up, with an empty cache and with a full one."""
    with tempfile.TemporaryDirectory() as home:
        os.environ["KPE_HOME"] = home
        for turn in ("first", "second"):
            plain_encoder.cache_clear()
            start = time.process_time()
            load_vocabulary(path).match("neoplasms")
            print(f"The {turn} load: {time.process_time() - start:.2f} s of CPU time")


def main() -> None:
    """Measure, or fit."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--fit", action="store_true")
    parser.add_argument("--count", type=int, default=1600, help="entry terms to leave out")
    given = parser.parse_args()
    path = Path(os.environ["KPE_DATA"], "sources/vocabularies/mesh-terms.tsv.gz")
    if not given.fit:
        load_twice(path)
    labels = read_vocabulary(on_disk(path))
    trials = [left_out(labels, given.count, fitting=given.fit), short_list(labels, given.count // 2, fitting=given.fit)]
    if given.fit:
        return fit(trials)
    for title, trial in zip(("All of MeSH", "A plain list"), trials, strict=True):
        print(f"\n{title}: {len(trial[0].index.labels):,} labels")
        score(*trial)
    return None


if __name__ == "__main__":
    main()
