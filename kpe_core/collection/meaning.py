"""What documents are about, as vectors. HyperMatch's ball knows how key a phrase is, which is another matter."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from kpe_core.arrays import Floats
from kpe_core.corpus.runner import CorpusTask, run_corpus
from kpe_core.documents.document import Document
from kpe_core.documents.reading import Problem
from kpe_core.encoders import hub
from kpe_core.encoders.devices import pick_precision
from kpe_core.encoders.encoder import Encoder, shared_encoder
from kpe_core.errors import KpeError
from kpe_core.progress import Progress, silent
from kpe_core.storage.cache import Cache
from kpe_core.text.language import ENGLISH
from kpe_core.text.languages import language
from kpe_core.text.version import PIPELINE_VERSION
from kpe_core.text.words import Words, split_words, words_of

CACHE_GIGABYTES = 0.5
_PIECES = 128  # Twice as many add nothing once the words of the whole text count too; half as many cost a point of NMI.
_MOST_PASSAGES = 4
_STRAYS = 0.02  # A language of no more of the documents does not change the encoder.
_WORD_AXES = 64
_WORD_WEIGHT = 0.8
_ENOUGH_FOR_WORDS = 200  # Documents. Fewer say less about which words go together.


def unit(vectors: Floats) -> Floats:
    """Each row at length 1, or still 0."""
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(1e-12))


def languages_in(codes: Sequence[str]) -> list[str]:
    """Those of the documents' languages that are more than strays."""
    return [code for code, count in Counter(codes).most_common() if count > _STRAYS * len(codes)]


def encoder_for(codes: Sequence[str]) -> str:
    """The encoder for a collection whose documents are in these languages."""
    return hub.MINILM if languages_in(codes) == [ENGLISH.code] else hub.MULTILINGUAL


def encoded(
    documents: Sequence[Document],
    name: str = hub.MINILM,
    *,
    device: str | None = None,
    precision: str | None = None,
    ray: str | None = None,
    prepare: Callable[[Document], Words] = words_of,
    progress: Progress = silent,
) -> Floats:
    """[n, width]: the encoder's mean state over each document's opening, and over a long one's later passages."""
    hub.fetch(name, progress=progress)
    precision = pick_precision(precision)
    task = CorpusTask(
        load=lambda: partial(_mean_state, shared_encoder(name, device=device, precision=precision), prepare),
        stage="Reading for meaning",
        on_threads=True,
        device=device,
        encode=bytes,
        decode=bytes,
    )
    recipe = [hub.digest_of(name), precision, _PIECES, _MOST_PASSAGES, PIPELINE_VERSION]
    cache = Cache("maps", *recipe, gigabytes=CACHE_GIGABYTES)
    rows = []
    for _, row in run_corpus(task, documents, store=cache, ray=ray, progress=progress):
        if isinstance(row, Problem):
            raise KpeError(str(row))
        rows.append(np.frombuffer(row, np.float32))
    return np.array(rows, dtype=np.float64)


def _mean_state(encoder: Encoder, prepare: Callable[[Document], Words], document: Document) -> bytes:
    windows = encoder.windows(prepare(document))
    chosen = windows[:: max(2, -(-len(windows) // _MOST_PASSAGES))]
    passages = [replace(window, ids=np.append(window.ids[:-1][: _PIECES - 1], window.ids[-1])) for window in chosen]
    means = (states[:, -1].mean(axis=0) for states in encoder.states(passages))
    return sum(means, np.zeros(encoder.width, np.float32)).tobytes()


def with_words(vectors: Floats, texts: Sequence[str], codes: Sequence[str]) -> Floats:
    """Unit vectors that add to the encoder's a latent semantic analysis of the whole texts' words.

    That brings in what the encoder did not read, and the jargon that it does not know. Words would part documents by
    their languages' `codes`, so with several they do not count.
    """
    if len(spoken := languages_in(codes)) != 1:
        return unit(vectors)
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.utils.extmath import randomized_svd

    english = spoken == [ENGLISH.code]
    terms: dict[str, object] = {"stop_words": "english"} if english else {"analyzer": partial(_stems, spoken[0])}
    try:
        words = TfidfVectorizer(sublinear_tf=True, min_df=2, max_features=50_000, **terms)
        weights = words.fit_transform(texts)
    except ValueError:  # No two texts share a word.
        return unit(vectors)
    _, _, axes = randomized_svd(weights, min(_WORD_AXES, *weights.shape), n_iter=4, random_state=0)
    share = _WORD_WEIGHT * min(1, len(texts) / _ENOUGH_FOR_WORDS) ** 0.5
    return unit(np.hstack([unit(vectors), share * unit(weights @ axes.T)]))


def _stems(code: str, text: str) -> list[str]:
    words = split_words(text, rules := language(code))
    return [rules.stem(form) for form, tag in zip(words.forms, words.tags, strict=True) if tag == "NN"]
