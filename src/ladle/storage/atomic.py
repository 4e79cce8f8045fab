"""Writes a file whole or not at all."""

import glob
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import BinaryIO

from ladle.errors import LadleError
from ladle.runtime.platforms import probe_writable

_NAME_LENGTH = 60  # characters of up to four bytes, in a name of at most 255


class WriteError(LadleError, OSError):
    """A file that could not be written. Whatever stood in its place is unchanged."""

    kept: Path | None = None  # where the new content is, if it was complete


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """Yield a file that takes the place of `path` once it is complete and on the disk."""
    target = Path(path).expanduser()
    draft = None
    try:
        if is_stream(target):
            with target.open("wb") as file:
                yield file
            return
        target = target.resolve()
        draft = target.with_name(f".{target.name[:_NAME_LENGTH]}.{secrets.token_hex(4)}.part")
        with draft.open("xb") as file:
            if target.exists():
                draft.chmod(target.stat().st_mode)
            yield file
            file.flush()
            os.fsync(file.fileno())
        try:
            os.replace(draft, target)
        except PermissionError:  # as on Windows, while Excel has the file open
            raise _kept_aside(draft, target) from None
    except WriteError:
        raise
    except OSError as error:
        raise WriteError(
            "{path} can't be written: {error}.", path=path, error=error.strerror or error
        ) from None
    finally:
        if draft is not None:
            with suppress(OSError):
                draft.unlink()


def is_stream(path: Path) -> bool:
    """Tell whether a path is a pipe or a device, which can't be replaced."""
    return path.exists() and not path.is_file()


def _kept_aside(draft: Path, target: Path) -> WriteError:
    names = (target.with_stem(f"{target.stem}-new{n if n > 1 else ''}") for n in count(1))
    kept = draft.rename(next(name for name in names if not name.exists()))
    error = WriteError(
        "{target} can't be replaced; is it open in another program, such as Excel? The new one is "
        "kept as {kept}.",
        target=target,
        kept=kept,
    )
    error.kept = kept
    return error


def clear_drafts(target: Path) -> None:
    """Remove what killed runs left of this file. No other process may be writing it."""
    for draft in target.parent.glob(
        f".{glob.escape(target.name[:_NAME_LENGTH])}.{'[0-9a-f]' * 8}.part"
    ):
        with suppress(OSError):
            draft.unlink()


@contextmanager
def writable(folder: Path) -> Iterator[None]:
    """Make the folder. If the block fails and the folder is empty, it is removed again."""
    made = [parent for parent in (folder, *folder.parents) if not parent.exists()]
    try:
        try:
            folder.mkdir(parents=True, exist_ok=True)
            probe_writable(folder)
        except OSError as error:
            raise LadleError(
                "The folder {folder} can't be written: {strerror}. Choose another.",
                folder=folder,
                strerror=error.strerror,
            ) from None
        yield
    except BaseException:
        for parent in made:
            with suppress(OSError):
                parent.rmdir()
        raise
