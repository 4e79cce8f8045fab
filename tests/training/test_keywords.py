import pickle
import signal

import numpy as np
import pandas as pd
import pytest
import reference
import samples
from scipy.optimize import minimize_scalar
from sklearn.base import clone

import ladle
from ladle.errors import LadleWarning
from ladle.readers.codebook import readings_of

CODEBOOK = {"Sport": ["striker", "Derby"], "Food": ["butter", "oven", "garlic"]}
COUNTS = ladle.simulate(1500, 300, 5, length=np.arange(1500) % 100, eta=0.05).corpus
COMMON = np.argsort(-COUNTS.frequencies())
NUMBERED = {"a": list(map(str, COMMON[:3])), "b": list(map(str, COMMON[2:6]))}


def steered(texts, keywords, n_topics=3, **options):
    options = {"max_iter": 40, "random_state": 0} | options
    return ladle.LDA(n_topics, keywords=keywords, **options).fit(texts)


def pseudo_counts(lda):
    table, frequencies = np.zeros(lda.topic_word_.shape), lda.corpus_.frequencies()
    for topic, words in lda.keywords_.items():
        ids = lda.vocabulary_.get_indexer(words)
        table[topic, ids] = np.rint(lda.keyword_weight * frequencies[ids])
    return table


@pytest.mark.parametrize("options", [{}, {"sampler": "sparse"}, {"n_starts": 4}])
@pytest.mark.parametrize("seed", range(3))
def test_named_topics_come_first_and_the_rest_are_free(seed, options):
    topics = steered(samples.texts(), CODEBOOK, random_state=seed, **options).topics()
    assert list(topics.name[:2]) == ["Sport", "Food"]
    assert list(map(set, topics.words)) == [
        set(samples.THEMES[theme].split()) for theme in ("football", "cooking", "space")
    ]


@pytest.mark.parametrize("n_topics", [2, 3, 9])
def test_the_search_with_no_free_topic_or_many_on_any_threads(n_topics):
    seen = []
    one, three = (
        steered(COUNTS, NUMBERED, n_topics, n_starts=3, n_jobs=n, verbose=seen.append)
        for n in (1, 3)
    )
    samples.assert_same_fit(one, three)
    last = [progress for progress in seen if progress.stage == "Searching"][-1]
    assert last.done == last.total
    assert list(one.topics().name[:2]) == ["a", "b"]


@pytest.mark.parametrize("eta", [None, "per_word", 0.3])
@pytest.mark.parametrize("sampler", ["dense", "sparse"])
def test_pseudo_counts_are_in_the_prior_and_in_no_count(sampler, eta):
    options = {"sampler": sampler, "topic_word_prior": eta, "keyword_weight": 2, "partitions": 4}
    lda = steered(COUNTS, NUMBERED, 5, n_averaged=1, n_jobs=1, **options)
    samples.assert_same_fit(lda, steered(COUNTS, NUMBERED, 5, n_averaged=1, n_jobs=3, **options))
    by_word = reference.counts(COUNTS, lda.assignments_, 5)[1]
    prior = lda.topic_word_prior_ + pseudo_counts(lda)
    assert lda.trace_.iloc[-1] == pytest.approx(
        reference.log_joint(COUNTS, lda.assignments_, 5, lda.doc_topic_prior_, prior), abs=1e-4
    )
    np.testing.assert_allclose(lda.components_, by_word + prior)
    np.testing.assert_allclose(lda.topics().share, by_word.sum(axis=1) / len(COUNTS.words))


def test_the_learned_eta_is_the_best_one_beside_the_pseudo_counts():
    lda = steered(COUNTS, NUMBERED, 5, max_iter=200, tol=0, n_averaged=1, keyword_weight=20)
    state, pseudo = (COUNTS, lda.assignments_, 5, 0.1), pseudo_counts(lda)
    best = minimize_scalar(
        lambda eta: -reference.log_joint(*state, eta + pseudo), bounds=(0.001, 1)
    )
    assert lda.topic_word_prior_ == pytest.approx(best.x, rel=0.1)


