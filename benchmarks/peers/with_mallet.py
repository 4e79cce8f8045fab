"""Needs the `mallet` program on the PATH."""

import re
import subprocess
import tempfile
from pathlib import Path
from time import perf_counter
from typing import Any

import numpy as np

from peers import ALPHA, ETA, Fitted, Sampled, read_state, word_lists

DEFAULT_ALPHA_SUM, DEFAULT_BETA = 5.0, 0.01  # MALLET learns neither unless asked


def fit(counts: Any, n_topics: int, threads: int, seed: int, sweeps: int | None = None) -> Fitted:
    alpha = DEFAULT_ALPHA_SUM / n_topics
    state = sample(counts, n_topics, threads, sweeps or 1000, seed, alpha, DEFAULT_BETA)
    table = np.full((n_topics, counts.shape[1]), DEFAULT_BETA)
    np.add.at(table, (state.topics, state.words), 1)
    mixes = np.zeros((state.documents.max() + 1, n_topics))
    np.add.at(mixes, (state.documents, state.topics), 1)
    seconds = state.setup_seconds + state.sweep_seconds
    return Fitted(seconds, table, np.full(n_topics, alpha), top_topics=mixes.argmax(axis=1))


def sample(
    counts: Any,
    n_topics: int,
    threads: int,
    sweeps: int,
    seed: int,
    alpha: float = ALPHA,
    eta: float = ETA,
) -> Sampled:
    with tempfile.TemporaryDirectory() as folder:
        lines = (
            f"{n} x {' '.join(words)}\n" for n, words in enumerate(word_lists(counts)) if words
        )
        Path(folder, "input.txt").write_text("".join(lines))
        start = perf_counter()
        command = (
            "mallet import-file --input input.txt --output corpus --keep-sequence "
            "--token-regex [0-9]+"
        )
        subprocess.run(command.split(), cwd=folder, check=True, capture_output=True)
        command = (
            f"mallet train-topics --input corpus --num-topics {n_topics} --num-iterations {sweeps} "
            f"--alpha {alpha * n_topics} --beta {eta} --optimize-interval 0 "
            f"--num-threads {threads} --random-seed {seed + 1} "
            "--show-topics-interval 0 --output-state state.gz"
        )
        # It logs its size when set up, and every tenth sweep; the lines are timed as they come.
        ready = done = start
        with subprocess.Popen(
            command.split(), cwd=folder, stderr=subprocess.PIPE, text=True
        ) as run:
            for line in run.stderr or ():
                if line.startswith("total tokens"):
                    ready = perf_counter()
                elif re.match(rf"<{sweeps}>", line):
                    done = perf_counter()
        if run.returncode or done <= ready:
            raise RuntimeError("MALLET failed, or the number of sweeps is not a multiple of ten.")
        return Sampled(ready - start, done - ready, *read_state(Path(folder, "state.gz")))
