"""Apply a person's changes to a map's themes and phrases."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from kpe_core.collection.branches import Branch, halved, merged, moved, replaced
from kpe_core.collection.concepts import ConceptIndex
from kpe_core.collection.edit_files import MapEdit
from kpe_core.collection.encoded import EncodedCollection
from kpe_core.collection.identity import matches_by_identity
from kpe_core.collection.mentions import word_keys
from kpe_core.collection.phrases import Replacements
from kpe_core.errors import KpeError
from kpe_core.output.tables import without_controls

_SAMPLED = 40
_LEAST_OVERLAP = 0.5

Reasons = dict[int, str]  # Why each edit that does not apply is skipped, by its number.


@dataclass(frozen=True)
class PhraseChoices:
    """What a person has said of phrases, by their keys: `replacements`, `parents`, and pairs that stay `apart`.

    A phrase whose parent is None hangs from its theme.
    """

    replacements: Replacements = field(default_factory=dict)
    parents: dict[str, str | None] = field(default_factory=dict)
    apart: set[frozenset[str]] = field(default_factory=set)


def sample(branch: Branch, collection: EncodedCollection) -> str:
    """The lowest digests of a theme's texts, which find it again after rows are shuffled, added or renumbered."""
    return " ".join(sorted(_digests(branch, collection))[:_SAMPLED])


def _digests(branch: Branch, collection: EncodedCollection) -> set[str]:
    return {digest for member in branch.members.tolist() for digest in collection.digests[member]}


def with_theme_edits(
    edits: Mapping[int, MapEdit], root: Branch, collection: EncodedCollection
) -> tuple[Branch, Reasons]:
    """The tree after the numbered `edits`."""
    skipped = {}
    for number, edit in edits.items():
        try:
            root = _after(edit, root, collection)
        except KpeError as error:
            skipped[number] = str(error)
    return root, skipped


def _after(edit: MapEdit, root: Branch, collection: EncodedCollection) -> Branch:
    branches = [_branch_like(wanted, root, collection) for wanted in edit.themes]
    if edit.action == "rename":
        name = " ".join(without_controls(edit.name).split())
        return replaced(root, {branches[0]: [replace(branches[0], name=name, label="")]})
    if edit.action == "merge":
        return merged(root, *branches)
    if edit.action == "split":
        return halved(root, branches[0], collection)
    if edit.action == "move":
        numbers = [number for same in matches_by_identity(collection, edit.documents).values() for number in same]
        if not numbers:
            raise KpeError("The map no longer has those documents.")
        return moved(root, np.unique(numbers), branches[0], collection)
    if edit.action in ("merge phrases", "drop phrase"):
        return _without_labels(root, edit.phrases[-1])
    return root


def _without_labels(branch: Branch, phrase: str) -> Branch:
    """A kept name is made again once one of its phrases is gone."""
    is_outdated = word_keys(phrase) in map(word_keys, branch.label.split(", "))
    children = tuple(_without_labels(child, phrase) for child in branch.children)
    return replace(branch, children=children, label="" if is_outdated else branch.label)


def _branch_like(wanted: str, root: Branch, collection: EncodedCollection) -> Branch:
    """The theme with the best Jaccard index, among the records whose digests the sample covers.

    A sampled record that is not found has either been removed or is now read with another text. Both are tried.
    """
    sampled = wanted.split()
    highest = max(sampled) if len(sampled) == _SAMPLED else "f" * 8
    present = _digests(root, collection).intersection(sampled)

    def overlap(branch: Branch) -> float:
        members = {digest for digest in _digests(branch, collection) if digest <= highest}
        if not (shared := len(present & members)):
            return 0.0
        size = len(set(sampled))
        shared_if_changed = min(len(members), size * shared / len(present))
        return max(shared / len(present | members), shared_if_changed / (size + len(members) - shared_if_changed))

    if overlap(best := max(root.below(), key=overlap)) < _LEAST_OVERLAP:
        raise KpeError("No theme has those documents any more. It applies again with the earlier settings.")
    return best


def phrase_choices(edits: Mapping[int, MapEdit], index: ConceptIndex) -> tuple[PhraseChoices, Reasons]:
    """What the numbered `edits` say of phrases."""
    choices, skipped = PhraseChoices(), {}
    for number, edit in edits.items():
        try:
            _note(edit, [_current_key(phrase, choices.replacements, index) for phrase in edit.phrases], choices)
        except KpeError as error:
            skipped[number] = str(error)
    return choices, skipped


def _note(edit: MapEdit, keys: list[str], choices: PhraseChoices) -> None:
    if edit.action in ("merge phrases", "drop phrase"):
        target = keys[0] if edit.action == "merge phrases" else None
        variants = [key for key, current in choices.replacements.items() if current == keys[-1]]
        choices.replacements.update(dict.fromkeys([*variants, keys[-1]], target))
        for child, parent in choices.parents.items():
            if parent == keys[-1]:
                choices.parents[child] = None if child == target else target
    elif edit.action == "keep apart":
        choices.apart.add(frozenset(keys))
    elif edit.action == "clear parent":
        choices.parents[keys[0]] = None
    elif edit.action == "set parent":
        if keys[0] == keys[1]:
            raise KpeError("A phrase cannot hang from itself. Choose a broader one.")
        choices.parents.pop(keys[0], None)  # The latest choice comes last, and wins if two make a cycle.
        choices.parents[keys[0]] = keys[1]


def _current_key(phrase: str, replacements: Replacements, index: ConceptIndex) -> str:
    wanted = index.key_of(phrase) or ""
    if not (key := replacements.get(wanted, wanted)):
        raise KpeError(f"The map has no phrase {phrase[:80]!r}.")
    return key
