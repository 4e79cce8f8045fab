"""LDA as a scikit-learn transformer. It ties the parts together and computes nothing itself."""

import hashlib
import os
import warnings
from collections.abc import Callable, Iterable, Mapping, Set
from copy import deepcopy
from dataclasses import replace
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeVar, cast

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.exceptions import ConvergenceWarning, NotFittedError
from sklearn.utils import check_random_state

from ladle.core.options import DEFAULTS, OPTIONS, FitOptions
from ladle.core.tallies import Floats
from ladle.corpus import Corpus
from ladle.corpus.alignment import Aligned, as_corpus, has_names, names_its_columns, unknown_warning
from ladle.errors import LadleError, LadleWarning, whole_number
from ladle.model import Model, schedule
from ladle.model.history import Refinement
from ladle.runtime.memory import pieces
from ladle.runtime.progress import Watcher, note, shown
from ladle.storage import model_file
from ladle.text.cutting import Tokenizer

# Methods import the other parts as they need them, so that a program that only loads a model and
# transforms texts starts quickly.
if TYPE_CHECKING:
    from ladle.evaluate.agreement import Agreement
    from ladle.evaluate.intrusion import QuizScores
    from ladle.evaluate.verdict import Verdict
    from ladle.report.exports import Exported
    from ladle.storage.checkpoints import Checkpoint
    from ladle.training.side_input import SideInput
    from ladle.training.starting import StartingPoint

Method = TypeVar("Method", bound=Callable[..., Any])


class UnfittedError(NotFittedError, LadleError):  # type: ignore[misc]
    pass


class RoughFitWarning(ConvergenceWarning):  # type: ignore[misc]
    """The log joint was still climbing steeply when the run ended."""


def _with_progress(method: Method) -> Method:
    """With verbose=True, whatever takes long in it is shown."""

    @wraps(method)
    def showing(self: "LDA", /, *args: Any, **kwargs: Any) -> Any:
        with shown(self.verbose):
            return method(self, *args, **kwargs)

    return cast(Method, showing)


