"""Count a phrase prior over a corpus, once."""

import hashlib
from collections.abc import Iterable, Sequence

import safetensors.numpy
from tqdm import tqdm

from kpe_core.documents.document import Document
from kpe_core.rankers.hypermatch.prior import Prior
from kpe_core.runtime.storage import cache_dir, write_atomically
from kpe_core.text.candidates import ngrams
from kpe_core.text.words import words_of
from kpe_core.training.examples import gold_phrases


def digest(documents: Iterable[Document]) -> str:
    """Changes with any text or label, and with their order."""
    running = hashlib.sha256()
    for document in documents:
        running.update(ascii((document.full_text, document.keyphrases)).encode())
    return running.hexdigest()[:24]


def count_prior(corpus: Sequence[Document], held_out: Iterable[Document], longest: int) -> Prior:
    """The prior of `corpus` less `held_out`: a head must not learn from counts that contain its own labels."""
    excluded = {document.text for document in held_out}
    documents = [document for document in corpus if document.text not in excluded]
    path = cache_dir() / "priors" / f"{digest(documents)}-{longest}.safetensors"
    try:
        return Prior(**safetensors.numpy.load_file(path))
    except (OSError, safetensors.SafetensorError):
        pass
    shown = tqdm(documents, "Counting the prior", unit="document", leave=False, disable=None)
    candidates = ((ngrams(words_of(document), longest), document) for document in shown)
    prior = Prior.count((own, gold_phrases(own, document)) for own, document in candidates)
    write_atomically(path, safetensors.numpy.save(vars(prior)))
    return prior
