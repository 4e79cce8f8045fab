"""What a user types belongs to the project: to every tab, every version and every new fit."""

import json
import re

import pandas as pd
import pytest
import samples
from browsers import until
from playwright.sync_api import expect

import ladle

NAMES = ["First", "Second", "Third"]


@pytest.fixture
def fitted(server, table):
    server.fit(project := server.bring(table))
    return project


@pytest.fixture
def named(server, fitted):
    for topic, name in enumerate(NAMES):
        assert server.keep(fitted, "name", name, topics=topic) == {"next": None}
    return fitted


def top_words(server, project, version):
    return ladle.load(server.folder / project / version / "model.ladle").topics().words


def test_a_name_is_saved_as_it_is_typed_and_every_tab_shows_it(server, fitted, new_tab):
    first, second = (new_tab(f"/{screen}?project={fitted}") for screen in ("topics", "report"))
    first.type("#topic-name", "Typed here")
    first.reload()
    first.shows("#topic-name", "Typed here")
    second.shows("#topic-name", "Typed here")
    second.type("#topic-name", "In the report")
    second.reload()
    second.shows("#topic-name", "In the report")
    first.shows("#topic-name", "In the report")
    first.click("#undo button")
    first.shows("#topic-name", "Typed here")
    assert [path.name for path in (server.folder / fitted).glob("version-*")] == ["version-1"]


def test_names_stay_in_the_old_version_and_follow_into_the_new(server, named):
    server.post("change", project=named, topic=0, merge=1)
    server.post("apply-changes", project=named)
    server.keep(named, "name", "Meanwhile", topics=2, version="version-1")
    server.wait(named)
    assert server.names(named, version="version-1") == ["First", "Second", "Meanwhile"]
    assert server.names(named, version="version-2") == ["First", "Meanwhile"]
    server.keep(named, "name", "Both", topics=0, version="version-2")
    server.keep(named, "name", "Later", topics=1, version="version-2")
    assert server.names(named, version="version-1") == ["First", "Second", "Later"]
    assert "Both" in server.get("file", project=named, name="topics.csv")[1]


def test_names_follow_their_topics_into_a_new_fit(server, named):
    before = dict(zip(NAMES, map(set, top_words(server, named, "version-1")), strict=True))
    server.fit(named, seed=5)
    after = zip(server.names(named), top_words(server, named, "version-2"), strict=True)
    assert all(len(before[name] & set(words)) >= 7 for name, words in after)
    server.fit(named, k=1)
    assert server.names(named)[0] not in NAMES


def test_discarding_keeps_the_names_and_can_be_undone(server, named, new_tab):
    tab = new_tab(f"/topics?project={named}")
    tab.click("[name=split]")
    tab.click("[name=discard]")
    tab.lacks("#changes .chip")
    assert server.names(named) == NAMES
    tab.click("#undo button")
    tab.shows("#changes .chip", "Split 0")


def test_two_tabs_undo_none_of_each_others_choices(server, tmp_path, new_tab):
    pd.DataFrame({"内容": samples.chinese_texts()}).to_csv(tmp_path / "zh.csv", index=False)
    project = server.bring(tmp_path / "zh.csv")
    first, second = (new_tab(f"/fit?project={project}") for _ in "12")
    first.type("#keywords", "Sport: 足球")
    second.type("#k", "2")
    first.reload()
    first.shows("#keywords", "Sport: 足球")
    first.shows("#k", "2")
    second.shows("#keywords", "Sport: 足球")
    for tab in first, second:
        tab.goto(f"/words?project={project}")
    first.click("[name=pos][value=noun]")
    second.click("[name=pos][value=verb]")
    until(lambda: sorted(server.choices(project)["words"]["pos"]) == ["noun", "verb"])
    until(lambda: len(first.shown("[name=pos]:checked")) == 2)


def test_the_main_button_takes_words_that_were_typed_and_not_added(server, table, new_tab):
    project = server.bring(table)
    server.keep(project, "fitting.k", 3)
    tab = new_tab(f"/words?project={project}")
    tab.type("[name=struck]", "oven, comet")
    tab.click("#start")
    tab.shows("h1", "3 topics")
    vocabulary = ladle.load(server.folder / project / "version-1/model.ladle").vocabulary_
    assert "orbit" in vocabulary and {"oven", "comet"}.isdisjoint(vocabulary)


