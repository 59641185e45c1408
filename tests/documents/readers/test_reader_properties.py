"""Seeded: whatever the bytes, a reader gives documents or a `KpeError`; and what is written is read back."""

import csv
import gzip
import io
import json
import re
import zipfile
from pathlib import Path

import docx
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kpe_core.documents.readers.files import KINDS
from kpe_core.documents.sources import read_uploads
from kpe_core.errors import KpeError

# The accent stands in a word: by themselves, the bytes of "éé" are as good Hebrew as they are French.
CELL = st.lists(st.sampled_from([*'ab ,;|\t"\n’', "café"]), max_size=12)
seeded = settings(max_examples=80, derandomize=True, deadline=None, database=None)
SCRAPS = [*",;\t|\"'[]{}:<>\n\r\0é", "text", "id", "keywords", "tokens", "tokens_pos", "<p>", "</p>", "null", "1", " "]
KEYS = st.sampled_from([
    "text", "id", "title", "keyphrases", "tokens", "tokens_pos", "data", "type", "issued", "author", "columns", "doi",
    "abstract_inverted_index", "container-title", "externalIds", "authorString", "family", "keywords",
])  # fmt: skip
EXPORTS = [path for folder in ("exports", "databases") for path in sorted(Path(__file__).with_name(folder).iterdir())]
HTML = ["text ", "<br>", *(f"<{end}{tag}>" for end in ("", "/") for tag in ("p", "svg", "title", "pre", "main", "nav"))]
VALUES = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=4),
    max_leaves=8,
)


def samples():
    word, book, archive = io.BytesIO(), io.BytesIO(), io.BytesIO()
    docx.Document().save(word)
    workbook = openpyxl.Workbook()
    workbook.active.append(["text"])
    workbook.active.append(["A row"])
    workbook.save(book)
    with zipfile.ZipFile(archive, "w") as files:
        files.writestr(zipfile.ZipInfo("é.txt"), "A text", zipfile.ZIP_DEFLATED)
    packed = gzip.compress(b"text\nA row\n", mtime=0)
    parquet = pd.DataFrame({"text": ["A row"]}).to_parquet()
    return {
        "a.parquet": parquet,
        "a.docx": word.getvalue(),
        "a.xlsx": book.getvalue(),
        "a.zip": archive.getvalue(),
        "a.csv.gz": packed,
    }


SAMPLES = samples()


def survives(name, content):
    try:
        corpus = read_uploads([(name, content)])
    except KpeError as error:
        messages = [str(error)]
    else:
        messages, documents = [problem.message for problem in corpus.problems], corpus.documents
        assert len({document.id for document in documents}) == len(documents) > 0
        assert all(isinstance(part, str) for d in documents for part in (d.id, d.title, d.text, *d.keyphrases))
    assert not [message for message in messages if "reader failed" in message]


@pytest.mark.parametrize("path", EXPORTS, ids=lambda path: path.name)
@settings(seeded, max_examples=12)
@given(st.randoms(use_true_random=False), st.booleans())
def test_a_cut_or_shuffled_export(path, random, shuffled):
    pieces = re.split(rb"(?<=[\n>{},])", path.read_bytes())
    for _ in range(5 * shuffled):
        pieces.insert(random.randrange(len(pieces)), pieces.pop(random.randrange(len(pieces))))
    content = b"".join(pieces)
    survives(path.name, content if shuffled else content[: random.randrange(len(content))])


@seeded
@given(st.lists(st.sampled_from(HTML), max_size=12))
def test_any_nesting_of_html(pieces):
    survives("a.html", "".join(pieces).encode())


@seeded
@given(st.binary(max_size=40) | st.lists(st.sampled_from(SCRAPS), max_size=30).map(lambda s: "".join(s).encode()))
def test_any_bytes_under_any_name(content):
    for extension in (*KINDS, "gz", "xls"):
        survives(f"a.{extension}", content)


@seeded
@given(st.lists(VALUES, max_size=3))
def test_any_json(values):
    survives("a.json", json.dumps(values).encode())
    survives("a.jsonl", "\n".join(map(json.dumps, values)).encode())


@seeded
@given(st.sampled_from(sorted(SAMPLES)), st.integers(1, 120), st.integers(0, 255), st.booleans())
def test_any_damage_to_a_packed_file(name, from_end, byte, cut):
    content = bytearray(SAMPLES[name])
    place = -from_end % len(content)
    content[place : None if cut else place + 1] = [byte]
    survives(name, bytes(content))


@seeded
@given(
    st.lists(CELL.map(lambda parts: f"Our {''.join(parts)} is open"), min_size=1, max_size=4),
    st.sampled_from(",;\t"),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
)
def test_a_table_is_read_back(texts, delimiter, encoding):
    buffer = io.StringIO()
    csv.writer(buffer, delimiter=delimiter).writerows([("id", "text"), *enumerate(texts)])
    corpus = read_uploads([("a.csv", buffer.getvalue().encode(encoding))])
    assert [(d.id, d.text) for d in corpus.documents] == [(str(number), text) for number, text in enumerate(texts)]
