"""A prior for each document, from vectors, codes and covariates."""

import pickle
import signal
from pathlib import Path

import invented
import numpy as np
import pandas as pd
import pytest
import reference
import samples
from scipy.optimize import linear_sum_assignment

import ladle
from ladle import LadleError
from ladle.corpus.codes import codes_of
from ladle.errors import LadleWarning

N, K = 600, 4
THEME = np.arange(N) % K
NAMES = np.array(["arts", "food", "sport", "tech"], object)


def headlines(seed=0):
    """Three words each, half of them from no theme: too few for the counts alone."""
    random = np.random.default_rng(seed)
    own = THEME[:, None] * 40 + random.integers(40, size=(N, 3))
    words = np.where(random.random((N, 3)) < 0.5, own, random.integers(160, size=(N, 3)))
    vectors = 3 + np.eye(K, 24)[THEME] + 0.3 * random.normal(size=(N, 24))
    metadata = {
        "code": np.where(np.arange(N) < 80, NAMES[THEME], ""),
        "truth": NAMES[THEME],
        "side": np.where(THEME < 2, "left", "right"),
        "year": 2000 + np.arange(N) % 13,
        "size": random.normal(size=N),
    }
    documents = [[f"w{word}" for word in row] for row in words]
    return ladle.Corpus.from_tokens(documents, metadata=metadata), vectors


CORPUS, VECTORS = headlines()
SOURCES = {
    "vectors": {"vectors": VECTORS},
    "codes": {"labels": "code"},
    "covariates": {"covariates": ["side", "year", "size"]},
}
SOURCES["all"] = {name: value for source in SOURCES.values() for name, value in source.items()}


def estimator(n_topics=6, **options):
    return ladle.LDA(n_topics, **({"max_iter": 60, "n_starts": 2, "random_state": 0} | options))


def accuracy(mixes):
    table = pd.crosstab(THEME, mixes.argmax(axis=1)).to_numpy()
    return table[linear_sum_assignment(-table)].sum() / N


def only_vectors(source, rows=slice(None)):
    return {"vectors": VECTORS[rows]} if "vectors" in SOURCES[source] else {}


def test_vectors_find_themes_that_the_words_alone_miss():
    lda = ladle.LDA(K, random_state=0).fit(CORPUS, vectors=VECTORS)
    assert (
        accuracy(lda.doc_topic_)
        > 0.9
        > 0.7
        > accuracy(ladle.LDA(K, random_state=0).fit(CORPUS).doc_topic_)
    )
    new, vectors = headlines(seed=1)
    mixes = lda.transform(new, vectors=vectors)
    assert accuracy(mixes) > 0.9
    np.testing.assert_array_equal(lda.transform(new[7:9], vectors=vectors[7:9]), mixes[7:9])
    with pytest.raises(LadleError, match="needs one for each new document"):
        lda.transform(new)


def test_documents_beyond_the_grouped_sample_join_the_nearest_group(monkeypatch):
    monkeypatch.setattr("ladle.training.search.grouping.MOST_DOCUMENTS", 100)
    assert accuracy(estimator(K, max_iter=2).fit(CORPUS, vectors=VECTORS).doc_topic_) > 0.85


@pytest.mark.parametrize("sampler", ["dense", "sparse"])
@pytest.mark.parametrize("source", SOURCES)
@pytest.mark.slow
def test_threads_stopping_and_saving_change_nothing(source, sampler, tmp_path, monkeypatch):
    monkeypatch.setattr("joblib.cpu_count", lambda: 3)
    options = {"sampler": sampler, "partitions": 3}
    whole = estimator(n_jobs=1, **options).fit(CORPUS, **SOURCES[source])
    model = whole.model_
    assert whole.trace_.iloc[-1] == pytest.approx(
        reference.log_joint(
            CORPUS,
            whole.assignments_,
            6,
            model.alpha_at(slice(None)).astype(float),
            model.eta.plain(),
        )
    )
    for stage in "Searching", "Sampling", "Averaging":

        def stop(progress, stage=stage):
            if progress.stage == stage:
                signal.raise_signal(signal.SIGINT)

        lda = estimator(n_jobs=3, checkpoint=tmp_path / "m.ladle", verbose=stop, **options)
        with pytest.raises(KeyboardInterrupt):
            lda.fit(CORPUS, **SOURCES[source])
        samples.assert_same_fit(ladle.load(tmp_path / "m.ladle").resume(), whole)


