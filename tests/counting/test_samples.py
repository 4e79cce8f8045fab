"""Only rows that were drawn at random correct a count, and people's codes are never lost."""

import pickle
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from surveys import SHARES, N, code, fitted, given_for, lists_at, survey

import ladle
from ladle.errors import LadleWarning


def filled(rows):
    return rows.assign(codes=lists_at(rows.index))


def n_sampled(lda):
    return lda.count().set_index("code")["sampled"].to_dict()


def test_samples_are_even_apart_and_remembered(tmp_path):
    lda = fitted()
    first, second = lda.sample(300), lda.sample(300)
    assert first.columns.tolist() == ["id", "text"] and not set(first["id"]) & set(second["id"])
    assert first.equals(fitted().sample(300)) and not first.equals(fitted().sample(300, 1))
    assert np.bincount(first.index * 3 // N).min() > 75
    lda.save(tmp_path / "model.ladle")
    lda = ladle.load(tmp_path / "model.ladle").add_codes(filled(second[:120]))
    assert set(n_sampled(lda).values()) == {120}
    assert lda.sample(200)["id"].tolist()[:180] == second["id"].tolist()[120:]
    with pytest.warns(LadleWarning, match="Only 1,080 texts are left"):
        assert not set(lda.sample(5000)["id"]) & set(lda.codes_["id"])


def test_a_sample_without_its_rows_that_fit_no_code_is_not_random():
    lda = fitted()
    rows = filled(lda.sample(200))
    has_any = rows["codes"].map(bool)
    with pytest.warns(LadleWarning, match="rows of the sample have no mark"):
        lda.add_codes(rows[has_any], at_random=True)
    assert set(lda.count()["basis"]) == {"model"}
    assert set(n_sampled(lda.add_codes(rows[~has_any])).values()) == {200}


def test_a_few_skipped_rows_are_borne():
    lda = fitted()
    rows = filled(lda.sample(200))
    assert set(n_sampled(lda.add_codes(rows.drop(rows.index[[3, 90]]))).values()) == {198}


def test_a_code_that_came_midway_is_measured_only_where_it_was_on_offer():
    lda, ticks = fitted(), survey()[2].astype(int).rename_axis("id").reset_index()
    rows = lda.sample(240).index
    lda.add_codes(ticks.loc[rows[:140]].drop(columns="Waiting")).add_codes(ticks.loc[rows[140:]])
    # Going back only to the texts that have it must not raise its share.
    earlier = ticks.loc[rows[:130]]
    lda.add_codes(earlier[earlier["Waiting"] > 0])
    assert n_sampled(lda) == dict.fromkeys(SHARES, 240) | {"Waiting": 100}
    waiting = lda.count().set_index("code").loc["Waiting"]
    assert waiting["low"] < ticks["Waiting"].mean() < waiting["high"]
    assert lda.add_codes(codebook={"Noise": ""}).count()["share"].isna().tolist() == [False] * 4 + [
        True
    ]


FALSE_CLAIMS = {
    "the first": (np.arange(100), "stand together"),
    "a block in the middle": (np.arange(500, 560), "stand together"),
    "of the first half": (np.arange(0, 600, 4), "not spread"),
    "of one region": (np.flatnonzero(survey()[1]["region"] == "north")[::4], "'region'"),
    "the longest": (np.argsort([-len(text) for text in survey()[0]])[:100], "longer or shorter"),
}


@pytest.mark.parametrize(("rows", "reason"), FALSE_CLAIMS.values(), ids=FALSE_CLAIMS)
def test_a_claim_that_is_plainly_false_is_refused(rows, reason):
    lda = fitted()
    with pytest.raises(ladle.LadleError, match=reason):
        lda.add_codes(given_for(rows), at_random=True)
    assert lda.codes_.empty
    with pytest.raises(ladle.LadleError, match=reason):
        ladle.LDA(5).fit(lda.corpus_, labels=given_for(rows), at_random=True)


def test_a_true_claim_is_taken_even_beside_a_column_that_marks_the_sample():
    random = np.random.default_rng(0)
    for rows in [
        np.arange(0, N, 10),
        *(random.permutation(N)[:n] for n in (15, 100, 100, 600, 1190)),
    ]:
        marks = pd.DataFrame(
            {"id": range(N), "chosen": np.isin(range(N), rows), "theme": given_for(rows)}
        )
        lda = (
            fitted()
            .add_metadata(marks.astype({"theme": str}))
            .add_codes(given_for(rows), at_random=True)
        )
        assert set(n_sampled(lda).values()) == {len(rows)}
    assert "the user's word" in lda.count().attrs["description"]


@pytest.mark.filterwarnings("ignore:.*changed much", "ignore:.*top words")
def test_added_texts_have_no_margin_until_they_are_sampled():
    (texts, _, truth), lda = survey(), code(fitted(), 120)
    later = np.flatnonzero(truth["Waiting"])
    lda.resume(add=[f"{texts[row]} again" for row in later], freeze=True)
    is_new = np.arange(N + len(later)) >= N
    assert set(lda.count()["basis"]) == {"model"}
    assert lda.count(is_new).groupby("group")["basis"].first().tolist() == ["corrected", "model"]
    rows, origins = lda.sample(60), np.concatenate([np.arange(N), later])
    assert is_new[rows.index].mean() > 0.7
    waiting = lda.add_codes(rows.assign(codes=lists_at(origins[rows.index]))).count().iloc[0]
    assert waiting["low"] < truth["Waiting"][origins].mean() < waiting["high"]


def saved(lda, path):
    lda.save(path)
    return ladle.load(path)


def quick(k=4):
    return ladle.LDA(k, max_iter=20, n_starts=0, random_state=1)


PATHS = {
    "saving": saved,
    "pickling": lambda lda, _: pickle.loads(pickle.dumps(lda)),
    "resuming": lambda lda, _: lda.resume(5),
    "refining": lambda lda, _: lda.refine(merge=[[0, 1]], drop_words=[lda.vocabulary_[0]]),
    "a new fit": lambda lda, _: lda.set_params(n_components=3).fit(lda.corpus_),
    "a start": lambda lda, _: quick(5).fit(lda.corpus_, start=lda),
    "another order": lambda lda, _: quick().fit(lda.corpus_[::-1]).add_codes(lda),
}


@pytest.mark.filterwarnings("ignore::ladle.errors.LadleWarning")
@pytest.mark.parametrize("path", PATHS.values(), ids=PATHS)
def test_codes_and_their_sample_survive(path, tmp_path):
    lda = code(fitted())
    codes, counts = lda.codes_, lda.count()
    later = path(lda, tmp_path / "model.ladle")
    assert later.codes_.set_index("id").sort_index().equals(codes.set_index("id"))
    np.testing.assert_allclose(later.count()["share"], counts["share"], atol=0.015)
    assert set(later.count()["basis"]) == {"corrected"}


def test_a_fit_of_other_texts_takes_no_codes():
    with pytest.warns(LadleWarning, match="of other texts"):
        lda = code(fitted()).fit([f"{text} too" for text in survey()[0]])
    assert lda.codes_.empty


def test_a_model_without_documents_keeps_the_totals_and_no_predictor(tmp_path):
    lda = code(fitted())
    lda.save(tmp_path / "bare.ladle", documents=False)
    bare = ladle.load(tmp_path / "bare.ladle")
    assert bare.count().equals(lda.count()) and bare.model_.coding is None
    with pytest.raises(ladle.LadleError, match="without the predictor"):
        bare.count(X=["Some text"])
    with pytest.raises(ladle.LadleError, match="without its documents"):
        bare.count("region")


def test_a_coded_fit_counts_without_its_own_codes_and_keeps_its_cross_fit(tmp_path, monkeypatch):
    rows = np.random.default_rng(0).permutation(N)[:200]
    lda = quick(6).fit(fitted().corpus_, labels=given_for(rows), at_random=True)
    table, truth = lda.count().set_index("code"), survey()[2].mean()
    assert truth.between(table["low"][truth.index], table["high"][truth.index]).all()
    assert table.at["Waiting", "high"] - table.at["Waiting", "low"] > 0.07  # a leak would narrow it
    lda.rename({0: "Meals"}).save(tmp_path / "model.ladle")
    monkeypatch.setattr("ladle.evaluate.cross_fitting._cross_fitted", None)
    lda = ladle.load(tmp_path / "model.ladle")
    later = lda.count()
    assert later["share"].tolist() == table["share"].tolist() and later["code"][0] == "Meals"
    assert len(lda.add_codes(pd.DataFrame({"id": [0], "codes": ["Meals"]})).count()) == 4


def test_codes_are_renamed_joined_and_removed():
    truth, lda = survey()[2], fitted().add_codes(survey()[2])
    lda.rename_codes({"food": "Site", "Parking": "site", "Waiting": None})
    expected = {
        "Staff, manner": truth["Staff, manner"].sum(),
        "Site": (truth["Food"] | truth["Parking"]).sum(),
    }
    assert lda.count().set_index("code")["count"].to_dict() == expected
    with pytest.raises(ladle.LadleError, match="no code 'Waiting'"):
        lda.rename_codes({"Waiting": "Queues"})


def test_a_second_column_is_a_second_scheme():
    counts = fitted().add_codes(survey()[2]).add_codes("region").count().set_index("code")["count"]
    assert (
        counts.to_dict()
        == survey()[2].sum().to_dict() | survey()[1]["region"].value_counts().to_dict()
    )


def test_a_fits_claim_is_repeated_by_its_command_and_ends_with_the_next_fit(here):
    table = pd.DataFrame({"text": survey()[0], "code": given_for(np.arange(0, N, 12))})
    table.to_json("a.jsonl", orient="records", lines=True)
    line = "train a.jsonl -k 4 --labels code --sweeps 10 -o out --force"
    here(f"{line} --at-random")
    assert "--labels code --at-random -o again" in Path("out/report.html").read_text("utf-8")
    here(line)
    assert set(ladle.load("out/model.ladle").count()["basis"]) == {"model"}


def test_a_code_of_the_codebook_that_a_column_never_uses_counts_as_absent():
    table = fitted().add_codes("region", codebook=["north", "east"]).count().set_index("code")
    assert table["count"].to_dict() == {"east": 0} | survey()[1]["region"].value_counts().to_dict()


@pytest.mark.parametrize(
    "X", [np.eye(12, dtype=int) + 1, [["a", "b"], ["b", "c"], []] * 4, ["!!", "ab cd"] * 6]
)
@pytest.mark.parametrize("n_coded", [1, 2, 11])
def test_tiny_and_wordless_corpora_are_counted(X, n_coded, tmp_path):
    codes = [["x"], [], ["x", "y"]] * 4
    with warnings.catch_warnings(action="ignore", category=LadleWarning):
        lda = ladle.LDA(2, max_iter=5, random_state=0).fit(X)
        lda.add_codes(codes[:n_coded] + [None] * (12 - n_coded))
    assert lda.count()["share"].between(0, 1).all() and lda.count(X=X)["share"].notna().all()
    assert lda.suggest()["labels"][0] == ["x"]
    lda.report(tmp_path / "a.html"), lda.export(tmp_path / "a.xlsx")
