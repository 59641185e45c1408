import pytest
import torch
from transformers import AutoModel, AutoTokenizer

from kpe_core.encoders.phrases import PhraseEncoder

PHRASES = ["coral reef", "a", "great barrier reef of australia", "sea", "reef coral"]


def test_packed_phrases_give_what_transformers_gives_for_each_alone(tiny_encoder):
    model, tokenizer = AutoModel.from_pretrained(tiny_encoder), AutoTokenizer.from_pretrained(tiny_encoder)
    with torch.no_grad():
        alone = [model(**tokenizer(phrase, return_tensors="pt")).last_hidden_state[0].mean(0) for phrase in PHRASES]
    assert PhraseEncoder(tiny_encoder).vectors(PHRASES) == pytest.approx(torch.stack(alone), abs=1e-5)


def test_any_text_is_a_phrase(tiny_encoder):
    encoder = PhraseEncoder(tiny_encoder)
    assert encoder.vectors([]).shape == (0, 32)
    assert encoder.vectors(["", "\ud800", "word " * 1000]).isfinite().all()
    (pieces,) = encoder.pieces(["[SEP]"])
    assert pieces.count(pieces[-1]) == 1