def test_new_documents_see_the_same_topics_as_topic_word():
    lda = steered(COUNTS, NUMBERED, 5, doc_topic_prior=1.0, keyword_weight=5)
    chances = lda.topic_word_[:, COMMON[2]] / lda.topic_word_[:, COMMON[2]].sum()
    mix = lda.transform(np.eye(300)[COMMON[2:3]])[0]
    np.testing.assert_allclose(mix, (chances + 1) / 6, atol=1e-4)


@pytest.mark.parametrize("stop", [0, -6, -2])
def test_saving_resuming_and_adding(stop, tmp_path):
    seen, path, texts = [], tmp_path / "run.ladle", samples.texts()
    expected = steered(texts, CODEBOOK, n_starts=2, verbose=seen.append)
    steps = iter(range(len(seen)))

    def watch(_):
        if next(steps) == stop % len(seen):
            signal.raise_signal(signal.SIGINT)

    with pytest.raises(KeyboardInterrupt):
        steered(texts, CODEBOOK, n_starts=2, verbose=watch, checkpoint=path)
    lda = ladle.load(path).resume()
    samples.assert_same_fit(lda, expected)
    samples.assert_same_fit(clone(lda).fit(texts), expected)
    lda.save(path, documents=False)
    np.testing.assert_array_equal(ladle.load(path).transform(texts), expected.transform(texts))
    grown = pickle.loads(pickle.dumps(lda)).resume(add=samples.texts(30, seed=1))
    assert grown.keywords_ == {0: ["striker", "derby"], 1: ["butter", "oven", "garlic"]}
    assert grown.components_.sum() == pytest.approx(
        120 * 24 + pseudo_counts(grown).sum() + 90 * grown.topic_word_prior_
    )
    assert list(grown.stability(1).recurs) == [1, 1, 1]


def words_of(corpus, row):
    return list(corpus.vocabulary[corpus.words[corpus.offsets[row] : corpus.offsets[row + 1]]])


def test_keywords_become_phrases_and_outlive_pruning(tmp_path):
    odd = [
        "Neural networks, state of the art: an E-mail",
        "the networks neural",
        "x comet neural",
        "networks",
    ]
    texts = [f"Ubiquitous {text}" for text in samples.texts()] + odd
    corpus = ladle.Corpus.from_texts(texts, lemmatize=True, max_features=25, language="en")
    keywords = {"ML": ["Neural Network", "state of the art", "e-mail", "X", "ubiquitous"]}
    lda = steered(corpus, keywords)
    assert lda.keywords_ == {0: ["neural_network", "state_of_the_art", "e-mail", "x", "ubiquitous"]}
    assert words_of(lda.corpus_, 90) == lda.keywords_[0][:3]
    assert words_of(lda.corpus_, 93) == []  # no phrase runs over the end of a document
    assert len(corpus.vocabulary) == 25
    lda.save(tmp_path / "m.ladle")
    lda = ladle.load(tmp_path / "m.ladle")
    assert list(lda.count_unknown(["neural  networks ubiquitous", "networks neural"])) == [0, 2]
    assert clone(lda).fit(corpus).keywords_ == lda.keywords_


def test_a_chinese_keyword_is_found_however_jieba_cuts_around_it():
    texts = ["这款车续航能力强。", "续航能力很好", "电池的续航能力", "猫喜欢睡觉", "能力续航"]
    corpus = ladle.Corpus.from_texts(texts, min_length=1, stop_words=None)
    assert "续航能力" not in corpus.vocabulary
    lda = steered(corpus, {"电池": ["续航能力"], "宠物": "猫"})
    found = [words_of(lda.corpus_, row) for row in range(5)]
    assert [words.count("续航能力") for words in found] == [1, 1, 1, 0, 0]
    assert list(map("".join, found)) == [text.rstrip("。") for text in texts]


