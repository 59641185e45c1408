"""Parsers of the named corpora's files as their publishers serve them. The files have been checked by their hashes."""

import html
import io
import json
import re
import tarfile
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from kpe_core.documents.document import Document


def _document(id: str, title: str, text: str, keyphrases: Iterable[str]) -> Document:
    labels = tuple(" ".join(label.split()) for label in keyphrases if label.strip())
    return Document(id=id, title=" ".join(title.split()), text=" ".join(text.split()), keyphrases=labels)


def inspec(split: str, paths: Sequence[Path]) -> Iterator[Document]:
    """The archive has a ZIP a split. A title's further lines start with a tab; the gold is the free terms."""
    with tarfile.open(paths[0]) as archive:
        packed = archive.extractfile(f"Hulth2003/{split}.zip")
        assert packed is not None
        with zipfile.ZipFile(io.BytesIO(packed.read())) as files:
            for id in sorted((name[:-6] for name in files.namelist() if name.endswith(".abstr")), key=int):
                abstract, labels = (files.read(f"{id}.{kind}").decode("latin-1") for kind in ("abstr", "uncontr"))
                title, text = re.split(r"\r?\n(?!\t)", abstract, maxsplit=1)
                yield _document(id, title, text, labels.split(";"))


def duc2001(paths: Sequence[Path]) -> Iterator[Document]:
    """One SGML file an article, and ``annotations.txt`` with lines of ``id@label;label;``."""
    files = {path.name: path.read_text(encoding="utf-8") for path in paths}
    labels = dict(line.strip().split("@") for line in files.pop("annotations.txt").splitlines() if line.strip())
    for id, article in sorted(files.items()):
        body = " ".join(re.findall(r"<TEXT>(.*?)</TEXT>", article, re.DOTALL))
        yield _document(id, "", html.unescape(re.sub(r"<[^>]+>", " ", body)), labels[id].split(";"))


def source_and_target(paths: Sequence[Path]) -> Iterator[Document]:
    """Two files of JSON Lines in step: the abstracts (``.src``) and their keywords (``.tgt``)."""
    sources, targets = (map(json.loads, path.read_bytes().splitlines()) for path in paths)
    for source, target in zip(sources, targets, strict=True):
        yield _document(source["id"], source["title"], source["abstract"], target["keywords"])
