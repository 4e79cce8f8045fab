"""Changing a version's themes, and having a language model name them and its topics."""

from starlette.responses import Response

from ladle.app import loaded, notices, project_names, tasks, views
from ladle.app.screens import steering
from ladle.app.screens.versions import finished_model, require_same_topics, version_page
from ladle.app.visits import Visit
from ladle.errors import LadleError
from ladle.locales import say, together
from ladle.model import Model
from ladle.operations import naming
from ladle.outline import labelling, question
from ladle.outline.chat import Server
from ladle.outline.themes import themes_at
from ladle.readers.manifest import MODEL


def move(visit: Visit) -> None:
    """Move a topic to a theme, which is sent as its topics, in the version itself."""
    project, version, level = visit.project, visit.version, visit.number("level", 1)
    require_same_topics(visit, model := finished_model(visit))
    visit.runner.require_idle(project)

    def moved(model: Model) -> Model:
        numbers: dict[str, int | None] = {
            ",".join(map(str, group)): n for n, group in enumerate(themes_at(model, level))
        }
        if visit.text("theme") not in (*numbers, "new"):
            raise LadleError("The themes have changed meanwhile. Try again.")
        theme = numbers.get(visit.text("theme"))
        return labelling.with_moves(model, {visit.number("topic", 0): theme}, level)

    with project.lock:
        views.store_in(project, version)  # so that the themes' names move with them
        tasks.change_in_place(version.file(MODEL), moved)
        with project.choosing() as choices:
            choices.levels.pop(project_names.place_of(version, model), None)


def screen(visit: Visit) -> Response:
    model = finished_model(visit)
    return version_page(
        visit, "names", question=loaded.once_with_codes(model, question.whole_question)
    )


def ask(visit: Visit) -> None:
    """Check a pasted reply or a server's address, and then have the names stored."""
    model, version = finished_model(visit), visit.version
    if "reply" in visit.fields:
        with notices.beside("reply"):
            question.pasted(model, reply := visit.text("reply"))
        task = tasks.Name(version.name, reply=reply)
    else:
        with notices.beside("server"):
            server = Server(visit.text("server"), visit.text("model"))
        if not server.is_local and "send" not in visit.fields:
            warning = naming.leaving(server.address, len(question.unnamed(model)))
            raise notices.FieldError(together([warning, say("To agree, tick the box.")]), "send")
        task = tasks.Name(version.name, visit.text("server"), server.model)
    visit.runner.require_idle(visit.project)
    views.store_in(visit.project, version)
    visit.start(task, visit.url("topics"), lambda: steering.prepare(visit.project, version))
