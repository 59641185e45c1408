"""``kpe map`` and ``collection_map`` on real texts."""

import csv
import json

import pandas as pd
import pytest
from sklearn.metrics import normalized_mutual_info_score

from kpe_core import KpeError, collection_map, read
from kpe_core.collection import listing

METHOD = "singlerank"
DEMO = "map", "demo", "--method", METHOD


def test_the_demo_s_themes_are_its_topics_and_the_library_gives_the_same(kpe):
    topics = [document.columns["topic"] for document in read("demo")]
    status, out, _ = kpe(*DEMO, "--themes", len(set(topics)), "--format", "json")
    found = json.loads(out)
    assert status == 0
    assert normalized_mutual_info_score(topics, [own["theme"] for own in found["documents"]]) > 0.85
    same = collection_map("demo", themes=len(set(topics)), method=METHOD)
    assert (same.themes, same.documents, same.phrases) == (found["themes"], found["documents"], found["phrases"])


def test_a_second_map_extracts_nothing(kpe, monkeypatch):
    first = kpe(*DEMO)[1]
    monkeypatch.delattr(listing, "_listing")
    assert kpe(*DEMO)[1] == first and "Documents: 40." in first


def test_edits_from_python_reach_the_command_s_table_which_joins_to_the_input(kpe, tmp_path):
    rows = [[90 - number, own.title, own.text, f"note {number}"] for number, own in enumerate(read("demo"))]
    with (path := tmp_path / "papers.csv").open("w", newline="", encoding="utf-8-sig") as file:
        csv.writer(file, delimiter=";").writerows([["No.", "Title", "Abstract", "Notes"], *rows])
    edited = collection_map(path, themes=5, method=METHOD).rename(1, "Mine").merge(1, 2)
    edited.save(saved := tmp_path / "map.json")
    outputs = "--output", tmp_path / "themes.csv", "--output", tmp_path / "map.html"
    assert kpe("map", path, "--method", METHOD, "--themes", 5, "--edits", saved, *outputs)[0] == 0
    table = pd.read_csv(tmp_path / "themes.csv")
    assert table[["No.", "Title", "Abstract", "Notes"]].to_numpy().tolist() == rows
    assert table["theme name"].tolist() == edited.table()["theme name"].tolist()
    assert table["theme"].nunique() == 4 and table["theme name"].mode()[0] == "Mine"
    assert '"name":"Mine"' in (tmp_path / "map.html").read_text(encoding="utf-8")


def test_several_files_make_one_map(kpe, tmp_path):
    for document in read("demo", limit=2):
        (tmp_path / f"{document.id}.txt").write_text(document.full_text, encoding="utf-8")
    assert "Documents: 2." in kpe("map", *tmp_path.iterdir(), "--method", METHOD)[1]


def test_a_column_of_texts_with_empty_cells_keeps_its_rows():
    texts = pd.Series([*(document.text for document in read("demo", limit=3)), None, ""])
    table = collection_map(texts, method=METHOD).table()
    assert table["id"].tolist() == ["1", "2", "3", "4", "5"] and table["left out"].tolist()[2:4] == ["", "no text"]
    for wrong, message in (
        ({"text": "Reefs."}, "Cannot map a dict"),
        ([7], "Item 1 is a int"),
        ([], "no documents"),
    ):
        with pytest.raises(KpeError, match=message):
            collection_map(wrong)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (("--themes", 41), "from 1 to 40"),
        (("--edits", "missing.json"), "Cannot read the edits"),
        (("--output", "map.docx"), "write a .docx file"),
        (("--method", "hypermatsh"), "hypermatsh"),
    ],
)
def test_a_mistake_ends_in_one_message(kpe, flags, message):
    status, out, err = kpe(*DEMO, *flags)
    assert (status, out) == (1, "") and message in err.splitlines()[-1]


def test_a_map_is_never_saved_over_its_input(tmp_path):
    (path := tmp_path / "papers.csv").write_text(content := "text\nCoral reefs bleach.\nHeat pumps save gas.\n")
    with pytest.raises(KpeError, match="also an input"):
        collection_map(path, method=METHOD).rename(1, "Mine").save(path)
    with pytest.raises(KpeError, match="also an input"):
        collection_map(read(path), method=METHOD).save(path)
    assert path.read_text() == content


def test_a_data_frame_is_mapped_and_its_table_joins_back():
    frame = pd.DataFrame([{"title": own.title, "abstract": own.text, "score": 0.5} for own in read("demo", limit=4)])
    frame.loc[4], frame.loc[5] = [None, None, 1.5], frame.loc[0]
    theme_map = collection_map(frame, method=METHOD)
    table = theme_map.table()
    assert len(theme_map.documents) == 4 and table["score"].tolist() == frame["score"].tolist()
    assert table["theme"][5] == table["theme"][0] and table["left out"][4] == "no text"
