"""Any language but English, declared from libraries' data: stopwordsiso, simplemma, Snowball and CLDR's names."""

import threading
import unicodedata
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, lru_cache

import regex

from kpe_core.errors import KpeError
from kpe_core.text.language import ENGLISH, Language
from kpe_core.text.scripts import UNSPACED

_CACHED_WORDS = 100_000
_LONGEST_ACRONYM = 5
# Vowel points, stress marks and the tatweel, which a writer may add or leave out.
_OPTIONAL = regex.compile(r"[\u0591-\u05bd\u05bf\u05c1\u05c2\u05c7\u0640\u064b-\u0652\u0670]|(?<=\p{Cyrillic})\u0301")
_RUNS = regex.compile(rf"[{UNSPACED}]|[[\p{{L}}\p{{N}}\p{{M}}]--[{UNSPACED}]]+", regex.V1)


@dataclass(frozen=True)
class _Declared:
    """What libraries do not say. `letters` are replaced before case is folded; `data` is the libraries' own code."""

    word: str = ""
    letters: tuple[tuple[str, str], ...] = ()
    data: str = ""


def _eliding(words: str, more: str = "") -> _Declared:
    return _Declared(rf"(?i:{words})['’](?=\p{{L}}){more}")


_ORDINAL = _Declared(r"\d\d?\.(?=\s\p{L})")  # "19. Jahrhundert"
_TURKIC = _Declared(r"[\p{L}\p{N}\p{M}]++(?=['’]\p{L})|(?<=[\p{L}\p{N}])['’]\p{L}++", (("İ", "i"), ("I", "ı")))
_SERBO_CROATIAN = _Declared(_ORDINAL.word, data="hbs")
# A Korean particle is written onto its noun. Most follow only a syllable that ends on a vowel, or only another.
_PARTICLE = r"(?:(?<=\p{hst=LV})[가는를와로]|(?<=\p{hst=LVT})(?:[이은을과]|으로)|에서?|(?<![주회])의)\b"
_DECLARED = {
    "fr": _eliding("[cdjlmnst]|(?:jus|lors|puis|quoi)?qu"),
    "it": _eliding("[cdlmstv]|un|(?:a|da|de|ne|su|que)ll|quest|nessun|senz"),
    "ca": _eliding("[dlmnst]", r"|\p{L}++·\p{L}++"),
    "tr": _TURKIC,
    "az": _TURKIC,
    "ru": _Declared(letters=(("ё", "е"), ("Ё", "Е"))),
    "he": _Declared(r"[א-ת][א-ת\p{Mn}]*+(?:[\"״׳'־-][א-ת\p{Mn}]++)*+(?!\w)"),
    "ko": _Declared(rf"\b\p{{Hangul}}{{2,12}}?(?={_PARTICLE})|\B{_PARTICLE}"),
    "no": _Declared(_ORDINAL.word, data="nb"),
    **dict.fromkeys(("de", "da", "fi", "cs", "sk", "sl", "hu", "et"), _ORDINAL),
    **dict.fromkeys(("hr", "sr", "bs"), _SERBO_CROATIAN),
}


@cache
def names() -> dict[str, str]:
    """The English name of each language that has a code of two letters."""
    from babel import Locale

    return {code: name for code, name in Locale("en").languages.items() if len(code) == 2}


def code_of(given: str) -> str:
    """The ISO 639-1 code for ``fr``, ``pt-BR``, ``deu`` or ``German``."""
    if given == ENGLISH.code:
        return given
    from babel.core import get_global

    plain = given.strip().lower() if isinstance(given, str) else ""
    code = plain.replace("_", "-").partition("-")[0]
    code = code if code in names() else get_global("language_aliases").get(code, "")[:3].rstrip("_")
    code = next((own for own, name in names().items() if name.lower() == plain), code)
    if code not in names():
        raise KpeError(f"There is no language {given!r:.60}. Give its two-letter code or English name: fr, or French.")
    return "no" if code == "nb" else code


@cache
def language(code: str) -> Language:
    """The language with an ISO 639-1 code. It has no stop words, lemmas or stems where the libraries have none."""
    if code == ENGLISH.code:
        return ENGLISH
    import stopwordsiso

    declared = _DECLARED.get(code, _Declared())

    def fold(form: str) -> str:
        form = _OPTIONAL.sub("", unicodedata.normalize("NFKC", form))
        for letter, instead in declared.letters:
            form = form.replace(letter, instead)
        return form.casefold()

    stop_words = frozenset(map(fold, stopwordsiso.stopwords(code)))

    @lru_cache(_CACHED_WORDS)
    def is_function_word(form: str) -> bool:
        clitic = "'" in (form[0], form[-1])
        return clitic or (fold(form) in stop_words and not (len(form) > 1 and form.isupper()))

    stemmer, dictionary = snowball(code), _dictionary(declared.data or code)
    stem = lru_cache(_CACHED_WORDS)(lambda form: (stemmer or str)(fold(form)))

    @lru_cache(_CACHED_WORDS)
    def lemma(form: str) -> str:
        """A word that the dictionary lacks, as most names and terms, goes by its stem."""
        if not form[0].isalpha() or (form.isupper() and len(form) <= _LONGEST_ACRONYM):
            return fold(form) or form
        *opening, last = _OPTIONAL.sub("", form).split("-")
        if last.isupper():  # German capitals write ß as SS.
            last = fold(last).title()
            last = last.replace("ss", "ß") if code == "de" and dictionary(last.replace("ss", "ß")) else last
        known = last and dictionary(last)
        return " ".join([*map(fold, opening), fold(known) if known else stem(last)]).strip() or form

    return Language(
        code=code,
        name=names()[code],
        is_function_word=is_function_word,
        fold=fold,
        lemma=lemma,
        stem=stem,
        stemmer=f"Snowball {names()[code]}" if stemmer else "none",
        match_key=lambda phrase: " ".join(filter(None, map(stem, _RUNS.findall(unicodedata.normalize("NFC", phrase))))),
        word=declared.word,
    )


def snowball(code: str) -> Callable[[str], str] | None:
    """Snowball's stemmer for a language, if it has one."""
    import Stemmer

    try:
        stemmer, lock = Stemmer.Stemmer(code, 0), threading.Lock()
    except KeyError:
        return None

    def stem(word: str) -> str:
        with lock:  # A stemmer keeps the word that it is working on.
            return str(stemmer.stemWord(word.encode(errors="replace").decode()))

    return stem


def _dictionary(code: str) -> Callable[[str], str | None]:
    """Looks a form up. The compact dictionary takes a third of the memory, and is loaded on first use."""

    def look_up(form: str) -> str | None:
        from simplemma import is_known, lemmatize

        with suppress(ValueError):  # It has no such language.
            for spelt in (form, form.replace("ss", "ß")) if code == "de" and "ss" in form else (form,):
                found: str = lemmatize(spelt, code, low_memory=True)
                if found.lower() != spelt.lower() or is_known(spelt, code, low_memory=True):
                    return found
        return None

    return look_up
