import threading
from itertools import count, islice

import pytest

from kpe_core.inference.workers import cores, in_worker, on_workers, threads_a_call
from kpe_core.output import shell


@pytest.fixture(autouse=True)
def two_cores(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "2")


def test_results_come_in_order_although_the_work_ends_out_of_it():
    second = threading.Event()

    def work(number):
        assert second.wait(60) if number == 0 else not second.set()
        return number

    assert list(on_workers(work, range(50))) == list(range(50))


def test_an_endless_input_is_read_only_a_little_ahead():
    numbers = count()
    assert list(islice(on_workers(abs, numbers), 3)) == [0, 1, 2]
    assert next(numbers) < 15


def test_a_long_item_or_a_lone_one_has_all_the_cores():
    def share(_):
        return in_worker(), threads_a_call()

    assert list(on_workers(share, range(5), alone=(3).__eq__)) == [(True, 1)] * 3 + [(False, 2), (True, 1)]
    assert list(on_workers(share, [0])) == [(False, 2)]


def test_input_that_breaks_off_loses_nothing_before_it():
    def items():
        yield from range(9)
        raise OSError("broken")

    done = []
    with pytest.raises(OSError, match="broken"):
        done.extend(on_workers(abs, items()))
    assert done == list(range(9))


def test_on_windows_patterns_are_expanded_and_commands_are_for_powershell(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    for name in ("b.pdf", "a [1].pdf"):
        (tmp_path / name).touch()
    assert shell.expanded(["*.pdf"]) == ["*.pdf"]
    monkeypatch.setattr(shell, "WINDOWS", True)
    assert shell.expanded(["*.pdf", "a [1]*", "*.txt", "-"]) == ["a [1].pdf", "b.pdf", "a [1].pdf", "*.txt", "-"]
    assert shell.command_line(["kpe", r"C:\data\a.csv", "Ann's $file", ""]) == r"kpe C:\data\a.csv 'Ann''s $file' ''"


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"cpu.max": "150000 100000\n"}, 2),
        ({"cpu.max": "max 100000\n"}, 64),
        ({"cpu/cpu.cfs_quota_us": "50000\n", "cpu/cpu.cfs_period_us": "100000\n"}, 1),
        ({"cpu/cpu.cfs_quota_us": "-1\n", "cpu/cpu.cfs_period_us": "100000\n"}, 64),
        ({}, 64),
    ],
)
def test_a_containers_quota_limits_the_cores(files, expected, tmp_path, monkeypatch):
    (tmp_path / "cpu").mkdir()
    for name, content in files.items():
        (tmp_path / name).write_text(content)
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    monkeypatch.setattr("os.sched_getaffinity", lambda _: range(64), raising=False)
    monkeypatch.setattr("kpe_core.inference.workers._CONTROL_GROUPS", tmp_path)
    assert cores() == expected
