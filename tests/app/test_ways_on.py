"""One step to a first answer, and a way on from every page."""

import re
import shutil

import numpy as np
import pandas as pd
import pytest
import samples
import scipy.io
from browsers import until
from playwright.sync_api import expect

import ladle
from ladle.app import labels, routes
from ladle.locales import catalogue, say

OPEN_ALL = "for (const one of document.querySelectorAll('details:not(#repeating)')) one.open = true"
COMMAND_LINE = re.compile(r"\s--[a-z]|\w=(True|False|None|')|\bladle [a-z]")


@pytest.fixture(scope="module")
def survey(server, tmp_path_factory):
    """The first theme is written about by the young, and in the north."""
    rows = np.arange(240)
    table = pd.DataFrame(
        {"text": samples.texts(240), "region": np.where(rows % 3, "south", "north")}
    )
    table["other"] = [" ".join(text.split()[:3]) for text in samples.texts(240, 1)]
    table["age"] = np.where(rows % 3, 45, 18) + rows * 7 % 40
    table["weight"] = 1 + rows * 13 % 97 / 10
    table["date"] = [f"{1 + row % 4:02}/{1 + row % 11:02}/2021" for row in rows]
    table.to_csv(path := tmp_path_factory.mktemp("survey") / "survey.csv", index=False)
    server.keep(project := server.bring(path), "reading.text", "text")
    server.fit(project)
    return project, path, ladle.load(server.folder / project / "version-1/model.ladle")


def test_a_drop_leads_to_themes_names_counts_and_quotes(server, tmp_path, new_tab):
    texts = [f"{text}. " * 4 for text in samples.texts(240)]
    pd.DataFrame({"text": [*texts, "N/A", "N/A"]}).to_csv(tmp_path / "drop.csv", index=False)
    tab = new_tab("/")
    tab.upload("#files", tmp_path / "drop.csv")
    tab.shows(".theme .number", "texts")
    tab.shows("#quotes q, #quotes blockquote")
    tab.shows("#base", "240")
    tab.click("#offers-next a")
    tab.shows("h1", "Which words")


def test_nothing_is_downloaded_before_the_user_agrees(start_server, visit, tmp_path):
    texts = [" ".join(text.split()[:5]) for text in samples.texts(240)]
    pd.DataFrame({"text": texts}).to_csv(tmp_path / "short.csv", index=False)
    cache = {"HF_HUB_CACHE": str(tmp_path / "cache"), "HF_HUB_OFFLINE": "1"}
    page = visit(server := start_server(tmp_path / "projects", variables=cache))
    page.check("[name=begin]")
    page.set_input_files("#files", tmp_path / "short.csv")
    expect(page.locator("#with-encoder")).to_be_visible()
    assert not list(server.folder.glob("short/version-*"))
    page.click("#without-encoder")
    expect(page.locator("#topic-table tr").first).to_be_visible()


def test_no_message_names_a_flag_or_an_argument_in_the_app():
    class Anything(str):
        def __format__(self, _):
            return "1"

    for template in (each for each in catalogue("zh") if "{option[" in each):
        values = dict.fromkeys(set(re.findall(r"{(\w+)", template)) - {"option"}, Anything("1"))
        for language in "en", "zh":
            text = say(template, **values).text(language, labels.spelling(language))
            assert "\ufdd0" not in text and not re.search(
                r"\s--[a-z]|\w=(True|False|None)", text
            ), text


@pytest.mark.parametrize("locale", ["en-US", "zh-CN"])
def test_every_screen_fits_700_pixels_and_names_no_command(locale, server, survey, visit):
    page = visit(server, locale)
    page.set_viewport_size({"width": 700, "height": 800})
    no_pages = "state", "status", "current-names", "documents", "margin", "file", "report"
    for screen in routes.PAGES.keys() - no_pages:
        assert page.goto(f"{server.home}/{screen}?project={survey[0]}").status == 200, screen
        page.evaluate(OPEN_ALL)
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), screen
        assert not COMMAND_LINE.search(page.inner_text("main")), screen


def test_groups_are_compared_by_a_number_and_with_weights(server, survey, visit):
    (project, _, lda), page = survey, visit(server)
    page.goto(f"{server.home}/groups?project={project}")
    expect(page.locator("#difference-in-words")).to_contain_text(
        "north writes more than south about"
    )
    page.select_option("#by", "age")
    expect(page.locator("#difference-in-words")).to_contain_text("The lower age is")
    page.get_by_text("How to compare").click()
    page.select_option("#weights", "weight")
    page.wait_for_url("**weights=weight*")
    shown = pd.read_csv(samples.downloaded(page, page.locator("#difference-chart button").last))
    weighted, plain = (lda.effects("age", weights=w)["estimate"].tolist() for w in ("weight", None))
    assert shown["estimate"].tolist() == pytest.approx(weighted, 1e-5)
    assert weighted != pytest.approx(plain, 1e-5)


def test_questions_keep_their_choices_in_the_address(server, survey, new_tab):
    tab = new_tab(f"/groups?project={survey[0]}")
    tab.choose("#prevalence-topic", "2")
    tab.choose("#by", "age")
    tab.shows("#difference-in-words", "age")
    tab.reload()
    assert tab.shown("#by, #prevalence-topic") == ["age", "2"]


