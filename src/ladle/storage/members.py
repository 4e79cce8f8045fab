"""A model as records and arrays, and back. Nothing reaches a kernel before it is checked."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from ladle.corpus import Corpus
from ladle.corpus.corpus import word_index
from ladle.errors import LadleError
from ladle.ingest.text.cutting import Tokenizer
from ladle.ingest.text.steps import STEPS_VERSION, TextSteps, require_lemmas
from ladle.memory import pieces
from ladle.model import MAX_SEED, Documents, Model, Run, Settings
from ladle.priors import Alpha, Eta
from ladle.storage.migrations import Records
from ladle.storage.records import (
    DocumentsRecord,
    ModelRecord,
    RunRecord,
    SettingsRecord,
    StepsRecord,
)
from ladle.training.schedule import is_on_schedule

# From a member's name, the types that it may have, and its shape.
ArrayReader = Callable[[str, str, tuple[int, ...]], NDArray[Any]]

_SUMS = "<i4 <i8"


class NewerError(LadleError):
    """A model that is sound, but from a later release."""


def members_of(model: Model) -> dict[str, Any]:
    described = ModelRecord(
        topics=model.n_topics,
        names={str(topic): name for topic, name in sorted(model.names.items())},
        eta=model.eta.number,
        settings=_settings_record(model),
        run=_run_record(model.run),
        text_steps=None if model.steps is None else _steps_record(model.steps),
        summary=model.summary,  # type: ignore[arg-type]
        coherence=model.coherence,
        withholds_documents=model.withholds_documents,
    )
    members: dict[str, Any] = {
        "model.json": msgspec.to_builtins(described),
        "vocabulary.json": list(map(str, model.vocabulary)),
        **model.alpha.arrays(),
        **model.eta.arrays(),
        "word_sums.npy": model.word_sums,
    }
    if model.documents is None:
        return members
    corpus = model.documents.corpus
    excerpts = None if corpus.excerpts is None else list(corpus.excerpts)
    facts: Any = corpus.facts
    rows = DocumentsRecord(ids=corpus.ids.tolist(), excerpts=excerpts, facts=facts)
    return members | {
        "documents.json": msgspec.structs.asdict(rows),
        "metadata.arrow": corpus.metadata,
        "offsets.npy": corpus.offsets,
        "words.npy": corpus.words,
        "assignments.npy": model.documents.assignments,
        "document_sums.npy": model.documents.sums,
    }


def model_from(records: Records, array: ArrayReader, tokenizer: Tokenizer | None) -> Model:
    """Raises ValueError, or another of Python's own errors, for anything that is not sound."""
    described = msgspec.convert(records["model.json"], ModelRecord)
    vocabulary = word_index(msgspec.convert(records["vocabulary.json"], list[str]))
    n_topics, n_words, settings = described.topics, len(vocabulary), described.settings
    _require(n_words and settings.seed <= MAX_SEED, "the vocabulary or the seed")
    eta = array("eta.npy", "<f8", (n_words,)) if described.eta is None else described.eta
    model = Model(
        _settings(settings),
        _run(described.run),
        vocabulary,
        None if described.text_steps is None else _steps(described.text_steps, tokenizer),
        Alpha.checked(array("alpha.npy", "<f8", (n_topics,)), n_topics, settings.learn_alpha),
        Eta.checked(eta, n_words, settings.learn_eta),
        array("word_sums.npy", _SUMS, (n_words, n_topics)),
        None,
        names={int(topic): name for topic, name in described.names.items()},
        summary=None if described.summary is None else dict(described.summary),
        coherence=described.coherence,
        withholds_documents=described.withholds_documents,
    )
    _check(model)
    if "documents.json" in records:
        return replace(model, documents=_documents(records, array, model))
    _require(model.summary and model.coherence, "the summary")
    return model


def _require(holds: object, what: str) -> None:
    if not holds:
        raise ValueError(f"something is wrong with {what}")


def _check(model: Model) -> None:
    _require(is_on_schedule(model.run, model.settings), "the record of the run")
    _require(model.word_sums.min() >= 0 and 0 < model.word_sums.max() < 2**62, "the word counts")
    _require(all(0 <= topic < model.n_topics for topic in model.names), "the topics' names")
    for start in model.run.start_words:
        largest = max((max(words, default=0) for words in start), default=0)
        _require(len(start) == model.n_topics and largest < len(model.vocabulary), "the starts")
    counted = {"documents", "empty", "tokens", "vocabulary", "duplicates"}
    _require(model.summary is None or counted <= model.summary.keys(), "the summary")
    if model.coherence is not None:
        lengths = {name: len(values) for name, values in model.coherence.items()}
        _require(
            lengths == dict.fromkeys(("npmi", "umass", "c_v"), model.n_topics), "the coherence"
        )


