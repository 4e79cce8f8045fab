"""Codes that a fit was given don't come back as differences between groups, or as agreement."""

import numpy as np
import pandas as pd
import pytest
from invented import WORDS, fit, on_themes

import ladle
from ladle.evaluate import group_words


def two_waves(seed, has_vectors=False):
    """From one distribution, with the first one coded. Many words are rare, as in real text."""
    random = np.random.default_rng(seed)
    themes = random.integers(4, size=400)
    metadata = {"wave": ["first"] * 200 + ["second"] * 200, "code": [*themes[:200], *[None] * 200]}
    vectors = random.normal(size=(4, 64))[themes] + 3 * random.normal(size=(400, 64))
    texts = on_themes(random, themes, 8, 0.7, 150)
    return fit(texts, 6, metadata, labels="code", vectors=vectors if has_vectors else None)


@pytest.mark.parametrize("has_vectors", [False, True])
@pytest.mark.slow
def test_a_coded_wave_differs_from_an_uncoded_one_only_by_chance(has_vectors):
    p_values = np.array(
        [two_waves(seed, has_vectors).effects("wave").p_value for seed in range(12)]
    )
    assert (p_values < 0.05).mean() < 0.12  # of 72 tests; it was 0.4


def test_shares_and_words_by_group_are_as_blind_to_the_codes():
    lda = two_waves(0)
    shares = lda.prevalence("wave").pivot(index="topic", columns="wave", values="share")
    gaps = lda.effects("wave", reference="first").estimate
    np.testing.assert_allclose(shares["second"] - shares["first"], gaps, atol=1e-12)
    own = lda.doc_topic_[:, 4:].sum(axis=1)
    assert own[200:].mean() - own[:200].mean() > 2 * abs(gaps[4:].sum())
    second_wave = (np.arange(400) >= 200).astype(int)
    counts = list(group_words._counts_by_topic(lda.model_, second_wave, 2))
    in_free_topics = sum(counts[4:]).sum(axis=1) / sum(counts).sum(axis=1)
    assert own[200:].mean() - own[:200].mean() > 2 * np.ptp(in_free_topics)


def test_a_true_difference_is_still_found_and_survives_saving(tmp_path):
    random = np.random.default_rng(0)
    themes = np.append(random.integers(4, size=300), random.choice(4, 300, p=[0.55] + [0.15] * 3))
    metadata = {"wave": ["a"] * 300 + ["b"] * 300, "code": [*themes[:300], *[None] * 300]}
    lda = fit(on_themes(random, themes), 4, metadata, labels="code")
    table = lda.effects("wave", reference="a")
    assert table.estimate[0] > 0.15 and table.q_value[0] < 1e-6
    lda.save(tmp_path / "model.ladle")
    again = ladle.load(tmp_path / "model.ladle").effects("wave", reference="a")
    pd.testing.assert_frame_equal(table, again)


def test_the_codes_themselves_are_no_groups_to_compare(tmp_path):
    random = np.random.default_rng(0)
    coins = random.choice(["heads", "tails"], 300)
    metadata = {"coin": coins, "copy": coins == "heads", "side": random.choice(["l", "r"], 300)}
    lda = fit(on_themes(random, np.arange(300) % 4), 4, metadata, labels="coin")
    for column in "coin", "copy", coins:
        for compare in lda.effects, lda.prevalence, lda.words_by:
            with pytest.raises(ladle.LadleError, match="only find the codes again"):
                compare(column)
    with pytest.raises(ladle.LadleError, match="only find the codes again"):
        lda.effects("side", interaction="coin")
    lda.report(tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "code, by side" in page and "code, by coin" not in page and "code, by copy" not in page


@pytest.fixture(scope="module")
def uncoded():
    return fit(on_themes(np.random.default_rng(0), np.arange(1000) % 5), 5)


@pytest.mark.parametrize("n_each", [1, 2, 3])
def test_random_codes_have_a_kappa_of_zero_however_many_a_document_has(uncoded, n_each):
    random = np.random.default_rng(0)
    found = uncoded.agreement([random.choice(5, n_each, replace=False) for _ in range(1000)])
    assert abs(found.kappa) < 0.1 and found.nmi < 0.02
    assert found.accuracy == pytest.approx(n_each / 5, abs=0.05)
    assert found.by_code["have"].sum() == found.table.to_numpy().sum() == 1000 * n_each


def test_matching_codes_to_topics_adds_nothing_on_a_small_sample(uncoded):
    random = np.random.default_rng(0)
    found = [uncoded.agreement([*random.integers(5, size=40), *[None] * 960]) for _ in range(40)]
    assert abs(np.mean([each.kappa for each in found])) < 0.04  # it was 0.15
    assert np.mean([each.nmi - each.nmi_by_chance for each in found]) == pytest.approx(0, abs=0.02)


def test_passages_of_one_text_dont_give_each_other_away():
    random = np.random.default_rng(0)
    texts = [
        " ".join(random.permutation([*text.split(), *WORDS[400 + 5 * n :][:5].repeat(10)]))
        for n, text in enumerate(on_themes(random, np.arange(120) % 4, 150))
    ]
    table = pd.DataFrame({"text": texts, "code": random.choice(list("abcd"), 120)})
    corpus = ladle.Corpus.read(table, text="text", split=50)
    assert abs(fit(corpus, 4, labels="code").agreement("code").kappa) < 0.2  # it was 0.6


def test_a_covariate_is_not_found_again_as_a_code():
    random = np.random.default_rng(0)
    texts = on_themes(random, np.arange(600) % 4, 2, 0.1)
    lda = fit(texts, 4, {"die": random.choice(list("abcd"), 600)}, covariates=["die"])
    assert abs(lda.agreement("die").kappa) < 0.08


def test_agreement_gives_a_codes_precision_beside_its_recall():
    random, themes = np.random.default_rng(0), np.repeat([0, 1, 2], [7, 43, 50])
    texts = on_themes(random, np.maximum(themes, 1) - 1, purity=1)
    lda = fit(texts, 3, {"code": themes}, labels="code")
    found = lda.agreement("code")
    table, rare = found.table.to_numpy(), found.by_code.iloc[0]
    assert rare.tolist()[:3] == [7, table[:, 0].sum(), table[0, 0]]
    assert rare["precision"] == table[0, 0] / table[:, 0].sum() < 0.5
