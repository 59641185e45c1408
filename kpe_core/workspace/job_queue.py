"""Work that outlives a click: a few workers behind a bounded queue. Nothing here calls Streamlit."""

import logging
import threading
import time
import uuid
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress
from dataclasses import dataclass, field
from functools import cache
from pkgutil import resolve_name
from typing import Any, Literal

from filelock import FileLock, Timeout

from kpe_core.errors import KpeError
from kpe_core.notices import Notice, collecting
from kpe_core.workspace import results
from kpe_core.workspace.migration import migrated_job
from kpe_core.workspace.store import Workspace

_log = logging.getLogger(__name__)

State = Literal["waiting", "running", "done", "failed", "cancelled", "interrupted"]
Work = Callable[..., Any]
_LONGEST_PAUSE_SECONDS = 5
_CROWD = 3
_RECORDED = ("kind", "title", "page", "arguments", "state", "done", "total", "error", "started")


class Cancelled(BaseException):
    """Unwinds a cancelled job. It is no Exception, so that a handler for one bad row does not swallow it."""


class _Foreground:
    """The work that someone is waiting for at a page. Jobs pause for it, but get every so often their own turn."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._waiting = 0
        self._line: list[object] = []

    @contextmanager
    def waited_for(self) -> Iterator[None]:
        with self._changed:
            self._waiting += 1
        try:
            yield
        finally:
            with self._changed:
                self._waiting -= 1
                self._changed.notify_all()

    @contextmanager
    def in_turn(self) -> Iterator[None]:
        """Brief work, one piece at a time. Twenty pieces that share the processor all end last; in turn, half end by
        half time. Behind a piece that proves slow, the others go ahead after a while."""
        with self.waited_for():
            with self._changed:
                self._line.append(ticket := object())
                while self._line[0] is not ticket and self._changed.wait(_LONGEST_PAUSE_SECONDS):
                    pass
            try:
                yield
            finally:
                with self._changed:
                    self._line.remove(ticket)

    @property
    def crowded(self) -> bool:
        """Whether so many wait for their turn that what is not needed should be left until it is asked for."""
        return len(self._line) >= _CROWD

    def give_way(self) -> None:
        with self._changed:
            self._changed.wait_for(lambda: not self._waiting, _LONGEST_PAUSE_SECONDS)


foreground = _Foreground()


@dataclass(eq=False, kw_only=True)
class Job:
    """``work(job, **arguments)``, begun on `page`. The work calls `report` and `keep`; pages read the attributes.

    Until it is done the workspace has a record of it, from which it can be resumed after a restart.
    `result` is what the work returned, and `partial` what it has so far: both last only as long as the process.
    """

    workspace: Workspace = field(repr=False)
    kind: str
    title: str
    work: Work | None
    arguments: Mapping[str, Any] = field(default_factory=dict)
    page: str = ""
    id: str = field(default_factory=lambda: uuid.uuid4().hex[:12])
    started: float = field(default_factory=time.time)
    state: State = "waiting"
    done: int = 0
    total: int = 0
    note: str = ""
    partial: Any = field(default=None, repr=False)
    result: Any = field(default=None, repr=False)
    error: str = ""
    notices: list[Notice] = field(default_factory=list)
    cancelled: bool = False
    seen: bool = False
    _began: tuple[float, int] = (0.0, 0)
    _pace: float | None = None
    _reported: float = 0.0

    @property
    def active(self) -> bool:
        """Whether it is waiting or running."""
        return self.state in ("waiting", "running")

    @property
    def seconds_left(self) -> float | None:
        """At the pace since the stage's first report, so that loading and resumed work do not count.

        None once the stage is over or the estimate has run out, for what follows is not known.
        """
        if self._pace is None or self.done >= self.total:
            return None
        left = self._pace * (self.total - self.done)
        return left if time.monotonic() - self._reported < left + 2 else None

    def report(self, done: int, total: int, note: str | None = None, *, partial: Any = None) -> None:
        """A `Progress` that also takes what the work has so far. If the job is cancelled, the work ends here.

        Another `total`, or a smaller `done`, begins a new stage.
        """
        now = self._reported = time.monotonic()
        if total != self.total or done < self.done or done == 0:
            self._began, self._pace = (now, done), None
        elif done > self._began[1]:
            self._pace = (now - self._began[0]) / (done - self._began[1])
        self.done, self.total = done, total
        if note is not None:
            self.note = note
        if partial is not None:
            self.partial = partial
        if self.cancelled or self.workspace.erased:
            raise Cancelled
        foreground.give_way()

    def keep(self, value: Any, title: str = "", *, finished: bool = True) -> None:
        """Store the JSON `value` as this job's result, which `result_picker` then offers.

        One that is not `finished` is what the job has so far, and displaces no other from the page.
        """
        about = {"kind": self.kind, "title": title or self.title, "arguments": self.arguments, "finished": finished}
        with self.workspace.transaction():
            if self.workspace.jobs.get(self.id):  # Otherwise it was deleted while it ran.
                results.keep(self.workspace, self.id, value, self.notices, **about)

    def kept(self) -> Any:
        """What it kept before it was stopped; None if nothing."""
        result = results.find(self.workspace, self.id)
        return result.value if result else None

    def record(self) -> None:
        """Write down how it stands."""
        if self.state == "done":
            self.workspace.jobs.remove(self.id)
        else:
            name = f"{getattr(self.work, '__module__', '')}:{getattr(self.work, '__qualname__', '')}"
            self.workspace.jobs.put(self.id, {"work": name} | {part: getattr(self, part) for part in _RECORDED})

    @classmethod
    def recorded(cls, workspace: Workspace, id: str, record: Mapping[str, Any]) -> "Job":
        """A job of an earlier process. It has its `work` only if that is a function of a page's module."""
        record = migrated_job(record)
        parts = {part: record[part] for part in _RECORDED if part in record}
        job = cls(workspace=workspace, id=id, work=_work_called(record["work"]), **parts)
        job.state = "interrupted" if job.active else job.state
        return job


