"""From a file to a finished report in a real browser, in both languages."""

import re
import shlex
import shutil

import docx
import pandas as pd
import pytest
import samples
from playwright.sync_api import expect

import ladle
from ladle.locales import say

STRUCK = {"en": "oven", "zh": "股票"}


def write_texts(path, language):
    texts = samples.texts(240) if language == "en" else samples.chinese_texts(240)
    n_themes = 3 if language == "en" else 2
    rows = [(f"g{row % n_themes}", 2001 + row // 120, text) for row, text in enumerate(texts)]
    pd.DataFrame(rows, columns=["group", "year", "body"]).to_excel(path, index=False)
    return path


def check_page(page, language):
    """It fits the window, every control has a name, and a Chinese page has no English sentence."""
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    unnamed = """() => [...document.querySelectorAll('input:not([type=hidden], [hidden]), select, textarea, button')]
      .filter((one) => !one.labels?.length && !one.ariaLabel && !(one.tagName === 'BUTTON' && one.textContent.trim()))
      .map((one) => one.outerHTML)"""  # noqa: E501
    assert page.evaluate(unnamed) == []
    assert page.get_attribute("html", "lang") == language
    if language == "zh":
        without_code = """() => {
          const copy = document.body.cloneNode(true);
          copy.querySelectorAll('script, code, noscript').forEach((node) => node.remove());
          return copy.textContent;
        }"""
        assert not re.search(r"[A-Z][a-z]+ [a-z]+ |\b(the|of|is|and) ", page.evaluate(without_code))


@pytest.mark.parametrize("language", ["en", "zh"])
def test_from_a_file_to_a_finished_report(language, server, visit, tmp_path):
    page, word = visit(server, {"en": "en-US", "zh": "zh-CN"}[language]), STRUCK[language]

    def press(template, role="button", **values):
        name = say(template, **values).text(language)
        page.get_by_role(role, name=name, exact=True).first.click()

    def unfold(template):
        page.locator("summary", has_text=say(template).text(language)).first.click()

    def arrive(screen):
        page.wait_for_url(f"**/{screen}")
        check_page(page, language)

    assert "token" not in page.url
    check_page(page, language)
    page.set_input_files("#files", write_texts(tmp_path / f"notes-{language}.xlsx", language))
    arrive("texts?*")
    expect(page.locator(".facts")).to_contain_text("240")
    press("Choose the words first", "link")

    arrive("words?*")
    page.click(f"#frequent .chip[value={word}]")
    expect(page.locator("#struck")).to_contain_text(word)
    expect(page.locator(".before")).to_contain_text(word)
    expect(page.locator(".after")).not_to_contain_text(word)
    unfold("Words that mean the same")
    synonym, stand_in = ("comet", "planet") if language == "en" else ("基金", "证券")
    page.fill("[name=synonyms]", synonym)
    page.fill("[name=stand_in]", stand_in)
    page.keyboard.press("Enter")
    expect(page.locator(f"#frequent .chip[value={synonym}]")).to_have_count(0)
    if language == "zh":
        unfold("Parts of speech")
        page.check("[name=pos][value=verb]")
        expect(page.locator("#frequent .chip[value=银行]")).to_have_count(0)
        page.check("[name=pos][value=noun]")
        expect(page.locator("#frequent .chip[value=银行]")).to_have_count(1)
    press("Steer the fit first", "link")

    arrive("fit?*")
    unfold("I need a certain number of topics")
    page.fill("[name=candidates]", "2，4")
    page.keyboard.press("Enter")
    press("Use {n}", n=4)
    check_page(page, language)
    unfold("I know some of the topics")
    page.fill("#keywords", "Sport: referee, derby" if language == "en" else "体育：足球，比赛")
    press("Find the topics")

    arrive("topics?*version-1*")
    expect(page.locator("#topic-table tr")).to_have_count(4)
    expect(page.locator("#topic-name")).to_have_value("Sport" if language == "en" else "体育")
    expect(page.locator("#top-documents article")).to_have_count(5)
    press("More documents")
    expect(page.locator("#top-documents article")).to_have_count(25)
    page.fill("#topic-name", "球, 'ball'")
    page.keyboard.press("Enter")
    expect(page.locator("#topic-table tr").first).to_contain_text("球, 'ball'")
    dropped = page.locator("#droppable .chip").last.get_attribute("value")
    page.locator("#droppable .chip").last.click()
    page.click("#topic-table a[href='#topic-1']")
    expect(page.locator("#topic-number")).to_have_text("1")
    page.select_option("#merge", "3")
    press("Merge")
    expect(page.locator("#changes .chip")).to_have_count(2)
    press("Take away", "link")
    arrive("take?*")
    expect(page.locator("[name=what]")).to_have_count(0)  # the files would lack the changes
    press("Apply as a new version")

    arrive("topics?*version-2*")
    expect(page.locator("#topic-table tr")).to_have_count(3)
    expect(page.locator("#story")).to_contain_text(dropped)
    press("Compare versions", "link")
    arrive("compare?*")
    expect(page.locator("#pairs tr")).to_have_count(5)
    page.select_option("#version", "version-1")
    arrive("compare?*version-1*")
    page.select_option("#version", "version-2")
    arrive("compare?*version-2*")

    project = server.folder / f"notes-{language}"
    lda = ladle.load(project / "version-2/model.ladle")
    press("Questions", "link")
    arrive("groups?*")
    press("Check with other seeds")
    expect(page.locator("#refit")).to_have_count(0)
    arrive("groups?*")
    shown = pd.read_csv(samples.downloaded(page, page.locator("#difference-chart button").last))
    wanted = lda.effects("group", controls=["year"], n_seeds=3)
    wanted = wanted[wanted["term"] == shown["term"][0]]
    for column in "estimate", "q_value", "holds":
        assert shown[column].tolist() == pytest.approx(wanted[column].tolist(), 1e-5)
    press("How do topics change over time?", "link")
    arrive("time?*")
    expect(page.locator("#prevalence-chart circle")).to_have_count(2)
    unfold("Find topics that are born, end, split or merge")
    press("Follow the topics")
    with page.context.expect_page() as tab:
        page.click("#evolution")
    expect(tab.value.locator("#sankey")).to_be_visible()
    press("What is in new texts?", "link")
    arrive("new-texts?*")
    page.set_input_files("#files", tmp_path / f"notes-{language}.xlsx")
    mixes = samples.downloaded(page, page.locator(".applied .primary"))
    check_page(page, language)
    lda.export_mixes(ladle.Corpus.read(tmp_path / f"notes-{language}.xlsx"), tmp_path / "own.xlsx")
    pd.testing.assert_frame_equal(pd.read_excel(mixes), pd.read_excel(tmp_path / "own.xlsx"))

    press("Take away", "link")
    arrive("take?*")
    with page.context.expect_page() as tab:
        page.click("#report")
    expect(tab.value.locator("#topic-table")).to_contain_text("球, 'ball'")
    book = pd.read_excel(samples.downloaded(page, page.locator("[value='topics.xlsx']")), None)
    assert any("球, 'ball'" in sheet.to_csv() for sheet in book.values())
    paper = docx.Document(samples.downloaded(page, page.locator("[value='topics.docx']")))
    assert paper.tables[0].cell(1, 1).text == "球, 'ball'"
    unfold("Figures")
    for figure in page.locator("[name=what][value*='.png']").all():
        assert samples.downloaded(page, figure).read_bytes().startswith(b"\x89PNG")
    unfold("The model and its tables")
    model = samples.downloaded(page, page.get_by_role("link", name="model.ladle"))
    samples.assert_same_fit(ladle.load(model), lda)

    copy = shutil.copytree(project, tmp_path / "copy")
    for line in page.locator("#commands").text_content().splitlines():
        samples.run(*shlex.split(line)[1:], cwd=copy)
    again = ladle.load(copy / "again-2/model.ladle")
    samples.assert_same_fit(again, lda)
    assert again.topics().equals(lda.topics())


def test_the_demo_has_the_words_of_the_command_lines_demo(server, visit):
    from ladle.runs.demo import speeches

    page, summary = visit(server), speeches().summary()
    page.get_by_text("Try the demo").click()
    page.get_by_role("button", name="Stop").click()
    expect(page.locator("#job-stage")).to_have_count(0)
    page.goto(f"{server.home}/words?project=state-of-the-union")
    expect(page.locator("#effect")).to_contain_text(
        f"{summary['tokens']:,} words in all, and {summary['vocabulary']:,} different"
    )


def test_the_keyboard_alone_is_enough(server, visit, table):
    page = visit(server)

    def tab_to(selector):
        for _ in range(50):
            page.keyboard.press("Tab")
            if page.evaluate("(wanted) => document.activeElement.matches(wanted)", selector):
                return
        pytest.fail(f"Tab doesn't reach {selector}")

    page.on("filechooser", lambda chooser: chooser.set_files(table))  # takes a moment to apply
    tab_to("#choose-files")
    page.keyboard.press("Enter")
    page.wait_for_url("**/texts?*")
    tab_to(".heading a")
    page.keyboard.press("Enter")
    page.wait_for_url("**/words?*")
    second = page.locator("#frequent .chip").nth(1).get_attribute("value")
    tab_to("#frequent .chip")
    page.keyboard.press("ArrowRight")
    page.keyboard.press("Enter")
    expect(page.locator("#struck")).to_contain_text(second)
    expect(page.locator("#frequent .chip").nth(1)).to_be_focused()
    tab_to("nav a[href^='/fit']")
    page.keyboard.press("Enter")
    page.wait_for_url("**/fit?*")
    tab_to("#choosing summary")
    page.keyboard.press("Enter")
    tab_to("#k")
    page.keyboard.type("3\n")
    page.wait_for_url("**/topics?*")
    tab_to("#topic-table a")
    page.keyboard.press("ArrowDown")
    expect(page.locator("#topic-number")).to_have_text("1")
    tab_to("#topic-table input")
    page.keyboard.type("Second\n")
    expect(page.locator("#topic-name")).to_have_value("Second")
    tab_to("[name=split]")
    page.keyboard.press("Enter")
    expect(page.locator("#apply")).to_be_visible()
    tab_to("#apply")
    page.keyboard.press("Enter")
    page.wait_for_url("**version-2*")
    expect(page.locator("#topic-table tr").nth(1)).to_contain_text("Second")
