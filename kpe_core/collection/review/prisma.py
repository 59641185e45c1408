"""The counts of a PRISMA 2020 flow diagram, from the search to the end of screening on title and abstract."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

from kpe_core.collection.screening.report import state_of

if TYPE_CHECKING:
    from kpe_core.collection.theme_map import ThemeMap


@dataclass(frozen=True, kw_only=True)
class PrismaFlow:
    """Each record is counted once after it is `identified`: as removed, as not screened, as excluded or as kept.

    `unusable` counts by reason the notices and the like. `dropped_unread` counts by the name of the theme.
    """

    identified: Mapping[str, int]
    duplicates: int
    unusable: Mapping[str, int]
    dropped_unread: Mapping[str, int]
    not_screened: int
    excluded: int
    kept: int
    mapped: int

    @classmethod
    def of(cls, theme_map: "ThemeMap") -> "PrismaFlow":
        """The flow of a map's records."""
        selection, state = theme_map.collection.selection, state_of(theme_map)
        unscreened = selection.unscreened or selection
        identified = dict(selection.counts.found) if selection.counts else {}
        # A row with no text belongs to no source.
        if without_source := len(selection.records) - sum(identified.values()):
            identified[""] = identified.get("", 0) + without_source
        return cls(
            identified=identified,
            duplicates=len(selection.records) - len(selection.merged),
            unusable=Counter(unscreened.left_out.values()),
            dropped_unread=Counter(state.decisions[id].theme for id in state.dropped_unread),
            not_screened=state.undecided,
            excluded=state.read - len(state.kept),
            kept=len(state.kept),
            mapped=len(selection.documents),
        )

    @property
    def total(self) -> int:
        """The records of all sources."""
        return sum(self.identified.values())

    @property
    def screened(self) -> int:
        """The records that were decided one by one."""
        return self.excluded + self.kept

    @property
    def sources(self) -> dict[str, int]:
        """The records of each source, if any has a name."""
        if not any(self.identified):
            return {}
        return {source or "other rows": count for source, count in self.identified.items()}

    @property
    def removed(self) -> dict[str, int]:
        """The records that were removed before screening, by reason."""
        return {
            "Duplicates": self.duplicates,
            **{reason.capitalize(): count for reason, count in self.unusable.items()},
            **{f"Unread, with the theme “{theme}”": count for theme, count in self.dropped_unread.items()},
        }

    def table(self) -> tuple[list[str], list[list[object]]]:
        """The header and the rows. A row with a detail is a part of the row above that has none."""
        rows: list[list[object]] = [
            ["Records identified", "", self.total],
            *(["Records identified", source, count] for source, count in self.sources.items()),
            ["Records removed before screening", "", sum(self.removed.values())],
            *(["Records removed before screening", reason, count] for reason, count in self.removed.items()),
            ["Records not screened", "", self.not_screened],
            ["Records screened", "", self.screened],
            ["Records excluded", "", self.excluded],
            ["Records kept", "", self.kept],
            ["Records on the map", "", self.mapped],
        ]
        return ["step", "detail", "records"], rows
