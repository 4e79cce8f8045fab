"""The output folder of a run. If the run stops, a note on the exception says how to go on."""

import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from ladle.errors import LadleError, warn
from ladle.evaluate.cross_fitting import with_cross_fit
from ladle.locales import NOTHING, Message, say, together
from ladle.model.fitted import Model
from ladle.readers.manifest import DOCUMENTS, MODEL, REPORT, RESULTS, TOPICS
from ladle.report.options import ReportOptions
from ladle.runs.locks import RUN_LOCK, claimed
from ladle.runs.results import Result, resuming, stale_notice, write_all
from ladle.runtime.signals import uninterrupted
from ladle.storage import model_file
from ladle.storage.atomic import clear_drafts
from ladle.storage.checkpoints import Checkpoint

CHECKPOINT = "checkpoint.ladle"  # takes the model's place while a --no-documents run goes on


class Outcome(NamedTuple):
    model: Model
    places: dict[str, Path]  # of the model and each result, by its usual name


class Folder:
    """`path` is where the model goes, and `places` where each of its results does."""

    def __init__(self, path: Path, results: Sequence[Result], no_documents: bool) -> None:
        self.path, self.results = path, results
        self.places = {result.kind: result.place for result in results}
        self.checkpoint = Checkpoint(
            path.with_name(CHECKPOINT) if no_documents else path, no_documents
        )

    def train(self, train: Callable[[], Model]) -> Outcome:
        """Call `train`, which saves to `checkpoint`. Then write the results beside the model."""
        checkpoint = self.checkpoint
        try:
            trained = train()
            if (model := with_cross_fit(trained)) is not trained:
                checkpoint.save(model)
        except (KeyboardInterrupt, LadleError) as error:
            with uninterrupted():
                if advice := self._rescue() or self._how_to_go_on():
                    error.add_note(advice)
            raise
        outcome = self.fill(model, resuming(checkpoint.path))
        if checkpoint.path != self.path:
            checkpoint.path.unlink(missing_ok=True)
        return outcome

    def _rescue(self) -> Message | None:
        """If the model couldn't be saved in its folder, save it in the temporary folder."""
        place = self.checkpoint.kept
        if self.checkpoint.unsaved is not None:
            with suppress(OSError):
                other = Path(tempfile.mkdtemp(prefix="ladle-"), self.checkpoint.path.name)
                model_file.save(self.checkpoint.unsaved, other)
                place = other
        if place is None:
            return None
        saved = say("The run is saved elsewhere. Go on with: {command}", command=resuming(place))
        return together([self._stale(), saved])

    def _how_to_go_on(self) -> Message | None:
        if (sweep := self.checkpoint.saved_sweep) is None:
            return None
        saved = say(
            "The run is saved after {sweep:,} sweeps. Go on with: {command}",
            sweep=sweep,
            command=resuming(self.checkpoint.path),
        )
        return together([self._stale(), saved])

    def _stale(self) -> Message:
        is_replaced = self.checkpoint.path == self.path and self.checkpoint.saved_sweep is not None
        return stale_notice(self.places.values()) if is_replaced else NOTHING

    def fill(self, model: Model, cure: str) -> Outcome:
        """Write the tables and the report. If documents are withheld, write the model too."""
        write_all(model, self.path, self.results, cure, self.checkpoint.withholds_documents)
        return Outcome(model, {MODEL: self.path, **self.places})


@contextmanager
def new(output: Path, no_documents: bool, force: bool, inputs: Sequence[Path]) -> Iterator[Folder]:
    with claimed(output, (MODEL, *RESULTS, CHECKPOINT), force, inputs, RUN_LOCK):
        tables = [Result(kind, output / kind) for kind in (TOPICS, DOCUMENTS)]
        report = Result(REPORT, output / REPORT, ReportOptions(documents=not no_documents))
        yield Folder(output / MODEL, [*tables, report], no_documents)
        (output / CHECKPOINT).unlink(missing_ok=True)  # of an earlier run


@contextmanager
def locked(model: Path) -> Iterator[None]:
    """Lock a model's folder before loading it, so that no other run replaces it meanwhile."""
    model_file.require_file(model)
    with claimed(model.parent, (), True, lock=RUN_LOCK):
        for name in model.name, MODEL, CHECKPOINT, *RESULTS:
            clear_drafts(model.with_name(name))
            clear_drafts(model.with_name(f"{model.stem}.{name}"))
        yield


def beside(path: Path, model: Model, no_documents: bool, inputs: Sequence[Path]) -> Folder:
    """The folder of a model that is resumed. A result gets another name if its own is taken."""
    is_checkpoint = model.withholds_documents
    final = path.with_name(MODEL) if is_checkpoint and path.name == CHECKPOINT else path
    is_anothers = final.name != MODEL and final.with_name(MODEL).exists()
    no_documents = no_documents or is_checkpoint
    results = []
    for kind in RESULTS:
        usual, other = final.with_name(kind), final.with_name(f"{final.stem}.{kind}")
        places = [other] if is_anothers else [usual, other]
        before = (Result.as_before(kind, place, is_checkpoint) for place in places)
        free = next((each.place for each in before if each.is_free(path, model, inputs)), None)
        if free is None:
            raise LadleError(
                "{other} may be your own, and would be replaced. Move it.", other=other
            )
        if free == other and not is_anothers:
            warn(
                "{usual} may be your own. It stays, and {name} is used.",
                usual=usual,
                name=other.name,
            )
        results.append(Result.as_before(kind, free, no_documents))
    folder = Folder(final, results, no_documents)
    if is_checkpoint:
        folder.checkpoint.path = path
    elif folder.checkpoint.path != path and folder.checkpoint.path.exists():
        raise LadleError(
            "{path} is from another run. Resume that, or delete it.", path=folder.checkpoint.path
        )
    return folder