@pytest.mark.parametrize("source", SOURCES)
@pytest.mark.slow
def test_a_refined_model_and_its_copies_transform_alike(source, tmp_path):
    lda = estimator()
    mixes = lda.fit_transform(CORPUS, **SOURCES[source])
    np.testing.assert_array_equal(mixes, lda.transform(CORPUS, **only_vectors(source)))
    refined = lda.refine(merge=[4, 5], drop_words=["w3"]).resume(5)
    assert refined.refine(split=[4]).doc_topic_.shape == (N, 6)
    np.testing.assert_allclose(refined.doc_topic_.sum(axis=1), 1)
    expected = refined.transform(CORPUS, **only_vectors(source))
    refined.save(tmp_path / "bare.ladle", documents=False)
    assert "vectors" not in np.load(tmp_path / "bare.ladle")
    for copy in ladle.load(tmp_path / "bare.ladle"), pickle.loads(pickle.dumps(refined)):
        np.testing.assert_array_equal(copy.transform(CORPUS, **only_vectors(source)), expected)
    assert np.isfinite(refined.perplexity(CORPUS))
    refined.report(tmp_path / "report.html")
    refined.export(tmp_path / "all.xlsx")


@pytest.mark.parametrize("source", SOURCES)
@pytest.mark.filterwarnings("ignore:These topics changed much")
def test_added_documents_bring_their_features(source):
    given = SOURCES[source] | only_vectors(source, slice(40, None))
    lda = estimator().fit(CORPUS[40:], **given)
    lda.resume(10, add=CORPUS[:40], **only_vectors(source, slice(40)))
    whole = estimator(max_iter=1).fit(CORPUS, **SOURCES[source]).model_.documents.features
    added = lda.model_.documents.features.at(slice(-40, None))
    np.testing.assert_array_equal(added.codes, whole.codes[:40])
    np.testing.assert_array_equal(added.covariates, whole.covariates[:40])
    np.testing.assert_allclose(added.vectors, whole.vectors[:40], atol=12)
    assert np.isfinite(lda.trace_).all()


@pytest.mark.filterwarnings("ignore:These topics changed much")
def test_another_fit_takes_a_models_vectors(tmp_path):
    estimator().fit(CORPUS, vectors=VECTORS).save(path := tmp_path / "m.ladle")
    samples.assert_same_fit(
        estimator(3).fit(CORPUS, vectors=path), estimator(3).fit(CORPUS, vectors=VECTORS)
    )
    with pytest.raises(LadleError, match="another order"):
        estimator(3).fit(CORPUS[::-1], vectors=path)
    assert accuracy(estimator(n_starts=0).fit(CORPUS, vectors=path, start=path).doc_topic_) > 0.6


@pytest.mark.filterwarnings("ignore:Most words are unknown")
def test_a_function_embeds_new_texts_too():
    def encode(texts):
        return [[text.count(word) for word in ("oven", "orbit", "derby")] for text in texts]

    lda = estimator(3, encoder=encode).fit(["", *samples.texts()])
    assert not lda.model_.documents.features.vectors[0].any()
    # The model knows neither word, so only the vector can place these.
    tops = lda.transform(["ovens", "orbiting"]).argmax(axis=1)
    assert tops.tolist() == lda.doc_topic_[1:3].argmax(axis=1).tolist()


