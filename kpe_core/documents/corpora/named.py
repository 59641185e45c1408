"""Labelled corpora by name, each with its credit."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from kpe_core.documents.corpora import downloads, parsers
from kpe_core.documents.document import Document
from kpe_core.documents.readers.files import on_disk, read_files
from kpe_core.documents.reading import Problem, ReadOptions
from kpe_core.errors import KpeError
from kpe_core.progress import Progress, silent

_DEMO = Path(__file__).with_name("demo.jsonl")
_CREDITS = {
    "inspec": "Hulth 2003. Data from the Inspec Database kindly supplied by The IET, for research use",
    "duc2001": "Wan and Xiao 2008",
    "semeval2010": "Kim et al. 2010",
    "krapivin": "Krapivin et al. 2009",
    "nus": "Nguyen and Kan 2007",
    "kp20k": "Meng et al. 2017",
    "acm": "Boudin, ACM-CR",
    "kptimes": "Gallina et al. 2019",
    "kpcrowd": "Marujo et al. 2012",
    "stackexchange": "Yuan et al. 2020",
}
_TAGGED_BY = "; tagged by Liang et al. 2021"


def _corpus_file(paths: Sequence[Path]) -> Iterator[Document]:
    """A named corpus is read whole or not at all, since its figures are compared with other people's."""
    for item in read_files([on_disk(paths[0])], ReadOptions()):
        if isinstance(item, Problem):
            raise KpeError(str(item))
        if isinstance(item, Document):
            yield item


@dataclass(frozen=True)
class NamedCorpus:
    """A named corpus of so many `documents` (0 if that is not known), and the name of its `validation` split.

    Its published files are those whose path under ``sources/`` starts with `source`.
    """

    name: str
    label: str
    credit: str
    documents: int = 0
    validation: str | None = None
    source: str | None = None
    parse: Callable[[Sequence[Path]], Iterable[Document]] = field(default=_corpus_file, compare=False, repr=False)

    @property
    def files(self) -> list[str]:
        """What must be downloaded."""
        return sorted(file for file in downloads.pins() if self.source and file.startswith(self.source))


def _inspec(name: str, label: str, split: str, documents: int) -> NamedCorpus:
    validation = None if split == "Validation" else "inspec.validation"
    return NamedCorpus(
        name, label, _CREDITS["inspec"], documents, validation, "inspec/", partial(parsers.inspec, split)
    )


def _pretagged(name: str, label: str, corpus: str, documents: int) -> NamedCorpus:
    return NamedCorpus(name, label, _CREDITS[corpus] + _TAGGED_BY, documents, source=f"pretagged/{corpus}.")


def _abstracts(name: str, label: str, documents: int) -> NamedCorpus:
    credit = _CREDITS[name.partition("-")[0]]
    return NamedCorpus(name, label, credit, documents, source=f"{name}/", parse=parsers.source_and_target)


NAMED_CORPORA = {
    named.name: named
    for named in (
        NamedCorpus(
            "demo", "Demonstration corpus", "Written for Keyphrase Lab; model-labelled, for demonstration only"
        ),
        _inspec("inspec", "Inspec", "Test", 500),
        _inspec("inspec.train", "Inspec, training split", "Training", 1000),
        _inspec("inspec.validation", "Inspec, validation split", "Validation", 500),
        _pretagged("inspec-pretagged", "Inspec, pretagged", "inspec", 500),
        NamedCorpus("duc2001", "DUC2001", _CREDITS["duc2001"], 307, source="duc2001/", parse=parsers.duc2001),
        _pretagged("semeval2010", "SemEval2010", "semeval2010", 100),
        _abstracts("semeval2010-abstracts", "SemEval2010 abstracts", 100),
        _abstracts("krapivin", "Krapivin", 460),
        _abstracts("nus", "NUS", 211),
    )
}


def _prepared() -> dict[str, Path]:
    """The corpora under ``KPE_DATA``, by name. A test split goes by its corpus's name."""
    folder = downloads.data_folder()
    paths = [*folder.glob("corpora/*.jsonl.gz"), *folder.glob("corpora/*.jsonl")] if folder else []
    return {path.name.removesuffix(".gz").removesuffix(".jsonl").removesuffix(".test").lower(): path for path in paths}


def corpus_names() -> list[str]:
    """The named corpora, then the other corpora under ``KPE_DATA``."""
    return [*NAMED_CORPORA, *sorted(_prepared().keys() - NAMED_CORPORA.keys())]


def find_named(name: str) -> NamedCorpus | None:
    """The corpus called `name`, in any letter case and with or without ``.test``."""
    key = name.lower().removesuffix(".test")
    if key in NAMED_CORPORA:
        return NAMED_CORPORA[key]
    prepared = _prepared()
    if key not in prepared:
        return None
    corpus = key.partition(".")[0]
    validation = f"{corpus}.validation"
    credit = _CREDITS.get(corpus.partition("-")[0], "From the folder that KPE_DATA names")
    return NamedCorpus(
        key, name.lower(), credit, validation=validation if validation in prepared.keys() - {key} else None
    )


def _named(name: str) -> tuple[NamedCorpus, Path | None]:
    """The named corpus, and its corpus file if it has one that is ready to read."""
    named = find_named(name)
    if named is None:
        raise KpeError(f"There is no corpus called {name!r}. Choose from: {', '.join(corpus_names())}.")
    return named, _DEMO if named.name == "demo" else _prepared().get(named.name)


def is_local(name: str) -> bool:
    """Whether a named corpus can be loaded without a download."""
    named, ready = _named(name)
    return ready is not None or all(map(downloads.locate, named.files))


def load_named(name: str, progress: Progress = silent) -> list[Document]:
    """A named corpus's documents: from ``KPE_DATA``, from the cache, or downloaded. `name` is never taken as a path."""
    named, ready = _named(name)
    return list(_corpus_file([ready]) if ready else named.parse(downloads.fetch(named.files, progress)))
