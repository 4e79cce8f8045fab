"""Whatever a user is told is a template with values, and has a translation."""

import ast
import pickle
import re
import string
from pathlib import Path

import opencc
import pytest
import typer.main

import ladle
from ladle.app.labels import spelling
from ladle.cli.commands import app
from ladle.locales import catalogue, listed, message_of, option, say

SOURCE = Path(ladle.__file__).parent
TREES = {
    path.relative_to(SOURCE).as_posix(): ast.parse(path.read_text("utf-8"))
    for path in SOURCE.rglob("*.py")
}
NODES = [node for tree in TREES.values() for node in ast.walk(tree)]
CLASSES = {node.name: node for node in NODES if isinstance(node, ast.ClassDef)}
# These have text that only a programmer or a terminal sees, or that is not Ladle's own.
PROGRAMMERS_ERRORS = {"ValueError", "TypeError", "AttributeError", "IndexError", "RuntimeError"}
ENGLISH_ONLY = ("cli/", "options/")
CITED = "_REFERENCES"


def takes_a_template(name):
    """`say`, `warn`, and each error that has LadleError's constructor."""
    if name in ("say", "warn", "LadleError"):
        return True
    kind = CLASSES.get(name)
    return bool(
        kind
        and not any(getattr(member, "name", "") == "__init__" for member in kind.body)
        and any(takes_a_template(ast.unparse(base)) for base in kind.bases)
    )


def called(node):
    return ast.unparse(node.func).rpartition(".")[2] if isinstance(node, ast.Call) else ""


def fields(template):
    return {name for _, name, _, _ in string.Formatter().parse(template) if name}


def has_own_text(template):
    return any(text.strip() for text, *_ in string.Formatter().parse(template))


CALLS = [node for node in NODES if takes_a_template(called(node)) and node.args]
LITERAL = [call for call in CALLS if isinstance(call.args[0], ast.Constant)]


def test_the_catalogue_has_every_template_and_no_other():
    templates = {call.args[0].value for call in LITERAL}
    for path in [*SOURCE.rglob("*.html"), *SOURCE.rglob("*.js")]:
        templates.update(re.findall(r'\b(?:say|inBoth)\("([^"]*)"', path.read_text("utf-8")))
    assert set(filter(has_own_text, templates)) == catalogue("zh").keys()


def test_each_template_gets_exactly_its_values():
    for call in LITERAL:
        given = {keyword.arg for keyword in call.keywords}
        needed = {name for name in fields(call.args[0].value) if not name.startswith("option[")}
        assert None in given or given == needed, ast.unparse(call)


def bare_sentences(tree):
    """Strings that read as a sentence, and are neither a template nor a docstring."""
    exempt = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
            exempt.add(node.value)
        elif takes_a_template(called(node)) and node.args:
            if isinstance(template := node.args[0], ast.JoinedStr | ast.BinOp):
                yield ast.unparse(template)
            exempt.add(template)
        elif called(node) in PROGRAMMERS_ERRORS or CITED in map(
            ast.unparse, getattr(node, "targets", ())
        ):
            exempt.update(ast.walk(node))
    for node in set(ast.walk(tree)) - exempt:
        parts = node.values if isinstance(node, ast.JoinedStr) else [node]
        text = "".join(p.value for p in parts if isinstance(getattr(p, "value", None), str))
        if re.search(r"[a-z]{2} [a-z]+ .*[.?]\s*$", text):
            yield text


def test_no_sentence_is_a_bare_string():
    for name, tree in TREES.items():
        found = list(bare_sentences(tree))
        assert not found or name.startswith(ENGLISH_ONLY), name
    for call in CALLS:  # not even in the command line's own errors
        assert not isinstance(call.args[0], ast.JoinedStr | ast.BinOp), ast.unparse(call)
    assert "warnings.warn" not in {
        ast.unparse(node.func)
        for name, tree in TREES.items()
        for node in ast.walk(tree)
        if name != "errors.py" and isinstance(node, ast.Call)
    }


