"""Work on a process for each core."""

import os

import pytest

from kpe_core.errors import KpeError, Unavailable
from kpe_core.inference import processes
from kpe_core.inference.processes import on_processes

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def two_cores(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    monkeypatch.setattr(processes, "FEWEST_ITEMS", 20)


def test_only_many_items_leave_this_process_and_one_that_is_to_be_alone_stays():
    def ran_here(count):
        ids = on_processes(lambda: lambda _: os.getpid(), range(count), alone=(20).__eq__)
        return [number for number, pid in enumerate(ids) if pid == os.getpid()]

    assert ran_here(19) == list(range(19))
    assert ran_here(40) == list(range(16, 24))


def test_the_results_before_an_error_or_a_break_in_the_input_arrive():
    def work(number):
        if number == 27:
            raise Unavailable("No model.")
        return number

    def breaking_off():
        yield from range(25)
        raise KpeError("The file is cut.")

    for items, count, message in [(range(60), 27, "No model"), (breaking_off(), 25, "cut")]:
        done = []
        with pytest.raises(KpeError, match=message):
            done.extend(on_processes(lambda: work, items, alone=lambda _: False))
        assert done == list(range(count))


def test_a_process_that_dies_is_an_error_with_a_remedy():
    with pytest.raises(KpeError, match="OMP_NUM_THREADS"):
        list(on_processes(lambda: os._exit, range(1, 30), alone=lambda _: False))
