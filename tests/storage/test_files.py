import errno
from pathlib import Path

import pytest

from kpe_core import KpeError
from kpe_core.storage.files import cache_dir, data_dir, replacing, write_atomically


def test_a_full_disk_keeps_the_old_file_and_leaves_no_scrap(tmp_path):
    path = tmp_path / "runs" / "run.json"
    write_atomically(path, "old")
    with pytest.raises(KpeError, match=r"run\.json: No space left"), replacing(path) as scratch:
        scratch.write_text("ne")
        raise OSError(errno.ENOSPC, "No space left on device")
    assert path.read_text() == "old"
    assert list(path.parent.iterdir()) == [path]


def test_a_file_in_place_of_the_folder_is_a_plain_error(tmp_path):
    (tmp_path / "taken").write_text("")
    with pytest.raises(KpeError, match="Cannot write"):
        write_atomically(tmp_path / "taken" / "run.json", "new")


def test_a_tilde_in_the_home_variable_is_the_user_s_home(monkeypatch):
    monkeypatch.setenv("KPE_HOME", "~/x")
    assert (data_dir(), cache_dir()) == (Path.home() / "x" / "data", Path.home() / "x" / "cache")
