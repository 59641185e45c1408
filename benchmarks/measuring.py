"""Which results ship, how each is measured, and how they are written into the package."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any, cast

import numpy as np

from kpe_core.documents.document import Document
from kpe_core.evaluation.comparison import Comparison
from kpe_core.evaluation.predictions import CorpusPredictions, Prediction, predict
from kpe_core.evaluation.protocols import ALL_CUTOFFS, Gold, Protocol
from kpe_core.evaluation.results.paper_figures import HYPERMATCH_CORPORA, LAYER_PAPER_CORPORA
from kpe_core.evaluation.results.shipped import (
    AUTHORS,
    COMMAND,
    COMMON_CORPUS,
    COMMON_FIRST,
    FIRST,
    FORMAT_VERSION,
    HYPERMATCH,
    MODEL_FREE,
    ON_BASE_MODELS,
    RESULTS,
    YARDSTICK,
    Condition,
    ShippedResult,
)
from kpe_core.extraction.request import ExtractionRequest
from kpe_core.storage.files import write_atomically
from kpe_core.text.english.stems import match_key

_ON_MINILM = ("sifrank", "sifrank-plus", "keygames", "unsupervised")
AUTHORS_CORPORA = HYPERMATCH_CORPORA[:4]

Released = Mapping[str, Sequence[str]]


def plan() -> list[Condition]:
    """Every shipped result but JointGL's, which are the layer sweep's."""
    settings = [Condition(m, corpus, "standard") for corpus in LAYER_PAPER_CORPORA for m in (*MODEL_FREE, "yake")]
    settings += [Condition(AUTHORS, corpus, "present") for corpus in AUTHORS_CORPORA]
    settings += [Condition(m, corpus, "present") for corpus in (*HYPERMATCH_CORPORA, "duc2001") for m in MODEL_FREE]
    settings += [
        Condition(m, "inspec", "standard") for m in ("embedrank", *ON_BASE_MODELS) if (m, "inspec") not in FIRST
    ]
    settings += [Condition(m, corpus, "standard") for corpus in LAYER_PAPER_CORPORA for m in _ON_MINILM]
    settings += [Condition(m, corpus, "standard", n) for (own, corpus), n in FIRST.items() for m in (YARDSTICK, own)]
    settings += [Condition(m, corpus, "present") for m in HYPERMATCH for corpus in (*HYPERMATCH_CORPORA, "duc2001")]
    common = (*MODEL_FREE, "yake", "embedrank", "mderank", "keybert", *HYPERMATCH)
    settings += [Condition(method, COMMON_CORPUS, "present", COMMON_FIRST) for method in common]
    return list(dict.fromkeys(settings))


def measure(setting: Condition, corpus: Sequence[Document], released: Released | None = None) -> ShippedResult:
    """One result. With the authors' `released` predictions, a HyperMatch model is also compared with them."""
    documents = corpus[: setting.first]
    if setting.method == AUTHORS:
        predictions = {id: Prediction(phrases=phrases) for id, phrases in (released or {}).items()}
        documents = [document for document in documents if document.id in predictions]
    else:
        predictions = predict(ExtractionRequest(method=setting.method), documents)
    systems = {"whole": predictions}
    rims = [prediction.on_rim for prediction in predictions.values() if prediction.on_rim is not None]
    if rims:
        systems["distance"] = {id: Prediction(phrases=own.by_distance or ()) for id, own in predictions.items()}
    comparison = Comparison(CorpusPredictions(setting.corpus, documents, systems), cast(Protocol, setting.protocol))
    scored = comparison.systems["whole"]
    return ShippedResult(
        documents=len(comparison.documents),
        f1={str(k): [round(value, 2) for value in scored.f1_estimate(k)] for k in ALL_CUTOFFS},
        cpu_seconds=scored.cpu_seconds and round(scored.cpu_seconds, 4),
        by_distance=round(float(comparison.systems["distance"].f1(5).mean()), 2) if rims else None,
        on_rim=round(100 * float(np.mean(rims)), 2) if rims else None,
        authors=against_authors(documents, predictions, released) if rims and released else {},
    )


def against_authors(
    documents: Sequence[Document], ours: Mapping[str, Prediction], released: Released
) -> dict[str, Any]:
    """Ours minus theirs under ``present``, on the documents that they cover.

    Their predictions that are not in our copy of the text could never count, so those are removed first.
    """
    covered = [document for document in documents if document.id in released and Gold.of(document, "present").keys]
    theirs = {}
    for document in covered:
        text = f" {match_key(document.full_text)} "
        theirs[document.id] = Prediction(phrases=[p for p in released[document.id] if f" {match_key(p)} " in text])
    comparison = Comparison(CorpusPredictions("", covered, {"ours": ours, "theirs": theirs}), "present")
    standing: dict[str, Any] = {"documents": len(covered)}
    for k in (5, 10):
        figures = {name: float(scored.f1(k).mean()) for name, scored in comparison.systems.items()}
        figures |= asdict(comparison.differences("theirs", k)["ours"])
        standing[str(k)] = {name: round(value, 4 if name == "p" else 2) for name, value in figures.items()}
    return standing


def write_results(results: Iterable[tuple[Condition, ShippedResult]], path: Path = RESULTS) -> None:
    """Write a result a line in a fixed order, so that a diff shows what moved."""
    lines = sorted(json.dumps({"setting": asdict(setting), **asdict(result)}) for setting, result in results)
    opening = f'{{"format_version": {FORMAT_VERSION}, "command": "{COMMAND}", "results": [\n'
    write_atomically(path, opening + ",\n".join(lines) + "\n]}\n")
