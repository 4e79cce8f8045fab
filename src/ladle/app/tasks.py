"""The work that samples. Each task runs in a process of its own, inside its project's folder.

So the paths that a model records are relative, and its commands work in a copy of the project.
"""

import os
import re
import shutil
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, get_args

import numpy as np
from msgspec import Struct

from ladle.app import labels, notices, records
from ladle.app.choices import Changes, Choices, Reading
from ladle.app.folders import new_folder
from ladle.corpus import Corpus, lookup
from ladle.corpus.reading import read_corpus
from ladle.corpus.variables import leading_columns
from ladle.counting.counts import of_probabilities
from ladle.counting.tables import largest_first, table_of
from ladle.errors import LadleError
from ladle.evaluate.topics import names
from ladle.locales import Language, say, verbatim
from ladle.model import Model
from ladle.operations import naming, training
from ladle.options.fitting import FitOptions
from ladle.options.groups import Question
from ladle.readers.manifest import MANIFEST, MODEL
from ladle.runs import evolution_folder, jobs
from ladle.runs.new_input import NewInput, Tally
from ladle.runs.ownership import is_unchanged
from ladle.runtime.progress import activity, note
from ladle.storage import model_file
from ladle.studies import refits
from ladle.studies.choice import choose
from ladle.studies.refits import N_REFITS
from ladle.text.encoder_files import DownloadError

RECORD = ".ladle-task.json"
KEYWORDS = "keywords.txt"
MIXES = "mixes.xlsx"
RESULT = ".ladle-result.json"
EVIDENCE = ".ladle-choice.json"
EVOLUTION = "evolution"
NO_ENCODER = say("The encoder is not on this computer. Tick its box, and bring the texts again.")
_HERE = jobs.Resources()
N_SEEDS = 3  # for each number of topics that is compared
_N_PREVIEWED = 8
_UNSET = re.compile(r"(?:, )?\w+=(?:None|False|\(\)|\[\]|\{\})")


class Task(Struct, tag=True):
    def run(self) -> None:
        raise NotImplementedError


def _allow_download(is_allowed: bool) -> None:
    if not is_allowed:
        os.environ["HF_HUB_OFFLINE"] = "1"


def _corpus(source: str, choices: Choices) -> Corpus:
    """Read `source`: the input, or a model of the same documents if there is no input."""
    if Path(source).name == MODEL:
        corpus = model_file.load(source).require_documents().corpus
        struck = [word for word in choices.words.struck if word in corpus.vocabulary]
        return lookup.with_replacements(corpus, dict.fromkeys(struck))[0] if struck else corpus
    return read_corpus([source], choices.reading.options(), choices.text_options(), -1)


class Fit(Task):
    version: str
    source: str
    choices: Choices
    n_topics: int | str  # or "auto"
    seed: int
    vectors: str | None = None  # an earlier model of the same texts, which saves embedding them

    def run(self) -> None:
        fitting, folder = self.choices.fitting, Path(self.version)
        _allow_download(fitting.encoder and not fitting.is_offline)
        try:
            checked = partial(
                training.Fit,
                self.n_topics,
                FitOptions(random_state=self.seed),
                keywords=folder / KEYWORDS if fitting.keywords.strip() else None,
                encoder="auto" if fitting.encoder else None,
                vectors=Path(self.vectors) if self.vectors else None,
                labels=fitting.labels or None,
            )
            to = jobs.Destination(folder)
            jobs.train(lambda _: _corpus(self.source, self.choices), checked, to, _HERE)
        except LadleError:
            # A fit that could not begin is no version. The form still has all that was typed.
            if {path.name for path in folder.iterdir()} <= {RECORD, KEYWORDS}:
                shutil.rmtree(folder)
            raise


class Change(Task):
    version: str
    parent: str
    changes: Changes
    inherited: list[str] = []  # the project's names, as the parent's file had them

    def run(self) -> None:
        to, changes = jobs.Destination(Path(self.version)), self.changes
        jobs.refine(Path(self.parent, MODEL), changes.edits(), to, _HERE, changes.names)


class Finish(Task):
    version: str
    n_sweeps: int | None = None  # more, for a run that has ended

    def run(self) -> None:
        jobs.resume(Path(self.version, MODEL), self.n_sweeps, None, _HERE)


class Evidence(Struct):
    """For a number of topics. It holds only for the `options` that the texts were read with."""

    options: str
    best: int
    range: tuple[int, int] | None
    rows: list[tuple[int, float, float, float]]  # topics, perplexity, coherence and recurrence


class Choose(Task):
    source: str
    choices: Choices
    candidates: list[int]
    seed: int

    def run(self) -> None:
        corpus = _corpus(self.source, self.choices)
        found = choose(corpus, self.candidates, n_seeds=N_SEEDS, random_state=self.seed)
        table = found.table[["n_topics", "perplexity", "coherence", "recurrence"]]
        rows: Any = [list(row.values()) for row in table.fillna(0).to_dict("records")]
        evidence = Evidence(fingerprint(self.choices), found.best, found.range, rows)
        records.write(Path(EVIDENCE), evidence)


def fingerprint(choices: Choices) -> str:
    return repr((choices.reading, choices.words))


def is_evidence_for(evidence: Evidence, choices: Choices) -> bool:
    """Compare what was chosen. A later release has more choices, which are not set."""
    own, now = (_UNSET.sub("", each) for each in (evidence.options, fingerprint(choices)))
    return own == now


def refit_files(model: Path) -> list[Path]:
    """Name the files of a model's refits. The names hold its time, so a change voids them."""
    stamp = model.stat().st_mtime_ns
    return [model.with_name(f".refit-{stamp}-{number}.ladle") for number in range(N_REFITS)]


