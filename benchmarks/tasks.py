"""Inference, threads, partitions and workers, each beside a baseline in the same run."""

from functools import partial
from itertools import pairwise, product
from time import perf_counter, process_time
from typing import Any
from unittest.mock import patch

import numpy as np
import pandas as pd
from common import Parser, in_turns, logged, show
from corpora import held_out, load_counts, read
from joblib import Parallel, delayed
from peers import adapter

import ladle
from ladle.core.priors import Alpha, Eta
from ladle.sampling.cluster import engine_for
from ladle.sampling.cluster.connection import connect
from ladle.sampling.cluster.packing import pack
from ladle.sampling.engine_chain import EngineChain
from ladle.sampling.plan import make_plan


def seconds(action: Any, n_runs: int = 1) -> float:
    return float(in_turns({0: action}, n_runs)[0])


def corpus_of(given: Any, name: str) -> ladle.Corpus:
    return ladle.Corpus.from_matrix(load_counts(given.data, name))


def transform(given: Any) -> Any:
    """Mixes of held-out documents at K = 100, each tool with its own 50-sweep model.

    The excess is the perplexity of a tool's mixes over that of the judge's, on the same topics.
    A peer doubles its sweeps until its excess is within a point of Ladle's, or it takes 20 s.
    """
    split, found = held_out(given.data, *given.corpus), {}
    rows = np.flatnonzero(split.seen.sum(axis=1))
    for tool in ("ladle", "tomotopy", "topica"):
        fitted = adapter(tool).fit(split.train, 100, 2, 0, 50)
        mixes = split.mixes(fitted.topic_word, fitted.alpha)
        judged = split.perplexity(fitted.topic_word, mixes)
        for sweeps in 2 ** np.arange(1, 10):
            infer, start = fitted.prepare(split.seen[rows], int(sweeps)), perf_counter()
            mixes[rows], taken = infer(), perf_counter() - start
            excess = 100 * (split.perplexity(fitted.topic_word, mixes) / judged - 1)
            if tool == "ladle" or excess <= found["ladle"]["excess, %"] + 1 or taken > 20:
                break
        speed = len(rows) / (seconds(infer, 3) if taken < 5 else taken)
        sweeps = np.nan if tool == "ladle" else sweeps
        found[tool] = {"documents a second": speed, "excess, %": excess, "sweeps": sweeps}
    return pd.DataFrame(found)


def default_fit(given: Any) -> Any:
    """Seconds of a default fit on two threads, beside ten times 100 sweeps of tomotopy."""
    found = {}
    for name, k in product([*given.corpus, *given.others, *given.large], (20, 50)):
        counts = load_counts(given.data, name)
        theirs = adapter("tomotopy").sample(counts, k, 2, 100, 0)
        ours = adapter("ladle").fit(counts, k, 2, 0).seconds
        peer = theirs.setup_seconds + 10 * theirs.sweep_seconds
        found[f"{name}, {k}"] = logged({"ladle": ours, "tomotopy": peer, "ratio": peer / ours})
    table = pd.DataFrame(found).T
    table.loc["geometric mean"] = np.exp(np.log(table).mean())
    return table


def one_text(given: Any) -> Any:
    """Milliseconds for a text of the demo on one thread, alone and in a batch; K = 24."""
    corpus = read(None, "demo")
    lda = ladle.LDA(24, max_iter=100, n_starts=0, random_state=0).fit(corpus).set_params(n_jobs=1)
    texts = corpus.texts_at(range(0, len(corpus), 5))
    actions = {
        "alone": lambda: [lda.transform([text]) for text in texts],
        "in a batch": partial(lda.transform, texts),
    }
    alone, in_batch = 1000 * in_turns(actions) / len(texts)
    return {"alone": alone, "in a batch": in_batch, "ratio": alone / in_batch}


