"""A whole sweep against one bare batched forward pass over the same documents, and scoring again from the cache.

Each side runs in a process of its own, with its model loaded and warm, and the sweep starts from an empty cache.
"""

import argparse
import multiprocessing
import os
import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from pathlib import Path

from kpe_core.documents.sources import load_corpus
from kpe_core.encoders import hub
from kpe_core.storage.files import cache_dir


def peak_gb(whose: int = resource.RUSAGE_SELF) -> float:
    """The peak resident memory of this process, or of the largest of its finished children."""
    return resource.getrusage(whose).ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9


def bare(arguments: argparse.Namespace) -> dict[str, float]:
    """PyTorch in float32, in padded batches of like length. Cutting the text into pieces is not counted."""
    import torch

    from kpe_core.encoders.backbone import Backbone
    from kpe_core.encoders.encoder import shared_encoder
    from kpe_core.text.words import words_of

    cut = shared_encoder(arguments.encoder, device="cpu").windows  # This also prepares the sweep's encoder.
    windows = [
        window for document in load_corpus(arguments.data)[: arguments.documents] for window in cut(words_of(document))
    ]
    rows = sorted((torch.from_numpy(window.ids) for window in windows), key=len)
    model = Backbone(hub.fetch(arguments.encoder)).model
    with torch.inference_mode():
        model(input_ids=rows[0][None])
        began = time.perf_counter()
        for first in range(0, len(rows), 8):
            batch = rows[first : first + 8]
            mask = torch.nn.utils.rnn.pad_sequence([torch.ones_like(row) for row in batch], True)
            model(input_ids=torch.nn.utils.rnn.pad_sequence(batch, True), attention_mask=mask)
    return {"bare forward pass (s)": time.perf_counter() - began}


def swept(arguments: argparse.Namespace) -> dict[str, float]:
    """Every layer, sum, transform and protocol, with the cache and the run written to disk."""
    from kpe_core.encoders.encoder import shared_encoder
    from kpe_core.probing.runner import run_sweep
    from kpe_core.probing.settings import SweepSettings
    from kpe_core.rankers.jointgl.graph import PhraseGraph

    encoder = shared_encoder(arguments.encoder, device="cpu")
    documents = load_corpus(arguments.data)[: arguments.documents]
    settings = SweepSettings(data="speed", encoder=encoder.name)
    seconds = {}
    with tempfile.TemporaryDirectory(dir=cache_dir()) as home:
        os.environ["KPE_HOME"] = home
        run_sweep([replace(documents[0], text="A warm start for the tagger.")], settings, device="cpu")
        for name, graph, transformed in (
            ("sweep (s)", PhraseGraph(), True),
            ("again with another β (s)", PhraseGraph(beta=0.2), False),
            ("again with all four transforms (s)", PhraseGraph(beta=0.3), True),
        ):
            began = time.perf_counter()
            run_sweep(
                documents, replace(settings, graph=graph), folder=Path(home), transformed=transformed, device="cpu"
            )
            seconds[name] = time.perf_counter() - began
    return {"documents": len(documents), **seconds, "the sweep's peak memory (GB)": peak_gb()}


def attended(arguments: argparse.Namespace) -> dict[str, float]:
    """Every head, and then five scorers on every layer from the states that this has cached."""
    from kpe_core.encoders.encoder import shared_encoder
    from kpe_core.probing.runner import run_sweep
    from kpe_core.probing.settings import SweepSettings

    encoder = shared_encoder(arguments.encoder, device="cpu", attention=True)
    documents = load_corpus(arguments.data)[: arguments.documents]
    heads = SweepSettings(data="speed", encoder=encoder.name, heads=True)
    five = replace(heads, heads=False, scorers=("jointgl", "embedrank", "sifrank", "probe", "attention"))
    seconds = {}
    with tempfile.TemporaryDirectory(dir=cache_dir()) as home:
        os.environ["KPE_HOME"] = home
        run_sweep([replace(documents[0], text="A warm start for the tagger.")], heads, device="cpu")
        for name, settings in {"all heads (s)": heads, "five scorers from the cache (s)": five}.items():
            began = time.perf_counter()
            run_sweep(documents, settings, folder=Path(home), transformed=False, device="cpu")
            seconds[name] = time.perf_counter() - began
    return seconds | {"their peak memory (GB)": peak_gb()}


def matched(arguments: argparse.Namespace) -> dict[str, float]:
    """The scorer distance at its defaults, from cached states: two geometries, three dimensions and three seeds."""
    from kpe_core.probing.runner import run_sweep
    from kpe_core.probing.settings import SweepSettings

    documents = load_corpus(arguments.data)[: arguments.documents]
    settings = SweepSettings(data="speed", encoder=arguments.encoder)
    run_sweep(documents, settings, transformed=False, device="cpu")
    began = time.perf_counter()
    run_sweep(documents, replace(settings, scorers=("distance",)), transformed=False, device="cpu")
    return {"distance from the cache (s)": time.perf_counter() - began, "its peak memory (GB)": peak_gb()}


def main() -> None:
    """Print the figures."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", default="inspec")
    parser.add_argument("--documents", type=int, default=100)
    parser.add_argument("--encoder", default=hub.BERT)
    arguments = parser.parse_args()
    figures: dict[str, float] = {}
    for side in (bare, swept, attended, matched):
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
            figures |= process.submit(side, arguments).result()
    for name in ("sweep", "all heads", "five scorers from the cache", "distance from the cache"):
        figures[f"{name} over bare pass"] = figures[f"{name} (s)"] / figures["bare forward pass (s)"]
    for name, value in figures.items():
        print(f"{name:<44}{round(value, 2):>8}")


if __name__ == "__main__":
    main()
