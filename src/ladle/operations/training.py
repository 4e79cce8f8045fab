"""Fits, resumes and refines models. Each checks its arguments before any long work."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ladle.corpus.coding import NO, UNJUDGED
from ladle.corpus.copies import are_new
from ladle.corpus.corpus import Corpus
from ladle.counting.carrying import carried
from ladle.counting.randomness import with_claim
from ladle.errors import LadleError, LadleWarning, warn
from ladle.evaluate import matching
from ladle.evaluate.topics import names
from ladle.locales import option, say
from ladle.model import schedule
from ladle.model.coarser import as_read
from ladle.model.fitted import Model
from ladle.operations.files import model_of
from ladle.options.fitting import MAX_TOPICS, FitOptions
from ladle.outline.labelling import outlined
from ladle.runtime.progress import note
from ladle.storage import mallet
from ladle.storage.checkpoints import Checkpoint
from ladle.text.several_languages import split_by_language
from ladle.training.edits import checked_edits
from ladle.training.freezing import check_freezing, with_frozen
from ladle.training.loop import Training
from ladle.training.refining import refined
from ladle.training.resuming import check_changes, continued, with_changes
from ladle.training.side_input import SideInput, added_codes, new_features
from ladle.training.starting import Recipe, StartingPoint, check_earlier, from_earlier
from ladle.training.topic_count import AUTO, enough_topics


@dataclass
class Trainer:
    """Where to sample and to save. Whatever stops a run, `model` is the last state that it kept."""

    n_jobs: int | None = -1
    client: Any = None
    checkpoint: Checkpoint | None = None
    model: Model | None = None
    rough_fit: type[LadleWarning] = LadleWarning  # the kind of warning for one

    def run(self, start: StartingPoint) -> Model:
        training = Training(start, self.n_jobs, self.client, outlined)
        try:
            model = training.run(self.checkpoint.save if self.checkpoint else None)
        finally:
            self.model = training.model and as_read(training.model)
        if warning := schedule.climbing_warning(model.run, len(start.corpus.words)):
            warn(warning, self.rough_fit)
        assert self.model
        return self.model


class Fit:
    """The arguments of a fit, checked as far as they can be before the corpus is read.

    `start` and `vectors` can each be a model or its path. `n_topics` can be "auto".
    """

    def __init__(
        self,
        n_topics: Any,
        options: FitOptions,
        keywords: Any = None,
        start: Any = None,
        encoder: Any = None,
        vectors: Any = None,
        labels: Any = None,
        covariates: Any = None,
        at_random: bool = False,
    ) -> None:
        if at_random and labels is None:
            raise LadleError(
                "{option[at_random]} is said of coded rows. Give {option[labels]} too."
            )
        self._start, self._at_random = start, at_random
        self._earlier = None if start is None else model_of(start, option("start"))
        self._is_auto = isinstance(n_topics, str) and n_topics == AUTO
        if self._is_auto and self._earlier:
            self._is_auto, n_topics = False, self._earlier.n_topics
        if self._is_auto and np.ndim(options.doc_topic_prior):
            raise LadleError(
                "With an alpha for each topic, give their number, as in {option[n_components=20]}."
            )
        self.recipe = Recipe(MAX_TOPICS if self._is_auto else n_topics, options, keywords)
        if self._earlier is not None:
            check_earlier(self._earlier, self.recipe, labels is not None)
        is_model_file = isinstance(vectors, str | PathLike) and Path(vectors).suffix == ".ladle"
        is_model = is_model_file or isinstance(vectors, Model)
        table = model_of(vectors, option("vectors")) if is_model else vectors
        self._side = SideInput(encoder, table, labels, covariates, path=vectors)
        self._related = [self._earlier, table if is_model else None]

    def n_topics_for(self, corpus: Corpus) -> int:
        if not self._is_auto:
            return len(self.recipe.alpha)
        codes = self._side.codes_of(corpus)
        n_steered = max(map(len, self.recipe.codebooks), default=0)
        return enough_topics(corpus, n_steered + (len(codes.names) if codes else 0))

    def run(
        self,
        corpus: Corpus,
        trainer: Trainer,
        named_columns: bool = False,
        replaced: Model | None = None,
    ) -> Model:
        """Fit the corpus. People's work on related models, and on the `replaced` one, is kept."""
        self._side.folder = trainer.checkpoint.path.parent if trainer.checkpoint else None
        coding = self._side.coding(corpus)
        if coding and self._at_random:
            coding = with_claim(coding, corpus, corpus.is_answered, np.empty(0, np.int64))
        for model in replaced, *self._related:
            if (
                model
                and model.coding
                and model.coding.is_edited
                and (kept := carried(model, corpus))
            ):
                coding = kept.updated(coding) if coding else kept
        recipe = self.recipe.with_topics(self.n_topics_for(corpus))
        fresh = recipe.start(corpus, named_columns, self._side)
        history = fresh.history.amended(chose_topics=self._is_auto)
        fresh = replace(fresh, coding=coding, history=history)
        if corpus.steps and corpus.steps.languages and not fresh.languages:
            warn(split_by_language(corpus.steps.languages))
        if self._earlier is None:
            return trainer.run(fresh)
        model = trainer.run(from_earlier(fresh, self._earlier, self._start, trainer.n_jobs))
        if changed := matching.changed_topics(self._earlier, model):
            warn(changed)
        else:
            note(say("No topic changed much: each kept 7 or more of its 10 top words."))
        return model


