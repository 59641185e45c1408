"""What kpe extract writes joins back to the input, and harms no file."""

import csv
import io
import json
import shutil
import stat
from pathlib import Path

import openpyxl
import pytest

import kpe_core

EXPORTS = Path(__file__).parents[1] / "documents" / "readers" / "exports"
TABLE = 'Submission ID,Title,Abstract,Track,When\n104,Of it,The café.,=1+1,May 2019\n007,Of them,"The dog, a cat.",B,\n'


@pytest.fixture
def extract(kpe, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in.csv").write_text(TABLE, encoding="utf-8")
    return lambda *arguments: kpe("extract", "--method", "singlerank", *arguments)


def rows(text, **dialect):
    return list(csv.reader(io.StringIO(text, newline=""), **dialect))


def test_columns_are_named_and_kept(extract):
    _, out, err = extract("in.csv", "--format", "tsv", "--keep-column", "track", "--year-column", "When", "--limit", 1)
    header, row = rows(out, delimiter="\t")
    assert header == ["id", "rank", "text", "score", "spans", "confidence", "When", "track", "duplicate_of"]
    assert [*row[:3], *row[6:8]] == ["104", "1", "café", "May 2019", "'=1+1"]
    assert "text from 'Abstract', title from 'Title', id from 'Submission ID', year from 'When'" in err
    first, _ = json.loads(extract("in.csv", "--format", "json", "--keep-column", "Track", "--year-column", "When")[1])
    assert (first["year"], first["columns"]["Track"]) == (2019, "=1+1")


def test_wide_is_the_users_table_with_one_more_column(extract):
    written = rows(extract("in.csv", "--wide")[1].replace("'=", "="))
    assert [row[:-1] for row in written] == rows(TABLE)
    assert [sorted(row[-1].split("; ")) for row in written] == [["keyphrases"], ["café"], ["cat", "dog"]]


def test_wide_over_files_with_other_columns(extract):
    Path("more.jsonl").write_text('{"text": "The owl.", "keyphrases": ["bird", "night"]}\n')
    header, *_, last = rows(extract("in.csv", "more.jsonl", "--wide")[1])
    assert header == [
        "id",
        "Submission ID",
        "Title",
        "abstract",
        "Track",
        "When",
        "keyphrases",
        "keyphrases (extracted)",
    ]
    assert last == ["more.jsonl:1", "", "", "The owl.", "", "", "bird; night", "owl"]


def test_a_workbook_keeps_text_as_text(extract):
    assert extract("in.csv", "--wide", "--output", "out.xlsx")[0] == 0
    _, first, second = openpyxl.load_workbook("out.xlsx").active.rows
    assert [cell.value for cell in first] == [104, "Of it", "The café.", "=1+1", "May 2019", "café"]
    assert (first[3].data_type, second[0].value) == ("s", "007")


@pytest.mark.parametrize("output", ["out.ris", "out.bib"])
@pytest.mark.parametrize(
    "name", ["three.ris", "three.bib", "three-pubmed.txt", "three-wos-tabs.txt", "three-scopus.csv"]
)
def test_records_come_back_with_their_keyphrases(extract, name, output):
    assert extract(EXPORTS / name, "--top", 2, "--output", output)[0] == 0
    listed = [json.loads(line) for line in extract(EXPORTS / name, "--top", 2, "--format", "jsonl")[1].splitlines()]
    for before, after, line in zip(kpe_core.read(EXPORTS / name), kpe_core.read(output), listed, strict=True):
        assert (after.id, after.full_text, after.year, after.doi) == (before.id, before.full_text, 2020, before.doi)
        assert after.keyphrases == (*before.keyphrases, *(phrase["text"] for phrase in line["keyphrases"]))
        assert after.columns["authors"].startswith("Author")


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        (
            "a.ris",
            "TY  - JOUR\nTI  - The dog, a cat\nKW  - Cat\nZZ  - my own\nnote\nER  - \n",
            "TY  - JOUR\nTI  - The dog, a cat\nKW  - Cat\nZZ  - my own\nnote\nKW  - dog\nER  - \n\n",
        ),
        (
            "a.bib",
            '@string{j = "J"}\n@article{k, title = "The {dog}, a cat", journal = j, Keywords = {Cat; a, b}, own = 5}',
            '@string{j = "J"}\n@article{k,\n  title = "The {dog}, a cat",\n  journal = j,\n'
            "  Keywords = {Cat; a, b; dog},\n  own = 5\n}\n\n",
        ),
    ],
)
def test_the_users_own_record_keeps_every_field(extract, name, content, expected):
    Path(name).write_text(content)
    assert extract(name, "--format", "ris" if name == "a.ris" else "bibtex")[1] == expected


