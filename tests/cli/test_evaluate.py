"""kpe evaluate."""

import json

import pytest

CORPUS = [
    {"id": "=a", "text": "Solar panels feed the power grid.", "keyphrases": ["solar panel", "energy"]},
    {"id": 2, "text": "Wind farms stand in the sea.", "keyphrases": ["wind farms"]},
    {"id": 3, "text": "Nobody labelled this text.", "keyphrases": []},
]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "corpus.json").write_text(json.dumps(CORPUS))
    return tmp_path


def scores(kpe, *arguments):
    status, out, _ = kpe("evaluate", *arguments, "--format", "json")
    assert status == 0
    return json.loads(out)


def test_the_hypermatch_authors_predictions_on_krapivin(kpe, kpe_data):
    predictions = kpe_data / "reference" / "hypermatch-krapivin.jsonl"
    result = scores(kpe, "krapivin", "--predictions", predictions, "--protocol", "present")
    assert (result["f1"]["5"], result["f1"]["10"]) == pytest.approx((32.7, 26.3), abs=0.05)
    assert (result["documents"], result["without_predictions"], result["protocol"]) == (343, 117, "present")
    assert result["credit"] == "Krapivin et al. 2009"


def test_partial_predictions_are_scored_on_what_they_cover_and_say_so(kpe, folder):
    (folder / "p.jsonl").write_text('{"id": "=a", "keyphrases": ["Solar Panels", "grid", "power", "feed"]}\n')
    result = scores(kpe, "corpus.json", "--predictions", "p.jsonl")
    assert [result[measure]["5"] for measure in ("precision", "recall", "f1")] == [25, 50, 33.33]
    assert result["documents"] == 1
    assert "cover 1 of 3 documents" in kpe("evaluate", "corpus.json", "--predictions", "p.jsonl")[1]


def test_a_line_of_predictions_for_each_document(kpe, folder):
    (folder / "p.txt").write_text("solar panels; energy\n\nanything\n")
    result = scores(kpe, "corpus.json", "--predictions", "p.txt")
    assert (result["f1"]["5"], result["documents"], result["without_gold"]) == (50, 2, 1)


@pytest.mark.parametrize("name", ["p.jsonl", "p.csv"])
def test_what_extract_writes_scores_as_the_method_does(kpe, name):
    kpe("extract", "corpus.json", "--method", "singlerank", "--top", 15, "--output", name)
    stored, live = (
        scores(kpe, "corpus.json", "--predictions", name),
        scores(kpe, "corpus.json", "--method", "singlerank"),
    )
    assert stored["f1"] == live["f1"]
    assert stored["f1"]["5"] > 40


def test_the_first_window_leaves_the_end_unread(kpe, folder, tiny_encoder):
    (folder / "long.json").write_text(json.dumps({"text": "The dog. " * 300 + "The cat.", "keyphrases": ["cat"]}))
    arguments = ("long.json", "--method", "jointgl", "--encoder", tiny_encoder)
    assert scores(kpe, *arguments)["recall"]["5"] == 100
    assert scores(kpe, *arguments, "--first-window")["recall"]["5"] == 0


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("p.jsonl", '{"id": "z", "keyphrases": []}', "none of the corpus's documents"),
        ("p.jsonl", '{"id": 2, "keyphrases": []}\n{"id": 2.0, "keyphrases": []}', "line 2 repeats the id '2'"),
        ("p.jsonl", '{"id": 2, "keyphrases": []}\nbroken', "line 2: It is not valid JSON"),
        ("p.jsonl", '{"id": 2, "phrases": []}', "has no keyphrases"),
        ("p.jsonl", "", "empty"),
        ("p.txt", "a; b\n", "1 lines for the 3 documents"),
    ],
)
def test_unusable_predictions_are_refused(kpe, folder, name, content, cause):
    (folder / name).write_text(content)
    status, out, err = kpe("evaluate", "corpus.json", "--predictions", name)
    assert (status, out) == (1, "")
    assert cause in err


