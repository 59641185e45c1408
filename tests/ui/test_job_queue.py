import threading
import time

import pytest

from kpe_core.runtime.errors import KpeError
from kpe_core.ui import job_queue
from kpe_core.ui.job_queue import Job, JobQueue


def finished(job):
    deadline = time.monotonic() + 30
    while job.active and time.monotonic() < deadline:
        time.sleep(0.005)
    return job


@pytest.fixture
def gate():
    gate = threading.Event()
    yield gate
    gate.set()


def test_jobs_wait_their_turn_and_run_in_order_of_arrival(gate):
    queue, ran = JobQueue(workers=1), []
    first = queue.submit("a", "sweep", "first", lambda job: gate.wait())
    later = [queue.submit(owner, "sweep", owner, lambda job: ran.append(job.title)) for owner in "bcd"]
    assert (first.state, [job.state for job in later]) == ("running", ["waiting"] * 3)
    assert [queue.ahead_of(job) for job in later] == [0, 1, 2]
    gate.set()
    assert finished(later[-1]).state == "done"
    assert ran == ["b", "c", "d"]


def test_a_full_queue_refuses_and_a_cancelled_job_frees_its_place(gate):
    queue = JobQueue(workers=1, most_waiting=1)
    queue.submit("a", "sweep", "running", lambda job: gate.wait())
    waiting = queue.submit("b", "sweep", "waiting", lambda job: "ran")
    with pytest.raises(KpeError, match="queue is full"):
        queue.submit("c", "sweep", "refused", lambda job: "ran")
    queue.cancel(waiting)
    admitted = queue.submit("c", "sweep", "admitted", lambda job: "ran")
    gate.set()
    assert finished(admitted).result == "ran"
    assert (waiting.state, waiting.result) == ("cancelled", None)


def test_a_job_is_replaced_only_by_one_that_is_admitted(gate):
    queue = JobQueue(workers=1, most_waiting=1, most_each=1)
    running = queue.submit("a", "sweep", "running", lambda job: gate.wait())
    waiting = queue.submit("b", "sweep", "waiting", lambda job: None)
    with pytest.raises(KpeError, match="queue is full"):
        queue.submit("a", "sweep", "refused", lambda job: None, replacing=running)
    successor = queue.submit("b", "sweep", "successor", lambda job: None, replacing=waiting)
    assert (running.cancelled, waiting.state, queue.jobs("b", "sweep")) == (False, "cancelled", [successor])


def test_one_owner_cannot_fill_the_queue_or_see_another_s_jobs(gate):
    queue = JobQueue(most_each=1)
    own = queue.submit("a", "sweep", "My sweep", lambda job: gate.wait())
    with pytest.raises(KpeError, match="My sweep"):
        queue.submit("a", "batch", "another", lambda job: None)
    other = queue.submit("b", "sweep", "theirs", lambda job: None)
    assert (queue.jobs("a", "sweep"), queue.jobs("b", "sweep"), queue.jobs("a", "batch")) == ([own], [other], [])


def test_cancelling_ends_the_work_at_its_next_report_and_keeps_what_it_had(gate):
    def work(job):
        gate.wait()
        for done in range(1, 4):
            try:
                job.report(done, 3, partial=done)
            except Exception:
                continue

    queue = JobQueue()
    job = queue.submit("a", "batch", "batch", work)
    queue.cancel(job)
    gate.set()
    assert (finished(job).state, job.partial) == ("cancelled", 1)


@pytest.mark.parametrize(
    ("error", "message"), [(KpeError("Give a corpus."), "Give a corpus."), (KeyError("/secret"), "(KeyError)")]
)
def test_a_failure_is_reported_and_frees_the_worker(error, message):
    def fail(job):
        raise error

    queue = JobQueue(workers=1)
    failed, following = queue.submit("a", "x", "x", fail), queue.submit("a", "x", "x", lambda job: 7)
    assert finished(following).result == 7
    assert failed.state == "failed"
    assert message in failed.error
    assert "secret" not in failed.error


def test_only_the_newest_finished_jobs_are_kept():
    queue = JobQueue(most_kept=2)
    jobs = [finished(queue.submit("a", "x", "x", lambda job: None)) for _ in range(6)]
    assert queue.jobs("a", "x") == jobs[-3:]


def test_time_left_leaves_out_loading_and_resumed_work(monkeypatch):
    class Clock:
        monotonic = iter([0, 60, 70]).__next__

    monkeypatch.setattr(job_queue, "time", Clock)
    job = Job("a", "sweep", "sweep")
    job.report(0, 0, note="Loading")
    job.report(400, 500)
    assert job.seconds_left is None
    job.report(420, 500)
    assert job.seconds_left == 40
