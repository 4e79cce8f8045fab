"""A prior for each document: from vectors, from codes and from covariates.

`accuracy` is as in small.py. With codes, it is the share of uncoded documents that get their label.
"""

import warnings
from functools import cache, partial
from itertools import product
from pathlib import Path
from time import perf_counter
from typing import Any
from unittest.mock import patch

import corpora
import numpy as np
import pandas as pd
from common import Parser, in_turns, logged, show
from judge import Split
from scipy.optimize import linear_sum_assignment
from scipy.stats import ttest_ind
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.linear_model import LogisticRegression
from small import SMALL, recurrence

import ladle
from ladle.core.document_prior import lengths_of, shortened
from ladle.corpus.embedding import embedded
from ladle.text.encoder import AUTO, encoder_for

CODES_PER_LABEL = 10


@cache
def labelled(name: str) -> tuple[ladle.Corpus, Any, int]:
    corpus = corpora.read(given.data, name)
    labels = pd.factorize(corpus.metadata[corpora.LABEL], sort=True)[0]
    return corpus, labels, int(labels.max()) + 1


def vectors_of(name: str, encoder: str = AUTO.name, corpus: Any = None) -> Any:
    """Kept in the folder --cache, since embedding takes longest."""
    path = Path(given.cache[0], f"{Path(encoder).name}.{name.replace('/', '-')}.npy")
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        loaded, start = encoder_for(encoder), perf_counter()
        np.save(path, embedded(labelled(name)[0] if corpus is None else corpus, loaded, ()))
        logged({"corpus": name, "encoder": encoder, "seconds to embed": perf_counter() - start})
    vectors = np.load(path)
    return vectors / lengths_of(vectors)


def word_lists(corpus: ladle.Corpus) -> list[list[str]]:
    return [list(corpus.vocabulary[ids]) for ids in np.split(corpus.words, corpus.offsets[1:-1])]


def accuracy(labels: Any, topics: Any) -> float:
    table = pd.crosstab(labels, topics).to_numpy()
    return float(table[linear_sum_assignment(table, maximize=True)].sum() / len(labels))


def fitted(name: str, vectors: Any, **options: Any) -> dict[str, float]:
    (corpus, labels, n_topics), start = labelled(name), perf_counter()
    fits = [
        ladle.LDA(n_topics, random_state=seed, n_jobs=1, **options).fit(corpus, vectors=vectors)
        for seed in given.seeds
    ]
    return {
        "seconds": (perf_counter() - start) / len(fits),
        "accuracy": np.mean([accuracy(labels, fit.doc_topic_.argmax(axis=1)) for fit in fits]),
        "recur": recurrence([fit.topic_word_ for fit in fits]),
        "npmi": np.mean([fit.diagnostics()["npmi"].mean() for fit in fits]),
    }


def show_by_corpus(rows: list[dict[str, Any]]) -> None:
    table = pd.DataFrame(rows)
    for measure in table.columns[2:]:
        wide = table.pivot_table(measure, "corpus", "method", sort=False)
        show(measure, pd.concat([wide, wide.mean().to_frame("mean").T]), 3)


def meaning() -> None:
    rows = []
    for name in given.corpora:
        methods = {"words alone": fitted(name, None)}
        for encoder in given.encoders:
            methods[Path(encoder).name] = fitted(name, vectors_of(name, encoder))

        rows += [logged({"corpus": name, "method": m} | found) for m, found in methods.items()]
    show_by_corpus(rows)


def settings() -> None:
    """Other temperatures, and other sums of a document's alpha."""
    rows = []
    for name, (temperature, mass) in product(
        given.corpora, [(0.05, 1), (0.025, 1), (0.1, 1), (0.2, 1), (0.05, 0.3), (0.05, 3)]
    ):
        with patch("ladle.training.prior_learning.TEMPERATURE", temperature):
            found = fitted(name, vectors_of(name), doc_topic_prior=mass / labelled(name)[2])
        method = f"T {temperature}, mass {mass}"
        rows.append(logged({"corpus": name, "method": method, "accuracy": found["accuracy"]}))
    show_by_corpus(rows)


def by_plda(corpus: ladle.Corpus, codes: Any, seed: int) -> Any:
    """It has no place for uncoded documents in training, so they are inferred."""
    import tomotopy

    model, documents = tomotopy.PLDAModel(seed=seed), word_lists(corpus)
    for words, code in zip(documents, codes, strict=True):
        if words and code >= 0:
            model.add_doc(words, labels=[str(code)])
    model.train(1000, workers=1)
    names, known = np.array(list(map(int, model.topic_label_dict))), set(model.used_vocabs)
    usable = [row for row, words in enumerate(documents) if known.intersection(words)]
    guesses = np.zeros(len(documents), int)
    mixes, _ = model.infer([model.make_doc(documents[row]) for row in usable], workers=1)
    guesses[usable] = names[np.argmax(mixes, axis=1)]
    return guesses


