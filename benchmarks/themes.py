"""Themes, names and quotes: how good they are, and what they cost."""

import warnings
from dataclasses import replace
from functools import cache
from itertools import permutations, product
from pathlib import Path
from time import perf_counter
from typing import Any

import corpora
import numpy as np
import pandas as pd
from common import Parser, logged, show
from priors import accuracy
from sklearn.metrics import adjusted_rand_score
from small import SMALL

import ladle
from ladle.corpus.embedding import embedded
from ladle.evaluate.language import language_of
from ladle.model.outline import NO_OUTLINE, POOR_FIT_BELOW
from ladle.outline.labelling import outlined
from ladle.outline.name_fit import NameChecker
from ladle.report import themes as shown
from ladle.report.privacy import for_own_screen
from ladle.text.encoder import AUTO, encoder_for

KINDS = "words", "vectors"
JUDGES = {"en": "all-MiniLM-L6-v2", "zh": "paraphrase-multilingual-MiniLM-L12-v2"}
NAMED_TOPICS = {"nhs": 20, "clinc": 40}


@cache
def labelled(name: str) -> tuple[ladle.Corpus, Any]:
    corpus = corpora.read(given.data, name, text="text")
    column = "coarse" if "coarse" in corpus.metadata else corpora.LABEL
    return corpus, corpus.metadata[column].to_numpy()


def vectors_of(name: str, encoder: str = AUTO.name) -> Any:
    path = Path(given.cache[0], f"{Path(encoder).name}.{name.replace('/', '-')}.npy")
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        np.save(path, embedded(labelled(name)[0], encoder_for(encoder), ()))
    return np.load(path)


@cache
def fitted(name: str, kind: str, n_topics: Any, seed: int) -> ladle.LDA:
    vectors = vectors_of(name) if kind == "vectors" else None
    return ladle.LDA(n_topics, random_state=seed).fit(labelled(name)[0], vectors=vectors)


def tops(lda: ladle.LDA) -> Any:
    return lda.doc_topic_.argmax(axis=1)


def show_means(title: str, rows: list[dict[str, Any]]) -> None:
    table = pd.DataFrame(rows).groupby(["kind", "corpus"], sort=False).mean().sort_index(level=0)
    show(title, table, 3)


def levels() -> None:
    """The default fit, cut at people's number of labels, against a fit that is told that number."""
    rows = []
    for name, kind, seed in product(given.corpora, KINDS, given.seeds):
        labels, lda = labelled(name)[1], fitted(name, kind, "auto", seed)
        n = len(set(labels))
        found = {
            "K": lda.n_components_,
            "cut": accuracy(labels, tops(lda.coarser(min(n, lda.n_components_)))),
            "told": accuracy(labels, tops(fitted(name, kind, n, seed))),
        }
        rows.append(logged({"corpus": name, "kind": kind} | found))
    show_means("Accuracy", rows)


def recurrence() -> None:
    """How the default themes come back in whole fits with the other seeds."""
    rows, pairs = [], []
    for name, kind, (seed, other) in product(given.corpora, KINDS, permutations(given.seeds, 2)):
        ours, theirs = (fitted(name, kind, "auto", each) for each in (seed, other))
        n, stated = len(table := ours.themes()), table["reliability"]
        overlaps = {
            level: ladle.compare(ours.coarser(level), theirs.coarser(level))["overlap"]
            for level in range(4, 1 + min(12, -(-ours.n_components_ // 2)))
        }
        found = {
            "themes": n,
            "stated": stated.mean(),
            "found": overlaps[n].mean(),
            "at any level": np.mean([each.mean() for each in overlaps.values()]),
            "ARI": adjusted_rand_score(tops(ours.coarser(n)), tops(theirs.coarser(n))),
        }
        rows.append({"corpus": name, "kind": kind} | found)
        pairs.append(pd.DataFrame({"stated": stated, "found": overlaps[n]}))
    show_means("Top words that come back", rows)
    table = pd.concat(pairs)
    bands = pd.cut(table["stated"], [0, 0.5, 0.7, 1.01], right=False)
    show("By stated reliability", table.groupby(bands)["found"].agg(["size", "mean"]), 3)


def names() -> None:
    """Another encoder sends each text to the nearest name. How many reach their own topic?"""
    rows = []
    for name, kind, seed in product(given.corpora, KINDS, given.seeds):
        lda = fitted(name, kind, NAMED_TOPICS.get(name, "auto"), seed)
        judge, table = JUDGES[language_of(lda.model_)], lda.topics(3)
        found, is_placed = {}, lda.model_.is_placed
        for how, called in ("three words", table["words"].map(", ".join)), ("name", table["name"]):
            points = encoder_for(judge).embed(list(called))
            nearest = (vectors_of(name, judge) @ points.T).argmax(axis=1)
            found[how] = np.mean((nearest == tops(lda))[is_placed])
        checker, groups = NameChecker(lda.model_), [(topic,) for topic in table["topic"]]
        for how, shift in ("poor", 0), ("poor if another's", 1):
            fits = checker.fits(dict(zip(groups, np.roll(table["name"], shift), strict=True)))
            found[how] = np.mean(np.array(list(fits.values())) < POOR_FIT_BELOW)
        rows.append(logged({"corpus": name, "kind": kind} | found))
    show_means("Texts that find their topic, and names that are marked", rows)


def cost() -> None:
    """The tree, names, picture and quotes, beside the rest of a default fit."""
    rows = []
    for name, kind in product(given.large, KINDS):
        labelled(name), vectors_of(name)
        start = perf_counter()
        model = fitted(name, kind, "auto", given.seeds[0]).model_
        whole, start = perf_counter() - start, perf_counter()
        model = outlined(replace(model, outline=NO_OUTLINE))
        in_fit = perf_counter() - start
        shown.picture(model), shown.quoted(model, for_own_screen(labelled(name)[0]))
        found = {"K": model.n_topics, "fit": whole - in_fit, "added": perf_counter() - start}
        rows.append(logged({"corpus": name, "kind": kind} | found))
    show_means("Seconds", rows)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    given = Parser(
        __doc__,
        corpora=f"nhs,clinc,csl,{SMALL}",
        large="whole/stackoverflow,20ng",
        seeds="4,5,6",
        cache="vectors",
        parts="levels,recurrence,names,cost",
    ).given()
    for part in given.parts:
        globals()[part]()
