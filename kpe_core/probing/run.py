"""A sweep's result, whole or partial, and its file. It holds counts and statistics, and no text of the corpus."""

import io
import json
import zipfile
import zlib
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from kpe_core.arrays import Floats
from kpe_core.encoders import hub
from kpe_core.errors import KpeError
from kpe_core.evaluation.protocols import PROTOCOLS, Protocol, measures
from kpe_core.notices import Notice
from kpe_core.probing.scorers import ALWAYS, JOINTGL
from kpe_core.probing.settings import TRANSFORMS, SweepSettings, Transform
from kpe_core.storage.files import write_atomically
from kpe_core.storage.versions import check_version

FORMAT = 3
FOLDS = 5  # In cross-validation, document i is in fold i % FOLDS.
EPOCHS = 5  # Of the scorer distance.
Counts = NDArray[np.uint8]


@dataclass(frozen=True)
class SweepRow:
    """A layer, a mix, or a baseline that needs no model.

    A selective mix says which layers were `chosen`: ``chosen[transform][protocol]`` has a list for each fold.
    """

    name: str
    kind: Literal["layer", "mix", "baseline"]
    chosen: dict[Transform, dict[Protocol, list[list[int]]]] = field(default_factory=dict)


@dataclass(frozen=True, eq=False, kw_only=True)
class Diagnostics:
    """Every array begins [transforms, layers].

    `dimensions` [..., 5] are the largest by root mean square over the corpus's words, `sizes` [..., 5] their sizes, and
    `typical` the median size. `anisotropy` is the mean cosine of two candidate words. `tracking` [..., terms] is the
    correlation of each term with phrase length, averaged over documents.
    """

    dimensions: NDArray[np.int64]
    sizes: Floats
    typical: Floats
    anisotropy: Floats
    tracking: Floats


@dataclass(frozen=True, eq=False, kw_only=True)
class DistanceScores:
    """What the scorer ``distance`` found. It has layers only, and no mixes.

    `distance_counts` is [documents, geometries, dimensions, seeds + 1, layers, protocols, 2, cutoffs], where the
    control follows the seeds. `validation_f1` is [folds, geometries, dimensions, `learning_rates`].
    """

    distance_counts: Counts
    validation_f1: Floats
    learning_rates: Floats


@dataclass(frozen=True, kw_only=True)
class Header:
    """All that describes a run. `corpus` is a digest of its `total` labelled documents, of which `ids` are scored.

    Formats 1 and 2 have no `notices`, and do not count the training and validation documents.
    """

    id: str
    settings: SweepSettings
    created: str
    versions: dict[str, str]
    corpus: str
    total: int
    unlabelled: int = 0
    complete: bool = False
    ids: tuple[str, ...] = ()
    rows: tuple[SweepRow, ...] = ()
    transforms: tuple[Transform, ...] = ("none",)
    scorers: tuple[str, ...] = ALWAYS
    document_vector: str = hub.CLS
    training_documents: int = 0
    validation_documents: int = 0
    notices: tuple[Notice, ...] = ()


@dataclass(frozen=True, eq=False, kw_only=True)
class Run:
    """`counts` is [documents, transforms, scorers, rows, protocols, 2, cutoffs]: hits, and what precision divides by.

    `gold` is [documents, protocols]. `mean` and `deviation` are [layers, width], over the corpus's words. `products`
    are the means of `Moments.products`, from which a mix's deviation follows; a run of format 1 has none.
    `probes` is [folds, rows that were fixed beforehand, width]. `heads` is [documents, layers, heads, protocols, 2,
    cutoffs], and `head_validation` their F1@10 on a validation corpus, [layers, heads, protocols].
    """

    header: Header
    counts: Counts
    gold: NDArray[np.int64]
    mean: NDArray[np.float32]
    deviation: NDArray[np.float32]
    products: NDArray[np.float32] | None = None
    probes: NDArray[np.float32] | None = None
    heads: Counts | None = None
    head_validation: Floats | None = None
    distance: DistanceScores | None = None
    diagnostics: Diagnostics

    @property
    def last(self) -> int:
        """The encoder's last layer. Rows 0 to `last` are the layers."""
        return len(self.mean) - 1

    def scored(self, protocol: Protocol) -> NDArray[np.intp]:
        """The documents that have gold under `protocol`."""
        return np.flatnonzero(self.gold[:, PROTOCOLS.index(protocol)])

    def scores(self, protocol: Protocol, transform: Transform, scorer: str = JOINTGL) -> Floats:
        """[scored documents, rows, 3, cutoffs]: precision, recall and F1 in percent."""
        scored, column = self.scored(protocol), PROTOCOLS.index(protocol)
        counts = self.counts[:, self.header.transforms.index(transform), self.header.scorers.index(scorer), :, column][
            scored
        ]
        return measures(counts, self.gold[scored, column][:, None, None])

    def save(self, path: Path) -> None:
        """Write the run as compressed arrays with a JSON header."""
        header = asdict(self.header) | {"format": FORMAT, "settings": self.header.settings.to_json()}
        arrays: dict[str, Any] = {name: getattr(self, name) for name in _ARRAYS} | vars(self.diagnostics)
        arrays |= vars(self.distance) if self.distance else {}
        arrays = {name: array for name, array in arrays.items() if array is not None}
        packed = io.BytesIO()
        np.savez_compressed(packed, header=np.frombuffer(json.dumps(header).encode(), np.uint8), **arrays)
        write_atomically(path, packed.getvalue())

    @classmethod
    def load(cls, path: Path) -> "Run":
        """Read what `save` wrote."""
        header, arrays = _read(path, [*_ARRAYS, *_DISTANCE, *(entry.name for entry in fields(Diagnostics))])
        scores = {name: arrays.pop(name) for name in _ARRAYS}
        distance = {name: arrays.pop(name) for name in _DISTANCE}
        if distance["distance_counts"] is not None:
            scores["distance"] = DistanceScores(**distance)
        return cls(header=header, diagnostics=Diagnostics(**arrays), **scores)


_OPTIONAL = ("products", "probes", "heads", "head_validation")
_ARRAYS = ("counts", "gold", "mean", "deviation", *_OPTIONAL)
_DISTANCE = tuple(entry.name for entry in fields(DistanceScores))


def read_header(path: Path) -> Header:
    """A saved run's description, without its arrays."""
    return _read(path, [])[0]


def _read(path: Path, names: list[str]) -> tuple[Header, dict[str, Any]]:
    try:
        with path.open("rb") as file, np.load(file, allow_pickle=False) as stored:
            header = json.loads(stored["header"].tobytes())
            check_version(header.pop("format"), FORMAT, f"The run {path.name}")
            header |= {
                "settings": SweepSettings.from_json(header["settings"]),
                "scorers": tuple(header.get("scorers", ALWAYS)),
                "notices": tuple(Notice(**notice) for notice in header.get("notices", ())),
                "ids": tuple(header["ids"]),
                "rows": tuple(SweepRow(**row) for row in header["rows"]),
                "transforms": tuple(name for name in TRANSFORMS if name in header["transforms"]),
            }
            optional = (*_OPTIONAL, *_DISTANCE)
            return Header(**header), {name: stored.get(name) if name in optional else stored[name] for name in names}
    except (OSError, ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile, zlib.error) as error:
        raise KpeError(f"The run {path.name} is missing or damaged. Delete it and run the sweep again.") from error
