"""The one cache: a value comes back whole or not at all, and no trouble with it stops the work."""

import os

import pytest

from kpe_core.storage.cache import Cache


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("KPE_HOME", str(tmp_path))


def test_a_value_is_found_only_under_all_that_it_depends_on():
    Cache("states", "weights", 1).put("key", b"value")
    assert Cache("states", "weights", 1).get("key") == b"value"
    others = [Cache("states", "weights", 2), Cache("states", "weights1"), Cache("priors", "weights", 1)]
    assert [cache.get("key") for cache in others] == [None] * 3


@pytest.mark.parametrize("damage", [lambda b: b[:-1], lambda b: b[:-2] + bytes(2), lambda b: b"", lambda b: b + b"x"])
def test_a_damaged_value_is_none_and_can_be_made_again(damage):
    cache = Cache("states")
    cache.put("key", b"value")
    cache.path("key").write_bytes(damage(cache.path("key").read_bytes()))
    assert cache.get("key") is None
    cache.put("key", b"value")
    assert cache.get("key") == b"value"


def test_the_values_used_longest_ago_make_room_but_never_the_work_s_own(caplog):
    earlier = Cache("states")
    for time, key in enumerate("abc"):
        earlier.put(key, bytes(1000))
        os.utime(earlier.path(key), (time, time))
    earlier.get("a")
    cache = Cache("states", gigabytes=3500e-9, remedy="Raise it.")
    cache.put("d", bytes(1000))
    assert [key for key in "abcd" if cache.path(key).exists()] == ["a", "c", "d"]
    cache.protect(["c"])
    for key in "efg":
        cache.put(key, bytes(1000))
    assert [key for key in "abcdefg" if cache.path(key).exists()] == ["c", "d", "e"]
    assert caplog.text.count("Raise it.") == 1


def test_a_cache_that_cannot_be_written_only_warns(tmp_path, caplog):
    (tmp_path / "cache").write_text("in the way")
    cache = Cache("states")
    cache.put("key", b"value")
    assert cache.get("key") is None
    assert "KPE_HOME" in caplog.text


def test_only_its_owner_can_read_a_value():
    cache = Cache("predictions")
    cache.put("key", b"a quoted document")
    assert cache.path("key").stat().st_mode & 0o077 == 0
