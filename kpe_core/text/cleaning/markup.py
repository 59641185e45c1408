"""HTML and JATS inside a text, as databases and spreadsheets' cells carry them."""

import html
import re
from collections.abc import Iterator

from kpe_core.text.cleaning.edits import GAP, PARAGRAPH, TextEdit

_ENTITY = re.compile(r"&(?:amp;){0,3}(?:#\d{1,7}|#[xX][0-9a-fA-F]{1,6}|[A-Za-z][A-Za-z0-9]{1,30});")
_TAG = re.compile(
    r"<(?P<closes>/)?(?P<space>[a-z]{1,10}:)?(?P<name>[a-z][\w-]{0,30})"
    r"(?P<attributes>(?:\s+[\w:-]{1,40}\s*=\s*(?:\"[^\"<>]*+\"|'[^'<>]*+'|[^\s<>]++))*+)\s*(?P<empty>/)?>"
    r"|<!--[^<>]{0,2000}-->|<[?!](?:xml|doctype)[^<>]{0,300}>|<!\[CDATA\[|\]\]>",
    re.IGNORECASE,
)
_KINDS = {
    "blocks": "abstract abstracttext article blockquote body br caption dd div dl dt h1 h2 h3 h4 h5 h6 head hr html "
    "label li list list-item ol p para pre sec section table td th title tr ul",
    "unseen": "script style math tex-math inline-formula disp-formula formula xref",
    "never closed": "br hr img li p",
}
_BLOCKS, _UNSEEN, _NEVER_CLOSED = (frozenset(names.split()) for names in _KINDS.values())
_RAISED_CITATION = re.compile(r"(?<=[a-z]{4}|..[a-z)][.,;])<(?:\w+:)?sup>\[?\d{1,3}(?:[,–-] ?\d{1,3}){0,20}\]?(?=</)")


def entities(text: str) -> Iterator[TextEdit]:
    """``&amp;``, ``&#233;``, and those that were escaped more than once."""
    if "&" not in text:
        return
    for match in _ENTITY.finditer(text):
        once = html.unescape(re.sub("(?:amp;)+(?=.)", "", match[0]))
        if len(once) <= 2:  # Of a name that it does not know, the library still converts the beginning.
            yield TextEdit(*match.span(), once)


def _is_mentioned(tag: re.Match[str]) -> bool:
    """Whether a tag stands in a sentence as a word does: "between <script> and </script>, and"."""
    if (tag["name"] or "").lower() not in _BLOCKS | _UNSEEN | {"img"} or tag["attributes"]:
        return False
    before, after = tag.string[max(0, tag.start() - 2) : tag.start()], tag.string[tag.end() : tag.end() + 2]
    return bool(re.fullmatch("[a-z,] ", before) and re.match(" [a-z]|[,.;]", after))


def tags(text: str) -> Iterator[TextEdit]:
    """Tags that show themselves as such: ``List<String>`` and "the <div> element" are an author's own words."""
    if "<" not in text:
        return
    markup = [tag for tag in _TAG.finditer(text) if not _is_mentioned(tag)]
    closed = {tag["name"].lower() for tag in markup if tag["closes"]} - {"s"}  # <s> </s> are a language model's.
    unseen: re.Match[str] | None = None
    for tag in markup:
        name = (tag["name"] or "").lower()
        if unseen:
            if tag["closes"] and name == unseen["name"].lower():
                yield TextEdit(unseen.start(), tag.end(), GAP)
                unseen = None
        elif name in _UNSEEN and name in closed and not (tag["closes"] or tag["empty"]):
            unseen = tag
        elif name == "sup" and (citation := _RAISED_CITATION.match(text, tag.start())):
            yield TextEdit(*citation.span(), GAP)
        elif not name or name in closed or name in _NEVER_CLOSED or tag["space"] or tag["attributes"] or tag["empty"]:
            yield TextEdit(*tag.span(), PARAGRAPH if name in _BLOCKS else "")
