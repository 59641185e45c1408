"""Apply a person's changes to a map's themes and phrases."""

from collections.abc import Iterable
from dataclasses import replace

from kpe_core.collection.branches import Branch, halved, merged, replaced
from kpe_core.collection.edit_files import MapEdit
from kpe_core.collection.encoded import EncodedCollection
from kpe_core.collection.phrases import Replacements, key_of
from kpe_core.errors import KpeError
from kpe_core.output.tables import without_controls

_SAMPLED = 40
_LEAST_OVERLAP = 0.5


def sample(branch: Branch, collection: EncodedCollection) -> str:
    """The lowest digests of a theme's texts, which find it again after rows are shuffled, added or renumbered."""
    return " ".join(sorted(_digests(branch, collection))[:_SAMPLED])


def _digests(branch: Branch, collection: EncodedCollection) -> set[str]:
    return {digest for member in branch.members.tolist() for digest in collection.digests[member]}


def applied(
    edits: Iterable[MapEdit], root: Branch, collection: EncodedCollection
) -> tuple[Branch, Replacements, dict[int, str]]:
    """The tree after the edits, the replacements of phrases, and the reason for each edit that is skipped."""
    replacements: Replacements = {}
    skipped = {}
    for number, edit in enumerate(edits):
        try:
            branches = [_branch_like(wanted, root, collection) for wanted in edit.themes]
            keys = [_current_key(phrase, replacements, collection) for phrase in edit.phrases]
            if edit.action == "rename":
                name = " ".join(without_controls(edit.name).split())
                root = replaced(root, {branches[0]: [replace(branches[0], name=name)]})
            elif edit.action == "merge":
                root = merged(root, *branches)
            elif edit.action == "split":
                root = halved(root, branches[0], collection)
            else:
                target = keys[0] if edit.action == "merge phrases" else None
                variants = [key for key, current in replacements.items() if current == keys[-1]]
                replacements |= dict.fromkeys([*variants, keys[-1]], target)
        except KpeError as error:
            skipped[number] = str(error)
    return root, replacements, skipped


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


def _current_key(phrase: str, replacements: Replacements, collection: EncodedCollection) -> str:
    wanted = key_of(phrase)
    if not any(wanted in keys for keys in collection.phrase_keys):  # It may be an abbreviation.
        pairs = zip(collection.listings, collection.phrase_keys, strict=True)
        listed = (keys[list(listing.phrases).index(phrase)] for listing, keys in pairs if phrase in listing.phrases)
        wanted = next(listed, "")
    if not (key := replacements.get(wanted, wanted)):
        raise KpeError(f"The map has no phrase {phrase[:80]!r}.")
    return key
