"""Word documents, read as a stream of tags."""

import posixpath
import re
import zipfile
from collections.abc import Mapping
from typing import IO

from kpe_core.documents.document import MAX_CHARACTERS
from kpe_core.documents.readers.office import MAX_TAGS, chunks_of, opening, too_many_tags
from kpe_core.documents.readers.outlines import OutlinedText, Paragraph, outlined
from kpe_core.documents.readers.streams import Allowance
from kpe_core.documents.reading import too_long

_NAMESPACES = (
    "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}",
    "{http://purl.oclc.org/ooxml/wordprocessingml/main}",  # Strict Open XML
)
_NAMES = ("p", "r", "t", "tab", "br", "cr", "noBreakHyphen", "vertAlign", "pStyle", "outlineLvl")
_ROLES = {f"{namespace}{name}": name for namespace in _NAMESPACES for name in _NAMES}
# A text box is stored twice, and moved text at both its places.
_ROLES |= {f"{namespace}{name}": "copy" for namespace in _NAMESPACES for name in ("moveFrom", "del", "pPrChange")}
_ROLES["{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"] = "copy"
_CHARACTERS = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
_BODY_TEXT = 9  # The outline level of a paragraph that is no heading. Word counts levels from 0.
_NUMBERS = re.compile(r"[\d,– -]+")


class _Collector:
    """Takes lxml's events, so that no tree is built."""

    def __init__(self, style_levels: Mapping[str, int]) -> None:
        self._style_levels = style_levels
        self._paragraphs: list[Paragraph] = []
        self._levels: list[int] = []  # Of each open paragraph, as a heading.
        self._open: list[list[str]] = []  # A text box's paragraphs lie inside another.
        self._roles: list[str | None] = [None]
        self._copies = self._length = 0
        self._raised = False

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        role = _ROLES.get(tag)
        if role == "p":
            self._open.append([])
            self._levels.append(0)
        elif role in ("pStyle", "outlineLvl") and self._levels and not self._copies:
            value = "".join(attributes.values())
            self._levels[-1] = self._style_levels.get(value, 0) if role == "pStyle" else _heading_level(value)
        elif role == "copy":
            self._copies += 1
        elif role == "r":
            self._raised = False
        elif role == "vertAlign":
            self._raised = "superscript" in attributes.values()
        elif role in _CHARACTERS and self._roles[-1] == "r":
            self._add(_CHARACTERS[role])
        self._roles.append(role)

    def end(self, tag: str) -> None:
        role = self._roles.pop()
        if role == "p":
            paragraph = Paragraph("".join(self._open.pop()).strip(), self._levels.pop())
            if paragraph.text:
                self._paragraphs.append(paragraph)
                self._length += 2
        elif role == "copy":
            self._copies -= 1

    def data(self, text: str) -> None:
        if self._roles[-1] == "t":  # A citation's number stays raised, so that it is no part of the word before.
            before = self._open[-1][-1][-4:] if self._open and self._open[-1] else ""
            cites = self._raised and _NUMBERS.fullmatch(text) and before[:3].islower() and len(before.strip()) == 4
            self._add(text.translate(_RAISED) if cites else text)

    def _add(self, text: str) -> None:
        if self._open and not self._copies:
            self._open[-1].append(text)
            self._length += len(text)
            if self._length > MAX_CHARACTERS:
                raise too_long()

    def close(self) -> OutlinedText:
        return outlined(self._paragraphs)


def docx_text(file: IO[bytes], allowance: Allowance | None) -> OutlinedText:
    """The paragraphs of the body, its tables and its text boxes, with tracked changes accepted."""
    from lxml import etree

    with opening(file, "DOCX", allowance or Allowance()) as archive:
        body = _main_part(archive)
        if sum(chunk.count(b"<") for chunk in chunks_of(archive, body)) > MAX_TAGS:
            raise too_many_tags(MAX_TAGS, "Save it as plain text, or split it.")
        parser = etree.XMLParser(target=_Collector(_style_levels(archive, body)), resolve_entities=False)
        for chunk in chunks_of(archive, body):
            parser.feed(chunk)
        return OutlinedText(*parser.close())


def _heading_level(outline_level: str) -> int:
    return int(outline_level) + 1 if outline_level.isdecimal() and int(outline_level) < _BODY_TEXT else 0


def _style_levels(archive: zipfile.ZipFile, body: str) -> dict[str, int]:
    """The heading level of each style. Its id is in the user's language, but the name of a built-in one is English."""
    from lxml import etree

    levels = {f"Heading{level}": level for level in range(1, 10)}
    part = posixpath.join(posixpath.dirname(body), "styles.xml")
    if part not in archive.namelist():
        return levels
    styles = etree.fromstring(next(chunks_of(archive, part)), etree.XMLParser(resolve_entities=False, recover=True))
    for style in styles.iterfind("{*}style"):
        settings = {etree.QName(child).localname: "".join(child.attrib.values()) for child in style.iter("{*}*")}
        built_in = re.fullmatch(r"[Hh]eading (\d)", settings.get("name", ""))
        outline_level = str(int(built_in[1]) - 1) if built_in else settings.get("outlineLvl")
        level = _heading_level(outline_level) if outline_level else levels.get(settings.get("basedOn", ""), 0)
        levels[style.xpath("string(@*[local-name()='styleId'])")] = level
    return levels


def _main_part(archive: zipfile.ZipFile) -> str:
    from lxml import etree

    links = etree.fromstring(next(chunks_of(archive, "_rels/.rels")), etree.XMLParser(resolve_entities=False))
    target = next(link.get("Target") for link in links if link.get("Type", "").endswith("/officeDocument"))
    if "word" not in target:
        raise ValueError(target)
    return str(posixpath.normpath(target).lstrip("/"))
