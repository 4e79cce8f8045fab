"""The judge is right, and the benchmarks run with nothing downloaded."""

import runpy
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import ladle

BENCHMARKS = Path(__file__).parents[1] / "benchmarks"
Split = runpy.run_path(str(BENCHMARKS / "judge.py"))["Split"]


def test_the_judge_gives_the_scores_that_are_known_for_disjoint_topics():
    labels = np.arange(400) % 4
    topics = np.kron(np.eye(4), np.ones(10))
    split = Split((3 * topics[labels]).astype(int), labels)
    assert split.train.shape == (360, 40) and (split.seen + split.unseen).sum() == 40 * 30
    assert split.score(topics + 1e-12, np.full(4, 1e-9)) == pytest.approx(
        {"perplexity": 10, "npmi": 1, "diversity": 1, "nmi": 1}
    )
    assert split.score(np.ones((4, 40)), np.ones(4))["perplexity"] == pytest.approx(40)


def test_the_judge_does_not_see_what_it_scores():
    truth = ladle.simulate(300, 100, 5, length=40, eta=0.3)
    counts = truth.corpus.to_matrix()
    split, topics = Split(counts), np.random.default_rng(0).dirichlet(np.ones(100), 5)
    before = split.mixes(topics, np.ones(5))
    split.unseen = split.seen
    np.testing.assert_array_equal(split.mixes(topics, np.ones(5)), before)
    assert split.perplexity(topics, before) < Split(counts).perplexity(topics, before)


@pytest.mark.slow
def test_speed_runs_on_simulated_data_and_on_a_file(table):
    options = (
        f"--corpora=simulated,{table.name}",
        "--tools=ladle",
        "--topics=5",
        "--sweeps=2",
        "--seeds=0",
    )
    said = subprocess.check_output(
        [sys.executable, BENCHMARKS / "speed.py", *options], text=True, cwd=table.parent
    )
    assert said.count("simulated") == said.count(table.name) == 3