def _documents(records: Records, array: ArrayReader, model: Model) -> Documents:
    rows = msgspec.convert(records["documents.json"], DocumentsRecord)
    _require(len(set(map(type, rows.ids))) == 1, "the ids")
    offsets = array("offsets.npy", "<i8", (len(rows.ids) + 1,))
    corpus = Corpus(
        array("words.npy", "<i4", (int(offsets[-1]),)),
        offsets,
        model.vocabulary,
        rows.ids,
        records["metadata.arrow"],
        excerpts=rows.excerpts,
        steps=model.steps,
        facts=rows.facts,
    )
    assignments = array("assignments.npy", "<u2", corpus.words.shape)
    _require(
        all(piece.max() < model.n_topics for _, piece in pieces(assignments)), "the assignments"
    )
    sums = array("document_sums.npy", _SUMS, (len(corpus), model.n_topics))
    lengths = np.diff(offsets) * model.n_states
    _require(
        all(p.min() >= 0 and (p.sum(axis=1) == lengths[part]).all() for part, p in pieces(sums)),
        "the document counts",
    )
    _require(
        (model.word_sums.sum(axis=1) == corpus.frequencies() * model.n_states).all(),
        "the word counts",
    )
    return Documents(corpus, assignments, sums)


# Field by field in both directions, so that renaming one in the code leaves the format alone.


def _settings_record(model: Model) -> SettingsRecord:
    settings = model.settings
    assert settings.sampler != "auto" and settings.partitions != "auto"
    return SettingsRecord(
        learn_alpha=model.alpha.is_learned,
        learn_eta=model.eta.is_learned,
        max_iter=settings.max_iter,
        n_averaged=settings.n_averaged,
        tol=settings.tol,
        seed=settings.seed,
        sampler=settings.sampler,
        partitions=settings.partitions,
        n_starts=settings.n_starts,
        named_columns=settings.named_columns,
    )


def _settings(record: SettingsRecord) -> Settings:
    return Settings(
        max_iter=record.max_iter,
        n_averaged=record.n_averaged,
        tol=record.tol,
        seed=record.seed,
        sampler=record.sampler,
        partitions=record.partitions,
        n_starts=record.n_starts,
        named_columns=record.named_columns,
    )


def _run_record(run: Run) -> RunRecord:
    return RunRecord(
        sweep=run.sweep,
        start=run.start,
        end=run.end,
        may_stop_early=run.may_stop_early,
        averaging_from=run.averaging_from,
        spacing=run.spacing,
        n_summed=run.n_summed,
        converged=run.converged,
        trace=run.trace,
        starts_due=run.starts_due,
        start_words=run.start_words,
    )


def _run(record: RunRecord) -> Run:
    return Run(
        sweep=record.sweep,
        start=record.start,
        end=record.end,
        may_stop_early=record.may_stop_early,
        averaging_from=record.averaging_from,
        spacing=record.spacing,
        n_summed=record.n_summed,
        converged=record.converged,
        trace=record.trace,
        starts_due=record.starts_due,
        start_words=record.start_words,
    )


def _steps_record(steps: TextSteps) -> StepsRecord:
    return StepsRecord(
        version=steps.version,
        language=steps.language,
        stop_words=sorted(map(str, steps.stop_words)),
        min_length=steps.min_length,
        lemmatize=bool(steps.lemmatize),
        terms=steps.terms,
        pairs=tuple((str(first), str(second)) for first, second in steps.pairs),
        too_common=sorted(map(str, steps.too_common)),
        own_tokenizer=steps.own_tokenizer,
    )


def _steps(record: StepsRecord, tokenizer: Tokenizer | None) -> TextSteps:
    if record.version > STEPS_VERSION:
        raise NewerError("it cuts text by the rules of a newer Ladle")
    if record.lemmatize:
        require_lemmas(record.language)
    return TextSteps(
        version=record.version,
        language=record.language,
        stop_words=frozenset(record.stop_words),
        min_length=record.min_length,
        lemmatize=record.lemmatize,
        terms=record.terms,
        pairs=record.pairs,
        too_common=frozenset(record.too_common),
        own_tokenizer=record.own_tokenizer,
        tokenizer=tokenizer,
    )