def test_the_order_in_dates_is_asked_for_and_kept(server, survey, new_tab):
    project, _, lda = survey
    server.keep(project, "showing.dayfirst", "")
    tab = new_tab(f"/time?project={project}&period=month")
    tab.shows(".notes", "Order in dates")
    for dayfirst, n_months in (True, 11), (False, 4):
        assert (
            lda.prevalence("date", period="month", dayfirst=dayfirst)["date"].nunique() == n_months
        )
        tab.choose("#dayfirst", str(dayfirst).lower())
        until(lambda n=n_months: len(tab.shown("#prevalence-chart circle")) == n)
    server.keep(project, "showing.dayfirst", "")


def test_downloads_have_names_of_their_own_and_can_leave_the_texts_out(server, survey, visit):
    (project, path, _), page = survey, visit(server)
    server.keep(project, "title", "问卷 2026", what="project")
    page.goto(f"{server.home}/take?project={project}")
    text, found = pd.read_csv(path)["text"][0][:30], []
    for _ in "12":
        with page.expect_download() as download:
            page.click("[value='report.html']")
        assert download.value.suggested_filename == "问卷-2026-version-1-report.html"
        found.append(text in download.value.path().read_text("utf-8"))
        page.click("[name=without_documents]")
    assert found == [True, False]


def test_new_texts_are_read_from_another_column_and_results_can_be_removed(server, survey, new_tab):
    project, path, _ = survey
    tab = new_tab(f"/new-texts?project={project}")
    n_before = len(tab.shown(".applied"))
    tab.upload("#files", path)
    until(lambda: len(tab.shown(".applied")) == n_before + 1)
    tab.choose(".applied [name=text]", "other")
    tab.click(".applied [name=text] + button")
    until(lambda: len(tab.shown(".applied")) == n_before + 2)
    assert tab.shown(".applied .text")[0] == pd.read_csv(path)["other"][0]
    tab.type(".applied [data-keep=title]", "Second wave")
    tab.click(".applied [action^='/remove'] button")
    tab.shows(".removed", "Second wave")
    tab.click(".removed button")
    tab.shows(".applied summary", "Second wave")


def test_projects_and_versions_are_renamed_removed_and_restored(server, table, new_tab):
    server.fit(project := server.bring(table))
    server.fit(project, seed=1)
    tab = new_tab(f"/project?project={project}")
    assert tab.shown(".version a") == [
        "Version 1 · 3 topics",
        "Version 2 · 3 topics · changed: Seed",
    ]
    tab.type(".version input", "For the paper")
    tab.click(".version button")
    tab.shows(".removed", "For the paper")
    assert not (server.folder / project / "version-1").exists()
    tab.click(".removed button")
    tab.shows(".version a", "Version 1 · For the paper")
    tab.type("main > .tools input", f"My {project}")
    tab.click("#remove-project")
    tab.shows(".removed", f"My {project}")
    server.post("restore", what="project", hidden=f".ladle-removed-1-{project}")
    tab.shows(".rows b", f"My {project}")
    assert len(server.names(project, version="version-1")) == 3


def test_counts_come_with_their_vocabulary(server, table, tmp_path, new_tab):
    corpus = ladle.Corpus.read(table)
    scipy.io.mmwrite(tmp_path / "counts.mtx", corpus.to_matrix())
    (tmp_path / "mine.txt").write_text("\n".join(corpus.vocabulary))
    tab = new_tab(f"/texts?project={(project := server.bring(tmp_path / 'counts.mtx'))}")
    tab.upload("#vocabulary-file", tmp_path / "mine.txt")
    tab.shows("#read", corpus.summary()["top_words"][0][0])
    server.fit(project)
    lda = ladle.load(server.folder / project / "version-1/model.ladle")
    assert list(lda.vocabulary_) == list(corpus.vocabulary)


def test_a_model_without_documents_takes_names_and_new_texts(server, table, tmp_path):
    samples.run("train", table, "-k", 3, "--no-documents", "-o", tmp_path / "bare")
    shutil.copytree(tmp_path / "bare", server.folder / "bare")
    server.keep("bare", "name", "Mine", topics=0)
    assert server.upload([("new.csv", table.read_bytes())], "apply", project="bare") == {
        "next": None
    }
    assert server.wait("bare")["state"] == "done"
    for screen in "topics", "groups", "time", "counts", "take", "report", "new-texts":
        response, page = server.get(screen, project="bare")
        assert response.status == 200, screen
    assert "0 · Mine" in page


def test_comparing_beside_an_unfinished_version_is_no_error(server, table):
    server.fit(project := server.bring(table))
    server.fit(project)
    (server.folder / project / "version-2/report.html").unlink()
    response, page = server.get("compare", project=project, version="version-1")
    assert response.status == 200 and "No other version is finished" in page


def test_questions_carry_the_models_cautions(server, tmp_path):
    random, words = np.random.default_rng(0), " ".join(samples.texts()).split()
    noise = [" ".join(random.choice(words, 12)) for _ in range(200)]
    pd.DataFrame({"text": noise, "group": [*"ab"] * 100}).to_csv(
        tmp_path / "noise.csv", index=False
    )
    server.fit(project := server.bring(tmp_path / "noise.csv"))
    assert 'id="verdict" class="noise"' in server.get("groups", project=project)[1]


def test_a_wrong_choice_never_makes_a_project_one_that_cannot_be_read(server, table):
    server.keep(project := server.bring(table), "reading.format", "parquet")
    assert "be read yet" in server.get("texts", project=project)[1]
    server.upload([("next.csv", table.read_bytes())], project=project)
    assert (server.folder / project / "input").is_dir()
    assert f"project={project}" in server.get("")[1]
