"""Regroup words so that a term with signs in it is one word, and a phrase can end before "-based"."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import regex

from kpe_core.text.english.function_words import is_function_word
from kpe_core.text.words import Words

_LATIN = {
    "in": ("vitro", "vivo", "situ", "silico", "utero", "planta", "ovo"),
    "ex": ("vivo", "situ", "ante"),
    "a": ("priori", "posteriori", "cappella"),
    "per": ("capita", "diem"),
    "de": ("novo", "facto", "jure"),
    "ad": ("hoc", "libitum"),
    "post": ("hoc",),
}
_SUFFIX = regex.compile(
    r"(?<=\w\w)[-‐‑](?i:based|induced|related|mediated|driven|associated|derived|dependent|loaded|specific|like"
    r"|enabled|assisted|oriented|aware|containing|treated|infected|coated|doped|powered|guided|inspired)$"
)
_IN_BRACKETS = regex.compile(r"[IVX]{1,4}|[ivx]{2,3}|(?!s)\p{L}|\d{1,2}")
_DAY = regex.compile(r"\d\d?/\d\d?")
_CLOSING = {"(": ")", "[": "]"}
_LONGEST_MONOMER = 4


def whole_terms(words: Words) -> Words:
    """The same text, with "Cr(VI)", "CD8+", "9/11", "P. falciparum" or "in vitro" each as one word.

    A phrase may also run across "&", a slash between words and a plural's apostrophe.
    """
    if words.given_tags is not None:
        return words
    terms: dict[int, int] = {}
    links = set()
    reached = 0
    for index, form in enumerate(words.forms):
        if (rule := _RULES.get(form.lower())) and (found := rule(words, index)):
            start, end = found
            if start >= reached or (start == reached - 1 and terms):  # It may carry on the term before it.
                terms[start if start >= reached else next(reversed(terms))] = reached = end
        elif form in ("&", "/", "'") and index >= reached and _links(words, index):
            links.add(index)
    return _regrouped(words, terms, links)


def _touches(words: Words, index: int) -> bool:
    """Whether a word follows the one before it with no space."""
    return 0 < index < len(words) and words.spans[index - 1][1] == words.spans[index][0]


def _is_word(words: Words, index: int) -> bool:
    return 0 <= index < len(words) and words.in_phrase[index]


def _brackets(words: Words, index: int) -> tuple[int, int] | None:
    """ "Cr(VI)", "SU(2)", "benzo[a]pyrene" and "poly(lactic acid)"; not "method(s)" or a citation."""
    if not (_touches(words, index) and _is_word(words, index - 1)):
        return None
    name, following = words.forms[index - 1], words.forms[index + 1 : index + _LONGEST_MONOMER + 2]
    if (closing := _CLOSING[words.forms[index]]) not in following[1:]:
        return None
    end = index + following.index(closing, 1) + 2
    runs_on = _touches(words, end) and _is_word(words, end)
    inner = " ".join(words.forms[index + 1 : end - 1])
    cited = inner.isdigit() and not runs_on and (closing == "]" or (len(name) > 2 and not name.isupper()))
    if name.lower().endswith("poly") or (_IN_BRACKETS.fullmatch(inner) and not cited):
        return index - 1, end + runs_on
    return None


def _plus(words: Words, index: int) -> tuple[int, int] | None:
    """ "CD8+" and "Ca2+"; not the sum in "A+B"."""
    named = _touches(words, index) and _is_word(words, index - 1) and any(map(str.isupper, words.forms[index - 1]))
    added = _touches(words, index + 1) and _is_word(words, index + 1) and len(words.forms[index + 1]) < 3
    return (index - 1, index + 1) if named and not added else None


def _day(words: Words, index: int) -> tuple[int, int] | None:
    """ "9/11" and "24/7"; not a part of a longer date."""
    whole = _touches(words, index) and _touches(words, index + 1) and _DAY.fullmatch(words.phrase(index - 1, index + 2))
    longer = words.forms[max(0, index - 2) : index + 3].count("/") > 1
    return (index - 1, index + 2) if whole and not longer else None


def _genus(words: Words, index: int) -> tuple[int, int] | None:
    """ "P. falciparum": no sentence starts with a small letter."""
    if not (_touches(words, index) and _is_word(words, index + 1)):
        return None
    initial, species = words.forms[index - 1], words.forms[index + 1]
    named = len(initial) == 1 and initial.isupper() and len(species) > 2 and species.isalpha() and species.islower()
    return (index - 1, index + 2) if named and not is_function_word(species) else None


def _known_genus(words: Words, index: int) -> tuple[int, int] | None:
    """ "E. coli", whose stop the splitter has already kept with the letter."""
    return (index, index + 2) if _is_word(words, index + 1) and words.forms[index + 1].islower() else None


def _partners(words: Words, index: int) -> tuple[int, int] | None:
    """ "Procter & Gamble"; in "Machine Learning & Data Mining" the sign joins two phrases instead."""

    def named(place: int) -> bool:
        return _is_word(words, place) and words.forms[place][0].isupper() and not is_function_word(words.forms[place])

    longer = (named(index - 2) and words.continues[index - 1]) or (named(index + 2) and words.continues[index + 2])
    return (index - 1, index + 2) if named(index - 1) and named(index + 1) and not longer else None


def _latin(words: Words, index: int) -> tuple[int, int] | None:
    follows = _is_word(words, index + 1) and words.continues[index + 1]
    return (
        (index, index + 2) if follows and words.forms[index + 1].lower() in _LATIN[words.forms[index].lower()] else None
    )


_RULES: dict[str, Callable[[Words, int], tuple[int, int] | None]] = {
    **dict.fromkeys(_CLOSING, _brackets),
    **dict.fromkeys(_LATIN, _latin),
    **dict.fromkeys(("e.", "c.", "s.", "h."), _known_genus),
    "+": _plus,
    "/": _day,
    ".": _genus,
    "&": _partners,
}


def _links(words: Words, index: int) -> bool:
    if not (_is_word(words, index - 1) and _is_word(words, index + 1)):
        return False
    if words.forms[index] == "'":
        opened = "'" in words.forms[max(0, index - 8) : index]
        return (
            _touches(words, index)
            and not _touches(words, index + 1)
            and words.forms[index - 1][-1] == "s"
            and not opened
        )
    return words.forms[index] == "&" or (_touches(words, index) and _touches(words, index + 1))


def _regrouped(words: Words, terms: dict[int, int], links: set[int]) -> Words:
    """`terms` maps the first word of each to its end; `links` are the marks that a phrase may run across."""
    if not (terms or links or any("-" in form and _SUFFIX.search(form) for form in words.forms)):
        return words
    opening = set(words.sentence_starts)
    rows: list[tuple[str, str, tuple[int, int], bool, bool]] = []
    sentence_starts = []
    end = 0
    for index, (form, surface, span, usable, continues) in enumerate(
        zip(words.forms, words.surfaces, words.spans, words.in_phrase, words.continues, strict=True)
    ):
        if index < end:
            continue
        if index in opening:
            sentence_starts.append(len(rows))
        elif index in links or index - 1 in links:
            usable = continues = True
        elif index == end and usable and index and not words.in_phrase[index - 1]:  # After a term's last sign.
            continues = not _touches(words, index)
        if index in terms:
            end = terms[index]
            form, surface, span = (
                _spelt(words, words.forms, index, end),
                words.phrase(index, end),
                words.span(index, end),
            )
        if usable and "-" in form and (suffix := _SUFFIX.search(surface)) and words.text.endswith(suffix[0], *span):
            size = len(suffix[0])
            rows.append((form[:-size], surface[:-size], (span[0], span[1] - size), True, continues))
            form, surface, span, continues = form[-size:], suffix[0], (span[1] - size, span[1]), True
        rows.append((form, surface, span, usable, continues))
    forms, surfaces, spans, in_phrase, continuing = zip(*rows, strict=True)
    return replace(
        words,
        forms=forms,
        surfaces=surfaces,
        spans=spans,
        in_phrase=in_phrase,
        continues=continuing,
        sentence_starts=tuple(sentence_starts),
    )


def _spelt(words: Words, forms: Sequence[str], start: int, end: int) -> str:
    return "".join(
        forms[index] if _touches(words, index) else " " + forms[index] for index in range(start, end)
    ).lstrip()
