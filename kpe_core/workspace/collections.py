"""A corpus as pages, jobs and stored results name it: one with a name, or uploaded files and the way to read them."""

import io
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from kpe_core.documents.corpora.named import load_named
from kpe_core.documents.document import Document
from kpe_core.documents.reading import HeaderInDoubt, ReadOptions
from kpe_core.documents.sources import Gathered, as_argument
from kpe_core.storage.digests import digest
from kpe_core.workspace import library
from kpe_core.workspace.store import Workspace

_OF_LABELS = ("keyphrase_column", "separator")


@dataclass(frozen=True, kw_only=True)
class CorpusChoice:
    """`name` is for people. `item` is the id of an upload, which is read with `options`; None for a named corpus.

    Its `reference` is JSON, from which `CorpusChoice.of` makes it again. All of it is safe inside a job.
    """

    workspace: Workspace = field(repr=False)
    name: str
    item: str | None = None
    options: Mapping[str, str] = field(default_factory=dict)
    labelled: bool = True
    was_read: bool = field(default=False, compare=False)

    @classmethod
    def of(cls, workspace: Workspace, reference: Mapping[str, Any]) -> "CorpusChoice":
        """The corpus that gave this `reference`, under the name that it has now."""
        item = library.find(workspace, reference.get("item") or "")
        renamed = {"name": item.name} if item else {}
        return cls(workspace=workspace, was_read=True, **{**reference, **renamed})

    @classmethod
    def of_item(cls, workspace: Workspace, item: library.Item, *, labelled: bool) -> "CorpusChoice":
        """An upload, with the columns that the user has chosen."""
        options = {name: value for name, value in item.options.items() if labelled or name not in _OF_LABELS}
        return cls(workspace=workspace, name=item.name, item=item.id, options=options, labelled=labelled)

    @property
    def reference(self) -> dict[str, Any]:
        """What a job's arguments and a stored result hold."""
        return {"name": self.name, "item": self.item, "options": dict(self.options), "labelled": self.labelled}

    @property
    def uploaded(self) -> bool:
        """Whether it is the user's own."""
        return self.item is not None

    @property
    def key(self) -> str:
        """Differs whenever the documents do."""
        return digest([self.item, sorted(self.options.items()), self.labelled])[:16] if self.item else self.name

    def load(self) -> list[Document]:
        """Its documents. It may download, and may raise KpeError."""
        return self.reading().documents.copy() if self.item else load_named(self.name)

    def reading(self, *, every_row: bool = False) -> Gathered:
        """An upload's documents, with what was left out and noted. With `every_row`, an empty row keeps its place."""
        options = ReadOptions(labelled=self.labelled, whole_rows=not self.labelled, every_row=every_row, **self.options)  # type: ignore[arg-type]
        try:
            return library.read(self.workspace, str(self.item), options)
        except HeaderInDoubt as doubt:
            if not self.was_read:
                raise
            # A stored result that holds no answer was made when the first row was always taken for the header.
            return library.read(self.workspace, str(self.item), replace(options, text_column=doubt.header))

    @property
    def data(self) -> str:
        """What a command takes as DATA: a corpus's name, the uploaded file's, or that of the `archive` of several."""
        item = library.find(self.workspace, self.item or "")
        return as_argument(self.name if not item else "documents.zip" if item.file_names[1:] else item.file_names[0])

    @property
    def flags(self) -> list[str]:
        """The flags with which a command reads `data` as the page did."""
        return [f"--{name.replace('_', '-')}={value}" for name, value in self.options.items()]

    def archive(self) -> bytes:
        """The content of `data`: an upload's one file, or its several in a zip."""
        item = library.find(self.workspace, self.item or "")
        files = library.files_of(self.workspace, item) if item else []
        if len(files) == 1:
            return files[0][1]
        with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
            for name, file in files:
                archive.writestr(name, file)
        return content.getvalue()
