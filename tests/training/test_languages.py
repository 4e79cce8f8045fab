"""Texts in several languages. Two invented ones share their themes, and no word."""

import json
import pickle
from dataclasses import replace

import invented
import numpy as np
import pandas as pd
import pytest

import ladle
from ladle.core.priors import Alpha, Eta, words_log_joint
from ladle.errors import LadleWarning
from ladle.sampling.engine import ThreadEngine
from ladle.sampling.engine_chain import EngineChain
from ladle.sampling.plan import make_plan
from ladle.text.several_languages import identified, several_languages

CYRILLIC = str.maketrans("bdgklmnprtaious", "бдгклмнпртаиоус")
CENTRES = np.random.default_rng(0).normal(size=(12, 32))
ENGLISH = [
    "The parcel was late and I had to call them",
    "It is a good phone for the price",
    "We did not like the food at all",
    "They were very kind to my mother when she was ill",
    "There is no way to get a refund from this shop",
]
SPANISH = [
    "El paquete llegó tarde y tuve que llamar a la tienda",
    "Es un buen teléfono por su precio, pero sin cargador",
    "No nos gustó nada la comida de este lugar",
    "Fueron muy amables con mi madre cuando ella estaba enferma",
    "No hay forma de que te devuelvan el dinero para los gastos",
]
CHINESE = [
    "快递很慢，我只好打电话去问",
    "这个价位的手机算不错了",
    "我们一点也不喜欢这里的菜",
    "iPhone 15 的电池不耐用",
]
JAPANESE = [
    "荷物が遅れたので電話をしました",
    "この値段なら良いスマホだと思います",
    "料理はまったく気に入りませんでした",
]
ARABIC = [
    "وصل الطرد في وقت متأخر من الليل",
    "هذا هاتف جيد مع هذا السعر",
    "لم يعجبنا الطعام في هذا المطعم",
]


def bilingual(themes=None, is_russian=None, seed=0, purity=0.7, shift=0.5):
    """A table of texts, and vectors that show their themes and, less clearly, their languages."""
    random = np.random.default_rng(seed)
    themes = np.arange(480) % 4 if themes is None else themes
    is_russian = random.random(len(themes)) < 0.5 if is_russian is None else is_russian
    texts = [
        f"и не {text.translate(CYRILLIC)}" if russian else f"it is the {text} and of"
        for text, russian in zip(
            invented.on_themes(random, themes, 30, purity), is_russian, strict=True
        )
    ]
    vectors = CENTRES[themes] + shift * np.outer(is_russian - 0.5, CENTRES[-1])
    vectors += 1.2 * random.normal(size=vectors.shape)
    return pd.DataFrame({"text": texts, "theme": themes.astype(str)}), vectors


def fit(table, vectors, n_topics=4, **options):
    corpus = ladle.Corpus.read(table, text="text")
    lda = ladle.LDA(n_topics, max_iter=120, n_starts=2, random_state=0, **options)
    return lda.fit(corpus, vectors=vectors)


def russian_shares(lda):
    is_russian = lda.model_.documents.corpus.metadata["text_language"] == "ru"
    return is_russian.groupby(lda.doc_topic_.argmax(axis=1)).mean()


@pytest.fixture(scope="module")
def joined():
    return fit(*bilingual())


@pytest.mark.parametrize(
    "texts",
    [
        {"en": ENGLISH, "zh": CHINESE},
        {"en": ENGLISH, "es": SPANISH},
        {"zh": CHINESE, "ja": JAPANESE},
        {"es": SPANISH, "ar": ARABIC, "zh": CHINESE},
    ],
    ids="+".join,
)
def test_each_texts_language_becomes_a_column(texts):
    rows = [(code, text) for code, own in texts.items() for text in own] * 8
    codes, given = zip(*rows, ("", "12:30"), strict=True)
    corpus = ladle.Corpus.from_texts(given)
    assert corpus.metadata["text_language"].fillna("").tolist() == list(codes)
    assert corpus.summary()["languages"] == {code: codes.count(code) for code in texts}


def test_a_rarer_language_loses_its_function_words_too():
    corpus = ladle.Corpus.from_texts(ENGLISH * 40 + ARABIC * 5)
    assert "هاتف" in corpus.vocabulary and "في" not in corpus.vocabulary


