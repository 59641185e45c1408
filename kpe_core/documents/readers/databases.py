"""The table ``databases.toml``, which says what each database calls the fields of a record."""

import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from importlib.resources import files
from typing import Any

_NOISE = re.compile(r"[\W_]+")


@lru_cache(maxsize=4096)
def plain(name: str) -> str:
    """A name without its case, spaces and punctuation."""
    return _NOISE.sub("", name.casefold()) or name.strip()


@dataclass(frozen=True, eq=False)
class Database:
    """A section of the table. The table's own heading explains its keys."""

    name: str
    section: Mapping[str, Any]

    def names(self, field: str) -> list[str]:
        """What it calls `field`, best first."""
        return list(self.section.get(field, ()))

    def pattern(self, key: str) -> re.Pattern[str] | None:
        """The regular expression under `key`, in which ``^`` and ``$`` match at every line."""
        return re.compile(self.section[key], re.MULTILINE) if key in self.section else None


def _by_synonym(synonyms: Mapping[str, list[str]]) -> dict[str, str]:
    meanings = {plain(meaning): meaning for meaning in synonyms}
    return meanings | {plain(synonym): meaning for meaning, listed in synonyms.items() for synonym in listed}


_TABLE = tomllib.loads(files(__package__).joinpath("databases.toml").read_text(encoding="utf-8"))
CSL_TYPES = _by_synonym(_TABLE.pop("types"))
STATUSES = _by_synonym(_TABLE.pop("statuses"))
DATABASES = {name: Database(name, section) for name, section in _TABLE.items()}


def of_kind(*kinds: str) -> list[Database]:
    """The databases whose exports are of one of `kinds`, in the table's order."""
    return [database for database in DATABASES.values() if database.section["kind"] in kinds]
