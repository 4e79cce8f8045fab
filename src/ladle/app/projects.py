"""The app's folder, its projects, and their versions. docs/app.md describes the layout."""

import os
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from ladle.app import records, tasks
from ladle.app.choices import Choices
from ladle.app.folders import new_folder
from ladle.errors import LadleError
from ladle.readers.folders import is_hidden
from ladle.readers.manifest import MODEL, REPORT
from ladle.text.cells import well_formed

CHOICES = ".ladle-app.json"
INPUT = "input"
ITSELF = "."  # the name of a folder that is its own project or version
_NUMBERED = re.compile(r"version-(\d{1,9})")


def inside(root: Path, path: Path) -> Path:
    """Return the path, unless it leads out of the root by its names or by a link."""
    if not path.resolve().is_relative_to(root.resolve()):
        raise LadleError(
            "{name} leads outside the app's folder, so it is not used.", name=path.name
        )
    return path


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
        return well_formed(self.folder.name)

    @property
    def lock(self) -> threading.RLock:
        return _lock_of(self.folder)

    def file(self, name: str) -> Path:
        return inside(self.root, self.folder / name)

    def relative(self, path: Path) -> str:
        return path.relative_to(self.folder).as_posix()

    def refuse_links(self) -> None:
        """Call it before the library, which follows links, reads or writes in the project."""
        for parent, folders, files in os.walk(self.folder):
            for name in *folders, *files:
                if (path := Path(parent, name)).is_symlink():
                    inside(self.folder, path)

    @property
    def has_input(self) -> bool:
        return (self.folder / INPUT).is_dir()

    def choices(self) -> Choices:
        return records.read(self.file(CHOICES), Choices) or Choices()

    @contextmanager
    def choosing(self) -> Iterator[Choices]:
        """Yield the choices, and save what the block changes, unless it raises an error."""
        with self.lock:
            yield (choices := self.choices())
            records.write(self.file(CHOICES), choices)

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
        last = max((version.number or 0 for version in self.versions().values()), default=0)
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
