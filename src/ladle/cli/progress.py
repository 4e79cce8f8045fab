"""Shows the stream of events: as a bar in a terminal, and as lines in a log."""

from collections.abc import Iterator
from contextlib import closing, contextmanager

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn, TimeRemainingColumn

from ladle.cli.options import Display
from ladle.cli.printing import safe, tell
from ladle.runtime.progress import Event, LineWriter, listening


@contextmanager
def progress_shown(display: Display) -> Iterator[None]:
    console = Console(stderr=True)
    if display.quiet:
        yield
    elif console.is_terminal:
        with closing(_Bar(console)) as bar, listening(bar):
            yield
    else:
        with listening(LineWriter(tell)):
            yield


class _Bar:
    def __init__(self, console: Console) -> None:
        self._console, self._done = console, 0
        self._bar: Progress | None = None

    def __call__(self, event: Event) -> None:
        if event.kind in ("began", "ended", "note") or event.done < self._done:
            self.close()
        if event.kind == "note":
            tell(event.stage)
        elif event.kind != "ended":
            self._bar, self._done = self._bar or self._started(event), event.done
            state = {"description": safe(event), "completed": event.done, "total": event.total}
            self._bar.update(self._bar.task_ids[0], **state)  # type: ignore[arg-type]

    def _started(self, event: Event) -> Progress:
        columns = (
            [BarColumn(), TimeRemainingColumn(), "left"] if event.total else [TimeElapsedColumn()]
        )
        bar = Progress(
            TextColumn("{task.description}", markup=False),
            *columns,
            console=self._console,
            transient=True,
            redirect_stdout=False,
        )
        bar.add_task(safe(event), total=event.total)
        bar.start()
        return bar

    def close(self) -> None:
        if self._bar:
            self._bar.stop()
        self._bar, self._done = None, 0
