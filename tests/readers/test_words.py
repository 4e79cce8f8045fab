import numpy as np
import pandas as pd
import pytest
import samples
from hypothesis import given
from hypothesis import strategies as st

import ladle
from ladle.text.cutting import Cutter


def words(text, **options):
    corpus = ladle.Corpus.from_texts([text], **options)
    return " ".join(corpus.vocabulary[corpus.words])


@pytest.mark.parametrize(
    ("language", "text", "kept"),
    [
        (
            "en",
            "The computer system of the world has a bill, with interest.",
            "computer system world bill interest",
        ),
        ("zh", "我们认为互联网的发展", "互联网 发展"),
        ("zh", "我們的半導體產業", "半導體 產業"),
        ("ja", "これは東京の大学についての研究です", "東京 大学 研究"),
        ("de", "Die Straße ist nicht mit dem Zug und auch nicht für uns", "straße zug"),
        ("fr", "L’école est dans la ville et nous ne sommes pas à Paris", "école ville paris"),
        ("es", "El niño y los perros están en una casa con nosotros", "niño perros casa"),
        ("pt", "Não há uma solução para os problemas do país", "solução problemas país"),
        ("nl", "Het huis van een vriend is niet ver, maar wij gaan", "huis vriend ver"),
        ("it", "Gli amici della scuola non sono nell'aula con noi", "amici scuola aula"),
        ("ru", "Мы были в этом городе, и он очень красивый", "городе красивый"),
        ("en", "war die man", "war die man"),
    ],
)
def test_languages(language, text, kept):
    assert words(text) == kept
    assert ladle.Corpus.from_texts([text]).summary()["language"] == language


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("Café CAFE\u0301 ｃａｆé covid19 2020 3.5", "café café café covid19"),
        ("visit https://example.org/a?b=c or www.example.org, write jo@example.org", "visit write"),
        ('<p class="x">fish&nbsp;&amp; chips</p><script>var hidden</script>', "fish chips"),
        ("O’Brien O'Brien's don’t", "o'brien o'brien"),
        ("हिन्दी भाषा", "हिन्दी भाषा"),
        ("\x1b[31mred\x1b[0m cut\ud83d short.Next", "red cut short next"),
    ],
)
def test_cleaning(text, kept):
    assert words(text) == kept


def test_options():
    assert words("the cat sat", stop_words=None) == "the cat sat"
    assert words("the cat sat", stop_words=["Cat"]) == "the sat"
    assert words("the cat sat", extra_stop_words=["cat"]) == "sat"
    assert words("the mice were running", lemmatize=True) == "mouse run"
    assert words("Ab|Cd", tokenizer=lambda text: text.split("|")) == "Ab Cd"
    assert (
        words("Bank of  America, not bank of americana", phrases=["bank of america"])
        == "bank_of_america bank americana"
    )
    assert words("记者欧阳小勺报道", phrases=["欧阳小勺"]) == "记者 欧阳小勺 报道"


def test_learned_phrases_reach_new_text():
    corpus = ladle.Corpus.from_texts(
        [f"{t} New York" if n % 4 == 0 else t for n, t in enumerate(samples.texts())], phrases=True
    )
    lda = ladle.LDA(3, max_iter=60).fit(corpus)
    assert [word for word in corpus.vocabulary if "_" in word] == ["new_york"]
    assert lda.count_unknown(["in New York", "new, york"]).tolist() == [0, 2]


@given(
    st.lists(
        st.text(
            st.sampled_from("ab é\n中国人の<>&@._'\x01\x02\u0301\u200d1") | st.characters(),
            max_size=25,
        ),
        min_size=1,
        max_size=6,
    )
)
def test_a_text_is_cut_alike_whatever_its_neighbours(texts):
    def cut(batch):
        cutter = Cutter(["a b"] * (len(texts) % 2))
        ids, lengths = cutter(batch)
        return [
            np.array(list(cutter.words))[part].tolist()
            for part in np.split(ids, np.cumsum(lengths)[:-1])
        ]

    assert cut(texts) == [cut([text])[0] for text in texts]


def test_missing_values_and_repeats_keep_their_rows():
    corpus = ladle.Corpus.from_texts(
        pd.Series(["red fox", None, "Bad abstract", np.nan, "Bad abstract"])
    )
    summary = corpus.summary()
    assert np.diff(corpus.offsets).tolist() == [2, 0, 2, 0, 2]
    assert (summary["empty"], summary["duplicates"], summary["placeholders"]) == (
        2,
        1,
        {"Bad abstract": 2},
    )


@pytest.mark.parametrize(
    ("texts", "options", "cause"),
    [
        ([], {}, "no documents"),
        (["the and of"], {}, "stop_words"),
        (["red fox"], {"min_df": 2}, "min_df"),
        (["red", "red"], {"max_df": 0.5}, "max_df"),
        (["red"], {"language": "klingon"}, "no function words"),
        (["red"], {"mindf": 2}, "no option"),
        ([3], {}, "not a string"),
        (["red"], {"ids": [1, 2]}, "2 rows for 1"),
    ],
)
def test_bad_texts(texts, options, cause):
    with pytest.raises(ladle.LadleError, match=cause):
        ladle.Corpus.from_texts(texts, **options)


@pytest.mark.parametrize(
    ("value", "cause"), [(-1, "negative"), (np.nan, "NaN"), (0.5, "TF-IDF"), (1e15, "GB")]
)
def test_bad_counts(value, cause):
    with pytest.raises(ladle.LadleError, match=cause):
        ladle.Corpus.from_matrix([[1, value]])


def test_counts_keep_their_rows_and_columns():
    frame = pd.DataFrame([[2.0, 0, 1], [0, 0, 0]], index=["x", "y"], columns=["c", "a", "b"])
    corpus = ladle.Corpus.from_matrix(frame)
    pd.testing.assert_frame_equal(
        pd.DataFrame(corpus.to_matrix().toarray() * 1.0, list(corpus.ids), list(corpus.vocabulary)),
        frame * 1.0,
    )
