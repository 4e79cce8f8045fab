import ast
import re
import string
from pathlib import Path

import opencc
import pytest

import ladle
from ladle.locales import catalogue
from ladle.locales.recognising import translated

SOURCE = Path(ladle.__file__).parent


def templates():
    for path in SOURCE.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            is_call = isinstance(node, ast.Call) and getattr(node.func, "id", None) == "say"
            if is_call and "cli" not in path.relative_to(SOURCE).parts:
                yield node.args[0].value
    for path in [*SOURCE.rglob("*.html"), *SOURCE.rglob("*.js")]:
        yield from re.findall(r'\b(?:say|inBoth)\("([^"]*)"', path.read_text("utf-8"))


def test_the_catalogue_has_every_template_and_no_other():
    assert set(templates()) == catalogue("zh").keys()


@pytest.mark.parametrize("language", ["zh", "zh-Hant"])
def test_a_translation_uses_only_its_templates_values(language):
    def names(text):
        return {name for _, name, _, _ in string.Formatter().parse(text) if name}

    for english, text in catalogue(language).items():
        assert text and names(text) <= names(english), english


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(("script", "heading"), [("t2s", "有哪些主题"), ("s2t", "有哪些主題")])
def test_the_page_follows_the_script_of_the_corpus(script, heading, tmp_path):
    words = opencc.OpenCC(script).convert("经济 市场 银行 学校 老师 课程").split()
    lda = ladle.LDA(2, max_iter=20, random_state=0).fit([words[:3], words[3:]] * 10)
    lda.rename({0: "软件"}).report(tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text("utf-8")
    assert heading in page
    assert "软件" in page  # the user's own words are not converted


def test_a_message_is_recognised_with_its_values():
    with pytest.raises(ladle.LadleError) as caught:
        ladle.LDA(1, keywords={"a {x}": ["b"], "c": ["d"]}).fit([["b", "d"]])
    assert translated(str(caught.value), "zh").startswith("关键词涉及 2 个主题，多于设定的 1 个。")
    said = "a {b}.bin is not text, nor a format that Ladle knows."
    assert translated(said, "zh").startswith("a {b}.bin 既不是文本")
    assert translated(said, "en") == said
    assert translated("tv as television (by Ann)", "zh") == "tv as television (by Ann)"
