"""The keys under which the spellings of one word are one: plurals, British and American, accents and dots."""

import re
import unicodedata
from collections import Counter
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from kpe_core.text.english.function_words import is_function_word
from kpe_core.text.english.stems import variant_key
from kpe_core.text.words import Words

# Both spellings pass through these, so the result need not be a word. It must only not be another word's.
_SPELLINGS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"(?<=\w{3})([iy])s(?=(?:e[dr]?|ing|ation(?:al)?|able)\b)", r"\1z"),
        (r"(?:(?<=\w\w[^t ])|(?<=\bod)|(?<=\w{3}t))our", "or"),
        (r"(?<=\w\w[tb])re(?=d?\b)", "er"),
        (r"(?<=\w)erd\b", "ered"),
        (r"(?<!sh)(?<!\bp)[ao]e(?=[a-z]{2})", "e"),
        (r"(?<=\w{3})ogue\b", "og"),
        (r"(?<=\w{3}[ae])ll(?=(?:ing|ed|er|or)\b)", "l"),
        (r"(?<=def|off|lic)ence", "ense"),
        (r"(?<=gram)me\b", ""),
        ("sulph", "sulf"),
    )
]
_SIGN_OF_A_VARIANT = re.compile(r"[iy]s|our|[tb]re|erd|[ao]e|ogue|[ae]ll|ence|gramme|sulph")  # Each of those needs one.
_AMERICAN = {
    "grey": "gray", "aluminium": "aluminum", "ageing": "aging", "tyre": "tire", "mould": "mold", "plough": "plow",
    "judgement": "judgment", "artefact": "artifact", "enrolment": "enrollment", "fulfilment": "fulfillment",
    "jewellery": "jewelry", "scepticism": "skepticism", "aeroplane": "airplane", "manoeuvre": "maneuver",
    "yoghurt": "yogurt", "disc": "disk", "fuelling": "fueling", "diarrhoea": "diarrhea", "apnoea": "apnea",
    "dyspnoea": "dyspnea", "amenorrhoea": "amenorrhea", "gonorrhoea": "gonorrhea", "kerb": "curb",
}  # fmt: skip
# Endings of an irregular plural's key, and of its singular. They are too loose to apply unless the text has both.
_PLURALS = (
    ("se", "sis"), ("xe", "xis"), ("se", "s"), ("ice", "ex"), ("ice", "ix"), ("ae", "a"), ("ata", "a"), ("era", "us"),
    ("i", "us"), ("a", "um"), ("ia", "ion"), ("ra", "ron"), ("ve", "f"), ("ive", "ife"), ("oe", "o"), ("men", "man"),
    ("eaux", "eau"), ("geese", "goose"), ("lice", "louse"), ("oxen", "ox"), ("y", "ie"), ("ch", "che"), ("zze", "z"),
)  # fmt: skip
_PLURAL_ENDINGS = tuple(plural for plural, _ in _PLURALS)
_NO_PLURALS = frozenset(
    {"media", "opera", "lives", "bases", "motives", "uses", "does", "goes", "mania", "folia"}
    | {"ammonia", "titania", "zirconia", "ceria", "yttria", "magnesia", "alumina"}
)
_DOTTED = re.compile(r"(?:[^\W\d]\.){2,}")
_ACRONYM_PLURAL = re.compile(r"[A-Z]{2,}s")


@lru_cache(maxsize=200_000)
def spelling_key(form: str) -> str:
    """What merges a word with its other spellings, in any text. The parts of a compound are kept apart by spaces."""
    if not form.isascii():
        letters = unicodedata.normalize("NFD", form)
        form = unicodedata.normalize("NFC", "".join(c for c in letters if not "\u0300" <= c <= "\u036f")) or form
    if _DOTTED.fullmatch(form):
        form = form.replace(".", "")
    if _ACRONYM_PLURAL.fullmatch(form):
        form = form[:-1]
    key = " ".join(_AMERICAN.get(part, part) for part in variant_key(form).split(" "))
    for pattern, replacement in _SPELLINGS if len(key) > 4 and _SIGN_OF_A_VARIANT.search(key) else ():
        key = pattern.sub(replacement, key)
    return {"&": "and", "/": "", "'": "", "'s": ""}.get(form.lower(), key)


def word_keys(words: Words) -> list[str]:
    """Each word's `spelling_key`, mended by what the text shows: irregular plurals join, and names stand apart."""
    keys = {form: spelling_key(form) for form in set(words.forms)}
    known = set(keys.values())
    for form, key in keys.items():
        if key.endswith(_PLURAL_ENDINGS) and len(form) > 3 and form.lower() not in _NO_PLURALS:
            lost_an_s = form[-1] in "sS"  # Its regular plural ending is already off the key.
            singulars = (
                key.removesuffix(plural) + singular
                for plural, singular in _PLURALS
                if key.endswith(plural)
                and lost_an_s == (plural in ("se", "xe", "ice", "ve", "ive", "oe", "y", "ch", "zze"))
            )
            keys[form] = next(filter(known.__contains__, singulars), key)
    keys |= {name: keys[name].capitalize() for name in _names_beside_nouns(words, keys)}
    return [keys[form] for form in words.forms]


def telling_capitals(words: Words) -> NDArray[np.bool_]:
    """[words]: where letter case is the writer's choice, and not that of a sentence's start or a heading."""
    telling = np.ones(len(words), dtype=bool)
    for start, end in words.sentences:
        if not any(form.islower() and len(form) > 2 and not is_function_word(form) for form in words.forms[start:end]):
            telling[start:end] = False
    after_a_mark = [form in ('"', ":", "'") for form in words.forms[:-1]]
    telling[1:] &= ~np.array(after_a_mark, dtype=bool)
    telling[list(words.sentence_starts)] = False
    return telling


def _names_beside_nouns(words: Words, keys: dict[str, str]) -> list[str]:
    """ "Windows" in a text that also has a window, and "Apple" in one that keeps to both it and "apple"."""
    forms = words.forms
    nouns = {key for form, key in keys.items() if form.islower()}
    titled = (form for form in keys if len(form) > 2 and form.istitle() and not is_function_word(form))
    doubtful = {form for form in titled if keys[form] in nouns}
    if not doubtful:
        return []
    telling, counts = telling_capitals(words), Counter(forms)
    capital = [telling[index] and (form[0].isupper() or form in ":(") for index, form in enumerate(forms)] + [False]
    alone = Counter(
        form
        for index, form in enumerate(forms)
        if form in doubtful and capital[index] and not capital[index - 1] and not capital[index + 1]
    )
    return [
        name
        for name, count in alone.items()
        if (min(count, counts[name.lower()]) > 1 if counts[name.lower()] else name[-1] == "s" and counts[name] > 1)
    ]
