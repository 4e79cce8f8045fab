import browsers
import numpy as np
import pandas as pd
import pytest
import samples
from playwright.sync_api import expect
from samples import downloaded
from scipy.spatial.distance import pdist, squareform

import ladle
from ladle.report.contents import _map
from ladle.storage.names import read_names

HOSTILE = "</script><script>ran=1</script><img src=x onerror='ran=1'>\"{{ 7*7 }}<!--rows-->"


def assert_starts_with(table, expected):
    leading = table.iloc[:, : expected.shape[1]]
    pd.testing.assert_frame_equal(leading, expected, rtol=1e-5, atol=1e-8, check_dtype=False)


def test_numbers_equal_the_models(show, fitted):
    page = show(fitted)
    assert page.locator("td.share").all_inner_texts() == [
        f"{share:.1%}" for share in fitted.topics().share
    ]
    table = pd.read_csv(downloaded(page, page.locator("#save-topics")))
    assert list(table.coherence) == pytest.approx(list(fitted.diagnostics().npmi))
    page.select_option("#grouping", label="theme")
    table = pd.read_csv(downloaded(page, page.locator("#save-prevalence")))
    assert_starts_with(table, fitted.prevalence("theme"))
    assert downloaded(page, page.locator("#words button").first).read_text().startswith("<svg")


