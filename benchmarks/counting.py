"""Counts from a sample, against people's codes for all answers, a plain sample and regression."""

import resource
import warnings
from functools import cache
from pathlib import Path
from time import perf_counter
from typing import Any, NamedTuple

import corpora
import numpy as np
import pandas as pd
from common import Parser, in_fresh_process, logged, show
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import normalize

import ladle
from ladle.corpus.embedding import embedded
from ladle.counting.predictor import APPLIES_FROM
from ladle.text.encoder import AUTO, encoder_for

LEAST_SHARE = 0.02  # of the answers, for a code to be scored; all codes are given to Ladle
N_TOPICS, N_FITS = 20, 3


class Coded(NamedTuple):
    corpus: ladle.Corpus
    lists: list[list[str]]
    truth: pd.DataFrame  # texts x scored codes


@cache
def coded(name: str) -> Coded:
    corpus = corpora.read(given.data, name, text="text")
    lists = [[] if cell == "[]" else cell.split("; ") for cell in corpus.metadata["codes"]]
    table = pd.Series(map("|".join, lists)).str.get_dummies().drop(columns="", errors="ignore")
    return Coded(corpus, lists, table.loc[:, table[corpus.is_answered].mean() >= LEAST_SHARE])


def vectors_of(name: str) -> Any:
    path = Path(given.cache[0], f"{Path(AUTO.name).name}.{Path(name).name}.npy")
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        np.save(path, embedded(coded(name).corpus, encoder_for("auto"), ()))
    return normalize(np.load(path))


@cache
def fitted(name: str, kind: str, seed: int) -> Any:
    corpus, lda = coded(name).corpus, ladle.LDA(N_TOPICS, random_state=seed)
    if kind == "useless":  # neither the words nor the vectors have anything to do with the codes
        order = np.random.default_rng(seed).permutation(len(corpus))
        return lda.fit(corpus[order], vectors=vectors_of(name)[order]).model_
    return lda.fit(corpus, vectors=vectors_of(name) if kind == "vectors" else None).model_


def with_sample(name: str, kind: str, n_rows: int, seed: int) -> tuple[ladle.LDA, Any]:
    corpus, lists, _ = coded(name)
    codebook = sorted(set().union(*lists))
    if kind == "labels":  # the codes are topics too, so the fit has seen them
        rows = np.random.default_rng(seed).permutation(np.flatnonzero(corpus.is_answered))[:n_rows]
        labels = pd.Series(lists, dtype=object)[rows].reindex(range(len(corpus)))
        lda = ladle.LDA(len(codebook) + 3, random_state=seed)
        return lda.fit(corpus, labels=labels, at_random=True), rows
    model = fitted(name, kind, seed % N_FITS)
    lda = ladle.LDA.from_model(model)
    lda._model = model  # which keeps the texts' letters from one sample to the next
    rows = lda.sample(n_rows, seed)
    lda.add_codes(rows.assign(codes=[lists[row] for row in rows.index]), codebook=codebook)
    return lda, rows.index.to_numpy()


