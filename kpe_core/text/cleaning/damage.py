"""Mend what copying, exporting and decoding did to a text."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise, product, takewhile

from kpe_core.text.cleaning.edits import GAP, TextEdit
from kpe_core.text.wrapping import lexicon

_EXCEL_ESCAPE = re.compile(r"_x000[9AD]_(?:_x000A_)?(\r?\n)?", re.IGNORECASE)
# A path is passed over whole, and so are the LaTeX commands that begin like an escape.
_BACKSLASH_ESCAPE = re.compile(
    r"(?P<other>(?:\b[A-Z]:|%|\.\.)\\[^\s]*|\\\\|\\(?:nabla|ne[qg]?|new[a-z]+|no(?:t|tin|indent|number|cite)|n[iu])\b)"
    r"|(?P<line>(?:\\r)?\\n)|\\t(?![a-z{])|\\u(?P<code>(?![dD][89a-fA-F])[0-9a-fA-F]{4})|\\xa0"
)
_ESCAPED_LINE_END = re.compile(r"[.!?:,]\s?(?:\\r)?\\n|\\n(?:[A-Z]|\\n)|\\r\\n")
# A character that was decoded wrongly leaves two or more, of which a no-break space may since have become a plain one.
_SUSPECT = re.compile(r"[^\0-\x7f](?:[^\0-\x7f]|(?<=[ÂÃ]) )")
_RUN = re.compile(r"[^ \t\r\n]{1,200}(?:(?<=[ÂÃ]) )?")

_LIGATURES = ("fi", "fl", "ff", "ffi", "ffl", "ft", "ti", "tt")
# The places of the ligatures in TeX's two font encodings, and in Adobe's.
_BY_CODE = {first + step: _LIGATURES[which] for first in (11, 27) for step, which in enumerate((2, 0, 1, 3, 4))}
_BY_CODE |= {0xF001: "fi", 0xF002: "fl"}
_MARKS = "\0\x0b\x0c\x0e\x0f\x1b-\x1f\ue000-\uf8ff\ufffd"
_MARK = re.compile(rf"\(cid:(\d{{1,5}})\)|[{_MARKS}]|(?<=[ﬀ-ﬄ]) (?=[a-z])")
_ANY_MARK = re.compile(f"[{_MARKS}ﬀ-ﬄ]")
_MARKED_WORD = re.compile(rf"(?:[A-Za-zﬀ-ﬄ]|{_MARK.pattern}){{1,40}}")
_SET_APART = re.compile(r" (?:ff?[il]|ff|[ﬀ-ﬄ]) (?=[a-z])")
_LAST_WORD = re.compile(r"[A-Za-z]*$")
_WORD = re.compile(r"[A-Za-z]+")


def escapes(text: str) -> Iterator[TextEdit]:
    r"""Line ends and characters that were written out: Excel's ``_x000D_``, a program's ``\n`` and ``\u00e9``."""
    if "_x000" in text:
        yield from (TextEdit(*match.span(), "\n") for match in _EXCEL_ESCAPE.finditer(text))
    if "\\" not in text:
        return
    has_line_ends = _ESCAPED_LINE_END.search(text)
    for match in _BACKSLASH_ESCAPE.finditer(text):
        if match["code"]:
            yield TextEdit(*match.span(), chr(int(match["code"], 16)))
        elif has_line_ends and not match["other"]:
            yield TextEdit(*match.span(), "\n" if match["line"] else " ")


def wrong_decoding(text: str) -> Iterator[TextEdit]:
    """UTF-8 that was once read as something else: "Alzheimerâ€™s"."""
    if text.isascii() or not _SUSPECT.search(text):
        return
    from ftfy.badness import is_bad

    if not is_bad(text):
        return
    for match in _RUN.finditer(text):
        if not (run := match[0]).isascii() and (mended := _decoded_again(run)) != run:
            before = _shared(run, mended)
            after = _shared(run[before:][::-1], mended[before:][::-1])
            yield TextEdit(match.start() + before, match.end() - after, mended[before : len(mended) - after])


def _shared(first: str, second: str) -> int:
    """The length of the common beginning."""
    return sum(1 for _ in takewhile(bool, map(str.__eq__, first, second)))


@lru_cache(maxsize=10_000)
def _decoded_again(run: str) -> str:
    from ftfy import fix_encoding

    # The last byte of a closing quote is no character of Windows-1252, so it is often lost.
    return fix_encoding(re.sub(r"â€(?=[\0-\x7f]|$)", "â€\x9d", run).replace("Â ", "Â\xa0"))


def marked_ligatures(text: str) -> Iterator[TextEdit]:
    """A ligature for which a PDF reader put a code or a stray character: "arti(cid:12)cial", "ﬁ eld"."""
    if "(cid:" not in text and not _ANY_MARK.search(text):
        return
    for word in _MARKED_WORD.finditer(text):
        if word[0].isalpha() or not (marks := list(_MARK.finditer(text, word.start(), word.end()))):
            continue
        bounds = [word.start(), *(bound for mark in marks for bound in mark.span()), word.end()]
        parts = [text[start:end] for start, end in zip(bounds[::2], bounds[1::2], strict=True)]
        fillings = _fillings(parts, marks) if any(parts) and len(marks) < 3 else None
        for index, mark in enumerate(marks):
            if fillings:
                yield TextEdit(*mark.span(), fillings[index])
            elif mark[1]:  # A word that the lexicon lacks may still have a ligature in its usual place.
                yield TextEdit(*mark.span(), _BY_CODE.get(int(mark[1]), GAP) if any(parts) else GAP)


def _fillings(parts: list[str], marks: list[re.Match[str]]) -> tuple[str, ...] | None:
    """What makes a known word of `parts`. A stray character beside whole words may well be something else."""
    parts = [part.casefold() for part in parts]  # Which also takes a ligature apart.
    if not marks[0][1] and all(part in lexicon() and len(part) > 2 for part in parts if part):
        return None
    choices = [
        ("",) if mark[0] == " " else (_BY_CODE.get(int(mark[1] or ord(mark[0])), "fi"), *_LIGATURES) for mark in marks
    ]
    for fillings in product(*choices):
        if "".join(map(str.__add__, parts, (*fillings, ""))) in lexicon():
            return fillings
    return None


def blank_ligatures(text: str) -> Iterator[TextEdit]:
    """A ligature that was set apart ("signi fi cant"), or left as a space throughout the text ("signi cant")."""
    for match in _SET_APART.finditer(text):
        before = _LAST_WORD.findall(text[max(0, match.start() - 30) : match.start()])[0]
        rest = (match[0].strip() + _WORD.findall(text[match.end() : match.end() + 30])[0]).casefold()
        if before and before.lower() + rest in lexicon():
            yield TextEdit(match.start(), match.start() + 1, "")
        elif rest not in lexicon():
            continue
        yield TextEdit(match.end() - 1, match.end(), "")
    if "fi" in text or "ﬁ" in text or " the " not in text:
        return
    if _halves().keys().isdisjoint(pairwise(text.replace(",", "").replace(".", "").split())):
        return
    found = [
        (left, ligature)
        for left, right in pairwise(_WORD.finditer(text))
        if text[left.end() : right.start()] == " " and (ligature := _halves().get((left[0].lower(), right[0])))
    ]
    if len(found) > 1 or any(len(left[0]) > 3 and left[0].lower() not in lexicon() for left, _ in found):
        yield from (TextEdit(left.end(), left.end() + 1, ligature) for left, ligature in found)


@lru_cache(maxsize=1)
def _halves() -> dict[tuple[str, str], str]:
    """The ligature that joins two halves of a common word, where they are not both words themselves."""
    splits = (re.split("(ff?[il]|ff)", word) for word in sorted(word for word in lexicon() if "f" in word))
    return {
        (parts[0], parts[2]): parts[1]
        for parts in splits
        if len(parts) == 3 and all(parts) and not all(len(half) > 1 and half in lexicon() for half in parts[::2])
    }