@pytest.mark.parametrize(
    ("texts", "options"),
    [
        (CHINESE * 30 + ["ok", "N/A", "good"] * 20, {}),
        (CHINESE * 30 + ["https://example.com/a/long/address"] * 30, {}),
        (JAPANESE * 30 + ["配送遅延問題"] * 20, {}),
        (ENGLISH * 100 + SPANISH, {}),
        (ENGLISH * 9 + CHINESE * 9, {"language": "zh"}),
    ],
    ids=["short answers", "links", "kanji alone", "a few", "told"],
)
def test_one_language_gets_no_column(texts, options):
    assert "text_language" not in ladle.Corpus.from_texts(texts, **options).metadata


def test_a_text_in_another_script_has_no_language():
    languages = several_languages(ENGLISH * 9 + CHINESE * 9)
    assert identified(["Καλημέρα σε όλους", "Good", "好"], languages) == [None, "en", "zh"]


def test_the_users_own_column_is_kept_and_decides_nothing(joined):
    table, vectors = bilingual()
    lda = fit(table.assign(text_language="mine"), vectors)
    assert set(lda.model_.documents.corpus.metadata["text_language"]) == {"mine"}
    np.testing.assert_array_equal(lda.doc_topic_, joined.doc_topic_)


def test_with_vectors_the_topics_follow_themes_and_not_languages(joined):
    assert joined.agreement("theme").accuracy > 0.95
    assert (joined.effects("text_language")["q_value"] > 0.05).all()


def test_spare_topics_go_to_languages_only_in_plain_lda():
    table, vectors = bilingual(shift=0.3)
    corpus = ladle.Corpus.read(table, text="text")
    corpus.steps = replace(corpus.steps, languages=())
    plain = ladle.LDA(6, max_iter=120, n_starts=2, random_state=0).fit(corpus, vectors=vectors)
    assert (~russian_shares(plain).between(0.15, 0.85)).sum() >= 4
    assert (~russian_shares(fit(table, vectors, 6)).between(0.15, 0.85)).sum() <= 1


def test_subjects_of_one_language_are_not_paired_with_others():
    # English has three themes of its own, and Russian three more than it gets topics for.
    themes = np.repeat(range(7), [200, 200, 200, 60, 60, 60, 60])
    is_russian = (themes > 2) | ((themes == 0) & (np.arange(len(themes)) % 2 == 0))
    lda = fit(*bilingual(themes, is_russian), 5)
    topics, shares = lda.doc_topic_.argmax(axis=1), russian_shares(lda)
    shared, *english = (np.bincount(topics[themes == theme]).argmax() for theme in range(3))
    assert 0.3 < shares[shared] < 0.7 and (shares[english] < 0.1).all()
    assert "in one language alone" in " ".join(lda.verdict().reasons)
    assert lda.topics()["words_ru"][english[0]] == []


def test_a_topic_shows_its_words_in_each_language(joined):
    topics = joined.topics(30)
    for english, russian in zip(topics["words_en"], topics["words_ru"], strict=True):
        assert len({word.translate(CYRILLIC) for word in english} & set(russian)) > 18
        assert "".join(english).isascii() and not any(map(str.isascii, russian))
    assert (joined.diagnostics()["npmi"] > 0.1).all()  # words of two languages would give -1


def test_new_texts_find_their_topics_in_a_rare_language_too():
    # Theme 0 is rare in Russian, which plain LDA would hold against every word of a new text.
    themes = np.arange(1200) % 4
    is_russian = np.random.default_rng(1).random(1200) < np.where(themes == 0, 0.2, 0.6)
    lda = fit(*bilingual(themes, is_russian))
    topic = lda.doc_topic_[themes == 0].mean(axis=0).argmax()
    new, vectors = bilingual(np.arange(200) % 4, np.ones(200, bool), seed=2)
    ours = lda.transform(new["text"], vectors=vectors)[::4, topic].mean()
    own = lda.doc_topic_[(themes == 0) & is_russian, topic].mean()
    assert ours == pytest.approx(own, abs=0.08)


