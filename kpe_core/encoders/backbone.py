"""A Hugging Face model in PyTorch, checked to be one whose states can be read piece by piece."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from kpe_core.arrays import Weights
from kpe_core.encoders import changes, hub
from kpe_core.encoders.devices import limit_torch_threads
from kpe_core.encoders.pieces import Window
from kpe_core.errors import KpeError

_MOST_POSITIONS = 512
_PIECES_A_BATCH = {"cpu": 2_048, "mps": 8_192, "cuda": 32_768}


@contextmanager
def loading(folder: Path) -> Iterator[Any]:
    """transformers, silent, with whatever it raises turned into a message about `folder`."""
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        yield transformers
    except KpeError:
        raise
    except Exception as error:  # transformers, tokenizers and safetensors share no base error.
        reason = str(error).strip().partition("\n")[0]
        raise KpeError(
            f"Cannot load the model in {folder} ({reason}). Download it again, or choose one such as {hub.BERT}."
        ) from error


def weights_of(kind: Any, folder: Path, *, unused: tuple[str, ...] = (), **options: Any) -> Any:
    """A model of one of transformers' `kind`s. It would fill in missing weights at random, so that is refused."""
    model, report = kind.from_pretrained(
        folder, dtype=torch.float32, use_safetensors=True, trust_remote_code=False, output_loading_info=True, **options
    )
    if missing := sorted(key for key in report["missing_keys"] if not key.startswith(unused)):
        raise KpeError(f"The model in {folder} lacks weights, among them {missing[0]}. Download it again.")
    return model


def tokenizer_of(transformers: Any, folder: Path) -> Any:
    """The model's tokenizer. Without its files, transformers would make one that knows no word."""
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
    if len(tokenizer) <= len(tokenizer.all_special_ids) + 2:
        raise KpeError(f"{folder} lacks the tokenizer's files. Copy tokenizer.json from the same model into it.")
    return tokenizer


