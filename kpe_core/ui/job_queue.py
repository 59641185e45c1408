"""Work that outlives a click: a few workers behind a bounded queue. Nothing here calls Streamlit."""

import logging
import threading
import time
import uuid
from collections.abc import Callable
from typing import Any, Literal

from kpe_core.runtime.errors import KpeError

_log = logging.getLogger(__name__)

State = Literal["waiting", "running", "done", "failed", "cancelled"]


class Cancelled(BaseException):
    """Unwinds a cancelled job. It is no Exception, so that a handler for one bad row does not swallow it."""


class Job:
    """One piece of work. The worker calls `report`; pages read the attributes."""

    def __init__(self, owner: str, kind: str, title: str) -> None:
        self.id = uuid.uuid4().hex
        self.owner, self.kind, self.title = owner, kind, title
        self.state: State = "waiting"
        self.done = self.total = 0
        self.note = ""
        self.partial: Any = None
        self.result: Any = None
        self.error = ""
        self.cancelled = False
        self._began = (0.0, 0)
        self._pace: float | None = None

    @property
    def active(self) -> bool:
        """Whether it is waiting or running."""
        return self.state in ("waiting", "running")

    @property
    def seconds_left(self) -> float | None:
        """At the pace since the stage's first report, so that loading and resumed work do not count."""
        return None if self._pace is None else self._pace * max(0, self.total - self.done)

    def report(self, done: int, total: int, note: str | None = None, *, partial: Any = None) -> None:
        """A `Progress` that also takes what the work has so far. If the job is cancelled, the work ends here.

        Another `total`, or a smaller `done`, begins a new stage.
        """
        now = time.monotonic()
        if total != self.total or done < self.done or done == 0:
            self._began, self._pace = (now, done), None
        elif done > self._began[1]:
            self._pace = (now - self._began[0]) / (done - self._began[1])
        self.done, self.total = done, total
        if note is not None:
            self.note = note
        if partial is not None:
            self.partial = partial
        if self.cancelled:
            raise Cancelled


Work = Callable[[Job], Any]


class JobQueue:
    """Runs `workers` jobs at a time, in order of arrival.

    At most `most_waiting` wait, an owner has at most `most_each` unfinished, and `most_kept` finished ones are kept.
    """

    def __init__(self, *, workers: int = 3, most_waiting: int = 30, most_each: int = 30, most_kept: int = 60) -> None:
        self._workers, self._most_waiting = workers, most_waiting
        self._most_each, self._most_kept = most_each, most_kept
        self._jobs: list[Job] = []
        self._waiting: dict[Job, Work] = {}
        self._running = 0
        self._lock = threading.RLock()

    def submit(
        self, owner: str, kind: str, title: str, work: Work, *, partial: Any = None, replacing: Job | None = None
    ) -> Job:
        """Queue ``work(job)``, whose value becomes the job's result. If that is refused, `replacing` goes on."""
        with self._lock:
            own = [job for job in self._jobs if job.owner == owner and job.active and not job.cancelled]
            own = [job for job in own if job is not replacing]
            if len(own) >= self._most_each:
                titles = "; ".join(job.title for job in own)
                raise KpeError(f"You have {len(own)} unfinished jobs ({titles}). Wait for one, or cancel it.")
            if len(self._waiting.keys() - {replacing}) >= self._most_waiting:
                raise KpeError(f"The queue is full: {self._most_waiting} jobs are waiting. Try again in a few minutes.")
            if replacing:
                self.forget(replacing)
            job = Job(owner, kind, title)
            job.partial = partial
            self._jobs.append(job)
            self._waiting[job] = work
            self._forget_oldest()
            self._start_next()
            return job

    def jobs(self, owner: str, kind: str) -> list[Job]:
        """An owner's jobs of one kind, oldest first."""
        with self._lock:
            return [job for job in self._jobs if (job.owner, job.kind) == (owner, kind)]

    def ahead_of(self, job: Job) -> int:
        """How many waiting jobs will start before `job`."""
        with self._lock:
            return list(self._waiting).index(job) if job in self._waiting else 0

    def cancel(self, job: Job) -> None:
        """A waiting job gives up its place at once; a running one ends at its next report."""
        with self._lock:
            job.cancelled = True
            if self._waiting.pop(job, None):
                job.state = "cancelled"

    def forget(self, job: Job) -> None:
        """Cancel `job`, and let go of what it holds."""
        self.cancel(job)
        with self._lock:
            self._jobs = [other for other in self._jobs if other is not job]

    def _forget_oldest(self) -> None:
        finished = [job for job in self._jobs if not job.active]
        for job in finished[: max(0, len(finished) - self._most_kept)]:
            self._jobs.remove(job)

    def _start_next(self) -> None:
        if self._waiting and self._running < self._workers:
            job = next(iter(self._waiting))
            job.state = "running"
            self._running += 1
            # A daemon, so that Ctrl+C stops the server without waiting for an hour's work.
            threading.Thread(target=self._run, args=(job, self._waiting.pop(job)), name="job", daemon=True).start()

    def _run(self, job: Job, work: Work) -> None:
        state: State = "failed"
        try:
            job.result = work(job)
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
                self._running -= 1
                self._start_next()
