"""Unclear files, bad input, and texts that look like markup, in a real browser."""

import pandas as pd
import pytest
import samples
from playwright.sync_api import expect

import ladle


@pytest.mark.parametrize(
    ("locale", "sheet", "column"),
    [("en-US", "Which sheet", "Which column"), ("zh-TW", "哪個工作表", "哪一列")],
)
def test_an_unclear_sheet_and_column_are_questions(locale, sheet, column, server, visit, tmp_path):
    both = pd.DataFrame({"praise": samples.texts(30), "blame": samples.texts(30, 1)})
    with pd.ExcelWriter(path := tmp_path / "survey.xlsx") as book:
        both.to_excel(book, sheet_name="2023", index=False)
        both[:20].to_excel(book, sheet_name="2024", index=False)
    page = visit(server, locale)
    page.set_input_files("#files", path)
    expect(page.locator("legend h2")).to_contain_text(sheet)
    page.click(".options ~ .primary")
    expect(page.locator("#problem")).to_be_visible()
    page.check(".options [value='2024']")
    page.click(".options ~ .primary")
    expect(page.locator("legend h2")).to_contain_text(column)
    expect(page.locator(".options")).to_contain_text(both["blame"][0][:40])
    page.check(".options [value=blame]")
    page.click(".options ~ .primary")
    expect(page.locator(".facts dd").first).to_have_text("20")
    expect(page.locator(".sample")).to_contain_text(both["blame"][0][:40])


def test_an_unclear_encoding_is_a_question_with_a_way_on(server, visit, tmp_path):
    lines = "\n".join(["text", *samples.chinese_texts()])
    (path := tmp_path / "news.csv").write_bytes(lines.encode("gb18030"))
    page = visit(server)
    page.set_input_files("#files", path)
    page.click("#reading summary")
    page.select_option("[name=encoding]", "utf-8")
    expect(page.locator(".options")).to_contain_text("gb18030")
    page.select_option("select[name=encoding]", "")
    expect(page.locator(".facts")).to_contain_text("gb")

    page.goto(server.home)
    page.uncheck("[name=begin]")
    damaged = lines.encode() + b"\x81 one stray byte"
    (path := tmp_path / "damaged.csv").write_bytes(damaged)
    page.set_input_files("#files", path)
    expect(page.locator("legend h2")).to_have_text("Which of these looks right?")
    expect(page.locator(".options label").first).to_contain_text(lines[5:20])
    page.check(".options [value='utf-8:replace']")
    page.click(".options ~ .primary")
    expect(page.locator(".sample")).to_contain_text(lines[5:20])


@pytest.mark.parametrize(("locale", "cause"), [("en-US", "is not text"), ("zh-CN", "既不是文本")])
def test_a_file_that_is_no_text_is_named_and_is_no_project(
    locale, cause, server, visit, table, tmp_path
):
    (path := tmp_path / "photo.bin").write_bytes(bytes(range(256)) * 40)
    page = visit(server, locale)
    page.set_input_files("#files", path)
    expect(page.locator("main .problem").last).to_contain_text(f"photo.bin {cause}")
    assert str(server.folder) not in page.inner_text("main")
    assert "photo" not in server.get("")[1].partition("<main")[2].partition("</main")[0]
    page.set_input_files("#files", table)
    expect(page.locator(".facts dd").first).to_have_text("90")
    assert not (server.folder / "photo").exists()


@pytest.mark.parametrize(
    ("locale", "field", "typed", "said"),
    [
        ("en-US", "k", "many", "whole number from 1"),
        ("zh-CN", "k", "0", "整数"),
        ("en-US", "keywords", "Pets: zebra", "No keyword of 'Pets' occurs"),
        ("zh-CN", "keywords", "Pets: zebra", "'Pets' 的关键词都没有在文档中出现"),
        ("zh-CN", "labels", "date", "有 10 个编码，多于设定的 3 个主题"),
    ],
)
def test_a_fault_is_shown_beside_its_field(locale, field, typed, said, server, visit, table):
    page, project = visit(server, locale), server.bring(table)
    page.goto(f"{server.home}/fit?project={project}")
    page.evaluate("document.querySelectorAll('details').forEach((one) => { one.open = true; })")
    page.fill("#k", "3")
    control = page.locator(f"[name={field}]")
    control.select_option(typed) if field == "labels" else control.fill(typed)
    page.click("#start")
    expect(page.locator("#problem")).to_contain_text(said)
    expect(control).to_be_focused()
    assert 0 < page.locator("#problem").bounding_box()["y"] - control.bounding_box()["y"] < 150
    page.reload()
    expect(control).to_have_value(typed)
    assert not list((server.folder / project).glob("version-*"))