def test_a_coded_document_uses_only_its_codes_and_the_free_topics():
    labels = CORPUS.metadata["code"].tolist()
    labels[0] = "tech; arts"
    keywords = {"Food": ["w41"], "other": ["w7"]}
    lda = estimator(keywords=keywords, n_starts=0).fit(CORPUS, labels=labels)
    assert lda.topics()["name"][:5].tolist() == [*NAMES, "other"]
    assert lda.keywords_ == {1: ["w41"], 4: ["w7"]}
    allowed = np.eye(K, dtype=bool)[THEME[:80]]
    allowed[0, 3] = True
    np.testing.assert_array_equal(lda.doc_topic_[:80, :K] > 0, allowed)
    assert (lda.doc_topic_[:, K:] > 0).all() and (lda.doc_topic_[80:] > 0).all()


def test_suggestions_and_their_cross_validation():
    lda = estimator(K).fit(CORPUS, labels="code")
    suggested = lda.suggest()
    assert suggested.columns.tolist()[:4] == ["id", "label", "share", "labels"]
    is_right = suggested["label"] == NAMES[THEME]
    assert is_right[:80].all() and 0.5 < is_right[80:].mean() < 0.85
    assert lda.suggest([["w1", "w2", "w3"], []])["label"].isna().tolist() == [False, True]
    found = lda.agreement("code")
    assert found.n_cross_validated == 80 and "cross-validated" in str(found)
    assert 0.4 < found.accuracy < 0.9  # without hiding the codes, it would be 1
    uncoded = lda.agreement(np.where(np.arange(N) < 80, "", NAMES[THEME]))
    is_led = lda.doc_topic_[80:, : len(NAMES)].argmax(axis=1) == THEME[80:]
    assert (uncoded.n_cross_validated, uncoded.accuracy) == (0, is_led.mean())


def test_agreement_matches_topics_to_codes_as_scikit_learn_scores_them():
    from sklearn.metrics import cohen_kappa_score, normalized_mutual_info_score

    lda = estimator(4).fit(CORPUS, vectors=VECTORS)
    found, topics = lda.agreement("truth"), lda.doc_topic_.argmax(axis=1)
    np.testing.assert_array_equal(found.table, pd.crosstab(THEME, topics))
    code_of = {topic: code for code, topic in found.matches.items()}
    guesses = [code_of.get(topic, "none") for topic in topics]
    assert found.accuracy == pytest.approx(accuracy(lda.doc_topic_))
    assert found.kappa == pytest.approx(cohen_kappa_score(list(NAMES[THEME]), guesses))
    assert found.nmi == pytest.approx(normalized_mutual_info_score(THEME, topics))


@pytest.mark.parametrize(
    ("cells", "names", "by_document"),
    [
        (["b", None, " B ", "a b", "ab"], ("a b", "b"), [[1], None, [1], [0], [0]]),
        (["x, y", "y", np.nan], ("x", "y"), [[0, 1], [1], None]),
        (["Arts, culture", "Sport"], ("Arts, culture", "Sport"), [[0], [1]]),
        (["a, b; c", "a, b"], ("a, b", "c"), [[0, 1], [0]]),
        (["物流，价格", "价格"], ("价格", "物流"), [[1, 0], [0]]),
        (["a", "(none)", "[]", "None of these", ""], ("a",), [[0], [], [], [], None]),
        ([10.0, 2, -1, pd.NA], ("2", "10"), [[1], [0], None, None]),
        ([["a, b", "c"], [], {"c"}], ("a, b", "c"), [[0, 1], [], [1]]),
    ],
)
@pytest.mark.filterwarnings("ignore:A cell such as", "ignore:These codes differ only")
def test_how_codes_are_read(cells, names, by_document):
    assert codes_of(CORPUS[: len(cells)], cells)[1:3] == (names, by_document)


def test_spellings_that_count_as_one_get_a_note():
    with pytest.warns(LadleWarning, match="'Price' = 'price'"):
        assert codes_of(CORPUS[:4], ["Price", "price", "Price", "Price."])[1] == ("Price",)


