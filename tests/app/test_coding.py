"""Coding a sample in the app."""

import io

import pandas as pd
import pytest
from playwright.sync_api import expect
from surveys import SHARES, lists_at, survey

import ladle


@pytest.fixture
def project(start_server, tmp_path):
    survey()[1].assign(text=survey()[0]).to_csv(tmp_path / "survey.csv", index=False)
    server = start_server(tmp_path / "projects")
    server.fit(name := server.bring(tmp_path / "survey.csv"), k=5)
    return server, name


def shown_row(page):
    return int(page.locator("#marks").get_attribute("data-row"))


def code_by_keys(page, first, last):
    for number in range(first, last + 1):
        expect(page.locator("#place")).to_have_text(f"Text {number} of the sample")
        (own,) = lists_at([shown_row(page)])
        page.keyboard.type(
            "".join(str(list(SHARES).index(name) + 1) for name in own) + "\n" if own else "0"
        )
    expect(page.locator("#margin")).to_contain_text(f"Coded: {last}, of which {last} at random.")


def test_coding_by_keyboard_survives_a_killed_app_and_a_new_fit(project, visit, start_server):
    server, name = project
    page = visit(server)
    page.goto(f"{server.home}/counts?project={name}")
    page.click("#to-code")
    page.wait_for_url("**/code?*")
    page.keyboard.press("+")
    page.keyboard.type("Waiting: queues\n")
    page.click("#draw")
    server.post("add-codes", project=name, lines="\n".join(list(SHARES)[1:]))
    expect(page.locator("#marks")).to_be_visible()
    page.reload()
    page.keyboard.press("Enter")
    expect(page.locator("#problem")).to_contain_text("Tick at least one code")
    code_by_keys(page, 1, 30)
    expect(page.locator("#margin")).to_contain_text("more rows")
    assert not page.locator("#marks :checked").count()  # no guess is shown

    server.process.kill()
    server = start_server(server.folder)
    server.fit(name, k=4)
    page = visit(server)
    page.goto(f"{server.home}/code?project={name}")
    code_by_keys(page, 31, 32)
    page.keyboard.press("ArrowLeft")
    expect(page.locator("#place")).to_have_text("Text 32 of the sample")
    row = shown_row(page)
    assert [box.input_value() for box in page.locator("#marks :checked").all()] == lists_at([row])[
        0
    ]

    page.keyboard.type("0" + "4\n" + "3\n")  # faster than the app saves
    expect(page.locator("#place")).to_have_text("Text 35 of the sample")
    page.keyboard.type("2+Noise\n")
    expect(page.locator("#review")).to_contain_text("34 texts were coded before")
    assert page.locator("#marks :checked").input_value() == "Staff, manner"
    page.keyboard.type("5\n")
    page.click("#review a")
    expect(page.locator("#place")).to_have_text("Text 1 of the sample")

    page.click("text=Take away")
    expect(page.locator("#offers")).to_be_visible()
    lda = ladle.load(server.folder / name / "version-2" / "model.ladle")
    codes = lda.codes_
    assert len(codes) == 35 and codes["at_random"].all() and not codes.loc[row, list(SHARES)].any()
    assert codes["Noise"].value_counts().to_dict() == {"?": 34, 1: 1}
    assert (codes[list(SHARES)] == survey()[2].loc[codes.index]).all(axis=1).sum() >= 31
    page.click("nav >> text=Count")
    share = lda.count().set_index("code").at["Waiting", "share"]
    expect(page.locator(".counts tr", has_text="Waiting")).to_contain_text(f"{share:.1%}")
    page.select_option("#by", "region")
    expect(page.locator("#counts")).to_contain_text("north (base")


def test_a_workbook_goes_out_and_comes_back_and_a_stale_tab_harms_nothing(project, visit):
    server, name = project
    page = visit(server, "zh-CN")
    page.goto(f"{server.home}/codebook?project={name}")
    page.fill("#lines", "\n".join(SHARES))
    page.click("#add-lines")
    expect(page.locator("#codebook tr")).to_have_count(5)
    with page.expect_download() as download:
        page.click("#sample")
    table = pd.read_excel(download.value.path(), engine="calamine")
    assert table.columns.tolist() == ["id", "text", *SHARES, "以上都不是"]
    table.assign(**survey()[2].loc[table["id"]].set_axis(table.index)).to_excel(
        filled := io.BytesIO(), index=False
    )
    assert server.upload([("a.xlsx", filled.getvalue())], "bring-codes", project=name) == {
        "next": None
    }
    assert (
        "Some texts have"
        in server.post("rename-code", project=name, code="Food", remove=1)["problem"]
    )
    assert (
        "already"
        in server.post("rename-code", project=name, code="Food", name="waiting")["problem"]
    )
    server.post("rename-code", project=name, code="Food", name="Meals")
    stale = server.post("code-text", project=name, row=0, text="", offered=["Food"], code=["Food"])
    assert "changed elsewhere" in stale["problem"]
    page.goto(f"{server.home}/topics?project={name}")
    expect(page.locator("#counts")).to_contain_text("人工编码的 200 条")
    expect(page.locator("#counts")).to_contain_text("Meals")
    server.upload([("new.txt", "\n".join(survey()[0][:50]).encode())], "apply", project=name)
    assert server.wait(name)["state"] == "done"
    page.goto(f"{server.home}/new-texts?project={name}")
    expect(page.locator(".counts")).to_contain_text("Meals")