class Backbone(nn.Module):
    """The model in `folder`, or its encoder if it has a decoder as well, cut to its first `depth` layers."""

    def __init__(
        self,
        folder: Path,
        *,
        depth: int | None = None,
        tuned: Weights | None = None,
        attention: bool = False,
    ) -> None:
        super().__init__()
        limit_torch_threads()
        with loading(folder) as transformers:
            config = transformers.AutoConfig.from_pretrained(folder, trust_remote_code=False)
            config.num_hidden_layers = min(depth or config.num_hidden_layers, config.num_hidden_layers)
            config.use_cache = False
            eager = {"attn_implementation": "eager"} if attention else {}  # The default gives no maps, silently.
            model = weights_of(transformers.AutoModel, folder, unused=("pooler.", "decoder."), config=config, **eager)
            if model.main_input_name != "input_ids":
                raise KpeError(f"The model in {folder} does not read text. Choose one such as {hub.BERT}.")
            tokenizer = tokenizer_of(transformers, folder)
            self.model = model.get_encoder() if config.is_encoder_decoder else model
            if hasattr(self.model, "pooler"):
                self.model.pooler = None
            self.model.load_state_dict(changes.applied(tuned or {}, self.model.get_parameter), strict=False)
            self.eval()
            causal = self._is_causal(folder, (config.num_hidden_layers + 1, config.hidden_size))
            # RoBERTa's position table has rows that no piece can use: those up to its padding index.
            reserved = getattr(getattr(self.model, "embeddings", None), "padding_idx", -1) + 1
            positions = getattr(config, "max_position_embeddings", _MOST_POSITIONS) - reserved
            self.notes: dict[str, Any] = {
                "layers": config.num_hidden_layers,
                "heads": getattr(config, "num_attention_heads", 0),
                "width": config.hidden_size,
                "positions": min(_MOST_POSITIONS, tokenizer.model_max_length, positions),
                "tokenizer": tokenizer.backend_tokenizer.to_str(),
                "causal": causal,
                "cls": not causal and not config.is_encoder_decoder and tokenizer.cls_token_id is not None,
                "start": _start_of(tokenizer, folder) if causal else None,
            }

    @torch.no_grad()
    def _is_causal(self, folder: Path, shape: tuple[int, int]) -> bool:
        """Whether a piece sees only its left. It is tried, since a configuration does not always tell."""
        ids = torch.tensor([[5, 6, 7, 8, 9, 10], [5, 6, 7, 11, 12, 13]])
        layers = self.model(input_ids=ids, output_hidden_states=True).hidden_states
        if len(layers) != shape[0] or any(layer.shape != (*ids.shape, shape[1]) for layer in layers):
            raise KpeError(
                f"The layers of the model in {folder} do not each have one state of one width for every piece, so "
                f"they cannot be compared or mixed. Choose a model such as {hub.BERT}."
            )
        return torch.allclose(layers[-1][0, :3], layers[-1][1, :3], rtol=1e-5, atol=1e-6)

    def forward(self, ids: Tensor, mask: Tensor | None = None) -> Tensor:
        """[windows, pieces] -> [windows, pieces, layers + 1, width]"""
        return torch.stack(self.model(input_ids=ids, attention_mask=mask, output_hidden_states=True).hidden_states, 2)

    @torch.no_grad()
    def attend(self, ids: Tensor) -> tuple[Tensor, Tensor]:
        """[pieces] -> the states, [pieces, layers + 1, width], and every head's map, [layers, heads, from, to]."""
        output = self.model(input_ids=ids[None], output_hidden_states=True, output_attentions=True)
        maps = getattr(output, "attentions", None) or ()
        if len(maps) != self.notes["layers"] or any(layer.shape[2:] != (len(ids), len(ids)) for layer in maps):
            raise KpeError(f"This model gives no map of attention for each layer. Choose one such as {hub.BERT}.")
        return torch.stack(output.hidden_states, 2)[0], torch.cat(maps)

    def run(self, windows: Sequence[Window]) -> list[Tensor]:
        """Each window's states, [pieces, layers + 1, width]."""
        states: dict[int, Tensor] = {}
        for batch, ids, mask in self._batches(windows):
            states |= {i: padded[: len(windows[i].ids)] for i, padded in zip(batch, self(ids, mask), strict=True)}
        return [states[index] for index in range(len(windows))]

    def first_pieces(self, windows: Sequence[Window]) -> list[Tensor]:
        """Each window's words in layers 1 and up, [words, layers, width], with few copies for a gradient to cross."""
        states: dict[int, Tensor] = {}
        for batch, ids, mask in self._batches(windows):
            firsts = [
                torch.from_numpy(windows[index].bounds[:-1]) + row * ids.shape[1] for row, index in enumerate(batch)
            ]
            places = torch.cat(firsts).to(ids.device)
            layers = self.model(input_ids=ids, attention_mask=mask, output_hidden_states=True).hidden_states[1:]
            words = torch.stack([layer.flatten(0, 1).index_select(0, places) for layer in layers], dim=1)
            states |= dict(zip(batch, words.split(list(map(len, firsts))), strict=True))
        return [states[index] for index in range(len(windows))]

    def _batches(self, windows: Sequence[Window]) -> Iterator[tuple[list[int], Tensor, Tensor]]:
        """The numbers of some windows of like length, with their padded ids and mask."""
        device = next(self.parameters()).device
        waiting = sorted(range(len(windows)), key=lambda index: -len(windows[index].ids))
        while waiting:
            longest = len(windows[waiting[0]].ids)
            size = max(1, _PIECES_A_BATCH[device.type] // longest)
            batch = [index for index in waiting[:size] if len(windows[index].ids) > 0.85 * longest]
            waiting = waiting[len(batch) :]
            rows = [torch.from_numpy(windows[index].ids) for index in batch]
            ids = nn.utils.rnn.pad_sequence(rows, True, self.model.config.pad_token_id or 0)
            mask = nn.utils.rnn.pad_sequence([torch.ones_like(row) for row in rows], True)
            yield batch, ids.to(device), mask.to(device)


def _start_of(tokenizer: Any, folder: Path) -> int:
    """A decoder's first position draws most of the attention and has a huge state, so no word may stand there."""
    start: int | None = tokenizer.eos_token_id if tokenizer.bos_token_id is None else tokenizer.bos_token_id
    if start is None:
        raise KpeError(
            f"The model in {folder} is a decoder with no piece to start a text with, so its first word's states would "
            f"be meaningless. Choose one such as {hub.GPT2}."
        )
    return start
