"""The verdict tells topics from copies, fixed wording and languages. Wrong vectors are refused."""

import numpy as np
import pytest
import samples
from invented import WORDS, fit, on_themes, random_words

import ladle
from ladle.core.document_prior import NO_SOURCES
from ladle.errors import LadleWarning
from ladle.evaluate import held_out
from ladle.evaluate.distinct_text import DistinctText
from ladle.evaluate.verdict_evidence import checks_of

THEMES = np.arange(600) % 5


def with_copies(random):
    texts = random_words(random)
    return texts + texts[:1] * 12


def with_near_copies(random):
    texts = random_words(random)
    return texts + [f"{texts[0]} {ending}" for ending in random_words(random, 12, 2)]


def with_a_footer(random):
    footer = " ".join(WORDS[900:910])
    return [
        f"{text} {footer}" if n % 3 == 0 else text for n, text in enumerate(random_words(random))
    ]


def from_templates(random):
    """Each has six fixed words, with one to three others after each."""
    return [
        " ".join(
            f"{word} {random_words(random, 1, random.integers(1, 4))[0]}"
            for word in WORDS[500 + 6 * template :][:6]
        )
        for template in THEMES
    ]


@pytest.mark.parametrize("make", [with_copies, with_near_copies, with_a_footer, from_templates])
def test_repeated_wording_among_random_words_is_noise(make):
    verdict = fit(make(np.random.default_rng(0)), 5).verdict()
    assert verdict.grade == "noise" and "Copies and fixed wording are" in verdict.reasons[0]


@pytest.mark.parametrize("n_other", [120, 300])
def test_two_languages_of_random_words_are_not_five_topics(n_other):
    random = np.random.default_rng(0)
    texts = random_words(random, 600 - n_other) + random_words(random, n_other, first=500)
    verdict = fit(texts, 5).verdict()
    assert verdict.grade == "doubtful" and "can't be told from another" in verdict.reasons[0]


def test_a_footer_beside_real_themes_is_named():
    texts = on_themes(np.random.default_rng(0), THEMES)
    footer = " ".join(WORDS[900:910])
    lda = fit([f"{text} {footer}" if n % 3 == 0 else text for n, text in enumerate(texts)], 6)
    topic = lda.topic_word_[:, lda.vocabulary_.get_loc(WORDS[900])].argmax()
    assert lda.verdict().grade == "sound"
    assert f"mostly copies or fixed wording: {topic} (" in str(lda.verdict())


ENGLISH = "This is not what we would have been, and there are some of them which were with you"
GERMAN = "Das ist nicht auch noch eine sehr und der die wir haben aber mit von"
IN_GERMAN = [f"{GERMAN} {'ung '.join(text.split()[1:])}ung" for text in samples.texts(150)]


@pytest.mark.parametrize(
    ("others", "n_topics"), [(samples.chinese_texts(150), 5), (IN_GERMAN, 6)], ids=["zh", "de"]
)
def test_topics_that_follow_language_are_doubtful(others, n_topics):
    texts = [f"{ENGLISH} {text}" for text in samples.texts(150)] + others
    with pytest.warns(LadleWarning, match="in several languages"):
        verdict = fit(texts, n_topics).verdict()
    assert verdict.grade == "doubtful" and "follow language" in verdict.reasons[0]
    assert "encoder='auto'" in verdict.reasons[0]


def test_a_few_texts_in_another_language_leave_the_rest_sound():
    with pytest.warns(LadleWarning, match="in several languages"):
        verdict = fit(samples.texts(300) + samples.chinese_texts(40)[::2], 4).verdict()
    assert verdict.grade == "sound"


def headlines(n, n_themes, n_words):
    """Few words recur, and a vector is its text's theme with much noise."""
    random, themes = np.random.default_rng(0), np.arange(n) % n_themes
    vectors = random.normal(size=(n_themes, 32))[themes] + random.normal(size=(n, 32))
    return on_themes(random, themes, 4, 0.9, n_words), vectors


@pytest.mark.parametrize(("n", "n_topics", "n_words"), [(200, 8, 100), (1200, 60, 12)])
def test_few_words_are_enough_with_vectors(n, n_topics, n_words):
    texts, vectors = headlines(n, n_topics, n_words)
    by_words = fit(texts, n_topics).verdict()
    assert by_words.grade != "sound" and str(by_words).count("encoder='auto'") == 1
    with_vectors = fit(texts, n_topics, vectors=vectors).verdict()
    assert with_vectors.grade == "sound" and "encoder" not in str(with_vectors)


def test_vectors_of_random_words_give_no_evidence_and_no_high_reliability():
    """As an encoder's would be, each vector is made of its text's words."""
    evidences, gaps = [], []
    for seed in range(12):
        random = np.random.default_rng(seed)
        corpus = ladle.Corpus.from_texts(random_words(random, 300, random.integers(2, 9, 300)))
        vectors = corpus.to_matrix() @ random.normal(size=(corpus.n_words, 256))
        lda = fit(corpus, 5, vectors=vectors)
        other = ladle.LDA(5, max_iter=150, n_starts=4, random_state=1).fit(corpus, vectors=vectors)
        evidences.append(checks_of(lda.model_).evidence)
        gaps.append((lda.diagnostics().reliability - ladle.compare(lda, other).overlap).mean())
    assert abs(np.mean(evidences)) < 0.6 and abs(np.mean(gaps)) < 0.15, (
        np.mean(evidences),
        np.mean(gaps),
    )


