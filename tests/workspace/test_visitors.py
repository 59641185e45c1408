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


def test_a_later_start_keeps_the_time_that_was_promised_unless_the_host_shortens_it(visitor, monkeypatch):
    recent, expired = visitor("a", 1), visitor("b", 3)
    monkeypatch.delenv(visitors.HOURS_VARIABLE)
    visitors.erase_expired()
    assert (recent.exists(), expired.exists()) == (True, False)
    monkeypatch.setenv(visitors.HOURS_VARIABLE, "0.5")
    visitors.erase_expired()
    assert not recent.exists()


def test_one_command_deletes_every_visitor_s_work_and_the_join_code_but_not_the_host_s(visitor, kpe, monkeypatch):
    home, code, host = visitor("a", 0), visitors.kept_join_code(), Cache("predictions")
    assert code == visitors.kept_join_code()
    monkeypatch.setenv(CLASSROOM_VARIABLE, "1")
    for cache in (host, shared := Cache("predictions")):
        cache.put("key", b"phrases")
    status, output, _ = kpe("app", "--delete-visitors")
    assert (status, home.exists(), shared.get("key"), host.get("key")) == (0, False, None, b"phrases")
    assert "deleted: 1." in output
    assert code != visitors.kept_join_code()
