"""One HTML file that shows a model and needs no network."""

import base64
import hashlib
import json
import os
from importlib.resources import files

from ladle.evaluate.effects import Question
from ladle.model import Model
from ladle.storage.atomic import replacing


def write(model: Model, path: str | os.PathLike[str], documents: bool, question: Question) -> None:
    import jinja2

    from ladle.report.contents import contents

    template, style, *scripts = (
        files(__name__).joinpath(name).read_text("utf-8")
        for name in ("page.html", "page.css", "charts.js", "groups.js", "page.js")
    )
    data, script = contents(model, documents, question), "".join(scripts)
    # With no "<" in it, no text can end the element that holds the data.
    packed = json.dumps(data, ensure_ascii=False, separators=(",", ":"), allow_nan=False).replace(
        "<", "\\u003c"
    )
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    html = jinja2.Template(template, autoescape=True).render(
        data=data, packed=packed, style=style, script=script, digest=digest
    )
    with replacing(path) as file:
        file.write(html.encode(errors="replace"))
