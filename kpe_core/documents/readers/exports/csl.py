"""The items of CSL-JSON, which Zotero and Pandoc write."""

from kpe_core.documents.readers.exports.reference import Reference, listed
from kpe_core.documents.reading import Row

_TYPES = {
    "article-journal": "JOUR", "book": "BOOK", "chapter": "CHAP", "paper-conference": "CONF", "thesis": "THES",
    "report": "RPRT",
}  # fmt: skip


def is_item(value: dict[str, object]) -> bool:
    """Whether a JSON object is an item, and no document that happens to have a type."""
    dated = isinstance(value.get("issued"), dict) or "container-title" in value
    return isinstance(value.get("type"), str) and "text" not in value and (dated or value["type"] == "article-journal")


def csl_row(item: dict[str, object], place: str) -> Row:
    """An item's row, which keeps its other fields too."""

    def field(key: str) -> str:
        value = item.get(key)
        return "; ".join(map(str, value)) if isinstance(value, list) else "" if value is None else str(value)

    authors = item.get("author")
    people = [person for person in authors if isinstance(person, dict)] if isinstance(authors, list) else []
    row = Reference(
        id=field("id") or field("DOI"),
        type=_TYPES.get(field("type"), "GEN"),
        authors=[", ".join(str(one[part]) for part in ("family", "given", "literal") if part in one) for one in people],
        title=field("title"),
        journal=field("container-title"),
        year=field("issued"),
        volume=field("volume"),
        issue=field("issue"),
        pages=field("page"),
        doi=field("DOI"),
        abstract=field("abstract"),
        keywords=listed(field("keyword") or field("keywords")),
    ).row(place, "CSL-JSON")
    taken = {*row.fields, "author", "container-title", "issued", "page", "DOI", "keyword"}
    row.fields.update({key: value for key, value in item.items() if key not in taken})
    return row
