"""The output folder of a run: claiming it, training into it, and filling it."""

import tempfile
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from ladle.cli import printing
from ladle.cli.options import Display
from ladle.errors import LadleError
from ladle.estimator import LDA, RoughFitWarning
from ladle.platforms import quoted
from ladle.signals import uninterrupted
from ladle.storage import model_file, tables
from ladle.storage.atomic import clear_drafts
from ladle.storage.checkpoints import Checkpoint
from ladle.storage.claims import RUN_LOCK, claimed, is_among
from ladle.storage.ownership import is_ladles, quotes_documents
from ladle.training.schedule import climbing_warning

MODEL, TOPICS, DOCUMENTS, REPORT = "model.ladle", "topics.csv", "documents.csv", "report.html"
CHECKPOINT = "checkpoint.ladle"  # takes the model's place while a --no-documents run goes on
RESULTS = (TOPICS, DOCUMENTS, REPORT)


class Folder:
    """`model` is where the model goes, and `places` where each of its results does."""

    def __init__(self, model: Path, places: Mapping[str, Path], no_documents: bool) -> None:
        self.model, self.places = model, places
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
                    cause = "Error: " * isinstance(error, LadleError) + (str(error) or "Stopped.")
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
        return _stale(list(self.places.values())) if is_replaced else ""

    def fill(self, lda: LDA, display: Display, cure: str) -> None:
        """Write the tables and the report. With documents withheld, the model too."""
        model, no_documents, places = lda.model_, self.checkpoint.withholds_documents, self.places
        topics = lda.topics()
        writers: dict[Path, Callable[[Path], None]] = {
            places[TOPICS]: partial(tables.write_topics, topics=topics),
            places[DOCUMENTS]: partial(
                tables.write_documents, model=model, names=list(topics["name"])
            ),
            places[REPORT]: partial(lda.report, documents=not no_documents),
        }
        if no_documents:
            writers = {self.model: partial(lda.save, documents=False)} | writers
        _write(writers, cure)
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
        yield Folder(output / MODEL, {name: output / name for name in RESULTS}, no_documents)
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


def beside(path: Path, is_checkpoint: bool, no_documents: bool, inputs: Sequence[Path]) -> Folder:
    """The folder of a model that goes on. Results take other names where theirs are not free."""
    model = path.with_name(MODEL) if is_checkpoint and path.name == CHECKPOINT else path
    places = {}
    for name in RESULTS:
        usual, other = model.with_name(name), model.with_name(f"{model.stem}.{name}")
        is_anothers = model.name != MODEL and model.with_name(MODEL).exists()
        places[name] = usual if _is_free(usual, inputs) and not is_anothers else other
        if places[name] == other:
            if not _is_free(other, inputs):
                raise LadleError(f"{usual} and {other} are not this model's. Move one of them.")
            if usual.exists():
                printing.tell(f"Warning: {usual} is not this model's, so {other.name} is used.")
    folder = Folder(model, places, is_checkpoint or no_documents)
    if is_checkpoint:
        folder.checkpoint.path = path
    elif folder.checkpoint.path != path and folder.checkpoint.path.exists():
        raise LadleError(
            f"{folder.checkpoint.path} is from another run. Resume that, or delete it."
        )
    return folder


def _is_free(path: Path, inputs: Sequence[Path]) -> bool:
    return not path.exists() or (is_ladles(path) and not is_among(path, inputs))


def refresh_names(path: Path, lda: LDA, inputs: Sequence[Path]) -> None:
    """Save the model, and bring up to date what Ladle wrote beside it."""
    lda.save(path)
    writers: dict[Path, Callable[[Path], None]] = {}
    model, names = lda.model_, list(lda.topics()["name"])
    for name in RESULTS:
        for place in [path.with_name(name)] * (path.name == MODEL) + [
            path.with_name(f"{path.stem}.{name}")
        ]:
            if place.exists() and not _is_free(place, inputs):
                printing.tell(f"Note: {place} is your own, and is left as it is.")
            elif place.exists() and name == TOPICS:
                writers[place] = lambda path: tables.write_topics(path, lda.topics())
            elif place.exists() and name == DOCUMENTS and model.documents is None:
                writers[place] = partial(tables.rename_in_documents, names=names)
            elif place.exists() and name == DOCUMENTS:
                writers[place] = partial(tables.write_documents, model=model, names=names)
            elif place.exists():
                writers[place] = partial(lda.report, documents=bool(quotes_documents(place)))
    _write(writers, "the same command")


def _write(writers: Mapping[Path, Callable[[Path], None]], cure: str) -> None:
    """As many as can be. Whatever stops one, the message says which files are behind the fit."""
    behind, causes = list(writers), []

    def advice() -> str:
        missing = ", ".join(path.name for path in behind if not path.exists())
        unwritten = f"Not written: {missing}. " * bool(missing)
        return f"The fit is saved. {_stale(behind)}{unwritten}Write them with: {cure}"

    try:
        for path, write in writers.items():
            try:
                write(path)
                behind.remove(path)
            except Exception as error:
                causes.append(
                    str(error) if isinstance(error, LadleError) else f"{path} failed: {error!r}."
                )
    except KeyboardInterrupt:
        with uninterrupted():
            printing.tell(f"Stopped. {advice()}")
        raise
    if causes:
        raise LadleError(f"{' '.join(causes)} {advice()}")


def _stale(paths: Sequence[Path]) -> str:
    names = ", ".join(path.name for path in paths if path.exists())
    return f"Stale, from an earlier fit: {names}. " * bool(names)
