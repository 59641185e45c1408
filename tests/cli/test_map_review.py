"""Screening with ``kpe map``, and its export for a paper."""

import csv
import json
import shlex
from xml.etree import ElementTree

import openpyxl
import pytest

from kpe_core import collection_map, read

METHOD = "--method", "singlerank"
TITLE = "Costs of $5 & <more>"
NAME = "A name that is much longer than the forty characters that a legend once had"


@pytest.fixture
def search(tmp_path, monkeypatch):
    """Forty papers numbered from 1, of which the first eight are on astronomy, then a copy and an empty row."""
    monkeypatch.chdir(tmp_path)
    rows = [[n, paper.title, paper.text, 2018 + n % 4] for n, paper in enumerate(read("demo"), 1)]
    with (tmp_path / "my search.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([["id", "Title", "Abstract", "Year"], *rows, [41, *rows[0][1:]], [42, "", "", 2020]])
    return "my search.csv"


def texts_of(path):
    return " ".join(" ".join(ElementTree.parse(path).getroot().itertext()).split())


def test_a_question_ranks_the_papers_in_the_terminal_and_in_the_library(kpe, search):
    question = "Was there ever liquid water on the red planet?"
    status, out, _ = kpe("map", search, *METHOD, "--question", question)
    assert status == 0 and "Water on ancient Mars" in out.partition("without a decision\n")[2].splitlines()[0]
    documents = json.loads(kpe("map", search, *METHOD, "--question", question, "--format", "json")[1])["documents"]
    scores = collection_map(search, method=METHOD[1]).relevance(question)
    assert {document["id"]: document["relevance"] for document in documents} == pytest.approx(scores, abs=1e-4)


def test_the_export_is_whole_and_its_command_repeats_it(kpe, search, tmp_path):
    collection_map(search, method=METHOD[1], themes=5).rename(1, NAME).save("map.json")
    decisions = "--keep", 41, 2, "--drop", 3, "--drop-theme", 5, "--query", "Mars"
    assert kpe("map", search, *METHOD, "--edits", "map.json", *decisions, "--title", TITLE, "--export", "out")[0] == 0
    out = tmp_path / "out"
    for figure in ("map", "themes-by-year"):
        assert TITLE in texts_of(out / f"{figure}.svg") and NAME in texts_of(out / f"{figure}.svg")
        assert (out / f"{figure}.pdf").read_bytes().startswith(b"%PDF") and (out / f"{figure}.png").stat().st_size

    with (out / "prisma.csv").open(encoding="utf-8-sig") as file:
        counts = {row["detail"] or row["step"]: int(row["records"]) for row in csv.DictReader(file)}
    assert [counts[step] for step in ("Records identified", "Duplicates", "No text")] == [42, 1, 1]
    assert [counts[f"Records {step}"] for step in ("screened", "excluded", "kept")] == [3, 1, 2]
    assert counts["Records removed before screening"] + counts["Records not screened"] + 3 == 42
    assert "We screened 3 records, kept 2 and excluded 1." in (out / "methods.txt").read_text(encoding="utf-8")

    book = openpyxl.load_workbook(out / "review.xlsx")
    assert book.sheetnames == ["Documents", "Themes", "Phrases", "Decisions"] and book["Documents"].max_row == 43
    assert [row[1:3] for row in book["Decisions"].values][1:4] == [(1, "kept"), (2, "kept"), (3, "dropped")]
    kept = list(read(out / "kept.ris"))
    assert [paper.title for paper in kept] == [paper.title for paper in read("demo", limit=2)]
    assert all(paper.reference.author_keywords[0].startswith("Theme ") for paper in kept)
    assert len(list(read(out / "undecided.ris"))) == counts["Records not screened"]

    def contents():
        sheets = [list(sheet.values) for sheet in openpyxl.load_workbook(out / "review.xlsx")]
        return {path.name: path.read_bytes() for path in out.iterdir()} | {"review.xlsx": sheets}

    first = contents()
    command = shlex.split((out / "command.txt").read_text(encoding="utf-8"))
    for path in out.iterdir():
        if path.name != "edits.json":
            path.unlink()
    assert kpe(*command[1:])[0] == 0
    again = contents()
    assert [name for name in first if first[name] != again[name]] == []


def test_an_export_neither_loses_decisions_nor_lands_among_its_input(kpe, search, tmp_path, monkeypatch):
    monkeypatch.setattr("kpe_core.plotting.review.PICTURE_KINDS", ())
    kpe("map", search, *METHOD, "--keep", 1, "--export", "out")
    decided = (tmp_path / "out" / "edits.json").read_bytes()
    _, _, messages = kpe("map", search, *METHOD, "--export", "out")
    assert [path.read_bytes() for path in (tmp_path / "out").glob("edits-*.json")] == [decided]
    assert "left from an earlier export" in messages and "undecided.ris" in messages
    status, _, messages = kpe("map", ".", "--export", "out")
    assert status and "would be read as documents" in messages