def test_texts_of_unequal_lengths_dont_bias_the_evidence():
    random, found = np.random.default_rng(0), []
    for _ in range(30):
        corpus = ladle.Corpus.from_texts(
            random_words(random, 200, random.choice([2, 2, 2, 20], 200))
        )
        text = DistinctText(corpus.tokens_at(rows := np.arange(200)), None, rows, None, None)
        features = NO_SOURCES.unknown(200)._replace(vectors=random.integers(-99, 100, (200, 256)))
        found.append(held_out.check_vectors(text, features, random))
    assert abs(np.mean(found)) < 0.5


def test_counts_get_no_advice_that_needs_texts():
    counts = ladle.Corpus.from_texts(random_words(np.random.default_rng(0))).to_matrix()
    verdict = fit(counts, 5).verdict()
    assert verdict.grade == "noise" and "--" not in str(verdict) and "fewer topics" in str(verdict)


@pytest.mark.parametrize(("n_right", "grade"), [(200, "sound"), (80, "doubtful")])
def test_a_coded_fit_is_judged_by_how_well_it_finds_the_codes(n_right, grade, tmp_path):
    random = np.random.default_rng(0)
    codes = np.append(THEMES[:n_right], random.integers(5, size=200 - n_right)).tolist()
    lda = fit(on_themes(random, THEMES), 5, {"code": codes + [None] * 400}, labels="code")
    verdict = lda.verdict()
    assert verdict.grade == grade
    assert f"{lda.agreement('code').accuracy:.0%} of the 200 coded" in verdict.reasons[0]
    lda.save(tmp_path / "model.ladle", documents=False)
    assert ladle.load(tmp_path / "model.ladle").verdict() == verdict


def test_no_advice_is_one_that_the_fit_refuses():
    """A code's topic can't be merged, and an evolution takes no encoder or keywords."""
    random = np.random.default_rng(0)
    texts, codes = on_themes(random, np.arange(600) % 2), [*random.integers(2, size=200)]
    said = str(fit(texts, 6, labels=codes + [None] * 400).verdict())
    assert "can't be told from another" in said and "merge" not in said
    with pytest.warns(UserWarning, match="noise.*Use longer periods, or fewer topics"):
        ladle.evolve(random_words(random, 200), [2001, 2002] * 100, n_topics=3, max_iter=20)


@pytest.mark.parametrize(
    "documents",
    [[["a"]], [["a"], ["b"], []], [["a", "b"]] * 50, [["a", "b"] * 5000], [["a", "a"], ["b", "b"]]],
    ids=["one word", "no pair", "only copies", "one long text", "no two words"],
)
def test_nothing_to_hold_out_is_not_sound(documents):
    assert fit(documents, 2).verdict().grade != "sound"
    vectors = np.random.default_rng(0).normal(size=(len(documents), 4))
    if len(documents) > 1:
        assert fit(documents, 2, vectors=vectors).verdict().grade != "sound"


@pytest.fixture(scope="module")
def embedded():
    random = np.random.default_rng(0)
    themes = random.permutation(THEMES)
    return on_themes(random, themes), random.normal(size=(5, 32))[themes] + random.normal(
        size=(600, 32)
    )


@pytest.mark.parametrize(
    ("rows", "said"),
    [
        (np.roll(np.arange(600), 1), "one row off"),
        (np.roll(np.arange(600), -1), "one row off"),
        (np.roll(np.arange(600), 2), "don't belong"),
        (np.arange(600)[::-1], "don't belong"),
    ],
    ids=["late", "early", "two off", "reversed"],
)
def test_vectors_in_another_order_are_refused_wherever_they_are_given(embedded, rows, said):
    texts, vectors = embedded
    with pytest.raises(ladle.LadleError, match=said):
        fit(texts, 5, vectors=vectors[rows])
    lda = fit(texts[:300], 5, vectors=vectors[:300])
    with pytest.raises(ladle.LadleError, match=said):
        lda.transform(texts, vectors=vectors[rows])
    with pytest.raises(ladle.LadleError, match=said):
        lda.resume(add=texts[300:], vectors=vectors[rows][300:])


def test_an_encoder_function_that_sorts_its_texts_is_refused(embedded):
    by_text = dict(zip(*embedded, strict=True))
    lda = ladle.LDA(5, encoder=lambda texts: [by_text[text] for text in sorted(texts)])
    with pytest.raises(ladle.LadleError, match="don't belong"):
        lda.fit(embedded[0])


def test_vectors_are_taken_where_the_texts_share_no_word_to_check_them_by():
    documents = [[word] for word in WORDS[:200]]
    vectors = np.eye(2, 8)[np.arange(200) % 2] + np.random.default_rng(0).normal(0, 0.1, (200, 8))
    lda = fit(documents, 2, vectors=vectors)
    assert lda.agreement(np.arange(200) % 2).accuracy == 1
    assert lda.verdict().grade == "doubtful" and "Too few words recur" in str(lda.verdict())
