"""The tables and the report beside a model: whether they may be replaced, and writing them."""

import filecmp
import warnings
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import msgspec

from ladle.errors import LadleError, LadleWarning
from ladle.estimator import LDA, load
from ladle.evaluate.topics import names
from ladle.readers.manifest import (
    DOCUMENTS,
    MODEL,
    REPORT,
    RESULTS,
    TOPICS,
    ReportOptions,
    read_manifest,
)
from ladle.runs.claims import is_among
from ladle.runs.ownership import digest_of, is_unchanged, record, record_of
from ladle.runtime.platforms import quoted, scratch_folder
from ladle.runtime.signals import uninterrupted
from ladle.storage import tables


def places_of(model: Path, result: str) -> list[Path]:
    """Where one of a model's results can be. The usual name is for `model.ladle`."""
    other = model.with_name(f"{model.stem}.{result}")
    return [model.with_name(result), other] if model.name == MODEL else [other]


def opened(path: Path, on_disk: bool = False) -> LDA:
    """Load a model, and warn if the results beside it show another."""
    lda = load(path, on_disk=on_disk)
    if stale := stale_results(path):
        cure = f" Write them again with: ladle resume {quoted(path)}"
        warnings.warn(
            f"{', '.join(place.name for place in stale)} in {path.parent} "
            f"came from an earlier model than {path.name}.{cure if lda.model_.documents else ''}",
            LadleWarning,
            stacklevel=2,
        )
    return lda


def stale_results(model: Path) -> list[Path]:
    """The unedited results that came from an earlier version of this model file."""
    files = read_manifest(model.parent)
    places = [place for result in RESULTS for place in places_of(model, result)]
    shown = {place: files[place.name].model for place in places if place.name in files}
    if not shown:
        return []
    now = digest_of(model)
    return [place for place in shown if shown[place] != now and is_unchanged(place)]


def report_options(place: Path, no_documents: bool) -> ReportOptions:
    """As that report was last written, unless its documents must now be left out."""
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

    def write(self, lda: LDA) -> None:
        model = lda.model_
        if self.kind == TOPICS:
            tables.write_topics(self.place, lda.topics())
        elif self.kind == DOCUMENTS and model.documents is None:
            tables.rename_in_documents(self.place, model, names(model))
        elif self.kind == DOCUMENTS:
            tables.write_documents(self.place, model, names(model))
        elif self.report is None or model.documents is None:
            lda.report(self.place)
        else:
            lda.report(self.place, **msgspec.structs.asdict(self.report))

    def is_free(self, model: Path, lda: LDA, inputs: Sequence[Path]) -> bool:
        """Whether writing it loses nothing.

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
            twin.write(lda)
            if filecmp.cmp(twin.place, self.place, shallow=False):
                record(self.place, digest_of(model), self.report)
                return True
        return False


def write_all(
    lda: LDA, model: Path, results: Sequence[Result], cure: str, strips_model: bool = False
) -> None:
    """Write as many results as possible. If one fails, the error says which are out of date.

    With `strips_model`, the model is first saved without its documents.
    """
    digest = cache(partial(digest_of, model))

    def write(result: Result) -> None:
        result.write(lda)
        record(result.place, digest() if model.exists() else None, result.report)

    writers = {result.place: partial(write, result) for result in results}
    if strips_model:
        writers = {model: partial(lda.save, model, documents=False)} | writers
    behind, causes = list(writers), []

    def advice() -> str:
        missing = ", ".join(path.name for path in behind if not path.exists())
        unwritten = f"Not written: {missing}. " if missing else ""
        return f"The fit is saved. {stale_notice(behind)}{unwritten}Write them with: {cure}"

    try:
        for path, writer in writers.items():
            try:
                writer()
                behind.remove(path)
            except Exception as error:
                causes.append(
                    str(error) if isinstance(error, LadleError) else f"{path} failed: {error!r}."
                )
    except KeyboardInterrupt as interrupt:
        with uninterrupted():
            interrupt.add_note(advice())
        raise
    if causes:
        raise LadleError(f"{' '.join(causes)} {advice()}")


def stale_notice(paths: Iterable[Path]) -> str:
    names = ", ".join(path.name for path in paths if path.exists())
    return f"Stale, from an earlier fit: {names}. " if names else ""


def following(path: Path, lda: LDA, inputs: Sequence[Path]) -> list[Result]:
    """The results that must follow a change of names or metadata. Ask before the change."""
    stale, found = stale_results(path), []
    for kind in RESULTS:
        for place in filter(Path.exists, places_of(path, kind)):
            result = Result.as_before(kind, place, lda.model_.withholds_documents)
            if not result.is_free(path, lda, inputs):
                message = f"{place} may be your own, so it stays as it is."
                warnings.warn(message, LadleWarning, stacklevel=2)
            # Without its documents, a model can only put names into the table that is there.
            elif not (kind == DOCUMENTS and lda.model_.documents is None and place in stale):
                found.append(result)
    return found