def test_a_ticked_column_stays_when_the_sheet_or_the_format_changes(server, tmp_path, new_tab):
    both = pd.DataFrame({"long": [f"{text} {text}" for text in samples.texts(30)]})
    both["short"] = [" ".join(text.split()[:4]) for text in samples.texts(30, 1)]
    with pd.ExcelWriter(path := tmp_path / "two.xlsx") as book:
        both.to_excel(book, sheet_name="one", index=False)
        both[:20].to_excel(book, sheet_name="two", index=False)
    project = server.bring(path)
    server.post("read", project=project, sheet="one", text="long")
    tab = new_tab(f"/texts?project={project}")
    tab.click("[name=text][value=short]")
    tab.shows("[name=separate]")
    tab.click("[name=text][value=long]")
    tab.lacks("[name=separate]")
    tab.choose("[name=sheet]", "two")
    tab.shows(".facts dd", "20")
    tab.choose("[name=format]", "excel")
    until(lambda: server.choices(project)["reading"]["format"] == "excel")
    tab.reload()
    assert tab.shown("[name=text]:checked") == ["short"]


@pytest.mark.parametrize("is_applied", [False, True])
def test_a_dropped_word_stays_out_of_the_next_fit(is_applied, server, fitted):
    server.post("change", project=fitted, drop="oven")
    if is_applied:
        server.apply(fitted)
    server.fit(fitted)
    latest = sorted((server.folder / fitted).glob("version-*"))[-1]
    assert "oven" not in ladle.load(latest / "model.ladle").vocabulary_


def test_results_for_new_texts_stay_and_take_the_new_names(server, fitted, visit, table):
    page = visit(server)
    page.goto(f"{server.home}/new-texts?project={fitted}")
    page.set_input_files("#files", table)
    before = pd.read_excel(samples.downloaded(page, page.locator(".applied .primary")), None)
    server.keep(fitted, "name", "Renamed", topics=0)
    expect(page.locator(".applied")).to_contain_text("Renamed")
    after = pd.read_excel(samples.downloaded(page, page.locator(".applied .primary")), None)
    assert "Renamed" not in str([sheet.to_csv() for sheet in before.values()])
    assert "Renamed" in str([sheet.to_csv() for sheet in after.values()])
    first, second = (next(iter(book.values())).select_dtypes("number") for book in (before, after))
    assert first.to_numpy().tolist() == second.to_numpy().tolist()


def test_a_page_that_cannot_follow_says_that_it_is_behind(server, fitted, new_tab):
    tab = new_tab(f"/topics?project={fitted}")
    server.keep(fitted, "name", "Followed", topics=0)
    tab.shows("#topic-name", "Followed")
    assert not tab.shown("#behind")
    server.post("sample-more", project=fitted)
    server.wait(fitted)
    server.post("remove", project=fitted, what="version")
    tab.shows("#behind", "This page is behind")


def test_a_late_request_never_replaces_a_newer_one(server, table):
    project = server.bring(table)
    for turn, typed in (2, "Space: comet"), (1, "Spa"):
        server.keep(project, "fitting.keywords", typed, tab="a", thing="keywords", turn=turn)
    assert server.choices(project)["fitting"]["keywords"] == "Space: comet"


def test_an_input_method_is_never_interrupted_and_only_its_result_is_saved(server, fitted, visit):
    page, saved = visit(server), []
    page.goto(f"{server.home}/topics?project={fitted}")
    page.on("request", lambda sent: "/keep" in sent.url and saved.append(sent.post_data))
    method = page.context.new_cdp_session(page)
    page.focus("#topic-name")
    page.keyboard.press("Control+A")
    for typed in "w", "wu", "wuliu":
        method.send(
            "Input.imeSetComposition", {"text": typed, "selectionStart": 1, "selectionEnd": 1}
        )
    server.keep(fitted, "name", "Elsewhere", topics=1)  # so that the page is refreshed meanwhile
    expect(page.locator("#topic-table")).to_contain_text("Elsewhere")
    expect(page.locator("#topic-name")).to_have_value("wuliu")
    method.send("Input.insertText", {"text": "物流"})
    expect(page.locator("#topic-table")).to_contain_text("物流")
    page.reload()
    expect(page.locator("#topic-name")).to_have_value("物流")
    assert saved and not any("value=w" in body for body in saved)


def test_chips_stay_where_they_are_under_the_pointer(server, table, new_tab):
    tab = new_tab(f"/words?project={server.bring(table)}")
    before = tab.shown("#frequent .chip")
    tab.click("#frequent .chip")
    tab.shows("#struck .chip", before[0].split()[0])
    assert tab.shown("#frequent .chip") == before
    tab.click("h1")
    until(lambda: before[0] not in tab.shown("#frequent .chip"))


