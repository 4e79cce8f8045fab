"""Runs each task in a process of its own, one at a time for a project.

A task stops, and saves its work, as soon as its pipe to the server has a message or is closed.
So a server that is killed leaves nothing running.
"""

import multiprocessing
import os
import signal
import sys
import tempfile
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, Literal

from ladle.app import notices
from ladle.app.notices import Problem
from ladle.app.projects import Project
from ladle.app.tasks import Task
from ladle.errors import LadleError
from ladle.locales import say
from ladle.runs.locks import claimed
from ladle.runtime.progress import Event, listening
from ladle.runtime.signals import cancelled_by

State = Literal["running", "stopping", "done", "stopped", "failed"]
_SECONDS_BETWEEN_EVENTS = 0.1
_DIED = say("The work ended unexpectedly, perhaps for lack of memory. What was saved is kept.")


@dataclass
class Job:
    """`origin` is the address of the page that started it, and `destination` shows its result."""

    task: Task
    origin: str
    destination: str
    state: State = "running"
    event: Event | None = None
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    problem: Problem | None = None
    began: float = field(default_factory=time.monotonic)
    is_seen: bool = False  # its destination has been opened since it ended

    @property
    def is_running(self) -> bool:
        return self.state in ("running", "stopping")


class Runner:
    def __init__(self) -> None:
        self._jobs: dict[Path, tuple[Job, Connection, threading.Thread]] = {}
        self._context: Any = multiprocessing.get_context("spawn")
        if sys.platform == "linux":
            # Each task then starts from a process that has done the slow imports already. On
            # macOS, a fork is not safe once NumPy has loaded the system's libraries.
            from multiprocessing import forkserver

            self._context = multiprocessing.get_context("forkserver")
            self._context.set_forkserver_preload([__name__])
            forkserver.ensure_running()

    def job_of(self, project: Project) -> Job | None:
        """Return the project's latest job, which may have ended."""
        return self._jobs[project.folder][0] if project.folder in self._jobs else None

    def require_idle(self, project: Project) -> None:
        if (job := self.job_of(project)) and job.is_running:
            raise LadleError("This project is still busy. Wait for it, or stop it.")

    def start(self, project: Project, job: Job, afterwards: Callable[[], object]) -> None:
        """Start a job. `afterwards` prepares its result's page before the job counts as done."""
        with project.lock:
            self.require_idle(project)
            project.refuse_links()
            ours, theirs = self._context.Pipe()
            arguments = job.task, project.folder, tempfile.gettempdir(), theirs
            process = self._context.Process(target=_work, args=arguments)
            process.start()
            theirs.close()
            follower = threading.Thread(target=_follow, args=(job, ours, process, afterwards))
            self._jobs[project.folder] = job, ours, follower
            follower.start()

    def stop(self, folder: Path) -> None:
        if folder in self._jobs and (job := self._jobs[folder][0]).state == "running":
            job.state = "stopping"
            with suppress(OSError):
                self._jobs[folder][1].send("stop")

    def forget(self, project: Project) -> None:
        self.require_idle(project)
        self._jobs.pop(project.folder, None)

    def close(self) -> None:
        for folder in self._jobs:
            self.stop(folder)
        for _, _, follower in self._jobs.values():
            follower.join()


def _follow(job: Job, pipe: Connection, process: Any, afterwards: Callable[[], object]) -> None:
    end: State | Problem = Problem(_DIED)
    with pipe, suppress(EOFError, OSError):
        while (message := pipe.recv())[0] != "end":
            kind, value = message
            if kind == "warning" and value not in job.warnings:
                job.warnings.append(value)
            elif kind == "event" and value.kind == "note":
                job.notes.append(value.stage)
            elif kind == "event":
                job.event = value
        end = message[1]
    try:
        if end == "done":
            with suppress(*notices.EXPECTED):  # the page will show it
                afterwards()
        process.join()
    finally:
        job.problem, job.state = (end, "failed") if isinstance(end, Problem) else (None, end)


def _work(task: Task, folder: Path, scratch: str, pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the server, which passes it on
    os.chdir(folder)
    tempfile.tempdir = os.environ["TMPDIR"] = scratch
    request, sent = threading.Event(), 0.0

    def wait_for_stop() -> None:
        with suppress(EOFError, OSError):
            pipe.recv()
        request.set()

    def send(kind: str, value: object) -> None:
        with suppress(OSError):
            pipe.send((kind, value))

    def pass_on(event: Event) -> None:
        nonlocal sent
        is_due = time.monotonic() > sent + _SECONDS_BETWEEN_EVENTS
        if event.kind in ("began", "note") or (is_due and event.kind != "ended"):
            sent = time.monotonic()
            send("event", event)

    threading.Thread(target=wait_for_stop, daemon=True).start()
    notices.route_warnings()
    end: State | Problem = "done"
    try:
        with (
            claimed(Path(), (), True, lock="ladle-app"),  # against a second app on this folder
            cancelled_by(request),
            listening(pass_on),
            notices.warnings_to(lambda text: send("warning", text)),
        ):
            task.run()
    except KeyboardInterrupt:
        end = "stopped"
    except Exception as error:
        end = notices.problem_of(error)
        if not isinstance(error, notices.EXPECTED):
            traceback.print_exc()
    send("end", end)