@pytest.mark.parametrize(
    "code",
    [
        'raise LadleError(f"No {thing}")',
        'problem = f"There is no file {path}."',
        'notes.append("Some rows are left out.")',
        'say("{a} {b}", a=a, b=" Or give another one.")',
    ],
)
def test_a_bare_string_is_noticed(code):
    assert list(bare_sentences(ast.parse(code)))


@pytest.mark.parametrize("language", ["zh", "zh-Hant"])
def test_a_translation_uses_only_its_templates_values(language):
    for english, text in catalogue(language).items():
        assert text and fields(text) <= fields(english), english


def test_the_library_names_no_flag_and_each_option_is_one():
    commands = typer.main.get_command(app).commands.values()
    flags = {f for c in commands for p in c.params for f in (*p.opts, *p.secondary_opts)}
    of_the_terminal = {
        node
        for name in TREES
        if name.startswith(("cli/", "app/server"))
        for node in ast.walk(TREES[name])
    }
    for call in LITERAL:
        template = call.args[0].value
        assert call in of_the_terminal or not flags & {*re.findall(r"--[\w-]+", template)}, template
        for name in (name for name in fields(template) if name.startswith("option[")):
            typed, *rest = say(f"{{{name}}}").text().split()
            if name.endswith("()]"):
                assert hasattr(ladle.LDA, name[7:-3]) and rest[0] in {c.name for c in commands}
                continue
            assert typed in flags or typed in ("--ids", "--metadata"), template


def test_each_front_end_spells_an_option_in_its_own_way(tmp_path, here):
    (tmp_path / "essay.txt").write_text("\\documentclass{article}\n" + "Some words here.\n" * 30)
    with pytest.raises(ladle.LadleError, match=r"give format='lines'\.$") as caught:
        ladle.Corpus.read("essay.txt")
    assert here("inspect essay.txt", 2).err.endswith("give --format lines.\n")
    shown = pickle.loads(pickle.dumps(message_of(caught.value))).text("zh", spelling("zh"))
    assert shown.startswith("essay.txt 似乎是 LaTeX 文件") and "“格式”" in shown
    several = option("text", ["first answer", "b"])
    assert (several, several.text()) == (
        "text=['first answer', 'b']",
        "--text 'first answer' --text b",
    )


def test_values_are_translated_with_their_message_but_a_users_text_never_is():
    with pytest.raises(ladle.LadleError) as caught:
        ladle.LDA(0).fit([["a"]])
    assert message_of(caught.value).text("zh").startswith("主题数须为 1 到 50,000")
    assert listed(["Topic", "{option[x]}", say("Topic")]).text("zh") == "Topic、{option[x]}、主题"


def test_a_warning_points_at_the_users_line():
    with pytest.warns(UserWarning, match="never matched") as caught:
        ladle.Corpus.from_texts(["some plain words"], extra_stop_words=["absent"])
    assert caught[0].filename == __file__


@pytest.mark.parametrize(("script", "heading"), [("t2s", "有哪些主题"), ("s2t", "有哪些主題")])
def test_the_page_follows_the_script_of_the_corpus(script, heading, tmp_path):
    words = opencc.OpenCC(script).convert("经济 市场 银行 学校 老师 课程").split()
    lda = ladle.LDA(2, max_iter=20, random_state=0).fit([words[:3], words[3:]] * 10)
    lda.rename({0: "软件"}).report(tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text("utf-8")
    assert heading in page
    assert "软件" in page  # the user's own words are not converted


@pytest.mark.parametrize("value", [0, 200, True, False, None, "auto"])
def test_a_value_in_a_template_is_read_without_compiling_it(value, monkeypatch):
    """A fit makes messages on several threads, and Python 3.11's parser is not safe there."""
    expected = option("split", value)
    with monkeypatch.context() as patch:
        patch.delattr("builtins.compile")
        found = say(f"{{option[split={value!r}]}}")
    assert (found, found.text()) == (expected, expected.text())
