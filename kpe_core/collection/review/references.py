"""A map's papers as RIS for a reference manager, each with its theme among its keywords."""

import re
from collections.abc import Container
from dataclasses import replace
from typing import TYPE_CHECKING

from kpe_core.documents.document import Document
from kpe_core.extraction.ris import ris_record

if TYPE_CHECKING:
    from kpe_core.collection.theme_map import ThemeMap


def tagged_ris(theme_map: "ThemeMap", ids: Container[str]) -> bytes:
    """The papers with these `ids`, in the order of the input and each work once."""
    collection, records = theme_map.collection, []
    for number in collection.places.argsort().tolist():
        if (document := collection.documents[number]).id in ids:
            narrowest = theme_map.themes[theme_map.homes[number]]
            tags = [_tag("Theme", theme_map.themes[narrowest.top].id, theme_map.themes[narrowest.top].name)]
            if narrowest.parent:
                tags.append(_tag("Sub-theme", narrowest.id, narrowest.name))
            records.append(ris_record(_fullest(document, theme_map), tags))
    return "".join(records).encode(errors="replace")


def _fullest(work: Document, theme_map: "ThemeMap") -> Document:
    """A record that was read from RIS keeps its lines, unless a merged copy gave the work an abstract or a DOI."""
    first = theme_map.collection.selection.merged[work.id][0]
    if (first.text or not work.text) and first.doi == work.doi:
        return work
    return replace(work, origin=None)


def _tag(kind: str, id: str, name: str) -> str:
    """Reference managers split a keyword at a semicolon, and some at a comma."""
    return f"{kind} {id}: {re.sub(r'[,;] *', ' / ', name)}"
