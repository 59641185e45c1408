"""What a user has said of a document's phrases, and the result as they have corrected it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, cast

from kpe_core.errors import KpeError
from kpe_core.extraction.record import ExtractionRecord
from kpe_core.text.keys import phrase_key
from kpe_core.text.scripts import UNSPACED, has_unspaced

Choice = Literal["accepted", "rejected"]
LONGEST_PHRASE = 200
_MOST = 200


@dataclass(frozen=True)
class Corrections:
    """The choice for each phrase, as it was spelt. It holds for the phrase's other spellings and its plural too."""

    choices: Mapping[str, Choice] = field(default_factory=dict)

    def of(self, phrase: str) -> Choice | None:
        """The choice for `phrase`, if there is one."""
        return self._by_key.get(_key(phrase)) if self.choices else None

    def changed(self, phrase: str, choice: Choice | None) -> "Corrections":
        """With another choice for `phrase`; None takes it back."""
        phrase = " ".join(phrase.split())
        if not 0 < len(phrase) <= LONGEST_PHRASE:
            raise KpeError(f"A phrase has 1 to {LONGEST_PHRASE} characters. Select fewer words.")
        others = {other: own for other, own in self.choices.items() if _key(other) != _key(phrase)}
        if choice and len(others) >= _MOST:
            raise KpeError(f"A document takes {_MOST} corrections. Take one back first.")
        return Corrections(others | {phrase: choice} if choice else others)

    @property
    def accepted(self) -> tuple[str, ...]:
        """The document's labels."""
        return tuple(phrase for phrase, choice in self.choices.items() if choice == "accepted")

    def added_to(self, listed: list[str]) -> list[str]:
        """The accepted phrases that are not among those `listed`."""
        keys = set(map(_key, listed)) if self.choices else set()
        return [phrase for phrase in self.accepted if _key(phrase) not in keys]

    def applied(self, record: ExtractionRecord, text: str) -> ExtractionRecord:
        """The result of `text` without the rejected phrases, and with the added ones last. Those have no score."""
        if not self.choices:
            return record
        listed = [{**phrase, "choice": self.of(phrase["text"])} for phrase in record["keyphrases"]]
        added: list[dict[str, Any]] = [
            {"text": phrase, "score": None, "spans": spans_of(phrase, text), "confidence": None, "choice": "added"}
            for phrase in self.added_to([phrase["text"] for phrase in record["keyphrases"]])
        ]
        kept = [phrase for phrase in listed if phrase["choice"] != "rejected"]
        rejected = [phrase for phrase, choice in self.choices.items() if choice == "rejected"]
        return cast(ExtractionRecord, {**record, "keyphrases": kept + added, "rejected": rejected})

    @cached_property
    def _by_key(self) -> dict[str, Choice]:
        return {_key(phrase): choice for phrase, choice in self.choices.items()}


def spans_of(phrase: str, text: str) -> list[list[int]]:
    """Where `phrase` stands in `text` as whole words, in any case and with any spacing."""
    words = r"\s+".join(map(re.escape, phrase.split()))
    pattern = words if has_unspaced(phrase) else rf"(?<![^\W{UNSPACED}]){words}(?![^\W{UNSPACED}])"
    return [list(match.span()) for match in re.finditer(pattern, text, re.IGNORECASE)]


def _key(phrase: str) -> str:
    return phrase_key(phrase) or phrase.casefold()
