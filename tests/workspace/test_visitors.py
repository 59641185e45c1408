import os
import time

import pytest

from kpe_core.storage.cache import CLASSROOM_VARIABLE, Cache
from kpe_core.workspace import visitors


@pytest.fixture
def visitor(monkeypatch, tmp_path):
    """visitor(name, hours) -> the folder of one whose last visit was so long ago, in a classroom that keeps 2 hours."""
    monkeypatch.setenv("KPE_HOME", str(tmp_path))
    monkeypatch.setenv(visitors.HOURS_VARIABLE, "2")
    monkeypatch.setattr(visitors, "_start_watching", lambda: None)

    def make(name, hours):
        visitors.note_visit(home := visitors.visitors_dir() / name, expires=True)
        visitors.workspace_in(home).values.put("own", name)
        (home / "sweeps").mkdir()
        os.utime(home / "last-visit", (time.time() - 3600 * hours,) * 2)
        return home

    return make


def test_nothing_of_a_visitor_outlives_the_stated_time(visitor):
    recent, returning, gone = visitor("a", 1), visitor("b", 3), visitor("c", 3)
    visitors.note_visit(returning, expires=True)
    visitors.erase_expired()
    assert [visitors.workspace_in(home).values.get("own") for home in (recent, returning, gone)] == ["a", None, None]
    assert [path.parent for path in visitors.visitors_dir().glob("*/sweeps")] == [recent]
    assert not gone.exists()


def test_what_a_classroom_cached_expires_too_and_the_host_s_own_stays(visitor, monkeypatch):
    host = Cache("predictions")
    monkeypatch.setenv(CLASSROOM_VARIABLE, "1")
    entries = [(host, "old"), (Cache("encoders"), "old"), (Cache("predictions"), "new"), (Cache("predictions"), "old")]
    for cache, key in entries:
        cache.put(key, b"phrases")
        os.utime(cache.path(key), (time.time() - 3600 * (3 if key == "old" else 1),) * 2)
    visitors.erase_expired()
    assert [cache.path(key).exists() for cache, key in entries] == [True, True, True, False]


def test_a_folder_with_no_last_visit_gets_the_whole_time_from_when_it_is_first_seen(visitor):
    (sweeps := visitors.visitors_dir() / "old" / "sweeps").mkdir(parents=True)
    os.utime(sweeps.parent, (0, 0))
    for _ in range(2):
        visitors.erase_expired()
    assert sweeps.is_dir()