def test_a_keyword_that_never_occurs_is_named_with_near_spellings():
    with pytest.warns(LadleWarning, match=r"'goalkeper' \(near: goalkeeper\), 'the' \(a stop word"):
        lda = steered(samples.texts(), {"Sport": ["goalkeper", "the", "derby"]})
    assert lda.keywords_ == {0: ["derby"]}


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"keywords": {"a": ["buter"], "b": ["oven"]}}, "No keyword of 'a'.*near: butter"),
        ({"keywords": {"a": []}}, "no keyword: 'a'"),
        ({"keywords": dict.fromkeys("abcd", "oven")}, "name 4 topics"),
        ({"keywords": ["oven"]}, "a file, or a mapping"),
        ({"keywords": {"a": [3]}}, "list of strings"),
        ({"keywords": "nowhere.txt"}, "no file of keywords"),
        ({"keywords": {"a": ["oven " * 40]}}, "longer than a phrase"),
        ({"keywords": CODEBOOK, "keyword_weight": 0}, "keyword_weight"),
        ({"keywords": CODEBOOK, "keyword_weight": float("nan")}, "keyword_weight"),
    ],
)
def test_bad_keywords_stop_before_training(options, cause):
    with pytest.raises(ladle.LadleError, match=cause):
        ladle.LDA(3, verbose=pytest.fail, **options).fit(samples.texts())


@pytest.mark.filterwarnings("ignore:.*taken for a title")
@pytest.mark.parametrize(
    "text",
    [
        "Sport: striker, Derby\nFood: butter, oven, garlic\n",
        "# mine\r\n\r\nSport：striker，Derby。\r\nFood ：butter、oven；garlic",
        'My codebook\n"Sport: striker, Derby",,\n"Food: butter, oven",,\nFood: garlic,,',
        "Sport: striker; Derby\nFood: butter; oven, garlic\n",
        'topic,keywords\nSport,"striker, Derby"\nFood,"butter, oven, garlic"',
        "Sport\tstriker, Derby\nFood\tbutter, oven, garlic",
        "Codebook;;\n;;\nTheme;Notes;Keyword\nSport;x;striker\n;;Derby\nFood;;butter\n;;oven\n;;garlic",
        "Sport,striker\nSport,Derby\nFood,butter\nFood,oven\nFood,garlic",
        'Keywords,Topic\n"striker, Derby",Sport\n"butter, oven, garlic",Food',
        "Sport,striker,Derby,\nFood,butter,oven,garlic",
        "Sport，striker，Derby\nFood，butter，oven，garlic",
        "sep=;\nCodebook;\nSport;Food\nstriker;butter\nDerby;oven\n;garlic",
        ",主题,Sport,Food\n,关键词1,striker,butter\n,关键词2,Derby,oven\n,关键词3,,garlic",
        'Sport,Food\n"striker, Derby","butter, oven, garlic"',
    ],
)
def test_a_codebook_as_people_type_it(text, tmp_path):
    (path := tmp_path / "codebook.csv").write_bytes(text.encode("utf-8-sig"))
    assert readings_of(path) == [CODEBOOK]


@pytest.mark.parametrize("by_columns", [False, True])
def test_a_full_table_is_read_the_way_in_which_its_words_share_documents(by_columns, tmp_path):
    table = pd.DataFrame([[name, *words.split()[:3]] for name, words in samples.THEMES.items()])
    path = tmp_path / "codebook.xlsx"
    (table.T if by_columns else table).to_excel(path, header=False, index=False)
    with pytest.warns(LadleWarning, match="each column" if by_columns else "each row"):
        assert list(steered(samples.texts(), path, 4).topics().name[:3]) == list(samples.THEMES)
    (path := tmp_path / "either.csv").write_text("oven,orbit\nderby,comet")
    with pytest.raises(ladle.LadleError, match="each row or in each column"):
        steered(samples.texts(), path)


def test_the_command_line_and_the_report(here, tmp_path):
    (tmp_path / "book.txt").write_text("Sport: striker, derby, dreby\nOdd: and then\n")
    printed = here("train texts.csv -k 4 --keywords book.txt --keyword-weight 2 -o out")
    assert "Warning: These keywords never occur, and are left out: 'dreby'" in printed.err
    lda = ladle.LDA(4, keywords={"Sport": "striker, derby", "Odd": "and then"}, keyword_weight=2)
    lda.set_params(random_state=0).fit(ladle.Corpus.read("texts.csv"))
    samples.assert_same_fit(ladle.load("out/model.ladle"), lda)
    page = (tmp_path / "out" / "report.html").read_text("utf-8")
    assert "Keywords steered 2 of the topics (Sport: striker, derby; Odd: and_then)" in page
    assert page.count("little besides its keywords") == 1
    assert "name 2 topics" in here("train nowhere.csv -k 1 --keywords book.txt -o no", 2).err
