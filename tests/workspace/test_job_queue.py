import threading
import time
from functools import partial
from importlib import import_module
from types import SimpleNamespace

import pytest

from kpe_core.errors import KpeError
from kpe_core.notices import Notice, inform, warn
from kpe_core.workspace import job_queue, results
from kpe_core.workspace.job_queue import Job, JobQueue
from kpe_core.workspace.store import Workspace


def finished(job):
    deadline = time.monotonic() + 300
    while job.active and time.monotonic() < deadline:
        time.sleep(0.005)
    return job


@pytest.fixture
def gate():
    gate = threading.Event()
    yield gate
    gate.set()


@pytest.fixture
def job(tmp_path):
    """job(owner, work) -> a job in that owner's workspace."""
    owners = {}

    def make(owner, work, kind="sweep", title="", **arguments):
        workspace = owners.setdefault(owner, Workspace(tmp_path / owner))
        return Job(workspace=workspace, kind=kind, title=title or owner, work=work, arguments=arguments)

    return make


def test_jobs_wait_their_turn_and_run_in_order_of_arrival(gate, job):
    queue, ran = JobQueue(workers=1), []
    first = queue.submit(job("a", lambda job: gate.wait()))
    later = [queue.submit(job(owner, lambda job: ran.append(job.title))) for owner in "bcd"]
    assert (first.state, [job.state for job in later]) == ("running", ["waiting"] * 3)
    assert [queue.ahead_of(job) for job in later] == [0, 1, 2]
    gate.set()
    assert finished(later[-1]).state == "done"
    assert ran == ["b", "c", "d"]


def test_a_second_job_of_a_kind_waits_for_the_first_and_the_same_one_is_not_run_twice(gate, job):
    def work(job, number):
        return gate.wait() and number

    queue = JobQueue()
    first, second = (queue.submit(job("a", work, number=number)) for number in (1, 2))
    others = queue.submit(job("a", work, "batch", number=3)), queue.submit(job("b", work, number=1))
    assert queue.submit(job("a", work, number=2)) is second
    assert [one.state for one in (first, second, *others)] == ["running", "waiting", "running", "running"]
    gate.set()
    assert (finished(second).result, first.result) == (2, 1)


def test_a_full_queue_refuses_and_a_cancelled_job_frees_its_place(gate, job):
    queue = JobQueue(workers=1, most_waiting=1)
    queue.submit(job("a", lambda job: gate.wait()))
    waiting = queue.submit(job("b", lambda job: "ran"))
    with pytest.raises(KpeError, match="queue is full"):
        queue.submit(job("c", lambda job: "ran"))
    queue.cancel(waiting)
    admitted = queue.submit(job("c", lambda job: "ran"))
    gate.set()
    assert finished(admitted).result == "ran"
    assert (waiting.state, waiting.result) == ("cancelled", None)


def test_one_owner_cannot_fill_the_queue_or_see_another_s_jobs(gate, job):
    queue = JobQueue(most_each=1)
    own = queue.submit(job("a", lambda job: gate.wait(), title="My sweep"))
    with pytest.raises(KpeError, match="My sweep"):
        queue.submit(job("a", lambda job: None, "batch"))
    other = queue.submit(job("b", lambda job: None))
    assert (queue.jobs(own.workspace), queue.jobs(other.workspace)) == ([own], [other])
    assert queue.jobs(own.workspace, "batch") == []


def count_to_three(job, gate):
    gate.wait()
    for done in range((job.kept() or 0) + 1, 4):
        job.keep(done, finished=done == 3)
        try:
            job.report(done, 3, partial=[*(job.partial or []), done])
        except Exception:
            continue


def test_cancelling_ends_the_work_at_its_next_report_and_resuming_goes_on_from_what_it_kept(gate, job):
    queue = JobQueue()
    first = queue.submit(job("a", partial(count_to_three, gate=gate)))
    queue.cancel(first)
    gate.set()
    assert (finished(first).state, first.partial) == ("cancelled", [1])
    again = finished(queue.resume(first))
    assert (again.state, again.partial, queue.jobs(first.workspace)) == ("done", [1, 2, 3], [again])
    assert [(one.value, one.finished) for one in results.of_kind(first.workspace, "sweep")] == [(3, True)]


