import pickle
import signal

import numpy as np
import pandas as pd
import pytest
import samples

import ladle
from ladle.errors import LadleWarning

TRUTH = ladle.simulate(900, 600, 8, length=60, alpha=0.05, eta=0.02, seed=1)


@pytest.fixture(scope="module")
def planted():
    lda = ladle.LDA(8, random_state=0, n_starts=4, max_iter=200).fit(TRUTH.corpus)
    return lda.rename({topic: f"was {topic}" for topic in range(8)})


def went(before, after):
    """Old topics x new: the share of each one's tokens."""
    return pd.crosstab(before.assignments_, after.assignments_, normalize="index").to_numpy()


@pytest.mark.parametrize(
    ("merge", "expected"),
    [
        ([[5, 2]], [0, 1, 2, 3, 4, 2, 6, 5]),
        ([2, 7], [0, 1, 2, 3, 4, 5, 6, 2]),
        ([[6, 7], [0, 1, 3]], [0, 0, 2, 0, 4, 3, 1, 1]),
    ],
)
def test_merged_topics_stay_together_and_names_follow_their_topics(planted, merge, expected):
    before = pickle.dumps(planted)
    new = planted.refine(merge=merge)
    assert (went(planted, new)[range(8), expected] > 0.9).all()
    assert list(new.topics().name) == [f"was {expected.index(k)}" for k in range(max(expected) + 1)]
    assert pickle.dumps(planted) == before


def test_a_split_undoes_a_merge_and_its_second_half_comes_last(planted, tmp_path):
    planted.refine(merge=[[1, 4]]).save(tmp_path / "m.ladle")
    merged = ladle.load(tmp_path / "m.ladle")
    one, three = (merged.set_params(n_jobs=n).refine(split=[1], merge=[[0, 2]]) for n in (1, 3))
    samples.assert_same_fit(one, three)
    assert (went(planted, one)[range(8), [0, 1, 0, 3, 6, 5, 2, 4]] > 0.9).all()
    assert one.topics().name[1] == "was 1"
    assert not one.topics().name[6].startswith("was")
    assert str(one.refinements_[1]) == (
        "Topics 0 (was 0) and 2 (was 2) were merged into topic 0. Topic 6 moved to number 2. "
        "Topic 1 (was 1) was split into topics 1 and 6."
    )
    assert len(one.refinements_) == len(one.resume(10).refinements_) == 2
    assert one.diagnostics().reliability.notna().all()


@pytest.mark.parametrize("alpha", [None, 0.1])
def test_a_merge_holds_where_a_spare_topic_could_take_one_half(alpha, tmp_path):
    lda = ladle.LDA(5, doc_topic_prior=alpha, max_iter=100, random_state=0).fit(samples.texts())
    groups = {int(lda.doc_topic_[row].argmax()) for row in range(90) if row % 3 < 2}
    merged = lda.refine(merge=[groups])
    merged.save(tmp_path / "m.ladle")
    later = ladle.load(tmp_path / "m.ladle").refine(drop_words=["oven"])
    later.resume(500, add=samples.texts(9, seed=1))
    for model in merged, later:
        assert (model.doc_topic_[[0, 1, 3, 4]].argmax(axis=1) == min(groups)).all()
        np.testing.assert_allclose(model.doc_topic_.sum(axis=1), 1)
        assert alpha is None or model.doc_topic_prior == alpha


def test_a_refinement_that_is_stopped_resumes_to_the_same_model(planted, tmp_path):
    lda = pickle.loads(pickle.dumps(planted))
    expected = lda.refine([[0, 5]], [2])
    lda.set_params(
        verbose=lambda step: step.total - step.done < 9 and signal.raise_signal(signal.SIGINT)
    )
    with pytest.raises(KeyboardInterrupt):
        lda.refine([[0, 5]], [2], checkpoint=tmp_path / "m.ladle")
    stopped = ladle.load(tmp_path / "m.ladle")
    assert stopped.model_.run.n_summed > 1
    samples.assert_same_fit(stopped.resume(), expected)


def test_dropped_words_and_synonyms_apply_to_new_text(fitted, tmp_path):
    synonyms = {"Comet": "planet", "planet": "Heavenly Body", "derby": "league"}
    new = fitted.refine(drop_words=["OVEN"], synonyms=synonyms)
    counts, was = (pd.Series(m.corpus_.frequencies(), m.vocabulary_) for m in (new, fitted))
    assert set(was.index) - set(counts.index) == {"oven", "comet", "planet", "derby"}
    assert counts["heavenly_body"] == was["comet"] + was["planet"]
    assert counts.sum() == was.sum() - was["oven"]
    new.refine(synonyms={"league": "cup"}).save(tmp_path / "m.ladle", documents=False)
    new = ladle.load(tmp_path / "m.ladle")
    texts = ["oven comet derby", "planet cup", "heavenly body league"]
    assert list(new.count_unknown(texts)) == [0, 0, 0]
    expected = np.tile(new.transform([["heavenly_body", "cup"]]), (3, 1))
    np.testing.assert_array_equal(new.transform(texts), expected)
    np.testing.assert_array_equal(new.transform([texts[0].split()]), expected[:1])


