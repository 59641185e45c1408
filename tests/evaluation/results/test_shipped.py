import json
from pathlib import Path

import pytest

from benchmarks import measuring
from kpe_core import KpeError
from kpe_core.documents.sources import load_corpus
from kpe_core.evaluation.protocols import Gold
from kpe_core.evaluation.results import shipped
from kpe_core.evaluation.results.shipped import Condition
from kpe_core.plotting import benchmarks as figures
from kpe_core.plotting import paper_tables, shipped_tables

ROOT = Path(__file__).parents[3]
FORMATS = ROOT / "tests" / "formats"


@pytest.mark.parametrize(
    ("row", "corpus"),
    [("KP20k", "kp20k-1k"), ("Krapivin", "krapivin"), ("NUS", "nus"), ("Inspec", "inspec"), ("DUC2001", "duc2001")],
)
def test_the_manual_quotes_the_shipped_results(row, corpus):
    lines = (ROOT / "docs" / "results" / "keyphrases.md").read_text(encoding="utf-8").splitlines()
    header, cells = (
        next(line for line in lines if line.startswith(f"| {start}")).split("|") for start in ("Corpus", row)
    )
    quoted = {name.strip("` "): cell for name, cell in zip(header, cells, strict=True)}
    for method in shipped.HYPERMATCH:
        result = shipped.read_results()[Condition(method, corpus, "present")]
        assert float(quoted[method]) == pytest.approx(result.f1["5"][0], abs=0.051)
        assert int(quoted["Documents"]) == result.documents


def test_every_shipped_result_is_one_that_the_command_regenerates():
    assert set() < shipped.read_results().keys() <= set(measuring.plan())


def test_a_shipped_result_is_what_the_code_gives_today(kpe_data):
    setting = Condition("positionrank", "inspec", "present", shipped.COMMON_FIRST)
    measured = measuring.measure(setting, load_corpus("inspec"))
    assert measured.f1["10"] == pytest.approx(shipped.read_results()[setting].f1["10"], abs=0.3)


def test_a_models_one_pass_fills_all_its_tables(tmp_path):
    documents = load_corpus("demo")[:3]
    released = {document.id: document.keyphrases for document in documents[:2]}
    setting = Condition("hypermatch-small", "nus", "present")
    measuring.write_results([(setting, measuring.measure(setting, documents, released))], tmp_path / "results.json")
    results = shipped.read_results(tmp_path / "results.json")
    (authors,), (geometry,) = shipped_tables.authors_table(results).rows, shipped_tables.geometry_table(results).rows
    assert [len(Gold.of(document, "present").keys) for document in documents[:2]] == [7, 7]
    assert authors[:3] == ["HyperMatch small", "NUS", 2]
    assert authors[4] == pytest.approx(100 * 10 / 12, abs=0.01)
    assert geometry[2] == 3
    assert geometry[4] > 0
    assert 0 <= geometry[5] < 50
    rows = {row.name: row for row in paper_tables.hypermatch_paper("nus", results).rows}
    assert rows["HyperMatch small"].measured == results[setting]


def test_a_row_that_is_not_measured_says_so(tmp_path):
    for paper in (paper_tables.layer_paper("inspec", {}, tmp_path), paper_tables.hypermatch_paper("kp20k-1k", {})):
        assert all(row.measured is None and row.note.startswith("Not ") for row in paper.rows)
    names = [row.name for row in paper_tables.layer_paper("inspec", {}, tmp_path).rows]
    assert {"SIFRank", "KeyGames", "AttentionRank", "JointGL, layer 12"} <= set(names)


def test_results_of_format_1_open_and_newer_ones_are_refused(tmp_path):
    results = shipped.read_results(FORMATS / "benchmark-results-1.json")
    assert results[Condition("tfidf", "inspec", "standard")].f1["5"][0] == 30.75
    (tmp_path / "new.json").write_text(json.dumps({"format_version": 2}))
    with pytest.raises(KpeError, match="in format 2"):
        shipped.read_results(tmp_path / "new.json")


def test_ablations_stand_beside_the_published_figures():
    def row(name, f1, margin=None, against=None):
        estimate = {"mean": f1, "low": f1 - 1, "high": f1 + 1}
        gap = against and {"mean": -2.0, "low": -3.0, "high": -1.0, "p": 0.02}
        return {
            "name": name,
            "margin": margin,
            "f1": dict.fromkeys("135", estimate),
            "difference_at_5": gap,
            "against": against,
        }

    rows = [row("HyperMatch", 20.0), row("δ = 2", 18.0, 2.0, "HyperMatch"), row("δ = 0.5", 17.0, 0.5, "δ = 2")]
    ablations = {"data": "made-up", "protocol": "present", "documents": 9, "method": "", "rows": rows}
    table = {name: cells for name, *cells in shipped_tables.ablations_table(ablations).rows}
    assert table["HyperMatch"] == ["36.4", "39.4", "33.7", 20.0, 20.0, "20.0 (19.0 to 21.0)", None, None]
    assert table["δ = 0.5"][-2:] == ["-2.0 (-3.0 to -1.0) from δ = 2", "0.020"]
    assert "Not measured" in table["EuclideanMatch"]
    assert figures.margins(shipped_tables.margin_rows(ablations)).data[0].y == (17.0, 18.0)
