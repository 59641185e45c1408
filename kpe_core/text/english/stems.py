"""Porter stems, and the keys under which two phrases count as one."""

import re
from collections.abc import Callable
from functools import cache, lru_cache

from kpe_core.text.scripts import UNSPACED

_RUNS = re.compile(rf"[{UNSPACED}]|[^\W_{UNSPACED}]+")
_PARTS = re.compile(r"^\.(?=net)|[^\W_]+[+#]*")
_CACHED_WORDS = 200_000


@cache
def _porter() -> Callable[[str], str]:
    from nltk.stem.porter import PorterStemmer  # nltk takes seconds to import.

    stemmer: Callable[[str], str] = PorterStemmer().stem
    return stemmer


@lru_cache(maxsize=_CACHED_WORDS)
def stem(word: str) -> str:
    """The lower-cased Porter stem, in NLTK's default mode."""
    return _porter()(word)


def match_key(phrase: str) -> str:
    """What the evaluation protocols compare: the stems of the runs of letters and digits, or single characters."""
    return " ".join(stem(run) for run in _RUNS.findall(phrase.lower()))


@lru_cache(maxsize=_CACHED_WORDS)
def variant_key(form: str) -> str:
    """What merges a word with its inflections.

    Narrower than a stem, which would make one phrase of "university" and "universe", of "C", "C++" and "C#",
    or of "AIDS" and "aid".
    """
    return " ".join(_singular(part) for part in _PARTS.findall(_fold_case(form))) or form


def _fold_case(form: str) -> str:
    # The final S of an acronym is no plural, so it stays a capital.
    return form[:-1].lower() + "S" if len(form) <= 4 and form.isupper() and form[-1] == "S" else form.lower()


_IRREGULAR = {
    "children": "child", "men": "man", "women": "woman", "mice": "mouse", "feet": "foot", "teeth": "tooth",
    "criteria": "criterion", "phenomena": "phenomenon", "indices": "index", "matrices": "matrix",
    "vertices": "vertex", "analyses": "analysis", "hypotheses": "hypothesis", "diagnoses": "diagnosis",
    "corpora": "corpus", "automata": "automaton", "bacteria": "bacterium", "viruses": "virus", "buses": "bus",
    "gases": "gas", "biases": "bias", "lenses": "lens", "caches": "cache", "movies": "movie", "cookies": "cookie",
    "news": "news", "series": "series", "species": "species", "gas": "gas", "bias": "bias", "lens": "lens",
    "gpus": "gpu", "cpus": "cpu", "apis": "api", "menus": "menu",
}  # fmt: skip


def _singular(word: str) -> str:
    if word in _IRREGULAR:
        return _IRREGULAR[word]
    if len(word) < 3 or word[-1] != "s" or word.endswith(("ss", "us", "is")):
        return word
    if word.endswith("ies") and len(word) > 4:
        return word[:-3] + "y"
    return word[:-2] if word.endswith(("sses", "xes", "ches", "shes")) else word[:-1]