def designs(name: str, seed: int) -> dict[str, dict[str, Any]]:
    """Groups, weights and respondents. Most go with the codes, which is the hard case."""
    corpus, lists, truth = coded(name)
    random, n_texts = np.random.default_rng(seed), len(corpus)
    lean = truth.to_numpy() @ random.normal(size=truth.shape[1]) + random.normal(size=n_texts)
    by_code = np.lexsort((random.random(n_texts), ["|".join(own) for own in lists]))
    is_loose = random.random(n_texts) < 0.5
    by_code[is_loose] = random.permutation(by_code[is_loose])
    return {
        "all": {},
        "by group": {"by": np.digitize(lean, np.quantile(lean, [0.2, 0.5]))},
        "weighted": {"weights": np.exp(0.5 * lean / lean.std())},
        "by respondent": {"per": random.permutation(n_texts) // 3},
        "who repeat": {"per": np.argsort(by_code) // 3},
    }


def true_shares(truth: pd.DataFrame, by: Any = None, per: Any = None, weights: Any = None) -> Any:
    if by is not None:
        return truth.groupby(by).mean().stack()
    table = truth if per is None else truth.groupby(per).max()
    shares = pd.Series(np.average(table, axis=0, weights=weights), truth.columns)
    return pd.concat({"(all)": shares})


def one_sample(name: str, kind: str, n_rows: int, seed: int) -> dict[str, Any]:
    (lda, rows), truth = with_sample(name, kind, n_rows, seed), coded(name).truth
    is_answered = lda.model_.require_documents().corpus.is_answered
    truth = truth[is_answered]  # the answers are the base of Ladle's shares
    found: dict[str, Any] = {}
    for design, options in designs(name, seed).items():
        table = lda.count(**options).set_index(["group", "code"])
        of_answers = {option: values[is_answered] for option, values in options.items()}
        shares = true_shares(truth, **of_answers)
        table = table.reindex(shares.index)
        is_held = (table["low"] <= shares) & (shares <= table["high"])
        found[design] = is_held[table["basis"] != "model"].mean()
        if design == "all":
            found["errors"] = (table["share"] - shares).to_numpy()
            found["plain errors"] = (truth.loc[rows].mean() - truth.mean()).to_numpy()
        if design == "by group":
            totals = truth.groupby(of_answers["by"]).sum()
            parts = (totals / totals.sum()).stack()
            found["group's part"] = (
                (table["of_code_low"] <= parts) & (parts <= table["of_code_high"])
            ).mean()
    suggested = lda.suggest()[is_answered].drop(rows)
    guesses = suggested["labels"].map("|".join).str.get_dummies().reindex(columns=truth.columns)
    found["F1"] = f1(truth.drop(rows), guesses.fillna(0))
    found["suggestions"] = [
        (probability, label in coded(name).lists[row])
        for row, labels, own in zip(
            suggested.index, suggested["labels"], suggested["probabilities"], strict=True
        )
        for label, probability in zip(labels, own, strict=True)
    ]
    for design, shares in ("even", [0.5, 0.5]), ("uneven", [0.7, 0.2, 0.1]):
        groups = np.random.default_rng(seed).choice(
            list("abc")[: len(shares)], len(is_answered), p=shares
        )
        tests = lda.effects(groups, of="codes", cluster="none").dropna()
        found[f"p < 0.05, {design}"] = (tests["p_value"][tests["code"].isin(truth)] < 0.05).mean()
        found[f"any finding, {design}"] = (tests["q_value"] < 0.05).any()
    return found


def f1(truth: Any, guesses: Any) -> float:
    truth, guesses = np.asarray(truth), np.asarray(guesses)
    return float(2 * (truth * guesses).sum() / (truth.sum() + guesses.sum()))


def worth(runs: pd.DataFrame) -> dict[str, float]:
    own, plain = (
        np.square(runs[name].tolist()).mean(axis=0) for name in ("errors", "plain errors")
    )
    return {
        "error, points": 100 * np.abs(runs["errors"].tolist()).mean(),
        "plain sample's": 100 * np.abs(runs["plain errors"].tolist()).mean(),
        "worth": plain.sum() / own.sum(),
        "least worth": (plain / own).min(),
    }


def accuracy() -> None:
    table, suggestions = {}, []
    for case in given.cases:
        kind, n_rows = case.split(":")
        for name in given.corpora:
            seeds = range(given.samples[0])
            runs = pd.DataFrame([one_sample(name, kind, int(n_rows), seed) for seed in seeds])
            table[case, name] = (
                worth(runs) | runs.select_dtypes(["number", "bool"]).mean().to_dict()
            )
            suggestions += runs["suggestions"].sum() if kind != "useless" else []
            logged({"case": case, "corpus": name} | table[case, name])
    show("By corpus", pd.DataFrame(table).T, 3)
    show("Means", pd.DataFrame(table).T.groupby(level=0).mean().T, 3)
    said = pd.DataFrame(suggestions, columns=["probability", "right"])
    bins = pd.cut(said["probability"], [0, 0.5, 0.7, 0.9, 0.97, 1])
    show("Suggestions", said.groupby(bins, observed=True).mean(), 3)


def regression() -> None:
    """Logistic regression for each code, on character n-grams or on the vectors."""
    table = {}
    for name in given.corpora:
        corpus, _, truth = coded(name)
        answers = np.flatnonzero(corpus.is_answered)
        truth = truth.iloc[answers].reset_index(drop=True)
        lengths = (1, 2) if corpus.summary()["language"] == "zh" else (3, 5)
        grams = TfidfVectorizer(
            analyzer="char_wb", ngram_range=lengths, min_df=2, sublinear_tf=True
        )
        words, vectors = grams.fit_transform(corpus.texts_at(answers)), vectors_of(name)[answers]
        for kind, features in (
            ("words", words),
            ("vectors", normalize(vectors - vectors.mean(axis=0))),
        ):
            runs = []
            for seed in range(given.samples[0] // 10):
                rows = np.random.default_rng(seed).permutation(len(truth))[:200]
                guesses = np.zeros(truth.shape)
                for code, own in enumerate(truth.to_numpy()[rows].T):
                    if own.any():
                        fit = LogisticRegression(C=100, solver="liblinear").fit(features[rows], own)
                        guesses[:, code] = fit.predict_proba(features)[:, 1]
                errors = [
                    (each.mean(axis=0) - truth.mean()).to_numpy()
                    for each in (guesses, truth.iloc[rows])
                ]
                score = f1(truth.drop(rows), np.delete(guesses, rows, 0) >= APPLIES_FROM)
                runs.append({"errors": errors[0], "plain errors": errors[1], "F1": score})
            table[kind, name] = worth(pd.DataFrame(runs)) | {"F1": pd.DataFrame(runs)["F1"].mean()}
    show("Logistic regression's mean probability", pd.DataFrame(table).T.groupby(level=0).mean(), 3)


def timed(texts: list[str], n_texts: int) -> dict[str, float]:
    """Count 40 codes in this many texts, each of which joins two of `texts`."""
    random = np.random.default_rng(0)
    pairs = random.integers(len(texts), size=(n_texts, 2))
    many = (
        texts[:n_texts] if len(texts) >= n_texts else [f"{texts[a]} {texts[b]}" for a, b in pairs]
    )
    lda = ladle.LDA(N_TOPICS, max_iter=20, n_starts=0, random_state=0).fit(many)
    del many
    rows, before = lda.sample(205), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    rows["codes"] = [[f"code {code}" for code in random.integers(40, size=2)] for _ in rows.index]
    seconds = []
    for n_coded in range(200, 206):
        start = perf_counter()
        lda.add_codes(rows[:n_coded]).count()
        seconds.append(perf_counter() - start)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return {
        "first": seconds[0],
        "next row": np.median(seconds[1:]),
        "GB before": before / 1e6,
        "GB": peak / 1e6,
    }


def speed() -> None:
    table = {}
    for size in given.sizes:
        name, n_texts = size.split(":")
        table[size] = logged(in_fresh_process(timed, corpora.texts(given.data, name), int(n_texts)))
    show("Seconds to count, and peak memory", pd.DataFrame(table).T)


warnings.simplefilter("ignore")
if __name__ == "__main__":
    given = Parser(
        __doc__,
        corpora="nhs-codes,hotel-zh,phone-zh",
        cases="vectors:200,words:200,vectors:100,useless:200",
        samples="200",
        sizes="nhs-codes:20000,20ng:18846,nhs-codes:1000000",
        cache="vectors",
        parts="accuracy,regression,speed",
    ).given()
    for part in given.parts:
        globals()[part]()
