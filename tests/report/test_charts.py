from xml.etree import ElementTree

import numpy as np
import pytest
import samples
from playwright.sync_api import expect
from samples import downloaded

import ladle

# The texts of each chart that touch another, or leave the chart.
COLLISIONS = """() => [...document.querySelectorAll("figure svg")].flatMap((chart) => {
  const frame = chart.getBoundingClientRect();
  const texts = [...chart.querySelectorAll("text")]
    .map((text) => [text.textContent, text.getBoundingClientRect()]);
  const meet = (a, b) => Math.min(a.right, b.right) - Math.max(a.left, b.left) > 1
    && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 3;
  return texts.filter(([, a], n) => a.left < frame.left - 1 || a.right > frame.right + 1
    || texts.slice(0, n).some(([, b]) => meet(a, b))).map(([text]) => text);
})"""
NAME = "Relations with foreign powers, treaties and the consular service"


@pytest.fixture(scope="module")
def lda():
    stars = ["10 stars", "2 stars", "1 star", "5 stars"]
    metadata = {"year": 1800 + np.arange(200), "rating": stars * 50}
    counts = ladle.simulate(200, 300, 40, length=40, seed=0).corpus.to_matrix()
    words = [f"word{n}" * (1 + n % 3) for n in range(300)]
    corpus = ladle.Corpus.from_matrix(counts, vocabulary=words, metadata=metadata)
    return ladle.LDA(40, max_iter=30, random_state=0).fit(corpus).rename({0: NAME})


def test_decades_are_called_decades(show, lda):
    chart = show(lda).locator("#prevalence-chart")
    assert chart.locator("svg").get_attribute("aria-label").endswith(", by decade")
    assert chart.locator("circle title").first.text_content().startswith("1800s: ")


def test_intervals_fit_their_axis_and_ratings_are_in_order(show, lda):
    page = show(lda)
    top = page.locator("#prevalence-chart .rule").last.bounding_box()["y"]
    assert page.locator("#prevalence-chart .band").bounding_box()["y"] >= top - 1
    page.select_option("#grouping", label="rating")
    ordered = ["1 star", "2 stars", "5 stars", "10 stars"]
    assert page.locator("#prevalence-chart .name").all_text_contents() == ordered
    table = lda.prevalence("rating").query("topic == 0")
    assert list(table.rating) == ordered
    assert table.share.iloc[0] == pytest.approx(lda.doc_topic_[2::4, 0].mean())
    last_tick = page.locator("#prevalence-chart .tick").last.text_content()
    assert float(last_tick.rstrip("%")) >= 100 * table.high.max()


@pytest.mark.parametrize("width", [360, 1280])
def test_no_labels_overlap(show, lda, width):
    page = show(lda)
    page.set_viewport_size({"width": width, "height": 700})
    page.reload()
    for grouping in "0", "1":
        page.select_option("#grouping", grouping)
        assert page.evaluate(COLLISIONS) == []


def test_a_phone_has_room_to_tap_and_whole_names(show, lda):
    page = show(lda)
    page.set_viewport_size({"width": 360, "height": 700})
    page.reload()
    box = page.locator("#topic-table a").first.bounding_box()
    assert min(box["width"], box["height"]) >= 44
    name = page.locator(".named span").first
    expect(name).to_have_text(NAME)
    assert name.evaluate("name => name.scrollWidth <= name.clientWidth && name.clientHeight > 40")
    assert page.locator("#map-chart a:has(.name)").count() == 40
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


@pytest.mark.parametrize("width", [1000, 1280])
def test_the_table_of_topics_fits_a_laptop(show, lda, width):
    page = show(lda)
    page.set_viewport_size({"width": width, "height": 700})
    table, section = (page.locator(each).bounding_box() for each in ("#topic-table", "#topics"))
    assert table["width"] <= section["width"]


def test_downloads_stand_alone_and_are_light(show, lda):
    page = show(lda)
    page.emulate_media(color_scheme="dark")
    wanted = {
        "words": [NAME, "Share of tokens", "0%"],
        "cloud": [NAME, *lda.topics(5).words[0]],
        "map-chart": ["Map of the 40 topics", "Area is the share"],
        "prevalence-chart": [NAME, "Mean share", "decade", "1800s", "95% interval"],
        "difference-chart": ["rating: ", "percentage points", "q below 0.05"],
        "trace": ["Sweep", "Log joint per token"],
    }
    for figure, phrases in wanted.items():
        chart = ElementTree.parse(downloaded(page, page.locator(f"#{figure} button").first))
        texts = chart.findall(".//{*}text")
        said = " ".join(text.text or "" for text in texts)
        assert [phrase for phrase in phrases if phrase not in said] == []
        assert chart.find("{*}rect").get("fill") == "#fff"
        assert {text.get("fill") for text in texts} <= {
            "rgb(0, 0, 0)",
            "rgb(68, 68, 68)",
            "rgb(11, 106, 162)",
        }


def test_a_cloud_has_larger_type_for_likelier_words(show):
    lda = ladle.LDA(2, max_iter=40, random_state=0).fit(samples.chinese_texts())
    page = show(lda)
    words = page.locator("#cloud .word")
    sizes = [int(word.get_attribute("font-size")) for word in words.all()]
    assert words.all_text_contents() == lda.topics(8).words[0]
    assert sizes == sorted(sizes, reverse=True) and sizes[0] > sizes[-1]
    assert page.evaluate(COLLISIONS) == []


def test_the_time_band_breaks_at_a_lone_document_and_at_a_gap(show):
    years = [2000, 2001, 2003, 2004, 2008, 2009, 2012] * 8 + [2002]
    corpus = ladle.Corpus.from_texts(samples.texts(len(years)), metadata={"year": years})
    chart = show(ladle.LDA(3, max_iter=30).fit(corpus)).locator("#prevalence-chart")

    def n_points(selector):
        return [
            len(shape.get_attribute("points").split()) for shape in chart.locator(selector).all()
        ]

    assert n_points("polyline") == [5, 2, 1]
    assert n_points("polygon.band") == [4, 4, 4]
    assert chart.locator("rect.band").count() == 1
    expect(chart.locator("circle.dot title")).to_contain_text("2002: ")
