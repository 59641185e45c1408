"""Write ``news.train.jsonl`` and ``news.validation.jsonl``: stories of KPTimes and KPCrowd with model-made labels.

Those corpora's own labels are mostly single words and section tags, which teach a model to list few phrases. The labels
in ``news_labels.tsv`` were written by a model from each story's first 2,300 characters, and not checked.
"""

import argparse
import json
from functools import cache
from pathlib import Path

from kpe_core.documents.document import Document
from kpe_core.documents.sources import load_corpus
from kpe_core.storage.files import write_atomically

LABELS = Path(__file__).with_name("news_labels.tsv")
_READ = 2_300
_COPIES = {"train": 3, "validation": 1}  # Among 50,000 abstracts, 700 stories would hardly count.


@cache
def _stories(corpus: str) -> dict[str, Document]:
    return {document.id: document for document in load_corpus(corpus)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where to write the two files")
    folder = parser.parse_args().folder
    splits: dict[str, list[dict[str, object]]] = {split: [] for split in _COPIES}
    for line in LABELS.read_text(encoding="utf-8").splitlines()[1:]:
        corpus, id, labels = line.split("\t")
        story = _stories(corpus)[id]
        # Training on what was never read would teach that nothing there is a keyphrase.
        text = story.text[: story.text.find(". ", _READ) + 1 or None] if corpus.endswith("train") else story.text
        record = {"id": f"{corpus}/{id}", "title": story.title, "text": text, "keyphrases": labels.split("; ")}
        splits[corpus.partition(".")[2]].append(dict(record))
    for split, records in splits.items():
        copies = (own | {"id": f"{own['id']}/{copy}"} for copy in range(_COPIES[split]) for own in records)
        write_atomically(folder / f"news.{split}.jsonl", "".join(json.dumps(record) + "\n" for record in copies))


if __name__ == "__main__":
    main()