def test_links_search_sorting_and_a_phone(show, fitted):
    page, words = show(fitted), fitted.topics().words[2]
    page.locator("#topic-table a").nth(2).press("Enter")
    expect(page.locator("#topic-title")).to_contain_text(f"2 · {words[0]}")
    assert {word.lower() for word in page.locator("#top-documents mark").all_inner_texts()} == set(
        words
    )
    page.click("[data-sort=name]")
    assert [field.input_value() for field in page.locator("#topic-table input").all()] == sorted(
        fitted.topics().name
    )
    page.fill("#topic-search", words[0])
    expect(page.locator("#topic-table tbody tr:visible")).to_have_count(1)
    page.fill("#document-search", "007")
    expect(page.locator("#document-list article")).to_contain_text(samples.texts()[7])
    page.set_viewport_size({"width": 375, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 375


def test_the_slider_reorders_words_as_the_library_does(show):
    lda = ladle.LDA(4, max_iter=100, random_state=0).fit(ladle.simulate(200, 60, 4, eta=0.3).corpus)
    page, orders = show(lda), []
    for relevance in 1, 0.2:
        page.fill("#relevance", str(relevance))
        orders.append(page.locator("#words text.name").all_text_contents())
        assert orders[-1] == lda.topics(15, relevance).words[0]
    assert orders[0] != orders[1]


def test_names_survive_a_reload_and_download(show, fitted):
    page = show(fitted)
    page.locator("#topic-table input").nth(1).fill('=电池, "dead"')
    page.reload()
    expect(page.locator("#topic-table input").nth(1)).to_have_value('=电池, "dead"')
    names = read_names(downloaded(page, page.locator("#save-names")))
    assert names[1] == ('=电池, "dead"', fitted.topics().words[1])


def test_unasked_differences_are_clustered_and_hold_time_equal(show):
    rows = pd.RangeIndex(90)
    metadata = {"author": "a" + (rows // 5).astype(str), "year": 2000 + rows % 7}
    metadata["party"] = ["left" if row // 5 % 2 else "right" for row in rows]
    lda = ladle.LDA(3, max_iter=30).fit(ladle.Corpus.from_texts(samples.texts(), metadata=metadata))
    page = show(lda)
    page.select_option("#comparison", label="party: right minus left")
    expect(page.locator("#difference-note")).to_contain_text("18 values of author as independent")
    table = pd.read_csv(downloaded(page, page.locator("#difference-chart button").last))
    expected = lda.effects("party", controls=["year"], cluster="author")
    assert_starts_with(table, expected)
    expect(page.locator("#difference-chart .clear")).to_have_count(sum(expected.q_value < 0.05))
    page.select_option("#grouping", label="party")
    table = pd.read_csv(downloaded(page, page.locator("#save-prevalence")))
    expected = lda.prevalence("party", cluster="author")
    assert_starts_with(table, expected)


def test_keywords_are_marked(show):
    lda = ladle.LDA(3, keywords={"Sport": ["derby"]}, max_iter=30).fit(samples.texts())
    page = show(lda)
    assert page.locator("#topic-table .keyword").all_inner_texts() == ["derby"]
    assert page.locator("#words text.name").all_text_contents()[0] == "★ derby"


def test_text_is_shown_and_never_run(show):
    corpus = ladle.Corpus.from_tokens(
        [[HOSTILE, "(["]] * 6, ids=[HOSTILE] * 6, metadata={HOSTILE: [HOSTILE, "b"] * 3}
    )
    page = show(ladle.LDA(2, max_iter=1).fit(corpus).rename({0: HOSTILE}))
    assert page.evaluate("window.ran") is None
    for place in "#topic-title", "#top-documents", "#grouping", "#topic-table":
        expect(page.locator(place)).to_contain_text(HOSTILE)


def test_sections_without_data_are_left_out(show, fitted):
    assert (
        show(fitted, documents=False).locator("#documents, #prevalence, #top-documents").count()
        == 0
    )
    assert show(ladle.LDA(1, max_iter=1).fit([[1, 2]])).locator("#map, #prevalence").count() == 0


def test_the_address_keeps_the_topic(show, fitted):
    page, title = show(fitted), "#topic-title"
    page.locator("#topic-table a").nth(1).click()
    page.select_option("#topic-choice", "2")
    expect(page.locator(title)).to_contain_text("2 · ")
    page.go_back()
    expect(page.locator(title)).to_contain_text("1 · ")
    expect(page.locator("#topic-choice")).to_have_value("1")
    page.click("nav >> text=Map")
    page.wait_for_url("**topic-1")
    other = page.context.new_page()
    other.goto(page.url)
    expect(other.locator(title)).to_contain_text("1 · ")
    expect(other.locator("#map h2")).to_be_in_viewport()
    page.go_back()
    page.go_back()
    expect(page.locator(title)).to_contain_text("0 · ")


def names_on(page):
    return [field.input_value() for field in page.locator("#topic-table input").all()]


def test_two_tabs_keep_each_others_names(show, fitted):
    first, second = show(fitted), show(fitted)
    first.locator("#topic-table input").nth(0).fill("Ours")
    second.locator("#topic-table input").nth(1).fill("Theirs")
    expect(first.locator("#topic-table input").nth(1)).to_have_value("Theirs")
    assert names_on(show(fitted))[:2] == names_on(second)[:2] == ["Ours", "Theirs"]


def test_a_newer_name_in_the_model_wins(show, fitted):
    defaults, page = list(fitted.topics().name), show(fitted)
    for topic, name in enumerate(["Old", "Stored", "Pending"]):
        page.locator("#topic-table input").nth(topic).fill(name)
    assert names_on(show(fitted.rename({0: "New", 1: "Stored"}))) == ["New", "Stored", "Pending"]
    assert names_on(show(fitted.rename({1: ""})))[1] == defaults[1]


@pytest.mark.parametrize("link", ["#map-chart a >> nth=2", "#nearest a >> nth=0"])
def test_the_first_click_after_a_rename_counts(show, fitted, link):
    page = show(fitted)
    target = page.locator(link).get_attribute("href")
    page.fill("#topic-name", "Renamed")
    page.locator(link).locator("circle" if "map" in link else ":scope").click(delay=80)
    assert page.url.endswith(target)
    expect(page.locator("#map-chart")).to_contain_text("Renamed")


def test_topic_search_sees_far_down_and_says_when_nothing_matches(show):
    corpus = ladle.simulate(300, 400, 3, length=100, alpha=0.05, eta=0.1, seed=0).corpus
    words = [f"word{n}x" for n in range(400)]
    lda = ladle.LDA(3, max_iter=60, random_state=0)
    page = show(lda.fit(ladle.Corpus.from_matrix(corpus.to_matrix(), vocabulary=words)))
    is_own = lda.topic_word_[1] > 0.9 * lda.topic_word_.sum(axis=0)
    ranked = lda.topics(400).words[1]
    word = next(word for word in ranked[60:] if is_own[words.index(word)])
    page.fill("#topic-search", word)
    expect(page.locator("#topic-table tbody tr:visible a")).to_have_text(["1"])
    expect(page.locator(".hit:visible")).to_contain_text(f"no. {ranked.index(word) + 1}.")
    page.fill("#topic-search", "zebra")
    expect(page.locator("#topic-count")).to_contain_text("No topic matches")


def test_a_chinese_corpus_gets_a_chinese_page(show, fitted):
    texts, metadata = samples.chinese_texts(), {"版面": ["财经", "体育"] * 30}
    page = show(ladle.LDA(2, max_iter=40).fit(ladle.Corpus.from_texts(texts, metadata=metadata)))
    for place in "h1", "#methods", "#words", "#difference-note", "#prevalence-note", "#flags":
        assert "主题" in page.locator(place).text_content()
    shown = page.locator("main").inner_text().replace(page.locator("#references").inner_text(), "")
    assert not {"the", "of", "and", "topic"} & set(shown.split())
    page.click("#language")
    page.reload()
    expect(page.locator("#methods")).to_contain_text("Chinese texts were")
    assert "主题" not in page.locator("main").inner_text()
    assert not show(fitted).locator("#language").count()


@pytest.mark.slow
def test_firefox_runs_the_page(fitted, tmp_path):

    fitted.report(tmp_path / "report.html")
    with browsers.started_firefox() as fox:
        fox.get((tmp_path / "report.html").as_uri() + "#documents/topic-2")

        def texts(selector):
            found = fox.find_elements("css selector", selector)
            return [element.get_property("textContent") for element in found]

        assert texts("td.share") == [f"{share:.1%}" for share in fitted.topics().share]
        assert set(texts("#cloud .word")) == set(fitted.topics().words[2])
        fox.find_element("id", "document-search").send_keys("orbit")
        n_holding = sum("orbit" in text for text in samples.texts())
        assert texts("#document-count") == [f"Showing 20 of {n_holding}"]
        fox.find_element("id", "topic-name").send_keys(" too")
        fox.refresh()
        assert texts("#topic-title") == [f"2 · {fitted.topics().name[2]} too"]


def test_applying_names_loses_none_in_either_tab(show, fitted):
    first, typed = show(fitted), ["One", "Two", "Three"]
    for topic, name in enumerate(typed):
        first.locator("#topic-table input").nth(topic).fill(name)
    second = show(fitted.rename(downloaded(first, first.locator("#save-names"))))
    second.locator("#topic-table input").nth(1).fill("Second")
    expect(first.locator("#topic-table input").nth(1)).to_have_value("Second")
    assert names_on(first) == ["One", "Second", "Three"]
    fitted.rename(downloaded(first, first.locator("#save-names")))
    assert list(fitted.topics().name) == ["One", "Second", "Three"]


def test_a_name_edited_after_applying_survives_a_reload(show, fitted, tmp_path):
    page = show(fitted)
    page.fill("#topic-name", "Applied")
    fitted.rename(downloaded(page, page.locator("#save-names"))).report(tmp_path / "report.html")
    page.fill("#topic-name", "Edited")
    page.reload()
    assert names_on(page)[0] == "Edited"


def test_escape_cancels_a_rename(show, fitted):
    page = show(fitted)
    page.fill("#topic-name", "Kept")
    for field in page.locator("#topic-table input").all()[:2]:
        field.fill("Dropped")
        field.press("Escape")
    expected = ["Kept", *fitted.topics().name[1:]]
    assert names_on(page) == names_on(show(fitted)) == expected


def test_a_whole_row_opens_its_topic_and_back_returns_to_the_place(show, fitted):
    page = show(fitted)
    page.locator("#topic-table td.share").nth(2).click()
    expect(page.locator("#topic-title")).to_contain_text("2 · ")
    page.click("nav >> text=Documents")
    link = page.locator("#document-list .mix a").last
    link.scroll_into_view_if_needed()
    page.mouse.wheel(0, 40)
    page.wait_for_timeout(300)
    place = page.evaluate("scrollY")
    link.click()
    expect(page.locator("#topic-title")).to_be_in_viewport()
    page.go_back()
    page.wait_for_url("**#documents/topic-2")
    expect(link).to_be_in_viewport()
    assert page.evaluate("scrollY") == place


def test_the_address_keeps_the_grouping_and_the_comparison(show, fitted):
    page = show(fitted)
    page.select_option("#grouping", label="theme")
    page.select_option("#comparison", index=1)
    page.locator("#topic-table a").nth(1).click()
    page.wait_for_url("**#topic-1?grouping=theme&*")
    other = page.context.new_page()
    other.goto(page.url)
    expect(other.locator("#prevalence-chart")).to_contain_text("by theme")
    expect(other.locator("#comparison")).to_have_value("1")
    for _ in range(3):
        page.go_back()
    expect(page.locator("#grouping")).to_have_value("0")


def test_topic_search_takes_what_document_search_does(show):
    texts = [f"{text} In New York." if "orbit" in text else text for text in samples.texts()]
    corpus = ladle.Corpus.from_texts(texts, phrases=["new york"])
    page = show(ladle.LDA(3, max_iter=60, random_state=0).fit(corpus))
    for query in "teles*", '"new york"', '"comet orbit"', "ＯＲＢＩＴ":
        page.fill("#topic-search", query)
        expect(page.locator("#topic-table tbody tr:visible")).to_contain_text(["orbit"])
        expect(page.locator("#topic-count")).to_have_text("1 of 3 topics match.")


def test_the_map_keeps_distances_that_fit_in_a_plane():
    corners = np.array([[0, 0], [0.6, 0], [0, 0.2], [0.6, 0.2], [0.3, 0.1]])
    points = np.array(_map(1 - squareform(pdist(corners)) ** 2))
    stretched = [pdist(points * scales) for scales in ([0.6, 0.2], [0.2, 0.6])]
    assert any(np.allclose(each, pdist(corners), atol=0.01) for each in stretched)


def test_the_map_spreads_topics_that_are_equally_far_apart_on_a_ring():
    points = np.array(_map(np.eye(5)))
    sides = np.sort(squareform(pdist(points)), axis=1)[:, 1:3]
    assert sides == pytest.approx(0.62, abs=0.03)  # of a regular pentagon in a unit square
