import json
import re
from itertools import pairwise

import numpy as np
import pytest
import samples
from scipy.stats import binomtest

import ladle
from ladle import LadleError
from ladle.evaluate.intrusion import name_of, tasks_of


@pytest.fixture(scope="module")
def lda():
    texts = samples.texts()
    mixed = [f"{first} {second[:60]} <b>x</b>" for first, second in pairwise(texts[:30])]
    return ladle.LDA(3, max_iter=100, random_state=0).fit(texts + mixed)


def answers(path, lda, rater, choose):
    tasks = tasks_of(lda.model_)
    chosen = {place: choose(task) for place, task in enumerate(tasks)}
    path.write_text(json.dumps({"quiz": name_of(tasks), "rater": rater, "answers": chosen}))
    return path


def test_an_intruder_is_from_another_theme(lda):
    theme_of = {word: theme for theme, words in samples.THEMES.items() for word in words.split()}
    tasks = tasks_of(lda.model_)
    assert [task.kind for task in tasks] == ["word"] * 3 + ["topic"] * 3
    for task in tasks:
        themes = [theme_of[option.split()[0]] for option in task.options]
        intruder = themes.pop(task.intruder)
        assert intruder not in (
            themes if task.kind == "word" else map(theme_of.get, re.findall(r"\w+", task.text))
        )


def test_the_page_does_not_depend_on_the_key(lda, tmp_path, monkeypatch):
    lda.quiz(tmp_path / "a.html")
    other = [task._replace(intruder=0, topic=0) for task in tasks_of(lda.model_)]
    monkeypatch.setattr("ladle.evaluate.intrusion.tasks_of", lambda _: other)
    lda.quiz(tmp_path / "b.html")
    assert (tmp_path / "a.html").read_bytes() == (tmp_path / "b.html").read_bytes()


def test_a_rater_answers_in_a_browser(lda, browser, tmp_path, here):
    lda.save("m.ladle")
    here("quiz m.ladle -o quiz.html")
    page = browser.new_page()
    page.goto((tmp_path / "quiz.html").as_uri())
    assert page.locator("fieldset b").count() == 0
    for place, task in enumerate(tasks_of(lda.model_)):
        page.locator("fieldset").nth(place).locator("label").nth(task.intruder).click()
    page.reload()
    page.fill("#rater", "甲")
    first = samples.downloaded(page, page.locator("button"))
    second = answers(tmp_path / "b.json", lda, "b", lambda task: task.intruder)
    found = json.loads(here(["quiz", "m.ladle", "--score", str(first), str(second), "--json"]).out)
    assert [(row["precision"], row["kappa"]) for row in found["overall"]] == [(1, 1), (1, 1)]
    assert found["overall"][0]["p_value"] == pytest.approx(6**-6)
    assert found["table"][0]["low"] == pytest.approx(0.3424, abs=1e-4)  # Wilson's, for 2 of 2
    assert found["sentence"].startswith("2 raters")


def test_guessing_scores_at_chance(lda, tmp_path):
    random = np.random.default_rng(0)
    paths = [
        answers(
            tmp_path / f"{n}.json", lda, f"r{n}", lambda t: int(random.integers(len(t.options)))
        )
        for n in range(100)
    ]
    overall = lda.score_quiz(paths).overall
    np.testing.assert_allclose(overall["precision"], [1 / 6, 1 / 3], atol=0.06)
    np.testing.assert_allclose(overall["kappa"], 0, atol=0.02)
    for row in overall.itertuples():
        test = binomtest(round(row.precision * 300), 300, row.chance, alternative="greater")
        assert row.p_value == pytest.approx(test.pvalue)


def test_wrong_files_are_refused(lda, fitted, tmp_path):
    good = answers(tmp_path / "a.json", lda, "a", lambda _: 0)
    for model, paths, message in [
        (fitted, good, "another model's quiz"),
        (lda, [good, good], "both from the rater"),
        (lda, answers(tmp_path / "b.json", lda, "b", lambda _: 9), "doesn't offer"),
        (lda, __file__, "not a file of answers"),
        (lda, [], "no answers"),
    ]:
        with pytest.raises(LadleError, match=message):
            model.score_quiz(paths)


def test_the_report_lists_similar_documents(lda, browser, tmp_path):
    lda.report(tmp_path / "report.html")
    page = browser.new_page()
    page.goto((tmp_path / "report.html").as_uri())
    page.locator("#document-list article").nth(1).get_by_text("Similar documents").click()
    assert "most like that of 1" in page.inner_text("#document-count")
    shown = [
        int(note.split(" · ")[0])
        for note in page.locator("#document-list article > .note").all_inner_texts()
    ]
    assert len(shown) == 10 and all(row % 3 == 1 and row != 1 for row in shown)
