"""Other options on input that was read give what reading it afresh gives."""

import numpy as np
import pytest

import ladle
from ladle.options.reading import ReadOptions
from ladle.readers.rereading import Rereading

PIECES = [
    *[
        "New York",
        "new\nyork",
        "O’Brien",
        "machine learning",
        "C++",
        "the tv",
        "television",
        "city",
    ],
    *["云计算平台", "雲計算平台", "机器学习很好", "机器\n学习", "数字经济", "不喜欢", "，"],
]
TERMS = [
    "new york",
    "o'brien",
    "machine learning",
    "c++",
    "云计算",
    "机器学习",
    "数字经济",
    "unused",
]


def documents_of(corpus):
    return [list(corpus.vocabulary[row]) for row in np.split(corpus.words, corpus.offsets[1:-1])]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.filterwarnings("ignore:.* never matched a word")
def test_any_series_of_options_gives_a_fresh_readings_words(seed, tmp_path):
    random = np.random.default_rng(seed)
    rows = ['"' + " ".join(random.choice(PIECES, 4)) + '"' for _ in range(80)]
    (path := tmp_path / "texts.csv").write_text("\n".join(["text", *rows]), "utf-8")
    kept = Rereading([str(path)], ReadOptions(), {})
    for _ in range(6):
        options = {
            "phrases": [term for term in TERMS if random.random() < 0.4] or True,
            "extra_stop_words": random.choice(["city", "new_york", "平台"], 1).tolist(),
            "synonyms": {"tv": "television"} if random.random() < 0.5 else {},
            "drop_duplicates": bool(random.random() < 0.5),
        }
        ours, fresh = (
            ladle.Corpus.of(kept.with_options(options)),
            ladle.Corpus.read(path, **options),
        )
        assert documents_of(ours) == documents_of(fresh)
        assert ours.summary() == fresh.summary()


@pytest.mark.parametrize(
    ("options", "word"),
    [
        ({"phrases": True}, "new_york"),
        ({"phrases": ["new york"]}, "new_york"),
        ({"synonyms": {"york": "town"}}, "town"),
    ],
)
def test_a_stop_word_removes_a_phrase_a_term_or_a_stand_in(options, word, tmp_path):
    texts = [f"New York, river, {'zy' * n}" for n in range(1, 21)]
    assert word in ladle.Corpus.from_texts(texts, **options).vocabulary
    corpus = ladle.Corpus.from_texts(texts, extra_stop_words=[word], **options)
    assert not {word, "york"} & {*corpus.vocabulary} and "river" in corpus.vocabulary
    ladle.LDA(2, random_state=0).fit(corpus).save(tmp_path / "model.ladle")
    assert ladle.load(tmp_path / "model.ladle").count_unknown(["New York, river"]).tolist() == [0]