def test_a_job_ends_and_writes_nothing_once_its_workspace_is_erased(gate, job):
    running = JobQueue().submit(job("a", partial(count_to_three, gate=gate)))
    running.workspace.erase()
    gate.set()
    assert finished(running).state == "cancelled"
    assert not running.workspace.folder.exists()


def test_a_workspace_that_is_erased_just_as_its_job_starts_stays_erased(job, monkeypatch):
    starting = job("a", lambda job: None)
    eraser = threading.Thread(target=starting.workspace.erase)

    def lock_while_erasing(*arguments, real=job_queue.FileLock, **options):
        eraser.start()
        eraser.join(0.2)  # It ends at once unless the job keeps it waiting.
        return real(*arguments, **options)

    monkeypatch.setattr(job_queue, "FileLock", lock_while_erasing)
    finished(JobQueue().submit(starting))
    eraser.join()
    assert not starting.workspace.folder.exists()


@pytest.mark.parametrize(("module", "resumable"), [("kpe_core.ui.messages", True), ("html", False)])
def test_the_next_process_finds_an_unfinished_job_and_takes_only_a_page_s_function_for_its_work(job, module, resumable):
    escape = import_module(module).escape
    left = JobQueue(workers=0).submit(job("a", escape, text="x"))
    (found,) = JobQueue().jobs(Workspace(left.workspace.folder))
    assert (found.id, found.state, found.arguments) == (left.id, "interrupted", {"text": "x"})
    assert found.work is (escape if resumable else None)


@pytest.mark.parametrize(
    ("error", "message"), [(KpeError("Give a corpus."), "Give a corpus."), (KeyError("/secret"), "(KeyError)")]
)
def test_a_failure_is_reported_and_frees_the_worker(error, message, job):
    def fail(job):
        raise error

    queue = JobQueue(workers=1)
    failed, following = queue.submit(job("a", fail)), queue.submit(job("a", lambda job: 7))
    assert finished(following).result == 7
    assert failed.state == "failed"
    assert message in failed.error
    assert "secret" not in failed.error


def test_brief_work_takes_turns_but_does_not_wait_for_ever_behind_a_slow_piece(monkeypatch):
    def piece():
        with job_queue.foreground.in_turn():
            done.append(True)

    done, patient = [], threading.Thread(target=piece)
    monkeypatch.setattr(job_queue, "_LONGEST_PAUSE_SECONDS", 300)
    with job_queue.foreground.in_turn():
        patient.start()
        patient.join(0.2)
        assert not done
    patient.join()
    monkeypatch.setattr(job_queue, "_LONGEST_PAUSE_SECONDS", 0.01)
    with job_queue.foreground.in_turn():
        piece()
    assert done == [True, True]


def test_only_the_newest_finished_jobs_are_kept(job):
    queue = JobQueue(most_kept=2)
    jobs = [finished(queue.submit(job("a", lambda job: None))) for _ in range(6)]
    assert queue.jobs(jobs[0].workspace) == jobs[-3:]


def test_time_left_leaves_out_loading_and_resumed_work_and_ends_when_it_is_no_longer_known(monkeypatch, job):
    sweep, clock = job("a", None), SimpleNamespace(monotonic=lambda: now)
    monkeypatch.setattr(job_queue, "time", clock)
    left = []
    for now, report in [(0, (0, 0)), (60, (400, 500)), (70, (420, 500)), (200, None), (210, (500, 500))]:  # noqa: B007
        if report:
            sweep.report(*report)
        left.append(sweep.seconds_left)
    assert left == [None, None, 40, None, None]


def test_a_job_s_notices_are_stored_with_its_result_also_across_a_resumption(job):
    def work(job):
        warn("After." if job.kept() else "Before.")
        if not job.kept():
            job.keep(1, finished=False)
            raise KpeError("Stopped.")
        job.keep(2)
        inform("At the end.")

    queue = JobQueue()
    done = finished(queue.resume(finished(queue.submit(job("a", work)))))
    notices = results.find(Workspace(done.workspace.folder), done.id).notices
    assert notices == (Notice("Before."), Notice("After."), Notice("At the end.", "info"))


def test_a_job_that_another_server_is_running_is_not_taken_for_interrupted(gate, job):
    begun = threading.Event()
    running = JobQueue().submit(job("a", lambda job: begun.set() or gate.wait()))
    assert begun.wait(300)
    assert JobQueue().jobs(Workspace(running.workspace.folder)) == []
