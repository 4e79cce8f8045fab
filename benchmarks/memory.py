"""Peak memory, set-up included and imports left out: beside tomotopy, with size, and on workers."""

import tempfile
from pathlib import Path
from time import perf_counter
from typing import Any

import numpy as np
import pandas as pd
from common import Parser, in_fresh_process, show
from corpora import load_counts

import ladle
from ladle.runtime.memory import spooled
from ladle.sampling.cluster.connection import connect

K, LENGTH, N_WORDS = 100, 200, 50_000


def megabytes(field: str) -> float:
    lines = Path("/proc/self/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(field)) / 1024


def warm_baseline() -> float:
    """Load the kernels, forget the peak so far, and return what is in use."""
    ladle.LDA(K, max_iter=300, n_starts=0).fit(np.eye(3))
    Path("/proc/self/clear_refs").write_text("5")
    return megabytes("VmRSS")


def chain_bytes(tool: str, data: Path | None, name: str) -> float:
    import tomotopy

    counts = load_counts(data, name)
    names = np.arange(counts.shape[1]).astype(str).astype(object)
    before = warm_baseline()
    if tool == "ladle":
        ladle.Chain(ladle.Corpus.from_matrix(counts), K, n_jobs=2).sweep(2)
    else:
        model = tomotopy.LDAModel(k=K)
        for row in map(slice, counts.indptr[:-1], counts.indptr[1:]):
            model.add_doc(np.repeat(names[counts.indices[row]], counts.data[row]).tolist())
        model.train(2, workers=2)
    return (megabytes("VmHWM") - before) * 2**20 / counts.sum()


def simulated(path: Path, millions: int) -> ladle.Corpus:
    """The first tokens of the file, left on disk as a cluster's client keeps them."""
    with path.open("rb") as file:
        words = spooled((np.fromfile(file, np.int32, 10**6) for _ in range(millions)), np.int32)
    return ladle.Corpus(words, np.arange(0, len(words) + 1, LENGTH), N_WORDS)


def at_size(path: Path, millions: int) -> dict[str, float]:
    before = warm_baseline()
    chain = ladle.Chain(simulated(path, millions), K, n_jobs=2)
    start = perf_counter()
    chain.sweep(3)
    seconds = perf_counter() - start
    return {
        "ns a token": seconds / 3 / millions * 1000,
        "bytes a token": (megabytes("VmHWM") - before) * 1.048576 / millions,
    }


def fit_peaks(path: Path, millions: int, client: Any = None) -> list[float]:
    workers = client.run(warm_baseline) if client else {}
    before = warm_baseline()
    lda = ladle.LDA(K, max_iter=2, n_jobs=2, client=client).fit(simulated(path, millions))
    lda.save(path.with_name("model.ladle"))
    peaks = client.run(megabytes, "VmHWM") if client else {}
    return [megabytes("VmHWM") - before, *(peaks[worker] - workers[worker] for worker in workers)]


def main() -> None:
    given = Parser(__doc__, corpus=("imdb", "demo"), millions="10,100").given()
    per_token = {
        tool: in_fresh_process(chain_bytes, tool, given.data, *given.corpus)
        for tool in ("ladle", "tomotopy")
    }
    show(
        "K = 100: peak bytes a token",
        pd.Series(per_token | {"ratio": per_token["ladle"] / per_token["tomotopy"]}),
    )
    with tempfile.TemporaryDirectory() as folder:
        path, most = Path(folder, "words"), max(given.millions)
        ladle.simulate(most * 10**6 // LENGTH, N_WORDS, K, length=LENGTH).corpus.words.tofile(path)
        show(
            "Simulated, by million tokens",
            pd.DataFrame({n: in_fresh_process(at_size, path, n) for n in given.millions}),
        )
        (alone,) = in_fresh_process(fit_peaks, path, most)
        with connect("local", 4) as client:
            client.wait_for_workers(4)
            peaks = pd.Series(fit_peaks(path, most, client), ["client", *["worker"] * 4])
        show(f"Fit and save on 4 workers: share of one machine's {alone:,.0f} MB", peaks / alone)


if __name__ == "__main__":
    main()
