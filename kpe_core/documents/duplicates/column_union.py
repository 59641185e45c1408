"""The columns of several tables as one set, in which ``title``, ``Title`` and ``TI`` are the same column."""

import re
from collections.abc import Iterable

from kpe_core.documents.document import Origin

_SPACING = re.compile(r"[\s_-]+")


class ColumnUnion:
    """Columns of different files are one if they were read as the same field, or if their names differ only in form.

    Two columns of one row always stay two, so a single table keeps all its columns under their own names.
    """

    def __init__(self) -> None:
        self._spellings: list[dict[str, None]] = []
        self.roles: list[str] = []
        self._places: dict[tuple[str, str], int] = {}
        self._by_key: dict[str, list[int]] = {}

    def places(self, origin: Origin) -> dict[str, int]:
        """The place in the union of each column of a row. New columns are added at the end."""
        columns = [(name, origin.roles.get(name, "")) for name in origin.cells]
        places: dict[str, int] = {}
        taken: set[int] = set()
        for column in sorted(columns, key=lambda column: column not in self._places):
            place = self._places.get(column)
            if place is None or place in taken:
                place = self._places[column] = self._place_for(*column, taken)
            places[column[0]] = place
            taken.add(place)
        return {name: places[name] for name in origin.cells}

    def names(self) -> list[str]:
        """A column that the files name differently gets its field's name."""
        names: dict[str, None] = {}
        for spellings, role in zip(self._spellings, self.roles, strict=True):
            name = role.replace("_", " ") if role and len(spellings) > 1 else next(iter(spellings))
            while name in names:
                name += " (other)"
            names[name] = None
        return list(names)

    def _place_for(self, name: str, role: str, taken: set[int]) -> int:
        place = next((place for place in self._matching(name, role) if place not in taken), len(self.roles))
        if place == len(self.roles):
            self._spellings.append({})
            self.roles.append(role)
        self._spellings[place][name] = None
        self.roles[place] = self.roles[place] or role
        for key in filter(None, [role and f"role {role}", f"name {_plain(name)}"]):
            self._by_key.setdefault(key, []).append(place)
        return place

    def _matching(self, name: str, role: str) -> Iterable[int]:
        """The columns of the same field, and then those of the same name that are not of another field."""
        yield from self._by_key.get(f"role {role}", [])
        for place in self._by_key.get(f"name {_plain(name)}", []):
            if not role or self.roles[place] in ("", role):
                yield place


def _plain(name: str) -> str:
    return _SPACING.sub("", name.casefold())
