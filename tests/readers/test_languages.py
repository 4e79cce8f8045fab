import pickle
from pathlib import Path

import numpy as np
import pytest
import samples

import ladle

DATA = Path(__file__).parents[1] / "data"
VIETNAMESE = [
    "Tôi rất thích món ăn của nhà hàng này",
    "Xe buýt đã đến muộn và không có chỗ ngồi",
] * 2
UKRAINIAN = [
    "Потяг до Львова запізнився і вже не було місць",
    "Це дуже цікава книжка, яка мені сподобалася",
] * 2
GEORGIAN = ["ეს წიგნი ძალიან საინტერესოა", "მატარებელი ერთი საათით დაგვიანდა"] * 2


def words(texts, lda=None, **options):
    corpus = (
        ladle.Corpus.from_texts(texts, **options)
        if lda is None
        else lda.model_.aligner().align(texts).corpus
    )
    return " ".join(corpus.vocabulary[corpus.words])


@pytest.mark.parametrize(
    ("texts", "language", "gone"), [(VIETNAMESE, "vi", "của"), (UKRAINIAN, "uk", "було")]
)
def test_a_language_is_identified_and_loses_its_function_words(texts, language, gone):
    corpus = ladle.Corpus.from_texts(texts)
    assert corpus.summary()["language"] == language
    assert gone not in corpus.vocabulary


def test_a_language_without_a_stop_list_is_said_to_have_none():
    assert "no stop list for 'ka'" in ladle.Corpus.from_texts(GEORGIAN).summary()["notes"][0]


def test_a_mix_with_english_and_english_without_function_words():
    indonesian = (DATA / "inputs" / "indonesian.txt").read_text("utf-8").splitlines()
    english = [
        "The train to the city is always full, and it was late again when we had to be there",
        "They have not said why this is so, or what would be done about it",
    ]
    assert not {"yang", "the"} & set(words(indonesian + english).split())
    assert ladle.Corpus.from_texts(samples.texts()).summary()["language"] == "en"


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        (
            "growing fixing hoping singing playing thinking",
            {"language": "en"},
            "grow fix hope sing play think",
        ),
        ("bilene", {"language": "no"}, "bil"),
        ("knjigama", {"language": "hr"}, "knjiga"),
        ("gute Schulen", {"language": "de"}, "gut schule"),
    ],
)
def test_lemmas(text, options, expected):
    assert words([text], lemmatize=True, stop_words=None, **options) == expected


def test_a_phrase_of_lemmas_is_spelled_as_it_is_written():
    texts = [f"{text} The United States." for text in samples.texts(30)]
    lda = ladle.LDA(2, max_iter=1).fit(ladle.Corpus.from_texts(texts, lemmatize=True, phrases=True))
    assert words(["United States"], lda) == "united_states"


def test_negations():
    assert (
        words(["不太好吃，不是很干净，没有热水。不。好吃 不", "干净"])
        == "不好吃 不干净 没热水 好吃 干净"
    )
    assert words(["It isn't very tasty, but not the worst"], negations=True) == "not_tasty worst"
    with pytest.raises(ladle.LadleError, match="negations"):
        words(["kirja"], language="fi", negations=True)


def test_shops_stock_lines_go_and_a_hashtags_words_stay():
    assert (
        words(["此用户没有填写评价。", "评价方未及时做出评价,系统默认好评!", "#地铁涨价#真贵"])
        == "地铁 涨价 贵"
    )


def test_a_model_keeps_how_its_text_was_cut(tmp_path):
    corpus = ladle.Corpus.read(DATA / "inputs" / "segmented.txt")
    ladle.LDA(2, max_iter=1).fit(corpus).save(tmp_path / "m.ladle")
    lda = ladle.load(tmp_path / "m.ladle")
    assert words(["新质生产力 云养猫。", "企业推进目标"], lda) == "新质生产力 云养猫 企业 推进 目标"
    lda = pickle.loads(pickle.dumps(ladle.LDA(2, max_iter=1).fit(["不好吃，太慢", "好吃"])))
    assert words(["不怎么好吃，很慢"], lda) == "不好吃 慢"


def test_steps_of_version_1_know_none_of_this():
    steps = ladle.load(DATA / "version-1" / "finished.ladle").model_.steps
    cutter = steps.cutter()
    ids = cutter(["Işık ışık 地\n铁 [允悲] ㅋㅋ 价格太贵"]).ids
    cut = [word for word in steps.forms(np.array(list(cutter.words))[ids].tolist()) if word]
    assert cut == ["işık", "ışık", "允悲", "\u110f\u110f", "价格", "太贵"]