def planted(seed, length, strength):
    random, n = np.random.default_rng(seed), 3000
    group, size = random.integers(2, size=n), random.normal(5, 2, n)
    by_group, by_size = strength * np.array([[1, -1, 0, 0.5], [0, 0.2, -0.3, 0]])
    alpha = 0.3 * np.exp(group[:, None] * by_group + (size[:, None] - 5) * by_size)
    topics = random.multinomial(length, [random.dirichlet(row) for row in alpha])
    counts = random.multinomial(topics, np.full(20, 0.05)).reshape(n, -1)
    metadata = {"group": np.array(["a", "b"])[group], "size": size}
    return ladle.Corpus.from_matrix(counts, metadata=metadata), by_group, by_size


def test_planted_coefficients_are_recovered():
    corpus, by_group, by_size = planted(0, 60, 1)
    lda = ladle.LDA(4, random_state=0).fit(corpus, covariates=["group", "size"])
    found = lda.prior_coefficients_.iloc[:, np.argsort(lda.topic_word_.argmax(axis=1))]
    np.testing.assert_allclose(found.loc["group: b"] - found.loc["group: a"], by_group, atol=0.15)
    np.testing.assert_allclose(found.loc["size (per unit)"], by_size, atol=0.04)
    shuffled = corpus.metadata.sample(frac=1, random_state=0)
    assert lda.perplexity(corpus) < lda.perplexity(corpus, covariates=shuffled)


@pytest.mark.slow
def test_a_covariate_in_the_prior_makes_no_false_findings():
    p_values = []
    for seed in range(12):
        corpus = ladle.simulate(1000, 500, 10, length=8, eta=0.05, seed=seed).corpus
        label = pd.Series(np.random.default_rng(seed).choice(["a", "b"], 1000))
        lda = ladle.LDA(10, n_starts=0, max_iter=200, random_state=seed)
        p_values += lda.fit(corpus, covariates=[label]).effects(label)["p_value"].tolist()
    assert np.mean(np.array(p_values) < 0.05) < 0.11


@pytest.mark.parametrize(
    ("options", "given", "message"),
    [
        ({}, {"vectors": VECTORS[1:]}, "599 vectors for 600 documents"),
        ({}, {"vectors": VECTORS[:, 0]}, "a row of 2 to 4,096 numbers"),
        ({}, {"vectors": np.where(THEME[:, None] == 3, np.nan, VECTORS)}, "Vector 3 holds NaN"),
        ({}, {"vectors": np.ones((N, 5))}, "all alike"),
        ({}, {"vectors": "missing.npy"}, "no file of vectors"),
        ({}, {"vectors": __file__}, "not an .npy file"),
        ({"encoder": 3}, {}, "encoder must be"),
        ({"encoder": lambda texts: VECTORS[:2]}, {}, "one vector"),
        ({"n_topics": 3}, {"labels": "code"}, "4 codes, which is more than the 3 topics"),
        ({"n_topics": 4, "keywords": {"x": ["w1"]}}, {"labels": "code"}, "name 5 topics"),
        ({}, {"labels": [""] * N}, "No document has a code"),
        ({}, {"labels": "cod"}, "code"),
        ({}, {"covariates": [[1] * N]}, "doesn't vary"),
        ({}, {"covariates": ["side", "Side"]}, "same name"),
    ],
)
def test_bad_input_is_refused_before_any_sweep(options, given, message):
    with pytest.raises(LadleError, match=message):
        estimator(verbose=pytest.fail, **options).fit(CORPUS, **given)


def test_what_cannot_work_is_refused():
    lda, plain = estimator().fit(CORPUS, **SOURCES["all"]), estimator().fit(CORPUS)
    for call, message in [
        (lambda: lda.refine(merge=[0, 5]), "is a code's"),
        (lambda: estimator().fit(CORPUS, labels="code", start=plain), "can't also start"),
        (lambda: lda.transform([["w1"]], vectors=VECTORS[:1]), "needs each document's side"),
        (lambda: lda.transform(CORPUS, vectors=VECTORS[:, :5]), "same encoder"),
        (lambda: lda.resume(add=CORPUS[:1], vectors=VECTORS[:1], labels=["new"]), "a new fit"),
        (lambda: plain.transform(CORPUS, vectors=VECTORS), "without vectors"),
        (plain.suggest, "no codes"),
    ]:
        with pytest.raises(LadleError, match=message):
            call()


