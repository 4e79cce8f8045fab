"""Makes sure, before any long work, that its files can be written and will replace nothing dear."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from ladle.errors import LadleError
from ladle.platforms import probe_writable
from ladle.storage.atomic import clear_drafts, is_stream
from ladle.storage.ownership import is_ladles

RUN_LOCK = "ladle"  # taken by every command that writes a model into a folder


@contextmanager
def writable(folder: Path) -> Iterator[None]:
    """Make the folder. If the block fails and leaves it empty, it goes again."""
    made = [parent for parent in (folder, *folder.parents) if not parent.exists()]
    try:
        try:
            folder.mkdir(parents=True, exist_ok=True)
            probe_writable(folder)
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


@contextmanager
def claimed(
    folder: Path,
    names: Sequence[str],
    force: bool,
    inputs: Sequence[Path] = (),
    lock: str | None = None,
) -> Iterator[None]:
    """These files are this process's alone to write. The lock is named after the first."""
    paths = [folder / name for name in names]
    for path in filter(Path.is_dir, paths):
        raise LadleError(f"{path} is a folder, where a file must go. Name a file.")
    if paths and all(map(is_stream, paths)):
        yield
        return
    with writable(folder), _locked(folder, lock or names[0]):
        for path in filter(Path.is_file, paths):
            if is_among(path, inputs):
                raise LadleError(
                    f"{path} is an input, and is never overwritten. Write somewhere else."
                )
            if not force:
                raise LadleError(
                    f"{path} already exists. Choose another place, or overwrite it with --force."
                )
        for path in paths:
            clear_drafts(path)
        if lock:
            clear_drafts(folder / lock)  # probes
        yield


def is_among(path: Path, inputs: Iterable[Path]) -> bool:
    """Under any name or link. In a folder that is read, Ladle's earlier results are no input."""
    with suppress(OSError, ValueError):
        if os.path.samestat(path.stat(), os.fstat(0)):
            return True
    return path.exists() and any(
        given.resolve() in path.resolve().parents and not is_ladles(path)
        if given.is_dir()
        else given.samefile(path)
        for given in inputs
    )


@contextmanager
def _locked(folder: Path, name: str) -> Iterator[None]:
    """The system drops the lock with its process, so the file of a killed run stops nobody."""
    import filelock

    path = folder / f".{name[:60]}.lock"
    lock = filelock.FileLock(path, fallback_to_soft=False)
    try:
        lock.acquire(blocking=False)
    except filelock.Timeout:
        raise LadleError(
            f"Another run of Ladle is writing into {folder}. Wait for it, or choose another folder."
        ) from None
    except OSError:  # some network drives have no locks
        pass
    try:
        yield
    finally:
        with suppress(OSError):
            path.unlink()
        lock.release()