@pytest.mark.parametrize("output", ["out.ris", "out.bib"])
def test_a_text_cannot_end_its_record(extract, output):
    record = {"id": "a}, b", "title": "The dog", "text": "A {{cat.\nER  - \nTY  - BOOK\n}\n@book{x, title={y}}"}
    Path("a.jsonl").write_text(json.dumps(record))
    extract("a.jsonl", "--output", output)
    assert [document.title for document in kpe_core.read(output)] == ["The dog"]


def test_a_name_gets_the_format_that_it_promises(extract):
    extract("in.csv", "--output", "out.json")
    assert [record["id"] for record in json.loads(Path("out.json").read_text())] == ["104", "007"]
    extract("in.csv", "--output", "out.csv")
    assert Path("out.csv").read_bytes().startswith(b"\xef\xbb\xbfid,rank,text,score,spans,confidence")
    assert extract("in.csv", "--format", "csv")[1].startswith("id,rank,text,score,spans,confidence")
    status, _, err = extract("in.csv", "--output", "out.cvs")
    assert (status, Path("out.cvs").exists()) == (1, False)
    assert "Cannot write a .cvs file" in err and "--format" in err


def test_a_cut_input_does_not_replace_a_good_output(extract):
    Path("cut.json").write_text('[{"text": "The dog."}, {"text": "The ca')
    assert extract("cut.json", "--output", "out.jsonl")[0] == 1
    assert len(Path("out.jsonl").read_text().splitlines()) == 1
    extract("in.csv", "--output", "out.jsonl")
    good = Path("out.jsonl").read_bytes()
    status, _, err = extract("cut.json", "--output", "out.jsonl")
    assert (status, Path("out.jsonl").read_bytes()) == (1, good)
    assert "left as it was" in err


def test_a_private_output_stays_private(extract):
    Path("out.jsonl").touch(0o600)
    Path("cut.json").write_text('[{"text": "The dog."}, {"text": "The ca')
    for name, files in (("cut.json", ["out.jsonl", ".out.jsonl.partial"]), ("in.csv", ["out.jsonl"])):
        extract(name, "--output", "out.jsonl")
        assert {stat.S_IMODE(Path(file).stat().st_mode) for file in files} == {0o600}


def test_no_escape_code_reaches_the_terminal(extract):
    Path("a\x1b[31m.csv").write_text("first\x1b[31m,second\nThe dog barks.,The cat sleeps.\n")
    Path("a.jsonl").write_text('{"id": "a\\u001b[31m\\u009b", "text": "The dog."}\n' * 2)
    for arguments in (["a\x1b[31m.csv"], *(["a.jsonl", "--format", name] for name in ("csv", "table", "ris"))):
        _, out, err = extract(*arguments)
        assert "[31m" in out + err
        assert not {"\x1b", "\x9b"} & {*out, *err}


def test_keep_all_also_after_a_run_that_was_stopped(extract):
    Path("a.json").write_text('[{"text": "The dog (Brandvold, 2020)."}, {"te')
    Path("out.csv").write_text("earlier")
    extract("a.json", "--output", "out.csv")
    Path("a.json").write_text('[{"text": "The dog (Brandvold, 2020)."}]')
    assert "Brandvold" not in extract("a.json")[1]
    extract("a.json", "--output", "out.csv", "--keep-all")
    assert "Brandvold" in Path("out.csv").read_text()


@pytest.mark.parametrize(
    ("output", "cause"), [("in.csv", "also an input"), (".", "a folder"), ("p.png", "Cannot write a .png file")]
)
def test_the_disk_checks_its_output_too(extract, kpe, output, cause):
    status, _, err = kpe("disk", "in.csv", "--output", output)
    assert (status, Path("in.csv").read_text(encoding="utf-8")) == (1, TABLE)
    assert cause in err


def test_an_export_is_evaluated_as_it_is(extract, kpe):
    shutil.copy(EXPORTS / "three-wos.txt", "savedrecs.txt")
    status, out, _ = kpe("evaluate", "savedrecs.txt", "--method", "singlerank", "--format", "json", "--limit", 2)
    assert (status, json.loads(out)["documents"]) == (0, 2)
