import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from kpe_core import KpeError
from kpe_core.documents.document import Document
from kpe_core.probing import run as run_format
from kpe_core.probing import saved
from kpe_core.probing.distance_report import DistanceReport
from kpe_core.probing.heads import Heads
from kpe_core.probing.report import SweepReport
from kpe_core.probing.run import Run

FORMAT_1 = Path(__file__).parent.parent / "formats" / "sweep-1.npz"


def test_format_1_still_opens_with_its_corpus():
    run = Run.load(FORMAT_1)
    report = SweepReport(run, "jointgl", "standardize")
    assert report.command == (
        "kpe sweep three.jsonl --encoder sentence-transformers/all-MiniLM-L6-v2 --protocol jointgl --transform "
        "standardize --first-window --alpha 1.2 --beta 0.2 --lambda 0.9 --mix 1:0.5,6:1 --selective 2:0.9 "
        "--keep-duplicates"
    )
    assert report.values("f1@10")[:, 6].round(2).tolist() == [47.06, 47.06, 58.82]
    assert saved.corpus_digest(saved.documents_of(FORMAT_1, run.header)) == run.header.corpus


def test_format_2_opens_with_its_probes_heads_and_the_statistics_of_mixes():
    run = Run.load(FORMAT_1.with_name("sweep-2.npz"))
    probed = SweepReport(run, "standard", "none", "probe")
    assert probed.values("f1@10")[:, 6].round(2).tolist() == [58.82, 70.59, 70.59, 47.06, 70.59]
    assert Heads(probed).means("f1@10")[5, 4].round(2) == 68.24
    assert run.products.shape == (28, 384)
    assert Run.load(FORMAT_1).products is None


def test_format_3_opens_with_its_distances_and_its_notices():
    path = FORMAT_1.with_name("sweep-3.npz")
    run = Run.load(path)
    distances = DistanceReport(SweepReport(run, "standard", "none"))
    assert distances.values("f1@10")[:, 1, 0, 0, 6].round(2).tolist() == [35.29, 0.0, 11.76, 35.29, 11.76, 23.53]
    assert "Read text from 'text'" in run.header.notices[0].message
    assert saved.corpus_digest(saved.documents_of(path, run.header)) == run.header.corpus


def test_a_newer_or_damaged_run_is_listed_with_the_reason(tmp_path, monkeypatch):
    run = Run.load(FORMAT_1)
    with monkeypatch.context() as patch:
        patch.setattr(run_format, "FORMAT", 4)
        run.save(tmp_path / "newer.npz")
    (tmp_path / "cut.npz").write_bytes(FORMAT_1.read_bytes()[:900])
    (tmp_path / "empty.npz").touch()
    shutil.copy(FORMAT_1, tmp_path / "good.npz")
    cut, empty, good, newer = saved.listed(tmp_path).values()
    assert good == run.header
    assert "format 4" in str(newer)
    assert "damaged" in str(cut)
    assert "damaged" in str(empty)


def test_an_own_corpus_is_kept_with_its_run_and_deleted_with_it(tmp_path):
    run = Run.load(FORMAT_1)
    documents = [
        Document(id="a", title="T", text="Line\u2028break \ud800", keyphrases=("x",)),
        Document.from_tagged("b", ((("Neural", "JJ"), ("nets", "NNS")),), ("neural net",)),
    ]
    saved.save(run, documents, tmp_path)
    [path] = saved.listed(tmp_path)
    assert saved.documents_of(path, run.header) == documents
    saved.delete(path)
    assert not list(tmp_path.iterdir())


def test_a_path_in_a_runs_settings_is_never_opened(tmp_path):
    header = Run.load(FORMAT_1).header
    header = replace(header, settings=replace(header.settings, data=str(FORMAT_1.with_suffix(".jsonl"))))
    with pytest.raises(KpeError, match="copy of its corpus"):
        saved.documents_of(tmp_path / "run.npz", header)
