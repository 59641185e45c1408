"""A result as a BibTeX entry: the user's own, with the keyphrases among its keywords.

Text is in UTF-8, with only TeX's special characters escaped, since Zotero understands few of LaTeX's commands.
"""

import re
from collections.abc import Sequence

from kpe_core.documents.document import Document
from kpe_core.documents.readers.exports.bibtex import blocks_of
from kpe_core.documents.reference import Author
from kpe_core.extraction.references import as_reference, keywords_of, new_keywords, one_line, paragraphs, type_name
from kpe_core.output.tables import without_controls
from kpe_core.storage.digests import digest

_TYPES = {
    "": "misc", "article-journal": "article", "book": "book", "chapter": "incollection",
    "manuscript": "unpublished", "paper-conference": "inproceedings", "report": "techreport", "thesis": "phdthesis",
}  # fmt: skip
# Other CSL types get the nearest of BibTeX's, and their own name in the field "type".
_NEAREST_TYPES = {
    "article-magazine": "article", "article-newspaper": "article", "entry-dictionary": "incollection",
    "entry-encyclopedia": "incollection", "patent": "patent", "post-weblog": "online", "review": "article",
    "review-book": "article", "webpage": "online",
}  # fmt: skip
_CONTAINERS = {"incollection": "booktitle", "inproceedings": "booktitle"}
_ESCAPES = {character: f"\\{character}" for character in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
}
# BibTeX counts even the braces that are escaped, so those that do not pair up are written by name.
_ESCAPES_OF_UNPAIRED = _ESCAPES | {"{": r"\textbraceleft{}", "}": r"\textbraceright{}"}
_SPLITS_A_NAME = re.compile(r",|(?:^|\s)and(?:\s|$)", re.IGNORECASE)

_Field = tuple[str, str]


def bibtex_entry(document: Document, phrases: Sequence[str], duplicate_of: str | None = None) -> str:
    """One entry. If it was read from BibTeX, it keeps every field as it was written."""
    if document.origin and document.origin.format == "BibTeX":
        *definitions, entry = blocks_of(without_controls(document.origin.record))
        opening = "".join(f"{block.raw}\n" for block in definitions) + f"@{entry.entry_type}{{{entry.key}"
        fields = [(field.key, field.value) for field in entry.fields]
    else:
        opening, fields = _written(document)
    fields = _with_keywords(fields, phrases)
    if duplicate_of is not None:
        fields = [field for field in fields if field[0] != "duplicate_of"]
        fields.append(("duplicate_of", f"{{{_escaped(duplicate_of)}}}"))
    return ",\n".join([opening, *(f"  {name} = {value}" for name, value in fields)]) + "\n}\n\n"


def _written(document: Document) -> tuple[str, list[_Field]]:
    document, reference = as_reference(document)
    entry_type = _TYPES.get(reference.type) or _NEAREST_TYPES.get(reference.type, "misc")
    values = {
        "author": " and ".join(_name(author) for author in reference.authors),
        "title": _escaped(document.title),
        _CONTAINERS.get(entry_type, "journal"): _escaped(reference.journal),
        "year": str(document.year or ""),
        "volume": _escaped(reference.volume),
        "number": _escaped(reference.issue),
        "pages": _escaped(reference.pages).replace("-", "--", 1),
        "doi": _verbatim(document.doi),
        "pmid": _verbatim(reference.identifiers.get("pmid", "")),
        "pmcid": _verbatim(reference.identifiers.get("pmcid", "")),
        "eprint": _verbatim(reference.identifiers.get("arxiv", "")),
        "eprinttype": "arxiv" if reference.identifiers.get("arxiv") else "",
        "type": "" if reference.type in _TYPES else type_name(reference),
        "abstract": "\n\n".join(_paragraph(paragraph) for paragraph in paragraphs(document.text)),
        "keywords": ", ".join(_keyword(keyword) for keyword in keywords_of(document, reference)),
    }
    fields = [(name, f"{{{value}}}") for name, value in values.items() if value]
    return f"@{entry_type}{{{_key(document.id)}", fields


def _key(id: str) -> str:
    """Some parsers drop an entry whose key is not ASCII. A hash then keeps different ids different."""
    key = re.sub(r"[^A-Za-z0-9:./-]", "_", id)
    return key if id.isascii() else f"{key}-{digest(id)[:6]}"


def _name(author: Author) -> str:
    """Without a comma, a name is read as "Given Family". Braces make one word of an organization."""
    if author.organization:
        return f"{{{_escaped(author.organization)}}}"
    family, suffix, given = (_name_part(part) for part in (author.family, author.suffix, author.given))
    if suffix:
        return f"{family}, {suffix}, {given or '{}'}"
    return f"{family}, {given or '{}'}" if given or " " in family else family


def _name_part(part: str) -> str:
    return f"{{{_escaped(part)}}}" if _SPLITS_A_NAME.search(part) else _escaped(part)


def _paragraph(paragraph: str) -> str:
    """A line that begins with @ would begin another entry."""
    return f"{{}}{_escaped(paragraph)}" if paragraph.startswith("@") else _escaped(paragraph)


def _keyword(keyword: str) -> str:
    """Zotero splits keywords at every comma and semicolon, even inside braces.

    So "Models, Biological" is written with a dash, and "1,25-dihydroxyvitamin D" with a full-width comma.
    """
    dashed = re.sub(r"[,;] ", " - ", one_line(keyword))
    return _escaped(dashed.replace(",", "\uff0c").replace(";", "\uff1b"))


def _with_keywords(fields: list[_Field], phrases: Sequence[str]) -> list[_Field]:
    """The `fields`, with the new phrases after the keywords that they have, parted as those are."""
    place = next((index for index, (name, _) in enumerate(fields) if name.lower() == "keywords"), len(fields))
    name, value = fields[place] if place < len(fields) else ("keywords", "{}")
    present = value.strip()[1:-1] if value.strip().startswith(("{", '"')) else value
    added = new_keywords([_keyword(phrase) for phrase in phrases], re.split("[,;]", present))
    if not added:
        return fields
    separator = "; " if ";" in present else ", "
    joined = separator.join(filter(None, [present.rstrip(" ,;"), *added]))
    return [*fields[:place], (name, f"{{{joined}}}"), *fields[place + 1 :]]


def _escaped(text: str) -> str:
    line = one_line(text)
    escapes = _ESCAPES if _braces_pair_up(line) else _ESCAPES_OF_UNPAIRED
    return line.translate(str.maketrans(escapes))


def _verbatim(identifier: str) -> str:
    """Styles print a DOI as it stands, so it is not escaped."""
    return re.sub(r"[{}\\]", "", one_line(identifier))


def _braces_pair_up(text: str) -> bool:
    depth = 0
    for brace in re.findall("[{}]", text):
        depth += 1 if brace == "{" else -1
        if depth < 0:
            return False
    return depth == 0