def codes() -> None:
    rows = []
    for name, seed in product(given.corpora, given.seeds):
        (corpus, labels, n_topics), vectors = labelled(name), vectors_of(name)
        random, known = np.random.default_rng(seed), np.full(len(labels), -1)
        for label in range(n_topics):
            known[random.permutation(np.flatnonzero(labels == label))[:CODES_PER_LABEL]] = label
        is_coded = known >= 0
        weighted = TfidfTransformer(sublinear_tf=True).fit_transform(corpus.to_matrix())
        guesses = {"PLDA": by_plda(corpus, known, seed)}
        for kind, table, own in ("words", weighted, None), ("vectors", vectors, vectors):
            lda = ladle.LDA(n_topics, random_state=seed, n_jobs=1)
            suggested = lda.fit(corpus, labels=known, vectors=own).suggest()["label"]
            guesses[f"Ladle, {kind}"] = suggested.fillna("-1").astype(int).to_numpy()
            regression = LogisticRegression(C=10).fit(table[is_coded], known[is_coded])
            guesses[f"regression, {kind}"] = regression.predict(table)
        for method, guess in guesses.items():
            score = np.mean((guess == labels)[~is_coded])
            rows.append(logged({"corpus": name, "method": method, "accuracy": score}))
    show_by_corpus(rows)


def by_dmr(split: Split, train: Any, n_topics: int, seed: int) -> tuple[Any, Any]:
    import tomotopy
    from peers import by_column
    from peers import word_lists as counted_words

    model = tomotopy.DMRModel(k=n_topics, seed=seed)
    for words, label in zip(counted_words(split.train), train, strict=True):
        if words:
            model.add_doc(words, metadata=str(label))
    model.train(1000, workers=2)
    table = [model.get_topic_word_dist(topic) for topic in range(n_topics)]
    alpha = [model.get_topic_prior(metadata=str(label)) for label in split.labels]
    return by_column(table, model.used_vocabs, split.train.shape[1]), np.array(alpha)


def by_ladle(split: Split, train: Any, n_topics: int, seed: int) -> tuple[Any, Any]:
    lda = ladle.LDA(n_topics, random_state=seed, n_jobs=2)
    model = lda.fit(split.train, covariates=[pd.Categorical(train)]).model_
    places = [[model.sources.covariates[0].levels.index(str(label))] for label in split.labels]
    features = model.sources.unknown(len(places))._replace(covariates=np.array(places, float))
    return lda.topic_word_, model.prior.alpha(features)


def metadata() -> None:
    """Each document's label is its covariate. One judge scores both tools' topics and priors."""
    rows = []
    for (name, n_topics), seed in product([("sogou", 20), ("20ng1000", 20)], given.seeds):
        counts, labels = corpora.counted(given.data, name)
        split = Split(counts, labels, seed)
        for method, fit in ("Ladle", by_ladle), ("tomotopy", by_dmr):
            start = perf_counter()
            topic_word, alpha = fit(split, split.train_labels, n_topics, seed)
            found = {"seconds": perf_counter() - start}
            found["perplexity"] = split.perplexity(topic_word, split.mixes(topic_word, alpha))
            rows.append(logged({"corpus": name, "method": method} | found))
    show_by_corpus(rows)


def false_findings(n_runs: int = 100) -> None:
    """A random label is both in the prior and the subject of `effects`."""
    rates = []
    for seed in range(n_runs):
        corpus = ladle.simulate(2000, 1000, 10, length=8, alpha=0.1, eta=0.05, seed=seed).corpus
        label = pd.Series(np.random.default_rng(seed).choice(["a", "b"], len(corpus)))
        lda = ladle.LDA(10, n_starts=0, random_state=seed, n_jobs=1)
        rates.append(passing(lda.fit(corpus, covariates=[label]), label))
    show("Null tests under 0.05", pd.DataFrame(rates).mean(), 3)


def passing(lda: ladle.LDA, groups: "pd.Series[Any]") -> dict[str, float]:
    """The share of tests under 0.05, by `effects` and by Welch's test on the fit's own mixes."""
    is_placed, is_first = lda.model_.is_placed, (groups == groups[0]).to_numpy()
    own = ttest_ind(
        *(lda.doc_topic_[is_placed & rows] for rows in (is_first, ~is_first)), equal_var=False
    )
    return {
        "Ladle": (lda.effects(groups)["p_value"] < 0.05).mean(),
        "the fit's own mixes": (own.pvalue < 0.05).mean(),
    }


