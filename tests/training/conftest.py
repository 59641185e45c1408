"""A corpus that a tiny random encoder can learn: the keyphrase is always one of a few known terms."""

import json
import random

import pytest

from kpe_core.documents.document import Document

TERMS = ["quantum zigzag", "jazz quiz", "oxygen fizz", "pixel buzz"]
FILLER = "table garden window morning letter river paper street animal dinner winter station".split()  # noqa: SIM905


def corpus(size, seed):
    draw = random.Random(seed)
    documents = []
    for number in range(size):
        term = draw.choice(TERMS)
        parts = [term, *(" ".join(draw.sample(FILLER, 2)) for _ in range(5))]
        draw.shuffle(parts)
        documents.append(Document(id=str(number), text="The " + ", the ".join(parts) + ".", keyphrases=(term,)))
    return documents


@pytest.fixture(scope="session")
def corpora():
    """Training and validation corpora, by name."""
    return {"training": corpus(32, 0)}, {"validation": corpus(10, 1)}


@pytest.fixture(scope="session")
def corpus_files(corpora, tmp_path_factory):
    """The same two corpora as files."""
    folder = tmp_path_factory.mktemp("corpora")
    for name, documents in (corpora[0] | corpora[1]).items():
        lines = [json.dumps({"id": d.id, "text": d.text, "keyphrases": d.keyphrases}) for d in documents]
        (folder / f"{name}.jsonl").write_text("\n".join(lines))
    return folder / "training.jsonl", folder / "validation.jsonl"


@pytest.fixture
def settings(tiny_encoder):
    from kpe_core.training.settings import TrainingSettings

    changes = {"rank": 16, "word_width": 16, "learning_rate": 0.02, "encoder_learning_rate": 0.003, "patience": 0}
    return TrainingSettings(encoder=tiny_encoder, depth=0).changed(changes)
