"""The texts and models that are kept in memory, so that a click is answered at once."""

import threading
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from ladle.app import notices
from ladle.app.choices import Choices, Reading
from ladle.app.projects import INPUT, Project, Version, source_in
from ladle.corpus import Corpus
from ladle.errors import LadleError
from ladle.model import Model
from ladle.readers.common import Findings
from ladle.readers.manifest import MODEL
from ladle.readers.rereading import Rereading
from ladle.storage import model_file

_loading = threading.RLock()  # so that two requests don't both do the same slow work
_reading = threading.RLock()  # apart from a project's lock, so that typing never waits for it


class Preview(NamedTuple):
    corpus: Corpus
    summary: dict[str, Any]
    sheets: list[str]
    warnings: list[str]


def source_of(project: Project) -> Path:
    """Return the input's path, or a model's if the command line made the folder."""
    if project.has_input:
        return source_in(project.file(INPUT))
    for version in project.versions().values():
        return version.file(MODEL)
    raise LadleError("The input has no documents.")


def preview(project: Project, choices: Choices) -> Preview:
    source = source_of(project)
    if not project.has_input:
        return Preview(model_at(source).require_documents().corpus, {}, [], [])
    options = choices.text_options()
    with _reading:
        kept = _kept(
            project,
            source,
            source.stat().st_mtime_ns,
            choices.reading,
            tuple(options.get("no_answer", ())),
        )
        return kept.preview(options)


class _Kept:
    def __init__(self, project: Project, source: Path, reading: Reading) -> None:
        project.refuse_links()
        self._source, self._reading = source, reading.options(project.folder)
        self._texts: Rereading | None = None
        self._latest: tuple[str, Preview] | None = None

    def preview(self, options: dict[str, Any]) -> Preview:
        if self._latest is None or self._latest[0] != repr(options):
            reading, warnings = self._reading, list[str]()
            with notices.warnings_to(warnings.append):
                self._texts = self._texts or Rereading([str(self._source)], reading, options)
                corpus = Corpus.of(self._texts.with_options(options))
            sheets = list(dict.fromkeys((self._texts.content.findings or Findings()).sheets))
            self._latest = repr(options), Preview(corpus, corpus.summary(), sheets, warnings)
        return self._latest[1]


@lru_cache(2)
def _kept(
    project: Project, source: Path, _time: int, reading: Reading, _no_answer: object
) -> _Kept:
    return _Kept(project, source, reading)


def model_of(version: Version) -> Model:
    return model_at(version.file(MODEL))


def model_at(path: Path) -> Model:
    """Return the cached model, and load it again if its file has changed."""
    status = model_file.require_file(path).stat()
    with _loading:
        return _model(path, status.st_mtime_ns, status.st_size)


@lru_cache(8)  # a version, its three refits, and some to compare it with
def _model(path: Path, _time: int, _size: int) -> Model:
    return model_file.load(path)


def once(model: Model, compute: Callable[[Model], Any]) -> Any:
    with _loading:
        return model.cached(compute)


def once_with_codes(model: Model, compute: Callable[[Model], Any]) -> Any:
    with _loading:
        return model.cached_with_codes(compute)