def long_document(given: Any) -> Any:
    """A sweep of 160,000 tokens as one document, over one of them in documents of 100."""
    corpus = corpus_of(given, *given.corpus)
    words = np.random.default_rng(0).choice(corpus.words, 160_000)
    found = {}
    for k in 20, 100, 1000:
        chains = [
            ladle.Chain(
                ladle.Corpus(words, np.arange(0, 160_001, n), corpus.vocabulary), k, n_jobs=1
            )
            for n in (160_000, 100)
        ]
        whole, short = in_turns({n: partial(c.sweep(20).sweep, 10) for n, c in enumerate(chains)})
        found[k] = whole / short
    return found


def adding(given: Any) -> Any:
    """A tenth of the corpus added to a model of the rest, beside a fit of all of it; K = 50."""
    split = held_out(given.data, *given.corpus)
    cut = split.train.shape[0] * 9 // 10
    grown, whole = (
        ladle.LDA(50, n_starts=0, random_state=0).fit(split.train[:cut]),
        ladle.LDA(50, n_starts=0, random_state=0),
    )
    times = (
        seconds(lambda: grown.resume(add=split.train[cut:])),
        seconds(lambda: whole.fit(split.train)),
    )
    scores = [
        split.score(lda.topic_word_, lda.doc_topic_prior_)["perplexity"] for lda in (grown, whole)
    ]
    bare = ladle.Chain(whole.corpus_, 50, whole.doc_topic_prior_, whole.topic_word_prior_)
    sweeps_alone = seconds(partial(bare.sweep, whole.n_iter_))
    return pd.DataFrame(
        {"seconds": [*times, sweeps_alone], "perplexity": [*scores, np.nan]},
        ["added", "refit", "its sweeps alone"],
    )


def freezing(given: Any) -> Any:
    """A tenth of the large corpus added in ten parts with `freeze`, beside a refit; K = 50."""
    split = held_out(given.data, *given.large)
    cuts = np.linspace(0.9 * split.train.shape[0], split.train.shape[0], 11).astype(int)
    rows = []
    for seed in range(3):
        grown, whole = (ladle.LDA(50, n_starts=0, random_state=seed) for _ in range(2))
        grown.fit(split.train[: cuts[0]])
        few = split.train[cuts[0] : cuts[0] + 100]
        row = {
            f"seconds to add 100, freeze={freeze}": seconds(
                partial(ladle.LDA.from_model(grown.model_).resume, add=few, freeze=freeze)
            )
            for freeze in ((True, False) if seed == 0 else ())
        }
        for first, end in pairwise(cuts):
            grown.resume(add=split.train[first:end], freeze=True)
        for name, lda in {"frozen": grown, "refit": whole.fit(split.train)}.items():
            score = split.score(lda.topic_word_, lda.doc_topic_prior_)
            row[f"perplexity, {name}"] = score["perplexity"]
        rows.append(row)
    return pd.DataFrame(rows).mean()


def samplers(given: Any) -> Any:
    """The time that `auto` takes over that of the better kernel, after 20 sweeps."""
    corpus, found = corpus_of(given, *given.corpus), {}
    for k in (100, 200, 300, 400, 600, 1000):
        auto = ladle.Chain(corpus, k).sweep(20)
        chain = partial(ladle.Chain, corpus, k, assignments=auto.assignments)
        times = in_turns({sampler: chain(sampler=sampler).sweep for sampler in ("dense", "sparse")})
        found[k] = times[auto.sampler] / times.min()
    return found


def crowding(given: Any) -> Any:
    """Time with too many threads for the cores, over that with just enough; K = 100."""
    corpus = corpus_of(given, *given.corpus)
    chains = {n: ladle.Chain(corpus, 100, n_jobs=n) for n in (2, 8)}
    with patch("joblib.cpu_count", lambda: 8):  # as if other programs had taken the cores
        chains["unseen"] = ladle.Chain(corpus, 100, n_jobs=8)
    times = in_turns({n: partial(c.sweep, 10) for n, c in chains.items()}, 5, process_time)

    def two_fits(n_jobs: int) -> None:
        fit = delayed(lambda: ladle.Chain(corpus, 100, n_jobs=n_jobs).sweep(30).n_sweeps)
        Parallel(2)([fit(), fit()])

    two_fits(1)
    one, two = in_turns({n: partial(two_fits, n) for n in (1, 2)})
    return {
        "processor time, 8 threads asked for": times[8] / times[2],
        "processor time, 8 threads running": times["unseen"] / times[2],
        "two fits at once, 2 threads each": two / one,
    }


