import csv
import json

import pytest

from kpe_core.documents.sources import load_corpus

TWO = ("--method", "tfidf", "--method", "textrank")


@pytest.mark.parametrize("protocol", ["standard", "jointgl", "present"])
def test_it_agrees_with_kpe_evaluate(kpe, protocol):
    (corpus,) = json.loads(kpe("benchmark", "demo", *TWO, "--protocol", protocol, "--format", "json")[1])["corpora"]
    alone = json.loads(kpe("evaluate", "demo", "--method", "textrank", "--protocol", protocol, "--format", "json")[1])
    tfidf, textrank = corpus["methods"]
    assert (corpus["documents"], corpus["protocol"]) == (40, protocol)
    assert list(textrank["f1"]) == ["1", "3", "5", "10", "15"]
    assert all(alone[measure].items() <= textrank[measure].items() for measure in ("precision", "recall", "f1"))
    assert textrank["intervals"]["f1"]["5"] == alone["f1_interval"]["5"]
    assert textrank["differences"]["5"]["mean"] == pytest.approx(textrank["f1"]["5"] - tfidf["f1"]["5"], abs=0.011)


def test_a_predictions_file_is_scored_beside_the_methods(kpe, tmp_path):
    file = tmp_path / "=gold_50%.jsonl"
    file.write_text("\n".join(json.dumps({"id": d.id, "keyphrases": d.keyphrases}) for d in load_corpus("demo")[:6]))
    command = ("benchmark", "demo", "--method", "tfidf", "--predictions", file)
    rows = list(csv.DictReader(kpe(*command, "--format", "csv")[1].splitlines()))
    assert {row["documents"] for row in rows} == {"6"}
    assert (rows[-1]["method"], rows[-1]["f1"], rows[-1]["against"]) == ("'=gold_50%.jsonl", "100.0", "TF-IDF")
    assert r"=gold\_50\%.jsonl" in kpe(*command, "--format", "latex")[1]
    text = kpe(*command, "--errors")[1]
    assert all(part in text for part in ("not in the predictions: 34", "Against TF-IDF", "by phrase length", "Ceiling"))


def test_every_format_tests_the_chosen_measure_against_the_chosen_method(kpe):
    command = ("benchmark", "demo", *TWO, "--against", "textrank", "--measure", "recall", "--at", 15, "--format")
    tfidf, textrank = json.loads(kpe(*command, "json")[1])["corpora"][0]["methods"]
    gap = tfidf["differences"]["15"]["mean"]
    assert gap == pytest.approx(tfidf["recall"]["15"] - textrank["recall"]["15"], abs=0.011)
    row = list(csv.DictReader(kpe(*command, "csv")[1].splitlines()))[4]
    assert (row["against"], float(row["difference_mean"]), "f1" in row) == ("TextRank", round(gap, 2), False)
    text = kpe(*command, "table")[1]
    assert all(part in text for part in ("Against TextRank", "Difference in Recall@15", f"{gap:+.1f} ("))
    assert "F1" not in text


def test_several_corpora_and_a_limit(kpe, tmp_path):
    (tmp_path / "own.csv").write_text("text,keyphrases\nRed cats chase mice.,red cats;mice\n")
    result = json.loads(kpe("benchmark", "demo", tmp_path / "own.csv", *TWO, "--limit", 3, "--format", "json")[1])
    assert [corpus["documents"] for corpus in result["corpora"]] == [3, 1]


@pytest.mark.parametrize("format", ["table", "json", "csv", "markdown", "latex"])
def test_without_a_corpus_it_prints_the_shipped_results(kpe, format):
    status, output, _ = kpe("benchmark", "--format", format)
    assert status == 0
    assert all(part in output for part in ("32.61", "SIFRank", "OpenKP was not run"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["demo", "--method", "rake"], "no method 'rake'"),
        (["demo", "--limit", "0"], "at least 1"),
        (["--method", "tfidf"], "needs a corpus"),
        (["demo", "nus", "--predictions", "x"], "one corpus"),
        (["demo", "--errors", "--format", "csv"], "another --format"),
        (["demo", "--against", "textrank"], "not in the comparison"),
        (["nowhere"], "no file, folder or corpus"),
    ],
)
def test_a_mistake_gets_one_message(kpe, arguments, message):
    status, output, error = kpe("benchmark", *arguments)
    assert (status, output, error.count("\n")) == (1, "", 1)
    assert message in error
