"""The shipped sweeps against the reference trial and today's code, and the reports made of them."""

import csv
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from kpe_core import KpeError
from kpe_core.evaluation.statistics import paired_difference
from kpe_core.notices import collecting
from kpe_core.plotting.fonts import families_for
from kpe_core.plotting.sweep import curves_figure
from kpe_core.plotting.sweep_file import curves_file
from kpe_core.probing import saved
from kpe_core.probing.curves import collapse, curves
from kpe_core.probing.distance_report import DistanceReport
from kpe_core.probing.report import SweepReport
from kpe_core.probing.run import Run
from kpe_core.probing.runner import run_sweep
from kpe_core.probing.settings import SweepSettings
from scripts.ship_sweeps import SWEEPS

INSPEC, SEMEVAL = "1-bert-inspec-pretagged", "3-bert-semeval2010"


def shipped(name, protocol="standard", transform="none"):
    return SweepReport(Run.load(saved.SHIPPED / f"{name}.npz"), protocol, transform)


def test_what_is_shipped_is_what_the_script_makes():
    headers = {path.stem: header for path, header in saved.listed(saved.SHIPPED).items()}
    assert {name: header.settings for name, header in headers.items()} == SWEEPS
    assert all(header.complete and len(header.transforms) == 4 for header in headers.values())


def test_every_row_of_the_reference_trial_is_matched(kpe_data):
    runs = {"inspec": shipped(INSPEC).run, "semeval2010": shipped(SEMEVAL).run}
    with (kpe_data / "reference" / "jointgl-sweep.tsv").open() as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    assert len(rows) > 100
    for row in rows:
        report = SweepReport(runs[row["data"]], row["protocol"], row["transform"])
        name = row["embedding"].replace(" gamma ", " γ=")
        index = next(index for index, own in enumerate(report.names) if own.partition(" (")[0] == name)
        assert report.means[index, -3:] == pytest.approx([float(row[f"f1@{k}"]) for k in (5, 10, 15)], abs=0.4), row


@pytest.mark.parametrize("name", [INSPEC, "4-bert-inspec"])
def test_todays_code_gives_the_shipped_scores(kpe_data, name):
    run = shipped(name).run
    documents = saved.documents_of(saved.SHIPPED / f"{name}.npz", run.header)
    assert saved.corpus_digest(documents) == run.header.corpus
    untrained = tuple(scorer for scorer in run.header.settings.scorers if scorer != "probe")
    fresh = run_sweep(documents[:4], replace(run.header.settings, selective=(), scorers=untrained, heads=False))
    same = fresh.counts[:, 0, :, :13] == run.counts[:4, 0, : len(fresh.header.scorers), :13]
    assert same.mean() > 0.99  # A near tie may fall either way.


def test_the_published_rows_of_duc2001_are_those_of_another_beta():
    def largest_gap(name):
        report = shipped(name, "jointgl")
        rows = report.published.keys() - {"TF-IDF"}
        return max(np.abs(report.means[report.names.index(row), -3:] - report.published[row]).max() for row in rows)

    assert largest_gap("7-bert-duc2001-beta") < 1.5 < 6 < largest_gap("2-bert-duc2001")


def test_layer_11_collapses_on_an_outlier_dimension_and_two_transforms_undo_it():
    plain = shipped(INSPEC)
    assert collapse(plain, "f1@10")[0] == 11
    assert plain.run.diagnostics.dimensions[0, 11, 0] == 308
    assert collapse(shipped(INSPEC, transform="standardize"), "f1@10") is None
    assert collapse(shipped(INSPEC, transform="drop-outliers"), "f1@10") is None


def test_each_row_is_tested_against_the_last_layer_and_corrected():
    report = shipped(SEMEVAL)
    values, tests = report.values("recall@15"), report.against_last("recall@15")
    assert [row for row, test in enumerate(tests) if test is None] == [12]
    raw = paired_difference(values[:, 11], values[:, 12])
    assert tests[11].mean == raw.mean < 0
    assert tests[11].p >= min(1, raw.p * 15)


def test_published_figures_appear_only_where_they_are_comparable():
    assert curves([shipped(INSPEC, "jointgl")], "f1@10").published == {1: 39.81, 12: 40.17}
    assert set(shipped(SEMEVAL, "jointgl").published) < set(shipped(SEMEVAL).names)
    assert not curves([shipped(INSPEC, "jointgl")], "recall@10").published
    assert not shipped(INSPEC).published
    assert not shipped(INSPEC, "jointgl", "centre").published
    assert not shipped("5-roberta-inspec-pretagged", "jointgl").published


def test_a_chart_shows_the_means_and_keeps_a_users_name_as_text():
    report = shipped(SEMEVAL)
    run = replace(report.run, header=replace(report.run.header, settings=SweepSettings(data=r"$\frac{$<b>.csv")))
    drawn = curves([SweepReport(run, "standard", "none"), shipped("6-minilm-inspec-pretagged")], "f1@5")
    line, overlaid = curves_figure(drawn).data[1:4:2]
    assert line.y == pytest.approx(report.values("f1@5").mean(axis=0)[:13])
    assert (drawn.runs[0].low < line.y).all() and (line.y < drawn.runs[0].high).all()
    assert len(overlaid.y) == 7
    assert "<b>" not in line.name
    assert curves_file(drawn, "png").startswith(b"\x89PNG")


def test_the_findings_quote_the_shipped_distances():
    findings = (Path(__file__).parents[2] / "docs/results/geometry.md").read_text(encoding="utf-8").replace("−", "-")
    table = DistanceReport(shipped("distance-bert-inspec")).tables("f1@10")[0]
    assert all(row[-1] in findings for row in table.rows[:3])


def test_a_name_in_chinese_is_drawn_in_a_font_that_has_it_or_is_warned_of(recwarn):
    run = shipped(SEMEVAL).run
    run = replace(run, header=replace(run.header, settings=SweepSettings(data="论文.csv")))
    with collecting() as notices:
        curves_file(curves([SweepReport(run, "standard", "none")], "f1@10"), "png")
    lacks_a_font = bool(families_for(["论文"])[1])
    assert any("missing from font" in str(warning.message) for warning in recwarn) == bool(notices) == lacks_a_font


def test_an_unknown_measure_is_refused():
    with pytest.raises(KpeError, match="f1@10"):
        shipped(SEMEVAL).values("f1@7")
