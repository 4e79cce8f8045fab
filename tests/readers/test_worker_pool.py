"""Other processes read and cut, and the corpus is the one that a single process gives."""

import gc
import gzip
import os
import signal
import subprocess
import sys
from functools import partial

import numpy as np
import psutil
import pytest
import samples
from hypothesis import example, given
from hypothesis import strategies as st

import ladle
from ladle.readers import worker_pool as helpers
from ladle.text.cutting import Cutter

TEXTS = [
    f"The {a} of New York wasn't {b}{n % 9} at all, 互联网{c}。"
    for n, (a, b, c) in enumerate(
        (a, b, c)
        for a in ("river", "harbour", "<b>garden</b>", "")
        for b in ("warm", "frozen", "caf\xe9")
        for c in ("经济发展很快", "不好用", "電腦")
    )
] * 2 + ["", "a last word that no other has: zebra"]


@pytest.fixture
def tasks(monkeypatch):
    """Makes small input worth helpers. Lists what they are given."""
    listed, results = [], helpers.WorkerPool.results
    monkeypatch.setattr(helpers, "BYTES_PER_WORKER", 100)
    monkeypatch.setattr("joblib.cpu_count", lambda: 2)
    monkeypatch.setattr("ladle.readers.intake._BATCH_CHARACTERS", 500)
    monkeypatch.setattr("ladle.readers.file_groups._LEAST_GROUP_BYTES", 1)
    monkeypatch.setattr(
        helpers.WorkerPool,
        "results",
        lambda self, given: results(self, (listed.append(task) or task for task in given)),
    )
    return listed


def assert_same(theirs, ours):
    np.testing.assert_array_equal(theirs.words, ours.words)
    np.testing.assert_array_equal(theirs.offsets, ours.offsets)
    assert theirs.vocabulary.equals(ours.vocabulary) and theirs.ids.equals(ours.ids)
    assert theirs.metadata.equals(ours.metadata) and theirs.excerpts == ours.excerpts
    assert theirs.summary() == ours.summary() and theirs.steps == ours.steps
    assert theirs.texts_at(range(len(ours))) == ours.texts_at(range(len(ours)))


def write_folder(folder):
    for n, text in enumerate(TEXTS):
        (folder / f"part {n % 3}").mkdir(parents=True, exist_ok=True)
        (folder / f"part {n % 3}" / f"{n}.txt").write_text(text, "utf-8-sig")
    (folder / "picture.txt").write_bytes(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(40)))


@pytest.mark.parametrize(
    ("layout", "options"),
    [
        ("table", {"phrases": ["new york"], "drop_duplicates": True}),
        ("table", {"split": 5, "phrases": True}),
        ("folder", {"split": 5, "phrases": ["new york"]}),
        ("tables", {}),
    ],
)
@pytest.mark.slow
def test_helpers_give_the_same_corpus(tasks, tmp_path, layout, options):
    rows = [f'{2000 + n % 4},"{text}"' for n, text in enumerate(TEXTS)]
    path = tmp_path / "all.csv" if layout == "table" else tmp_path
    if layout == "table":
        path.write_text("\n".join(["year,text", *rows]), "utf-8")
    elif layout == "folder":
        write_folder(path)
    for n in range(6 if layout == "tables" else 0):
        table = "\n".join([f"{'year' if n % 2 else 'when'},text", *rows[n::6], ","])
        (path / f"{n}.csv.gz").write_bytes(gzip.compress(table.encode()))
    ours = ladle.Corpus.read(path, n_jobs=1, min_df=1, **options)
    assert not tasks
    assert_same(ladle.Corpus.read(path, min_df=1, **options), ours)
    assert len(tasks) > 4


def test_texts_that_can_be_read_only_once(tasks):
    assert_same(ladle.Corpus.from_texts(iter(TEXTS)), ladle.Corpus.from_texts(TEXTS, n_jobs=1))
    assert len(tasks) > 4


