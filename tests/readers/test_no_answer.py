"""What is no answer keeps its row, shapes no topic, and is counted apart."""

import json
import pickle
from pathlib import Path

import docx
import numpy as np
import pandas as pd
import pytest
import samples

import ladle
from ladle import Corpus, LadleError

INPUTS = Path(__file__).parents[1] / "data" / "inputs"
TEXTS = [*samples.texts(60), *["Did not answer"] * 9, "N/A", "", " ", "It is"]
BASE = "Of 73 rows: 2 blank, 10 no answer, 61 answered."


def fit(texts=TEXTS, **options):
    return ladle.LDA(3, max_iter=30, random_state=0).fit(Corpus.from_texts(texts, **options))


@pytest.mark.parametrize(
    "text",
    "Did not answer|n.a.|#N/A|NA|null|-|...|?|-99|No comment.|(blank)|[deleted]"
    "|[ Removed by Reddit ]|<Media omitted>"
    "|This comment has been removed by a moderator.|No response given|Ｎ／Ａ"
    "|The user didn't write a review, and has left just a rating.|Prefer not to answer"
    "|无|無。|（空）"
    "|(跳过)|未填写|该评论已被删除|此用户没有填写评价。"
    "|用户未点评，系统默认好评|keine Angabe".split("|"),
)
def test_these_are_no_answer(text):
    corpus = Corpus.from_texts(["red fox", text])
    assert corpus.row_counts == (0, 1, 1) and list(corpus.vocabulary) == ["fox", "red"]


@pytest.mark.parametrize(
    "text",
    "Nothing|None|No|Don't know|没有|不知道|They did not answer the phone|No parking|👍|10/10|无线"
    "|['good', 'food']|<p>Great</p>|Missing parts|没有人回答我的问题|Answer".split("|"),
)
def test_these_are_answers(text):
    assert Corpus.from_texts(["red fox", text]).row_counts == (0, 0, 2)


def test_a_placeholder_in_one_of_two_joined_columns_adds_no_word():
    table = pd.DataFrame({"a": ["Comet seen", "N/A"], "b": ["[removed]", "Did not answer"]})
    corpus = Corpus.read(table, text=["a", "b"])
    assert list(corpus.vocabulary) == ["comet", "seen"] and corpus.row_counts == (0, 1, 1)


def test_the_user_adds_to_the_list_or_undoes_it(here):
    pd.DataFrame({"n": 0, "text": [*TEXTS, "See above!", "None"]}).to_csv("a.csv", index=False)
    for flags, n in [
        ([], 10),
        (["--no-answer", "see above", "--no-answer", "None"], 12),
        (["--no-answer", "none"], 0),
        (["--no-answer", "none,n/a"], 1),
    ]:
        assert json.loads(here(["inspect", "a.csv", "--json", *flags]).out)["no_answer"] == n
    assert "answer" in Corpus.from_texts(TEXTS, no_answer=None).vocabulary
    with pytest.raises(LadleError, match=r"'N/A'.*no_answer=None"):
        Corpus.from_texts(["N/A"])


def test_the_base_does_not_change_when_a_word_is_struck_out():
    path, question = INPUTS / "short-answers.xlsx", "Q2. What should we improve?"
    plain = Corpus.read(path, text=question)
    struck = Corpus.read(path, text=question, extra_stop_words=list(plain.vocabulary[1:]))
    assert plain.row_counts == struck.row_counts == (20, 2, 98)
    assert struck.summary()["empty"] > plain.summary()["empty"]
    assert Corpus.read(INPUTS / "reddit-deleted.csv").summary()["no_answer"] == 14


def test_every_output_gives_the_base(here):
    pd.DataFrame({"side": np.arange(73) % 2, "text": TEXTS}).to_csv("a.csv", index=False)
    assert BASE in here("train a.csv -k 3 --sweeps 20 -o out").err
    for command in "count out/model.ladle", "effects out/model.ladle --by side":
        assert BASE in "".join(here(command))
    assert BASE in here("infer out/model.ladle a.csv -o new.csv").err
    for name in "out/documents.csv", "new.csv":
        table = pd.read_csv(name)
        assert table.answer_status.value_counts().to_dict() == {
            "answered": 61,
            "no answer": 10,
            "blank": 2,
        }
        assert table.top_topic.notna().sum() == 60
    here("export out/model.ladle -o a.xlsx")
    here("export out/model.ladle -o a.docx")
    assert BASE in pd.read_excel("a.xlsx", "Methods").text[0]
    assert BASE in [paragraph.text for paragraph in docx.Document("a.docx").paragraphs]
    assert BASE in Path("out/report.html").read_text("utf-8")


def test_counts_are_of_the_answers_after_saving_adding_and_selecting(tmp_path):
    lda = fit([*TEXTS, "See above"], no_answer=["see above"])
    for documents in True, False:
        lda.save(tmp_path / "a.ladle", documents=documents)
        counts = ladle.load(tmp_path / "a.ladle").count()
        assert set(counts.base) == {61} and counts.share.sum() == pytest.approx(60 / 61)
    assert set(lda.count(X=["See above.", "orbit rocket", "[deleted]"]).base) == {1}
    assert set(lda.sample(61).index) == {*range(60), 72}
    lda.resume(5, add=["see above", "comet comet planet orbit"])
    corpus = pickle.loads(pickle.dumps(lda.model_.documents.corpus))
    assert corpus.row_counts == (2, 12, 62) and corpus[[74, 0, 70]].row_counts == (1, 1, 1)


def test_no_answer_gets_no_topic_from_a_vector():
    vectors = (
        np.eye(4, 8)[[*[0, 1, 2] * 20, *[3] * 12, 0]] + np.random.default_rng(0).random((73, 8)) / 9
    )
    lda = ladle.LDA(3, max_iter=20, random_state=0).fit(Corpus.from_texts(TEXTS), vectors=vectors)
    assert not lda.model_.is_placed[60:70].any() and lda.model_.is_placed[72]


def test_nothing_is_an_answer_whose_topic_reads_as_that():
    texts = [*samples.texts(90), *["Nothing", "Nothing.", "Nothing, all was perfect"] * 20]
    lda = ladle.LDA(4, max_iter=100, random_state=0).fit(texts)
    counts = lda.count().iloc[lda.transform(["Nothing"]).argmax()]
    assert "nothing" in counts.code.lower() and counts["count"] == 60
    assert "nothing" not in Corpus.from_texts(["Nothing was found on the moon"]).vocabulary
