"""Folders in the app's own: new ones, removed ones, and their titles."""

from contextlib import suppress
from itertools import count
from pathlib import Path

from ladle.app import records
from ladle.errors import LadleError

TITLE = ".ladle-title.json"
_REMOVED = ".ladle-removed-"


def new_folder(parent: Path, name: str, first: int | None = None) -> Path:
    """Makes the first free of name-1, name-2 and so on. Without `first`, the bare name is tried."""
    for number in count(first or 1):
        folder = parent / (name if number == 1 and not first else f"{name}-{number}")
        try:
            folder.mkdir()
        except FileExistsError:
            continue
        break
    return folder


def inside(root: Path, path: Path) -> Path:
    """Return the path, unless it leads out of the root by its names or by a link."""
    if not path.resolve().is_relative_to(root.resolve()):
        raise LadleError(
            "{name} leads outside the app's folder, so it is not used.", name=path.name
        )
    return path


def remove(folder: Path) -> None:
    """Hide a folder beside where it was, so that it can be restored."""
    places = (folder.with_name(f"{_REMOVED}{number}-{folder.name}") for number in count(1))
    folder.rename(next(place for place in places if not place.exists()))


def removed_in(parent: Path) -> dict[Path, str]:
    """Return the removed folders, with the names that they had."""
    found = sorted(path for path in parent.glob(f"{_REMOVED}*-*") if not path.is_symlink())
    return {path: path.name.removeprefix(_REMOVED).partition("-")[2] for path in found}


def removed_with_titles(parent: Path) -> list[tuple[str, str]]:
    return [(path.name, title_of(path) or name) for path, name in removed_in(parent).items()]


def restore(parent: Path, hidden_name: str) -> None:
    for path, name in removed_in(parent).items():
        if path.name == hidden_name:
            (place := new_folder(parent, name)).rmdir()
            path.rename(place)


def title_of(folder: Path) -> str:
    """Return what the user calls a project, a version or a result, or else ""."""
    with suppress(LadleError, OSError):  # a damaged title must not hide the folder
        return str(records.read(inside(folder, folder / TITLE), str) or "")
    return ""
