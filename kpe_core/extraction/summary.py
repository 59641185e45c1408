"""What the results of a batch have in common."""

from collections import Counter
from collections.abc import Iterable

from kpe_core.extraction.record import ExtractionRecord
from kpe_core.text.languages import language


def commonest(records: Iterable[ExtractionRecord], count: int) -> list[tuple[str, int]]:
    """The phrases that most works list, inflections merged, each with its number of works. A copy does not count."""
    works: Counter[str] = Counter()
    spellings: dict[str, str] = {}
    for record in records:
        if "duplicate_of" in record:
            continue
        lemma = language(record.get("language") or "en").lemma
        phrases = {" ".join(map(lemma, phrase["text"].split())): phrase["text"] for phrase in record["keyphrases"]}
        works.update(phrases.keys())
        for key, text in phrases.items():
            spellings.setdefault(key, text)
    return [(spellings[key], number) for key, number in works.most_common(count)]
