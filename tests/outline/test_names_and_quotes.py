"""Names and quotes come from the texts, word for word."""

from itertools import product

import invented
import numpy as np
import pandas as pd
import pytest
import samples
from hypothesis import given, settings
from hypothesis import strategies as st

import ladle
from ladle import LadleError
from ladle.text.cutting import Rules, segments_as_spelled

TEXTS = samples.comments()


def fit(texts=TEXTS, n_topics=4, **options):
    """Vectors say each text's subject, so the topics are known."""
    corpus = ladle.Corpus.from_texts(texts, **options)
    return invented.fit(
        corpus, n_topics, vectors=np.eye(n_topics)[np.arange(len(texts)) % n_topics]
    )


def by_subject(lda):
    return lda.topics().name[lda.doc_topic_[: lda.n_components_].argmax(axis=1)].tolist()


def test_a_name_is_the_phrase_that_its_texts_use_as_they_spell_it():
    for subject, name in zip(samples.SUBJECTS, by_subject(fit()), strict=True):
        assert subject in name.replace(" very", "")
        assert all(any(phrase in text for text in TEXTS) for phrase in name.split(" / "))


def test_a_phrase_keeps_its_negation():
    """No denial is worded twice, so the phrase that all share would be the praise."""
    between = [
        "very",
        "so",
        "too",
        "really",
        "quite",
        "that",
        "even",
        "always",
        "as",
        "more",
        "all",
        "much",
    ]
    denials = product(["not", "never", "isn't", "wasn't", "aren't"], between)
    texts = TEXTS.copy()
    texts[3::4] = [f"{first} {second} tasty" for first, second in denials]
    name = by_subject(fit(texts))[3]
    assert "tasty" not in name.split(" / ")


def test_a_topic_of_stop_words_is_named_and_quoted_by_them():
    nothing = [
        "Nothing",
        "nothing.",
        "Nothing!",
        "Nothing at all",
        "Nothing really, thank you a lot",
    ]
    lda = fit([nothing[n % 5] if n % 4 == 3 else text for n, text in enumerate(TEXTS)])
    assert by_subject(lda)[3].startswith("Nothing")
    assert lda.quotes(lda.doc_topic_[3].argmax()).quote.str.lower().str.startswith("nothing").all()
    assert not lda.suggest_names().poor_fit.any()


def test_a_name_holds_no_word_that_the_user_removed():
    names = by_subject(fit(extra_stop_words=["mri", "my"])) + by_subject(
        fit().refine(drop_words=["mri"])
    )
    assert "scan" in names[2] and "mri" not in " ".join(names).lower()


def test_chinese_names_leave_out_the_word_that_all_share():
    subjects = [
        ["手机的电池续航很好", "这款手机电池续航一般", "电池续航让我满意"],
        ["手机的螢幕顯示清晰", "螢幕顯示有点暗", "喜欢手机螢幕顯示效果"],
        ["手机快递速度很快", "快递速度太慢了", "手机到了，快递速度不错"],
    ]
    texts = [f"{subjects[n % 3][n // 3 % 3]}，{n}" for n in range(90)]
    names = by_subject(fit(texts, 3, max_df=1.0))
    assert all(
        part in name for part, name in zip(["电池续航", "螢幕顯示", "快递速度"], names, strict=True)
    )
    assert sum("手机" in name for name in names) <= 1


def test_no_two_names_are_equal_and_a_saved_model_keeps_them(tmp_path):
    lda = invented.fit(TEXTS, 14)
    assert lda.suggest_names().name.str.lower().is_unique
    lda.save(tmp_path / "m.ladle", documents=False)
    again = ladle.load(tmp_path / "m.ladle")
    for table in "topics", "themes":
        assert getattr(again, table)().name.tolist() == getattr(lda, table)().name.tolist()


def test_a_file_of_suggested_names_does_not_make_them_typed(tmp_path):
    lda = fit()
    lda.topics().assign(words=lambda table: table.words.map(" ".join)).to_csv(tmp_path / "t.csv")
    assert set(lda.rename(tmp_path / "t.csv").suggest_names().source) == {"phrases"}


def test_counts_have_their_top_words_and_no_quotes():
    lda = invented.fit([text.split() for text in TEXTS], 3)
    assert lda.topics().name.tolist() == lda.topics(3).words.map(", ".join).tolist()
    with pytest.raises(LadleError, match="needs texts"):
        lda.quotes(0)


def test_quotes_are_typical_and_different_and_not_the_coded_rows():
    lda = fit()
    for row, subject in enumerate(samples.SUBJECTS.values()):
        found = lda.quotes(lda.doc_topic_[row].argmax())
        assert found.quote.tolist() == [TEXTS[id] for id in found.id]
        assert {quote.partition(",")[0] for quote in found.quote} == set(subject)
    lda.add_codes(["coded" if row in found.index else None for row in range(len(TEXTS))])
    assert not set(lda.quotes(lda.doc_topic_[3].argmax()).index) & set(found.index)


def test_from_a_long_text_a_quote_is_the_sentence_that_carries_the_topic():
    """The third theme is only ever at the end of a text."""
    random = np.random.default_rng(0)
    parts = [
        invented.on_themes(random, np.repeat([n % 2, 2 if n % 3 else n % 2], [16, 24]), 8, 1)
        for n in range(45)
    ]
    texts = [" ".join(f"{sentence.capitalize()}." for sentence in own) for own in parts]
    lda = invented.fit(ladle.Corpus.from_texts(texts, max_df=1.0), 3)
    for topic, words in enumerate(lda.topics(40).words):
        found = lda.quotes(topic)
        assert len(found) == 3
        for id, quote in found.to_numpy():
            assert quote in texts[id] and quote[:-1].lower() in parts[id]
            assert pd.Series(quote[:-1].lower().split()).isin(words).all()


ODD = st.text("ab 你好的不.,\n-'\u200b\u0301\x02😀<&", max_size=30)


@given(ODD)
def test_segments_give_the_text_again(text):
    assert "".join(segments_as_spelled(text, Rules())[0]) == text


@settings(max_examples=15)
@given(st.lists(ODD, max_size=8))
@pytest.mark.filterwarnings("ignore::ladle.errors.LadleWarning")
def test_any_texts_get_names_and_quotes(texts):
    lda = ladle.LDA(4, max_iter=5, random_state=0).fit([*texts, *texts, "comet"])
    assert lda.suggest_names().name.all() and all(len(lda.quotes(k)) <= 3 for k in range(4))
