"""A map's documents and keyphrases in one disk."""

import csv
import io
import zipfile

import numpy as np
import pytest

from kpe_core.disk.many_documents import THEME, draw_map
from kpe_core.geometry.fidelity import disk_distances, nearest
from kpe_core.plotting.disk_file import as_html
from kpe_core.plotting.map_file import map_file


@pytest.fixture(scope="module")
def picture(planted):
    return draw_map(planted)


def test_subjects_stay_together_and_the_commonest_phrase_is_the_most_central(picture):
    documents = [mark for mark in picture.marks if mark.kind == "document"]
    subjects = np.array([mark.columns["subject"] for mark in documents])
    near = nearest(disk_distances(picture.layout.disk[: len(documents)], c=1))
    assert (subjects[near] == subjects[:, None]).mean() > 0.95
    radii = np.linalg.norm(picture.layout.disk[len(documents) :], axis=1)
    assert picture.marks[len(documents) + radii.argmin()].text == "case study"
    assert len({(mark.columns["subject"], mark.columns[THEME]) for mark in documents}) == 4


def test_the_order_of_the_input_moves_nothing(picture, rows, mapped):
    other = draw_map(mapped(rows[::-1]))
    assert np.array_equal(other.layout.disk[: len(rows)][::-1], picture.layout.disk[: len(rows)])


def test_a_dropped_phrase_is_not_drawn_and_a_saved_page_has_no_unchosen_column(planted):
    edited = draw_map(planted.edited("drop phrase", phrases=["case study"]))
    assert "case study" not in [mark.text for mark in edited.marks] and b'"North"' not in as_html(edited)


def test_vosviewer_gets_the_places_of_the_plane(planted, picture):
    with zipfile.ZipFile(io.BytesIO(map_file(planted, "vosviewer"))) as archive:
        items = list(csv.DictReader(archive.read("map.txt").decode().splitlines(), delimiter="\t"))
    plane = picture.in_plane.disk[-len(items) :]
    exported = np.array([[float(item["x"]), float(item["y"])] for item in items])
    assert exported == pytest.approx(plane / np.linalg.norm(plane, axis=1).max(), abs=0.15)
