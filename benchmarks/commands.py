"""What a user waits for: whole commands, and the work around their sweeps."""

import os
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path
from time import process_time
from typing import Any

import corpora
import numpy as np
import pandas as pd
from common import Parser, in_turns, seconds_and_peak, show

import ladle
from ladle.runtime.memory import pieces
from ladle.storage import tables

LADLE = [sys.executable, "-m", "ladle"]


def run(folder: Path, *commands: list[Any]) -> None:
    for command in commands:
        subprocess.run(list(map(str, command)), cwd=folder, capture_output=True, check=True)


def write_lines(folder: Path, texts: list[str]) -> None:
    lines = "".join(" ".join(text.split()) + "\n" for text in texts)
    (folder / "texts.txt").write_text(lines, "utf-8")


def whole(given: Any, texts: list[str], folder: Path) -> Any:
    """Seconds from raw text to written topics and mixes: K = 50, two threads, priors learned."""
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    (folder / "stop.txt").write_text(" ".join(ENGLISH_STOP_WORDS))
    ours = [*LADLE, "train", "texts.txt", "--format", "lines", "-k", 50, "-o", "out", "--force"]
    script, sweeps = Path(__file__).resolve().parent / "peers" / "tomotopy_script.py", given.sweeps
    importing = (
        "mallet import-file --input texts.txt --output corpus --keep-sequence --remove-stopwords "
        "--line-regex (.*) --name 0 --label 0 --data 1"
    )
    training = (
        f"mallet train-topics --input corpus --num-topics 50 --num-iterations {sweeps} "
        "--num-threads 2 --optimize-interval 10 --output-topic-keys keys --output-doc-topics mixes"
    )
    commands = {
        "ladle": [[*ours, "--jobs", 2, "--sweeps", sweeps, "--starts", 0]],
        "tomotopy": [[sys.executable, script, "texts.txt", 50, sweeps, 2]],
        "mallet": [importing.split(), training.split()],
    }
    actions = {tool: partial(run, folder, *commands[tool]) for tool in given.tools}
    write_lines(folder, texts[:50])
    in_turns(actions, 1)
    write_lines(folder, texts)
    return in_turns(actions, given.runs)


def around(given: Any, texts: list[str], folder: Path) -> Any:
    """Processor seconds of `ladle train -k 1000 --jobs 1` that are not its sweeps."""
    pd.DataFrame({"text": texts, "group": np.arange(len(texts)) % 20}).to_json(
        folder / "texts.jsonl", orient="records", lines=True
    )
    code = """
import pathlib, time, ladle.cli
from ladle.training.loop import Training
def timed(*given, sample=Training._sample):
    start = time.process_time()
    sample(*given)
    pathlib.Path("seconds").write_text(str(time.process_time() - start))
Training._sample = timed
ladle.cli.main()
"""
    options = "-k", 1000, "--sweeps", 50, "--jobs", 1, "-o", "out", "--force"
    command, found = [sys.executable, "-c", code, "train", "texts.jsonl", *options], []
    ladle.LDA(1000, max_iter=2).fit(np.eye(3))  # compiles the kernels, if they are not cached
    for _ in range(given.runs):
        (total,) = in_turns({0: partial(run, folder, command)}, 1, lambda: sum(os.times()[2:4]))
        sampling = float((folder / "seconds").read_text())
        sweep, rest = sampling / 50, total - sampling
        found.append({"a sweep": sweep, "the rest": rest, "the rest, in sweeps": rest / sweep})
    return pd.DataFrame(found).median()


def million(given: Any, texts: list[str], folder: Path) -> Any:
    """`ladle train -k 50` on a million short passages of the texts, with two threads."""
    command = [*LADLE, "train", "rows.csv", "-k", 50, "--jobs", 2, "-o", "out", "--force"]
    corpora.write_passages(folder / "rows.csv", texts, 2000, 24)
    run(folder, command)  # compiles the kernels, if they are not cached
    corpora.write_passages(folder / "rows.csv", texts, 10**6, 24)
    seconds, peak = seconds_and_peak(command, folder)
    size = (folder / "out" / "documents.csv").stat().st_size
    return pd.Series({"seconds": seconds, "peak GB": peak / 1e9, "documents.csv, GB": size / 1e9})


