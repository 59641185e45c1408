"""A person's changes to a map, as a file and the workspace keep them."""

import json
from collections.abc import Collection
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from kpe_core.collection.categories import LONGEST_NAME, Category, categories_of
from kpe_core.collection.kept_themes import KeptThemes
from kpe_core.collection.screening.record import NO_SCREENING, Screening
from kpe_core.documents.duplicates.decisions import NO_DECISIONS, DuplicateDecisions
from kpe_core.errors import KpeError
from kpe_core.storage.versions import check_version

FORMAT_VERSION = 2
# Each action, with the number of themes and of phrases that it names.
_ACTIONS = {
    "rename": (1, 0),
    "merge": (2, 0),
    "split": (1, 0),
    "move": (1, 0),
    "merge phrases": (0, 2),
    "keep apart": (0, 2),
    "drop phrase": (0, 1),
    "set parent": (0, 2),
    "clear parent": (0, 1),
}
_NO_EDITS = "holds no edits of a map. Download them from the Map page, or name a map that was saved as JSON."


@dataclass(frozen=True)
class MapEdit:
    """An action on `themes`, each known by a sample of its texts, or on `phrases`.

    In a merge, the first is kept. A parent comes after its child. The `documents` to move are identities.
    An edit that was made `on_categories` applies only while the map shows the user's categories.
    """

    action: str
    themes: tuple[str, ...] = ()
    phrases: tuple[str, ...] = ()
    name: str = ""
    documents: tuple[str, ...] = ()
    on_categories: bool = False

    def __post_init__(self) -> None:
        parts = (self.action, *self.themes, *self.phrases, self.name, *self.documents)
        are_texts = all(isinstance(part, str) for part in parts)
        if not are_texts or _ACTIONS.get(self.action) != (len(self.themes), len(self.phrases)):
            raise KpeError(f"This is no edit of a map: {str(self.action)[:40]!r}. Choose from: {', '.join(_ACTIONS)}.")
        if self.action == "move" and not self.documents:
            raise KpeError("There is no document to move. Name at least one.")
        if len(self.name) > LONGEST_NAME:
            raise KpeError(f"The name has {len(self.name):,} characters; the limit is {LONGEST_NAME}. Shorten it.")


@dataclass(frozen=True)
class SavedEdits:
    """The `steps` in order, the settings under which they were made, and the themes that an updated search keeps.

    Format 1 has no settings, and its themes were `clustered_unmerged`: on all records, duplicates and notices too.
    From a map's JSON of that format come the `theme_sizes`, largest first.
    """

    steps: tuple[MapEdit, ...] = ()
    theme_count: int | None = None
    keep_duplicates: bool = False
    decisions: DuplicateDecisions = NO_DECISIONS
    clustered_unmerged: bool = False
    theme_sizes: tuple[int, ...] = ()
    screening: Screening = NO_SCREENING
    categories: tuple[Category, ...] = ()
    cross: tuple[Category, ...] = ()
    kept_themes: KeptThemes | None = None

    def without_steps(self, numbers: Collection[int]) -> "SavedEdits":
        """These edits, less some steps."""
        kept = self.kept_themes
        if kept:
            kept = replace(kept, steps=kept.steps - sum(number < kept.steps for number in numbers))
        steps = tuple(step for number, step in enumerate(self.steps) if number not in numbers)
        return replace(self, steps=steps, kept_themes=kept)

    def to_json(self) -> dict[str, Any]:
        """The content of ``edits.json``, which a map's JSON has too."""
        steps = [{name: value for name, value in asdict(step).items() if value} for step in self.steps]
        return {
            "format_version": FORMAT_VERSION,
            "edits": steps,
            "theme_count": self.theme_count,
            "keep_duplicates": self.keep_duplicates,
            "decisions": self.decisions.to_json(),
            "clustered_unmerged": self.clustered_unmerged,
            "screening": self.screening.to_json() if self.screening else None,
            "categories": [category.to_json() for category in self.categories],
            "cross": [category.to_json() for category in self.cross],
            "kept_themes": self.kept_themes and self.kept_themes.to_json(),
        }

    @classmethod
    def from_json(cls, stored: Any, name: str) -> "SavedEdits":
        """The inverse of `to_json`, for something called `name`."""
        try:
            check_version(stored["format_version"], FORMAT_VERSION, name)
            steps = tuple(map(_step, stored["edits"]))
            if stored["format_version"] == 1:
                sizes = [int(theme["documents"]) for theme in stored.get("themes", ()) if not theme["parent"]]
                return cls(steps, clustered_unmerged=True, theme_sizes=tuple(sorted(sizes, reverse=True)))
            return cls(
                steps,
                theme_count=stored.get("theme_count"),
                keep_duplicates=bool(stored.get("keep_duplicates")),
                decisions=DuplicateDecisions.from_json(stored.get("decisions") or NO_DECISIONS.to_json()),
                clustered_unmerged=bool(stored.get("clustered_unmerged")),
                screening=Screening.from_json(stored["screening"]) if stored.get("screening") else NO_SCREENING,
                categories=_categories(stored.get("categories")),
                cross=_categories(stored.get("cross")),
                kept_themes=KeptThemes.from_json(stored["kept_themes"]) if stored.get("kept_themes") else None,
            )
        except (KeyError, TypeError, ValueError, AttributeError):
            raise KpeError(f"{name} {_NO_EDITS}") from None


def _categories(stored: Any) -> tuple[Category, ...]:
    """A stored text is never taken for a file's path."""
    return categories_of(list(stored)) if stored else ()


def _step(step: Any) -> MapEdit:
    return MapEdit(
        step["action"],
        themes=tuple(step.get("themes", ())),
        phrases=tuple(step.get("phrases", ())),
        name=step.get("name") or "",
        documents=tuple(step.get("documents", ())),
        on_categories=bool(step.get("on_categories")),
    )


def read_edits(path: Path) -> SavedEdits:
    """The edits in a file."""
    try:
        return SavedEdits.from_json(json.loads(path.read_bytes()), str(path))
    except OSError as error:
        raise KpeError(f"Cannot read the edits in {path}: {error.strerror}. Check the path.") from error
    except json.JSONDecodeError as error:
        raise KpeError(f"{path} is not JSON at line {error.lineno}, so it {_NO_EDITS}") from error
    except (ValueError, RecursionError) as error:
        raise KpeError(f"{path} {_NO_EDITS}") from error
