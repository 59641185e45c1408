"""The text that a person reads in HTML and Markdown."""

import re
from collections.abc import Iterable, Mapping

from kpe_core.documents.document import MAX_CHARACTERS
from kpe_core.documents.readers.outlines import OutlinedText, Paragraph, outlined
from kpe_core.documents.readers.streams import Peeked
from kpe_core.documents.reading import too_long
from kpe_core.errors import KpeError

_TAGS = {
    "unseen": "script style template noscript svg math iframe object select button textarea nav pre rt",
    "furniture": "header footer aside",
    "block": "address article aside blockquote body caption dd details div dl dt fieldset figcaption figure footer "
    "form h1 h2 h3 h4 h5 h6 header hr legend li main nav ol option p pre section summary table td th title tr ul",
}
_UNSEEN, _FURNITURE, _BLOCKS = (frozenset(tags.split()) for tags in _TAGS.values())
_FURNITURE_ROLES = frozenset({"navigation", "banner", "contentinfo", "complementary", "search"})
_HIDING_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_FRONT_MATTER = re.compile(r"\A---[ \t]*\r?\n(?=[\w-]+:)(.{0,5000}?)\r?\n(?:---|\.\.\.)[ \t]*(?:\r?\n|\Z)", re.DOTALL)
_FRONT_TITLE = re.compile(r"^title:[ \t]*(.+)", re.MULTILINE)
_SPACE = re.compile(r"\s+")
_HEADING_LEVELS = {f"h{level}": level for level in range(1, 7)}
# The parser searches all open tags at each stray end tag. Old pages leave thousands of these open, to no effect.
_STYLING = re.compile(r"</?(?:font|b|i|u)(?![^<>]{0,300}(?:style|hidden))(?:\s[^<>]{0,300})?>", re.IGNORECASE)
_DEEPEST_HTML = 10_000
_DEEPEST_MARKDOWN = 100  # A level of a list counts twice.


class _Collector:
    """Takes lxml's events, so that no tree is built and a page that is too long is refused early.

    Each piece of text falls into a zone: ``main``, ``body``, ``title``, ``pre`` or ``unseen``.
    """

    def __init__(self) -> None:
        self._zones = ["body"]
        self._pieces: list[str] = []
        self._paragraphs: list[tuple[str, Paragraph]] = []
        self._length = self._heading_level = 0

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        zone = self._zone(tag, attributes)
        seen = self._zones[-1] != "unseen"
        if seen and (tag in _BLOCKS or zone not in (self._zones[-1], "unseen")):
            self._end_paragraph()
        elif seen and tag == "br":
            self._pieces.append("\n")
        self._zones.append(zone)
        self._heading_level = _HEADING_LEVELS.get(tag, self._heading_level)
        if len(self._zones) > _DEEPEST_HTML:
            raise KpeError(f"It has more than the limit of {_DEEPEST_HTML:,} tags open at once. Save it as plain text.")

    def _zone(self, tag: str, attributes: Mapping[str, str]) -> str:
        outer, role = self._zones[-1], attributes.get("role")
        if outer == "unseen" or "hidden" in attributes or _HIDING_STYLE.search(attributes.get("style", "")):
            return "unseen"
        if tag in ("pre", "title"):
            return tag
        # An article's own header holds its title; the page's holds the site's name.
        if tag in _UNSEEN or role in _FURNITURE_ROLES or (tag in _FURNITURE and (tag, outer) != ("header", "main")):
            return "unseen"
        return "main" if tag in ("main", "article") or role == "main" else outer

    def end(self, tag: str) -> None:
        if self._zones[-1] != "unseen" and (tag in _BLOCKS or self._zones[-1] not in self._zones[-2:-1]):
            self._end_paragraph()
        if tag in _HEADING_LEVELS:
            self._heading_level = 0
        if len(self._zones) > 1:
            self._zones.pop()

    def data(self, text: str) -> None:
        if self._zones[-1] == "unseen":
            return
        self._pieces.append(text if self._zones[-1] == "pre" else _SPACE.sub(" ", text))
        self._length += len(self._pieces[-1].strip())
        if self._length > MAX_CHARACTERS:
            raise too_long()

    def _end_paragraph(self) -> None:
        lines = "".join(self._pieces).split("\n")
        if paragraph := "\n".join(" ".join(line.split()) for line in lines).strip():
            self._paragraphs.append((self._zones[-1], Paragraph(paragraph, self._heading_level)))
        self._pieces.clear()

    def close(self) -> OutlinedText:
        self._zones = [zone for zone in self._zones if zone != "unseen"]
        self._end_paragraph()
        size = dict.fromkeys(("main", "body", "pre", "title"), 0)
        for zone, paragraph in self._paragraphs:
            size[zone] += len(paragraph.text)
        # Teasers are marked as articles too, so the marked part stands alone only if it is most of the page.
        kept = {"main"} if size["main"] > size["body"] else {"main", "body"}
        if size["pre"] > 20 * (size["main"] + size["body"]):  # Not code beside prose, but the document itself.
            kept.add("pre")
        paragraphs = [paragraph for zone, paragraph in self._paragraphs if zone in kept]
        title = next((paragraph.text for zone, paragraph in self._paragraphs if zone == "title"), "")
        if title and not any(paragraph.text in title for paragraph in paragraphs[:3]):
            paragraphs.insert(0, Paragraph(title))
        return outlined(paragraphs)


def _visible(chunks: Iterable[str]) -> OutlinedText:
    from lxml import etree

    parser = etree.HTMLParser(target=_Collector(), no_network=True, huge_tree=True, encoding="utf-8")
    parser.feed(b" ")  # It refuses to close without having been fed.
    for chunk in chunks:
        parser.feed(_STYLING.sub("", chunk).encode(errors="replace"))
    return OutlinedText(*parser.close())


def html_text(stream: Peeked) -> OutlinedText:
    """A page's title and main text, without scripts, menus, footers, code blocks and what is hidden."""
    text = stream.text()
    return _visible(iter(lambda: text.read(2**16), ""))


def markdown_text(source: str) -> OutlinedText:
    """The rendered text, without link addresses, images and code blocks. Of front matter, only the title is kept."""
    from markdown_it import MarkdownIt

    if front := _FRONT_MATTER.match(source):
        title = _FRONT_TITLE.search(front[1])
        source = (title[1].strip("\"' \r") + "\n\n" if title else "") + source[front.end() :]
    markdown = MarkdownIt("commonmark", {"maxNesting": _DEEPEST_MARKDOWN}).enable(["table", "strikethrough"])
    tokens = markdown.parse(source)
    # The parser drops all that follows a container at its deepest level.
    if any(token.level >= _DEEPEST_MARKDOWN - 1 and token.tag in ("li", "blockquote") for token in tokens):
        raise KpeError(f"Its lists nest deeper than the limit of {_DEEPEST_MARKDOWN // 2 - 1}. Save it as plain text.")
    rendered = markdown.renderer.render(tokens, markdown.options, {})
    # A line end after a hyphen is kept, so that the word splitter can rejoin the word.
    return _visible([re.sub(r"(?<=\w-)\n", "<br>", rendered)])
