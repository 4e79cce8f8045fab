"""Saves and opens model.ladle."""

import os
import zipfile
import zlib
from contextlib import suppress
from pathlib import Path
from tokenize import TokenError
from typing import Any

from numpy.typing import NDArray

from ladle.errors import LadleError
from ladle.locales import NOTHING, say
from ladle.model import Model
from ladle.options.text import Tokenizer
from ladle.runtime.memory import NoRoomError
from ladle.runtime.progress import activity
from ladle.storage import container, migrations
from ladle.storage.atomic import replacing
from ladle.storage.container import Container
from ladle.storage.members import members_of, model_from
from ladle.storage.records import FORMAT, VERSION, NewerError

_GROW_WITH_DOCUMENTS = (
    "words.npy",
    "assignments.npy",
    "parts.npy",
    "document_sums.npy",
    "vectors.npy",
    "cross_mixes.npy",
    "cross_assignments.npy",
)
DAMAGE = (
    *(ValueError, KeyError, TypeError, AttributeError, IndexError, OverflowError, EOFError),
    *(RuntimeError, SyntaxError, TokenError, OSError, zlib.error),
)


class _ForeignError(Exception):
    """A zip file of some other kind."""


@activity("Saving the model")
def save(model: Model, path: str | os.PathLike[str]) -> None:
    with replacing(path) as file:
        container.write(file, {"format": FORMAT, "version": VERSION}, members_of(model))


def require_file(path: str | os.PathLike[str]) -> Path:
    file = Path(path).expanduser()
    if not file.is_file():
        inside = file / "model.ladle"
        hint = say(" Did you mean {path}?", path=inside) if inside.is_file() else NOTHING
        raise LadleError("There is no model file {path}.{hint}", path=path, hint=hint)
    return file


def may_hold_codes(path: Path) -> bool:
    """Tell, without loading it, whether there is a model file with people's codes."""
    with suppress(OSError, zipfile.BadZipFile), zipfile.ZipFile(path) as archive:
        return "coding.json" in archive.namelist()
    return False


@activity("Opening the model")
def load(
    path: str | os.PathLike[str], tokenizer: Tokenizer | None = None, on_disk: bool = False
) -> Model:
    file = require_file(path)
    try:
        with zipfile.ZipFile(file) as archive:
            model = _read(archive, file.name, tokenizer, on_disk)
    except NoRoomError:
        raise
    except NewerError as error:
        raise LadleError(
            "{path} can't be opened: {error}. Upgrade Ladle.", path=path, error=error
        ) from None
    except PermissionError as error:
        raise LadleError(
            "{path} can't be opened: {strerror}.", path=path, strerror=error.strerror
        ) from None
    except (_ForeignError, zipfile.BadZipFile) as error:
        raise LadleError(
            "{path} is not a Ladle model, or is damaged or cut short: {error}.",
            path=path,
            error=error,
        ) from None
    except DAMAGE as error:
        raise LadleError(
            "{path} is damaged: {error}. Use another copy, or train again.",
            path=path,
            error=str(error)[:200],
        ) from None
    if tokenizer is not None and not (model.steps and model.steps.own_tokenizer):
        raise LadleError(
            "{path} was not trained with a tokenizer of your own, so it can't take one.", path=path
        )
    return model


def _read(
    archive: zipfile.ZipFile, file_name: str, tokenizer: Tokenizer | None, on_disk: bool
) -> Model:
    if container.MANIFEST not in archive.namelist():
        raise _ForeignError(say("it has no manifest"))
    stored = Container(archive)
    if stored.manifest.get("format") != FORMAT:
        raise _ForeignError(say("its manifest names another format"))
    version = checked_version(stored.manifest["version"])
    records = stored.records()
    migrations.upgrade(records, version, file_name)

    def array(name: str, dtypes: str, shape: tuple[int, ...]) -> NDArray[Any]:
        return stored.array(name, dtypes, shape, on_disk and name in _GROW_WITH_DOCUMENTS)

    return model_from(records, array, tokenizer)


def checked_version(version: object) -> int:
    if type(version) is not int or version < 1:
        raise ValueError("something is wrong with the version")
    if version > VERSION:
        raise NewerError(
            "it has format version {version}, from a newer Ladle; this one reads up to {latest}",
            version=version,
            latest=VERSION,
        )
    return version
