import shutil

import pandas as pd
import pytest
import samples
from playwright.sync_api import expect, sync_playwright

import ladle
from ladle.storage.names import read_names

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not on the PATH")
HOSTILE = "</script><script>window.ran=1</script><img src=x onerror='ran=1'>\"{{ 7*7 }}"


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def show(browser, tmp_path):
    """Opens a model's report, and afterwards fails on any console error or other request."""
    page, faults = browser.new_page(), []
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("pageerror", lambda error: faults.append(error))
    page.on(
        "request",
        lambda request: request.url.startswith(("file:", "blob:")) or faults.append(request.url),
    )

    def open_report(lda, **options):
        lda.report(tmp_path / "report.html", **options)
        page.goto((tmp_path / "report.html").as_uri())
        return page

    yield open_report
    page.close()
    assert not faults


def downloaded(page, button):
    with page.expect_download() as download:
        button.click()
    return download.value.path()


def test_numbers_equal_the_models(show, fitted):
    page = show(fitted)
    assert page.locator("td.share").all_inner_texts() == [
        f"{share:.1%}" for share in fitted.topics().share
    ]
    table = pd.read_csv(downloaded(page, page.locator("#save-topics")))
    assert list(table.coherence) == pytest.approx(list(fitted.diagnostics().npmi))
    page.select_option("#grouping", label="theme")
    table = pd.read_csv(downloaded(page, page.locator("#save-prevalence")))
    pd.testing.assert_frame_equal(table, fitted.prevalence("theme"), atol=1e-6, check_dtype=False)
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
    pd.testing.assert_frame_equal(table, expected, rtol=1e-5, check_dtype=False)
    expect(page.locator("#difference-chart .clear")).to_have_count(sum(expected.q_value < 0.05))
    page.select_option("#grouping", label="party")
    table = pd.read_csv(downloaded(page, page.locator("#save-prevalence")))
    expected = lda.prevalence("party", cluster="author")
    pd.testing.assert_frame_equal(table, expected, atol=1e-6, check_dtype=False)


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


def test_a_sample_of_the_documents_says_so(show, fitted, monkeypatch):
    monkeypatch.setattr("ladle.report.contents._MOST_DOCUMENTS", 40)
    expect(show(fitted).locator("#documents")).to_contain_text("of the 90 documents")
