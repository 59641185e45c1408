from collections import Counter

import pytest

from kpe_core.documents.document import Document
from kpe_core.training.counting import fold_of
from kpe_core.training.plan import Plan, with_joined
from kpe_core.training.settings import TrainingSettings

CORPUS = [
    Document(id=str(n), text=f"term{n} " + "word " * (20 + n * 7 % 200), keyphrases=(f"term{n}",)) for n in range(400)
]


def plan(**changes):
    return Plan([CORPUS], TrainingSettings(**changes), lambda document: len(document.text))


def test_an_epoch_in_fours_of_like_length_has_every_document_once_and_little_padding():
    sorting = plan(like_lengths=True, epochs=2)
    epochs = [[d for step in range(first, first + 50) for d in sorting.batch(step)] for first in (0, 50)]
    assert Counter(epochs[0]) == Counter(epochs[1]) == Counter(CORPUS)
    assert epochs[0] != epochs[1]
    lengths = [len(document.text) for document in epochs[0]]
    assert sum(4 * max(lengths[first : first + 4]) for first in range(0, 400, 4)) < 1.03 * sum(lengths)
    assert plan(like_lengths=True, epochs=2).batch(77) == sorting.batch(77)


def test_joined_documents_keep_every_label_and_mix_no_folds():
    joined = with_joined(CORPUS, TrainingSettings(joined=0.5))
    assert sorted(label for d in joined for label in d.keyphrases) == sorted(d.keyphrases[0] for d in CORPUS)
    long = [document for document in joined if len(document.keyphrases) > 1]
    assert len(long) > 20
    for document in long:
        assert {fold_of(CORPUS[int(label[4:])]) for label in document.keyphrases} == {fold_of(document)}


def test_a_run_taken_up_at_a_later_step_warms_up_and_then_keeps_the_whole_runs_rates():
    whole, later = plan(epochs=10), plan(epochs=10, first_step=200)
    assert later.rate(200) == pytest.approx(whole.rate(200) / 50)
    assert later.rate(300) == whole.rate(300) < whole.rate(200)
