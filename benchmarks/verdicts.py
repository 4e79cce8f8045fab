"""The verdict on real corpora, and on junk that is made from their words.

A cell is a corpus, K, and perhaps a number of documents to draw. Treatments follow, each after a
"+". `overlap` is what `reliability` estimates: the share of a topic's top words that its match in a
fit with another seed has. `accuracy` is as in small.py, among the documents that have no code.
"""

import warnings
from collections import Counter
from itertools import product
from time import perf_counter
from typing import Any

import corpora
import numpy as np
import pandas as pd
from common import Parser, logged, show
from priors import CODES_PER_LABEL, accuracy, word_lists

import ladle
from ladle.evaluate.verdict_evidence import checks_of
from ladle.text.encoder import encoder_for

SMALL = "20ng1000:20,sogou500:10,snippets:8,stackoverflow:20,biomedical:20,banking:77,thucnews:10"
FEW = "thucnews:10:200,tnews:15:200,stackoverflow:20:200,snippets:8:200"
MIXED = "restaurant-mixed:15,phone-mixed:15"
JUNK = "stackoverflow:5:600,thucnews:5:600"


def treated(cells: str, *treatments: str) -> str:
    return ",".join(f"{cell}+{each}" for each in treatments for cell in cells.split(","))


CELLS = ",".join(
    [
        f"20ng:20,sogou:10,demo:24,{SMALL},tnews:15,clinc:150,{FEW},{MIXED}",
        treated(f"thucnews:10,clinc:150,{FEW},{MIXED}", "vectors"),
        treated("snippets:8,banking:77,tnews:15", "vectors+codes", "codes"),
        treated(f"20ng:20,sogou:10,demo:24,{SMALL},tnews:15,{FEW}", "shuffled"),
        treated(JUNK, *(f"shuffled+{junk}" for junk in ("copies", "footer", "templates"))),
        treated(JUNK, "shuffled+language", "shuffled+vectors"),
    ]
)


