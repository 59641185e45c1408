"""The Map page's export for a paper."""

import io
import json
import shlex
import zipfile

from kpe_core import read
from kpe_core.collection.mapping import map_collection
from kpe_core.collection.request import MapRequest
from kpe_core.collection.screening.screener import screened_map
from kpe_core.ui.map.exports import review_archive
from kpe_core.workspace import library
from kpe_core.workspace.collections import CorpusChoice
from kpe_core.workspace.maps import source_of


def test_the_command_in_the_archive_repeats_a_search_of_several_files(workspace, kpe, tmp_path, monkeypatch):
    monkeypatch.setattr("kpe_core.plotting.review.PICTURE_KINDS", ("svg",))
    rows = [json.dumps({"title": paper.title, "abstract": paper.text, "year": 2020}) for paper in read("demo")]
    files = [("second.jsonl", "\n".join(rows[:25]).encode()), ("first.jsonl", "\n".join(rows[20:]).encode())]
    corpus = CorpusChoice.of_item(workspace, library.add_collection(workspace, files), labelled=False)
    theme_map = map_collection(MapRequest(method="singlerank"), source_of(corpus))
    ids = list(theme_map.collection.selection.papers.documents)
    screened = screened_map(theme_map, keep=ids[::3], drop=ids[1::3], only_kept=True)

    monkeypatch.chdir(tmp_path)
    zipfile.ZipFile(io.BytesIO(review_archive(screened, corpus, "Ours"))).extractall(tmp_path)
    for name, content in files:
        (tmp_path / name).write_bytes(content)
    assert kpe(*shlex.split((tmp_path / "command.txt").read_text(encoding="utf-8"), comments=True)[1:])[0] == 0
    for name in ("map.svg", "themes-by-year.csv", "prisma.csv", "kept.ris", "methods.txt"):
        assert (tmp_path / "repeated" / name).read_text("utf-8") == (tmp_path / name).read_text("utf-8")
