"""LDA as a scikit-learn transformer. It holds the parameters and the model, and `operations/` and
the layers below it do the work.
"""

import hashlib
import os
from collections.abc import Callable, Iterable, Mapping, Set
from copy import deepcopy
from dataclasses import replace
from functools import wraps
from pathlib import Path
from typing import Any, Self, TypeVar, cast

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.exceptions import ConvergenceWarning, NotFittedError
from sklearn.utils import check_random_state

from ladle.core.tallies import Floats
from ladle.corpus import Corpus
from ladle.corpus.alignment import as_corpus, has_names, names_its_columns
from ladle.counting.tables import frame_of
from ladle.errors import LadleError, LadleWarning
from ladle.evaluate import agreement, group_words, matching, prevalence, topics
from ladle.evaluate.agreement import Agreement
from ladle.evaluate.comparisons import comparison_for
from ladle.evaluate.intrusion import QuizScores
from ladle.evaluate.language import language_of
from ladle.evaluate.topic_table import DIAGNOSTICS, LISTING, topic_table
from ladle.evaluate.verdict import Verdict, judged
from ladle.locales import Message, say, together, verbatim
from ladle.model import Model
from ladle.model.history import Refinement
from ladle.operations import coding, files, naming, training
from ladle.operations.inference import Reader
from ladle.operations.training import Addition, Fit, Trainer
from ladle.options.fitting import DEFAULTS, OPTIONS, FitOptions
from ladle.options.groups import Question
from ladle.options.text import Tokenizer
from ladle.outline import labelling, quotes, themes
from ladle.outline.chat import TIMEOUT
from ladle.report import exports, page, quiz
from ladle.report.exports import Exported
from ladle.runtime.progress import Listener, note, shown
from ladle.runtime.threads import limited_to
from ladle.storage import model_file, pickles, tables
from ladle.storage.checkpoints import Checkpoint
from ladle.studies import refits

Method = TypeVar("Method", bound=Callable[..., Any])


class UnfittedError(NotFittedError, LadleError):  # type: ignore[misc]
    pass


def _with_progress(method: Method) -> Method:
    """Show whatever takes long in a method, if verbose, and keep it to the estimator's threads."""

    @wraps(method)
    def showing(self: "LDA", /, *args: Any, **kwargs: Any) -> Any:
        with shown(self.verbose), limited_to(self.n_jobs):
            return method(self, *args, **kwargs)

    return cast(Method, showing)


class RoughFitWarning(LadleWarning, ConvergenceWarning):  # type: ignore[misc]
    """The log joint was still climbing steeply when the run ended."""


