"""What the user has decided about pairs of records."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from kpe_core.storage.versions import check_version

FORMAT_VERSION = 1


@dataclass(frozen=True)
class DuplicateDecisions:
    """Pairs of record ids, each in sorted order, that are to be merged or kept apart whatever the matching says."""

    merged: frozenset[tuple[str, str]] = frozenset()
    apart: frozenset[tuple[str, str]] = frozenset()

    def __len__(self) -> int:
        return len(self.merged) + len(self.apart)

    def deciding(self, first: str, second: str, same: bool | None) -> "DuplicateDecisions":
        """These decisions with one more. None takes back what was decided about the pair."""
        pair = {(min(first, second), max(first, second))}
        merged = self.merged | pair if same is True else self.merged - pair
        apart = self.apart | pair if same is False else self.apart - pair
        return DuplicateDecisions(merged, apart)

    def to_json(self) -> dict[str, Any]:
        """Plain data, which is equal whenever the decisions are."""
        merged = [list(pair) for pair in sorted(self.merged)]
        apart = [list(pair) for pair in sorted(self.apart)]
        return {"format_version": FORMAT_VERSION, "merged": merged, "apart": apart}

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "DuplicateDecisions":
        """The inverse of `to_json`."""
        check_version(stored["format_version"], FORMAT_VERSION, "The list of decisions about duplicates")
        return cls(frozenset(map(tuple, stored["merged"])), frozenset(map(tuple, stored["apart"])))


NO_DECISIONS = DuplicateDecisions()
