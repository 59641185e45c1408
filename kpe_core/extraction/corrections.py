"""What a user has said of a document's phrases, and the result as they have corrected it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any, Literal, cast

from kpe_core.errors import KpeError
from kpe_core.extraction.record import ExtractionRecord
from kpe_core.text.cleaning.edits import Span
from kpe_core.text.keys import key_of_words, phrase_key
from kpe_core.text.language import ENGLISH, Language
from kpe_core.text.languages import language
from kpe_core.text.scripts import has_unspaced
from kpe_core.text.words import split_words

Choice = Literal["accepted", "rejected"]
LONGEST_PHRASE = 200
_MOST = 200


@dataclass(frozen=True)
class Corrections:
    """The choice for each phrase, as it was spelt. It holds for the phrase's other spellings and its plural too.

    `shown` is the list that the user had before them when they last changed a choice.
    """

    choices: Mapping[str, Choice] = field(default_factory=dict)
    shown: tuple[str, ...] = ()

    def of(self, phrase: str) -> Choice | None:
        """The choice for `phrase`, if there is one."""
        return self._by_key.get(_key(phrase)) if self.choices else None

    def changed(self, phrase: str, choice: Choice | None) -> "Corrections":
        """With another choice for `phrase`; None takes it back."""
        phrase = " ".join(phrase.split())
        if not 0 < len(phrase) <= LONGEST_PHRASE:
            raise KpeError(f"A phrase has 1 to {LONGEST_PHRASE} characters. Select fewer words.")
        others = {other: earlier for other, earlier in self.choices.items() if _key(other) != _key(phrase)}
        if choice and len(others) >= _MOST:
            raise KpeError(f"A document takes {_MOST} corrections. Take one back first.")
        return Corrections(others | {phrase: choice} if choice else others, self.shown)

    @property
    def accepted(self) -> tuple[str, ...]:
        """The phrases that the user has ticked or added."""
        return tuple(phrase for phrase, choice in self.choices.items() if choice == "accepted")

    @property
    def rejected(self) -> tuple[str, ...]:
        """The phrases that are known to be wrong."""
        return tuple(phrase for phrase, choice in self.choices.items() if choice == "rejected")

    @property
    def labels(self) -> tuple[str, ...]:
        """The list as the user left it, which is the truth: the phrases that they kept, and those that they added."""
        kept = [phrase for phrase in self.shown if self.of(phrase) != "rejected"]
        return (*kept, *self.added_to(kept))

    def added_to(self, listed: list[str]) -> list[str]:
        """The accepted phrases that are not among those `listed`."""
        keys = set(map(_key, listed)) if self.choices else set()
        return [phrase for phrase in self.accepted if _key(phrase) not in keys]

    def applied(self, record: ExtractionRecord, text: str) -> ExtractionRecord:
        """The result of `text` without the rejected phrases, and with the added ones last. Those have no score."""
        if not self.choices:
            return record
        listed = [{**phrase, "choice": self.of(phrase["text"])} for phrase in record["keyphrases"]]
        added: list[dict[str, Any]] = []
        for phrase in self.added_to([phrase["text"] for phrase in record["keyphrases"]]):
            spans = spans_of(phrase, text, language(record.get("language") or ENGLISH.code))
            added.append({"text": phrase, "score": None, "spans": spans, "confidence": None, "choice": "added"})
        kept = [phrase for phrase in listed if phrase["choice"] != "rejected"]
        return cast(ExtractionRecord, {**record, "keyphrases": kept + added, "rejected": list(self.rejected)})

    @cached_property
    def _by_key(self) -> dict[str, Choice]:
        return {_key(phrase): choice for phrase, choice in self.choices.items()}


def spans_of(phrase: str, text: str, language: Language = ENGLISH) -> list[list[int]]:
    """Where `phrase` stands in `text` as whole words: in any case and inflection, and with or without hyphens."""
    if has_unspaced(phrase):
        return [list(match.span()) for match in re.finditer(r"\s+".join(map(re.escape, phrase.split())), text, re.I)]
    wanted = "".join(_keyed_words(phrase, language)[0])
    keys, word_spans = _keyed_text(text, language)
    spans = []
    for first in range(len(keys) if wanted else 0):
        joined, end = "", first
        while end < len(keys) and wanted.startswith(joined + keys[end]):
            joined += keys[end]
            end += 1
        if joined == wanted:
            spans.append([word_spans[first][0], word_spans[end - 1][1]])
    return spans


def _keyed_words(text: str, language: Language) -> tuple[list[str], tuple[Span, ...]]:
    words, key = split_words(text, language), key_of_words(language)
    return [key(form).replace(" ", "") or form for form in words.forms], words.spans


_keyed_text = lru_cache(maxsize=2)(_keyed_words)


def _key(phrase: str) -> str:
    return phrase_key(phrase) or phrase.casefold()
