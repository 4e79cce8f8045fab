"""Finds a corpus by its name. As a script, adds one to a folder of corpora.

A name is `simulated`, `cells`, `demo`, the path of anything that Ladle reads, or one in the folder.
"""

import argparse
import csv
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import scipy.sparse
from judge import Split

import ladle

LABEL = "label"  # the column, if a file has one
_FOLDERS = "text", "small", "coded", "."  # the last for such names as whole/tweet


class Counted(NamedTuple):
    counts: Any
    labels: Any = None


def read(data: Path | None, name: str, **options: Any) -> ladle.Corpus:
    """From text, with Ladle's own steps."""
    if name == "demo":
        from ladle.runs.demo import speeches

        return speeches()
    places = [data / folder / f"{name}.jsonl.gz" for folder in _FOLDERS] if data else []
    path = next((place for place in (Path(name), *places) if place.exists()), name)
    return ladle.Corpus.read(path, **options)


def texts(data: Path | None, name: str) -> list[str]:
    corpus = read(data, name)
    return corpus.texts_at(range(len(corpus)))


def passages(texts: list[str], n_passages: int, length: int) -> Iterator[str]:
    """Random runs of `length` words."""
    words, random = [text.split() for text in texts], np.random.default_rng(0)
    rows, places = random.integers(len(words), size=n_passages), random.random(n_passages)
    for row, place in zip(rows, places, strict=True):
        first = int(place * max(0, len(words[row]) - length))
        yield " ".join(filter(str.isprintable, words[row][first : first + length]))


def write_passages(path: Path, texts: list[str], n_passages: int, length: int) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["id", "year", "text"])
        for number, text in enumerate(passages(texts, n_passages, length)):
            writer.writerow([f"d{number}", 2000 + number % 20, text])


def _cells() -> Counted:
    """Open regions of single cells: 3,000 rows of about 4,300 ones among 170,000 columns."""
    made = ladle.simulate(3000, 170_000, 30, length=4600, alpha=0.1, eta=0.1)
    return Counted((made.corpus.to_matrix() > 0).astype(np.int32), made.doc_topic.argmax(axis=1))


@lru_cache(1)
def counted(data: Path | None, name: str) -> Counted:
    if name == "simulated":
        eta = 200 / np.arange(10, 10_010) / np.log(1000)  # word frequencies fall as in real text
        made = ladle.simulate(5000, len(eta), 40, length=100, alpha=0.05, eta=eta)
        return Counted(made.corpus.to_matrix(), made.doc_topic.argmax(axis=1))
    if name == "cells":
        return _cells()
    if data and (path := data / "counts" / f"{name}.npz").exists():
        labels = path.with_suffix(".labels.txt")
        return Counted(
            scipy.sparse.csr_array(scipy.sparse.load_npz(path)),
            labels.read_text("utf-8").splitlines() if labels.exists() else None,
        )
    corpus = read(data, name)
    return Counted(corpus.to_matrix(), corpus.metadata.get(LABEL))


def load_counts(data: Path | None, name: str) -> Any:
    return counted(data, name).counts


def held_out(data: Path | None, name: str) -> Split:
    return Split(*counted(data, name))


def add(source: str, data: Path, name: str) -> None:
    """Counts by steps that are no tool's own. A count file keeps its words."""
    from sklearn.feature_extraction.text import CountVectorizer

    corpus = ladle.Corpus.read(source)
    counts, words = corpus.to_matrix(), corpus.vocabulary
    if corpus.steps is not None:
        steps = CountVectorizer(
            token_pattern="[a-z]{3,}", stop_words="english", min_df=5, max_df=0.3
        )
        counts = steps.fit_transform(corpus.texts_at(range(len(corpus))))
        words = steps.get_feature_names_out()
    (folder := data / "counts").mkdir(parents=True, exist_ok=True)
    scipy.sparse.save_npz(folder / f"{name}.npz", counts)
    (folder / f"{name}.vocab.txt").write_text("\n".join(words), "utf-8")
    if LABEL in corpus.metadata:
        labels = "\n".join(map(str, corpus.metadata[LABEL]))
        (folder / f"{name}.labels.txt").write_text(labels, "utf-8")
    print(f"{name}: {counts.shape[0]:,} documents, {len(words):,} words, {counts.sum():,} tokens")


if __name__ == "__main__":
    options = argparse.ArgumentParser(description=add.__doc__)
    options.add_argument("source", help="anything that Ladle reads")
    options.add_argument("data", type=Path, help="the folder of corpora")
    options.add_argument("name")
    add(**vars(options.parse_args()))