def test_a_refused_word_list_is_not_saved_and_stays_typed(server, visit, table):
    page, project = visit(server), server.bring(table)
    server.post("clean", project=project, list="synonyms", synonyms="oven", stand_in="flour")
    page.goto(f"{server.home}/words?project={project}")
    page.fill("[name=synonyms]", "flour")
    page.fill("[name=stand_in]", "oven")
    page.keyboard.press("Enter")
    expect(page.locator("#problem")).to_contain_text("back to it")
    expect(page.locator("[name=synonyms]")).to_have_value("flour")
    page.reload()
    expect(page.locator("[name=synonyms]")).to_have_value("flour")
    expect(page.locator("#synonyms .chip")).to_have_count(1)


def test_a_fault_in_the_work_is_shown_and_the_project_goes_on(server, visit, table):
    page, project = visit(server, "zh-CN"), server.bring(table)
    server.fit(project)
    page.goto(f"{server.home}/time?project={project}")
    page.click("#evolving summary")
    page.fill("[name=periods]", "2000-2005,2004-2009")
    page.click("#evolve")
    expect(page.locator("#problem")).to_contain_text("有重叠")
    page.fill("[name=periods]", "2000,2001")
    page.click("#evolve")
    expect(page.locator("#job .failed")).to_contain_text("时期 2000 的文档太少")
    expect(page.locator("[name=periods]")).to_have_value("2000,2001")
    page.click("#job .failed button")
    expect(page.locator("#job .failed")).to_have_count(0)


def test_new_texts_with_an_unclear_column_are_a_question(server, visit, table, tmp_path):
    page, project = visit(server), server.bring(table)
    server.fit(project)
    both = pd.DataFrame({"praise": samples.texts(30), "blame": samples.texts(30, 1)})
    both.to_csv(tmp_path / "new.csv", index=False)
    page.goto(f"{server.home}/new-texts?project={project}")
    page.set_input_files("#files", tmp_path / "new.csv")
    page.check(".options [value=blame]")
    page.get_by_role("button", name="Continue").click()
    expect(page.locator(".applied")).to_contain_text(both["blame"][0][:40])


def test_a_folder_and_dropped_files_are_documents(server, visit, tmp_path):
    for row, text in enumerate(samples.texts(12)):
        (path := tmp_path / "信件" / "ab"[row % 2] / f"{row}.txt").parent.mkdir(
            parents=True, exist_ok=True
        )
        path.write_text(text)
    page = visit(server)
    page.set_input_files("#folder", tmp_path / "信件")
    expect(page.locator(".facts dd").first).to_have_text("12")
    expect(page.locator(".sample")).to_contain_text("a/0.txt")
    page.goto(server.home)
    page.uncheck("[name=begin]")
    drop = """(texts) => {
      const dataTransfer = new DataTransfer();
      texts.forEach((text, n) => dataTransfer.items.add(new File([text], `${n}.txt`)));
      document.body.dispatchEvent(new DragEvent('drop', { dataTransfer, bubbles: true }));
    }"""
    page.evaluate(drop, samples.texts(7))
    expect(page.locator(".facts dd").first).to_have_text("7")


def test_users_text_stays_text(server, visit, tmp_path):
    markup = "</script><img src=x id=made>\"'{{7*7}}"
    texts = [f"{markup} {text}" for text in samples.texts()]
    table = pd.DataFrame({"id": [f"{markup}{n}" for n in range(90)], "text": texts})
    table[markup] = [f"{markup}{n % 3}" for n in range(90)]
    project = server.upload([("<img src=x id=made>.csv", table.to_csv(index=False).encode())])
    project = project["next"].partition("project=")[2]
    server.post("clean", project=project, list="terms", terms="<img src=x id=made>")
    server.fit(project)
    server.keep(project, "name", markup, topics=0)
    server.keep(project, "title", markup, what="version")
    page = visit(server)
    for screen in "texts", "words", "fit", "topics", "groups", "take", "project", "report":
        page.goto(f"{server.home}/{screen}?project={project}")
        assert page.locator("#made").count() == 0
        assert markup in page.locator("body > :not(script)").evaluate_all(
            "(all) => all.map((one) => one.textContent).join()"
        )
    lda = ladle.load(server.folder / project / "version-1/model.ladle")
    assert lda.topics()["name"][0] == markup
