"""Decoders, T5, SentencePiece, attention, and the models that are refused."""

import json
import shutil

import pytest
import torch
from torch.testing import assert_close

from kpe_core import KpeError
from kpe_core.encoders.encoder import Encoder, shared_encoder
from kpe_core.encoders.text_to_text import TextToText
from kpe_core.text.words import split_words

TEXT = "Warm reefs, kelp (seaweed) and the model's data."


def test_a_decoder_starts_on_its_own_piece_and_its_document_has_seen_the_text(tiny_decoder):
    decoder = shared_encoder(tiny_decoder)
    one, other = (split_words(f"Coral reefs {end}") for end in ("bleach in warm water.", "shelter young fish."))
    [window] = decoder.windows(one)
    assert (decoder.causal, decoder.has_cls, window.ids[0], window.bounds[0]) == (True, False, 0, 1)
    first, second = decoder.encode([one, other])
    assert_close(first.words[:2], second.words[:2], atol=1e-5, rtol=1e-5)
    assert_close(first.document[0], decoder.run([window])[0][1:].mean(dim=0))
    assert not torch.allclose(first.document, second.document, atol=1e-2)


def test_t5_s_encoder_reads_sentencepiece_s_pieces_of_the_running_text(tiny_t5):
    from transformers import AutoTokenizer, T5EncoderModel

    encoder, words = shared_encoder(tiny_t5), split_words(TEXT)
    tokenizer, [window] = AutoTokenizer.from_pretrained(tiny_t5), encoder.windows(words)
    pieces = tokenizer.convert_ids_to_tokens(window.ids)
    spelt = ["".join(pieces[start:end]) for start, end in zip(window.bounds, window.bounds[1:], strict=False)]
    assert spelt[:6] == ["▁Warm", "▁reefs", ",", "▁kelp", "▁(", "seaweed"]
    with torch.no_grad():
        expected = T5EncoderModel.from_pretrained(tiny_t5)(torch.from_numpy(window.ids)[None]).last_hidden_state[0]
    assert not encoder.causal
    assert_close(encoder.encode([words])[0].document[0, -1], expected[:-1].mean(dim=0), atol=1e-5, rtol=1e-5)


@pytest.mark.parametrize("model", ["tiny_encoder", "tiny_decoder", "tiny_t5"])
def test_attention_comes_with_the_same_states_and_rows_that_sum_to_one(model, request):
    folder = request.getfixturevalue(model)
    encoder = shared_encoder(folder, attention=True)
    [window] = encoder.windows(split_words(TEXT))
    states, maps = encoder.attend(window)
    assert_close(states, shared_encoder(folder).run([window])[0], atol=1e-4, rtol=1e-4)
    assert_close(maps.sum(dim=-1), torch.ones(encoder.layers, 2, len(window.ids)))
    assert bool(maps.triu(1).any()) != encoder.causal


def test_shared_keys_give_the_likelihoods_of_whole_passes(tiny_t5):
    from transformers import T5ForConditionalGeneration

    model, reference = TextToText(tiny_t5), T5ForConditionalGeneration.from_pretrained(tiny_t5)
    opening, endings = [7, 8], [[9], *(list(range(20 + size, 20 + 2 * size)) for size in range(14, 0, -1))]
    text = torch.tensor([model.pieces(TEXT, framed=True)])
    expected = []
    for ending in endings:
        with torch.no_grad():
            chances = reference(text, labels=torch.tensor([opening + ending])).logits[0, 2:].log_softmax(dim=-1)
        expected.append(chances[range(len(ending)), ending].sum())
    assert_close(model.likelihoods(TEXT, opening, endings), torch.stack(expected), atol=1e-3, rtol=1e-4)


def test_a_model_without_its_tokenizer_is_refused(tiny_encoder, tmp_path):
    for name in ("config.json", "model.safetensors"):
        shutil.copy(f"{tiny_encoder}/{name}", tmp_path)
    with pytest.raises(KpeError, match="tokenizer"):
        Encoder(str(tmp_path))


def test_a_model_s_own_code_is_neither_run_nor_asked_about(tiny_encoder, tmp_path, capsys):
    shutil.copytree(tiny_encoder, tmp_path, dirs_exist_ok=True)
    config = json.loads((tmp_path / "config.json").read_bytes())
    own = {"model_type": "unheard-of", "auto_map": {"AutoConfig": "own.Config", "AutoModel": "own.Model"}}
    (tmp_path / "config.json").write_text(json.dumps(config | own))
    with pytest.raises(KpeError, match="custom code"):
        Encoder(str(tmp_path))
    assert capsys.readouterr().out == ""


@pytest.mark.parametrize(
    ("kind", "sizes", "reason"),
    [
        (
            "ViT",
            {"hidden_size": 8, "num_attention_heads": 2, "intermediate_size": 8, "num_hidden_layers": 1},
            "read text",
        ),
        (
            "Canine",
            {"hidden_size": 8, "num_attention_heads": 2, "intermediate_size": 8, "num_hidden_layers": 1},
            "every piece",
        ),
    ],
)
def test_a_model_that_cannot_be_probed_is_refused_with_the_reason(tiny_encoder, tmp_path, kind, sizes, reason):
    import transformers

    shutil.copytree(tiny_encoder, tmp_path, dirs_exist_ok=True)
    transformers.AutoModel.from_config(getattr(transformers, f"{kind}Config")(**sizes)).save_pretrained(tmp_path)
    with pytest.raises(KpeError, match=reason):
        Encoder(str(tmp_path))


def test_an_export_that_is_right_only_for_short_windows_is_not_used(tiny_encoder, tmp_path, monkeypatch, caplog):
    from kpe_core.encoders.backbone import Backbone

    monkeypatch.setenv("KPE_HOME", str(tmp_path))
    forward = Backbone.forward
    monkeypatch.setattr(Backbone, "forward", lambda self, ids: forward(self, ids) + (1 if ids.shape[1] > 70 else 0))
    Encoder(tiny_encoder)
    assert "runs in PyTorch" in caplog.text
