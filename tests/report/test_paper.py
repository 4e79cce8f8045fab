"""Figures, Word files and workbooks in two languages, and the views of change over time."""

import re

import docx
import numpy as np
import openpyxl
import pandas as pd
import pytest
import samples
from matplotlib.text import Text

import ladle
from ladle import LadleError, plot

pytestmark = pytest.mark.filterwarnings("ignore:In .*The topics are doubtful")  # short periods

HOSTILE = "<img src=x onerror=alert(1)>\x07$x$"
THEMES = "经济 市场 银行 股票 利率", "学校 老师 课程 学生 考试", "比赛 球队 冠军 教练 进球"


@pytest.fixture(scope="module")
def corpus():
    """The first theme falls, the second rises, and the third gains a word."""
    random, texts, years = np.random.default_rng(0), [], np.repeat(range(2011, 2017), 50)
    for year in years:
        rise = (year - 2010) / 11
        theme = random.choice(3, p=[0.65 - rise, rise, 0.35])
        words = [
            *random.choice(THEMES[theme].split(), 12),
            *(["电竞"] if theme == 2 and year > 2014 else []),
        ]
        texts.append("，".join(words))
    return ladle.Corpus.from_texts(texts, metadata={"年份": years, "side": [*"ab"] * 150})


@pytest.fixture(scope="module")
def lda(corpus):
    return ladle.LDA(3, n_starts=4, max_iter=100, random_state=0).fit(corpus)


@pytest.fixture(scope="module")
def evolution(corpus):
    found = ladle.evolve(corpus, "年份", periods=2, n_topics=3, max_iter=60, random_state=0)
    found.models[1].rename({0: HOSTILE})
    return found


def topic_with(lda, word):
    return int(lda.topic_word_[:, lda.vocabulary_.get_loc(word)].argmax())


def texts_of(figure):
    return " ".join(text.get_text() for text in figure.findobj(Text))


def test_intensity_and_heat_map_draw_the_table_of_prevalence(lda):
    shares = 100 * lda.prevalence("年份").share.to_numpy().reshape(6, 3).T
    lines, cells = plot.intensity(lda, "年份"), plot.heat_map(lda, "年份")
    (axes,) = lines.axes
    np.testing.assert_allclose([line.get_ydata() for line in axes.lines], shares)
    assert len({(line.get_marker(), line.get_linestyle()) for line in axes.lines}) == 3
    np.testing.assert_allclose(cells.axes[0].collections[0].get_array(), shares)
    assert lines.get_figwidth() == cells.get_figwidth() == 3.4


def test_every_figure_follows_the_corpus_or_the_language_asked_for(lda, corpus, evolution):
    choice = ladle.choose(corpus, [2, 3], n_seeds=1, max_iter=10)
    for draw, given, chinese, english in [
        (plot.top_words, [lda], "概率", "Probability"),
        (plot.trace, [lda], "迭代", "Sweep"),
        (plot.prevalence, [lda, "side"], "平均占比", "Mean share"),
        (plot.trends, [lda, "年份"], "平滑", "smoothed"),
        (plot.effects, [lda.effects("side")], "百分点", "Percentage"),
        (plot.intensity, [lda, "年份"], "平均占比", "Mean share"),
        (plot.heat_map, [lda, "side"], "平均占比", "Mean share"),
        (plot.choice, [choice, "perplexity"], "困惑度", "perplexity"),
        (plot.evolution, [evolution], "新生", "birth"),
    ]:
        assert chinese in texts_of(draw(*given)) and english not in texts_of(draw(*given))
        assert english in texts_of(draw(*given, language="en"))
    assert len(plot.choice(choice, "coherence").axes) == 1
    with pytest.raises(LadleError, match="en, zh or zh-Hant"):
        plot.trace(lda, language="fr")