def reading(given: Any, texts: list[str], folder: Path) -> Any:
    """Seconds to a corpus, from random passages of the texts."""
    corpora.write_passages(folder / "rows.csv", texts, 10**6, 24)
    (folder / "files").mkdir()
    for n, text in enumerate(corpora.passages(texts, 50_000, 150)):
        (folder / "files" / f"{n}.txt").write_text(text, "utf-8")
    found = {}
    for name, path in {"a million rows": "rows.csv", "50,000 files": "files"}.items():
        reads = {n: partial(ladle.Corpus.read, folder / path, n_jobs=n) for n in (1, 2)}
        one, two = in_turns(reads, given.runs)
        found[name] = {"one core": one, "two": two, "speed-up": one / two}
    return pd.DataFrame(found)


def cutting(given: Any, texts: list[str], _: Path) -> Any:
    """Processor seconds from texts in memory to a corpus, on one core."""
    from sklearn.feature_extraction.text import CountVectorizer

    actions = {
        "CountVectorizer": partial(CountVectorizer(stop_words="english").fit_transform, texts),
        "ladle": partial(ladle.Corpus.from_texts, texts, n_jobs=1),
    }
    return in_turns(actions, given.runs, process_time)


def starting(given: Any, texts: list[str], folder: Path) -> Any:
    """Seconds for small commands, with compiled kernels cached."""
    write_lines(folder, [text[:100] for text in texts[:100]])
    commands = {
        "help": "--help",
        "train on 100 documents": "train texts.txt --format lines -k 5 -o out --force",
    }
    actions = {name: partial(run, folder, LADLE + line.split()) for name, line in commands.items()}
    in_turns(actions, 1)
    return in_turns(actions, given.runs)


def loading(given: Any, _: list[str], folder: Path) -> Any:
    """Processor seconds of a new process that loads the demo's model and answers for one text."""
    lda = ladle.LDA(24, max_iter=100, n_starts=0, random_state=0).fit(corpora.read(None, "demo"))
    lda.save(folder / "model.ladle")
    programs = {
        "ladle": "import ladle; ladle.load('model.ladle').transform(['The navy needs ships.'])",
        "importing its dependencies": "import numba, pandas, sklearn.base",
        "ladle infer": "import ladle.cli; ladle.cli.main()",
        "importing Numba and pandas": "import numba, pandas",
    }
    (folder / "text.txt").write_text("The navy needs ships.")
    arguments = "infer", "model.ladle", "text.txt", "-o", "mixes.csv", "--force"
    actions = {
        n: partial(run, folder, [sys.executable, "-c", code, *arguments])
        for n, code in programs.items()
    }
    in_turns(actions, 1)
    return in_turns(actions, given.runs, lambda: sum(os.times()[2:4]))


def writing(given: Any, _: list[str], folder: Path) -> Any:
    """Processor seconds to write 20,000 mixes of 500 topics, by Ladle's formatter and Arrow's."""
    mixes = np.random.default_rng(0).dirichlet(np.full(500, 0.5), 20_000).round(9)

    def write(kind: type) -> None:
        parts = (tables._topic_columns(piece.view(kind)) for _, piece in pieces(mixes))
        tables.write_csv(folder / "mixes.csv", parts)

    actions = {"ladle": partial(write, tables._Shares), "arrow": partial(write, np.ndarray)}
    return in_turns(actions, given.runs, process_time)


def main() -> None:
    listed = whole, around, million, reading, cutting, starting, loading, writing
    tasks = {task.__name__: task for task in listed}
    options = Parser(
        __doc__, tasks=",".join(tasks), corpus=("20ng", "demo"), tools="ladle,tomotopy,mallet"
    )
    options.add_argument("--sweeps", type=int, default=1000, help="of a whole command")
    options.add_argument("--runs", type=int, default=3, help="to take the median of")
    given = options.given()
    texts = corpora.texts(given.data, *given.corpus)
    for task in map(tasks.__getitem__, given.tasks):
        with tempfile.TemporaryDirectory() as folder:
            show(str(task.__doc__), task(given, texts, Path(folder)))


if __name__ == "__main__":
    main()