class LDA(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Latent Dirichlet allocation, fitted by collapsed Gibbs sampling.

    `X` is a `Corpus`, strings, lists of words or a count matrix, in every method.

    Parameters
    ----------
    n_components
        The number of topics.
    doc_topic_prior, topic_word_prior
        Alpha and eta. A number or a vector stays fixed; None is learned. That learns one eta for
        all words, and "per_word" one for each.
    max_iter, tol
        The most sweeps, and the change in log joint per token and sweep below which burn-in ends.
        `tol=0` runs all of them.
    n_averaged
        How many states the estimates average. 1 is the last state alone.
    keywords, keyword_weight
        A mapping from a name to words, or a file. These are the first topics, and the rest are
        free. Each keyword gets `keyword_weight` times its count in the corpus as a prior.
    encoder
        Gives each document a prior from the meaning of its text, which helps most with short
        texts. "auto" is a small multilingual model, downloaded once. Or give the name or folder
        of a sentence-transformers model, or a function from a list of texts to their vectors.
    n_starts
        Short chains that are crossed to find a good start, so that topics recur under other
        seeds. 0 starts at random. Their sweeps are outside `max_iter`, `n_iter_` and the trace.
    sampler
        "dense" suits few topics and "sparse" many. Both draw from the same distribution.
    partitions
        How many threads or workers can sample at once. Part of the result, like the seed.
    n_jobs, client
        Threads, or a Dask client. Neither changes the result.
    checkpoint
        A path that the run is saved to as it goes, on Ctrl-C, and at its end.
    verbose
        True prints progress. A function is given it instead: `stage`, `done` and `total`.
    """

    def __init__(
        self,
        n_components: int = 10,
        *,
        doc_topic_prior: ArrayLike | None = None,
        topic_word_prior: ArrayLike | str | None = None,
        max_iter: int = DEFAULTS.max_iter,
        n_averaged: int = DEFAULTS.n_averaged,
        tol: float = DEFAULTS.tol,
        keywords: Mapping[str, Iterable[str]] | str | os.PathLike[str] | None = None,
        keyword_weight: float = 1.0,
        encoder: str | os.PathLike[str] | Callable[[list[str]], ArrayLike] | None = None,
        n_starts: int | str = "auto",
        sampler: str = "auto",
        partitions: int | str = "auto",
        n_jobs: int | None = -1,
        client: Any = None,
        random_state: int | np.random.RandomState | np.random.Generator | None = None,
        checkpoint: "str | os.PathLike[str] | Checkpoint | None" = None,
        verbose: bool | Watcher = False,
    ) -> None:
        self.n_components = n_components
        self.doc_topic_prior = doc_topic_prior
        self.topic_word_prior = topic_word_prior
        self.max_iter = max_iter
        self.n_averaged = n_averaged
        self.tol = tol
        self.keywords = keywords
        self.keyword_weight = keyword_weight
        self.encoder = encoder
        self.n_starts = n_starts
        self.sampler = sampler
        self.partitions = partitions
        self.n_jobs = n_jobs
        self.client = client
        self.random_state = random_state
        self.checkpoint = checkpoint
        self.verbose = verbose

    @_with_progress
    def fit(
        self,
        X: Any,
        y: Any = None,
        *,
        start: "Fitted | None" = None,
        vectors: Any = None,
        labels: Any = None,
        covariates: Any = None,
    ) -> Self:
        """Find the topics of `X`. After Ctrl-C, the work is kept and `resume()` finishes it.

        Parameters
        ----------
        start
            A fitted model, or its path, whose topics this fit begins with. They keep their
            numbers and names, and a warning lists those that changed much.
        vectors
            Your own, in place of the encoder's: an array or an .npy file with a row for each
            document. A model of the same texts, or its path, gives those that it stores.
        labels
            A metadata column, or a value for each document, with none, one or several codes.
            Their topics come first, sorted, under their names. The other topics are free.
        covariates
            A list of metadata columns, or a table. Each document's prior then depends on them,
            by Dirichlet-multinomial regression.
        """
        from ladle.evaluate import matching
        from ladle.storage.checkpoints import Checkpoint
        from ladle.training.starting import Recipe, check_earlier, from_earlier

        recipe = Recipe(self.n_components, self._options(), self.keywords)
        checkpoint = Checkpoint.checked(self.checkpoint)
        earlier = None if start is None else _model_of(start, "start")
        if earlier is not None:
            check_earlier(earlier, recipe, labels is not None)
        side = side_input(self.encoder, vectors, labels, covariates)
        fresh = recipe.start(as_corpus(X, self.n_jobs), names_its_columns(X), side)
        if earlier is None:
            return self._train(fresh, checkpoint)
        self._train(from_earlier(fresh, earlier, start, self.n_jobs), checkpoint)
        if changed := matching.changed_topics(earlier, self.model_):
            warnings.warn(changed, LadleWarning, stacklevel=3)
        return self

    def fit_transform(
        self,
        X: Any,
        y: Any = None,
        *,
        start: "Fitted | None" = None,
        vectors: Any = None,
        labels: Any = None,
        covariates: Any = None,
    ) -> Floats:
        """The same as `fit(X).transform(X)`. The chain's own mixes are in `doc_topic_`."""
        # An iterator can be read only once.
        data = X if names_its_columns(X) else as_corpus(X, self.n_jobs)
        self.fit(data, start=start, vectors=vectors, labels=labels, covariates=covariates)
        model, alpha = self.model_, None
        if model.prior and model.documents and (features := model.documents.features):
            alpha = model.prior.alpha(features._replace(codes=np.zeros_like(features.codes)))
        # Not through `transform`, whose pandas output would lose the index of X.
        return model.cached(Model.inference).mixes(self._known(data), self.n_jobs, alpha)

    @_with_progress
    def resume(
        self,
        n_iter: int | None = None,
        add: Any = None,
        *,
        freeze: bool = False,
        vectors: Any = None,
        labels: Any = None,
        covariates: Any = None,
    ) -> Self:
        """Finish an interrupted run; or run `n_iter` more sweeps, with the documents in `add`.

        Such a new run uses any priors and other parameters that were changed since the fit.
        `vectors`, `labels` and `covariates` are those of the added documents. They are needed
        only if the encoder and the documents' metadata can't give them.

        Documents that the model has already are never added again.

        With `freeze`, only the added documents are sampled. The earlier ones keep their topics and
        mixes, and the priors stay as they are.
        """
        from ladle.corpus.copies import are_new
        from ladle.evaluate import matching
        from ladle.storage.checkpoints import Checkpoint
        from ladle.training.freezing import check_freezing, with_frozen
        from ladle.training.resuming import check_changes, continued, with_changes
        from ladle.training.side_input import added_features
        from ladle.training.starting import Recipe

        if add is None and any(given is not None for given in (vectors, labels, covariates)):
            raise LadleError(
                "vectors, labels and covariates are for added documents. Give add too."
            )
        model, checkpoint = self.model_, Checkpoint.checked(self.checkpoint)
        old = model.require_documents("resuming").corpus
        check_freezing(freeze, add is not None, model)
        added = None if add is None else model.aligner(grow=True).added_to(old, add)
        batch_ends = [stage.documents for stage in model.history.stages]
        if added is not None and not are_new(old, added, batch_ends):
            return self if freeze else self.resume(n_iter)
        is_new_run, now = n_iter is not None or add is not None, self._fingerprints()
        changed = check_changes(
            [n for n in now if now[n] != self._fitted_with.get(n, now[n])],
            is_new_run and not freeze,
        )
        if model.run.finished and not is_new_run:
            return self
        recipe = Recipe(model.n_topics, self._options(changed))
        features = None
        if added is not None:
            features = added_features(
                model.sources, added, self.encoder, vectors, labels, covariates
            )
        start = with_changes(
            continued(model, n_iter, added, self.n_jobs, features), recipe, changed
        )
        if freeze:
            self._adopt(with_frozen(model, start, self.n_jobs), self._fitted_with)
            if checkpoint:
                checkpoint.save(self.model_)
        else:
            self._train(start, checkpoint, self._fitted_with | {n: now[n] for n in changed})
        if added is not None and (warning := matching.changed_by_adding(model, self.model_)):
            warnings.warn(warning, LadleWarning, stacklevel=3)
        return self

    def _fingerprints(self) -> dict[str, str]:
        """Hashes of the parameters that decide the result, so that `resume` can see changes."""
        params = self.get_params(deep=False)
        for name in "encoder", "n_jobs", "client", "checkpoint", "verbose":
            del params[name]
        return {name: _fingerprint(value) for name, value in params.items()}

    @_with_progress
    def refine(
        self,
        merge: Iterable[Iterable[int]] | None = None,
        split: Iterable[int] | None = None,
        drop_words: Iterable[str] | os.PathLike[str] | None = None,
        synonyms: Mapping[str, str] | str | os.PathLike[str] | None = None,
        *,
        n_iter: int | None = None,
        checkpoint: "str | os.PathLike[str] | Checkpoint | None" = None,
    ) -> Self:
        """A new model with these changes, after a short run from this one's last state.

        A merged topic keeps its lowest number, and the last topic moves into the gap. A split's
        second half comes last. `refinements_` says what moved where. Dropped words and synonyms
        apply to new text too. This model is unchanged, and so is its checkpoint.
        """
        from ladle.evaluate import topics
        from ladle.storage.checkpoints import Checkpoint
        from ladle.training.edits import checked_edits
        from ladle.training.loop import Training
        from ladle.training.refining import refined

        model = self.model_
        edits = checked_edits(model, topics.names(model), merge, split, drop_words, synonyms)
        saved = Checkpoint.checked(checkpoint)
        start = refined(model, edits, n_iter, self.n_jobs)
        if self.verbose is True:
            note(str(edits))
        result = Training(start, self.n_jobs, self.client).run(saved.save if saved else None)
        running = {"n_jobs": self.n_jobs, "client": self.client, "verbose": self.verbose}
        new: Self = self.from_model(result).set_params(encoder=self.encoder, **running)
        return new

    def _options(self, names: Iterable[str] = OPTIONS) -> FitOptions:
        """With the defaults for those that are not named."""
        given = {n: self._seed() if n == "random_state" else getattr(self, n) for n in names}
        return FitOptions(**given)

    def _seed(self) -> Any:
        if isinstance(self.random_state, np.random.Generator):
            return int(self.random_state.integers(2**31))
        if self.random_state is None or isinstance(self.random_state, np.random.RandomState):
            return int(check_random_state(self.random_state).randint(2**31 - 1))
        return self.random_state

    def _train(
        self,
        start: "StartingPoint",
        checkpoint: "Checkpoint | None",
        fitted_with: dict[str, str] | None = None,
    ) -> Self:
        from ladle.training.loop import Training

        training = Training(start, self.n_jobs, self.client)
        try:
            model = training.run(None if checkpoint is None else checkpoint.save)
        finally:
            if training.model is not None:
                self._adopt(training.model, fitted_with)
        if warning := schedule.climbing_warning(model.run, len(start.corpus.words)):
            warnings.warn(
                f"{warning} Raise max_iter, or call resume(500).", RoughFitWarning, stacklevel=4
            )
        return self

    def _adopt(self, model: Model, fitted_with: dict[str, str] | None = None) -> None:
        self._model, self._fitted_with = model, fitted_with or self._fingerprints()
        self.n_features_in_ = len(model.columns)
        if model.settings.named_columns:
            self.feature_names_in_ = model.columns.to_numpy(copy=True)
        elif hasattr(self, "feature_names_in_"):
            del self.feature_names_in_

    @classmethod
    def from_model(cls, model: Model) -> Self:
        """A fitted estimator, with the parameters that give this model."""
        lda = cls(model.n_topics, keywords=model.codebook() or None, **vars(model.options()))
        lda.encoder = model.sources.encoder.name if model.sources.encoder else None
        cls._adopt(lda, replace(model))  # a copy, so that no cached table is shared
        return lda

    @property
    def model_(self) -> Model:
        """The fit as plain data, for Ladle's own parts. Its fields may change between releases."""
        if not self.__sklearn_is_fitted__():
            raise UnfittedError("This LDA is not fitted yet. Call fit first.")
        return self._model

    def _results(self) -> Model:
        """The model, for whatever reads its topics. A run that was stopped gets a warning."""
        return _warned_if_unfinished(self.model_)

    def _aligned(self, X: Any) -> Aligned:
        return self._results().cached(Model.aligner).align(X)

    def _known(self, X: Any) -> Corpus:
        corpus, unknown = self._aligned(X)
        if warning := unknown_warning(len(corpus.words), int(unknown.sum())):
            warnings.warn(warning, stacklevel=3)
        return corpus

    @_with_progress
    def _mixes(self, corpus: Corpus, vectors: Any, covariates: Any) -> Floats:
        model, alpha = self._results(), None
        if model.prior or vectors is not None or covariates is not None:
            from ladle.training.side_input import new_features

            features = new_features(model.sources, corpus, self.encoder, vectors, covariates)
            alpha = model.prior.alpha(features) if model.prior else None
        return model.cached(Model.inference).mixes(corpus, self.n_jobs, alpha)

    def transform(self, X: Any, *, vectors: Any = None, covariates: Any = None) -> Floats:
        """Each document's topic mix, which depends only on the model and that document.

        A model with an encoder embeds the texts; one that was given `vectors` needs them here too.
        Covariates come from the metadata of `X`, unless they are given.
        """
        return self._mixes(self._known(X), vectors, covariates)

    def count_unknown(self, X: Any) -> NDArray[np.int64]:
        """How many of each document's words `transform` skips, because the model lacks them."""
        return self._aligned(X).unknown

    def score(self, X: Any, y: Any = None, *, covariates: Any = None) -> float:
        """Held-out log likelihood per token, by document completion. Higher is better.

        Vectors are not used, since they would reveal the half of each text that is scored.
        """
        from ladle.evaluate import perplexity
        from ladle.training.side_input import new_covariates

        model, corpus, alpha = self._results(), self._known(X), None
        features = new_covariates(model.sources, corpus, covariates)
        if model.prior is not None:
            alpha = model.prior.alpha(features)
        return perplexity.held_out_score(model, corpus, self.n_jobs, alpha)

    def perplexity(self, X: Any, *, covariates: Any = None) -> float:
        """exp(-score). Lower is better."""
        return float(np.exp(-self.score(X, covariates=covariates)))

    def topics(self, n_words: int = 10, relevance: float = 1.0) -> pd.DataFrame:
        """Columns: topic, name, share, words. Lower `relevance` favours distinctive words."""
        from ladle.evaluate import topics

        return topics.topic_table(self._results(), n_words, relevance)

    def top_documents(self, topic: int, n: int = 10) -> pd.DataFrame:
        """Columns: id, share, tokens, excerpt, the metadata, and text. The index is the row."""
        from ladle.evaluate import topics

        return topics.top_documents(self._results(), topic, n)

    def similar(self, query: Any, n: int = 10, *, vectors: Any = None) -> pd.DataFrame:
        """The training documents most like `query`. Columns: id, similarity, excerpt.

        `query` is a document's id, or else a text; `[text]` is always a text. Similarity runs from
        0 to 1, and compares topic mixes, and vectors if the model has them. The index is the row.
        """
        from ladle.evaluate import similar
        from ladle.training.side_input import with_new_vectors

        model = self._results()
        if (row := similar.row_of(model.require_documents("similar").corpus, query)) is not None:
            return similar.like_row(model, row, n)
        corpus = self._known([query] if isinstance(query, str) else query)
        if len(corpus) != 1 or model.is_blank(corpus, slice(None))[0]:
            raise LadleError(
                f"{str(query)[:80]!r} is neither a document's id, "
                "nor one text with a word that the model knows."
            )
        features = with_new_vectors(
            model.sources.unknown(1), model.sources, corpus, self.encoder, vectors
        )
        alpha = model.prior.alpha(features) if model.prior else None
        mix = model.cached(Model.inference).mixes(corpus, 1, alpha)
        return similar.nearest(model, mix, features.vectors, n)

    def suggest(
        self, X: Any = None, *, vectors: Any = None, covariates: Any = None
    ) -> pd.DataFrame:
        """Each document's likeliest code or keyword topic. Columns: id, label, share.

        Without `X`, for the training documents. A blank document has no label.
        """
        from ladle.evaluate import coding

        model = self._results()
        among = coding.require_labels(model)
        if X is None:
            corpus = model.require_documents("suggesting codes").corpus
            return coding.suggestions(model, corpus, coding.of_own_documents(model, among))
        corpus = self._known(X)
        mixes = [(slice(None), self._mixes(corpus, vectors, covariates))]
        return coding.suggestions(model, corpus, coding.likeliest(model, corpus, mixes, among))

    @_with_progress
    def agreement(self, codes: Any) -> "Agreement":
        """How well the topics agree with `codes`, which is given as `labels` is.

        The result has a `table` of codes by topics, `accuracy`, Cohen's `kappa` and `nmi`, and
        prints as a description. `by_code` has each code's recall and precision. Codes go with the
        topics that have their names, or else are matched one to one. No document is scored by a
        fit or a matching that saw its code.
        """
        from ladle.corpus.codes import codes_of
        from ladle.evaluate.agreement import agreement

        model = self._results()
        given = codes_of(model.require_documents("agreement").corpus, codes, "codes")
        return agreement(model, given.names, given.table(given.names))

    def quiz(self, path: str | os.PathLike[str], *, language: str | None = None) -> None:
        """Write one offline page of word-intrusion and topic-intrusion tasks, without the key.

        It quotes one document for each topic, if the model has them.
        """
        from ladle.report import quiz

        quiz.write(self._results(), Path(path).expanduser(), language)

    def score_quiz(self, paths: Any) -> "QuizScores":
        """Score the answers that raters downloaded from this model's quiz, one file each.

        The result has `table`, with each topic's precision and its interval; `overall`, with a test
        against chance and the agreement between raters; and a `sentence` for the methods.
        """
        from ladle.report import quiz

        return quiz.score(self._results(), paths)

    def rename(self, names: Mapping[int, str] | str | os.PathLike[str]) -> Self:
        """Name topics, from a mapping such as {3: "Batteries"} or a file such as topics.csv."""
        from ladle.evaluate.naming import placed_names
        from ladle.storage.names import read_names, renamed

        if isinstance(names, str | os.PathLike):
            names = placed_names(self.model_, read_names(Path(names).expanduser()), str(names))
        self._model = renamed(self.model_, names)
        return self

    def diagnostics(self) -> pd.DataFrame:
        """A row of evidence for each topic.

        Columns: topic, name, share, npmi, umass, c_v, exclusivity, closest, similarity, support,
        reliability. `reliability` says from 0 to 1 how well the topic comes back under another
        seed: under 0.5 is low, and from 0.7 high. Ignore `c_v` where `npmi` is negative.
        """
        from ladle.evaluate import diagnostics

        return diagnostics.diagnostics(self._results())

    def verdict(self) -> "Verdict":
        """Whether the topics are sound, doubtful or noise (`grade`), and why (`reasons`)."""
        from ladle.evaluate.verdict import verdict

        return verdict(self.model_)

    @_with_progress
    def stability(self, n_seeds: int = 3) -> pd.DataFrame:
        """Fit again in full with other seeds. Columns: topic, name, recurs, overlap.

        `overlap` is the mean share of a topic's ten top words that are in its match's ten, and
        `recurs` is the share of the refits in which at least seven are.
        """
        from ladle.studies import refits

        model = self._results()
        return refits.stability(model, refits.refits(model, n_seeds, self.n_jobs, self.client))

    @_with_progress
    def prevalence(
        self,
        by: Any,
        *,
        within: Any = None,
        cluster: Any = "auto",
        period: str | None = None,
        periods: Any = None,
        dayfirst: bool | None = None,
        weights: Any = None,
    ) -> pd.DataFrame:
        """Mean share of each topic in each group, with a 95% interval and the documents counted.

        `by` names a metadata column or holds a value for each document, as do `within`, which
        gives a series for each of its groups, and `cluster`, as in `effects`. Dates are grouped by
        `period`: "day", "month", "quarter", "year", "decade" or "century"; or by `periods`, as in
        `evolve`. `weights` is a column of survey weights. As in `effects`, a blank document is
        left out, and `attrs["description"]` says how many were.
        """
        from ladle.evaluate import prevalence
        from ladle.evaluate.groups import groups_for, series_for

        model = self._results()
        groups = groups_for(model, by, period, dayfirst, periods)
        series = series_for(model, within, dayfirst)
        clusters = prevalence.clusters_of_groups(model, cluster, groups, series)
        row_weights = prevalence.weights_for(model, weights)
        return prevalence.prevalence(model, groups, series, clusters, row_weights)

    @_with_progress
    def words_by(
        self,
        by: Any,
        n_words: int = 10,
        *,
        cluster: Any = "auto",
        period: str | None = None,
        periods: Any = None,
        dayfirst: bool | None = None,
    ) -> pd.DataFrame:
        """The words that each group uses more than the others do, within each topic.

        Columns: topic, name, group, word, count, log_odds, q_value. The clearest come first, and
        only those with q below 0.05 are findings. The other arguments are as in `prevalence`.
        """
        from ladle.evaluate import wording
        from ladle.evaluate.clusters import clusters_for
        from ladle.evaluate.groups import groups_for

        model = self._results()
        groups = groups_for(model, by, period, dayfirst, periods)
        clusters = clusters_for(model, cluster, groups.column)
        return wording.words_by(model, groups, clusters, n_words)

    def add_metadata(self, table: Any, on: str = "id") -> Self:
        """Join the new columns of a table or a file to the documents' metadata.

        Its column `on` holds the documents' ids, or the values of the metadata column of that name.
        Passages get the row of their source. Warnings list whatever doesn't match.
        """
        from ladle.corpus.joining import joined

        documents = self.model_.require_documents("adding metadata")
        documents = replace(documents, corpus=joined(documents.corpus, table, str(on)))
        self._model = replace(self.model_, documents=documents)
        return self

    @_with_progress
    def effects(
        self,
        by: Any,
        *,
        controls: Any = (),
        cluster: Any = "auto",
        reference: Any = None,
        dayfirst: bool | None = None,
        n_seeds: int = 0,
        weights: Any = None,
        interaction: Any = None,
    ) -> pd.DataFrame:
        """Regress each topic's share on `by` and `controls`, which are metadata columns.

        Columns: topic, name, term, estimate, std_error, low, high, p_value, q_value, df.
        A category's levels stand against `reference`: by default 0, no or a control group, and
        else the largest. A number or a date gives a slope.
        Errors come from leaving out one `cluster` at a time. "auto" is the coarsest column of six
        or more values that is nested in `by`, such as authors; and else each source document.
        `attrs["description"]` says what was done and left out.

        `weights` is a column of survey weights. `interaction` is a second column on which the
        effect may depend; it adds terms such as "b × women".

        With `n_seeds`, the model is fitted again that many times, and `holds` is the share of
        those fits in which the matching topic has the same finding at q < 0.05.
        """
        from ladle.evaluate.effects import Question, effects
        from ladle.studies import refits

        model = self._results()
        question = Question(by, controls, cluster, reference, dayfirst, weights, interaction)
        table = effects(model, question)
        if whole_number(n_seeds, "n_seeds", 0, refits.MAX_SEEDS):
            others = refits.refits(model, n_seeds, self.n_jobs, self.client)
            table = refits.with_holds(table, model, question, others)
        for caution in table.attrs["cautions"]:
            warnings.warn(caution, LadleWarning, stacklevel=3)
        return table

    @_with_progress
    def save(self, path: str | os.PathLike[str], *, documents: bool = True) -> None:
        """Write the model. With `documents=False` it holds no document, and can't be resumed."""
        from ladle.evaluate import diagnostics

        model = self.model_
        model_file.save(model if documents else diagnostics.without_documents(model), path)

    @_with_progress
    def report(
        self,
        path: str | os.PathLike[str],
        *,
        documents: bool = True,
        by: Any = None,
        controls: Any = None,
        cluster: Any = "auto",
        language: str | None = None,
        show: str | Iterable[str] = (),
    ) -> None:
        """Write one HTML file that works offline. It quotes the documents unless told not to.

        `by`, `controls` and `cluster` are those of `effects`. Left out, the page chooses them.
        `language` is "en", "zh" or "zh-Hant", and by default that of the corpus.

        The page shows a title, a date and the columns that it compares by. `show` names more
        columns of the metadata, or "id" for ids that look like people's names or addresses.
        """
        from ladle import report
        from ladle.evaluate.effects import Question

        question = Question(by, controls, cluster)
        report.write(self._results(), path, documents, question, self.n_jobs, language, show)

    @_with_progress
    def export(
        self,
        path: str | os.PathLike[str],
        to: str | None = None,
        *,
        language: str | None = None,
        show: str | Iterable[str] = (),
    ) -> "Exported":
        """Write a workbook ("xlsx"), a Word file ("docx"), full tables ("csv") or a "mallet" state.

        Left out, `to` follows the name's ending, and is "csv" for a folder. `language` is as in
        `report`, and so is `show`, for a Word file.
        Returns the `files`, and the `commands` that make MALLET go on from them.
        """
        from ladle.report import exports

        return exports.export(self._results(), Path(path).expanduser(), to, language, show)

    @_with_progress
    def export_mixes(
        self, X: Any, path: str | os.PathLike[str], *, vectors: Any = None, covariates: Any = None
    ) -> None:
        """Write new documents' mixes as `ladle infer` does: .csv, .tsv, .xlsx or .parquet."""
        from ladle.report import exports
        from ladle.storage import tables

        tables.format_of(file := Path(path).expanduser())
        corpus = self._known(X)
        mixes = self._mixes(corpus, vectors, covariates)
        parts = pieces(mixes) if len(mixes) else [(slice(0, 0), mixes)]  # then only the header
        exports.write_mixes(self.model_, file, (tables.Mixed(corpus, *part) for part in parts))

    @property
    def topic_word_(self) -> Floats:
        """Topics by words: each word's probability in each topic. Rows add up to 1."""
        return self._results().cached(Model.topic_word)

    @property
    def components_(self) -> Floats:
        """Topics by words: mean counts plus the prior, as in scikit-learn's LDA."""
        return self._results().cached(Model.components)

    @property
    def doc_topic_(self) -> Floats:
        """Documents by topics: the mix of each training document. Rows add up to 1."""
        self.model_.require_documents("doc_topic_")
        return self._results().cached(Model.mixes)

    @property
    def assignments_(self) -> NDArray[np.int32]:
        """The topic of each token in the last state, in the order of `corpus_.words`."""
        return self._results().cached(_assignments)

    @property
    def corpus_(self) -> Corpus:
        """A copy of the documents that the model was trained on."""
        return self.model_.require_documents("corpus_").corpus.detached()

    @property
    def vocabulary_(self) -> "pd.Index[Any]":
        """The words, in the order of the columns of `topic_word_`."""
        return self.model_.vocabulary

    @property
    def doc_topic_prior_(self) -> Floats:
        """Alpha at the end of the fit, for each topic. Documents' own priors are scaled from it."""
        return self.model_.alpha.values.copy()

    @property
    def topic_word_prior_(self) -> float | Floats:
        """Eta as it was at the end of the fit: a number, or a value for each word."""
        return self.model_.eta.plain()

    @property
    def prior_coefficients_(self) -> pd.DataFrame:
        """Terms by topics: what each covariate adds to the logarithm of a document's alpha.

        A level or a time is set against the average document, and a number is per unit.
        """
        from ladle.evaluate.topics import coefficient_table

        return coefficient_table(self.model_)

    @property
    def keywords_(self) -> dict[int, list[str]]:
        """Each steered topic's keywords, as the vocabulary spells them."""
        return self.model_.keyword_lists()

    @property
    def refinements_(self) -> list[Refinement]:
        """In order, each with `merged`, `split`, `moved`, `dropped_words` and `synonyms`."""
        return deepcopy(list(self.model_.history.refinements))

    @property
    def n_iter_(self) -> int:
        """The number of sweeps so far, without those of the search."""
        return self.model_.run.sweep

    @property
    def converged_(self) -> bool:
        """Whether burn-in ended by the stopping rule, and not by `max_iter`."""
        return self.model_.run.converged

    @property
    def trace_(self) -> "pd.Series[float]":
        """The log joint, indexed by sweep: at the start, every tenth sweep, and at the end."""
        return pd.Series(dict(self.model_.run.trace), name="log_joint").rename_axis("sweep")

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        """The names of the columns that `transform` gives: topic_0, topic_1 and so on."""
        model = self.model_
        # ColumnTransformer names the one column that holds the texts.
        is_text = not model.settings.named_columns and has_names(model.columns)
        if input_features is not None and not (is_text and len(input_features) == 1):
            if model.settings.named_columns and list(input_features) != list(model.columns):
                raise LadleError("input_features is not equal to feature_names_in_.")
            if len(input_features) != self.n_features_in_:
                raise LadleError(
                    f"input_features should have length equal to the {self.n_features_in_} words."
                )
        return np.array([f"topic_{topic}" for topic in range(model.n_topics)], dtype=object)

    def __sklearn_is_fitted__(self) -> bool:
        return "_model" in vars(self)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.positive_only = True
        return tags

    def __sklearn_clone__(self) -> Self:
        # A Dask client can't be copied, so clones share it.
        bare = type(self).__new__(type(self))
        bare.__dict__ = vars(self) | {"client": None}
        clone: Self = BaseEstimator.__sklearn_clone__(bare)
        clone.client = self.client
        return clone

    def __getstate__(self) -> dict[str, Any]:
        from ladle.storage import pickles

        state = {**super().__getstate__(), "client": None}
        return state | {"_model": pickles.pack(self._model)} if "_model" in state else state

    def __setstate__(self, state: dict[str, Any]) -> None:
        # An older pickle lacks the parameters that came after it.
        from ladle.storage import pickles

        super().__setstate__(LDA().get_params() | state)
        if "_model" in state:
            self._adopt(pickles.unpack(state["_model"]), state.get("_fitted_with"))

    def _repr_mimebundle_(self, **options: Any) -> dict[str, str]:
        if not self.__sklearn_is_fitted__():
            return dict(super()._repr_mimebundle_(**options))
        return {"text/plain": repr(self), "text/html": self._repr_html_()}

    def _repr_html_(self) -> str:
        if not self.__sklearn_is_fitted__():
            return str(super()._repr_html_())
        formats: Any = {"share": "{:.1%}".format, "words": " ".join}
        with pd.option_context("display.max_colwidth", None):
            return str(self.topics().to_html(index=False, formatters=formats, justify="left"))


def _assignments(model: Model) -> NDArray[np.int32]:
    return model.require_documents("assignments_").assignments.astype(np.int32)


def _fingerprint(value: Any) -> str:
    if isinstance(value, np.random.RandomState | np.random.Generator):
        return "random"  # its state moves by itself
    if isinstance(value, np.ndarray | pd.Series):
        value = value.tolist()
    if isinstance(value, Mapping) and any(isinstance(words, Set) for words in value.values()):
        # The order of a set differs from one process to the next.
        value = {name: sorted(map(ascii, words)) for name, words in value.items()}
    return hashlib.sha256(ascii(value).encode()).hexdigest()


def load(
    path: str | os.PathLike[str], *, tokenizer: Tokenizer | None = None, on_disk: bool = False
) -> LDA:
    """Open a saved model. If it was trained with your own `tokenizer`, give that again.

    With `on_disk`, the arrays that grow with the documents stay in a temporary file.
    """
    return LDA.from_model(model_file.load(path, tokenizer, on_disk))


Fitted = LDA | str | os.PathLike[str]


def _model_of(given: Fitted, purpose: str) -> Model:
    if not isinstance(given, LDA | str | os.PathLike):
        raise LadleError(
            f"{purpose} takes fitted models or their paths, not {type(given).__name__}."
        )
    lda = given if isinstance(given, LDA) else load(given, on_disk=True)
    return _warned_if_unfinished(lda.model_)


def side_input(encoder: Any, vectors: Any, labels: Any, covariates: Any) -> "SideInput":
    """Checks these arguments of a fit, and loads the encoder."""
    from ladle.training.side_input import SideInput

    is_model = isinstance(vectors, LDA) or (
        isinstance(vectors, str | os.PathLike) and Path(vectors).suffix == ".ladle"
    )
    table = _model_of(vectors, "vectors") if is_model else vectors
    return SideInput(encoder, table, labels, covariates, path=vectors)


def _warned_if_unfinished(model: Model) -> Model:
    if warning := schedule.unfinished_warning(model.run):
        warnings.warn(warning, LadleWarning, stacklevel=4)
    return model


def compare(a: Fitted, b: Fitted) -> pd.DataFrame:
    """Match a's topics one to one with b's. Each is a fitted model, or the path of one.

    Columns: topic, name, match, similarity, overlap, match_name. Where b has too few topics, some
    have no match; where it has too many, `attrs["unmatched"]` lists those left over. A match with
    an `overlap` under 0.7 is the nearest that was free, and may be another theme.
    """
    from ladle.evaluate import matching

    return matching.comparison(_model_of(a, "compare"), _model_of(b, "compare"))


def load_mallet(
    path: str | os.PathLike[str], *, random_state: int = 0, encoding: str | None = None
) -> LDA:
    """A model at the assignments and priors of a state from MALLET's --output-state."""
    from ladle.storage import mallet
    from ladle.training.loop import Training

    start = mallet.read_state(Path(path).expanduser(), random_state, encoding)
    return LDA.from_model(Training(start, n_jobs=-1).run())
