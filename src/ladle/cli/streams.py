"""Standard streams that can't fail, so that a closed pipe or terminal never costs a run."""

import errno
import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from typing import Any

_READER_LEFT = (errno.EPIPE, errno.EIO, errno.EBADF, errno.EINVAL)  # the last, on Windows


class Forgiving:
    """Drops what can't be written. `failure` is the error, unless the reader just left."""

    def __init__(self, stream: Any) -> None:
        self._stream = io.StringIO() if stream is None else stream
        self.failure: OSError | None = None
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        with self._forgiven():
            self._stream.write(text)
        return len(text)

    def flush(self) -> None:
        with self._forgiven():
            self._stream.flush()

    @contextmanager
    def _forgiven(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            self.failure = None if error.errno in _READER_LEFT else error
            with suppress(OSError):  # or Python would fail on the same text as it exits
                os.dup2(os.open(os.devnull, os.O_WRONLY), self._stream.fileno())


@contextmanager
def forgiving() -> Iterator[Forgiving]:
    """Yields the standard output."""
    # A closed stream's number would go to the next file opened, with any stray output.
    while (number := os.open(os.devnull, os.O_RDWR)) <= 2:
        pass
    os.close(number)
    results: Any = Forgiving(sys.stdout)
    messages: Any = Forgiving(sys.stderr)
    with redirect_stdout(results), redirect_stderr(messages):
        try:
            yield results
        finally:
            results.flush()
            messages.flush()
