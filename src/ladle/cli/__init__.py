"""The `ladle` command. Nothing heavy is imported until a command runs, so that help is quick."""

import atexit
import gc
import io
import os
import sys
import warnings

from ladle.errors import LadleError


def main() -> None:
    # Imports make many lasting objects, and searching them for cycles slows a short run.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    from ladle.cli.commands import app

    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    warnings.showwarning = _warn
    try:
        app(prog_name="ladle")
    except LadleError as error:
        _fail(str(error))
    except MemoryError:
        _fail("The job ran out of memory. Use fewer topics, documents or words.")
    except OSError as error:
        where = (
            f"{os.fsdecode(error.filename)}: " if isinstance(error.filename, str | bytes) else ""
        )
        _fail(f"{where}{error.strerror or error}.")


def _warn(message: Warning | str, *_: object, **__: object) -> None:
    from ladle.cli.printing import tell

    tell(f"Warning: {message}")


def _fail(message: str) -> None:
    from ladle.cli.printing import tell

    tell(f"Error: {message}")
    sys.exit(2)
