"""Titles, names and DOIs without the differences that databases introduce."""

import html
import unicodedata
from urllib.parse import unquote

import regex

_TAG = regex.compile(r"</?[a-z][\w:-]*(?:\s+[\w:-]+=[^<>]{0,200})?\s*/?>", regex.IGNORECASE)
_ENTITY = regex.compile(r"&(?:amp;)*(\w+;)?", regex.IGNORECASE)
_LATEX_STYLE = regex.compile(r"\\(?:text|math)[a-z]*|\\(?:emph|it|bf|rm)\b|\\[\"'`^~=.]|\\[cuvHk](?=\{)|[{}$]")
_ACCENT = regex.compile(r"[\u0300-\u036f\p{Cf}]")
_WORD = regex.compile(r"[\p{L}\p{M}]+[+#]*|\p{N}+")
_DOI = regex.compile(r"10\.\d{4,9}/\S+")

# Web of Science spells out Greek letters. The Latin letters are those that Unicode does not decompose.
_SPELLED_OUT = {
    chr(code): unicodedata.name(chr(code)).split()[-1].lower().replace("lamda", "lambda")
    for code in range(ord("α"), ord("ω") + 1)
}
_LETTERS = str.maketrans(
    _SPELLED_OUT | {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ı": "i", "æ": "ae", "œ": "oe", "þ": "th", "&": " and "}
)


def without_markup(text: str) -> str:
    """`text` without HTML tags, entities and LaTeX's styles. Entities may be escaped again, or in capitals."""
    unescaped = html.unescape(_ENTITY.sub(lambda entity: f"&{(entity[1] or '').lower()}", text))
    return _LATEX_STYLE.sub("", _TAG.sub("", unescaped))


def words(text: str) -> list[str]:
    """The words and numbers of `text`, in lower case and without markup, accents or punctuation."""
    decomposed = unicodedata.normalize("NFKD", without_markup(text).replace("™", ""))
    return _WORD.findall(_ACCENT.sub("", decomposed).casefold().translate(_LETTERS))


def letters(text: str) -> str:
    """The `words` run together, so that "north-western" equals "northwestern"."""
    return "".join(words(text))


def normalized_doi(doi: str) -> str:
    """A DOI in lower case, without a resolver's address or a sentence's full stop."""
    match = _DOI.search(unquote(doi).replace("\\", ""))
    return match[0].casefold().rstrip(".,;/") if match else ""
