"""Everything around the sweeps, each as a ratio to a baseline in the same run."""

import gzip
import json
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from time import perf_counter
from typing import Any

import numpy as np
import pandas as pd
from common import held_out, load_counts, parser, show
from peers import adapter

import ladle
from ladle.cluster import engine_for
from ladle.cluster.connection import connect
from ladle.cluster.packing import pack
from ladle.priors import Alpha, Eta
from ladle.sampling.plan import make_plan
from ladle.sampling.sharded import ShardedChain


def seconds(action: Callable[[], Any], repeats: int = 1) -> float:
    times = []
    for _ in range(repeats):
        start = perf_counter()
        action()
        times.append(perf_counter() - start)
    return float(np.median(times))


def reading(data: Path) -> Any:
    """Seconds from raw 20ng to a corpus."""
    from sklearn.feature_extraction.text import CountVectorizer

    with gzip.open(data / "text" / "20ng.jsonl.gz") as file:
        texts = [json.loads(line)["text"] for line in file]
    ladle.Corpus.from_texts(texts[:5])
    return {
        "CountVectorizer": seconds(
            lambda: CountVectorizer(stop_words="english").fit_transform(texts)
        ),
        "ladle": seconds(lambda: ladle.Corpus.from_texts(texts)),
        "ladle, ten times over": seconds(lambda: ladle.Corpus.from_texts(texts * 10)),
    }


def labels(data: Path) -> Any:
    """NMI between top topic and label, K = the number of labels, mean of three seeds."""
    from sklearn.metrics import normalized_mutual_info_score as nmi

    found = {}
    for name in ("sogou", "20ng"):
        corpus = ladle.Corpus.read(data / "text" / f"{name}.jsonl.gz")
        truth = corpus.metadata["label"]
        fits = (
            ladle.LDA(truth.nunique(), n_starts=0, random_state=seed).fit(corpus)
            for seed in range(3)
        )
        found[name] = np.mean([nmi(truth, lda.doc_topic_.argmax(axis=1)) for lda in fits])
    return found


def transform(data: Path) -> Any:
    """Mixes of 20ng's held-out documents at K = 100, each tool with its own 50-sweep model."""
    split, found = held_out(data, "20ng"), {}
    rows = np.flatnonzero(split.seen.sum(axis=1))
    unseen = split.unseen[rows].tocoo()
    for tool in ("ladle", "tomotopy", "topica"):
        fitted = adapter(tool).fit(split.train, 100, 2, 0, 50)
        infer, start = fitted.prepare(split.seen[rows]), perf_counter()
        mixes = infer()
        speed = len(rows) / (perf_counter() - start)
        log_p = np.log((mixes[unseen.row] * fitted.topic_word.T[unseen.col]).sum(axis=1))
        perplexity = np.exp(-(unseen.data @ log_p) / unseen.data.sum())
        judged = split.score(fitted.topic_word, fitted.alpha)["perplexity"]
        found[tool] = {
            "documents a second": speed,
            "perplexity": perplexity,
            "with the judge's mixes": judged,
        }
    return pd.DataFrame(found)


def adding(data: Path) -> Any:
    """A tenth of 20ng added to a model of the rest, beside a fit of all of it; K = 50."""
    split = held_out(data, "20ng")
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


def samplers(data: Path) -> Any:
    """The time that `auto` takes over that of the better kernel, in sweeps 21 to 25."""
    found: dict[str, dict[int, float]] = {}
    for name in ("20ng", "tweets"):
        corpus = ladle.Corpus.from_matrix(load_counts(data, name))
        for k in (5, 100, 200, 400, 1000, 5000):
            auto = ladle.Chain(corpus, k).sweep(20)
            chains = {
                s: ladle.Chain(corpus, k, sampler=s, assignments=auto.assignments)
                for s in ("dense", "sparse")
            }
            times = {s: seconds(chain.sweep, 5 if k < 1000 else 1) for s, chain in chains.items()}
            found.setdefault(name, {})[k] = times[auto.sampler] / min(times.values())
    return pd.DataFrame(found)


def threads(data: Path) -> Any:
    """Speed-up on imdb at K = 100: measured on 2 threads, and predicted from single cells."""
    corpus = ladle.Corpus.from_matrix(load_counts(data, "imdb"))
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


def sweep(chain: ShardedChain, n_sweeps: int) -> None:
    end = chain.n_sweeps + n_sweeps
    while chain.n_sweeps < end:
        chain.advance(end)


def cluster(data: Path, k: int = 100) -> Any:
    """Milliseconds a turn on imdb at K = 100: two threads, and two single-thread workers."""
    corpus = ladle.Corpus.from_matrix(load_counts(data, "imdb"))
    found = {}
    with connect("local", 2) as client:
        client.wait_for_workers(2)
        given = (
            make_plan(corpus, k),
            Alpha.checked(0.1, k),
            Eta.checked(0.01, len(corpus.vocabulary)),
        )
        chains = [ShardedChain(corpus, *given, 0, engine_for(c, 2)) for c in (None, client)]
        # Blocks shrink on the wire as the counts grow sparse.
        for n_sweeps in (3, 100):
            for chain in chains:
                sweep(chain, n_sweeps - chain.n_sweeps)
            times = [[seconds(partial(sweep, chain, 3)) for chain in chains] for _ in range(9)]
            turns = 1000 * np.median(times, axis=0) / 3 / chains[0].plan.partitions
            blocks = chains[0]._engine.group.blocks.values()
            found[f"after {n_sweeps} sweeps"] = {
                "threads": turns[0],
                "workers": turns[1],
                "share of speed": turns[0] / turns[1],
                "MB a block": np.mean([len(pack(block)) for block in blocks]) / 1e6,
            }
    return pd.DataFrame(found)


def cluster_1000(data: Path) -> Any:
    """The same at K = 1000."""
    return cluster(data, 1000)


def partitions(data: Path) -> Any:
    """Nanoseconds a token on one thread, on imdb at K = 1000 after 50 sweeps, by partitions."""
    corpus = ladle.Corpus.from_matrix(load_counts(data, "imdb"))
    start, found = ladle.Chain(corpus, 1000).sweep(50).assignments, {}
    for n in (16, 64, 256):
        chain = ladle.Chain(corpus, 1000, partitions=n, n_jobs=1, assignments=start)
        found[n] = seconds(chain.sweep, 3) / len(start) * 1e9
    return found


def starting(data: Path) -> Any:
    """Seconds for whole commands, with compiled kernels cached."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "a.txt").write_text(
            "".join(f"red{n % 7} fox{n % 11} jumps{n % 5}\n" for n in range(100))
        )
        commands = {"help": "--help", "train on 100 documents": "train a.txt -k 5 -o out --force"}
        run = partial(subprocess.run, cwd=folder, capture_output=True, check=True)
        return {
            name: seconds(partial(run, [sys.executable, "-m", "ladle", *line.split()]), 3)
            for name, line in commands.items()
        }


def main() -> None:
    around = reading, labels, transform, adding, starting
    sweeping = samplers, threads, partitions, cluster, cluster_1000
    tasks = {task.__name__: task for task in around + sweeping}
    given = parser(__doc__, tasks=",".join(tasks)).parse_args()
    for task in map(tasks.__getitem__, given.tasks):
        found = task(given.data)
        show(str(task.__doc__), pd.Series(found) if isinstance(found, dict) else found, 3)


if __name__ == "__main__":
    main()
