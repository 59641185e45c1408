"""Train the shipped part-of-speech tagger, and write the lexicon that undoes end-of-line hyphenation.

    python scripts/train_tagger.py POS_FOLDER MACHINE_TAGGED.jsonl

POS_FOLDER holds UD English EWT as ``ewt.{train,validation,test}.jsonl.gz`` (``words`` and ``tags`` a line).
MACHINE_TAGGED.jsonl comes from ``scripts/tag_with_spacy.py``.
"""

import gzip
import json
import random
import sys
from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import onnx
import torch
from torch import Tensor, nn

from kpe_core.encoders.export import export
from kpe_core.storage.files import write_atomically
from kpe_core.text.english.tagger import BUCKETS, DEPTH, SHIPPED, Tagger, features, with_gaps
from kpe_core.text.words import split_words
from kpe_core.text.wrapping import LEXICON

Sentence = tuple[list[str], list[str]]
EPOCHS = 5
WORDS_A_STEP = 2_000
FEATURE_WIDTH = 24
WIDTH = 96


class Network(nn.Module):
    """Hashed word features, residual convolutions over three words, and a linear layer to Penn tags."""

    def __init__(self, tagset: Sequence[str]) -> None:
        super().__init__()
        self.tagset = tuple(tagset)
        self.embed = nn.Embedding(sum(BUCKETS.values()), FEATURE_WIDTH)
        nn.init.normal_(self.embed.weight, std=0.1)
        self.join = nn.Linear(len(features("a")) * FEATURE_WIDTH, WIDTH)
        self.windows = nn.ModuleList(nn.Linear(3 * WIDTH, WIDTH) for _ in range(DEPTH))
        self.output = nn.Linear(WIDTH, len(tagset))

    def forward(self, rows: Tensor) -> Tensor:
        """[words, features] -> [words, tags]"""
        embedded = self.embed(rows)
        if self.training:  # Whole features go missing, as they do for a word never seen.
            embedded = embedded * nn.functional.dropout(torch.ones(*rows.shape, 1), 0.15)
        states = nn.functional.layer_norm(self.join(embedded.flatten(1)), (WIDTH,))
        for window in self.windows:
            padded = nn.functional.pad(states, (0, 0, 1, 1))
            states = states + window(torch.cat([padded[:-2], states, padded[2:]], dim=1)).relu()
        logits: Tensor = self.output(states)
        return logits


def compound_tags(forms: list[str], tags: list[str]) -> list[str]:
    """A hyphenated word has the tag of its last part; before a noun, one that is no noun is an adjective."""
    return [
        "JJ" if "-" in form.strip("-") and not tag.startswith("NN") and following.startswith(("NN", "JJ")) else tag
        for form, tag, following in zip(forms, tags, [*tags[1:], ""], strict=True)
    ]


def read_ewt(path: Path) -> list[Sentence]:
    """EWT's sentences, with the words that it splits at hyphens rejoined."""
    sentences = []
    for record in map(json.loads, gzip.decompress(path.read_bytes()).splitlines()):
        forms: list[str] = []
        tags: list[str] = []
        for form, tag in zip(record["words"], record["tags"], strict=True):
            if forms and (tag == "HYPH" or tags[-1] == "HYPH"):
                forms[-1], tags[-1] = forms[-1] + form, tag
            else:
                forms.append(form)
                tags.append(tag)
        sentences.append((forms, compound_tags(forms, tags)))
    return sentences


def read_machine_tagged(path: Path) -> list[Sentence]:
    """Our own words, each with the tag of the last of spaCy's tokens inside it."""
    sentences = []
    for record in map(json.loads, path.read_bytes().splitlines()):
        words = split_words(record["text"])
        offsets = [offset for offset, _ in record["tokens"]]
        tags = [record["tokens"][bisect_left(offsets, end) - 1][1] for _, end in words.spans]
        for start, end in words.sentences:
            forms = list(words.forms[start:end])
            sentences.append((forms, compound_tags(forms, tags[start:end])))
    return sentences


def train(sentences: list[Sentence]) -> Network:
    """Fit a tagger with AdamW and a one-cycle schedule."""
    torch.manual_seed(0)
    random.Random(0).shuffle(sentences)
    tagger = Network(sorted({tag for _, tags in sentences for tag in tags}))
    numbers = {tag: number for number, tag in enumerate(tagger.tagset)}
    rows = torch.tensor([features(form) for form in with_gaps([forms for forms, _ in sentences])]).split(WORDS_A_STEP)
    stream = with_gaps([tags for _, tags in sentences])
    targets = torch.tensor([numbers.get(tag, -1) for tag in stream]).split(WORDS_A_STEP)
    optimizer = torch.optim.AdamW(tagger.parameters(), weight_decay=0.02, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 8e-3, total_steps=EPOCHS * len(rows), pct_start=0.1)
    for _ in range(EPOCHS):
        for step in torch.randperm(len(rows)).tolist():
            optimizer.zero_grad()
            loss = torch.nn.functional.cross_entropy(tagger(rows[step]), targets[step], ignore_index=-1)
            torch.autograd.backward(loss)
            optimizer.step()
            schedule.step()
    return tagger.eval()


def accuracy(tagger: Tagger, sentences: list[Sentence]) -> float:
    """The share of words tagged as in `sentences`, in percent."""
    gold = [tag for _, tags in sentences for tag in tags]
    return 100 * sum(map(str.__eq__, tagger.tag([forms for forms, _ in sentences]), gold)) / len(gold)


def save(tagger: Network) -> None:
    """Write the graph, with its weights in half precision and the tag set in its notes."""
    short, long = (torch.tensor([features(f"word{number}") for number in range(size)]) for size in (7, 30))
    export(tagger, [short], [long], SHIPPED, tolerance=1e-3)
    model = onnx.load(SHIPPED)
    for weight in model.graph.initializer:
        if weight.data_type == onnx.TensorProto.FLOAT:
            values = onnx.numpy_helper.to_array(weight).astype("float16")
            half = onnx.numpy_helper.from_array(values, f"{weight.name} in half")
            model.graph.node.insert(0, onnx.helper.make_node("Cast", [half.name], [weight.name], to=weight.data_type))
            weight.CopyFrom(half)
    onnx.helper.set_model_props(model, {"tagset": json.dumps(tagger.tagset)})
    write_atomically(SHIPPED, model.SerializeToString())


def main() -> None:
    folder = Path(sys.argv[1])
    sentences = read_ewt(folder / "ewt.train.jsonl.gz") + read_machine_tagged(Path(sys.argv[2]))
    counts = Counter(form.lower() for forms, _ in sentences for form in forms if form.isascii() and form.isalpha())
    lexicon = sorted(word for word, count in counts.items() if count >= (2 if len(word) > 4 else 12))
    write_atomically(LEXICON, gzip.compress("\n".join(lexicon).encode(), mtime=0))
    save(train(sentences))
    print(f"Trained on {sum(len(forms) for forms, _ in sentences):,} words")
    for split in ("validation", "test"):
        print(f"EWT {split}: {accuracy(Tagger(SHIPPED), read_ewt(folder / f'ewt.{split}.jsonl.gz')):.1f}%")


if __name__ == "__main__":
    main()