def test_similar_documents_share_the_theme():
    lda = estimator(K).fit(CORPUS, vectors=VECTORS)
    found = lda.similar(6, n=15)
    assert found.columns.tolist() == ["id", "similarity", "excerpt"]
    assert 6 not in found.index and (THEME[found.index] == 2).all()
    assert found["similarity"].is_monotonic_decreasing
    assert lda.similar(CORPUS.excerpts[6], vectors=VECTORS[6:7]).index[0] == 6


@pytest.mark.slow
def test_the_commands_give_what_python_does(here):
    table = pd.read_csv("texts.csv", dtype=str)
    table.assign(code=table["theme"][:12]).to_csv("texts.csv", index=False)
    np.save("v.npy", vectors := np.eye(3)[np.arange(90) % 3] + VECTORS[:90, 5:8] / 3)
    flags = "--vectors v.npy --labels code --covariates date,theme --sweeps 40"
    here(f"train texts.csv -k 4 {flags} -o out")
    lda = ladle.LDA(4, max_iter=40, tol=0, random_state=0)
    lda.fit(
        ladle.Corpus.read("texts.csv"), vectors=vectors, labels="code", covariates=["date", "theme"]
    )
    samples.assert_same_fit(ladle.load("out/model.ladle"), lda)
    assert pd.read_csv("out/documents.csv").iloc[:, -4].equals(table["theme"].rename("suggested"))

    page = Path("out/report.html").read_text("utf-8")
    for said in "Mimno, D.", "With their codes hidden", "Accuracy of the predictor":
        assert said in page
    repeat = page.split('<pre id="commands" class="panel"><code>ladle ')[1].split("<")[0]
    here(repeat)
    samples.assert_same_fit(ladle.load("again/model.ladle"), lda)

    assert "--vectors" in here("infer out/model.ladle texts.csv -o new.csv", 2).err
    here("infer out/model.ladle texts.csv --vectors v.npy -o new.csv")
    assert pd.read_csv("new.csv")["suggested"].equals(table["theme"].rename("suggested"))
    np.save("few.npy", vectors[:5])
    assert (
        "5 vectors for 90"
        in here("infer out/model.ladle texts.csv --vectors few.npy -o x.csv", 2).err
    )
    assert '"accuracy": 1.0' in here("agree out/model.ladle --codes theme --json").out
    assert "orbit" in here("similar out/model.ladle --id 001 -n 3").out
    assert "No document has the id" in here("similar out/model.ladle --id oven", 2).err
    samples.write_table("later.csv", seed=1)
    here("resume out/model.ladle --add later.csv --vectors v.npy --sweeps 5 --no-documents")
    here("topics out/model.ladle --rename 0=Kitchen")
    first = pd.read_csv("out/documents.csv").iloc[0]
    assert first["suggested"] == first["suggested_codes"] == "Kitchen"
    assert set(ladle.load("out/model.ladle").count()["code"]) == {"Kitchen", "football", "space"}


@pytest.mark.slow
def test_merging_finer_groups_helps_with_themes_of_unequal_size(monkeypatch):
    themes = np.repeat(range(15), [250, 150, 100, *[12] * 12])

    def accuracy_of(seed):
        # Each theme has two sides, which k-means would rather part than keep small themes apart.
        random = np.random.default_rng(seed)
        centres, sides = random.normal(size=(2, 15, 48))[:, themes]
        vectors = centres + random.choice([-0.25, 0.25], (len(themes), 1)) * sides
        vectors += 0.7 * random.normal(size=vectors.shape)
        texts = invented.on_themes(random, themes, length=6, n_words=15)
        lda = ladle.LDA(15, max_iter=60, random_state=seed).fit(texts, vectors=vectors)
        return lda.agreement(themes).accuracy

    merging = np.mean(list(map(accuracy_of, range(3))))
    monkeypatch.setattr("ladle.training.search.grouping._EVENNESSES", ())
    assert merging > np.mean(list(map(accuracy_of, range(3)))) + 0.08
