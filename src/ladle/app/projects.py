"""The app's folder, its projects, and their versions. docs/app.md describes the layout."""

import hashlib
import os
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from ladle.app import folders, losses, records, tasks
from ladle.app.choices import Choices
from ladle.app.folders import inside, new_folder
from ladle.readers.folders import is_hidden
from ladle.readers.manifest import MODEL, REPORT
from ladle.text.cells import well_formed

CHOICES = ".ladle-app.json"
UNREAD = ".ladle-unread"  # marks a project whose files could never be read
INPUT = "input"
NEW_TEXTS = "new-texts"
ITSELF = "."  # the name of a folder that is its own project or version
_WATCHED = ".ladle-*.json", "*.ladle-codes", REPORT, f"{NEW_TEXTS}-*/.ladle-*.json"
_NUMBERED = re.compile(r"version-(\d{1,9})")


def _subfolders(folder: Path) -> list[Path]:
    """Return the folder itself, and those in it that are neither hidden nor links."""
    with os.scandir(folder) as entries:
        names = [entry.name for entry in entries if entry.is_dir(follow_symlinks=False)]
    return [folder, *(folder / n for n in names if not is_hidden(n) and well_formed(n) == n)]


def source_in(folder: Path) -> Path:
    """Return the only uploaded file, or else the folder that holds them all."""
    entries = [path for path in folder.iterdir() if not is_hidden(path.name)]
    return entries[0] if len(entries) == 1 else folder


@dataclass(frozen=True)
class Version:
    """An output folder, as `ladle train` writes one."""

    root: Path
    name: str
    folder: Path

    def file(self, name: str) -> Path:
        return inside(self.root, self.folder / name)

    @property
    def number(self) -> int | None:
        return number_of(self.name)

    @property
    def task(self) -> tasks.Fit | tasks.Change | None:
        """The task that made it, if the app did. A path that leads outside is refused."""
        task: tasks.Fit | tasks.Change | None = records.read(
            self.file(tasks.RECORD), tasks.Fit | tasks.Change
        )
        if task is None or task.version != self.name:
            return None
        paths = [task.parent] if isinstance(task, tasks.Change) else [task.source, task.vectors]
        for path in filter(None, paths):
            inside(self.root, self.folder.parent / path)
        return task

    @property
    def title(self) -> str:
        return "" if self.name == ITSELF else folders.title_of(self.folder)

    def results(self) -> list[Path]:
        """Return the folders of its results for new texts, the latest first."""
        records = sorted(
            self.folder.glob(f"{NEW_TEXTS}-*/{tasks.RESULT}"),
            key=lambda path: -path.lstat().st_mtime,
        )
        return [self.file(path.parent.name) for path in records]

    @property
    def lacks_results(self) -> bool:
        """Whether the app began it, and has not yet written its last file, the report."""
        return self.file(tasks.RECORD).exists() and not self.file(REPORT).exists()


def number_of(version: str) -> int | None:
    found = _NUMBERED.fullmatch(version)
    return int(found[1]) if found else None


@cache
def _lock_of(folder: Path) -> threading.RLock:
    return threading.RLock()


@dataclass(frozen=True)
class Project:
    root: Path
    name: str
    folder: Path

    @property
    def title(self) -> str:
        return folders.title_of(self.folder) or well_formed(self.folder.name)

    @property
    def lock(self) -> threading.RLock:
        return _lock_of(self.folder)

    def file(self, name: str) -> Path:
        return inside(self.root, self.folder / name)

    def relative(self, path: Path) -> str:
        return path.relative_to(self.folder).as_posix()

    def refuse_links(self) -> None:
        """Call it before the library, which follows links, reads or writes in the project."""
        for parent, inner, files in os.walk(self.folder):
            for name in *inner, *files:
                if (path := Path(parent, name)).is_symlink():
                    inside(self.folder, path)

    @property
    def has_input(self) -> bool:
        return (self.folder / INPUT).is_dir()

    def choices(self) -> Choices:
        return records.read(self.file(CHOICES), Choices) or Choices()

    @contextmanager
    def choosing(self, losing: str | None = None) -> Iterator[Choices]:
        """Yield the choices, and save what the block changes, unless it raises an error.

        With `losing`, which names it for the user, whatever the block takes away can be put back.
        """
        with self.lock:
            choices = self.choices()
            before, n_losses = losses.plain(choices), len(choices.losses)
            yield choices
            after = losses.plain(choices)
            if losing is not None:
                losses.note_since(before, choices, losing)
            if after != before or len(choices.losses) != n_losses:
                self.save(choices)

    def save(self, choices: Choices) -> None:
        for path in self.file(CHOICES), self.file(records.copy_of(Path(CHOICES)).name):
            records.write(path, choices)

    def revision(self) -> str:
        """Return what changes whenever the project does."""
        states = []
        places = [folder for folder in _subfolders(self.folder) if folder != self.folder / INPUT]
        for path in (path for place in places for name in _WATCHED for path in place.glob(name)):
            with suppress(OSError):
                status = path.stat()
                states.append((str(path), status.st_ino, status.st_mtime_ns, status.st_size))
        return hashlib.sha256(ascii(sorted(states)).encode()).hexdigest()[:16]

    def versions(self) -> dict[str, Version]:
        """Return the versions, oldest first, with those that the command line made."""
        found = [
            Version(self.root, self.relative(folder), folder)
            for folder in _subfolders(self.folder)
            if folder != self.folder / INPUT
            and any(os.path.isfile(folder / name) for name in (MODEL, tasks.RECORD))
        ]
        found.sort(key=lambda version: (version.number or 0, version.name != ITSELF, version.name))
        return {version.name: version for version in found}

    def new_version(self) -> Version:
        names = [*self.versions(), *folders.removed_in(self.folder).values()]
        last = max((number_of(name) or 0 for name in names), default=0)
        folder = new_folder(self.folder, "version", last + 1)
        return Version(self.root, folder.name, folder)


def projects_in(root: Path) -> dict[str, Project]:
    """Return the projects, latest first. If the root is one, the models in it are its versions."""
    found = [
        Project(root, folder.relative_to(root).as_posix(), folder)
        for folder in _subfolders(root)
        if any(os.path.isfile(folder / name) for name in (CHOICES, MODEL, f"version-1/{MODEL}"))
    ]
    if found and found[0].name == ITSELF:
        found[1:] = [project for project in found[1:] if project.has_input]
    found.sort(key=lambda project: -project.folder.stat().st_mtime)
    return {project.name: project for project in found}
