"""A user's dictionary, and parts of speech."""

from pathlib import Path

import pytest

import ladle

INPUTS = Path(__file__).parents[1] / "data" / "inputs"
TEXT = ["北京的学生喜欢漂亮的云计算平台，老师不喜欢。"]


def words_of(corpus):
    return corpus.vocabulary[corpus.words].tolist()


@pytest.mark.filterwarnings("ignore:These phrases")
def test_a_term_competes_with_the_cutters_own_words():
    corpus = ladle.Corpus.read(INPUTS / "terms-texts.txt", phrases=INPUTS / "terms.txt")
    words = words_of(corpus)
    assert {"提高", "校长", "学生", "态度", "创新"} <= set(words)
    assert (words.count("高校"), words.count("新高考")) == (1, 1)
    assert "新高考" not in ladle.Corpus.read(INPUTS / "terms-texts.txt").vocabulary
    assert "雲計算平臺" in words_of(
        ladle.Corpus.from_texts(["新的雲計算平臺"], phrases=["雲計算平臺"])
    )


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"pos": "name"}, ["北京"]),
        ({"pos": ["adjective", "ns"]}, ["北京", "漂亮"]),
        ({"pos": "verb", "phrases": ["云计算"]}, ["喜欢", "不喜欢"]),
        ({"pos": "verb", "phrases": ["云计算 900 v"]}, ["喜欢", "云计算", "不喜欢"]),
        ({"pos": "Noun", "phrases": ["云计算"]}, ["北京", "学生", "云计算", "平台", "老师"]),
    ],
)
def test_pos_keeps_those_parts_of_speech_in_new_text_too(options, expected, tmp_path):
    corpus = ladle.Corpus.from_texts(TEXT, **options)
    assert words_of(corpus) == expected
    ladle.LDA(1, max_iter=2).fit(corpus).save(tmp_path / "model.ladle")
    again = ladle.load(tmp_path / "model.ladle").resume(1, add=TEXT).corpus_
    assert words_of(again) == expected * 2


@pytest.mark.parametrize(
    ("texts", "pos", "said"),
    [(["The cat sat."], "noun", "only for Chinese"), (TEXT, "nuon", "nuon")],
)
def test_where_pos_cannot_apply(texts, pos, said):
    with pytest.raises(ladle.LadleError, match=said):
        ladle.Corpus.from_texts(texts, pos=pos)


def test_a_little_english_loses_its_function_words():
    corpus = ladle.Corpus.from_texts(
        [*TEXT * 200, "电影 The Lord of the Rings 和 IT 行业"], min_df=1
    )
    assert {"the", "of", "lord", "it"} & set(corpus.vocabulary) == {"lord", "it"}