@pytest.mark.parametrize(("language", "methods"), [(None, "方法"), ("en", "Methods")])
def test_the_word_file_has_editable_tables_figures_and_methods(lda, tmp_path, language, methods):
    ladle.LDA.from_model(lda.model_).rename({1: HOSTILE}).export(
        tmp_path / "paper.docx", language=language
    )
    paper = docx.Document(tmp_path / "paper.docx")
    (table,), paragraphs = paper.tables, [paragraph.text for paragraph in paper.paragraphs]
    assert table.cell(2, 1).text == HOSTILE.replace("\x07", " ")
    reliability = lda.diagnostics().reliability
    for topic, row in enumerate(table.rows[1:]):
        word, probability = re.match(r"(\w+) \(([\d.]+)\)", row.cells[5].text).groups()
        assert float(row.cells[4].text[:4]) == pytest.approx(reliability[topic], abs=0.01)
        assert word == lda.topics().words[topic][0]
        assert float(probability) == pytest.approx(lda.topic_word_[topic].max(), abs=5e-4)
    assert len(paper.inline_shapes) == 3 and methods in paragraphs
    assert any(lda.quotes(0).quote.iloc[0] in text for text in paragraphs)
    assert any(text.startswith("Blei, D. M.") for text in paragraphs)


def test_a_word_file_of_a_model_without_documents_quotes_none(lda, tmp_path):
    lda.save(tmp_path / "model.ladle", documents=False)
    ladle.load(tmp_path / "model.ladle").export(tmp_path / "paper.docx")
    paper = docx.Document(tmp_path / "paper.docx")
    assert len(paper.tables) == 1 and not any(p.style.name == "Quote" for p in paper.paragraphs)


def test_a_chinese_workbook_shows_chinese_headings_and_programs_still_read_it(lda, tmp_path):
    lda.export(tmp_path / "usual.xlsx")
    lda.export(tmp_path / "asked.xlsx", language="zh")
    assert list(pd.read_excel(tmp_path / "usual.xlsx", "Topics"))[:2] == ["topic", "name"]
    assert '"名称"' in openpyxl.load_workbook(tmp_path / "usual.xlsx")["Topics"]["B1"].number_format
    assert list(pd.read_excel(tmp_path / "asked.xlsx", "主题词"))[:3] == ["主题", "名称", "排名"]


def test_the_report_shows_wordings_trends_and_all_topics_by_group(show, lda):
    page = show(lda, language="en")
    page.select_option("#topic-choice", str(topic_with(lda, "比赛")))
    assert page.locator("#wordings b").all_inner_texts() == ["电竞"]
    assert page.locator("#wordings tr:has(b) td").first.inner_text() == "2015-2016"
    for way, word in ("rising", "学校"), ("falling", "经济"):
        assert page.locator(f"#{way} a").get_attribute("data-title") == str(topic_with(lda, word))
    page.select_option("#grouping", label="side")
    assert sorted(page.locator("#heat-map title").all_text_contents()) == sorted(
        f"{row.topic} · {lda.topics().name[row.topic]}, {row.side}: {row.share:.1%}"
        for row in lda.prevalence("side").itertuples()
    )


def test_a_click_in_the_diagram_shows_the_topics_words_and_documents(browser, evolution, tmp_path):
    evolution.report(tmp_path / "evolution.html")
    page = browser.new_page()
    page.goto((tmp_path / "evolution.html").as_uri())
    assert page.locator("aside:visible").count() == page.locator("img").count() == 0
    assert page.locator("polygon").count() == len(evolution.links) == 3
    page.locator(".box", has_text="onerror").click()
    shown, later = page.locator("aside:visible").inner_text(), evolution.models[1]
    assert later.topics().words[0][0] in shown and later.quotes(0).quote.iloc[0] in shown
    page.locator("aside:visible a", has_text="关闭").click()
    assert page.locator("aside:visible").count() == 0
    with pytest.raises(LadleError, match=r"not \.csv"):
        evolution.report(tmp_path / "events.csv")


@pytest.mark.parametrize("draw", [plot.heat_map, plot.intensity])
def test_decades_are_not_shown_as_years(draw):
    corpus = ladle.Corpus.from_texts(samples.texts(), metadata={"year": 1900 + np.arange(90)})
    figure = draw(ladle.LDA(3, max_iter=20).fit(corpus), "year")
    shown = [text.get_text() for text in figure.findobj(Text)]
    assert "1900s" in shown and "1900" not in shown and any("decade" in text for text in shown)
