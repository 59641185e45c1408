"""Machine-tag corpora with spaCy's small English model, as extra text for ``scripts/train_tagger.py``.

    python scripts/tag_with_spacy.py OUTPUT.jsonl CORPUS.jsonl[.gz]:DOCUMENTS...

Needs spaCy and ``en_core_web_sm``, which the project itself does not use, and nothing of `kpe_core`.
"""

import gzip
import json
import sys
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import spacy


def texts(sources: list[str]) -> Iterator[str]:
    """The titles and texts of the first documents of each ``path:count``."""
    for source in sources:
        path, _, count = source.rpartition(":")
        with (gzip.open if path.endswith(".gz") else open)(path, "rt", encoding="utf-8") as lines:
            for record in map(json.loads, islice(lines, int(count))):
                yield from (" ".join(record[part].split()) for part in ("title", "text") if record[part])


def main() -> None:
    nlp = spacy.load("en_core_web_sm", enable=["tok2vec", "tagger"])
    with Path(sys.argv[1]).open("w", encoding="utf-8") as output:
        for parsed in nlp.pipe(texts(sys.argv[2:]), batch_size=32):
            tokens = [(token.idx, token.tag_) for token in parsed]
            print(json.dumps({"text": parsed.text, "tokens": tokens}), file=output)


if __name__ == "__main__":
    main()