def threads(given: Any) -> Any:
    """Speed-up on the large corpus at K = 100: on 2 threads, and predicted from single cells."""
    corpus = corpus_of(given, *given.large)
    one, two = (ladle.Chain(corpus, 100, n_jobs=n).sweep(3) for n in (1, 2))
    measured = np.median([seconds(one.sweep) / seconds(two.sweep) for _ in range(7)])
    group, n = one._chain._engine.group, one.partitions
    job, work = group._make_job(range(n)), group._workspaces[0]

    def run(cells: Any) -> float:
        alone = job._replace(cells=cells, per_turn=1, keys=np.array([1]))
        return seconds(
            lambda: group.layout.run_job(alone._replace(counters=np.zeros(24, np.int64)), work)
        )

    cells = np.median(
        [[run(job.cells[c : c + 1]) for c in range(n * n)] for _ in range(5)], axis=0
    ).reshape(n, n)
    # The serial part is at most a whole sweep of as many cells with next to nothing in them.
    serial = seconds(
        ladle.Chain(ladle.Corpus.from_matrix(np.eye(n)), 100, partitions=n, n_jobs=1).sweep, 9
    )

    def turn(times: Any, n_threads: int) -> float:
        busy = np.zeros(n_threads)
        for time in times:
            busy[busy.argmin()] += time
        return busy.max()

    predicted = {
        f"{t} predicted": cells.sum() / (serial + sum(turn(row, t) for row in cells))
        for t in (2, 8, 16)
    }
    return {"2 measured": measured, **predicted, "serial ms": 1000 * serial}


def cluster(given: Any, k: int = 100) -> Any:
    """Milliseconds a turn on the large corpus after 100 sweeps: two threads, and two workers."""
    corpus = corpus_of(given, *given.large)
    start = ladle.Chain(corpus, k).sweep(100).assignments
    priors = Alpha.checked(0.1, k), Eta.checked(0.01, len(corpus.vocabulary))
    with connect("local", 2) as client:
        client.wait_for_workers(2)
        chains = [
            EngineChain(corpus, make_plan(corpus, k), *priors, 0, engine_for(c, 2), start)
            for c in (None, client)
        ]
        times = in_turns({n: partial(chain.sweep, 3) for n, chain in enumerate(chains)}, 11)
    on_threads, on_workers = 1000 * times / 3 / chains[0].plan.partitions
    blocks = chains[0]._engine.group.blocks.values()
    return {
        "threads": on_threads,
        "workers": on_workers,
        "share of speed": on_threads / on_workers,
        "MB a block": np.mean([len(pack(block)) for block in blocks]) / 1e6,
    }


def cluster_1000(given: Any) -> Any:
    """The same at K = 1000."""
    return cluster(given, 1000)


def partitions(given: Any) -> Any:
    """Nanoseconds a token on one thread, at K = 1000 after 50 sweeps, by partitions."""
    corpus = corpus_of(given, *given.corpus)
    start = ladle.Chain(corpus, 1000).sweep(50).assignments
    chain = partial(ladle.Chain, corpus, 1000, n_jobs=1, assignments=start)
    return in_turns({n: chain(partitions=n).sweep for n in (8, 32, 128, 256)}, 7) / len(start) * 1e9


def main() -> None:
    listed = [transform, default_fit, one_text, long_document, adding, freezing, samplers]
    listed += [crowding, threads, partitions, cluster, cluster_1000]
    tasks = {task.__name__: task for task in listed}
    given = Parser(
        __doc__,
        tasks=",".join(tasks),
        corpus=("20ng", "simulated"),
        others=("nips", ""),
        large=("imdb", "demo"),
    ).given()
    for task in map(tasks.__getitem__, given.tasks):
        found = task(given)
        show(str(task.__doc__), pd.Series(found) if isinstance(found, dict) else found, 3)


if __name__ == "__main__":
    main()
