"""Saves each thing by itself as it is typed, and puts back what was lost."""

from pathlib import Path
from typing import Any

import msgspec
from msgspec import structs
from starlette.responses import JSONResponse, Response

from ladle.app import folders, loaded, losses, project_codes, project_names, records
from ladle.app.choices import Choices
from ladle.app.screens import managing
from ladle.app.screens.versions import finished_model, require_same_topics
from ladle.app.visits import NotFoundError, Visit, typed_number
from ladle.errors import LadleError
from ladle.evaluate.topics import names
from ladle.operations import coding
from ladle.options.reading import LAST_HEADER_ROW
from ladle.report.contents import key_of
from ladle.text.cells import well_formed

_LONGEST_NAME = 200
_PARTS = "reading", "words", "fitting", "showing"
_NUMBERS = {"split": (1, 10**9), "min_df": (1, 10**9), "header": (0, LAST_HEADER_ROW)}
# The latest turn of each tab, for each thing. A page that closes sends what is left all at once,
# and that can overtake a request that is on its way.
_turns: dict[tuple[Path, str, str], int] = {}


def state(visit: Visit) -> Response:
    return JSONResponse(visit.began_at)


def keep(visit: Visit) -> None:
    """Save one `field`. With `first`, an edit begins, and what it replaces can be put back."""
    field, project = visit.text("field"), visit.project
    with project.lock:
        if "turn" in visit.fields:
            which = project.folder, visit.text("tab"), visit.text("thing")
            if (turn := visit.number("turn", 0)) < _turns.get(which, 0):
                return
            _turns[which] = turn
        if field == "name":
            _keep_name(visit)
        elif field == "title":
            records.write(managing.folder_of(visit) / folders.TITLE, _name_in(visit))
        else:
            with project.choosing() as choices:
                if field == "level":
                    require_same_topics(visit, model := loaded.model_of(visit.version))
                    place = project_names.place_of(visit.version, model)
                    choices.levels[place] = visit.number("value", 1, model.n_topics)
                else:
                    _keep_choice(visit, choices, *field.partition(".")[::2])


def _name_in(visit: Visit) -> str:
    if len(name := visit.text("value")) > _LONGEST_NAME:
        raise LadleError("A name can have at most {n} characters.", n=_LONGEST_NAME)
    return well_formed(name)


def _keep_name(visit: Visit) -> None:
    """Name a topic, or a theme, which is sent as its topics. A blank gives the suggested name."""
    model, text = loaded.model_of(visit.version), _name_in(visit)
    require_same_topics(visit, model)
    last = model.n_topics - 1
    group = tuple(typed_number(each, "topics", 0, last) for each in visit.text("topics").split(","))
    with visit.project.choosing() as choices:
        naming = project_names.Naming(choices, visit.version, model)
        if not naming.can_name(group):
            raise LadleError("The themes have changed meanwhile. Try again.")
        before, replaced = losses.plain(choices), naming.placed().get(group)
        was = replaced.text if replaced else ""
        naming.rename(group, text)
        if was and "first" in visit.fields:
            losses.note_since(before, choices, was)


def _keep_choice(visit: Visit, choices: Choices, part: str, name: str) -> None:
    typed = well_formed(visit.fields.get("value", ""))
    if part == "drafts":
        choices.drafts = {
            key: text for key, text in (choices.drafts | {name: typed}).items() if text
        }
        return
    given = structs.asdict(getattr(choices, part)) if part in _PARTS else {}
    if name not in given or name in ("vocabulary", "synonyms", "is_offline"):
        raise NotFoundError("There is no such page in the app.")
    before, was = losses.plain(choices), given[name]
    given[name] = _value(
        visit,
        name,
        was,
        typed,
        is_text=isinstance(was, str) and part != "reading",
    )
    if name == "encoder":  # the user's own tick agrees to a download
        given["is_offline"] = False
    setattr(choices, part, msgspec.convert(given, type(getattr(choices, part)), strict=False))
    if was and isinstance(was, str) and "first" in visit.fields:
        losses.note_since(before, choices, was)


def _value(visit: Visit, name: str, was: Any, typed: str, is_text: bool) -> Any:
    if isinstance(was, tuple):
        return visit.fields.getlist("value")
    if isinstance(was, list):  # only one item is sent, so that two tabs don't undo each other's
        item = visit.fields.get("item", "")
        return [each for each in was if each != item] + ([item] if typed else [])
    if isinstance(was, bool) and name != "dayfirst":
        return bool(typed)
    if is_text:
        return typed
    if name in _NUMBERS and typed.strip():
        return visit.number("value", *_NUMBERS[name])
    return typed if typed.strip() else None


def current_names(visit: Visit) -> Response:
    model = finished_model(visit)
    topics = [{"isNamed": topic in model.names} for topic in range(model.n_topics)]
    return JSONResponse({"key": model.cached(key_of), "names": names(model), "topics": topics})


def undo(visit: Visit) -> None:
    with visit.project.choosing() as choices:
        if not choices.losses or visit.text("n") != str(len(choices.losses)):
            raise LadleError("Something else was changed meanwhile. Look again before you undo.")
        if codes := losses.undo(choices).codes:
            project_codes.change(
                visit.project, visit.version, lambda model: coding.with_codebook(model, codes)
            )
