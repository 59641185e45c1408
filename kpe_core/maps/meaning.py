"""What documents are about, as vectors. HyperMatch's ball knows how key a phrase is, which is another matter."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from kpe_core.documents.document import Document
from kpe_core.encoders import hub
from kpe_core.runtime.arrays import Floats
from kpe_core.runtime.cache import Cache
from kpe_core.runtime.digests import digest
from kpe_core.runtime.progress import Progress, counted, silent
from kpe_core.text.version import PIPELINE_VERSION
from kpe_core.text.words import words_of

MEANING_ENCODER = hub.MINILM
CACHE_GIGABYTES = 0.5

_PIECES = 128  # Twice as many take twice the time, and add nothing once the words of the whole text count too.
_MOST_PASSAGES = 4
_WORD_AXES = 64
_WORD_WEIGHT = 0.8
_ENOUGH_FOR_WORDS = 200  # Documents. Fewer say less about which words go together.


def text_key(document: Document) -> str:
    """Names a document by what a model reads of it, wherever it stands and whatever its id."""
    return digest([document.full_text, document.keep_all, document.tagged])


def unit(vectors: Floats) -> Floats:
    """Each row at length 1, or still 0."""
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(1e-12))


def encoded(documents: Sequence[Document], *, device: str | None = None, progress: Progress = silent) -> Floats:
    """[n, width]: the encoder's mean state over each document's opening, and over a long one's later passages."""
    import torch

    from kpe_core.encoders.encoder import shared_encoder

    hub.fetch(MEANING_ENCODER, progress=progress)
    settings = hub.digest_of(MEANING_ENCODER), _PIECES, _MOST_PASSAGES, PIPELINE_VERSION
    cache = Cache("maps", *settings, gigabytes=CACHE_GIGABYTES)
    encoder = None
    rows = []
    for document in counted(documents, progress, "Reading for meaning"):
        if not (content := cache.get(key := text_key(document))):
            encoder = encoder or shared_encoder(MEANING_ENCODER, device=device)
            windows = encoder.windows(words_of(document))
            chosen = windows[:: max(2, -(-len(windows) // _MOST_PASSAGES))]
            passages = [replace(own, ids=torch.cat([own.ids[:-1][: _PIECES - 1], own.ids[-1:]])) for own in chosen]
            means = (states[:, -1].mean(dim=0) for states in encoder.run(passages))
            content = sum(means, torch.zeros(encoder.width)).numpy().tobytes()
            cache.put(key, content)
        rows.append(np.frombuffer(content, np.float32))
    return np.array(rows, dtype=np.float64)


def with_words(vectors: Floats, texts: Sequence[str]) -> Floats:
    """Unit vectors that add to the encoder's a latent semantic analysis of the whole texts' words.

    That brings in what the encoder did not read, and the jargon that it does not know.
    """
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.utils.extmath import randomized_svd

    try:
        words = TfidfVectorizer(sublinear_tf=True, min_df=2, max_features=50_000, stop_words="english")
        weights = words.fit_transform(texts)
    except ValueError:  # No two texts share a word.
        return unit(vectors)
    _, _, axes = randomized_svd(weights, min(_WORD_AXES, *weights.shape), n_iter=4, random_state=0)
    share = _WORD_WEIGHT * min(1, len(texts) / _ENOUGH_FOR_WORDS) ** 0.5
    return unit(np.hstack([unit(vectors), share * unit(weights @ axes.T)]))
