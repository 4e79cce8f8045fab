"""The library's errors and warnings, caught to be shown on a page."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any, NamedTuple

from ladle.app.records import DamagedError
from ladle.errors import OUT_OF_MEMORY, LadleError, LadleWarning, UnclearError
from ladle.locales import Message, message_of, say

EXPECTED = (LadleError, OSError, MemoryError)
_listener: ContextVar[Callable[[str], None] | None] = ContextVar("listener", default=None)


class Problem(NamedTuple):
    """With `choices` it is a question, whose answer is a value of the reading option `field`."""

    message: Message
    field: str | None = None
    choices: dict[str, str] | None = None
    damaged: Path | None = None  # a file that can be set aside


class FieldError(LadleError):
    def __init__(self, message: Message, field: str) -> None:
        super().__init__(message)
        self.field = field


@contextmanager
def beside(field: str) -> Iterator[None]:
    """Show any error in the block beside this field of the form."""
    try:
        yield
    except LadleError as error:
        raise FieldError(message_of(error), field) from None


def problem_of(error: Exception) -> Problem:
    if isinstance(error, UnclearError):
        return Problem(message_of(error), error.option, error.choices)
    if isinstance(error, DamagedError):
        return Problem(message_of(error), damaged=error.path)
    if isinstance(error, MemoryError):
        return Problem(OUT_OF_MEMORY)
    if isinstance(error, EXPECTED):
        return Problem(message_of(error), error.field if isinstance(error, FieldError) else None)
    return Problem(say("Ladle failed, which is a fault of its own: {cause}", cause=repr(error)))


def route_warnings() -> None:
    """Send warnings to each thread's own listener. Call it once in a process."""

    def show(message: Any, category: type[Warning], *_: Any, **__: Any) -> None:
        if issubclass(category, LadleWarning) and (listener := _listener.get()):
            listener(message_of(message))

    warnings.simplefilter("always", LadleWarning)
    warnings.showwarning = show


@contextmanager
def warnings_to(listener: Callable[[str], None]) -> Iterator[None]:
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)
