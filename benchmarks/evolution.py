"""Events that `evolve` finds where they were planted, and where periods were dealt at random.

Also how often `words_by` has any finding for groups that were drawn at random.

`cosine` takes every pattern of links between the same fits as an event, at several thresholds.
"""

import warnings
from itertools import pairwise, product
from typing import Any

import corpora
import numpy as np
import pandas as pd
from common import Parser, logged, show
from sklearn.metrics.pairwise import cosine_similarity

import ladle

THRESHOLDS = (0.3, 0.5, 0.7)
# Each period's topics, as tuples of themes. Between them are two each of the four events.
PLAN = (
    [(0,), (1,), (2,), (3,), (4, 5), (6,), (7,), (8, 9)],
    [(0,), (1,), (2,), (10,), (4,), (5,), (6, 7), (8, 9)],
    [(0, 1), (11,), (10,), (4,), (5,), (6, 7), (8,), (9,)],
)
PLANTED = {
    *[(0, "end", 3), (0, "birth", 10), (0, "split", 4), (0, "merge", 6)],
    *[(1, "end", 2), (1, "birth", 11), (1, "split", 8), (1, "merge", 0)],
}
# Documents per period, tokens per document, and the topics asked for; 8 is the true number.
DESIGNS = {"abstracts": (400, 60, 8), "headlines": (1000, 8, 8), "two spare topics": (400, 60, 10)}


def planted(n_documents: int, length: int, seed: int) -> tuple[Any, Any, list[Any]]:
    """A third of every topic is words that all of them share. Topics differ in size."""
    random = np.random.default_rng(seed)
    common, *themes = random.dirichlet(np.full(2000, 0.03), 13)
    topics = [
        np.array([common / 3 + np.mean([themes[t] for t in own], axis=0) * 2 / 3 for own in period])
        for period in PLAN
    ]
    counts = [
        random.multinomial(length, random.dirichlet(random.uniform(0.05, 0.15, 8), n_documents) @ t)
        for t in topics
    ]
    return np.vstack(counts), np.repeat(range(len(PLAN)), n_documents), topics


def by_cosine(models: list[Any], threshold: float) -> list[tuple[int, str, Any, Any]]:
    found = []
    for period, (earlier, later) in enumerate(pairwise(models)):
        links = cosine_similarity(earlier.topic_word_, later.topic_word_) >= threshold
        for topic, row in enumerate(links):
            if row.sum() != 1:
                found.append((period, "split" if row.any() else "end", [topic], row.nonzero()[0]))
        for topic, row in enumerate(links.T):
            if row.sum() != 1:
                found.append((period, "merge" if row.any() else "birth", row.nonzero()[0], [topic]))
    return found


def by_method(evolution: Any) -> dict[str, list[Any]]:
    ours = [
        (evolution.periods.index(row.period), row.event, row.topics, row.next_topics)
        for row in evolution.events.itertuples()
    ]
    return {"Ladle": ours} | {f"cosine {t}": by_cosine(evolution.models, t) for t in THRESHOLDS}


def with_planted_events() -> None:
    rows = []
    for (design, (n_documents, length, n_topics)), run in product(DESIGNS.items(), runs):
        counts, periods, truth = planted(n_documents, length, run)
        found = ladle.evolve(counts, periods, n_topics=n_topics, random_state=run, n_jobs=1)
        # A fitted topic is called by the first theme of the true topic that is nearest.
        called = [
            [plan[k][0] for k in cosine_similarity(model.topic_word_, true).argmax(axis=1)]
            for model, true, plan in zip(found.models, truth, PLAN, strict=True)
        ]
        for method, events in by_method(found).items():
            named = [
                (n, event, called[n][ours[0]] if event in ("end", "split") else called[n + 1][k[0]])
                for n, event, ours, k in events
            ]
            scores = {
                "found": len(PLANTED.intersection(named)) / len(PLANTED),
                "false per run": sum(event not in PLANTED for event in named),
            }
            rows.append(logged({"design": design, "method": method} | scores))
    show("Planted events", pd.DataFrame(rows).groupby(["design", "method"], sort=False).mean())


def dealt_at_random() -> None:
    rows = []
    for name in given.corpora:
        counts, labels = corpora.counted(given.data, name)
        for run in runs:
            periods = np.random.default_rng(run).permutation(counts.shape[0]) % 2
            n_topics = min(20, len(set(labels)))
            found = ladle.evolve(counts, periods, n_topics=n_topics, random_state=run, n_jobs=1)
            for method, events in by_method(found).items():
                scores = {"no event": not events, "events per run": len(events)}
                rows.append(logged({"corpus": name, "method": method} | scores))
    table = pd.DataFrame(rows)
    show("Dealt at random", table.groupby(["corpus", "method"], sort=False).mean())
    show("All corpora", table.drop(columns="corpus").groupby("method", sort=False).mean())


def words_of_random_groups(n_runs: int = 40) -> None:
    rates = {}
    for name in given.corpora:
        counts, labels = corpora.counted(given.data, name)
        lda = ladle.LDA(min(20, len(set(labels))), random_state=0, n_jobs=1).fit(counts)
        for design, chances in {"1:1": [0.5, 0.5], "1:9": [0.1, 0.9], "five": [0.2] * 5}.items():
            draws = np.random.default_rng(0).choice(len(chances), (n_runs, len(labels)), p=chances)
            found = [(lda.words_by(groups)["q_value"] < 0.05).any() for groups in draws]
            rates[name, design] = np.mean(found)
    show("Runs with any word at q < 0.05", pd.Series(rates).unstack(), 3)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    given = Parser(
        __doc__,
        corpora=("thucnews,stackoverflow,snippets,sogou500", "simulated"),
        seeds="101,110",
        parts="planted,dealt,words",
    ).given()
    runs = range(given.seeds[0], given.seeds[-1] + 1)
    if "planted" in given.parts:
        with_planted_events()
    if "dealt" in given.parts:
        dealt_at_random()
    if "words" in given.parts:
        words_of_random_groups()
