"""What every page is made of: a template, the style, a script, and data for the script."""

import base64
import hashlib
import json
from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING, Any

from ladle.locales import Language, Sentence, catalogue, say

if TYPE_CHECKING:
    import jinja2


@cache
def source(name: str) -> str:
    """`name` is a path inside the package, such as report/page.css."""
    return files("ladle").joinpath(name).read_text("utf-8")


@cache
def _templates() -> "jinja2.Environment":
    import jinja2

    @jinja2.pass_context
    def in_language(context: Any, value: Any) -> Any:
        return value.text(context["language"]) if isinstance(value, Sentence) else value

    loader = jinja2.FunctionLoader(source)
    return jinja2.Environment(loader=loader, autoescape=True, finalize=in_language)


def scripts(package: str, names: Iterable[str]) -> str:
    return "".join(source(f"{package}/script/{name}.js") for name in names)


def rendered(template: str, language: Language, script: str = "", **values: Any) -> str:
    """The template's head lets only `script` run."""
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    shared = {"say": say, "style": source("report/page.css"), "digest": digest}
    return (
        _templates()
        .get_template(template)
        .render(shared, language=language, script=script, **values)
    )


@cache
def phrases_in(script: str, language: Language) -> dict[str, str]:
    """The translations that the script needs."""
    translations = {} if language == "en" else catalogue(language)
    return {english: text for english, text in translations.items() if f'"{english}"' in script}


def packed(data: dict[str, Any]) -> str:
    """As JSON. A sentence becomes a pair: in English, and in the language of the data."""

    def pair(sentence: Sentence) -> list[str]:
        language = data["language"]
        return [sentence.en] if language == "en" else [sentence.en, sentence.text(language)]

    # With no "<" in it, no text can end the element that holds the data.
    text = json.dumps(
        data, ensure_ascii=False, separators=(",", ":"), allow_nan=False, default=pair
    )
    return text.replace("<", "\\u003c")
