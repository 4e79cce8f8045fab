"""The `ladle` command. Nothing heavy is imported until a command runs, so that help is quick."""

import atexit
import gc
import os
import sys
import warnings
from functools import partial

from ladle.cli import streams
from ladle.errors import OUT_OF_MEMORY, LadleError
from ladle.locales import message_of, together, verbatim
from ladle.runtime import signals


def main() -> None:
    # Imports make many lasting objects, and searching them for cycles slows a short run.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    received: list[int] = []
    with streams.forgiving() as results, signals.as_interrupts(received):
        try:
            _run(results)
        except BaseException:  # an interrupt can arrive as another error, as during an import
            if not received:
                raise
            sys.exit(128 + received[0])


def _run(results: streams.Forgiving) -> None:
    from ladle.cli.commands import app

    warnings.showwarning = partial(_warn, set())
    try:
        try:
            app(prog_name="ladle")
        finally:
            results.flush()
            if results.failure:
                raise LadleError(
                    "The output can't be written: {strerror}.", strerror=results.failure.strerror
                )
    except LadleError as error:
        _fail(together([message_of(error), *getattr(error, "__notes__", ())]))
    except MemoryError:
        _fail(OUT_OF_MEMORY)
    except OSError as error:
        where = (
            f"{os.fsdecode(error.filename)}: " if isinstance(error.filename, str | bytes) else ""
        )
        _fail(f"{where}{error.strerror or error}.")


def _warn(shown: set[str], message: Warning, *_: object, **__: object) -> None:
    from ladle.cli.printing import tell

    if str(message) not in shown:
        shown.add(str(message))
        tell(f"Warning: {message_of(message).text()}")


def _fail(message: str) -> None:
    from ladle.cli.printing import tell

    tell(f"Error: {verbatim(message).text()}")
    sys.exit(2)
