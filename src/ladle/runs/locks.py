"""Checks before long work that its files can be written, and that nothing will be lost."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from ladle.errors import LadleError
from ladle.readers.manifest import MANIFEST, results_among
from ladle.runs.ownership import is_unchanged, record
from ladle.storage.atomic import clear_drafts, is_stream, writable

RUN_LOCK = "ladle"  # taken by every command that writes a model into a folder


@contextmanager
def claimed(
    folder: Path,
    names: Sequence[str],
    force: bool,
    inputs: Sequence[Path] = (),
    lock: str | None = None,
) -> Iterator[None]:
    """Lock these files, so that only this process writes them. The first names the lock."""
    paths = [folder / name for name in names]
    for path in filter(Path.is_dir, paths):
        raise LadleError("{path} is a folder, where a file must go. Name a file.", path=path)
    if paths and all(map(is_stream, paths)):
        yield
        return
    with writable(folder), _locked(folder, lock or names[0]):
        for path in filter(Path.is_file, paths):
            if is_among(path, inputs):
                raise LadleError(
                    "{path} is an input, and is never overwritten. Write somewhere else.", path=path
                )
            if not force:
                raise LadleError(
                    "{path} already exists. Choose another place, or overwrite it with "
                    "{option[force=True]}.",
                    path=path,
                )
        for path in paths:
            clear_drafts(path)
        if lock:
            clear_drafts(folder / lock)  # probes
            clear_drafts(folder / MANIFEST)
        yield
        # A run records its own results. Others are recorded where they might be read as input.
        if not lock and (
            (folder / MANIFEST).exists() or any(_is_inside(paths[0], given) for given in inputs)
        ):
            for path in paths:
                if not is_unchanged(path):
                    record(path)


def is_among(path: Path, inputs: Iterable[Path]) -> bool:
    """Tell whether `path` is an input, under any name. Ladle's earlier results don't count."""
    with suppress(OSError, ValueError):
        if os.path.samestat(path.stat(), os.fstat(0)):
            return True
    return path.exists() and any(
        _is_read_from(path, given) if given.is_dir() else given.samefile(path) for given in inputs
    )


def _is_inside(path: Path, folder: Path) -> bool:
    return folder.resolve() in path.resolve().parents


def _is_read_from(path: Path, folder: Path) -> bool:
    if not _is_inside(path, folder) or path.suffix == ".ladle":
        return False
    if path.parent.samefile(folder):  # here, a user's own data may well have a result's name
        return not is_unchanged(path)
    return path.name not in results_among(os.listdir(path.parent), path.parent)


@contextmanager
def _locked(folder: Path, name: str) -> Iterator[None]:
    """Hold a lock that the system releases with its process, so a killed run blocks none."""
    import filelock

    path = folder / f".{name[:60]}.lock"
    lock = filelock.FileLock(path, fallback_to_soft=False)
    try:
        lock.acquire(blocking=False)
    except filelock.Timeout:
        raise LadleError(
            "Another run of Ladle is writing into {folder}. Wait for it, or choose another folder.",
            folder=folder,
        ) from None
    except OSError:  # some network drives have no locks
        pass
    try:
        yield
    finally:
        with suppress(OSError):
            path.unlink()
        lock.release()
