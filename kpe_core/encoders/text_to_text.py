"""How likely a model of T5's kind finds each of many endings of one sentence about one text."""

import copy
import threading
from collections.abc import Sequence

import torch
from tokenizers import Tokenizer
from torch import Tensor, nn

from kpe_core.encoders import hub
from kpe_core.encoders.backbone import loading, tokenizer_of, weights_of
from kpe_core.encoders.devices import pick_device
from kpe_core.encoders.pieces import PieceSplitter
from kpe_core.errors import KpeError

POSITIONS = 512
_ROOM_FOR_A_PROMPT = 16
_ENDINGS_AT_ONCE = 12


class TextToText:
    """An encoder with its decoder, which any number of threads may share."""

    def __init__(self, name: str, *, device: str | None = None) -> None:
        folder, self._device = hub.fetch(name), pick_device(device)
        with loading(folder) as transformers:
            if not transformers.AutoConfig.from_pretrained(folder, trust_remote_code=False).is_encoder_decoder:
                raise KpeError(f"{name} has no decoder to read its encoder. Choose a model such as {hub.T5}.")
            self._model = weights_of(transformers.AutoModelForSeq2SeqLM, folder).eval().to(self._device)
            described = tokenizer_of(transformers, folder).backend_tokenizer.to_str()
        self.windows = PieceSplitter(described, POSITIONS - _ROOM_FOR_A_PROMPT).windows
        self._tokenizer = Tokenizer.from_str(described)
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(POSITIONS)
        self._tokenizer.encode_special_tokens = True
        self._busy = threading.Lock()

    def pieces(self, text: str, *, framed: bool = False) -> list[int]:
        """The pieces of `text`; if `framed`, with the special ones that the encoder expects."""
        readable = text.encode(errors="replace").decode()
        return list(self._tokenizer.encode(readable, add_special_tokens=framed).ids)

    @torch.no_grad()
    def likelihoods(self, text: str, opening: Sequence[int], endings: Sequence[Sequence[int]]) -> Tensor:
        """[endings]: the log-probability that the decoder, having said `opening` of `text`, goes on with each.

        The text and the opening are read once, and their keys and values serve every ending.
        """
        model, device = self._model, self._device
        said = [model.config.decoder_start_token_id, *opening]
        totals = torch.zeros(len(endings))
        by_length = sorted(range(len(endings)), key=lambda index: len(endings[index]))
        with self._busy:
            read = model.get_encoder()(torch.tensor([self.pieces(text, framed=True)], device=device))[0]
            begun = model(
                encoder_outputs=(read,), decoder_input_ids=torch.tensor([said], device=device), use_cache=True
            )
        for first in range(0, len(endings), _ENDINGS_AT_ONCE):
            some = by_length[first : first + _ENDINGS_AT_ONCE]
            rows = nn.utils.rnn.pad_sequence([torch.tensor(endings[index]) for index in some], True, -1).to(device)
            logits = begun.logits[:, -1:].expand(len(some), -1, -1)
            if rows.shape[1] > 1:
                past = copy.deepcopy(begun.cache)
                past.batch_repeat_interleave(len(some))
                with self._busy:
                    later = model(
                        encoder_outputs=(read.expand(len(some), -1, -1),),
                        decoder_input_ids=rows[:, :-1].clamp_min(0),
                        cache=past,
                        use_cache=True,
                    )
                logits = torch.cat([logits, later.logits], dim=1)
            losses = nn.functional.cross_entropy(
                logits.flatten(0, 1), rows.flatten(), ignore_index=-1, reduction="none"
            )
            totals[some] = -losses.view(rows.shape).sum(dim=1).cpu()
        return totals
