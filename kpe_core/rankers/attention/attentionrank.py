"""AttentionRank (Ding and Luo 2021): a phrase's attention within sentences, and its likeness to what it attends to."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from kpe_core.arrays import Floats
from kpe_core.encoders.encoder import Encoder
from kpe_core.encoders.pieces import Window
from kpe_core.rankers.attention.matches import Matches
from kpe_core.rankers.baselines.phrases import by_phrase, check_size, first_occurrences
from kpe_core.rankers.ranking import Ranking
from kpe_core.text.candidates import Candidates, noun_phrases
from kpe_core.text.words import Words

MOST_PHRASES = 2_000
_ATTENTION_SHARE = 0.8
_AT_ONCE = 32


class AttentionRank:
    """A noun phrase scores 0.8 · a + 0.2 · r, each scaled to run from 0 to 1 in the document."""

    def __init__(self, encoder: Encoder) -> None:
        self.encoder = encoder

    def rank(self, words: Words, *, first_window: bool = False) -> Ranking:
        """Score the noun phrases."""
        words, _ = self.encoder.read(words, first_window)
        candidates = noun_phrases(words)
        check_size(len(candidates.keys), MOST_PHRASES, "AttentionRank")
        if not len(candidates):
            return by_phrase(candidates, np.zeros(0))
        pieces = self.encoder.splitter.pieces(words)
        sentences = list(self._sentences(words, pieces))
        attention = Matches.of(candidates).sums(torch.cat(list(map(self._received, sentences))).numpy())
        relevance = self._relevance(candidates, pieces, sentences)
        return by_phrase(
            candidates, _ATTENTION_SHARE * _scaled(attention) + (1 - _ATTENTION_SHARE) * _scaled(relevance)
        )

    def _sentences(self, words: Words, pieces: Sequence[Sequence[int]]) -> Iterator[Window]:
        """A window a sentence, or several for one that would not fit twice."""
        splitter = self.encoder.splitter
        for start, end in words.sentences:
            first, size = start, 0
            for word in range(start, end):
                if (size := size + len(pieces[word])) >= splitter.room // 2 and word > first:
                    yield splitter.window(pieces, first, word)
                    first, size = word, len(pieces[word])
            yield splitter.window(pieces, first, end)

    def _received(self, sentence: Window) -> Tensor:
        """[words]: the attention from all heads of the last layer, to both copies of the sentence given twice."""
        again = sentence.ids[sentence.bounds[0] :]
        received = self.encoder.attend(replace(sentence, ids=np.append(sentence.ids, again)))[1][-1].sum(dim=(0, 1))
        return sentence.summed(received) + sentence.summed(received[len(again) :])

    def _relevance(self, candidates: Candidates, pieces: Sequence[Sequence[int]], sentences: list[Window]) -> Floats:
        """[phrases]: the cosine of each, encoded alone, with the document as seen through cross-attention to it."""
        words, firsts = candidates.words, first_occurrences(candidates)
        content = torch.tensor(
            [
                usable and not words.language.is_function_word(form)
                for form, usable in zip(words.forms, words.in_phrase, strict=True)
            ]
        )
        read = (
            states[content[own.start : own.end]] for own, states in zip(sentences, self._last(sentences), strict=True)
        )
        texts = [states for states in read if len(states)]
        lengths, relevance = candidates.lengths[firsts].clip(max=10), np.zeros(len(firsts))
        for length in np.unique(lengths).tolist() if texts else ():
            alike = np.flatnonzero(lengths == length)
            for some in np.split(alike, range(_AT_ONCE, len(alike), _AT_ONCE)):
                starts = candidates.starts[firsts[some]].tolist()
                alone = [self.encoder.splitter.window(pieces, start, start + length) for start in starts]
                phrases = torch.stack(list(self._last(alone)))
                document = _pooled(torch.stack([_crossed(text, phrases) for text in texts], dim=1))
                relevance[some] = torch.cosine_similarity(document, _pooled(phrases)).numpy()
        return relevance

    def _last(self, windows: Sequence[Window]) -> Iterator[Tensor]:
        return (states.words[:, -1].clone() for states in self.encoder.stream(windows))


def _pooled(rows: Tensor) -> Tensor:
    """[..., n, width] -> [..., width]: the mean of the rows of softmax(X·Xᵀ)·X."""
    return ((rows @ rows.mT).softmax(dim=-1).mean(dim=-2, keepdim=True) @ rows).squeeze(-2)


def _crossed(sentence: Tensor, phrases: Tensor) -> Tensor:
    """D [words, width] and each Q of [phrases, words, width] -> the pooled (D + U + D ⊙ U + D ⊙ V) / 4.

    U = R·Q and V = R·Cᵀ·D, where R and C are the softmax of D·Qᵀ by row and by column.
    """
    products = sentence @ phrases.mT
    by_row, by_column = products.softmax(dim=-1), products.softmax(dim=-2)
    attended, returned = by_row @ phrases, by_row @ (by_column.mT @ sentence)
    return _pooled((attended + sentence * (1 + attended + returned)) / 4)


def _scaled(scores: Floats) -> Floats:
    return np.asarray((scores - scores.min()) / (np.ptp(scores) or 1))
