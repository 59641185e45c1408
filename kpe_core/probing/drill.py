"""One document's phrases by layer."""

import numpy as np
import torch

from kpe_core.documents.document import Document
from kpe_core.encoders.encoder import Encoder
from kpe_core.probing.judge import Judge
from kpe_core.probing.ranks import Ranks
from kpe_core.probing.run import Run
from kpe_core.probing.scoring import term_scores
from kpe_core.probing.settings import Transform
from kpe_core.probing.states import Reading, StateCache, encode
from kpe_core.probing.transforms import rescaling
from kpe_core.rankers.ranking import Ranking
from kpe_core.runtime.digests import digest
from kpe_core.runtime.errors import KpeError


def ranks_by_layer(run: Run, document: Document, encoder: Encoder) -> dict[Transform, Ranks]:
    """The ranks under each of the run's transforms, with its settings and its corpus's statistics.

    The states of a document without labels, which belongs to no corpus, are not written to the cache.
    """
    settings = run.header.settings
    if run.header.versions["encoder"] not in (encoder.revision, encoder.fingerprint, _stamp(encoder)):
        raise KpeError(f"The encoder {settings.encoder} has changed since this run. Run the sweep again.")
    reading = Reading.of(document, encoder, settings.first_window)
    candidates = reading.candidates
    if not len(candidates):
        raise KpeError("The document has no candidate phrase. Give one with at least one noun.")
    states = StateCache(encoder).states(reading) if document.keyphrases else encode(reading, encoder)
    mean, deviation = torch.tensor(run.mean), torch.tensor(run.deviation)
    rescalings = [None if name == "none" else rescaling(name, mean, deviation) for name in run.header.transforms]
    scores = term_scores(reading, states, torch.eye(len(mean)), rescalings, settings.graph)[:, 0]
    firsts = np.unique(candidates.phrases, return_index=True)[1]
    phrases, gold = tuple(map(candidates.text, firsts)), Judge(document, candidates).right[0, firsts]
    tables = {}
    for transform, layers in zip(run.header.transforms, scores, strict=True):
        orders = [candidates.phrases[Ranking(candidates=candidates, scores=own).best] for own in layers]
        tables[transform] = Ranks(phrases, gold, np.argsort(orders, axis=1).T + 1)
    return tables


def _stamp(encoder: Encoder) -> str:
    """How a run of version 0.1 names an encoder in a folder."""
    files = [
        f"{file.name} {file.stat().st_size} {file.stat().st_mtime_ns}" for file in sorted(encoder.folder.iterdir())
    ]
    return digest(f"{encoder.folder.resolve()} None", *files)[:24]
