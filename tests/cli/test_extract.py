"""kpe extract."""

import csv
import gzip
import io
import json
import os

import pytest

from kpe_core import Extractor

TEXT = "Solar panels feed the power grid.\r\nCheap solar panels lower the price of electricity in the café."
METHOD = ("--method", "singlerank")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.txt").write_bytes(TEXT.encode("utf-16"))
    return tmp_path


def lines(out):
    return [json.loads(line) for line in out.splitlines()]


def test_a_line_a_document_equal_to_the_python_api(kpe, tiny_encoder):
    status, out, _ = kpe(
        "extract", "a.txt", "--method", "jointgl", "--encoder", tiny_encoder, "--top", 3, "--format", "jsonl"
    )
    phrases = Extractor("jointgl", encoder=tiny_encoder).extract(TEXT, 3)
    expected = [
        {"text": p.text, "score": p.score, "spans": [list(span) for span in p.spans], "confidence": None}
        for p in phrases
    ]
    assert (status, lines(out)) == (
        0,
        [{"id": "a.txt", "keyphrases": expected, "warnings": [], "language": "en", "method": "jointgl"}],
    )


def test_standard_input_is_a_text_or_a_corpus(kpe, monkeypatch):
    def extract(content):
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(content)))
        return lines(kpe("extract", "-", *METHOD, "--format", "jsonl")[1])

    assert [(r["id"], r["keyphrases"][0]["spans"]) for r in extract(b"The dog.")] == [("-", [[4, 7]])]
    [record] = extract(b'{"id": 5, "title": "Of it", "text": "The dog."}\n')
    assert (record["id"], record["keyphrases"][0]["spans"]) == ("5", [[11, 14]])
    assert "empty" in extract(b"")[0]["warnings"][0]


def test_a_converted_document_carries_the_text_that_its_spans_count_in(kpe, folder):
    (folder / "a.html").write_text("<p>The <b>dog</b>.")
    [record] = lines(kpe("extract", "a.html", *METHOD, "--format", "jsonl")[1])
    assert (record["text"], record["keyphrases"][0]["spans"]) == ("The dog.", [[4, 7]])


def test_the_table_and_the_selection_flags(kpe):
    _, out, _ = kpe("extract", "a.txt", *METHOD, "--min-words", 2, "--exclude", "solar panel")
    heading, row = out.splitlines()
    assert (heading, row.split()[:3]) == ("a.txt", ["1", "power", "grid"])


def test_csv_is_safe_and_lists_every_document(kpe, folder):
    (folder / "c.csv").write_text("id,text\n=cmd,The dog.\n2,Of the.\n")
    assert kpe("extract", "c.csv", *METHOD, "--output", "out.CSV")[:2] == (0, "")
    table = csv.DictReader((folder / "out.CSV").open(encoding="utf-8-sig"))
    rows = [(row["id"], row["text"], row["spans"]) for row in table]
    assert rows == [("'=cmd", "dog", "[[4, 7]]"), ("2", "", "")]


def test_a_bad_row_is_a_warning_and_a_bad_named_file_a_failure(kpe, folder):
    (folder / "c.jsonl").write_text('{"text": "The dog."}\nbroken\n{"text": "The cat."}\n')
    (folder / "b.pdf").write_text("no PDF")
    status, out, err = kpe("extract", "c.jsonl", *METHOD, "--format", "jsonl")
    assert (status, [record["id"] for record in lines(out)]) == (0, ["1", "3"])
    assert "c.jsonl, line 2" in err
    status, out, err = kpe("extract", "b.pdf", "a.txt", *METHOD, "--format", "jsonl")
    assert (status, [record["id"] for record in lines(out)]) == (1, ["a.txt"])
    assert "b.pdf: It is a damaged PDF" in err


def test_order_and_company_change_no_ranking(kpe, folder, tiny_encoder):
    (folder / "b.txt").write_text("Wind farms stand in the sea. " * 60)

    def extract(*paths):
        out = kpe("extract", *paths, "--method", "jointgl", "--encoder", tiny_encoder, "--format", "jsonl")[1]
        return {record["id"]: record for record in lines(out)}

    assert extract("a.txt", "b.txt") == extract("b.txt", "a.txt") == extract("a.txt") | extract("b.txt")


@pytest.mark.parametrize("name", ["out.jsonl", "out.csv", "out.tsv", "out.xlsx", "out.txt", "out.jsonl.gz"])
def test_output_inside_the_input_folder_is_not_read_back(kpe, folder, name):
    for _ in range(2):
        assert kpe("extract", ".", *METHOD, "--output", name)[0] == 0
        assert kpe("extract", ".", *METHOD, "--output", name, "--format", "jsonl")[0] == 0
        content = (folder / name).read_bytes()
        written = gzip.decompress(content) if name.endswith(".gz") else content
        assert [record["id"] for record in lines(written)] == ["a.txt"]
    assert sorted(path.name for path in folder.iterdir()) == ["a.txt", name]


def test_a_pipe_is_written_to_and_not_replaced(kpe, folder):
    os.mkfifo(folder / "pipe")
    reader = os.open(folder / "pipe", os.O_RDONLY | os.O_NONBLOCK)
    assert kpe("extract", "a.txt", *METHOD, "--output", "pipe")[0] == 0
    assert os.read(reader, 6) == b"a.txt\n"
    os.close(reader)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["a.txt", "missing.txt"], "no file, folder or corpus 'missing.txt'"),
        (["a pasted text " * 50], "no file"),
        (["a.txt", "--top", "0"], "at least 1"),
        (["a.txt", "--method", "best"], "no method 'best'"),
        (["a.txt", "--output", "a.txt"], "also an input"),
        ([".", "--output", "a.txt"], "also an input"),
        ([".", "--output", "two.csv", "--text-column", "body"], "also an input"),
        (["a.txt", "--output", "."], "is a folder"),
        (["a.txt", "--output", "out.pdf"], "write a .pdf file"),
        (["a.txt", "--output", "out.xls.gz"], "write a .xls file"),
        (["a.txt", "--limit", "0"], "at least 1"),
        (["a.txt", "--method", "m" * 300], "no method"),
        (["two.csv", "--text-column", "body", "--keep-column", "who"], "--keep-column with one of: abstract, body"),
        (["a.txt", "--output", "a.txt/out"], "Cannot write"),
        (["two.csv", "--output", "out.jsonl"], "--text-column with one of: abstract, body"),
        (["a.txt", "--ray", "ray://head"], "HOST:PORT"),
    ],
)
def test_a_mistake_gets_one_message_and_leaves_nothing(kpe, folder, arguments, cause):
    (folder / "two.csv").write_text("abstract,body\nx,y\n")
    status, out, err = kpe("extract", *METHOD, *arguments)
    assert (status, out, err.count("\n")) == (1, "", 1)
    assert cause in err
    assert sorted(path.name for path in folder.iterdir()) == ["a.txt", "two.csv"]
