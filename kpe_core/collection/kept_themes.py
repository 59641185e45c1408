"""A map's themes as they were when it was saved, so that an updated search can keep them."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class KeptTheme:
    """A theme has either `children` or `documents`, which are identities.

    `name` is a person's own, and `label` is the name that the map gave it.
    """

    name: str = ""
    label: str = ""
    documents: tuple[str, ...] = ()
    children: tuple["KeptTheme", ...] = ()

    def __post_init__(self) -> None:
        if not all(isinstance(text, str) for text in (self.name, self.label, *self.documents)):
            raise TypeError("A theme's names and documents are texts.")

    def to_json(self) -> dict[str, Any]:
        """Plain data, without what is empty."""
        parts = vars(self) | {"children": [child.to_json() for child in self.children]}
        return {name: value for name, value in parts.items() if value}

    @classmethod
    def from_json(cls, stored: Any) -> "KeptTheme":
        """The inverse of `to_json`."""
        children = tuple(map(cls.from_json, stored.get("children", ())))
        return cls(stored.get("name", ""), stored.get("label", ""), tuple(stored.get("documents", ())), children)

    def all_documents(self) -> list[str]:
        """Its own, or those of its sub-themes."""
        return [*self.documents, *(document for child in self.children for document in child.all_documents())]


@dataclass(frozen=True, kw_only=True)
class KeptThemes:
    """The `themes` after the first `steps` edits. `new` has the documents that the latest update brought.

    They were made with the number of themes that was `asked` for, if any, or from the categories whose digest is
    `categories`. `found` is their number before the edits.
    """

    themes: tuple[KeptTheme, ...]
    steps: int
    found: int
    asked: int | None = None
    categories: str = ""
    new: tuple[str, ...] = ()

    def to_json(self) -> dict[str, Any]:
        """Plain data."""
        return vars(self) | {"themes": [theme.to_json() for theme in self.themes]}

    @classmethod
    def from_json(cls, stored: Any) -> "KeptThemes":
        """The inverse of `to_json`."""
        return cls(
            themes=tuple(map(KeptTheme.from_json, stored["themes"])),
            steps=int(stored["steps"]),
            found=int(stored["found"]),
            asked=stored["asked"],
            categories=stored["categories"],
            new=tuple(map(str, stored["new"])),
        )
