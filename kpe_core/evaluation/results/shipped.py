"""The scores that ship with the package. They hold no text of any corpus."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from kpe_core.storage.versions import check_version

RESULTS = Path(__file__).with_name("results.json")
ABLATIONS = Path(__file__).with_name("ablations.json")
COMMAND = "python -m benchmarks.results"
FORMAT_VERSION = 1
AUTHORS = "authors"  # In place of a method: the predictions that HyperMatch's authors released.
# All methods meet on these documents, which are few enough for the slowest.
COMMON_CORPUS, COMMON_FIRST = "inspec", 100
HYPERMATCH = ("hypermatch", "hypermatch-roberta", "hypermatch-small", "hypermatch-fast")
MODEL_FREE = ("tfidf", "textrank", "singlerank", "positionrank", "topicrank", "multipartiterank")
# A costly method reads only the first documents. The yardstick reads them too, to show how hard they are.
FIRST = {("embedrank", "duc2001"): 50, ("embedrank", "semeval2010"): 30, ("mderank", COMMON_CORPUS): COMMON_FIRST}
ON_BASE_MODELS = ("samrank", "attention-seeker", "attentionrank", "promptrank")
FIRST |= {(method, corpus): n for method in ON_BASE_MODELS for corpus, n in (("duc2001", 25), ("semeval2010", 10))}
FIRST |= {("attentionrank", "inspec"): 300, ("attentionrank", "duc2001"): 10, ("promptrank", "duc2001"): 10}
YARDSTICK = "singlerank"


@dataclass(frozen=True)
class Condition:
    """A method on the `first` so many documents of a corpus, or on all."""

    method: str
    corpus: str
    protocol: str
    first: int | None = None


@dataclass(frozen=True, kw_only=True)
class ShippedResult:
    """`f1` gives the mean and the ends of its 95% interval, by cutoff. `cpu_seconds` are per document, on one thread.

    HyperMatch also has its F1@5 `by_distance` alone, the percentage `on_rim`, and its standing against the `authors`.
    """

    documents: int
    f1: Mapping[str, list[float]]
    cpu_seconds: float | None = None
    by_distance: float | None = None
    on_rim: float | None = None
    authors: Mapping[str, Any] = field(default_factory=dict)


def _read(path: Path) -> dict[str, Any] | None:
    if not path.is_file():
        return None
    stored: dict[str, Any] = json.loads(path.read_bytes())
    check_version(stored["format_version"], FORMAT_VERSION, path.name)
    return stored


def read_results(path: Path = RESULTS) -> dict[Condition, ShippedResult]:
    """Every result in the file; none if there is no file."""
    entries = (_read(path) or {}).get("results", [])
    return {Condition(**entry.pop("setting")): ShippedResult(**entry) for entry in entries}


def read_ablations(path: Path = ABLATIONS) -> dict[str, Any] | None:
    """What ``python -m benchmarks.ablations`` wrote, if it has been run."""
    return _read(path)