class LDA(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Latent Dirichlet allocation, fitted by collapsed Gibbs sampling.

    `X` is a `Corpus`, strings, lists of words or a count matrix, in every method.

    Parameters
    ----------
    n_components
        The number of topics. "auto" takes enough for the corpus's size, to be read with `themes`.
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

    Examples
    --------
    >>> lda = ladle.LDA(3, random_state=0).fit(corpus)
    >>> lda.topic_word_.shape
    (3, 30)
    """

    def __init__(
        self,
        n_components: int | str = 10,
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
        checkpoint: str | os.PathLike[str] | None = None,
        verbose: bool | Listener = False,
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
        at_random: bool = False,
    ) -> Self:
        """Find the topics of `X`. After Ctrl-C, the work is kept and `resume()` finishes it.

        Codes that were added to this estimator, to `start` or to `vectors` stay with their texts.

        Parameters
        ----------
        start
            A fitted model, or its path, whose topics this fit begins with. They keep their
            numbers and names, and a warning lists those that changed much.
        vectors
            Your own, in place of the encoder's: an array or an .npy file with a row for each
            document. A model of the same texts, or its path, gives those that it stores.
        labels
            A metadata column or a value for each document, with none, one or several codes; or
            several columns of 0 and 1. Their topics come first, under their names, and the other
            topics are free. The codes are also added, as by `add_codes`.
        covariates
            A list of metadata columns, or a table. Each document's prior then depends on them,
            by Dirichlet-multinomial regression.
        at_random
            As in `add_codes`, for the rows that have labels.

        Returns
        -------
        This estimator, fitted.

        Examples
        --------
        >>> coded = ladle.LDA(4, random_state=0).fit(corpus, labels="theme")
        >>> list(coded.topics().name[:3])
        ['cooking', 'football', 'space']
        """
        given = _unwrapped(start), self.encoder, _unwrapped(vectors), labels, covariates, at_random
        fit = Fit(self.n_components, FitOptions(**self._values(OPTIONS)), self.keywords, *given)
        trainer = self._trainer(self.checkpoint)
        try:
            fit.run(
                as_corpus(X, self.n_jobs), trainer, names_its_columns(X), vars(self).get("_model")
            )
        finally:
            if trainer.model is not None:
                self._adopt(trainer.model)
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
        at_random: bool = False,
    ) -> Floats:
        """Do the same as `fit(X).transform(X)`, with the arguments of `fit`.

        Returns
        -------
        Documents by topics. The chain's own mixes are in `doc_topic_`.

        Examples
        --------
        >>> ladle.LDA(3, random_state=0).fit_transform(corpus).shape
        (90, 3)
        """
        # An iterator can be read only once.
        data = X if names_its_columns(X) else as_corpus(X, self.n_jobs)
        self.fit(
            data,
            start=start,
            vectors=vectors,
            labels=labels,
            covariates=covariates,
            at_random=at_random,
        )
        reader = self._reader()
        return reader.own_mixes(reader.known(data))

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
        """Finish an interrupted run, or go on with more sweeps or documents.

        A new run uses any priors and other parameters that were changed since the fit.

        Parameters
        ----------
        n_iter
            How many more sweeps to run.
        add
            More documents. Those that the model has already are never added again.
        freeze
            Sample only the added documents. The earlier ones keep their topics and mixes, and
            the priors stay as they are.
        vectors, labels, covariates
            Those of the added documents, if the encoder and their metadata can't give them.

        Returns
        -------
        This estimator.

        Examples
        --------
        >>> len(lda.resume(20, add=["A comet left its orbit."]).doc_topic_)
        91
        """
        model, now, trainer = self.model_, self._fingerprints(), self._trainer(self.checkpoint)
        changed = [name for name in now if now[name] != self._fitted_with.get(name, now[name])]
        addition = Addition(add, freeze, self.encoder, vectors, labels, covariates)
        try:
            training.resume(model, trainer, n_iter, addition, self._values(changed))
        finally:
            if trainer.model is not None:
                stages = trainer.model.history.stages[len(model.history.stages) :]
                taken = {name: now[name] for stage in stages for name in stage.parameters}
                self._adopt(trainer.model, self._fitted_with | taken)
        return self

    def _fingerprints(self) -> dict[str, str]:
        """Hash the parameters that decide the result, so that `resume` can see changes."""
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
        checkpoint: str | os.PathLike[str] | None = None,
    ) -> Self:
        """Make a new model with these changes, by a short run from this one's last state.

        Parameters
        ----------
        merge
            Groups of topics. Each keeps its lowest number, and the last topic moves into the gap.
        split
            Topics to split in two. The second half comes last.
        drop_words, synonyms
            Words to remove, and words with their stand-ins, or files of them. They apply to new
            text too.
        n_iter, checkpoint
            The sweeps of the short run, and a path that it is saved to.

        Returns
        -------
        A new estimator, whose `refinements_` say what moved where. This one is unchanged.

        Examples
        --------
        >>> len(lda.refine(merge=[[0, 1]], drop_words=["oven"]).topics())
        2
        """
        edits = merge, split, drop_words, synonyms
        result = training.refine(self.model_, self._trainer(checkpoint), *edits, n_iter)
        note(together(result.history.refinements[-1].described()))
        return self._like(result)

    def _like(self, model: Model) -> Self:
        """Return an estimator of another model, which runs as this one does."""
        running = {"n_jobs": self.n_jobs, "client": self.client, "verbose": self.verbose}
        new: Self = self.from_model(model).set_params(encoder=self.encoder, **running)
        return new

    def _values(self, names: Iterable[str]) -> dict[str, Any]:
        """Return these parameters, with a seed in place of a source of random numbers."""
        return {
            n: _seed_from(self.random_state) if n == "random_state" else getattr(self, n)
            for n in names
        }

    def _trainer(self, checkpoint: object) -> Trainer:
        return Trainer(
            self.n_jobs, self.client, Checkpoint.checked(checkpoint), rough_fit=RoughFitWarning
        )

    def _reader(self) -> Reader:
        return Reader(self._results(), self.n_jobs, self.encoder)

    def _adopt(self, model: Model, fitted_with: dict[str, str] | None = None) -> None:
        self._model, self._fitted_with = model, fitted_with or self._fingerprints()
        self.n_features_in_ = len(model.columns)
        if model.settings.named_columns:
            self.feature_names_in_ = model.columns.to_numpy(copy=True)
        elif hasattr(self, "feature_names_in_"):
            del self.feature_names_in_

    @classmethod
    def from_model(cls, model: Model) -> Self:
        """A fitted estimator, with the parameters that give this model.

        :meta private:
        """
        lda = cls(model.n_topics, keywords=model.codebook() or None, **vars(model.options()))
        lda.encoder = model.sources.encoder.name if model.sources.encoder else None
        cls._adopt(lda, replace(model))  # a copy, so that no cached table is shared
        return lda

    @property
    def model_(self) -> Model:
        """The fit as plain data, for Ladle's own parts. Its fields may change between releases.

        :meta private:
        """
        if not self.__sklearn_is_fitted__():
            raise UnfittedError("This LDA is not fitted yet. Call fit first.")
        return self._model

    def _results(self) -> Model:
        """Return the model, with a warning if its run was stopped."""
        return files.usable(self.model_)

    @_with_progress
    def transform(self, X: Any, *, vectors: Any = None, covariates: Any = None) -> Floats:
        """Infer each document's topic mix, which depends only on the model and that document.

        Parameters
        ----------
        vectors
            Needed if the model was given your own. A model with an encoder embeds the texts.
        covariates
            Left out, they come from the metadata of `X`.

        Returns
        -------
        Documents by topics. Each row adds up to 1.

        Examples
        --------
        >>> lda.transform(["The rocket reached orbit."]).shape
        (1, 3)
        """
        reader = self._reader()
        return reader.mixes(reader.known(X), vectors, covariates)

    def count_unknown(self, X: Any) -> NDArray[np.int64]:
        """Count the words that `transform` skips in each document, because the model lacks them.

        Returns
        -------
        A number for each document of `X`.

        Examples
        --------
        >>> lda.count_unknown(["a rocket and a zeppelin"]).tolist()
        [1]
        """
        return self._results().cached(Model.aligner).align(X).unknown

    @_with_progress
    def score(self, X: Any, y: Any = None, *, covariates: Any = None) -> float:
        """Score held-out documents: half of each gives its mix, and the other half is predicted.

        Vectors are not used, since they would reveal the half that is predicted.

        Parameters
        ----------
        covariates
            As in `transform`.

        Returns
        -------
        The log likelihood per token. Higher is better.

        Examples
        --------
        >>> lda.score(["butter flour oven garlic"]) > lda.score(["butter comet derby garlic"])
        True
        """
        return self._reader().score(X, covariates)

    def perplexity(self, X: Any, *, covariates: Any = None) -> float:
        """Score held-out documents by their perplexity, with the arguments of `score`.

        Returns
        -------
        exp(-score). Lower is better.

        Examples
        --------
        >>> round(lda.perplexity(corpus))
        10
        """
        return float(np.exp(-self.score(X, covariates=covariates)))

    def topics(self, n_words: int = 10, relevance: float = 1.0) -> pd.DataFrame:
        """List the topics.

        Parameters
        ----------
        n_words
            How many top words to give.
        relevance
            From 0 to 1. Lower values favour words that are rare in other topics.

        Returns
        -------
        A DataFrame: topic, name, share (of all tokens), words. If vectors join several languages,
        it also has the words in each, such as words_en and words_zh.

        Examples
        --------
        >>> lda.topics(5).share.round(2).tolist()
        [0.33, 0.33, 0.33]
        """
        return topic_table(self._results(), LISTING, n_words, relevance).frame()

    @_with_progress
    def themes(self, n: int | None = None) -> pd.DataFrame:
        """List the themes: groups of topics that belong together.

        Parameters
        ----------
        n
            How many, from 1 to the number of topics. The default is a level that comes back under
            other seeds, or the one at which you last moved a topic or named a theme.

        Returns
        -------
        A DataFrame: theme, name, share (of all tokens), topics, reliability, words, and without
        codes also "documents led".

        Examples
        --------
        >>> sorted(map(len, lda.themes(2).topics))
        [1, 2]
        """
        return themes.theme_table(self._results(), n).frame()

    @_with_progress
    def coarser(self, n: int | None = None) -> Self:
        """Make a model whose topics are the `n` themes, with no sampling.

        Its shares and mixes are sums of this one's, also for new documents. It keeps the topics, so
        `resume` samples those, and its own `coarser` gives any other level.

        Returns
        -------
        A new estimator. This one is unchanged.

        Examples
        --------
        >>> lda.coarser(2).transform(["The rocket reached orbit."]).shape
        (1, 2)
        """
        return self._like(themes.coarser(self._results(), n))

    @_with_progress
    def move_topics(self, moves: Mapping[int, int | None], n: int | None = None) -> Self:
        """Move topics to other themes, with no sampling. Themes may then get other numbers.

        Parameters
        ----------
        moves
            From a topic's number to a theme's, or to None for a theme of its own.
        n
            The level, as in `themes`. It becomes the default.

        Returns
        -------
        This estimator.

        Examples
        --------
        >>> [0, 1] in lda.move_topics({0: 1}, 3).themes().topics.tolist()
        True
        """
        self._model = labelling.with_moves(self.model_, moves, n)
        return self

    def rename_themes(self, names: Mapping[int, str], n: int | None = None) -> Self:
        """Name themes.

        Parameters
        ----------
        names
            From a theme's number to its name. A blank one gives the suggested name again.
        n
            The level, as in `themes`. It becomes the default.

        Returns
        -------
        This estimator.

        Examples
        --------
        >>> lda.rename_themes({0: "Leisure"}, 2).themes().name[0]
        'Leisure'
        """
        self._model = labelling.with_theme_names(self.model_, names, n)
        return self

    @_with_progress
    def suggest_names(
        self,
        server: str | None = None,
        model: str | None = None,
        *,
        prompt: str | os.PathLike[str] | None = None,
        answer: str | os.PathLike[str] | None = None,
        send: bool = False,
        timeout: float = TIMEOUT,
    ) -> pd.DataFrame:
        """Name the topics and the default themes. A typed name is never replaced.

        With no arguments, names are phrases from the texts, and the network is not used.

        Parameters
        ----------
        server, model
            The address of a server that speaks OpenAI's chat protocol, and its model's name. Any
            key is read from the environment variable LADLE_API_KEY.
        prompt, answer
            For any assistant: a file to write the question to; and its reply, as a file or text.
        send
            True lets quotes go to a server on another machine. `prompt` shows them beforehand.
        timeout
            Seconds to wait for each of the server's replies.

        Returns
        -------
        A DataFrame: topic or theme, name, description, fit, poor_fit, source. `fit` is the share
        of its texts that hold a word of the name which other texts use less; under 0.1 is poor.

        Examples
        --------
        >>> sum(lda.suggest_names().poor_fit)
        0
        """

        def consent(warning: Message, _: str) -> None:
            if send is not True:
                cure = say("Read them with {option[prompt]}, and agree with {option[send=True]}.")
                raise LadleError(together([warning, cure]))

        fitted = self._results()
        if prompt is not None:
            naming.write_question(fitted, prompt)
        if prompt is None or server is not None or answer is not None:
            self._model = naming.prepared(fitted, consent, server, model, answer, timeout)(fitted)
        return naming.name_table(self._model).frame()

    @_with_progress
    def quotes(self, topic: int, n: int = 3) -> pd.DataFrame:
        """Quote a topic's texts: typical, short, and different from each other.

        Parameters
        ----------
        topic, n
            The topic's number, and the most quotes to give.

        Returns
        -------
        A DataFrame, indexed by row: id, quote. Of a long text, a quote is a sentence.

        Examples
        --------
        >>> list(lda.quotes(0))
        ['id', 'quote']
        """
        return quotes.quote_table(self._results(), topic, n)

    def top_documents(self, topic: int, n: int = 10) -> pd.DataFrame:
        """List the training documents with the largest share of a topic.

        Parameters
        ----------
        topic, n
            The topic's number, and how many documents to give.

        Returns
        -------
        A DataFrame, indexed by row: id, share, tokens, excerpt, the metadata, and text.

        Examples
        --------
        >>> lda.top_documents(0, 5).theme.nunique()
        1
        """

        return topics.top_documents(self._results(), topic, n)

    @_with_progress
    def similar(self, query: Any, n: int = 10, *, vectors: Any = None) -> pd.DataFrame:
        """Find the training documents that are most like one document or text.

        Parameters
        ----------
        query
            A document's id, or else a text. `[text]` is always a text.
        n
            How many to give.
        vectors
            The text's vector, if the model was given your own.

        Returns
        -------
        A DataFrame, indexed by row: id, similarity, excerpt. Similarity runs from 0 to 1, and
        compares topic mixes, and vectors if the model has them.

        Examples
        --------
        >>> len(lda.similar("A comet left its orbit.", 3))
        3
        """
        return self._reader().similar(query, n, vectors)

    @_with_progress
    def suggest(
        self, X: Any = None, *, vectors: Any = None, covariates: Any = None
    ) -> pd.DataFrame:
        """Give each document the codes that apply. A document that people coded keeps theirs.

        A model with no codes, or without its documents, gives the likeliest of the topics that have
        keywords or a code's name; `share` is then that topic's share of the mix.

        Parameters
        ----------
        X
            Left out, the training documents.
        vectors, covariates
            Those of these documents, if the model needs them and can't find them itself.

        Returns
        -------
        A DataFrame: id, label (the likeliest code), share (its probability), labels (all that
        apply), their probabilities, and is_coded. A blank document has no label.

        Examples
        --------
        >>> coded = ladle.LDA(3, random_state=0).fit(corpus, labels="theme")
        >>> coded.suggest(["A comet left its orbit."]).label[0]
        'space'
        """
        return self._reader().suggestions(X, vectors, covariates)

    @_with_progress
    def sample(
        self,
        n: int = 200,
        random_state: int | np.random.RandomState | np.random.Generator | None = None,
        *,
        margin: float | None = None,
        path: str | os.PathLike[str] | None = None,
        language: str | None = None,
    ) -> pd.DataFrame:
        """Draw the next rows to code, at random. The model remembers them, so save it afterwards.

        Rows that were left over in a sample that people have begun come first.

        Parameters
        ----------
        n, random_state
            How many rows, and a seed. The default is that of the fit.
        margin
            In place of `n`, draw about as many as this margin needs: 0.03 is ±3 points.
        path, language
            Also write a workbook or a CSV file with a column to tick for each code.

        Returns
        -------
        A DataFrame, indexed by row: id, text.

        Examples
        --------
        >>> lda.sample(30).shape
        (30, 2)
        """
        file = None if path is None else Path(path).expanduser()
        seed = None if random_state is None else _seed_from(random_state)
        model, rows = coding.with_sample(self._results(), n, seed, margin)
        if file is not None:
            coding.write_sample(model, rows, file, language)
        self._model = model
        return coding.texts_to_code(model, rows)

    @_with_progress
    def add_codes(
        self,
        codes: Any = None,
        at_random: bool = False,
        *,
        labels: Any = None,
        codebook: Any = None,
    ) -> Self:
        """Add people's codes, with no new fit. A row that is coded again gets the new codes.

        Parameters
        ----------
        codes
            A metadata column, several columns of 0 and 1, or a value for each document: None is
            uncoded, and `[]` is "no code applies". Or a filled sample, as a table or a file: `id`,
            and either `codes` or a column for each code. Or a model of the same texts.
        at_random
            Say that you drew these rows at random yourself, so that they correct the counts.
            Otherwise only rows from `sample` do, and the others teach the predictor.
        labels
            The table's columns of codes, if Ladle can't tell them from the others.
        codebook
            Codes to offer: names, a mapping from names to descriptions, a file of those, or
            "topics" for the topics that you have named.

        Returns
        -------
        This estimator.

        Examples
        --------
        >>> rows = lda.sample(30)
        >>> rows["codes"] = corpus.metadata.theme[rows.index]
        >>> len(lda.add_codes(rows).codes_)
        30
        """
        model = self._results()
        if codebook is not None:
            model = coding.with_codebook(model, codebook)
        if codes is not None or codebook is None:
            model = coding.with_codes(model, _unwrapped(codes), at_random, labels)
        self._model = model
        return self

    def rename_codes(self, names: Mapping[str, str | None]) -> Self:
        """Rename codes. Those that get one name are joined, and one that gets None is removed.

        Parameters
        ----------
        names
            A mapping from old names to new ones.

        Returns
        -------
        This estimator.

        Examples
        --------
        >>> list(lda.add_codes("theme").rename_codes({"football": "sport"}).count().code)
        ['cooking', 'sport', 'space']
        """
        self._model = coding.with_renamed_codes(self.model_, names)
        return self

    @_with_progress
    def count(
        self,
        by: Any = None,
        *,
        per: Any = None,
        weights: Any = None,
        X: Any = None,
        period: str | None = None,
        periods: Any = None,
        dayfirst: bool | None = None,
        vectors: Any = None,
        covariates: Any = None,
    ) -> pd.DataFrame:
        """Count the texts that have each code. With no codes, count those that each topic leads.

        Parameters
        ----------
        by, period, periods, dayfirst
            Groups to count apart, as in `prevalence`.
        per
            A column of respondents. Each counts once if any of their texts has the code.
        weights
            A column of survey weights.
        X, vectors, covariates
            Other texts to count, as in `transform`. The columns `earlier_share` to `earlier_base`
            are then of the model's own.

        Returns
        -------
        A DataFrame: group, code, count, share, low, high (a 95% interval), basis, base, sampled.
        `basis` is "corrected" by a random sample; or "model" or "topics", which have no interval.
        With `by`, `of_code` is the group's part of all texts that have the code.
        `attrs["description"]` says what the numbers rest on.

        Examples
        --------
        >>> lda.add_codes("theme").count()["count"].tolist()
        [30, 30, 30]
        """
        question = Question(
            by, period=period, periods=periods, dayfirst=dayfirst, weights=weights, per=per
        )
        counts = self._reader().count(X, question, vectors, covariates)
        return frame_of(counts, language_of(self.model_))

    @_with_progress
    def agreement(self, codes: Any) -> Agreement:
        """Measure how well the topics agree with people's codes.

        Codes go with the topics that have their names, or else are matched one to one. No document
        is scored by a fit or a matching that saw its code.

        Parameters
        ----------
        codes
            Given as `labels` is in `fit`.

        Returns
        -------
        An object with a `table` of codes by topics, `accuracy`, Cohen's `kappa`, `nmi`, and each
        code's recall and precision in `by_code`. It prints as a description.

        Examples
        --------
        >>> lda.agreement("theme").accuracy
        1.0
        """
        return agreement.with_given_codes(self._results(), codes)

    def quiz(self, path: str | os.PathLike[str], *, language: str | None = None) -> None:
        """Write one offline page of word-intrusion and topic-intrusion tasks, without the key.

        It quotes one document for each topic, if the model has them.

        Parameters
        ----------
        path
            An .html file.
        language
            "en", "zh" or "zh-Hant". The default is that of the corpus.

        Examples
        --------
        >>> lda.quiz("quiz.html")
        """

        quiz.write(self._results(), Path(path).expanduser(), language)

    def score_quiz(self, paths: Any) -> QuizScores:
        """Score the answers that raters downloaded from this model's quiz.

        Parameters
        ----------
        paths
            One file for each rater.

        Returns
        -------
        An object with `table`, each topic's precision and its interval; `overall`, a test against
        chance and the agreement between raters; and a `sentence` for the methods.

        Examples
        --------
        >>> lda.score_quiz(["answers.json"]).n_raters
        1
        """

        return quiz.score(self._results(), paths)

    def rename(self, names: Mapping[int, str] | str | os.PathLike[str]) -> Self:
        """Name topics.

        Parameters
        ----------
        names
            A mapping from numbers to names, or a file such as topics.csv.

        Returns
        -------
        This estimator.

        Examples
        --------
        >>> lda.rename({0: "Batteries"}).topics().name[0]
        'Batteries'
        """
        self._model = files.with_names(self.model_, names)
        return self

    @_with_progress
    def diagnostics(self) -> pd.DataFrame:
        """Measure the evidence for each topic.

        Returns
        -------
        A DataFrame: topic, name, share, npmi, umass, c_v, exclusivity, closest, similarity,
        reliability. Ignore `c_v` where `npmi` is negative. `reliability` is the share of the ten
        top words that come back under another seed: under 0.5 is low, and from 0.7 high.
        `attrs["description"]` says how it was measured.

        Examples
        --------
        >>> lda.diagnostics().reliability.tolist()
        [1.0, 1.0, 1.0]
        """
        return topic_table(self._results(), DIAGNOSTICS).frame()

    @_with_progress
    def verdict(self) -> Verdict:
        """Judge whether the topics can be trusted.

        Returns
        -------
        An object whose `grade` is "sound", "doubtful" or "noise", with the `reasons`.

        Examples
        --------
        >>> print(lda.verdict())
        The topics are doubtful. There are too few words: 2,160 tokens for 3 topics. ...
        """
        grade, reasons = judged(self.model_)
        return Verdict(grade, list(map(str, reasons)))

    @_with_progress
    def stability(self, n_seeds: int = 3) -> pd.DataFrame:
        """Fit again in full with other seeds, and keep the result as the model's reliability.

        The verdict, reports and exports then use it, and `save` stores it.

        Parameters
        ----------
        n_seeds
            How many fits. Fewer than the model has from an earlier call don't replace those.

        Returns
        -------
        A DataFrame: topic, name, recurs, overlap. `overlap` is the reliability: the mean share of a
        topic's ten top words that its match has. `recurs` is the share of fits with at least seven.

        Examples
        --------
        >>> lda.stability(2).overlap.tolist()
        [1.0, 1.0, 1.0]
        """
        model = self._results()
        others = refits.refits(model, n_seeds, self.n_jobs, self.client)
        table, self._model = refits.stability(model, others)
        return table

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
        """Estimate each topic's mean share in each group. Blank documents are left out.

        Parameters
        ----------
        by
            A metadata column, or a value for each document.
        within
            A second column. Each of its groups gets its own series.
        period, periods
            Group dates by "day", "month", "quarter", "year", "decade" or "century"; or into
            `periods`, as in `evolve`.
        cluster, dayfirst, weights
            As in `effects`.

        Returns
        -------
        A DataFrame: the group, topic, share, low, high (a 95% interval), documents.
        `attrs["description"]` says what was counted.

        Examples
        --------
        >>> lda.prevalence("theme").documents.unique().tolist()
        [30]
        """
        model = self._results()
        question = Question(
            by,
            within=within,
            cluster=cluster,
            period=period,
            periods=periods,
            dayfirst=dayfirst,
            weights=weights,
        )
        return prevalence.prevalence(model, comparison_for(model, question)).table().frame()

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
        """Find the words that each group uses more than the others do, within each topic.

        Parameters
        ----------
        n_words
            The most for each topic and group.
        by, cluster, period, periods, dayfirst
            As in `prevalence`.

        Returns
        -------
        A DataFrame: topic, name, group, word, count, log_odds, q_value. The clearest come first,
        and only those with q below 0.05 are findings.

        Examples
        --------
        >>> words = lda.words_by("date", periods=2)
        >>> len(words[words.q_value < 0.05])
        0
        """
        model = self._results()
        question = Question(by, cluster=cluster, period=period, periods=periods, dayfirst=dayfirst)
        return group_words.words_by(model, comparison_for(model, question), n_words).frame()

    def add_metadata(self, table: Any, on: str = "id") -> Self:
        """Join the new columns of a table to the metadata. Warnings list what doesn't match.

        Parameters
        ----------
        table
            A DataFrame or a file. Passages get the row of their source.
        on
            Its column of the documents' ids, or a column that the metadata has too.

        Returns
        -------
        This estimator.

        Examples
        --------
        >>> sizes = {"theme": ["cooking", "football", "space"], "size": [1, 2, 3]}
        >>> list(lda.add_metadata(sizes, on="theme").corpus_.metadata)
        ['date', 'theme', 'size']
        """
        self._model = files.with_metadata(self.model_, table, on)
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
        of: str = "topics",
    ) -> pd.DataFrame:
        """Regress each topic's or code's share on a metadata column, with others held equal.

        Parameters
        ----------
        by
            The column. A category's levels stand against `reference`, and a number or a date
            gives a slope.
        controls
            The columns to hold equal.
        cluster
            The independent units. Errors come from leaving out one at a time. "auto" is the
            coarsest column of six or more values that is nested in `by`, such as authors; and else
            each source document.
        reference
            By default 0, no or a control group, and else the largest level.
        dayfirst
            How to read dates such as 03/04/2021.
        n_seeds
            Fit again this many times. `holds` is then the share of those fits in which the
            matching topic has the same finding at q < 0.05.
        weights
            A column of survey weights.
        interaction
            A second column on which the effect may depend. It adds terms such as "b × women".
        of
            "codes" tests the shares of texts that have each code, corrected as in `count`. The
            column `code` then takes the place of `topic`.

        Returns
        -------
        A DataFrame: topic, name, term, estimate, std_error, low, high, p_value, q_value, df.
        `attrs["description"]` says what was done and left out.

        Examples
        --------
        >>> lda.effects("theme", reference="space").term.unique().tolist()
        ['cooking', 'football']
        """
        model = self._results()
        question = Question(
            by,
            controls,
            cluster,
            reference,
            dayfirst=dayfirst,
            weights=weights,
            interaction=interaction,
        )
        found = coding.effects(model, question, of, n_seeds, self.n_jobs, self.client)
        return found.frame(language_of(model))

    @_with_progress
    def save(self, path: str | os.PathLike[str], *, documents: bool = True) -> None:
        """Write the model to a file, which `ladle.load` opens.

        Parameters
        ----------
        documents
            With False, it holds no document, and can't be resumed.

        Examples
        --------
        >>> lda.save("model.ladle")
        """
        files.save(self.model_, path, documents)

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
        """Write one HTML file that works offline.

        Parameters
        ----------
        documents
            With False, the page quotes none.
        by, controls, cluster
            As in `effects`. Left out, the page chooses them.
        language
            "en", "zh" or "zh-Hant". The default is that of the corpus.
        show
            More columns of the metadata than a title, a date and those that the page compares by;
            or "id", for ids that look like people's names or addresses.

        Examples
        --------
        >>> lda.report("report.html", by="theme")
        """
        page.write(
            self._results(),
            path,
            documents=documents,
            by=by,
            controls=controls,
            cluster=cluster,
            language=language,
            show=show,
        )

    @_with_progress
    def export(
        self,
        path: str | os.PathLike[str],
        to: str | None = None,
        *,
        language: str | None = None,
        show: str | Iterable[str] = (),
    ) -> Exported:
        """Write the model for other programs.

        Parameters
        ----------
        to
            "xlsx" for a workbook, "docx" for a Word file, "csv" for full tables, or a "mallet"
            state. Left out, it follows the ending of `path`, and is "csv" for a folder.
        language, show
            As in `report`. `show` is for a Word file.

        Returns
        -------
        An object with the `files`, and the `commands` that make MALLET go on from them.

        Examples
        --------
        >>> [file.name for file in lda.export("tables").files]
        ['topic_word.csv', 'doc_topic.csv']
        """

        return exports.export(self._results(), Path(path).expanduser(), to, language, show)

    @_with_progress
    def export_mixes(
        self, X: Any, path: str | os.PathLike[str], *, vectors: Any = None, covariates: Any = None
    ) -> None:
        """Write new documents' mixes, as `ladle infer` does.

        Parameters
        ----------
        path
            A .csv, .tsv, .xlsx or .parquet file.
        vectors, covariates
            As in `transform`.

        Examples
        --------
        >>> lda.export_mixes(["The rocket reached orbit."], "mixes.csv")
        """
        tables.format_of(file := Path(path).expanduser())
        corpus = (reader := self._reader()).known(X)
        exports.write_mixes(reader.model, file, reader.parts(corpus, vectors, covariates))

    @property
    def n_components_(self) -> int:
        """The number of topics."""
        return self.model_.n_topics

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
        self.model_.require_documents()
        return self._results().cached(Model.mixes)

    @property
    def assignments_(self) -> NDArray[np.int32]:
        """The topic of each token in the last state, in the order of `corpus_.words`."""
        return self._results().cached(Model.assignments)

    @property
    def corpus_(self) -> Corpus:
        """A copy of the documents that the model was trained on."""
        return self.model_.require_documents().corpus.detached()

    @property
    def codes_(self) -> pd.DataFrame:
        """The texts that people coded: id, text, at_random, and 1, 0 or "?" for each code."""
        return coding.coded_texts(self.model_)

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
        return topics.coefficient_table(self.model_)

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
        """Name the columns that `transform` gives.

        Parameters
        ----------
        input_features
            Only checked against the model's words, as scikit-learn expects.

        Returns
        -------
        An array of names.

        Examples
        --------
        >>> lda.get_feature_names_out().tolist()
        ['topic_0', 'topic_1', 'topic_2']
        """
        model = self.model_
        # ColumnTransformer names the one column that holds the texts.
        is_text = not model.settings.named_columns and has_names(model.columns)
        if input_features is not None and not (is_text and len(input_features) == 1):
            if model.settings.named_columns and list(input_features) != list(model.columns):
                raise LadleError("input_features is not equal to feature_names_in_.")
            if len(input_features) != self.n_features_in_:
                raise LadleError(
                    "input_features should have length equal to the {n_words} words.",
                    n_words=self.n_features_in_,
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

        state = {**super().__getstate__(), "client": None}
        return state | {"_model": pickles.pack(self._model)} if "_model" in state else state

    def __setstate__(self, state: dict[str, Any]) -> None:
        # An older pickle lacks the parameters that came after it.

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


def _seed_from(random_state: Any) -> Any:
    if isinstance(random_state, np.random.Generator):
        return int(random_state.integers(2**31))
    if random_state is None or isinstance(random_state, np.random.RandomState):
        return int(check_random_state(random_state).randint(2**31 - 1))
    return random_state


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
    """Open a saved model.

    Parameters
    ----------
    tokenizer
        Your own, if the model was trained with one.
    on_disk
        Keep the arrays that grow with the documents in a temporary file.

    Returns
    -------
    A fitted `LDA`.

    Examples
    --------
    >>> lda.save("model.ladle")
    >>> ladle.load("model.ladle").n_components
    3
    """
    return LDA.from_model(model_file.load(path, tokenizer, on_disk))


Fitted = LDA | str | os.PathLike[str]


def _unwrapped(given: Any) -> Any:
    return given.model_ if isinstance(given, LDA) else given


def compare(a: Fitted, b: Fitted) -> pd.DataFrame:
    """Match one model's topics one to one with another's.

    Parameters
    ----------
    a, b
        Fitted models, or their paths.

    Returns
    -------
    A DataFrame: topic, name, match, similarity, overlap, match_name. Where b has too few topics,
    some have no match; where it has too many, `attrs["unmatched"]` lists those left over. A match
    with an `overlap` under 0.7 is the nearest that was free, and may be another theme.

    Examples
    --------
    >>> ladle.compare(lda, ladle.LDA(3, random_state=1).fit(corpus)).overlap.tolist()
    [1.0, 1.0, 1.0]
    """
    ours, theirs = (files.model_of(_unwrapped(given), verbatim("compare")) for given in (a, b))
    return matching.comparison(ours, theirs)


def load_mallet(
    path: str | os.PathLike[str], *, random_state: int = 0, encoding: str | None = None
) -> LDA:
    """Import a state that MALLET wrote with --output-state.

    Parameters
    ----------
    random_state
        The seed of any later sweeps.
    encoding
        The state's encoding, if it isn't UTF-8.

    Returns
    -------
    An `LDA` at the state's assignments and priors.

    Examples
    --------
    >>> state = lda.export("state.gz", to="mallet").files[0]
    >>> ladle.load_mallet(state).n_components
    3
    """
    return LDA.from_model(training.import_mallet(path, random_state, encoding))
