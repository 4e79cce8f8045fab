"""What every page is made of: a template, the style, a script, and data for the script."""

import base64
import hashlib
import json
from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING, Any

import msgspec

from ladle.locales import Language, Message, catalogue, say
from ladle.locales.spelling import Spelling, as_flag

if TYPE_CHECKING:
    import jinja2


@cache
def source(name: str) -> str:
    """Read a file of the package, such as report/page.css."""
    return files("ladle").joinpath(name).read_text("utf-8")


@cache
def _templates() -> "jinja2.Environment":
    import jinja2

    @jinja2.pass_context
    def in_language(context: Any, value: Any) -> Any:
        return (
            value.text(context["language"], context["spell"])
            if isinstance(value, Message)
            else value
        )

    loader = jinja2.FunctionLoader(source)
    return jinja2.Environment(loader=loader, autoescape=True, finalize=in_language)


def scripts(package: str, names: Iterable[str]) -> str:
    return "".join(source(f"{package}/script/{name}.js") for name in names)


def rendered(template: str, language: Language, script: str = "", **values: Any) -> str:
    """Render a page whose head lets only `script` run."""
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    shared = {"say": say, "style": source("report/page.css"), "digest": digest, "spell": as_flag}
    return (
        _templates()
        .get_template(template)
        .render(shared, language=language, script=script, **values)
    )


@cache
def phrases_in(script: str, language: Language) -> dict[str, str]:
    """Return the translations that the script needs."""
    return {
        english: text for english, text in catalogue(language).items() if f'"{english}"' in script
    }


def packed(data: dict[str, Any], spell: Spelling = as_flag) -> str:
    """Write data as JSON. A message becomes a list: in English, and in the data's language."""

    languages: list[Language] = list(dict.fromkeys(["en", data["language"]]))

    def plain(value: Any) -> Any:
        if isinstance(value, Message):
            return [value.text(each, spell) for each in languages]
        return value.item()  # one of NumPy's scalars

    builtins = msgspec.to_builtins(data, enc_hook=plain)
    text = json.dumps(builtins, ensure_ascii=False, separators=(",", ":"), allow_nan=False)
    # With no "<" in it, no text can end the element that holds the data.
    return text.replace("<", "\\u003c")
