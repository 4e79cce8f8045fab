import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import samples
from playwright.sync_api import expect

import ladle
from ladle.evaluate.verdict import judged

RELEASED = Path(__file__).parents[1] / "data" / "version-2"


def fit(documents, n_topics=3, **options):
    return ladle.LDA(n_topics, **{"random_state": 0, "n_starts": 4} | options).fit(documents)


def shuffled(corpus):
    words = np.random.default_rng(0).permutation(corpus.words)
    return ladle.Corpus(words, corpus.offsets, corpus.vocabulary)


@pytest.fixture(scope="module")
def sound():
    themes = {"theme": list(samples.THEMES) * 50}
    return fit(ladle.Corpus.from_texts(samples.texts(150), metadata=themes))


def test_clear_themes_are_sound_with_or_without_the_documents(sound, tmp_path):
    verdict = sound.verdict()
    assert verdict.grade == "sound" and "Every topic is likely to come back" in verdict.reasons[-1]
    sound.save(tmp_path / "model.ladle", documents=False)
    assert ladle.load(tmp_path / "model.ladle").verdict() == verdict


@pytest.mark.parametrize(
    ("n_documents", "length"), [(60, 8), (3000, 5), (2000, 100), (6, 30_000)], ids=str
)
def test_shuffled_words_are_noise_at_any_size(n_documents, length):
    corpus = ladle.simulate(n_documents, 200, 3, length=length, eta=0.02, seed=1).corpus
    assert fit(corpus, max_iter=40, n_starts=0).verdict().grade != "noise"
    verdict = fit(shuffled(corpus), max_iter=40, n_starts=0).verdict()
    assert verdict.grade == "noise" and "no more often than by chance" in verdict.reasons[0]


@pytest.mark.parametrize(
    ("documents", "n_topics", "said"),
    [
        (samples.texts(30), 3, "too few words: 720 tokens"),
        ([" ".join(samples.texts(150)[start::3]) for start in range(3)], 3, "split=200"),
        (samples.texts(1800)[::3] + samples.texts(60), 3, "is the top topic of 94%"),
        (samples.texts(150), 1, "is the top topic of 100%"),
    ],
    ids=["few words", "few documents", "one large topic", "one topic"],
)
def test_doubts_name_their_cause(documents, n_topics, said):
    verdict = fit(documents, n_topics, doc_topic_prior=0.01).verdict()
    assert verdict.grade == "doubtful" and said in verdict.reasons[0]


def with_refits_that_lack(lda, topics):
    run = lda.model_.run
    lacking = {tuple(sorted(lda.vocabulary_.get_indexer(lda.topics().words[k]))) for k in topics}
    refits = [
        [words for words in refit if tuple(sorted(words[:10])) not in lacking]
        for refit in run.other_fits.top_words
    ]
    run = replace(run, other_fits=replace(run.other_fits, top_words=refits))
    return ladle.LDA.from_model(replace(lda.model_, run=run))


def test_topics_that_may_not_come_back_are_named(sound, show):
    lda = with_refits_that_lack(sound, [1])
    assert list(lda.diagnostics().reliability) == [1, 0, 1]
    assert lda.verdict().grade == "sound"
    assert f"may not come back under another seed: 1 ({lda.topics().name[1]})." in str(
        lda.verdict()
    )
    assert with_refits_that_lack(sound, [0, 1]).verdict().grade == "doubtful"
    page = show(lda)
    expect(page.locator("#flags")).to_contain_text("may not come back")
    expect(page.locator("#topic-table td.low")).to_have_text("0.00 low")


def test_what_is_unknown_is_said():
    assert "it is unknown whether" in str(fit(samples.texts(150), n_starts=0).verdict())
    assert "can't be checked" in str(ladle.load(RELEASED / "without-documents.ladle").verdict())
    assert ladle.load(RELEASED / "in-search.ladle").verdict().grade == "noise"


def test_train_prints_it_last_and_the_report_opens_with_it(here, show):
    printed = here("train texts.csv -k 3 --starts 4 -o out --no-documents -q").err
    lda = ladle.load("out/model.ladle")
    reasons = [reason.text() for reason in judged(lda.model_).reasons]
    assert "with --encoder." in reasons[0] and "with encoder='auto'." in lda.verdict().reasons[0]
    assert printed.splitlines() == ["Verdict: doubtful.", *(f"- {r}" for r in reasons)]
    found = json.loads(here("evaluate out/model.ladle --json").out)
    assert found["verdict"] == {"grade": "doubtful", "reasons": reasons}
    page = show(lda)
    expect(page.locator("header #verdict")).to_be_in_viewport()
    assert page.locator("#verdict li").all_inner_texts() == reasons


def test_c_v_is_not_shown_where_words_seldom_meet(here):
    fit(shuffled(ladle.simulate(300, 400, 3, length=3, eta=1).corpus), max_iter=20).save("m.ladle")
    assert "c_v" not in here("evaluate m.ladle").out


def test_the_report_marks_a_finding_that_depends_on_the_seed(sound, show, monkeypatch):
    expect(show(sound).locator("#difference-verdict")).to_contain_text("Each of them holds")
    unrelated = {"theme": np.repeat(list(samples.THEMES), 50)}
    other = fit(ladle.Corpus.from_texts(samples.texts(150), metadata=unrelated)).model_
    monkeypatch.setattr("ladle.studies.refits.refits", lambda *_: [sound.model_, other, other])
    page = show(sound)
    expect(page.locator("#difference-verdict")).to_contain_text("Those marked ⚠ don't hold")
    assert page.locator("#difference-chart .clear .name", has_text="⚠").count() >= 2
    monkeypatch.setattr("ladle.studies.refits._CHEAP_TOKENS", 100)
    expect(show(sound).locator("#difference-verdict")).to_contain_text("was not checked")


def test_a_mean_reliability_just_under_the_limit_does_not_read_as_the_limit(sound, monkeypatch):
    monkeypatch.setattr("ladle.evaluate.verdict.reliability", lambda _: np.full(3, 0.547))
    found = sound.verdict()
    assert found.grade == "doubtful"
    assert any("mean reliability is 0.54." in reason for reason in found.reasons)
