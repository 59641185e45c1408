"""A person's changes to a map, and the file that keeps them."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from kpe_core.collection.branches import Branch, halved, merged, replaced
from kpe_core.collection.phrases import key_of
from kpe_core.collection.encoded import EncodedCollection
from kpe_core.errors import KpeError
from kpe_core.output.tables import without_controls
from kpe_core.storage.versions import check_version

FORMAT_VERSION = 1
LONGEST_NAME = 120
# Each action, with the number of themes and of phrases that it names.
_ACTIONS = {"rename": (1, 0), "merge": (2, 0), "split": (1, 0), "merge phrases": (0, 2), "drop phrase": (0, 1)}
_NO_EDITS = "holds no edits of a map. Download them from the Map page, or name a map that was saved as JSON."
_SAMPLED = 40
_LEAST_OVERLAP = 0.5


@dataclass(frozen=True)
class MapEdit:
    """An action on `themes`, each known by its `sample`, or on `phrases`. In a merge, the second joins the first."""

    action: str
    themes: tuple[str, ...] = ()
    phrases: tuple[str, ...] = ()
    name: str = ""

    def __post_init__(self) -> None:
        texts = all(isinstance(part, str) for part in (self.action, *self.themes, *self.phrases, self.name))
        if not texts or _ACTIONS.get(self.action) != (len(self.themes), len(self.phrases)):
            raise KpeError(f"This is no edit of a map: {str(self.action)[:40]!r}. Choose from: {', '.join(_ACTIONS)}.")
        if len(self.name) > LONGEST_NAME:
            raise KpeError(f"The name has {len(self.name):,} characters; the limit is {LONGEST_NAME}. Shorten it.")


def sample(branch: Branch, survey: EncodedCollection) -> str:
    """The lowest digests of a theme's texts, which find it again after rows are shuffled, added or renumbered."""
    return " ".join(survey.keys[member][:8] for member in branch.members[:_SAMPLED])


def applied(
    edits: Iterable[MapEdit], root: Branch, survey: EncodedCollection
) -> tuple[Branch, dict[str, str | None], list[str]]:
    """The tree after the edits; what has become of phrases' keys; and a warning for each edit that finds nothing."""
    fates: dict[str, str | None] = {}
    warnings = []
    for number, edit in enumerate(edits, 1):
        try:
            branches = [_branch_like(wanted, root, survey) for wanted in edit.themes]
            keys = [_key_now(phrase, fates, survey) for phrase in edit.phrases]
            if edit.action == "rename":
                name = " ".join(without_controls(edit.name).split())
                root = replaced(root, {branches[0]: [replace(branches[0], name=name)]})
            elif edit.action == "merge":
                root = merged(root, *branches)
            elif edit.action == "split":
                root = halved(root, branches[0], survey)
            else:
                fate = keys[0] if edit.action == "merge phrases" else None
                fates = {key: fate if now == keys[-1] else now for key, now in fates.items()} | {keys[-1]: fate}
        except KpeError as error:
            warnings.append(f"Edit {number} ({' '.join([edit.action, edit.name]).strip()}) is passed over. {error}")
    return root, fates, warnings


def _branch_like(wanted: str, root: Branch, survey: EncodedCollection) -> Branch:
    ours = set(wanted.split())

    def overlap(branch: Branch) -> float:
        theirs = set(sample(branch, survey).split())
        return len(ours & theirs) / len(ours | theirs)

    if overlap(best := max(root.below(), key=overlap)) < _LEAST_OVERLAP:
        raise KpeError("No theme has those documents any more. It applies again with the earlier number of themes.")
    return best


def _key_now(phrase: str, fates: dict[str, str | None], survey: EncodedCollection) -> str:
    wanted = key_of(phrase)
    if not any(wanted in keys for keys in survey.phrase_keys):  # It may be an abbreviation.
        pairs = zip(survey.listings, survey.phrase_keys, strict=True)
        wanted = next((keys[list(own.phrases).index(phrase)] for own, keys in pairs if phrase in own.phrases), "")
    if not (key := fates.get(wanted, wanted)):
        raise KpeError(f"The map has no phrase {phrase[:80]!r}.")
    return key


def stored(edits: Sequence[MapEdit]) -> dict[str, Any]:
    """The edits in order, ready for JSON."""
    listed = [{name: value for name, value in asdict(edit).items() if value} for edit in edits]
    return {"format_version": FORMAT_VERSION, "edits": listed}


def restored(kept: Any, name: str) -> tuple[MapEdit, ...]:
    """The edits that were `stored`, on their own or in a map's JSON, in something called `name`."""
    try:
        check_version(kept["format_version"], FORMAT_VERSION, name)
        return tuple(
            MapEdit(own["action"], tuple(own.get("themes", ())), tuple(own.get("phrases", ())), own.get("name") or "")
            for own in kept["edits"]
        )
    except (KeyError, TypeError, AttributeError):
        raise KpeError(f"{name} {_NO_EDITS}") from None


def read_edits(path: Path) -> tuple[MapEdit, ...]:
    """The edits in a file."""
    try:
        return restored(json.loads(path.read_bytes()), str(path))
    except OSError as error:
        raise KpeError(f"Cannot read the edits in {path}: {error.strerror}. Check the path.") from error
    except json.JSONDecodeError as error:
        raise KpeError(f"{path} is not JSON at line {error.lineno}, so it {_NO_EDITS}") from error
    except (ValueError, RecursionError) as error:
        raise KpeError(f"{path} {_NO_EDITS}") from error
