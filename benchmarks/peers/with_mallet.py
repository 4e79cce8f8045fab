"""Needs `mallet` on the PATH, and a JDK. conda-forge's package has both."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

from peers import ALPHA, ETA, Fitted, Sampled

DEFAULT_ALPHA_SUM, DEFAULT_BETA = 5.0, 0.01
# MALLET learns no prior unless asked. Its own burn-in of 200 would leave short runs without any.
OPTIMIZE_INTERVAL, OPTIMIZE_BURN_IN = 10, 20


def fit(counts: Any, n_topics: int, threads: int, seed: int, sweeps: int | None = None) -> Fitted:
    priors = DEFAULT_ALPHA_SUM, DEFAULT_BETA, OPTIMIZE_INTERVAL, OPTIMIZE_BURN_IN
    state, beta, alpha = _run(counts, n_topics, threads, sweeps or 1000, seed + 1, *priors)
    table, mixes = np.full((n_topics, counts.shape[1]), beta), np.tile(alpha, (counts.shape[0], 1))
    np.add.at(table, (state.topics, state.words), 1)
    np.add.at(mixes, (state.documents, state.topics), 1)
    top_topics = mixes.argmax(axis=1)[np.diff(counts.indptr) > 0]
    return Fitted(state.setup_seconds + state.sweep_seconds, table, alpha, top_topics=top_topics)


def sample(counts: Any, n_topics: int, threads: int, sweeps: int, seed: int) -> Sampled:
    return _run(counts, n_topics, threads, sweeps, seed + 1, ALPHA * n_topics, ETA, 0, 0)[0]


def _run(counts: Any, *arguments: float) -> tuple[Sampled, float, Any]:
    if (program := shutil.which("mallet")) is None:
        raise SystemExit("mallet is not on the PATH. Install it, or leave it out of --tools.")
    home = Path(program).resolve().parents[1]
    java = shutil.which("java", path=home / "bin") or "java"
    classes = os.pathsep.join(map(str, [home / "class", home / "lib" / "mallet-deps.jar"]))
    words, lengths = np.repeat(counts.indices, counts.data), counts.sum(axis=1)
    listed = np.insert(words, (np.cumsum(lengths) - lengths)[lengths > 0], lengths[lengths > 0])
    with tempfile.TemporaryDirectory() as folder:
        np.append(counts.shape[1], listed).astype(">i4").tofile(file := Path(folder, "tokens"))
        command = [java, "-cp", classes, Path(__file__).with_name("Mallet.java"), file, *arguments]
        said = subprocess.check_output(list(map(str, command)), text=True)
        topics = np.fromfile(file, ">i4")
    setup, sweeps, beta, *alpha = map(float, said.split())
    documents = np.repeat(np.arange(len(lengths)), lengths)
    return Sampled(setup, sweeps, documents, words, topics), beta, np.array(alpha)
