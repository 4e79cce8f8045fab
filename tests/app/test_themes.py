"""A fit without a number of topics, its themes, and names from an assistant."""

import json
import re

import invented
import pandas as pd
from playwright.sync_api import expect

import ladle


def start_fit(server, visit, tmp_path):
    pd.DataFrame({"text": invented.in_branches()[0]}).to_csv(tmp_path / "texts.csv", index=False)
    page, project = visit(server), server.bring(tmp_path / "texts.csv")
    page.goto(f"{server.home}/fit?project={project}")
    page.click("#start")
    return page, project


def test_a_selected_name_stays_selected_when_the_themes_are_redrawn(server, visit, tmp_path):
    page, _ = start_fit(server, visit, tmp_path)
    page.locator(".theme summary").first.click()
    field = page.get_by_role("textbox", name="Name of this theme")
    field.select_text()
    was_replaced = field.evaluate(
        """(old) => {
            const detail = JSON.parse(document.getElementById("data").textContent);
            detail.themes.differs = true;
            dispatchEvent(new CustomEvent("refreshed", { detail }));
            return !old.isConnected;
        }"""
    )
    assert was_replaced
    page.keyboard.insert_text("Mine")
    assert field.input_value() == "Mine"


def test_themes_are_changed_at_once_and_an_assistant_names_the_rest(server, visit, tmp_path):
    page, project = start_fit(server, visit, tmp_path)
    expect(page.locator("h1")).to_have_text("18 topics")
    path = server.folder / project / "version-1/model.ladle"
    page.locator("#theme-level").fill("3")
    page.locator(".theme summary").nth(1).click()
    page.get_by_role("textbox", name="Name of this theme").fill("<i>Mine</i>")
    page.keyboard.press("Enter")
    expect(page.locator(".theme-name").nth(1)).to_have_text("1 <i>Mine</i>")
    page.reload()
    expect(page.locator(".theme-name").nth(1)).to_have_text("1 <i>Mine</i>")
    expect(page.locator(".theme")).to_have_count(3)
    before = ladle.load(path).themes(3).topics
    page.locator(".theme summary").nth(1).click()
    page.locator(".theme summary").first.click()
    page.select_option(f"#move-{before[0][0]}", label="<i>Mine</i>")
    page.click(f"#move-{before[0][0]} + button")
    expect(page.locator(".theme").nth(1).locator("li")).to_have_count(len(before[1]) + 1)
    stale = {"project": project, "level": 3, "theme": ",".join(map(str, before[1])), "topic": 0}
    assert "changed meanwhile" in server.post("move-topic", **stale)["problem"]

    page.get_by_role("link", name="Ask an assistant for names").click()
    ids = re.findall("^id: (.*)", page.input_value("#question"), re.MULTILINE)
    assert len(ids) == 20
    page.fill("#reply", "Sorry, I can't.")
    page.click("#use-reply")
    expect(page.locator("#problem")).to_contain_text("names none")
    replies = [
        {"id": id, "name": f"Zebra {id[-4:]}", "description": "<b>Stripes"} for id in ids[:-1]
    ]
    page.fill("#reply", json.dumps(replies))
    page.click("#use-reply")
    expect(page.locator("#topic-description")).to_have_text("<b>Stripes")
    expect(page.locator("#topic-facts")).to_contain_text("check that it fits")
    expect(page.locator("#job")).to_contain_text("Theme 2: it has no reply")
    assert ladle.load(path).themes().name[1] == "<i>Mine</i>"
    assert [each.name for each in (server.folder / project).glob("version-*")] == ["version-1"]