def words_shown(server, project):
    page = server.get("words", project=project, more=1)[1].partition('id="frequent"')[2]
    return set(re.findall('name="add" value="(.*?)"', page.partition("</form>")[0]))


@pytest.fixture
def news(server, tmp_path):
    phrases = "social media", "fake news", "social life", "ＡＩ ｍｏｄｅｌ", "print media"
    texts = [f"{text} {phrases[row % 5]}" for row, text in enumerate(samples.texts())]
    pd.DataFrame({"text": texts}).to_csv(tmp_path / "news.csv", index=False)
    return server.bring(tmp_path / "news.csv")


def test_pasted_lines_are_terms_and_a_struck_phrase_leaves_its_words(server, news):
    server.post("clean", project=news, list="terms", terms="social media\r\nfake news\nai model")
    assert {"social_media", "fake_news", "ai_model"} <= words_shown(server, news)
    server.post("clean", project=news, list="struck", struck="social media")
    shown = words_shown(server, news)
    assert {"social", "media"} <= shown and "social_media" not in shown


def test_lists_come_from_files(server, tmp_path, new_tab):
    texts = [
        f"{text}英捷尔法勒，iphone 10" if row % 3 else text
        for row, text in enumerate(samples.chinese_texts())
    ]
    pd.DataFrame({"内容": texts}).to_csv(tmp_path / "zh.csv", index=False)
    project = server.bring(tmp_path / "zh.csv")
    (tmp_path / "terms.txt").write_text("英捷尔法勒 10\n创新办 3 i\n", "utf-8")
    (tmp_path / "struck.txt").write_text("# 停用词表\n股票\n比赛\n", "utf-16")
    pd.DataFrame({"from": ["基金"], "to": ["证券"]}).to_excel(
        tmp_path / "synonyms.xlsx", index=False
    )
    tab = new_tab(f"/words?project={project}")
    for name in "terms.txt", "struck.txt", "synonyms.xlsx":
        tab.upload(f"#{name.partition('.')[0]}-file", tmp_path / name)
        tab.shows(f"#{name.partition('.')[0]} .chip")
    shown = words_shown(server, project)
    assert {"英捷尔法勒", "证券"} <= shown and shown.isdisjoint({"10", "股票", "比赛", "基金"})


def test_an_empty_list_is_refused(server, news):
    refused = server.upload([("stop.txt", b"")], "bring-list", project=news, list="struck")
    assert refused["problem"] == "stop.txt holds no words."


def test_a_pruned_word_is_shown_and_can_be_kept(server, tmp_path, new_tab):
    texts = [f"fake {text}" for text in samples.texts(240)]
    pd.DataFrame({"text": texts}).to_csv(tmp_path / "fake.csv", index=False)
    tab = new_tab(f"/words?project={server.bring(tmp_path / 'fake.csv')}")
    tab.click("#pruned .chip[value=fake]")
    tab.shows("#frequent .chip", "fake")


def test_undoing_puts_back_one_loss_and_leaves_later_changes(server, table):
    project = server.bring(table)
    server.post("clean", project=project, list="struck", struck="oven, flour")
    server.post("empty-list", project=project, list="struck")
    server.post("clean", project=project, list="struck", add="comet")
    assert "changed meanwhile" in server.post("undo", project=project, n=2)["problem"]
    server.post("undo", project=project, n=1)
    assert server.choices(project)["words"]["struck"] == ["comet", "oven", "flour"]


def test_a_removed_code_can_be_put_back(server, fitted):
    server.post("add-codes", project=fitted, lines="Food: what is eaten\nSky")
    server.post("rename-code", project=fitted, code="Food", remove=1)
    assert "what is eaten" not in server.get("codebook", project=fitted)[1].partition("<main")[2]
    server.post("undo", project=fitted, n=1)
    assert "what is eaten" in server.get("codebook", project=fitted)[1].partition("<main")[2]


def test_a_name_from_the_command_line_reaches_the_other_versions(server, named):
    server.fit(named)
    server.get("take", project=named, version="version-1")
    samples.run("topics", server.folder / named / "version-1/model.ladle", "--rename", "1=Outside")
    for version in "version-1", "version-2":
        assert server.names(named, version=version) == ["First", "Outside", "Third"]
    assert json.loads(server.get("state", project=named)[1])
