"""Writes a file whole or not at all, and makes sure beforehand that it can be."""

import os
import secrets
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from ladle.errors import LadleError


class WriteError(LadleError, OSError):
    """A file that could not be written. Whatever stood in its place is unchanged."""


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` once it is complete and on the disk."""
    target = Path(path).expanduser()
    draft = None
    try:
        if target.exists() and not target.is_file():  # a pipe or a device can't be replaced
            with target.open("wb") as file:
                yield file
            return
        target = target.resolve()
        draft = target.with_name(f".{target.name[:100]}.{secrets.token_hex(4)}.part")
        with draft.open("xb") as file:
            if target.exists():
                draft.chmod(target.stat().st_mode)
            yield file
            file.flush()
            os.fsync(file.fileno())
        os.replace(draft, target)
    except OSError as error:
        raise WriteError(f"{path} can't be written: {error.strerror or error}.") from None
    finally:
        if draft is not None:
            with suppress(OSError):
                draft.unlink()


@contextmanager
def claimed(folder: Path, names: Sequence[str], force: bool) -> Iterator[None]:
    """Make sure, before any long work, that these files can be written. Failure leaves no trace."""
    for path in (folder / name for name in names):
        if path.is_dir():
            raise LadleError(f"{path} is a folder, where a file must go. Name a file.")
        if path.is_file() and not force:
            raise LadleError(
                f"{path} already exists. Choose another place, or overwrite it with --force."
            )
    made = [parent for parent in (folder, *folder.parents) if not parent.exists()]
    try:
        try:
            folder.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=folder).close()
        except OSError as error:
            raise LadleError(
                f"The folder {folder} can't be written: {error.strerror}. Choose another."
            ) from None
        yield
    except BaseException:
        for parent in made:
            with suppress(OSError):
                parent.rmdir()
        raise
