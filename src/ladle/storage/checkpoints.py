"""The file that a run is saved to as it goes."""

import os
from dataclasses import dataclass, field, replace
from pathlib import Path

from ladle.errors import LadleError
from ladle.model import Model
from ladle.runtime.platforms import probe_writable
from ladle.storage import model_file
from ladle.storage.atomic import WriteError


@dataclass
class Checkpoint:
    """With `withholds_documents`, it is temporary: the final model will have no documents."""

    path: Path
    withholds_documents: bool = False
    saved_sweep: int | None = None  # of the last model that was saved
    unsaved: Model | None = field(default=None, repr=False)  # a later model, if saving it failed
    kept: Path | None = None  # where that one is instead

    @classmethod
    def checked(cls, given: object) -> "Checkpoint | None":
        if given is None:
            return None
        if not isinstance(given, str | os.PathLike | Checkpoint):
            raise LadleError("checkpoint must be the path of a file, not {given!r}.", given=given)
        checkpoint = given if isinstance(given, Checkpoint) else cls(Path(given).expanduser())
        if checkpoint.path.is_dir():
            raise LadleError(
                "The checkpoint {path} is a folder. Name a file.", path=checkpoint.path
            )
        try:
            probe_writable(checkpoint.path.parent)
        except OSError as error:
            raise LadleError(
                "The checkpoint {path} can't be written: {strerror}.",
                path=checkpoint.path,
                strerror=error.strerror,
            ) from None
        return checkpoint

    def save(self, model: Model) -> None:
        model, superseded = (
            replace(model.finest, withholds_documents=self.withholds_documents),
            self.kept,
        )
        try:
            model_file.save(model, self.path)
        except WriteError as error:
            self.unsaved, self.kept = None if error.kept else model, error.kept or superseded
            raise
        else:
            self.saved_sweep, self.unsaved, self.kept = model.run.sweep, None, None
        finally:
            if superseded and superseded != self.kept:
                superseded.unlink(missing_ok=True)
