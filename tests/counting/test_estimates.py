"""Counts are right, and their intervals hold the truth as often as they say."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
import surveys
from invented import random_words
from surveys import SHARES, N, code, fitted, given_for, survey

import ladle
from ladle.counting import estimates, scoring
from ladle.counting.estimates import Base, Evidence
from ladle.counting.features import features_at
from ladle.counting.predictor import own_probabilities
from ladle.errors import LadleWarning


@pytest.mark.parametrize(
    ("design", "predictor"),
    [
        *product(["plain", "groups", "weights"], ["good", "shuffled", "three times too high"]),
        *product(["people", "copies"], ["good", "constant"]),  # which need calibrated ones
    ],
)
def test_intervals_hold_the_truth_whatever_the_predictor(predictor, design):
    random, n_texts = np.random.default_rng(0), 3000
    chances = random.beta(0.2, 1.4, n_texts)
    has_code = random.random(n_texts) < chances
    people = np.arange(n_texts) // 2 if design in ("people", "copies") else None
    probabilities = {
        "good": chances,
        "shuffled": random.permutation(chances),
        "constant": np.full(n_texts, chances.mean()),
    }.get(predictor, 3 * chances).clip(1e-6, 0.99)
    if design == "copies":
        has_code, probabilities = has_code[people * 2], probabilities[people * 2]
    groups = (random.random(n_texts) < 0.3 + 0.4 * has_code).astype(int) * (design == "groups")
    weights = random.lognormal(has_code, 0.4) if design == "weights" else np.ones(n_texts)
    base = Base.of(groups, groups.max() + 1, people, weights)
    truth, held, widths = base.mean(base.any_of(has_code)), [], []
    for _ in range(400):
        is_sampled = random.permutation(n_texts) < 200
        marks = np.where(is_sampled, has_code, -1).astype(np.int8)
        found = estimates.corrected(
            base, Evidence(probabilities, marks, 15.0 * is_sampled, np.ones(n_texts, bool))
        )
        held.append((found.low <= truth) & (truth <= found.high))
        widths.append(found.high - found.low)
    assert 0.92 < np.mean(held) < (1.01 if people is not None else 0.98)
    assert np.mean(widths) < 0.35


def test_a_groups_part_of_a_code_has_an_interval_that_holds():
    random = np.random.default_rng(0)
    groups, held = np.repeat([0, 1, 2], 1000), []
    has_code = random.random(3000) < np.array([0.3, 0.15, 0.05])[groups]
    base, truth = (
        Base.of(groups, 3, None, np.ones(3000)),
        np.bincount(groups, has_code) / has_code.sum(),
    )
    for _ in range(300):
        is_sampled = random.permutation(3000) < 300
        marks = np.where(is_sampled, has_code, -1).astype(np.int8)
        shares = estimates.corrected(
            base, Evidence(np.full(3000, 0.2), marks, 10.0 * is_sampled, groups >= 0)
        )
        part, low, high = estimates.parts_of_whole(shares, base.total_weights())
        held.append((low <= truth) & (truth <= high))
        assert part.sum() == pytest.approx(1)
    assert 0.93 < np.mean(held) < 0.98


@pytest.mark.slow
def test_counts_beat_the_plain_sample_and_suggestions_mean_what_they_say():
    truth, own, plain, held, said = survey()[2], [], [], [], []
    for seed in range(25):
        lda = code(fitted(), 150, seed)
        table, rows = lda.count().set_index("code"), lda.codes_.index
        own.append(table["share"] - truth.mean())
        plain.append(truth.loc[rows].mean() - truth.mean())
        held.append(truth.mean().between(table["low"], table["high"]))
        found = lda.suggest().drop(rows)
        said += [
            (p, truth.at[row, label])
            for row, label, p in zip(found.index, found["label"], found["share"], strict=True)
        ]
    assert np.square(plain).sum() > 1.4 * np.square(own).sum() and np.mean(held) > 0.9
    said = pd.DataFrame(said, columns=["probability", "is_right"])
    by_bin = said.groupby(pd.cut(said["probability"], [0, 0.3, 0.8, 0.99]), observed=False).mean()
    assert (by_bin["probability"] - by_bin["is_right"]).abs().max() < 0.08
    assert said["probability"].max() < 0.995


def test_texts_that_say_nothing_of_the_codes_do_no_harm():
    lda = ladle.LDA(3, max_iter=20, n_starts=0, random_state=0).fit(
        random_words(np.random.default_rng(0), N)
    )
    truth = survey()[2].loc[code(lda).codes_.index].mean()
    table = lda.count().set_index("code")
    np.testing.assert_allclose(table["share"], truth, atol=0.01)
    plain_width = 2 * 1.96 * np.sqrt(truth * (1 - truth) * (1 / 200 - 1 / N))
    assert ((table["high"] - table["low"]) > 0.97 * plain_width).all()


def test_a_coded_text_is_scored_as_if_it_had_been_left_out():
    model, rows = fitted().model_, np.arange(150)
    has_code = survey()[2].to_numpy()[rows]
    flipped = has_code ^ (rows == 0)[:, None]
    (scorer, first), (other, second) = (
        scoring.learned(features_at(model, rows), own, np.ones_like(own))
        for own in (has_code, flipped)
    )
    # Only the codes' means have seen the row.
    np.testing.assert_allclose(first.regression[0], second.regression[0], atol=0.02)
    np.testing.assert_allclose(first.cue[0], second.cue[0], atol=0.03)
    seen = [each.scores(features_at(model, rows[:1])).regression for each in (scorer, other)]
    assert (np.abs(seen[0] - seen[1]) > 0.15).all()


@pytest.mark.parametrize(
    "options", [{}, {"by": "region"}, {"per": "person"}, {"weights": "weight"}]
)
def test_with_every_text_coded_the_count_is_exact(options):
    _, metadata, truth = survey()
    table = fitted().add_codes(truth.astype(int)).count(**options)
    expected = truth.groupby(metadata["person"]).any().mean() if "per" in options else truth.mean()
    if "by" in options:
        expected = truth.groupby(metadata["region"]).mean().stack()
    if "weights" in options:
        expected = np.average(truth, 0, metadata["weight"])
    for column in "share", "low", "high":
        np.testing.assert_allclose(table[column], expected, atol=1e-8)
    assert set(table["basis"]) == {"corrected"}
    assert table["count"].tolist() == (table["share"] * table["base"]).round().tolist()


def test_a_difference_is_that_of_the_counts_and_is_found():
    lda = code(fitted(), 300)
    shares = lda.count("region").pivot(index="code", columns="group", values="share")
    tests = lda.effects("region", of="codes").set_index("code")
    np.testing.assert_allclose(
        tests["estimate"], (shares["north"] - shares["south"])[tests.index], atol=1e-6
    )
    assert tests.index[tests["q_value"] < 0.05].tolist() == ["Waiting"]
    assert tests.at["Waiting", "low"] < 0.3 < tests.at["Waiting", "high"]
    held = lda.effects("region", controls="month", weights="weight", of="codes")
    assert held["estimate"][0] == pytest.approx(tests["estimate"].iloc[0], abs=0.02)


def test_groups_that_were_dealt_at_random_seldom_differ():
    lda, random = code(fitted()), np.random.default_rng(0)
    deals = (random.choice(["a", "b"], N, p=[0.85, 0.15]) for _ in range(60))
    tests = pd.concat(lda.effects(groups, of="codes", cluster="none") for groups in deals)
    assert (tests["p_value"] < 0.05).mean() < 0.065 and tests["p_value"].mean() < 0.65


def test_a_group_with_too_little_of_the_sample_has_no_margin_and_no_test():
    lda, groups = (
        code(fitted()),
        np.select([np.arange(N) < 20, np.arange(N) % 2 > 0], ["tiny", "odd"], "even"),
    )
    table = lda.count(groups)
    assert (table["basis"] == "model").equals(table["group"] == "tiny")
    assert table["low"].isna().equals(table["group"] == "tiny") and table["share"].notna().all()
    with pytest.warns(LadleWarning, match="too few texts to test these: tiny"):
        tests = lda.effects(groups, of="codes")
    assert tests["p_value"].isna().equals(tests["term"] == "tiny")


def test_a_group_outside_the_sample_is_not_tested():
    lda = code(fitted())
    groups = np.where(np.arange(N) % 2, "odd", "even").astype(object)
    groups[np.setdiff1d(range(N), lda.codes_.index)[:9]] = "unseen"
    with pytest.warns(LadleWarning, match="too few texts to test these: unseen"):
        assert lda.effects(groups, of="codes")["p_value"].count() == len(SHARES)


def test_rows_that_people_chose_teach_but_never_correct():
    truth = survey()[2]
    lda = fitted().add_codes(given_for(np.flatnonzero(truth["Food"])[:100]))
    table = lda.count()
    assert set(table["basis"]) == {"model"} and table["low"].isna().all()
    assert "sample()" in table.attrs["description"]
    with pytest.raises(ladle.LadleError, match=r"drawn at random.*sample\(\)"):
        lda.effects("region", of="codes")
    food = code(lda).count().set_index("code").loc["Food"]
    assert food["low"] < truth["Food"].mean() < food["high"] < 0.16
    assert 200 < food["sampled"] < 240  # with the coded rows that the draw met


def test_the_rows_that_a_margin_needs_give_about_that_margin():
    lda = code(fitted(), 100)
    assert "more rows" in lda.count().attrs["description"]
    rows = lda.sample(margin=0.03)
    table = lda.add_codes(rows.assign(codes=surveys.lists_at(rows.index))).count()
    assert 0.022 < ((table["high"] - table["low"]) / 2).max() < 0.033


def test_without_codes_each_text_counts_for_its_top_topic():
    lda = fitted()
    table, tops = lda.count(), pd.Series(lda.doc_topic_.argmax(axis=1))
    assert table["count"].tolist() == np.bincount(tops).tolist() and set(table["basis"]) == {
        "topics"
    }
    assert table["code"].tolist() == lda.topics()["name"].tolist() and table["low"].isna().all()
    assert (
        lda.count(per="person")["count"].tolist()
        == survey()[1]["person"].groupby(tops).nunique().tolist()
    )


def test_new_texts_are_counted_beside_the_earlier_ones():
    (texts, _, truth), lda = survey(), code(fitted())
    table = lda.count(X=[*np.array(texts)[truth["Food"]], "", ""]).set_index("code")
    assert table["earlier_share"].tolist() == lda.count()["share"].tolist()
    assert set(table["basis"]) == {"model"} and set(table["base"]) == {truth["Food"].sum()}
    assert table.at["Food", "share"] > 0.45 and "Nobody has coded" in table.attrs["description"]
    np.testing.assert_allclose(lda.count(X=texts)["share"], table["earlier_share"], atol=0.02)


def test_a_text_without_kept_words_counts_and_a_blank_one_does_not():
    lda = ladle.LDA(2, max_iter=10, random_state=0).fit(
        [*survey()[0][:80], *["No"] * 20, *[""] * 30]
    )
    rows = lda.sample(50)
    assert rows["text"].all()
    table = lda.add_codes(
        rows.assign(codes=[["Nothing"] if t == "No" else [] for t in rows["text"]])
    ).count()
    assert table["base"][0] == 100 and abs(table["count"][0] - 20) <= 2
    assert lda.suggest()["label"][100:].isna().all()


def test_the_numbers_are_the_same_on_any_threads_and_in_any_pieces(monkeypatch):
    whole = own_probabilities(code(fitted()).model_)
    monkeypatch.setattr("ladle.counting.features._TEXTS_AT_ONCE", 170)
    np.testing.assert_allclose(
        own_probabilities(code(fitted().set_params(n_jobs=1)).model_), whole, atol=1e-5
    )
    assert list(SHARES) == code(fitted()).count()["code"].tolist()


def test_a_small_group_whose_sample_lacks_a_code_is_no_finding():
    random = np.random.default_rng(0)
    lda = ladle.LDA(2, max_iter=10, n_starts=0, random_state=0).fit(random_words(random, N))
    rows = lda.sample(300)
    has_code = np.arange(300) % 12 == 0
    lda.add_codes(rows.assign(codes=[["Rare"] if has else [] for has in has_code]))
    is_small = np.isin(range(N), rows.index[~has_code][:15])
    assert lda.effects(is_small, of="codes")["p_value"].item() > 0.2