@pytest.mark.slow
def test_relative_paths_are_the_callers(tasks, tmp_path, monkeypatch):
    write_folder(tmp_path / "texts")
    monkeypatch.chdir(tmp_path)
    assert_same(ladle.Corpus.read("texts"), ladle.Corpus.read("texts", n_jobs=1))
    assert len(tasks) > 4


def test_the_garbage_collector_is_left_as_it_was_even_by_an_error(request):
    request.addfinalizer(partial(gc.set_threshold, *gc.get_threshold()))
    before, during = (500, 9, 8), []
    gc.set_threshold(*before)

    def texts():
        yield from TEXTS * 2
        during.append(gc.get_threshold())
        yield 7

    with pytest.raises(ladle.LadleError, match="not a string"):
        ladle.Corpus.from_texts(texts(), tokenizer=str.split)
    assert gc.get_threshold() == before < during[0]


def test_a_users_tokenizer_stays_in_the_users_process(tasks):
    seen = []
    ladle.Corpus.from_texts(TEXTS, tokenizer=lambda text: seen.append(text) or text.split())
    assert seen[: len(TEXTS)] == TEXTS and not tasks


def test_a_helpers_error_names_the_file(tasks, tmp_path):
    for n in range(6):
        samples.write_table(tmp_path / f"{n}.csv", 120)
    (tmp_path / "5.csv").write_text("id,text\n1,some words here\n2,more words,here\n")
    with pytest.raises(ladle.LadleError, match=r"5\.csv, line 3: 3 cells"):
        ladle.Corpus.read(tmp_path)
    assert tasks


def test_a_helper_that_dies_is_an_error_with_a_cure(tasks):
    with (
        pytest.raises(ladle.LadleError, match="n_jobs=1"),
        helpers.local_pool(1000, 2) as started,
    ):
        list(started.results([lambda: os._exit(1)]))


@pytest.mark.skipif(sys.platform == "win32", reason="signals")
@pytest.mark.parametrize("stop", ["SIGINT", "SIGKILL"])
@pytest.mark.slow
def test_helpers_end_with_their_command(stop):
    code = """
import functools, joblib, signal, sys, time
from ladle.readers.worker_pool import local_pool
joblib.cpu_count = lambda: 2
signal.signal(signal.SIGINT, signal.default_int_handler)
try:
    with local_pool(10**9, 2) as helpers:
        print(flush=True)
        list(helpers.results([functools.partial(time.sleep, 600)] * 2))
except KeyboardInterrupt:
    sys.exit(130)
"""
    run = subprocess.Popen([sys.executable, "-c", code], stdout=-1, stderr=-1, process_group=0)
    run.stdout.readline()
    children = psutil.Process(run.pid).children()
    (os.killpg if stop == "SIGINT" else os.kill)(run.pid, getattr(signal, stop))
    assert run.wait(120) == (130 if stop == "SIGINT" else -9)
    said = run.communicate(timeout=120)[1]  # it ends when the last of them closes the pipe
    assert len(children) >= 2 and (stop == "SIGKILL" or not said)


def test_helpers_are_deaf_to_ctrl_c_from_their_start():
    code = """
import functools, joblib, signal
from ladle.readers.worker_pool import local_pool
joblib.cpu_count = lambda: 2
with local_pool(10**9, 2) as helpers:
    print(*helpers.results([functools.partial(signal.pthread_sigmask, signal.SIG_BLOCK, [])]))
"""
    assert b"SIGINT" in subprocess.check_output([sys.executable, "-c", code])


@given(st.lists(st.text(" \t\n\x1c\x85\xa0\u2003\u200b\u3000ab.", max_size=12), max_size=5))
@example(["", " ", "a\ud800b"])
def test_a_batch_is_cut_as_its_pieces_are(texts):
    def words(text):
        return [list(cutter.words)[n] for n in cutter([text]).ids]

    cutter = Cutter()
    batch = cutter(texts)
    expected = [[word for piece in text.split() for word in words(piece)] for text in texts]
    assert batch.lengths.tolist() == list(map(len, expected))
    assert [list(cutter.words)[n] for n in batch.ids] == [w for text in expected for w in text]
