"""No row gets another's metadata, loses its code, or counts twice."""

import numpy as np
import pandas as pd
import pytest
import samples

import ladle
from ladle import LadleError

TEXTS = samples.texts(60)
THEMES = list(samples.THEMES) * 20


def fit(corpus, n_topics=3, encoder=None, **given):
    return ladle.LDA(n_topics, max_iter=60, encoder=encoder, random_state=0).fit(corpus, **given)


def read(texts, **options):
    return ladle.Corpus.read(pd.DataFrame({"text": texts}), **options)


WITH_A_COPY = [*TEXTS[:5], TEXTS[2], *TEXTS[6:]]
SUBSETS = {
    "copies dropped": lambda: read(WITH_A_COPY, drop_duplicates=True),
    "one row out": lambda: read(WITH_A_COPY)[np.arange(60) != 7],
    "the last rows": lambda: read(WITH_A_COPY)[20:],
    "the first rows": lambda: read(WITH_A_COPY)[:40],
    "shuffled, twice": lambda: read(WITH_A_COPY)[::-1][5:50],
    "passages": lambda: read(WITH_A_COPY, split=10)[30:],
}


@pytest.mark.parametrize("subset", SUBSETS)
def test_a_table_that_counts_from_one_is_never_joined_to_row_numbers(subset, tmp_path):
    fit(SUBSETS[subset]()).save(tmp_path / "model.ladle")
    lda = ladle.load(tmp_path / "model.ladle")
    with pytest.raises(LadleError, match="row numbers from 0"):
        lda.add_metadata({"id": range(1, 61), "again": WITH_A_COPY})
    with pytest.warns(UserWarning, match="No document has these rows' id"):
        corpus = lda.add_metadata({"id": range(60), "again": WITH_A_COPY}).corpus_
    texts = corpus.texts_at(range(len(corpus)))
    assert all(
        text.strip() in whole for text, whole in zip(texts, corpus.metadata.again, strict=True)
    )


def test_the_first_rows_of_a_table_from_one_are_refused_too():
    with pytest.raises(LadleError, match="row numbers from 0"):
        fit(read(TEXTS)).add_metadata({"id": range(1, 31), "again": TEXTS[:30]})


def test_ids_that_really_count_from_one_are_joined():
    lda = fit(ladle.Corpus.from_texts(TEXTS, ids=range(1, 61))[:40])
    with pytest.warns(UserWarning, match="No document has these rows' id"):
        lda.add_metadata({"id": range(1, 61), "again": TEXTS})
    assert list(lda.corpus_.metadata.again) == TEXTS[:40]


@pytest.mark.parametrize("as_lists", [False, True])
@pytest.mark.filterwarnings("ignore:57 documents have an empty list")
def test_a_text_keeps_the_codes_of_its_dropped_copies(as_lists, tmp_path):
    codes = ["", "space", *[""] * 58, "cooking", "football;space", "football", ""]
    codes = [list(filter(None, code.split(";"))) for code in codes] if as_lists else codes
    metadata = {"code": codes, "age": [None, *range(63)]}
    corpus = ladle.Corpus.from_texts(TEXTS + TEXTS[:4], metadata=metadata, drop_duplicates=True)
    assert pd.isna(corpus.metadata.age[0])  # another person's answers are not filled in
    fit(corpus[::-1]).save(tmp_path / "model.ladle")
    lda = fit(ladle.load(tmp_path / "model.ladle").corpus_, labels="code")
    assert list(lda.topics().name) == ["cooking", "football", "space"]
    marks = lda.model_.documents.features.codes[::-1]
    assert marks[:3].tolist() == [[True, False, False], [False, True, True], [False, True, False]]
    assert not marks[3:].any()


def test_repeated_lines_dont_reach_the_encoder(tmp_path):
    seen, footer = [], "Sent from the allotment newsletter."

    def encoder(texts):
        seen.extend(texts)
        return [
            [len(set(text.split()) & set(t.split())) for t in samples.THEMES.values()]
            for text in texts
        ]

    texts = [f"{text} {footer}" for text in TEXTS]
    fit(ladle.Corpus.from_texts(texts, drop_repeated=True), encoder=encoder).save(tmp_path / "m")
    lda = ladle.load(tmp_path / "m").set_params(encoder=encoder)
    lda.transform([f"{footer}\nA comet.", footer])
    assert seen == [*TEXTS, "A comet.", ""]


def test_a_file_that_the_model_has_is_not_added_again(here):
    pd.read_csv("texts.csv", dtype=str).drop(columns="id").to_csv("no-ids.csv", index=False)
    for name in "texts", "no-ids":
        here(f"train {name}.csv -k 3 --sweeps 30 -o {name}")
        said = here(f"resume {name}/model.ladle --add {name}.csv").err
        assert "already has all 90 of these documents, so none is added" in said
        assert len(ladle.load(f"{name}/model.ladle").corpus_) == 90


@pytest.mark.parametrize("freeze", [False, True])
def test_an_earlier_batch_is_known_inside_a_longer_export(freeze):
    lda, more = fit(TEXTS), samples.texts(12, seed=1)
    lda.resume(5, more[:4], freeze=freeze)
    with pytest.raises(LadleError, match="already has 4 of these 12"):
        lda.resume(5, more[::-1], freeze=freeze)
    counts = fit(lda.corpus_.to_matrix())
    with pytest.warns(UserWarning, match="already has all 64"):
        assert len(counts.resume(5, lda.corpus_.to_matrix(), freeze=freeze).corpus_) == 64


def test_answers_that_other_people_gave_before_are_added():
    lda = fit([*TEXTS, "comet", "oven", "oven"]).resume(5, ["derby"])
    assert len(lda.resume(5, ["comet", "oven", "derby", TEXTS[0]]).corpus_) == 68


@pytest.mark.parametrize("order", ["{day:02}/{month:02}/2021", "{month}/{day}/2021"])
def test_new_dates_are_read_in_the_order_of_the_fits(order, tmp_path):
    days = [(1 + n % 28, 1 + n % 12) for n in range(60)]
    dates = [order.format(day=day, month=month) for day, month in days]
    corpus = ladle.Corpus.from_texts(TEXTS, metadata={"date": dates})
    fit(corpus, covariates="date").save(tmp_path / "model.ladle", documents=False)
    lda, rows = ladle.load(tmp_path / "model.ladle"), slice(28, 38)
    plain = {"date": [f"2021-{month}-{day}" for day, month in days[rows]]}
    np.testing.assert_array_equal(
        lda.transform(corpus[rows]), lda.transform(TEXTS[rows], covariates=plain)
    )


def test_a_fit_that_cant_tell_the_order_advises_no_option_that_it_lacks():
    corpus = ladle.Corpus.from_texts(TEXTS, metadata={"date": ["01/02/2021", "03/04/2021"] * 30})
    with pytest.raises(LadleError, match=r"are ambiguous.*Write them as 2024-03-31\.$"):
        fit(corpus, covariates="date")
