"""An indexer as one file: arrays and JSON in safetensors, which can hold no code."""

import json
import zlib
from dataclasses import asdict, astuple
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy
from scipy.sparse import csr_array

from kpe_core.documents.readers.vocabularies import Label
from kpe_core.encoders import hub
from kpe_core.errors import KpeError
from kpe_core.storage.digests import checksum
from kpe_core.storage.versions import check_version
from kpe_core.subjects.examples import Examples
from kpe_core.subjects.features import FEATURES
from kpe_core.subjects.learning import MOST_EXAMPLES
from kpe_core.subjects.model import IndexerReport, Learned, SubjectModel
from kpe_core.subjects.network import SubjectNetwork
from kpe_core.subjects.result import SimilarExample
from kpe_core.terms.vocabulary.vocabulary import vocabulary_of

FORMAT_VERSION = 1
_MATRICES = ("counts", "labels", "mentioned")
_MOST_JSON_BYTES = 300_000_000


def indexer_bytes(model: SubjectModel) -> bytes:
    """The vocabulary and all that was learned. Of an example it holds the id, the title and the counts of its words."""
    index = model.vocabulary.index
    about: dict[str, Any] = {"labels": index.as_labels()}
    arrays: dict[str, Any] = {}
    if learned := model.learned:
        examples = learned.examples
        about |= {
            "encoder": learned.encoder,
            "report": asdict(learned.report),
            "tokens": examples.tokens,
            "keys": examples.keys,
        }
        about |= {"names": list(map(astuple, examples.names)), "terms": list(zip(index.terms, index.ids, strict=True))}
        arrays = {"vectors": examples.vectors.astype(np.float16), **learned.network.arrays()}
        for name in _MATRICES:
            matrix = getattr(examples, name)
            arrays |= {f"{name}.{part}": getattr(matrix, part) for part in ("data", "indices", "indptr")}
    arrays["json"] = np.frombuffer(zlib.compress(json.dumps(about).encode()), np.uint8)
    arrays = {name: np.ascontiguousarray(array) for name, array in arrays.items()}
    arrays["checksum"] = np.frombuffer(_checksum(arrays), np.uint8)
    return safetensors.numpy.save(arrays | {"indexer_format": np.array([FORMAT_VERSION])})


def is_indexer(content: bytes) -> bool:
    """Whether a file is meant to be one, whole or not."""
    return content[8:10] == b'{"' and b'"indexer_format"' in content[:4_000]


def open_indexer(content: bytes, name: object) -> SubjectModel:
    """The model that `indexer_bytes` wrote to the file called `name`."""
    if not is_indexer(content):
        raise KpeError(f"{name} is not a saved indexer. If it lists terms, give it as the vocabulary.")
    try:
        arrays = safetensors.numpy.load(content)
        check_version(int(arrays.pop("indexer_format")[0]), FORMAT_VERSION, name)
        if arrays.pop("checksum").tobytes() != _checksum(arrays):
            raise ValueError("wrong checksum")
        about = json.loads(zlib.decompressobj().decompress(arrays["json"].tobytes(), _MOST_JSON_BYTES))
        model = SubjectModel(vocabulary_of([Label(*row[:4], broader=tuple(row[4])) for row in about["labels"]]))  # type: ignore[misc]
        if "report" in about:
            model.learned = _learned(about, arrays, model)
    except (safetensors.SafetensorError, zlib.error, ValueError, LookupError, TypeError, AttributeError) as error:
        raise KpeError(f"{name} is damaged. Copy it again, or learn the indexer again from its examples.") from error
    return model


def _checksum(arrays: dict[str, Any]) -> bytes:
    return checksum(*(arrays[name].tobytes() for name in sorted(arrays))).encode()


def _learned(about: dict[str, Any], arrays: dict[str, Any], model: SubjectModel) -> Learned:
    index, names = model.vocabulary.index, [SimilarExample(*name) for name in about["names"]]
    network = SubjectNetwork.of_arrays(arrays)
    network.confidences(np.zeros((1, len(FEATURES)), np.float32))  # Raises if its shapes are wrong.
    if (
        about["encoder"] not in (hub.MINILM, hub.MULTILINGUAL)
        or not len(arrays["vectors"]) == len(names) <= MOST_EXAMPLES
    ):
        raise ValueError("unknown encoder, or wrong number of examples")
    # A later release may number the terms in another order.
    stored_column = {tuple(term): column for column, term in enumerate(about["terms"])}
    columns = [stored_column[term] for term in zip(index.terms, index.ids, strict=True)]
    matrices = {}
    for name in _MATRICES:
        shape = len(names), len(about["tokens" if name == "counts" else "terms"])
        matrix = csr_array(tuple(arrays[f"{name}.{part}"] for part in ("data", "indices", "indptr")), shape=shape)
        matrix.check_format()
        matrices[name] = matrix if name == "counts" else matrix[:, columns]
    examples = Examples(
        names=names,
        keys=about["keys"],
        tokens=about["tokens"],
        vectors=arrays["vectors"].astype(np.float32),
        **matrices,
    )
    return Learned(
        encoder=about["encoder"], examples=examples, network=network, report=IndexerReport(**about["report"])
    )
