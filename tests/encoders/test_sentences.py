import json
import shutil

import pytest
import torch
from transformers import AutoModel, AutoTokenizer

from kpe_core import KpeError
from kpe_core.encoders.encoder import Encoder
from kpe_core.rankers.baselines.embedrank import EmbedRank
from kpe_core.text.words import split_words

TEXT = "Coral reefs bleach in warm water."


def sentence_model(tiny_encoder, folder, pooling, modules=("Transformer", "Pooling")):
    shutil.copytree(tiny_encoder, folder)
    listed = [{"type": f"sentence_transformers.models.{kind}", "path": f"1_{kind}"} for kind in modules]
    (folder / "modules.json").write_text(json.dumps(listed))
    (folder / "1_Pooling").mkdir()
    (folder / "1_Pooling" / "config.json").write_text(json.dumps(pooling))
    return Encoder(str(folder), onnx=False)


@pytest.mark.parametrize(
    ("name", "pooling", "prefix", "pool"),
    [
        ("bge", {"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False}, "", lambda states: states[0]),
        ("most", {"pooling_mode": "max"}, "", lambda states: states.amax(0)),
        ("e5-base-v2", {"pooling_mode_mean_tokens": True}, "query: ", lambda states: states.mean(0)),
    ],
)
def test_embedrank_pools_and_prefixes_as_the_model_asks(tiny_encoder, tmp_path, name, pooling, prefix, pool):
    model, tokenizer = AutoModel.from_pretrained(tiny_encoder), AutoTokenizer.from_pretrained(tiny_encoder)

    @torch.no_grad()
    def embedding(text):
        return pool(model(**tokenizer(prefix + text, return_tensors="pt")).last_hidden_state[0])

    ranking = EmbedRank(sentence_model(tiny_encoder, tmp_path / name, pooling)).rank(split_words(TEXT))
    phrases = map(ranking.candidates.text, range(len(ranking.candidates)))
    expected = [float(torch.cosine_similarity(embedding(phrase), embedding(TEXT), dim=0)) for phrase in phrases]
    assert expected and ranking.scores.tolist() == pytest.approx(expected, abs=2e-6)


def test_a_model_with_further_layers_is_refused(tiny_encoder, tmp_path):
    encoder = sentence_model(tiny_encoder, tmp_path / "labse", {"pooling_mode": "cls"}, ["Pooling", "Dense"])
    with pytest.raises(KpeError, match="further layers"):
        EmbedRank(encoder)
