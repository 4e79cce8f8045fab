"""The library's errors and warnings, caught to be shown on a page."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, NamedTuple

from ladle.errors import LadleError, LadleWarning, UnclearError
from ladle.locales import say

EXPECTED = (LadleError, OSError, MemoryError)
_listener: ContextVar[Callable[[str], None] | None] = ContextVar("listener", default=None)


class Problem(NamedTuple):
    """With `choices` it is a question, whose answer is a value of the reading option `field`."""

    message: str
    field: str | None = None
    choices: dict[str, str] | None = None


class FieldError(LadleError):
    def __init__(self, message: str, field: str) -> None:
        super().__init__(message)
        self.field = field


@contextmanager
def beside(field: str) -> Iterator[None]:
    """An error in the block is shown beside this field of the form."""
    try:
        yield
    except LadleError as error:
        raise FieldError(str(error), field) from None


def problem_of(error: Exception) -> Problem:
    if isinstance(error, UnclearError):
        return Problem(str(error), error.option, error.choices)
    if isinstance(error, MemoryError):
        return Problem(say("The job ran out of memory. Use fewer topics, documents or words.").en)
    if isinstance(error, EXPECTED):
        return Problem(str(error), error.field if isinstance(error, FieldError) else None)
    return Problem(say("Ladle failed, which is a fault of its own: {cause}", cause=repr(error)).en)


def route_warnings() -> None:
    """Once in a process. `warnings.catch_warnings` would mix up the threads."""

    def show(message: Warning | str, category: type[Warning], *_: Any, **__: Any) -> None:
        if issubclass(category, LadleWarning) and (listener := _listener.get()):
            listener(str(message))

    warnings.simplefilter("always", LadleWarning)
    warnings.showwarning = show


@contextmanager
def warnings_to(listener: Callable[[str], None]) -> Iterator[None]:
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)
