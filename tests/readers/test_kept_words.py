"""Which words are kept: in Japanese, Korean, Chinese and speech, and at the user's wish."""

import json
from pathlib import Path

import numpy as np
import pytest
import samples

import ladle
from ladle import Corpus, LadleError
from ladle.errors import LadleWarning
from ladle.text import morphemes

INPUTS = Path(__file__).parents[1] / "data" / "inputs"
JAPANESE, KOREAN = (
    (INPUTS / name).read_text("utf-8").splitlines()[1:]
    for name in ("japanese-fragments.csv", "korean-particles.csv")
)


def vocabulary(texts, **options):
    return set(Corpus.from_texts(texts, **options).vocabulary)


def test_japanese_words_are_whole_and_keep_what_turns_their_sense():
    found = vocabulary([*JAPANESE, "駐車場の人が不親切で、お部屋も使いにくい"])
    assert {
        "おもしろい",
        "わかりやすい",
        "わかりにくい",
        "おいしくない",
        "音",
        "不親切",
        "部屋",
    } <= found
    assert not {"おもし", "ろか", "です", "が"} & found


def test_korean_words_lose_their_particles_and_endings():
    found = vocabulary([*KOREAN, "배송비가 비싸고 맛이 없어요"], phrases=["배송비"])
    assert {word for word in found if word.startswith("배송")} == {"배송", "배송비"}
    assert {"빠르다", "깔끔하다", "맛"} <= found and not {"너무", "그리고", "이"} & found


def test_korean_with_some_english_is_korean():
    corpus = Corpus.from_texts([*KOREAN * 2, *["The delivery was late and it is broken"] * 6])
    assert corpus.summary()["language"] == "ko" and {"배송", "delivery"} <= set(corpus.vocabulary)


def test_a_language_that_comes_after_the_first_texts_is_analysed_too():
    assert "배송" in vocabulary([*samples.texts(120), *KOREAN * 3])


@pytest.mark.parametrize(("texts", "extra"), [(JAPANESE, "japanese"), (KOREAN, "korean")])
def test_without_the_analyser_reading_stops_with_the_install_line(texts, extra, monkeypatch):
    monkeypatch.setattr(morphemes, "find_spec", lambda name: None)
    with pytest.raises(LadleError, match=rf'pip install ".\[{extra}\]"'):
        Corpus.from_texts(texts)
    assert len(Corpus.from_texts([*samples.texts(90), texts[0]])) == 91


@pytest.mark.parametrize("texts", [JAPANESE, KOREAN])
def test_a_saved_model_names_its_topics_and_cuts_new_text_alike(texts, tmp_path):
    lda = ladle.LDA(2, max_iter=30, random_state=0).fit(
        [f"{n}. {text}" for n, text in enumerate(texts * 3)]
    )
    lda.save(tmp_path / "a.ladle")
    np.testing.assert_array_equal(
        ladle.load(tmp_path / "a.ladle").transform(texts), lda.transform(texts)
    )
    phrases = [phrase for name in lda.topics().name for phrase in name.split(" / ")]
    assert all(phrase in " ".join(texts) for phrase in phrases)


def test_parts_of_speech_in_reviews():
    texts = [
        "相机，快递，包装，食品安全，售后服务",
        "好吃，难吃，满意，不满意，不好吃",
        "购买，收到",
    ]
    nouns = {"相机", "快递", "包装", "食品安全", "售后服务"}
    assert vocabulary(texts, pos="noun") == nouns
    assert vocabulary(texts, pos="noun,adjective") - nouns == set(texts[1].split("，"))


def test_a_word_has_the_part_of_speech_that_its_use_shows():
    texts = ["酒店很放松", "安装很麻烦", "收到了"]
    assert vocabulary(texts, pos="noun") >= {"安装"} and "放松" in vocabulary(
        texts, pos="adjective"
    )
    assert vocabulary(["酒店", "安装", "放松"], pos="noun,adjective") == {"酒店"}


def test_kept_words_pass_every_stop_list_and_limit(here):
    texts = [f"Fake news about us {text}" for text in samples.texts(60)] + ["a rare x", "false"]
    assert not {"fake", "us", "rare"} & vocabulary(texts)
    kept = ["Fake", "us", "rare", "x"]
    strict = {"min_df": 5, "max_df": 0.5, "max_features": 6, "extra_stop_words": ["fake"]}
    found = vocabulary(texts, keep_words=kept, **strict)
    assert {"fake", "us", "rare", "x"} < found and len(found) == 6
    assert "fake_news" in vocabulary(texts, keep_words=["fake news"]) & vocabulary(
        texts, phrases=["fake news"]
    )
    assert "fake" in vocabulary(texts, synonyms={"false": "fake"})
    with pytest.warns(LadleWarning, match="to keep never matched a word: unicorn"):
        Corpus.from_texts(texts, keep_words=["unicorn"])
    said = here("inspect texts.csv --keep-words the --keep-words then --json").out
    assert {"the", "then"} < set(json.loads(said)["top_words"])


def test_a_kept_word_joins_from_added_documents():
    with pytest.warns(LadleWarning, match="never matched"):
        corpus = Corpus.from_texts(samples.texts(60), keep_words=["unicorn"])
    lda = ladle.LDA(3, max_iter=5).fit(corpus).resume(2, add=["unicorn zebra orbit"])
    assert {"unicorn", "zebra"} & set(lda.model_.vocabulary) == {"unicorn"}


def test_transcripts_lose_their_speakers_and_fillers(tmp_path):
    assert not {"moderator", "respondent"} & set(Corpus.read(INPUTS / "transcripts-pdf").vocabulary)
    found = set(Corpus.read(INPUTS / "interviews-fillers").vocabulary)
    assert "arrival" in found and not {"um", "uh", "yeah", "mm", "hm", "huh", "guest"} & found
    assert {"mm", "kind"} <= vocabulary(["A bolt of 5 mm, from kind staff"])
    turns = [f"Speaker {row % 2}  0:{row:02}\n{text}" for row, text in enumerate(samples.texts(8))]
    (tmp_path / "talk.txt").write_text("\n\n".join(turns))
    assert "speaker" not in Corpus.read(tmp_path).vocabulary


def test_weibos_communities_are_no_word():
    assert vocabulary(["足球超话今天比赛", "#足球[超话]#比赛", "足球超級話題比赛"]) <= {
        "足球",
        "今天",
        "比赛",
    }
