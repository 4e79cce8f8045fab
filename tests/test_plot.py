import io

import pytest
import samples
from matplotlib import font_manager
from matplotlib.text import Text

import ladle
from ladle.drawing.fonts import one_font_for


def test_figures_show_the_models_numbers(fitted):
    words = ladle.plot.top_words(fitted.rename({1: "$x^$"}), [1])
    assert [label.get_text() for label in words.axes[0].get_yticklabels()] == fitted.topics().words[
        1
    ]
    bars = ladle.plot.prevalence(fitted, "theme", 0)
    expected = fitted.prevalence("theme").query("topic == 0").share
    assert [bar.get_width() for bar in bars.axes[0].patches] == list(expected)
    trace = ladle.plot.trace(fitted)
    assert list(trace.axes[0].lines[0].get_ydata()) == list(fitted.trace_)
    choice = ladle.plot.choice(ladle.choose(samples.texts(), [2, 3], max_iter=30))
    for figure in words, bars, trace, choice, ladle.plot.prevalence(fitted, "date"):
        figure.savefig(io.BytesIO(), format="png")


def test_a_missing_font_is_named(fitted, monkeypatch):
    monkeypatch.setattr(font_manager, "findSystemFonts", list)
    latin = [font for font in font_manager.fontManager.ttflist if font.name == "DejaVu Sans"]
    monkeypatch.setattr(font_manager.fontManager, "ttflist", latin)
    with pytest.warns(match="Noto Sans CJK"):
        ladle.plot.top_words(fitted.rename({0: "电池"}))


def test_a_word_cloud_draws_chinese():
    lda = ladle.LDA(2, max_iter=40, random_state=0).fit(samples.chinese_texts())
    if "CJK" not in one_font_for(set("股票")):
        pytest.skip("no Chinese font is installed")
    pictures = [axes.images[0].get_array() for axes in ladle.plot.word_cloud(lda).axes]
    assert len(pictures) == 2 and all(0.02 < (picture < 200).mean() < 0.5 for picture in pictures)
    assert (pictures[0] != pictures[1]).any()


def test_no_figure_cuts_a_topics_name(fitted):
    name = (
        "Waiting for an appointment at the surgery, and then again on the telephone for an answer"
    )
    fitted.rename({0: name})
    figures = [
        ladle.plot.top_words(fitted),
        ladle.plot.themes(fitted),
        ladle.plot.counts(fitted.count()),
    ]
    figures += [ladle.plot.heat_map(fitted, "theme"), ladle.plot.intensity(fitted, "date")]
    for figure in *figures, ladle.plot.effects(fitted, "theme"):
        texts = [" ".join(text.get_text().split()) for text in figure.findobj(Text)]
        assert any(name in text for text in texts)