@pytest.mark.parametrize("eta", [None, "per_word"])
@pytest.mark.parametrize("is_named", [False, True])
@pytest.mark.filterwarnings("ignore:The model already has all")
def test_a_refined_model_takes_counts_with_the_columns_that_it_was_fitted_on(is_named, eta):
    counts = ladle.Corpus.from_texts(samples.texts()).to_matrix().toarray()
    words = [f"w{n}" if is_named else str(n) for n in range(30)]
    given = pd.DataFrame(counts, columns=words) if is_named else counts
    lda = ladle.LDA(3, max_iter=40, topic_word_prior=eta, random_state=0).fit(given)
    new = lda.refine(drop_words=[words[0], words[29]], synonyms={words[2]: words[5]})
    assert (len(new.vocabulary_), new.n_features_in_) == (27, 30)
    for data in given, counts, new.corpus_.to_matrix():
        np.testing.assert_array_equal(new.transform(data), new.transform(new.corpus_))
    assert len(new.resume(5, add=given).vocabulary_) == 27


def test_keywords_follow_their_topics_and_words():
    keywords = {"a": ["oven", "dough"], "b": ["flour"], "c": ["derby"]}
    lda = ladle.LDA(3, keywords=keywords, max_iter=60, random_state=0).fit(samples.texts())
    new = lda.refine(merge=[[0, 1]], split=[2], drop_words=["dough"], synonyms={"derby": "match"})
    assert new.keywords_ == {0: ["oven", "flour"], 1: ["match"]}
    assert new.topics().words[1][0] == "match"


@pytest.mark.parametrize(
    ("edits", "cause"),
    [
        ({"merge": [[0, 3]]}, "from 0 to 2, not 3"),
        ({"split": ["one"]}, "topic's number"),
        ({"merge": [[0]]}, "at least two"),
        ({"merge": [[0, 1]], "split": [1]}, "Topic 1 is named twice"),
        ({"merge": [[0, 1], [1, 2]]}, "Topic 1 is named twice"),
        ({}, "nothing to do"),
        ({"synonyms": {"oven": "flour", "flour": "oven"}}, "back to it"),
        ({"synonyms": {"oven": "flour"}, "drop_words": ["flour"]}, "both dropped and"),
        ({"drop_words": " ".join(samples.THEMES.values()).split()}, "every word"),
    ],
)
def test_bad_edits(fitted, edits, cause):
    with pytest.raises(ladle.LadleError, match=cause):
        fitted.refine(**edits)


def test_a_fit_from_another_model_keeps_its_numbers_and_names(fitted):
    fitted.rename({1: "Mine"})
    corpus = ladle.Corpus.from_texts(samples.texts(60, seed=5), extra_stop_words=["oven", "derby"])
    for seed in range(3):
        lda = ladle.LDA(3, max_iter=40, random_state=seed).fit(corpus, start=fitted)
        assert list(ladle.compare(fitted, lda).match) == [0, 1, 2]
        assert lda.topics().name[1] == "Mine"
    word = fitted.topics().words[1][0]
    steered = ladle.LDA(3, max_iter=40, keywords={"Mine": [word]}).fit(
        samples.texts(), start=fitted
    )
    assert steered.keywords_ == {1: [word]}
    no_space = [text for row, text in enumerate(samples.texts()) if row % 3 != 1]
    with pytest.warns(LadleWarning, match="changed much"):
        ladle.LDA(3, max_iter=40, random_state=0).fit(no_space, start=fitted)
    for options, cause in [
        ({"n_components": 4}, "has 3 topics"),
        ({"n_starts": 2}, "no search"),
        ({"keywords": {"Other": "oven"}}, "no topic named 'Other'"),
    ]:
        with pytest.raises(ladle.LadleError, match=cause):
            ladle.LDA(**{"n_components": 3} | options).fit(samples.texts(), start=fitted)


def test_names_go_to_the_topics_that_have_their_words(fitted, tmp_path):
    path, words = tmp_path / "names.csv", [" ".join(words) for words in fitted.topics().words]

    def rename(*rows):
        pd.DataFrame(rows, columns=["topic", "name", "words"]).to_csv(path, index=False)
        return list(fitted.rename(dict.fromkeys(range(3), "")).rename(path).model_.names.items())

    default = ", ".join(words[2].split()[:3])
    assert rename((0, "A", words[0]), (1, "B", ""), (2, default, words[2])) == [(0, "A"), (1, "B")]
    with pytest.warns(LadleWarning, match=r"A from 0 to 1.*left out: C \(7\)"):
        assert rename((0, "A", words[1]), (1, default, words[2]), (7, "C", "x y z")) == [(1, "A")]
    with pytest.raises(ladle.LadleError, match="another fit"):
        rename((0, "A", "cat dog oven mouse"))


def test_the_command_line(here, tmp_path):
    here("train texts.csv -k 4 -o out --sweeps 60")
    original = (tmp_path / "out" / "model.ladle").read_bytes()
    edits = "--merge 0,1 --split 2 --drop-words oven,ovne --synonyms derby=league"
    printed = here(f"refine out/model.ladle {edits} -o new")
    assert "Topic 3 moved to number 1." in printed.out
    assert "never matched a word: 'ovne'" in printed.err
    with pytest.warns(LadleWarning):
        lda = ladle.load("out/model.ladle").refine(
            [[0, 1]], [2], ["oven", "ovne"], {"derby": "league"}
        )
    samples.assert_same_fit(ladle.load("new/model.ladle"), lda)
    assert str(lda.refinements_[0]) in (tmp_path / "new" / "report.html").read_text("utf-8")
    here(f"refine out/model.ladle {edits} -o out --force", 2)
    assert (tmp_path / "out" / "model.ladle").read_bytes() == original
    assert "changed much" in here("train texts.csv --from new/model.ladle -o again").err