def test_a_shared_language_is_no_evidence_of_themes():
    table, _ = bilingual(purity=0)
    is_russian = ~table["text"].map(str.isascii).to_numpy()
    noise = np.random.default_rng(0).normal(size=(len(table), 32))
    assert fit(table, noise + np.outer(is_russian, CENTRES[0])).verdict().grade == "noise"


@pytest.mark.parametrize("eta", [None, "per_word"])
def test_learning_eta_climbs_to_the_top_of_the_likelihood(joined, eta):
    model = joined.model_
    corpus = model.documents.corpus
    plan = make_plan(corpus, 4, languages=model.languages)
    priors = Alpha.checked(0.1, 4), Eta.from_parameter(eta, corpus.n_words)
    chain = EngineChain(corpus, plan, *priors, 0, ThreadEngine(1), model.documents.assignments)
    tally, learned = chain.tally(), chain.eta
    for _ in range(200):
        learned = learned.updated(tally)
    for factor in 0.9, 1.1:
        other = Eta.checked(learned.plain() * factor, corpus.n_words)
        assert words_log_joint(tally, other) < words_log_joint(tally, learned)


def test_it_is_the_same_on_any_threads_and_after_saving(joined, tmp_path):
    table, vectors = bilingual()
    np.testing.assert_array_equal(fit(table, vectors, n_jobs=1).doc_topic_, joined.doc_topic_)
    joined.save(tmp_path / "whole.ladle")
    joined.save(tmp_path / "bare.ladle", documents=False)
    whole, bare = (ladle.load(tmp_path / f"{name}.ladle") for name in ("whole", "bare"))
    expected = joined.transform(table["text"][:50], vectors=vectors[:50])
    for again in whole, bare:
        np.testing.assert_array_equal(
            again.transform(table["text"][:50], vectors=vectors[:50]), expected
        )
        pd.testing.assert_frame_equal(again.topics(), joined.topics())
    twin = pickle.loads(pickle.dumps(joined))
    np.testing.assert_array_equal(whole.resume(20).doc_topic_, twin.resume(20).doc_topic_)


@pytest.mark.filterwarnings("ignore:.*changed")
@pytest.mark.parametrize("freeze", [False, True])
def test_added_texts_and_refining_keep_the_languages_joined(freeze):
    lda, (table, vectors) = fit(*bilingual()), bilingual(np.arange(90) % 4, np.ones(90, bool), 1)
    lda.resume(add=table["text"] + " новоеслово", vectors=vectors, freeze=freeze)
    model = lda.model_
    assert (model.documents.corpus.metadata["text_language"][480:] == "ru").all()
    assert model.languages.codes[model.languages.of_word[-1]] == "ru"
    assert pd.crosstab(np.arange(570) % 4, lda.doc_topic_.argmax(axis=1)).max().sum() > 540
    lda = lda.refine(merge=[[0, 1]], drop_words=["новоеслово"]).refine(split=[0])
    assert lda.agreement("theme").accuracy > 0.9
    assert russian_shares(lda).between(0.3, 0.8).all() and "words_ru" in lda.topics()


def test_by_words_alone_it_is_said_before_the_fit(monkeypatch):
    monkeypatch.setattr("ladle.operations.training.Trainer.run", lambda *_: pytest.fail("sampled"))
    with pytest.raises(LadleWarning, match=r"several languages.*encoder='auto'"):
        fit(bilingual()[0], None)


def test_the_command_line(here):
    table, vectors = bilingual()
    table.to_csv("two.csv", index=False)
    np.save("two.npy", vectors)
    assert "add --encoder" in here("inspect two.csv").err
    printed = here("train two.csv -k 4 --vectors two.npy --sweeps 60 -o out").out
    assert "words_en" in printed and "words_ru" in printed
    assert {"words", "words_en", "words_ru"} < set(pd.read_csv("out/topics.csv"))
    assert set(pd.read_csv("out/documents.csv")["text_language"]) == {"en", "ru"}
    assert len(json.loads(here("topics out/model.ladle --json").out)[0]["words_ru"]) == 10
    here("infer out/model.ladle two.csv --vectors two.npy -o new.csv")
    assert set(pd.read_csv("new.csv")["text_language"]) == {"en", "ru"}
