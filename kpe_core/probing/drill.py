"""One document's phrases by layer, and one head's attention on it."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
import torch
from torch import Tensor

from kpe_core.documents.document import Document
from kpe_core.encoders.encoder import Encoder
from kpe_core.errors import KpeError
from kpe_core.probing.models import open_model
from kpe_core.probing.moments import Moments
from kpe_core.probing.ranks import HeadAttention, Ranks
from kpe_core.probing.report import SweepReport
from kpe_core.probing.run import Run
from kpe_core.probing.scorers import CONTROL, PROBE, SCORERS, described
from kpe_core.probing.scoring import FUNCTIONS, scores_of
from kpe_core.probing.states import Reading, StateCache, States, encode
from kpe_core.probing.transforms import rescaling
from kpe_core.probing.view import Mixed
from kpe_core.rankers.jointgl.ranker import Rescaling, layer_weights
from kpe_core.storage.digests import digest


def model_of(run: Run, *, device: str | None = None) -> Encoder:
    """The model that the run probed, unless its weights have changed since."""
    settings = run.header.settings
    encoder = open_model(settings.encoder, device=device, attention=settings.needs_attention)
    if run.header.versions["encoder"] not in (encoder.revision, encoder.fingerprint, _stamp(encoder)):
        raise KpeError(f"The encoder {settings.encoder} has changed since this run. Run the sweep again.")
    return encoder


def ranks_by_layer(report: SweepReport, document: Document, encoder: Encoder) -> Ranks:
    """The ranks under the report's scorer and transform, with its run's settings and its corpus's statistics."""
    run = report.run
    if report.scorer == CONTROL:
        raise KpeError("The control's labels are shuffled, so its hits mean nothing in a document. Show the probe.")
    if report.scorer not in SCORERS:
        raise KpeError(f"{described(report.scorer).label} has no ranks to show. Choose another scorer.")
    reading, states = _read(run, document, encoder)
    rows = [number for number, row in enumerate(run.header.rows) if row.kind != "baseline"]
    probes, note = run.probes if report.scorer == PROBE else None, ""
    if probes is not None and probes.shape[1] < len(rows):
        rows = rows[: probes.shape[1]]
        note = (
            "A selective mix has no column: its layers differ by protocol and transform, and its probes are not kept."
        )
    elif run.products is None and report.transform not in ("none", "centre"):
        rows = rows[: run.last + 1]
        note = "The mixes have no columns: this run did not keep the statistics that the transform needs. Run it again."
    weights = torch.stack([layer_weights(report.weights(row, document.id), run.last) for row in rows])
    if probes is not None:
        vectors = torch.tensor(probes[report.fold_of(document.id, len(probes))])
        scores = (Mixed(reading, states, weights).phrases @ vectors[..., None])[..., 0].double().numpy()
    else:
        transform, score = [_rescaling(report, weights)], [FUNCTIONS[report.scorer]]
        scores = scores_of(reading, states, weights, transform, run.header.settings.graph, score)[0, 0]
    ranks = Ranks.of(
        document,
        reading.candidates,
        np.argsort(-scores, kind="stable"),
        [report.names[row] for row in rows],
        last=run.last,
        protocol=report.protocol,
        lists_repeats=described(report.scorer).lists_repeats,
    )
    return replace(ranks, note=note)


def head_attention(report: SweepReport, document: Document, encoder: Encoder, layer: int, head: int) -> HeadAttention:
    """What a head, counted from 1, attends to in the first window of `document`, and the ranks that it gives."""
    reading, states = _read(report.run, document, encoder)
    assert states.attention is not None
    window = reading.windows[0]
    attention = encoder.attend(window)[1][layer - 1, head - 1]
    between = window.summed(window.summed(attention).T).T / torch.from_numpy(window.sizes)[:, None]
    scores = reading.attended(states.attention[layer, head - 1].numpy()[None])
    words = reading.candidates.words
    order, name = np.argsort(-scores, kind="stable"), f"layer {layer}, head {head}"
    ranks = Ranks.of(document, reading.candidates, order, [name], last=0, protocol=report.protocol)
    return HeadAttention(words.surfaces[: window.end], between.numpy(), ranks)


def _read(run: Run, document: Document, encoder: Encoder) -> tuple[Reading, States]:
    """The states of a document without labels, which belongs to no corpus, are not written to the cache."""
    reading = Reading.of(document, encoder, run.header.settings.first_window)
    if not len(reading.candidates):
        raise KpeError("The document has no candidate phrase. Give one with at least one noun.")
    read: Callable[[Reading], States] = (
        StateCache(encoder).states if document.keyphrases else partial(encode, encoder=encoder)
    )
    return reading, read(reading)


def _rescaling(report: SweepReport, weights: Tensor) -> Rescaling | None:
    if report.transform == "none":
        return None
    mean, products = torch.tensor(report.run.mean), report.run.products
    if products is None:
        return rescaling(report.transform, weights @ mean, weights @ torch.tensor(report.run.deviation))
    return rescaling(report.transform, *Moments(1, mean, torch.tensor(products)).mixed(weights))


def _stamp(encoder: Encoder) -> str:
    """How a run of format 1 names an encoder in a folder."""
    files = [
        f"{file.name} {file.stat().st_size} {file.stat().st_mtime_ns}" for file in sorted(encoder.folder.iterdir())
    ]
    return digest(f"{encoder.folder.resolve()} None", *files)[:24]
