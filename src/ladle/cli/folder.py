"""The output folder of a run: claiming it, and training into it."""

import tempfile
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from ladle.cli import printing
from ladle.cli.options import Display
from ladle.cli.results import Result, stale_notice, write_all
from ladle.errors import LadleError
from ladle.estimator import LDA, RoughFitWarning
from ladle.ingest.manifest import DOCUMENTS, MODEL, REPORT, RESULTS, TOPICS, ReportOptions
from ladle.platforms import quoted
from ladle.signals import uninterrupted
from ladle.storage import model_file
from ladle.storage.atomic import clear_drafts
from ladle.storage.checkpoints import Checkpoint
from ladle.storage.claims import RUN_LOCK, claimed
from ladle.training.schedule import climbing_warning

CHECKPOINT = "checkpoint.ladle"  # takes the model's place while a --no-documents run goes on


class Folder:
    """`model` is where the model goes, and `places` where each of its results does."""

    def __init__(self, model: Path, results: Sequence[Result], no_documents: bool) -> None:
        self.model, self.results = model, results
        self.places = {result.kind: result.place for result in results}
        self.checkpoint = Checkpoint(
            model.with_name(CHECKPOINT) if no_documents else model, no_documents
        )

    def train(self, lda: LDA, train: Callable[[], LDA], display: Display) -> LDA:
        """Call `train`, a method of `lda`; then write its model, and the rest beside it."""
        checkpoint = self.checkpoint
        try:
            with printing.progress_bar(display) as watch:
                warnings.filterwarnings("ignore", category=RoughFitWarning)  # said later
                lda.set_params(verbose=watch)
                lda = train()
        except (KeyboardInterrupt, LadleError) as error:
            with uninterrupted():
                if advice := self._rescue() or self._how_to_go_on():
                    cause = f"Error: {error}" if isinstance(error, LadleError) else "Stopped."
                    printing.tell(f"{cause} {advice}")
                    if isinstance(error, LadleError):
                        raise SystemExit(2) from None
            raise
        self.fill(lda, display, f"ladle resume {quoted(checkpoint.path)}")
        if checkpoint.path != self.model:
            checkpoint.path.unlink(missing_ok=True)
        return lda

    def _rescue(self) -> str | None:
        """A fit that its folder can't take goes to another disk, if there is one."""
        place = self.checkpoint.kept
        if self.checkpoint.unsaved is not None:
            with suppress(OSError):
                other = Path(tempfile.mkdtemp(prefix="ladle-"), self.checkpoint.path.name)
                model_file.save(self.checkpoint.unsaved, other)
                place = other
        if place is None:
            return None
        return (
            f"{self._stale()}The run is saved elsewhere. Go on with: ladle resume {quoted(place)}"
        )

    def _how_to_go_on(self) -> str | None:
        if (sweep := self.checkpoint.saved_sweep) is None:
            return None
        command = f"ladle resume {quoted(self.checkpoint.path)}"
        return f"{self._stale()}The run is saved after {sweep:,} sweeps. Go on with: {command}"

    def _stale(self) -> str:
        is_replaced = self.checkpoint.path == self.model and self.checkpoint.saved_sweep is not None
        return stale_notice(self.places.values()) if is_replaced else ""

    def fill(self, lda: LDA, display: Display, cure: str) -> None:
        """Write the tables and the report. With documents withheld, the model too."""
        model, places = lda.model_, self.places
        write_all(lda, self.model, self.results, cure, self.checkpoint.withholds_documents)
        topics = lda.topics()
        printing.print_topics(topics, display, bool(model.names))
        if warning := climbing_warning(
            model.run, len(model.require_documents("tables").corpus.words)
        ):
            printing.tell(f"Warning: {warning} Give more --sweeps.")
        names = f"{places[TOPICS].name}, {places[DOCUMENTS].name} and {self.model.name}"
        printing.tell(f"Wrote {names}. Open {places[REPORT]}", display)


@contextmanager
def new(output: Path, no_documents: bool, force: bool, inputs: Sequence[Path]) -> Iterator[Folder]:
    with claimed(output, (MODEL, *RESULTS, CHECKPOINT), force, inputs, RUN_LOCK):
        tables = [Result(kind, output / kind) for kind in (TOPICS, DOCUMENTS)]
        report = Result(REPORT, output / REPORT, ReportOptions(documents=not no_documents))
        yield Folder(output / MODEL, [*tables, report], no_documents)
        (output / CHECKPOINT).unlink(missing_ok=True)  # of an earlier run


@contextmanager
def locked(model: Path) -> Iterator[None]:
    """From before a model is loaded, so that no other run replaces it meanwhile."""
    model_file.require_file(model)
    with claimed(model.parent, (), True, lock=RUN_LOCK):
        for name in model.name, MODEL, CHECKPOINT, *RESULTS:
            clear_drafts(model.with_name(name))
            clear_drafts(model.with_name(f"{model.stem}.{name}"))
        yield


def beside(path: Path, lda: LDA, no_documents: bool, inputs: Sequence[Path]) -> Folder:
    """The folder of a model that goes on. Results take other names where theirs are not free."""
    is_checkpoint = lda.model_.withholds_documents
    model = path.with_name(MODEL) if is_checkpoint and path.name == CHECKPOINT else path
    is_anothers = model.name != MODEL and model.with_name(MODEL).exists()
    no_documents = no_documents or is_checkpoint
    results = []
    for kind in RESULTS:
        usual, other = model.with_name(kind), model.with_name(f"{model.stem}.{kind}")
        places = [other] if is_anothers else [usual, other]
        before = (Result.as_before(kind, place, is_checkpoint) for place in places)
        free = next((each.place for each in before if each.is_free(path, lda, inputs)), None)
        if free is None:
            raise LadleError(f"{other} may be your own, and would be replaced. Move it.")
        if free == other and not is_anothers:
            printing.tell(f"Warning: {usual} may be your own. It stays, and {other.name} is used.")
        results.append(Result.as_before(kind, free, no_documents))
    folder = Folder(model, results, no_documents)
    if is_checkpoint:
        folder.checkpoint.path = path
    elif folder.checkpoint.path != path and folder.checkpoint.path.exists():
        raise LadleError(
            f"{folder.checkpoint.path} is from another run. Resume that, or delete it."
        )
    return folder