class Refit(Task):
    version: str

    def run(self) -> None:
        path = Path(self.version, MODEL)
        before = model_file.load(path)
        refitting, others = refits.refits(before, N_REFITS, _HERE.n_jobs), []
        for number in range(1, N_REFITS + 1):
            note(say("Fit {number} of {total}", number=number, total=N_REFITS))
            others.append(next(refitting))
        jobs.change(path, lambda model: refits.stability(model, others)[1])
        for other, file in zip(others, refit_files(path), strict=True):
            model_file.save(other, file)


def change_in_place(path: Path, edit: Callable[[Model], Model]) -> None:
    """Make a change that leaves a version's topics alone, so that its refits still hold."""
    before = refit_files(path)
    jobs.change(path, edit)
    for old, new in zip(before, refit_files(path), strict=True):
        if old.exists():
            old.replace(new)


class Name(Task):
    """The user has agreed to any sending. It is never recorded, so it never runs again unasked."""

    version: str
    server: str | None = None
    chat_model: str | None = None
    reply: str | None = None

    def run(self) -> None:
        model = model_file.load(path := Path(self.version, MODEL))
        asked = self.server, self.chat_model, self.reply
        change_in_place(path, naming.prepared(model, lambda *_: None, *asked))


class Evolve(Task):
    version: str
    by: str
    periods: str
    n_topics: int
    dayfirst: bool | None = None

    def run(self) -> None:
        version = Path(self.version)
        model, earlier = model_file.load(version / MODEL), latest_evolution(version)
        folder = new_folder(version, EVOLUTION, _evolution_number(earlier) + 1 if earlier else None)
        question = Question(self.by, periods=self.periods or None, dayfirst=self.dayfirst)
        options = FitOptions(random_state=model.settings.seed)
        to = jobs.Destination(folder)
        try:
            evolution_folder.fill(
                lambda: model.require_documents().corpus, self.n_topics, question, options, to, -1
            )
        except BaseException:
            shutil.rmtree(folder)
            raise
        records.write(folder / RECORD, self)
        # It takes the place of the last one, unless the user has edited or added a file there.
        if earlier and _holds_only_results(earlier):
            shutil.rmtree(earlier)
            folder.rename(earlier)


def latest_evolution(version: Path) -> Path | None:
    folders = [path.parent for path in version.glob(f"{EVOLUTION}*/{RECORD}")]
    return max(filter(_evolution_number, folders), key=_evolution_number, default=None)


def _evolution_number(folder: Path | None) -> int:
    """Return 1 for the folder evolution, 2 for evolution-2, and 0 for any other."""
    found = re.fullmatch(rf"{EVOLUTION}(?:-(\d{{1,9}}))?", folder.name if folder else "")
    return int(found[1] or 1) if found else 0


def _holds_only_results(folder: Path) -> bool:
    return all(is_unchanged(path) or path.name in (RECORD, MANIFEST) for path in folder.iterdir())


class Applied(Struct):
    n_documents: int
    columns: list[str]
    notes: list[str]
    first: list[tuple[str, int, float]]  # an excerpt, its top topic (-1 if none) and the share
    translated_notes: dict[Language, list[str]] = {}  # release 0.1.0 stored none
    counts: list[tuple[str, float | None, float | None]] = []  # a code's share now, and earlier
    n_coded: int = 0  # the earlier texts that those rest on
    reading: Reading | None = None
    other_columns: list[str] = []
    names: list[str] = []  # of the topics, in its workbook


class Apply(Task):
    version: str
    folder: str
    source: str
    reading: Reading
    may_download: bool

    @activity("Inferring", "documents")
    def run(self) -> None:
        _allow_download(self.may_download)
        tallies, notes, of_codes = list[Tally](), list[str](), list[Any]()
        new = NewInput([self.source], self.reading.options(), tallies.append)
        path, output = Path(self.version, MODEL), Path(self.folder, MIXES)
        try:
            with notices.warnings_to(notes.append):  # they stay with the result
                model, (corpus, _, mixes, *_) = jobs.infer(
                    path,
                    new,
                    output,
                    None,
                    -1,
                    True,
                    (),
                    lambda part: of_codes.append(part.probabilities),
                )
        except DownloadError:
            if self.may_download:
                raise
            raise LadleError(NO_ENCODER) from None
        is_blank = model.is_blank(corpus, slice(len(mixes)))
        first = [
            (
                corpus.excerpts[row],
                -1 if is_blank[row] else int(mixes[row].argmax()),
                float(mixes[row].max()),
            )
            for row in np.flatnonzero(corpus.is_answered[: len(mixes)])[:_N_PREVIEWED]
            if corpus.excerpts
        ]
        findings, n_documents = tallies[0].findings, sum(tallies[0].rows)
        notes += [*findings.notes, *(say("{file}: {reason}", **each) for each in findings.skipped)]
        columns = list(dict.fromkeys(findings.text_columns))
        shown = {
            language: [verbatim(said).text(language, labels.spelling(language)) for said in notes]
            for language in get_args(Language)
        }
        applied = Applied(n_documents, columns, shown.pop("en"), first, shown)
        applied.reading, applied.other_columns = self.reading, leading_columns(corpus)
        applied.names = names(model)
        if model.coding and model.has_codes and sum(map(len, of_codes)):
            table = table_of(largest_first(of_probabilities(model, np.vstack(of_codes)))).frame()
            applied.counts = table[["code", "share", "earlier_share"]].to_numpy().tolist()
            applied.n_coded = len(model.coding.rows)
        records.write(Path(self.folder, RESULT), applied)
