"""The tree above the topics, the model of its themes, and the user's changes to them."""

import json
import pickle
import zipfile
from dataclasses import replace
from itertools import combinations
from pathlib import Path

import docx
import invented
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import ladle
from ladle import LadleError
from ladle.core import tree as trees
from ladle.core.tokens import Tokens
from ladle.model.outline import NO_OUTLINE
from ladle.model.run import OtherFits
from ladle.outline.themes import top_words_of
from ladle.training.topic_count import enough_topics

TEXTS, SUBJECTS = invented.in_branches()
RANDOM = np.random.default_rng(0)
VECTORS = sum(
    RANDOM.normal(size=(n, 24))[rows]
    for n, rows in [(12, SUBJECTS), (3, SUBJECTS // 4), (720, slice(None))]
)
GROUPS = {"group": np.where(RANDOM.random(720) < 0.3 + 0.4 * (SUBJECTS < 4), "a", "b")}
RELEASED = Path(__file__).parents[1] / "data" / "version-3"


@pytest.fixture(scope="module", params=["words", "vectors"])
def stored(request):
    vectors = VECTORS if request.param == "vectors" else None
    return pickle.dumps(invented.fit(TEXTS, 12, GROUPS, vectors=vectors))


@pytest.fixture
def lda(stored):
    return pickle.loads(stored)


def vectors_for(lda, rows=slice(None)):
    return {"vectors": VECTORS[rows]} if lda.model_.sources.has_vectors else {}


def summing(lda, n=None):
    """Topics x themes."""
    return np.array([np.isin(range(lda.n_components_), own) for own in lda.themes(n).topics]).T


def members(lda, n=None):
    return {tuple(own) for own in lda.themes(n).topics}


def test_each_step_of_the_tree_loses_the_least_cosine():
    random = np.random.default_rng(0)
    points, sizes = random.normal(size=(20, 4)), random.uniform(1, 9, 20)
    tree = trees.Tree(*map(tuple, trees._joined(points @ points.T, sizes)))

    def length(group):
        return np.linalg.norm(sizes[list(group)] @ points[list(group)])

    for n, branch in enumerate(tree.branches(), 2):
        pairs = combinations(tree.cut(n), 2)
        a, b = min(pairs, key=lambda pair: sum(map(length, pair)) - length(pair[0] + pair[1]))
        assert branch == tuple(sorted(a + b))
        assert set(tree.cut(n - 1)) == set(tree.cut(n)) - {a, b} | {branch}


def test_themes_are_the_planted_branches_and_come_back(lda):
    assert lda.coarser(3).agreement(SUBJECTS // 4).accuracy > 0.95
    themes = lda.themes(3)
    assert list(themes)[:5] == ["theme", "name", "share", "topics", "reliability"]
    assert (themes.reliability > 0.8).all() and themes.name.is_unique


@pytest.mark.parametrize(("recurring", "wanted"), [([4, 5, 6], 5), ([4], 4)])
def test_the_default_level_is_the_usual_one_only_if_it_comes_back(lda, recurring, wanted):
    """The other fit has the words of only the themes at some levels."""
    model, known = lda.model_, {own for n in recurring for own in members(lda, n)}
    tree = model.outline.tree
    topics, branches = (
        tuple(tuple(top_words_of(model, group)) if group in known else () for group in groups)
        for groups in (tree.cut(12), tree.branches())
    )
    run = replace(model.run, other_fits=OtherFits("refits", (topics,), (tree,), (branches,)))
    themes = ladle.LDA.from_model(replace(model, run=run, outline=NO_OUTLINE)).themes()
    assert len(themes) == wanted and (themes.reliability == 1).all()


def test_every_number_of_a_coarser_model_is_a_sum(lda):
    coarse, into = lda.coarser(4), summing(lda, 4)
    np.testing.assert_allclose(coarse.doc_topic_, lda.doc_topic_ @ into, atol=1e-12)
    np.testing.assert_allclose(coarse.topics().share, lda.topics().share @ into)
    new = TEXTS[:30], vectors_for(lda, slice(30))
    np.testing.assert_allclose(
        coarse.transform(new[0], **new[1]), lda.transform(new[0], **new[1]) @ into
    )
    np.testing.assert_allclose(
        coarse.effects("group").estimate, lda.effects("group").estimate @ into, atol=1e-9
    )
    themes = lda.themes(4)
    assert coarse.count()["count"].tolist() == themes["documents led"].tolist()
    assert coarse.topics().name.tolist() == themes.name.tolist()
    np.testing.assert_allclose(coarse.diagnostics().reliability, themes.reliability)
    np.testing.assert_array_equal(coarse.coarser(12).doc_topic_, lda.doc_topic_)


@pytest.mark.parametrize("documents", [True, False])
def test_a_coarser_model_is_saved_and_exported_as_itself(lda, documents, tmp_path):
    (coarse := lda.coarser(4).rename({1: "Second"})).save(tmp_path / "m.ladle", documents=documents)
    again, new = ladle.load(tmp_path / "m.ladle"), vectors_for(lda, slice(30))
    np.testing.assert_array_equal(
        again.transform(TEXTS[:30], **new), coarse.transform(TEXTS[:30], **new)
    )
    assert again.topics().name[1] == "Second" == again.coarser(12).themes().name[1]
    assert "Second" not in set(lda.themes(4).name)
    again.report(tmp_path / "r.html", by="group" if documents else None)
    again.export(tmp_path / "t.xlsx"), again.export(tmp_path / "t.docx"), again.verdict()
    assert len(pd.read_excel(tmp_path / "t.xlsx")) == 4
    page = (tmp_path / "r.html").read_text("utf-8")
    assert "into 4 themes" in page and (not documents or "--cluster-by none --themes 4" in page)


def test_a_coarser_model_samples_its_topics(lda):
    coarse = lda.coarser(4).resume(20)
    np.testing.assert_allclose(
        coarse.doc_topic_, lda.rename_themes({}, 4).resume(20).doc_topic_ @ summing(lda)
    )
    assert len(coarse.stability(1)) == 4 and "whole refits" in coarse.themes().attrs["description"]
    assert coarse.refine(drop_words=[invented.WORDS[0]], n_iter=5).n_components_ == 4
    table = pd.DataFrame({"id": range(720), "extra": 1})
    assert "extra" in coarse.add_metadata(table).coarser(12).corpus_.metadata
    assert len(coarse.add_codes(SUBJECTS // 4).coarser(12).count()) == 3
    with pytest.raises(LadleError, match="read as themes"):
        coarse.refine(merge=[[0, 1]])


def test_a_move_and_a_name_need_no_sampling_and_survive(lda, tmp_path):
    before, mixes, called = lda.themes(3).topics, lda.doc_topic_, lda.topics().name
    topic = before[0][0]
    lda.rename_themes({0: "Left", 1: "Joined"}, 3).move_topics({topic: 1})
    wanted = {"Left": before[0][1:], "Joined": sorted([*before[1], topic])}
    np.testing.assert_array_equal(lda.doc_topic_, mixes)
    assert lda.topics().name.tolist() == called.tolist()
    lda.save(tmp_path / "m.ladle")
    added = ladle.load(tmp_path / "m.ladle").resume(
        10, add=[f"{text} {text}" for text in TEXTS[:30]], **vectors_for(lda, slice(30))
    )
    for each in lda, added, ladle.load(tmp_path / "m.ladle").resume(10):
        assert (
            wanted.items()
            <= dict(zip(each.themes().name, each.themes().topics, strict=True)).items()
        )
    assert (topic,) in members(lda.move_topics({topic: None})) and len(lda.themes()) == 4
    assert "Joined" in set(lda.themes().name)
    assert "Left" not in set(lda.rename_themes({0: " "}).themes().name)


@pytest.fixture(scope="module")
def of_counts():
    return invented.fit(ladle.Corpus.from_texts(TEXTS).to_matrix(), 12)


@given(st.integers(1, 12), st.dictionaries(st.integers(0, 11), st.none() | st.integers(0, 11)))
def test_moves_change_only_what_they_name(of_counts, n, moves):
    lda, moves = of_counts.coarser(12), {k: to and to % n for k, to in moves.items()}
    theme_of = dict(enumerate(summing(lda, n).argmax(axis=1)))
    theme_of |= {k: -1 - k if to is None else to for k, to in moves.items()}
    wanted = {tuple(k for k in range(12) if theme_of[k] == own) for own in theme_of.values()}
    assert members(lda.move_topics(moves, n)) == wanted and lda.model_.outline.is_valid(12)


def test_refining_keeps_the_users_themes(lda):
    first, second, third = lda.rename_themes({0: "A", 1: "B", 2: "C"}, 3).themes().topics
    refined = lda.refine(merge=[first[:2]], split=[second[0]], n_iter=10)
    sizes = dict(zip(refined.themes().name, map(len, refined.themes().topics), strict=True))
    assert sizes == {"A": len(first) - 1, "B": len(second) + 1, "C": len(third)}
    assert refined.coarser().agreement(SUBJECTS // 4).accuracy > 0.95


def test_each_code_is_a_theme_of_its_own():
    lda = invented.fit(
        TEXTS, 8, labels=[str(s) if s < 2 and n < 200 else None for n, s in enumerate(SUBJECTS)]
    )
    assert lda.themes(4).topics[:2].tolist() == [[0], [1]]
    assert lda.coarser(4).topics().name[:2].tolist() == ["0", "1"]
    np.testing.assert_allclose(
        lda.coarser(4).prevalence(GROUPS["group"]).share.to_numpy().reshape(2, 4),
        lda.prevalence(GROUPS["group"]).share.to_numpy().reshape(2, 8) @ summing(lda, 4),
        atol=1e-6,
    )
    for refused in lambda: lda.coarser(2), lambda: lda.move_topics({5: 0}, 4):
        with pytest.raises(LadleError):
            refused()


@pytest.mark.parametrize(
    ("n", "length", "n_named", "wanted"),
    [
        (3000, 6, 0, 29),
        (500, 240, 0, 25),
        (200, 5, 0, 6),
        (4, 3, 0, 2),
        (10**6, 1, 0, 100),
        (3000, 6, 30, 40),
    ],
)
def test_the_number_of_topics_follows_the_size(n, length, n_named, wanted):
    corpus = Tokens(np.zeros(n * length, np.int32), np.arange(n + 1) * length, 1)
    assert enough_topics(corpus, n_named) == wanted


def test_a_fit_without_k_is_the_same_on_any_threads():
    one, two = (
        ladle.LDA("auto", max_iter=40, n_starts=4, n_jobs=n, partitions=2, random_state=0).fit(
            TEXTS
        )
        for n in (1, 2)
    )
    assert (one.n_components, one.n_components_) == ("auto", 18)
    assert one.model_.outline == two.model_.outline


def test_a_released_model_gets_themes_and_keeps_its_names():
    lda = ladle.load(RELEASED / "vectors.ladle")
    table = lda.topics(3)
    assert len(lda.coarser(2).topics()) == 2 and lda.themes(2).reliability.isna().all()
    assert (
        lda.move_topics({0: None}, 1).topics().name.tolist() == table.words.map(", ".join).tolist()
    )


def test_a_damaged_tree_is_refused(lda):
    state = lda.__getstate__()
    record = state["_model"]["members"]["model.json"]["outline"]["tree"]
    record["order"] = [0] * 12
    with pytest.raises(ValueError, match="the themes"):
        ladle.LDA().__setstate__(state)


def test_the_command_line(here):
    pd.DataFrame({"text": TEXTS, **GROUPS}).to_csv("branches.csv", index=False)
    assert "\ntheme " in here("train branches.csv -o out --sweeps 40 --starts 4").out
    before = json.loads(here("themes out/model.ladle -n 3 --json").out)
    topic = before[0]["topics"][0]
    here(f"themes out/model.ladle -n 3 --rename 1==Joined --move {topic}=1")
    after = json.loads(here("themes out/model.ladle --json").out)
    assert after[1]["name"] == "=Joined" and topic in after[1]["topics"]
    page = Path("out/report.html").read_text("utf-8")
    assert "=Joined" in page and "size of the corpus" in page and "We moved topics" in page
    counted = json.loads(here("count out/model.ladle --themes 3 --json").out)
    assert {row["code"]: row["count"] for row in counted} == {
        row["name"]: row["documents led"] for row in after
    }
    here("export out/model.ladle -o t.docx"), here("export out/model.ladle -o t.xlsx")
    assert docx.Document("t.docx").tables[0].cell(2, 1).text == "=Joined"
    assert any(name.endswith(".png") for name in zipfile.ZipFile("t.docx").namelist())
    assert pd.read_excel("t.xlsx", "Themes").name[1] == "=Joined"
    here("codes out/model.ladle --codebook themes")
    assert ladle.load("out/model.ladle").model_.code_names() == ["=Joined"]
    assert "from 1 to 18" in here("themes out/model.ladle -n 19", 2).err
