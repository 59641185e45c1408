"""Results as records for a reference manager: the user's own, with the keyphrases among their keywords."""

import re
from collections.abc import Sequence

from kpe_core.documents.document import Document
from kpe_core.documents.readers import columns
from kpe_core.documents.readers.exports.bibtex import TYPES, blocks_of
from kpe_core.documents.readers.exports.reference import Reference, listed, pages
from kpe_core.output.tables import escape_latex, printable, without_controls

_BIBTEX_TYPES = {ris: bibtex for bibtex, ris in reversed(TYPES.items())}
_RIS_KEYWORDS = re.compile(r"^KW  - (.*(?:\n(?![A-Z][A-Z0-9]  -).*)*)", re.MULTILINE)


def ris(document: Document, phrases: Sequence[str]) -> str:
    """A RIS record. One that was read from RIS keeps every line."""
    if document.origin and document.origin.format == "RIS":
        record = without_controls(document.origin.record)
    else:
        own = _reference(document)
        first, _, last = own.pages.partition("-")
        fields = [
            *(("TY", own.type), ("ID", own.id), *(("AU", author) for author in own.authors), ("TI", own.title)),
            *(("T2", own.journal), ("PY", own.year), ("VL", own.volume), ("IS", own.issue), ("SP", first)),
            *(("EP", last), ("DO", own.doi), ("AB", own.abstract), *(("KW", keyword) for keyword in own.keywords)),
        ]
        record = "\n".join(f"{tag}  - {_one_line(value)}" for tag, value in fields if value)
    present = re.split("[;\n]", "\n".join(_RIS_KEYWORDS.findall(record)))
    return "\n".join([record, *(f"KW  - {phrase}" for phrase in _new(phrases, present)), "ER  - \n\n"])


def bibtex(document: Document, phrases: Sequence[str]) -> str:
    """A BibTeX entry. One that was read from BibTeX keeps every field as it was written."""
    if document.origin and document.origin.format == "BibTeX":
        *definitions, entry = blocks_of(without_controls(document.origin.record))
        opening = "".join(f"{block.raw}\n" for block in definitions) + f"@{entry.entry_type}{{{entry.key}"
        fields = [(field.key, field.value) for field in entry.fields]
    else:
        own = _reference(document)
        opening = f"@{_BIBTEX_TYPES.get(own.type, 'misc')}{{{re.sub(r'[^A-Za-z0-9:./-]', '_', own.id)}"
        values = {
            "author": " and ".join(own.authors),
            "title": own.title,
            "booktitle" if own.type in ("CHAP", "CONF") else "journal": own.journal,
            "year": own.year,
            "volume": own.volume,
            "number": own.issue,
            "pages": own.pages,
            "abstract": own.abstract,
            "keywords": ", ".join(own.keywords),
        }
        fields = [(key, f"{{{_latex(value)}}}") for key, value in values.items() if value]
        fields += [("doi", f"{{{re.sub('[{}]', '', own.doi)}}}")] if own.doi else []
    return ",\n".join([opening, *(f"  {key} = {value}" for key, value in _with_keywords(fields, phrases))]) + "\n}\n\n"


def _with_keywords(fields: list[tuple[str, str]], phrases: Sequence[str]) -> list[tuple[str, str]]:
    place = next((index for index, (key, _) in enumerate(fields) if key.lower() == "keywords"), len(fields))
    key, value = fields[place] if fields[place:] else ("keywords", "{}")
    present = value.strip()[1:-1] if value.strip()[:1] in '{"' else value
    added = _new(list(map(_latex, phrases)), [one for some in listed(present) for one in some.split(";")])
    joined = ("; " if ";" in present else ", ").join(filter(None, [present.rstrip(" ,;"), *added]))
    return [*fields[:place], (key, f"{{{joined}}}"), *fields[place + 1 :]] if added else fields


def _new(phrases: Sequence[str], present: Sequence[str]) -> list[str]:
    known = {_one_line(keyword).casefold() for keyword in present}
    return [_one_line(phrase) for phrase in phrases if _one_line(phrase).casefold() not in known]


def _one_line(text: str) -> str:
    return " ".join(printable(text).split())


def _latex(text: str) -> str:
    """BibTeX counts even the braces that are escaped."""
    return escape_latex(_one_line(text)).replace(r"\{", r"\textbraceleft{}").replace(r"\}", r"\textbraceright{}")


def _reference(document: Document) -> Reference:
    """What a row of any other kind says of the work. A file that is one document is known by its name alone."""
    cells = document.origin.cells if document.origin else {}

    def cell(*ranks: str) -> str:
        return next((cells[name] for name in columns.matching(cells, columns.ranked(*ranks))), "")

    journal = cell("journal sourcetitle publicationtitle")
    own_type = cells.get("type", "") if document.origin and document.origin.format else ""
    keywords = next((cells[name] for name in columns.matching(cells, columns.KEYPHRASES)), "")
    return Reference(
        id=document.id,
        type=own_type or ("JOUR" if journal or document.doi else "GEN"),
        authors=[name.strip() for name in re.split(r";|(?<=\.), (?=\w\w)", cell("authors author")) if name.strip()],
        title=document.title or document.id,
        journal=journal,
        year=str(document.year or ""),
        volume=cell("volume"),
        issue=cell("issue"),
        pages=cell("pages") or pages(cell("pagestart startpage"), cell("pageend endpage")),
        doi=document.doi,
        abstract=document.text if cells else "",
        keywords=[one.strip() for some in listed(keywords) for one in some.split(";") if one.strip()],
    )
