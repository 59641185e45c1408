"""How well a map's themes match a corpus's known topics, and what a map costs.

    python -m benchmarks.maps themes "$KPE_DATA/corpora/journals-en.test.jsonl.gz" [--documents 400] [--themes 10]
    python -m benchmarks.maps scale "$KPE_DATA/corpora/journals-en.train.jsonl.gz" [--documents 1200 12000]

The topics are in the column ``topic``, which the map never reads. Times include the loading of models.
"""

import argparse
import multiprocessing
import os
import random
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from sklearn.metrics import normalized_mutual_info_score

from benchmarks.sweep_speed import peak_gb
from kpe_core import collection_map, read
from kpe_core.collection.encoded import Encodings
from kpe_core.collection.listing import listings
from kpe_core.collection.mapping import map_collection
from kpe_core.collection.meaning import encoded
from kpe_core.collection.request import MapRequest
from kpe_core.collection.sources import CollectionSource
from kpe_core.corpus.runner import text_key
from kpe_core.geometry.fidelity import disk_distances, nearest
from kpe_core.plotting.map_file import map_file
from kpe_core.rankers import methods
from kpe_core.storage.files import cache_dir


def themes(arguments: argparse.Namespace, size: int | None) -> None:
    """NMI, the neighbours in the disk, and the names, with a given number of themes and with the map's own."""
    documents = read(arguments.data, limit=size)
    topics = np.array([document.columns["topic"] for document in documents])
    shuffled = random.Random(0).sample(documents, len(documents))
    for count in (arguments.themes, None):
        found, again = (
            collection_map(own, themes=count, method=arguments.method, keep_duplicates=True)
            for own in (documents, shuffled)
        )
        labels = np.array([own["theme"] for own in found.documents])
        near = nearest(disk_distances(np.array([[own["x"], own["y"]] for own in found.documents]), c=1))
        same = found.themes == again.themes and all(own in again.documents for own in found.documents)
        print(
            f"{len(documents):,} documents, {len(set(labels))} themes ({'asked for' if count else 'found'}): "
            f"NMI {100 * normalized_mutual_info_score(topics, labels):.1f}; "
            f"{(topics[near] == topics[:, None]).mean():.1%} of 5 neighbours share the topic; "
            f"{sum(own['fits_badly'] for own in found.documents)} fit badly; "
            f"shuffled rows give {'the same' if same else 'ANOTHER'} map"
        )
        for theme in (theme for theme in found.themes if not theme["parent"]):
            [(topic, most)] = Counter(topics[labels == theme["id"]]).most_common(1)
            print(f"  {most:4} of {theme['documents']:4} {topic:28} {theme['name']}")


def _clocks() -> tuple[float, float]:
    return time.perf_counter(), time.process_time()


def scale(arguments: argparse.Namespace, size: int | None) -> None:
    """Each stage's time, up to the JSON and the HTML file, and the peak memory."""
    documents = read(arguments.data, limit=size)
    marks = [_clocks()]
    listed = list(listings(documents, arguments.method))
    marks.append(_clocks())
    vectors = encoded(documents)
    marks.append(_clocks())
    known = Encodings(
        arguments.method, dict(zip(map(text_key, documents), zip(listed, vectors, strict=True), strict=True))
    )
    found = map_collection(
        MapRequest(method=arguments.method),
        CollectionSource(documents, arguments.data.name, published=True),
        known=known,
    )
    _, page = map_file(found, "json"), map_file(found, "html")
    marks.append(_clocks())
    print(f"{len(documents):,} documents: {peak_gb():.2f} GB; {len(found.tops)} themes; HTML {len(page) / 1e6:.1f} MB")
    for clock, (extraction, meaning, rest) in zip(("elapsed", "CPU"), np.diff(marks, axis=0).T, strict=True):
        print(
            f"  {clock} seconds: extraction {extraction:.1f}, meaning {meaning:.1f}, the rest {rest:.1f}; "
            f"{extraction + meaning + rest:.1f} in all; after extraction, {(meaning + rest) / extraction:.2f} of it",
            flush=True,
        )
    if arguments.page:
        arguments.page.write_bytes(page)


def main() -> None:
    """Measure each size in a process of its own."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("part", choices=("themes", "scale"))
    parser.add_argument("data", type=Path)
    parser.add_argument("--documents", type=int, nargs="+", default=[None], help="the first so many (default: all)")
    parser.add_argument("--themes", type=int, default=10)
    parser.add_argument("--method", default=methods.DEFAULT)
    parser.add_argument("--cached", action="store_true", help="of scale: use the cache, to time only the rest")
    parser.add_argument("--page", type=Path, help="of scale: keep the HTML file, for benchmarks.disk_frames")
    arguments = parser.parse_args()
    (encoders := cache_dir() / "encoders").mkdir(parents=True, exist_ok=True)
    for size in arguments.documents:
        with TemporaryDirectory() as home, ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            if arguments.part == "scale" and not arguments.cached:
                os.environ["KPE_HOME"] = home
                cache_dir().mkdir()
                (cache_dir() / "encoders").symlink_to(encoders.resolve())
            pool.submit(themes if arguments.part == "themes" else scale, arguments, size).result()


if __name__ == "__main__":
    main()
