"""The picture of the themes, the quotes and the marked passages, in a browser."""

import invented
import numpy as np
from playwright.sync_api import expect

import ladle


def test_the_picture_has_the_models_numbers_at_each_level_and_works_by_keyboard(show):
    lda = invented.fit(invented.in_branches()[0], 12).rename_themes({0: "<i>First</i>"}, 3)
    page = show(lda)
    assert page.locator("main section").first.get_attribute("id") == "themes"
    expect(page.locator(".theme-name").first).to_have_text("0 <i>First</i>")
    page.focus("#theme-level")
    for n in 3, 4, 5:
        table = lda.themes(n)
        counts = page.locator(".theme summary .number b").all_inner_texts()
        assert list(map(int, counts)) == table["documents led"].tolist()
        widths = page.locator("summary .parts span").evaluate_all(
            "all => all.map(e => e.offsetWidth)"
        )
        np.testing.assert_allclose(
            np.divide(widths, max(widths)),
            table["documents led"] / table["documents led"].max(),
            atol=0.01,
        )
        page.keyboard.press("ArrowRight")
    page.keyboard.press("ArrowLeft")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    links = page.locator(".theme[open] a")
    assert sorted(int(text.split()[0]) for text in links.all_inner_texts()) == table.topics[0]
    topic = int(links.first.inner_text().split()[0])
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator("#quotes blockquote")).to_contain_text(lda.quotes(topic).quote.tolist())
    page.fill("#topic-name", "Typed")
    expect(links.first).to_have_text(f"{topic} · Typed")


def test_a_page_without_documents_has_themes_and_no_quotes(show, tmp_path):
    lda = invented.fit(invented.in_branches()[0], 12)
    lda.coarser(3).save(tmp_path / "m.ladle", documents=False)
    bare = ladle.load(tmp_path / "m.ladle")
    for model, n_themes in (
        (lda, len(lda.themes())),
        (bare.coarser(12), len(lda.themes())),
        (bare, 0),
    ):
        page = show(model, documents=False)
        assert page.locator(".theme").count() == n_themes
        assert lda.quotes(0).quote.iloc[0] not in page.content()


def test_an_open_document_marks_each_passage_with_its_topic(show):
    random = np.random.default_rng(0)
    parts = [
        invented.on_themes(random, np.repeat([n % 3, (n // 3 + 1) % 3], 4), 8, 1) for n in range(60)
    ]
    texts = [" ".join(f"{sentence.capitalize()}." for sentence in own) for own in parts]
    page = show(lda := invented.fit(ladle.Corpus.from_texts(texts, max_df=1.0), 3))
    article = page.locator("#document-list article").first
    article.get_by_role("button", name="Read on").click()
    passages = article.locator(".passage")
    assert "".join(passages.all_text_contents()) == texts[0] and passages.count() == 2
    for passage in passages.all():
        assert lda.transform([passage.text_content()]).argmax() == int(
            passage.get_attribute("data-topic")
        )
