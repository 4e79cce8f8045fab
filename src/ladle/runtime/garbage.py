"""Keeps Python's garbage collector from walking, again and again, objects that all stay."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

MANY_OBJECTS = 100_000  # more than a batch of documents holds at once


@contextmanager
def infrequent_gc() -> Iterator[None]:
    """For reading and for importing, which make many objects and little garbage."""
    before = gc.get_threshold()
    if not 0 < before[0] < MANY_OBJECTS:
        yield
        return
    gc.set_threshold(MANY_OBJECTS)
    try:
        yield
    finally:
        gc.set_threshold(*before)