def junk_from(texts: list[str], treatments: list[str], random: np.random.Generator) -> list[str]:
    """Words are dealt across the texts at random. Then comes something that is no subject."""
    corpus = ladle.Corpus.from_texts(texts, min_df=1)
    dealt = ladle.Corpus(random.permutation(corpus.words), corpus.offsets, corpus.vocabulary)
    texts = [" ".join(words) for words in word_lists(dealt)]
    fixed = [" ".join(random.choice(corpus.vocabulary, 10)) for _ in range(5)]
    if "copies" in treatments:
        return [max(texts, key=len)] * 12 + texts[12:]
    if "footer" in treatments:
        return [f"{text} {fixed[0]}" if n % 3 == 0 else text for n, text in enumerate(texts)]
    if "templates" in treatments:
        return [f"{fixed[n % 5]} {text}" for n, text in enumerate(texts)]
    if "language" in treatments:
        other = "thucnews" if texts[0].isascii() else "stackoverflow"
        return (
            texts[::2] + junk_from(corpora.texts(given.data, other), [], random)[: len(texts) // 2]
        )
    return texts


def prepared(cell: str) -> tuple[ladle.Corpus, int, dict[str, Any], Any]:
    """The corpus, K, what else `fit` is given, and each document's label if it has one."""
    place, *treatments = cell.split("+")
    name, n_topics, *size = place.split(":")
    corpus, random = corpora.read(given.data, name), np.random.default_rng(0)
    rows = random.permutation(len(corpus))[: int(size[0])] if size else np.arange(len(corpus))
    texts, labels, side = corpus.texts_at(rows), None, {}
    if "shuffled" in treatments:
        texts = junk_from(texts, treatments, random)
    elif column := next((c for c in (corpora.LABEL, "fine") if c in corpus.metadata), None):
        labels = corpus.metadata[column].iloc[rows].astype(str).reset_index(drop=True)
    if size or "shuffled" in treatments:
        corpus = ladle.Corpus.from_texts(texts)
    if "vectors" in treatments:
        side["vectors"] = encoder_for("auto").embed(texts)
    if "codes" in treatments:
        coded = labels.groupby(labels).sample(CODES_PER_LABEL, random_state=0)
        side["labels"], labels = coded.reindex(labels.index), labels.drop(coded.index)
    return corpus, int(n_topics), side, labels


def judged(cell: str) -> tuple[dict[str, Any], pd.DataFrame]:
    corpus, n_topics, side, labels = prepared(cell)
    fits, grades, costs = [], Counter(), []
    for seed in given.seeds:
        start = perf_counter()
        fits.append(ladle.LDA(n_topics, n_jobs=1, random_state=seed).fit(corpus, **side))
        fitted = perf_counter()
        grades[fits[-1].verdict().grade] += 1
        costs.append((perf_counter() - fitted) / (fitted - start))
    topics = pd.concat(
        lda.diagnostics()[["reliability"]].assign(
            overlap=np.mean([ladle.compare(lda, b).overlap for b in fits if b is not lda], axis=0),
            source=lda.model_.run.plan.kind,
        )
        for lda in fits
    )
    checks = [checks_of(lda.model_) for lda in fits]
    row = {
        "cell": cell,
        "grades": ", ".join(f"{n} {grade}" for grade, n in grades.items()),
        "least evidence": min(each.evidence for each in checks),
        "most evidence": max(each.evidence for each in checks),
        "flawed": np.mean([len({*c.repeated, *c.indistinct, *c.one_language}) for c in checks]),
        **topics[["reliability", "overlap"]].mean(),
        "cost": np.mean(costs),
    }
    if labels is not None:
        tops = (lda.doc_topic_.argmax(axis=1)[labels.index] for lda in fits)
        row["accuracy"] = np.mean([accuracy(labels.to_numpy(), top) for top in tops])
    if "labels" in side:
        row["kappa"] = np.mean([each.codes.kappa for each in checks])
    return logged(row), topics[:0] if "shuffled" in cell else topics.dropna()


def grades() -> None:
    rows, topics = zip(*map(judged, given.cells), strict=True)
    show("Verdicts", pd.DataFrame(rows).set_index("cell"))
    for source, table in pd.concat(topics).groupby("source"):
        levels = pd.cut(table["reliability"], [0, 0.5, 0.7, 2], right=False)
        found = table.groupby(levels)["overlap"].agg(["size", "mean"])
        show(f"Overlap by reliability, after a start of the kind {source}", found)
        print(f"Correlation: {table['reliability'].corr(table['overlap']):.2f}")


def refusals() -> None:
    """How often a fit refuses the encoder's vectors, in their own order and in two wrong ones."""
    rows = []
    for name in (cell.partition(":")[0] for cell in f"{SMALL},tnews".split(",")):
        texts = corpora.texts(given.data, name)
        texts = [texts[row] for row in np.random.default_rng(0).permutation(len(texts))[:1000]]
        vectors = encoder_for("auto").embed(texts)
        for size, seed in product((50, 200, 1000), given.seeds):
            random = np.random.default_rng(seed)
            drawn = random.permutation(len(texts))[:size]
            corpus = ladle.Corpus.from_texts([texts[row] for row in drawn])
            orders = {"own": drawn, "one off": np.roll(drawn, 1), "any": random.permutation(drawn)}
            found = {kind: is_refused(corpus, vectors[order]) for kind, order in orders.items()}
            rows.append(logged({"corpus": name, "texts": size} | found))
    show("Vectors refused", pd.DataFrame(rows).groupby("texts").mean(numeric_only=True))


def is_refused(corpus: ladle.Corpus, vectors: Any) -> bool:
    try:
        ladle.LDA(2, max_iter=1, n_starts=0).fit(corpus, vectors=vectors)
    except ladle.LadleError:
        return True
    return False


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    given = Parser(
        __doc__,
        cells=(CELLS, "demo:24,demo:24+shuffled"),
        seeds="4,5,6",
        parts=("grades,refusals", "grades"),
    ).given()
    for part in given.parts:
        globals()[part]()
