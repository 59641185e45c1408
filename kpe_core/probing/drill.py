"""One document's phrases by layer."""

import numpy as np
import torch
from torch import Tensor

from kpe_core.documents.document import Document
from kpe_core.encoders.encoder import Encoder
from kpe_core.probing.judge import Judge
from kpe_core.probing.moments import Moments
from kpe_core.probing.ranks import Ranks
from kpe_core.probing.report import Report
from kpe_core.probing.scoring import term_scores
from kpe_core.probing.states import Reading, StateCache, encode
from kpe_core.probing.transforms import rescaling
from kpe_core.rankers.jointgl.ranker import Rescaling, layer_weights
from kpe_core.rankers.ranking import Ranking
from kpe_core.runtime.digests import digest
from kpe_core.runtime.errors import KpeError


def ranks_by_layer(report: Report, document: Document, encoder: Encoder) -> Ranks:
    """The ranks under the report's transform, with its run's settings and its corpus's statistics.

    The states of a document without labels, which belongs to no corpus, are not written to the cache.
    """
    run, settings = report.run, report.run.header.settings
    if run.header.versions["encoder"] not in (encoder.revision, encoder.fingerprint, _stamp(encoder)):
        raise KpeError(f"The encoder {settings.encoder} has changed since this run. Run the sweep again.")
    reading = Reading.of(document, encoder, settings.first_window)
    candidates = reading.candidates
    if not len(candidates):
        raise KpeError("The document has no candidate phrase. Give one with at least one noun.")
    states = StateCache(encoder).states(reading) if document.keyphrases else encode(reading, encoder)
    rows = [number for number, row in enumerate(run.header.rows) if row.kind != "baseline"]
    if not knows_mixes(report):
        rows = rows[: run.last + 1]
    weights = torch.stack([layer_weights(report.weights(row, document.id), run.last) for row in rows])
    scores = term_scores(reading, states, weights, [_rescaling(report, weights)], settings.graph)[0, 0]
    firsts = np.unique(candidates.phrases, return_index=True)[1]
    phrases, gold = tuple(map(candidates.text, firsts)), Judge(document, candidates).right[0, firsts]
    orders = [candidates.phrases[Ranking(candidates=candidates, scores=own).best] for own in scores]
    return Ranks(tuple(report.names[row] for row in rows), run.last, phrases, gold, np.argsort(orders, axis=1).T + 1)


def knows_mixes(report: Report) -> bool:
    """Whether the run holds the statistics that the report's transform needs of a mix."""
    return report.run.products is not None or report.transform in ("none", "centre")


def _rescaling(report: Report, weights: Tensor) -> Rescaling | None:
    if report.transform == "none":
        return None
    mean, products = torch.tensor(report.run.mean), report.run.products
    if products is None:
        return rescaling(report.transform, weights @ mean, weights @ torch.tensor(report.run.deviation))
    return rescaling(report.transform, *Moments(1, mean, torch.tensor(products)).mixed(weights))


def _stamp(encoder: Encoder) -> str:
    """How a run of version 0.1 names an encoder in a folder."""
    files = [
        f"{file.name} {file.stat().st_size} {file.stat().st_mtime_ns}" for file in sorted(encoder.folder.iterdir())
    ]
    return digest(f"{encoder.folder.resolve()} None", *files)[:24]
