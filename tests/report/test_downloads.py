"""What the page offers can be read without the page."""

import json
import shlex
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
import samples

import ladle


@pytest.fixture(scope="module")
def lda():
    rows = pd.RangeIndex(90)
    party = np.where(rows < 5, "lone", np.where(rows // 5 % 2, "left", "right"))
    metadata = {
        "the author": "a" + (rows // 5).astype(str),
        "party": party,
        "year": 2000 + rows % 7,
    }
    corpus = ladle.Corpus.from_texts(samples.texts(), metadata=metadata)
    return ladle.LDA(3, max_iter=30, random_state=0).fit(corpus).rename({0: "Zero"})


def saved(page, button):
    """The file's name, its words, and its table if it is one."""
    with page.expect_download() as download:
        button.click()
    name, path = download.value.suggested_filename, download.value.path()
    if name.endswith(".svg"):
        texts = ElementTree.parse(path).findall(".//{*}text")
        return name, " ".join(text.text or "" for text in texts), None
    return name, path.read_text("utf-8"), pd.read_csv(path)


def test_every_download_names_its_model_and_has_a_name_of_its_own(show, lda):
    other = ladle.LDA(3, max_iter=30, random_state=1).fit(lda.corpus_).rename({0: "Zero"})
    names = []
    for model in lda, other:
        page = show(model)
        for button in page.locator("figure button, button[id^=save]").all():
            page.wait_for_timeout(120)  # Chromium drops downloads after ten in a second
            name, words, _ = saved(page, button)
            assert f"3 topics, 90 documents, seed {model.random_state}." in words, name
            assert "Zero" in words or name.startswith("trace"), name
            names.append(name)
    assert len(set(names)) == len(names) == 28
    assert page.locator("#names-file").text_content() in names


def test_a_comparison_says_what_was_held_equal_and_clustered(show, lda):
    names = []
    for controls, phrase in ([], "controls for nothing"), (["year"], "controls for year"):
        page = show(lda, by="party", controls=controls, cluster="the author")
        for button in page.locator("#difference-chart button").all():
            name, words, _ = saved(page, button)
            assert phrase in words and "18 values of the author as independent" in words
            assert "ladle effects model.ladle --by party" in words
            names.append(name)
    assert len(set(names)) == 4


def test_what_cannot_be_tested_says_so_and_has_no_interval(show, lda):
    page = show(lda, by="party", cluster="the author")
    page.select_option("#comparison", index=1)
    for button in page.locator("#difference-chart button").all():
        _, words, table = saved(page, button)
        assert "This comparison can't be tested." in words and "filled dot" not in words
    assert table[["low", "high", "q_value"]].isna().all(axis=None)
    page.select_option("#grouping", label="party")
    table = saved(page, page.locator("#save-prevalence"))[2]
    assert list(table.low.isna()) == list(table.high.isna()) == list(table.party == "lone")


def test_the_printed_commands_give_the_pages_numbers(show, lda, here):
    page = show(lda)
    lda.save("model.ladle")
    for menu, place, button, columns in (
        ("#comparison", "#difference-command", "#difference-chart button >> nth=1", "estimate"),
        ("#grouping", "#prevalence-command", "#save-prevalence", "share"),
    ):
        for index in range(page.locator(f"{menu} option").count())[-3:]:
            page.select_option(menu, index=index)
            command = shlex.split(page.locator(f"{place} code").text_content())
            printed = pd.DataFrame(json.loads(here([*command[1:], "--json"]).out))
            shown = saved(page, page.locator(button))[2]
            printed = printed[printed.term == shown.term[0]] if "term" in shown else printed
            numbers = [columns, "low", "high"]
            np.testing.assert_allclose(printed[numbers].astype(float), shown[numbers], 1e-5, 1e-8)
    assert show(lda, by=["a", "b"] * 45).locator("#difference-command").is_hidden()
