"""A model's parts to records and back, field by field: renaming one leaves the format alone."""

from typing import Any, cast

from ladle.errors import LadleError
from ladle.history import History, Refinement, Stage
from ladle.ingest.text.cutting import LONGEST_WORD, STEPS_VERSION, Tokenizer
from ladle.ingest.text.lemmas import require_lemmas
from ladle.ingest.text.negations import NEGATIONS
from ladle.ingest.text.sequences import phrase_of
from ladle.ingest.text.steps import TextSteps
from ladle.keywords import Keywords
from ladle.model import Model, Run, Settings
from ladle.storage.records import (
    HistoryRecord,
    KeywordsRecord,
    RefinementRecord,
    RunRecord,
    SettingsRecord,
    StageRecord,
    StepsRecord,
)


class NewerError(LadleError):
    """A model that is sound, but from a later release."""


def settings_record(model: Model) -> SettingsRecord:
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
        chooses_partitions=settings.chooses_partitions,
        named_columns=settings.named_columns,
        steadies_small_corpora=settings.steadies_small_corpora,
    )


def settings(record: SettingsRecord) -> Settings:
    return Settings(
        max_iter=record.max_iter,
        n_averaged=record.n_averaged,
        tol=record.tol,
        seed=record.seed,
        sampler=record.sampler,
        partitions=record.partitions,
        n_starts=record.n_starts,
        chooses_partitions=record.chooses_partitions,
        named_columns=record.named_columns,
        steadies_small_corpora=record.steadies_small_corpora,
    )


def run_record(run: Run) -> RunRecord:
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
        refit_words=run.refit_words,
    )


def run(record: RunRecord) -> Run:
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
        refit_words=record.refit_words,
    )


def steps_record(steps: TextSteps) -> StepsRecord:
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
        sequences=steps.sequences,
        wanted=sorted(steps.wanted),
        replacements=steps.replacements,
        is_segmented=steps.is_segmented,
        is_turkish=steps.is_turkish,
        negations=steps.negations,
        is_japanese=steps.is_japanese,
        dictionary=steps.dictionary,
        repeated=steps.repeated,
        tags=sorted(steps.tags),
    )


def steps(record: StepsRecord, tokenizer: Tokenizer | None) -> TextSteps:
    if record.version > STEPS_VERSION:
        raise NewerError("it cuts text by the rules of a newer Ladle")
    if any(len(phrase_of(words)) > LONGEST_WORD for words in record.sequences):
        raise ValueError("a phrase is too long")
    if record.negations not in (None, *NEGATIONS):
        raise ValueError("its negations are of an unknown language")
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
        sequences=record.sequences,
        wanted=frozenset(record.wanted),
        replacements=record.replacements,
        is_segmented=record.is_segmented,
        is_turkish=record.is_turkish,
        negations=record.negations,
        is_japanese=record.is_japanese,
        dictionary=record.dictionary,
        repeated=record.repeated,
        tags=frozenset(record.tags),
    )


def keywords_record(keywords: Keywords) -> KeywordsRecord:
    by_topic = {str(topic): words for topic, words in keywords.by_topic.items()}
    return KeywordsRecord(by_topic=by_topic, weight=keywords.weight)


def keywords(record: KeywordsRecord) -> Keywords:
    by_topic = {int(topic): tuple(dict.fromkeys(ids)) for topic, ids in record.by_topic.items()}
    return Keywords(by_topic, record.weight)


def history_record(history: History) -> HistoryRecord:
    refinements = tuple(
        RefinementRecord(
            labels={str(topic): label for topic, label in done.labels.items()},
            merged=done.merged,
            split=done.split,
            moved=done.moved,
            dropped_words=done.dropped_words,
            synonyms=done.synonyms,
        )
        for done in history.refinements
    )
    stages = tuple(
        StageRecord(
            kind=stage.kind,
            first_sweep=stage.first_sweep,
            documents=stage.documents,
            tokens=stage.tokens,
            vocabulary=stage.vocabulary,
            parameters=cast(Any, stage.parameters),
            source=cast(Any, stage.source),
            options=cast(Any, stage.options),
            files=stage.files,
            follows_interruption=stage.follows_interruption,
            version=stage.version,
        )
        for stage in history.stages
    )
    return HistoryRecord(
        stages=stages,
        refinements=refinements,
        columns=history.columns,
        began_from_model=history.began_from_model,
    )


def history(record: HistoryRecord) -> History:
    refinements = tuple(
        Refinement(
            labels={int(topic): label for topic, label in done.labels.items()},
            merged=done.merged,
            split=done.split,
            moved=done.moved,
            dropped_words=done.dropped_words,
            synonyms=done.synonyms,
        )
        for done in record.refinements
    )
    stages = tuple(
        Stage(
            kind=stage.kind,
            first_sweep=stage.first_sweep,
            documents=stage.documents,
            tokens=stage.tokens,
            vocabulary=stage.vocabulary,
            parameters=dict(stage.parameters),
            source=None if stage.source is None else dict(stage.source),
            options=dict(stage.options),
            files=stage.files,
            follows_interruption=stage.follows_interruption,
            version=stage.version,
        )
        for stage in record.stages
    )
    return History(stages, refinements, record.columns, record.began_from_model)