def waves(n_runs: int = 10, n_texts: int = 500) -> None:
    """Texts are dealt into two waves at random. The first is coded, and five topics are free."""
    rows = []
    for name, has_vectors, seed in product(given.corpora, (False, True), range(n_runs)):
        corpus, labels, _ = labelled(name)
        drawn = np.random.default_rng(seed).permutation(len(corpus))[:n_texts]
        wave = pd.Series(np.where(np.arange(n_texts) < n_texts / 2, "first", "second"))
        known = pd.Series(labels[drawn], dtype="Int64").where(wave == "first")
        vectors = vectors_of(name)[drawn] if has_vectors else None
        lda = ladle.LDA(known.nunique() + 5, random_state=seed, n_jobs=1)
        lda.fit(ladle.Corpus.from_texts(corpus.texts_at(drawn)), labels=known, vectors=vectors)
        rows.append(logged({"corpus": name, "vectors": has_vectors} | passing(lda, wave)))
    table = pd.DataFrame(rows)
    for by in "corpus", "vectors":
        show("Null tests under 0.05", table.groupby(by)[table.columns[2:]].mean(), 3)


def sweeps(n_topics: int = 100) -> None:
    """Both chains have the same priors, so they differ only in where the kernel finds alpha."""
    rows = {}
    for name, sampler in product(["20ng", "tweets"], ["dense", "sparse"]):
        corpus = ladle.Corpus.from_matrix(corpora.load_counts(given.data, name))
        plain, own = (ladle.Chain(corpus, n_topics, 0.125, sampler=sampler, n_jobs=1) for _ in "ab")
        own._chain.set_document_alpha(shortened(np.full((len(corpus), n_topics), 0.125)))
        for chain in plain, own:
            chain.sweep(50)
        seconds = in_turns({"plain": partial(plain.sweep, 10), "own": partial(own.sweep, 10)}, 9)
        rows[name, sampler] = seconds["own"] / seconds["plain"]
    show("A sweep with each document's own alpha, over a plain one", pd.Series(rows))


def with_one_label(name: str) -> tuple[ladle.Corpus, Any, Any]:
    """The corpus, which of its answers have exactly one label, and those labels."""
    corpus = corpora.read(given.data, name, text="text")
    column = next(
        corpus.metadata[n] for n in (corpora.LABEL, "fine", "codes") if n in corpus.metadata
    )
    is_scored = corpus.is_answered & ~column.astype(str).str.contains(r";|^\[]$").to_numpy()
    return corpus, is_scored, column[is_scored].to_numpy()


def bertopic() -> None:
    from peers.with_bertopic import groups

    rows = []
    for name, seed in product(given.corpora, given.seeds):
        corpus, is_scored, labels = with_one_label(name)
        texts = [" ".join(words) for words in word_lists(corpus)]
        found = groups(texts, vectors_of(name, corpus=corpus), len(set(labels)), seed)
        for method, topics in found.items():
            score = accuracy(labels, topics[is_scored])
            rows.append(logged({"corpus": name, "method": method, "accuracy": score}))
    show_by_corpus(rows)


def sizes() -> None:
    """Vectors against words alone, on themes of equal and unequal size."""
    rows = {}
    for name in given.corpora:
        corpus, is_scored, labels = with_one_label(name)
        vectors = vectors_of(name, corpus=corpus)
        rows[name] = {}
        for kind, own in ("words", None), ("vectors", vectors):
            fits = (
                ladle.LDA(len(set(labels)), random_state=seed).fit(corpus, vectors=own)
                for seed in given.seeds
            )
            rows[name][kind] = np.mean(
                [accuracy(labels, fit.doc_topic_[is_scored].argmax(axis=1)) for fit in fits]
            )
        logged({"corpus": name} | rows[name])
    show("Accuracy", pd.DataFrame(rows).T, 3)


def long_texts() -> None:
    """A default fit, which embeds a sample, against one with every text embedded."""
    rows, encoder = [], encoder_for("auto")
    for name in given.corpora:
        (corpus, labels, n_topics), whole = labelled(name), vectors_of(name)
        start = perf_counter()
        embedded(corpus[::10], encoder, ())
        embedding = 10 * (perf_counter() - start)
        start = perf_counter()
        first = ladle.LDA(n_topics, encoder="auto", random_state=given.seeds[0]).fit(corpus)
        seconds = {"sample": perf_counter() - start}
        for method, vectors in ("sample", first), ("whole", whole), ("words alone", None):
            start = perf_counter()
            fits = [
                ladle.LDA(n_topics, random_state=seed).fit(corpus, vectors=vectors)
                for seed in given.seeds
            ]
            fitting = (perf_counter() - start) / len(fits)
            seconds.setdefault(method, fitting + embedding * (method == "whole"))
            score = np.mean([accuracy(labels, fit.doc_topic_.argmax(axis=1)) for fit in fits])
            found = {"accuracy": score, "seconds": seconds[method]}
            rows.append(logged({"corpus": name, "method": method} | found))
    show_by_corpus(rows)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    given = Parser(
        __doc__,
        corpora=SMALL,
        seeds="4,5,6",
        encoders=AUTO.name,
        cache="vectors",
        parts=(
            "meaning,bertopic,settings,codes,metadata,false_findings,waves,sweeps",
            "false_findings",
        ),
    ).given()
    for part in given.parts:
        globals()[part]()
