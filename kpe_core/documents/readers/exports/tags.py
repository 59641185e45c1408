"""The HTML and JATS tags that some databases leave in a title or an abstract.

Such a field is no valid markup: a bare "<" is the text's own ("a<b"), and a parser would drop what follows it.
"""

import html
import re

_TAG = r"</?(?:jats:)?(?:{names})(?:\s+[\w:-]+=[^<>]{{0,300}})?\s*/?>"
_BLOCK = re.compile(_TAG.format(names="p|h[1-6]|title|sec|div|br|ul|ol|li|list|list-item|abstract"), re.IGNORECASE)
_INLINE = re.compile(
    _TAG.format(names=r"\w+:[\w-]+|a|b|i|u|em|strong|span|su[bp]|inf|scp?|italic|bold|underline|ext-link"),
    re.IGNORECASE,
)
# The heading "Abstract", and the TeX that accompanies a formula's MathML.
_UNREAD = re.compile(
    r"<(?:jats:title|title|h\d)>\s*(?i:abstract)\W?\s*</[\w:]+>|<mml:annotation\b[^<]*</mml:annotation>"
    r"|<jats:tex-math\b[^<]*</jats:tex-math>(?=\s*<mml:math)"
)
_ENTITY = re.compile(r"&(?:amp;)*(#?\w+;)|&amp;")


def without_tags(field: str) -> str:
    """The text, with a blank line between its paragraphs. Tags and entities may themselves be escaped."""
    text = _ENTITY.sub(lambda entity: html.unescape(f"&{entity[1] or 'amp;'}"), field)
    return _INLINE.sub("", _BLOCK.sub("\n\n", _UNREAD.sub("", text)))
