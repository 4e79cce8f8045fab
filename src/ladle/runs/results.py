"""The tables and the report beside a model: whether they may be replaced, and writing them."""

import filecmp
import warnings
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import msgspec

from ladle.errors import LadleError, warn
from ladle.evaluate.topic_table import topic_table
from ladle.evaluate.topics import names
from ladle.locales import NOTHING, Message, listed, message_of, say, together
from ladle.locales.spelling import quoted
from ladle.model.fitted import Model
from ladle.operations import files
from ladle.operations.inference import Reader
from ladle.readers.manifest import DOCUMENTS, MODEL, REPORT, RESULTS, TOPICS
from ladle.report import page
from ladle.report.options import ReportOptions
from ladle.runs.locks import is_among
from ladle.runs.ownership import digest_of, is_unchanged, read_manifest, record, record_of
from ladle.runtime.platforms import scratch_folder
from ladle.runtime.signals import uninterrupted
from ladle.storage import model_file, tables


def places_of(path: Path, result: str) -> list[Path]:
    """List where one of a model's results can be. The usual name is for `model.ladle`."""
    other = path.with_name(f"{path.stem}.{result}")
    return [path.with_name(result), other] if path.name == MODEL else [other]


def opened(path: Path, n_themes: int | None = None, *, on_disk: bool = False) -> Model:
    """Load a model, or that many themes of it. Warn if the results beside it show another."""
    model = model_file.load(path, on_disk=on_disk)
    if stale := stale_results(path):
        cure = say("Write them again with: {command}", command=resuming(path))
        names = listed(place.name for place in stale)
        said = say(
            "{names} in {folder} came from an earlier model than {model}.",
            names=names,
            folder=path.parent,
            model=path.name,
        )
        warn(together([said, cure if model.documents else NOTHING]))
    return files.usable(model, n_themes)


def resuming(path: Path) -> str:
    """Return the command that goes on from a model, and writes its results."""
    return f"ladle resume {quoted(path)}"


def stale_results(path: Path) -> list[Path]:
    """Return the unedited results that came from an earlier version of this model file."""
    listed_files = read_manifest(path.parent)
    places = [place for result in RESULTS for place in places_of(path, result)]
    shown = {
        place: listed_files[place.name].model for place in places if place.name in listed_files
    }
    if not shown:
        return []
    now = digest_of(path)
    return [place for place in shown if shown[place] != now and is_unchanged(place)]


def report_options(place: Path, no_documents: bool) -> ReportOptions:
    """Return the options that a report last had, unless its documents must now go."""
    written = record_of(place)
    options = written.report if written and written.report else ReportOptions()
    bare = ReportOptions(documents=False, language=options.language)
    return bare if no_documents and options.documents else options


class Result(NamedTuple):
    """One of `RESULTS`, and where it goes."""

    kind: str
    place: Path
    report: ReportOptions | None = None

    @classmethod
    def as_before(cls, kind: str, place: Path, no_documents: bool) -> "Result":
        return cls(kind, place, report_options(place, no_documents) if kind == REPORT else None)

    def write(self, model: Model) -> None:
        if self.kind == TOPICS:
            tables.write_topics(self.place, topic_table(model).frame())
        elif self.kind == DOCUMENTS and model.documents is None:
            tables.rename_in_documents(self.place, model, names(model))
        elif self.kind == DOCUMENTS:
            tables.write_documents(self.place, model, Reader(model).own_parts(), names(model))
        elif self.report is None or model.documents is None:
            page.write(model, self.place)
        else:
            page.write(model, self.place, **msgspec.structs.asdict(self.report))

    def is_free(self, path: Path, model: Model, inputs: Sequence[Path]) -> bool:
        """Tell whether writing it loses nothing.

        A file that the manifest doesn't list, as in the folder of an earlier release or of a run
        that was killed, is Ladle's only if this model would write the same bytes now.
        """
        if not self.place.exists():
            return True
        if is_among(self.place, inputs):
            return False
        if is_unchanged(self.place):
            return True
        with (
            suppress(LadleError, OSError),
            scratch_folder() as scratch,
            warnings.catch_warnings(action="ignore"),
        ):
            twin = self._replace(place=Path(scratch, self.kind))
            twin.write(model)
            if filecmp.cmp(twin.place, self.place, shallow=False):
                record(self.place, digest_of(path), self.report)
                return True
        return False


def write_all(
    model: Model, path: Path, results: Sequence[Result], cure: str, strips_model: bool = False
) -> None:
    """Write as many results as possible. If one fails, the error says which are out of date.

    With `strips_model`, the model is first saved without its documents.
    """
    digest = cache(partial(digest_of, path))

    def write(result: Result) -> None:
        result.write(model)
        record(result.place, digest() if path.exists() else None, result.report)

    writers = {result.place: partial(write, result) for result in results}
    if strips_model:
        writers = {path: partial(files.save, model, path, documents=False)} | writers
    behind, causes = list(writers), []

    def advice() -> Message:
        missing = listed(place.name for place in behind if not place.exists())
        unwritten = say("Not written: {names}.", names=missing) if missing else NOTHING
        retry = say("Write them with: {cure}", cure=cure)
        return together([say("The fit is saved."), stale_notice(behind), unwritten, retry])

    try:
        for place, writer in writers.items():
            try:
                writer()
                behind.remove(place)
            except Exception as error:
                failed = say("{path} failed: {cause}.", path=place, cause=repr(error))
                causes.append(message_of(error) if isinstance(error, LadleError) else failed)
    except KeyboardInterrupt as interrupt:
        with uninterrupted():
            interrupt.add_note(advice())
        raise
    if causes:
        raise LadleError(together([*causes, advice()]))


def stale_notice(paths: Iterable[Path]) -> Message:
    names = listed(path.name for path in paths if path.exists())
    return say("Stale, from an earlier fit: {names}.", names=names) if names else NOTHING


def following(path: Path, model: Model, inputs: Sequence[Path]) -> list[Result]:
    """Return the results that must follow a change of names or metadata. Ask before the change."""
    stale, found = stale_results(path), []
    for kind in RESULTS:
        for place in filter(Path.exists, places_of(path, kind)):
            result = Result.as_before(kind, place, model.withholds_documents)
            if not result.is_free(path, model, inputs):
                warn("{place} may be your own, so it stays as it is.", place=place)
            # Without its documents, a model can only put names into the table that is there.
            elif not (kind == DOCUMENTS and model.documents is None and place in stale):
                found.append(result)
    return found