def test_other_mistakes(kpe, folder):
    (folder / "a.txt").write_text("No labels.")
    assert "keyphrases column" in kpe("evaluate", "a.txt")[2]
    assert "--method does not apply" in kpe("evaluate", "corpus.json", "--predictions", "p", "--method", "jointgl")[2]
    assert "cannot be read" in kpe("evaluate", "corpus.json", "--predictions", "p")[2]


def test_a_limit_holds_for_predictions_without_ids(kpe, folder):
    (folder / "p.txt").write_text("solar panels; energy\n\nanything\n")
    result = scores(kpe, "corpus.json", "--predictions", "p.txt", "--limit", 1)
    assert (result["f1"]["5"], result["documents"]) == (100, 1)


@pytest.mark.parametrize("labels", ["keyphrases", "keywords", "Author Keywords"])
@pytest.mark.parametrize("name", ["p.csv", "p.xlsx"])
def test_a_table_with_both_labels_and_predictions_scores_the_predictions(kpe, folder, labels, name):
    rows = [f"{one['id']},{one['text']},{';'.join(one['keyphrases'])}" for one in CORPUS]
    (folder / "in.csv").write_text("\n".join([f"id,text,{labels}", *rows]))
    kpe("extract", "in.csv", "--method", "singlerank", "--top", 15, "--wide", "--output", name)
    assert scores(kpe, "in.csv", "--predictions", name)["f1"] == scores(kpe, "in.csv", "--method", "singlerank")["f1"]


@pytest.mark.parametrize(
    "content",
    [
        "id,keywords,predicted_keywords\n2,wind farms,wind farms; sea",
        "id,yake_keywords,keyphrases\n2,wind farms; sea,Wind Farms",
        "id,keywords,y_pred\n2,wind farms,wind farms; sea",
        """id,keywords\n2,"[('wind farms', 0.9), ('sea', 0.1)]" """,
        """id,keywords\n2,"[('wind farms', np.float64(0.01)), ('sea', np.float64(0.2))]" """,
        """id,keywords\n2,"[(0.9, 'wind farms'), (0.1, 'sea')]" """,
        """id,keywords\n2,"{'wind farms': 0.9, 'sea': 0.1}" """,
    ],
)
def test_predictions_as_other_tools_write_them(kpe, folder, content):
    (folder / "p.csv").write_text(content.strip())
    result = scores(kpe, "corpus.json", "--predictions", "p.csv")
    assert (result["precision"]["5"], result["recall"]["5"]) == (50, 100)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("id,keywords,mine\n2,wind farms,sea", "holds the corpus's own labels"),
        ("id,text,keyphrases\n2,Wind farms.,wind farms", "holds the corpus's own labels"),
        ("id,rake_keywords,yake_keywords\n2,sea,wind", "'rake_keywords', 'yake_keywords'"),
    ],
)
def test_a_table_whose_predictions_are_not_clear_is_refused(kpe, folder, content, cause):
    (folder / "p.csv").write_text(content)
    status, _, err = kpe("evaluate", "corpus.json", "--predictions", "p.csv")
    assert status == 1 and cause in err


def test_a_paper_that_two_databases_gave_is_scored_once_and_marked_by_extract(kpe, folder):
    paper = {
        "title": "Wind farms at sea",
        "text": "Wind farms stand in the sea.",
        "doi": "10.1000/w",
        "keyphrases": ["sea"],
    }
    (folder / "twice.json").write_text(json.dumps([paper | {"id": "wos"}, CORPUS[0], paper | {"id": "scopus"}]))
    (folder / "p.jsonl").write_text('{"id": "scopus", "keyphrases": ["sea"]}')
    assert scores(kpe, "twice.json", "--method", "tfidf")["documents"] == 2
    assert scores(kpe, "twice.json", "--method", "tfidf", "--keep-duplicates")["documents"] == 3
    assert scores(kpe, "twice.json", "--predictions", "p.jsonl")["f1"]["5"] == 100
    records = json.loads(kpe("extract", "twice.json", "--method", "tfidf", "--format", "json")[1])
    assert [record.get("duplicate_of") for record in records] == [None, None, "wos"]