def _running_lock(workspace: Workspace, id: str) -> AbstractContextManager[object]:
    """Take the lock that a job's process holds, so that another does not take the job for interrupted."""
    with workspace.transaction():  # Taking it makes its folder, which must not happen after the workspace is erased.
        if workspace.gone:
            return nullcontext()
        return FileLock(workspace.folder / "running" / f"{id}.lock", blocking=False).acquire()


def _runs_elsewhere(workspace: Workspace, id: str) -> bool:
    try:
        with _running_lock(workspace, id):
            return False
    except OSError as error:
        return isinstance(error, Timeout)


@cache
def _work_called(name: str) -> Work | None:
    try:
        return resolve_name(name) if name.startswith("kpe_core.ui.") else None
    except (ValueError, ImportError, AttributeError):
        return None


class JobQueue:
    """Runs `workers` jobs at a time in order of arrival, but a workspace's jobs of one kind one after another.

    At most `most_waiting` wait, a workspace has at most `most_each` unfinished, and `most_kept` done ones are kept.
    """

    def __init__(self, *, workers: int = 3, most_waiting: int = 30, most_each: int = 30, most_kept: int = 60) -> None:
        self._workers, self._most_waiting = workers, most_waiting
        self._most_each, self._most_kept = most_each, most_kept
        self._jobs: list[Job] = []
        self._running: set[Job] = set()
        self._lock = threading.RLock()

    def submit(self, job: Job) -> Job:
        """Queue `job`, in place of a stopped one of its id. If the very same work is unfinished, return that job."""
        with self._lock:
            unfinished = [other for other in self.jobs(job.workspace) if other.active and not other.cancelled]
            for other in unfinished:
                if (other.work, other.arguments) == (job.work, job.arguments):
                    return other
            if len(unfinished) >= self._most_each:
                titles = "; ".join(other.title for other in unfinished)
                raise KpeError(f"You have {len(unfinished)} unfinished jobs ({titles}). Wait for one, or cancel it.")
            if len(self._waiting()) >= self._most_waiting:
                raise KpeError(f"The queue is full: {self._most_waiting} jobs are waiting. Try again in a few minutes.")
            done = [other for other in self._jobs if other.state == "done"]
            dropped = done[: max(0, len(done) - self._most_kept)]
            self._jobs = [*(other for other in self._jobs if other not in dropped and other.id != job.id), job]
            job.record()
            self._start_next()
            return job

    def resume(self, job: Job) -> Job:
        """Run a stopped job again, with its partial result. The work itself passes over what it had finished."""
        same = {part: getattr(job, part) for part in ("workspace", "kind", "title", "work", "arguments", "page", "id")}
        return job if job.active else self.submit(Job(**same, partial=job.partial))

    def jobs(self, workspace: Workspace, kind: str | None = None) -> list[Job]:
        """A workspace's jobs, oldest first, with those that an earlier process left unfinished."""
        with self._lock:
            self._jobs = [job for job in self._jobs if not job.workspace.erased]
            records = workspace.jobs.all()
            known = {job.id for job in (*self._jobs, *self._running) if job.workspace is workspace}
            for id in sorted(records.keys() - known, key=lambda id: records[id]["started"]):
                if not _runs_elsewhere(workspace, id):
                    self._jobs.append(Job.recorded(workspace, id, records[id]))
            jobs = (job for job in self._jobs if job.workspace is workspace and kind in (None, job.kind))
            return [job for job in jobs if job.active or job.state == "done" or job.id in records]

    def ahead_of(self, job: Job) -> int:
        """How many waiting jobs came before `job`."""
        with self._lock:
            return self._waiting().index(job) if job in self._waiting() else 0

    def cancel(self, job: Job) -> None:
        """A waiting job gives up its place at once; a running one ends at its next report."""
        with self._lock:
            job.cancelled = True
            if job.state == "waiting":
                job.state = "cancelled"
                job.record()

    def forget(self, job: Job) -> None:
        """Cancel `job`, and let go of its record and of what it holds."""
        with self._lock:
            self.cancel(job)
            self._jobs = [other for other in self._jobs if other is not job]
            job.workspace.jobs.remove(job.id)

    def _waiting(self) -> list[Job]:
        return [job for job in self._jobs if job.state == "waiting"]

    def _start_next(self) -> None:
        for job in self._waiting():
            behind = any((other.workspace, other.kind) == (job.workspace, job.kind) for other in self._running)
            if len(self._running) < self._workers and not behind:
                job.state = "running"
                self._running.add(job)
                # A daemon, so that Ctrl+C stops the server without waiting for an hour's work.
                threading.Thread(target=self._run, args=(job,), name="job", daemon=True).start()

    def _run(self, job: Job) -> None:
        state: State = "failed"
        try:
            job.result = _do(job)
            state = "done"
        except Cancelled:
            state = "cancelled"
        except KpeError as error:
            job.error = str(error)
        except Exception as error:  # A fault of ours must end the job, not leave it running for ever.
            _log.exception("The job %r failed.", job.title)
            job.error = f"The job failed unexpectedly ({type(error).__name__}). The server's log has the details."
        finally:
            with self._lock:
                job.state = state
                self._running.remove(job)
                self._start_next()
                if job in self._jobs:
                    job.record()


def _do(job: Job) -> Any:
    """Run the work. Its notices, after those from before it was resumed, are stored with its result."""
    with ExitStack() as stack:
        with suppress(OSError):  # The work goes on even where nothing can be written.
            stack.enter_context(_running_lock(job.workspace, job.id))
        job.notices = stack.enter_context(collecting())
        if earlier := results.find(job.workspace, job.id):
            job.notices.extend(earlier.notices)
        outcome = job.work(job, **job.arguments) if job.work else None
        results.keep_notices(job.workspace, job.id, job.notices)
        return outcome
