"""False alarms on files of a document a line, and a dictionary's cuts beside jieba's."""

import logging
from collections import Counter
from itertools import accumulate, pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

import corpora
import jieba
import numpy as np
import pandas as pd
from common import Parser, show
from small import SMALL

import ladle
from ladle.options.reading import ReadOptions
from ladle.readers.common import File
from ladle.readers.formats.registry import format_of
from ladle.text.chinese import is_chinese_word


def false_alarms(data: Path, names: list[str], folder: Path) -> None:
    """Each corpus whole, and in consecutive pieces of 100, 20 and 5 lines."""
    found, path = Counter(), folder / "texts.txt"
    for name in names:
        lines = [" ".join(text.split()) for text in corpora.texts(data, name)]
        for size in len(lines), 100, 20, 5:
            for start in range(0, min(len(lines), 100 * size), size):
                path.write_text("\n".join(lines[start : start + size]), "utf-8")
                try:
                    kind = format_of(File(path, path.name, path), ReadOptions(encoding="utf-8"))
                except ladle.LadleError:
                    kind = "refused"
                found[name, kind] += 1
    show("Files, by what they were taken for", pd.Series(found).unstack(fill_value=0))


def beside_jieba(data: Path, name: str) -> None:
    """The dictionary has 300 of the corpus's words, and 300 pairs of neighbouring words."""
    random, judge = np.random.default_rng(0), jieba.Tokenizer()
    texts = corpora.texts(data, name)[:1000]
    runs = [
        run
        for text in texts
        for run in "".join(c if is_chinese_word(c) else " " for c in text).split()
    ]
    cut = [judge.lcut(run) for run in runs]
    singles = Counter(word for words in cut for word in words if len(word) > 1)
    pairs = Counter(a + b for words in cut for a, b in pairwise(words))
    common = ([word for word, _ in counts.most_common(3000)] for counts in (singles, pairs))
    terms = sorted({str(word) for words in common for word in random.choice(words, 300, False)})
    for term in terms:
        judge.add_word(term)
    options = {"stop_words": None, "min_length": 1, "min_df": 1, "max_df": 1.0, "negations": False}
    # One run a text, with a mark that shows that it is not cut already.
    corpus = ladle.Corpus.from_texts([f"{run}。" for run in runs], phrases=terms, **options)
    ours = np.split(corpus.vocabulary.to_numpy()[corpus.words], corpus.offsets[1:-1])

    def spans(words: list[str]) -> set[tuple[int, int]]:
        return set(pairwise(accumulate(map(len, words), initial=0)))

    theirs = [spans(judge.lcut(run)) for run in runs]
    n_same = sum(len(spans(a) & b) for a, b in zip(ours, theirs, strict=True))
    print(f"{name}: {n_same / sum(map(len, theirs)):.2%} of jieba's tokens are Ladle's too")


if __name__ == "__main__":
    logging.disable()
    given = Parser(__doc__, corpora=f"{SMALL},sogou,drcd,20ng", chinese="thucnews,sogou").given()
    with TemporaryDirectory() as scratch:
        false_alarms(given.data, given.corpora, Path(scratch))
    for name in given.chinese:
        beside_jieba(given.data, name)