class Addition(NamedTuple):
    """Documents to add to a model, with what their prior needs. See `LDA.resume`."""

    documents: Any = None
    freeze: bool = False
    encoder: Any = None
    vectors: Any = None
    labels: Any = None
    covariates: Any = None

    def check(self, model: Model, has_documents: bool) -> None:
        model.require_documents()
        check_freezing(self.freeze, has_documents, model)
        if not has_documents and any(
            given is not None for given in (self.vectors, self.labels, self.covariates)
        ):
            raise LadleError(
                "{option[vectors]}, {option[labels]} and {option[covariates]} are for added "
                "documents. Give {option[add]} too."
            )


def resume(
    model: Model, trainer: Trainer, n_sweeps: int | None, add: Addition, changes: Mapping[str, Any]
) -> Model:
    """Finish a run, or begin another. `changes` has the parameters that differ from the fit's."""
    as_given, model = model, model.finest
    add.check(model, add.documents is not None)
    old, added, features = model.require_documents().corpus, None, None
    if add.documents is not None:
        added = model.aligner(grow=True).added_to(old, add.documents)
        if not are_new(old, added, [stage.documents for stage in model.history.stages]):
            return (
                as_given if add.freeze else resume(as_given, trainer, n_sweeps, Addition(), changes)
            )
    is_new_run = n_sweeps is not None or added is not None
    taken = check_changes(changes, is_new_run and not add.freeze)
    if model.run.finished and not is_new_run:
        return as_given
    recipe = Recipe(model.n_topics, FitOptions(**{name: changes[name] for name in taken}))
    if added is not None:
        codes = added_codes(model.sources, added, add.labels)
        table = codes.table(model.sources.codes) if codes else None
        features = new_features(model.sources, added, add.encoder, add.vectors, add.covariates)
        features = features if table is None else features._replace(codes=table)
        if codes and model.coding:
            new = codes.coding(len(old) + np.arange(len(added)))
            model = model.with_coding(
                model.coding.updated(new, UNJUDGED if codes.are_ticks else NO)
            )
    start = with_changes(continued(model, n_sweeps, added, trainer.n_jobs, features), recipe, taken)
    if add.freeze:
        result = trainer.model = as_read(with_frozen(model, start, trainer.n_jobs))
        if trainer.checkpoint:
            trainer.checkpoint.save(result)
    else:
        result = trainer.run(start)
    if added is not None and (warning := matching.changed_by_adding(model, result.finest)):
        warn(warning)
    return result


def refine(
    model: Model,
    trainer: Trainer,
    merge: Any = None,
    split: Any = None,
    drop_words: Any = None,
    synonyms: Any = None,
    n_iter: int | None = None,
) -> Model:
    if model.finer and (merge or split):
        raise LadleError(
            "This model is read as themes, which are not merged or split. Choose another level, "
            "move topics between themes, or refine the model of the topics."
        )
    model = model.finest
    edits = checked_edits(model, names(model), merge, split, drop_words, synonyms)
    return trainer.run(refined(model, edits, n_iter, trainer.n_jobs))


def import_mallet(path: str | PathLike[str], seed: int, encoding: str | None) -> Model:
    return Trainer().run(mallet.read_state(Path(path).expanduser(), seed, encoding))
