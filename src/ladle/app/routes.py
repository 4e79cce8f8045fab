"""Which function answers each address, and what happens if it fails."""

import traceback
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from anyio import from_thread
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import QueryParams
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from ladle.app import labels, notices
from ladle.app.runner import Runner
from ladle.app.screens import (
    cleaning,
    codebook,
    coding,
    counts,
    downloads,
    first_fit,
    fitting,
    groups,
    keeping,
    managing,
    new_texts,
    outline,
    steering,
    texts,
    versions,
)
from ladle.app.visits import NotFoundError, Visit
from ladle.errors import LadleError
from ladle.evaluate.language import checked_language
from ladle.locales import Language
from ladle.runtime.progress import Event, listening

# An action returns the address to go to, None to stay, or a file.
Answer = Callable[[Visit], Response | str | None]
PAGES: dict[str, Answer] = {
    "": managing.home,
    "open": managing.latest_step,
    "project": managing.project,
    "state": keeping.state,
    "current-names": keeping.current_names,
    "report": downloads.report,
    "texts": texts.texts,
    "words": cleaning.words,
    "fit": fitting.form,
    "status": fitting.status,
    "topics": steering.topics,
    "documents": steering.documents,
    "compare": versions.compare,
    "names": outline.screen,
    "counts": counts.counts,
    "code": coding.screen,
    "margin": coding.margin,
    "codebook": codebook.screen,
    "groups": groups.groups,
    "time": groups.time,
    "new-texts": new_texts.new_texts,
    "take": downloads.offers,
    "file": downloads.stored_file,
}
ACTIONS: dict[str, Answer] = {
    "demo": texts.demo,
    "read": texts.read,
    "begin": first_fit.answer,
    "keep": keeping.keep,
    "undo": keeping.undo,
    "remove": managing.remove,
    "restore": managing.restore,
    "set-aside": managing.set_aside,
    "clean": cleaning.change,
    "empty-list": cleaning.empty,
    "sample-more": steering.sample_more,
    "start": fitting.start,
    "choose": fitting.choose,
    "stop": fitting.stop,
    "dismiss": fitting.dismiss,
    "go-on": steering.go_on,
    "change": steering.change,
    "apply-changes": steering.apply_changes,
    "move-topic": outline.move,
    "ask-names": outline.ask,
    "draw": coding.draw,
    "code-text": coding.save,
    "add-codes": codebook.add,
    "rename-code": codebook.rename,
    "sample": codebook.sample,
    "refit": groups.refit,
    "evolve": groups.evolve,
    "apply-again": new_texts.again,
    "other-column": new_texts.other_column,
    "take-result": new_texts.download,
    "make": downloads.make,
}
UPLOADS: dict[str, Answer] = {
    "bring": texts.upload,
    "bring-list": cleaning.upload,
    "bring-vocabulary": texts.upload_vocabulary,
    "apply": new_texts.upload,
    "bring-codes": codebook.upload,
}
MOST_FORM_BYTES = 10_000_000


class Routes:
    def __init__(self, root: Path, runner: Runner) -> None:
        self._root, self._runner = root, runner
        self._activities: dict[int, Event] = {}  # of the requests that are being answered

    def application(self) -> Starlette:
        return Starlette(
            routes=[
                Route("/activity", self._activity),
                Route("/{screen:path}", self._answer, methods=["GET", "POST"]),
            ]
        )

    async def _activity(self, request: Request) -> Response:
        latest = next(reversed(self._activities.copy().values()), None)
        return JSONResponse(labels.progress(latest).text(_language_of(request)))

    async def _answer(self, request: Request) -> Response:
        visit = Visit(
            self._root,
            self._runner,
            _language_of(request),
            request.path_params["screen"],
            request.query_params,
            _chunks(request.stream()),
            is_refresh="Ladle-Refresh" in request.headers,
        )
        return await run_in_threadpool(self._answered, visit, request.method == "POST")

    def _answered(self, visit: Visit, is_action: bool) -> Response:
        def record(event: Event) -> None:
            self._activities[id(visit)] = event

        try:
            answer = (ACTIONS | UPLOADS if is_action else PAGES).get(visit.screen)
            if answer is None:
                raise NotFoundError("There is no such page in the app.")
            if visit.screen in ACTIONS:
                visit.fields = QueryParams([*visit.fields.multi_items(), *_form(visit.body)])
            if not is_action:
                visit.began_at = visit.revision()
            with listening(record):
                result = answer(visit)
            return result if isinstance(result, Response) else JSONResponse({"next": result})
        except versions.UnfinishedError as error:
            return _failure(visit, error, True) if is_action else visit.page("unfinished")
        except Exception as error:
            return _failure(visit, error, is_action)
        finally:
            self._activities.pop(id(visit), None)


def _failure(visit: Visit, error: Exception, is_action: bool) -> Response:
    status = 404 if isinstance(error, NotFoundError) else 422
    if not isinstance(error, notices.EXPECTED):
        status = 500
        traceback.print_exception(error)
    problem = notices.problem_of(error)
    if is_action:
        message = visit.message(problem.message).encode(errors="replace").decode()
        return JSONResponse({"problem": message, "field": problem.field}, status)
    if problem.damaged:
        managing.damaged.add(str(problem.damaged))
    response = visit.page("failure", problem=problem)
    response.status_code = status
    return response


def _chunks(stream: AsyncIterator[bytes]) -> Iterator[bytes]:
    """Hand a request's body to a worker thread. A body that is cut off just ends."""

    async def following() -> bytes | None:
        with suppress(ClientDisconnect):
            return await anext(stream, None)
        return None

    return iter(lambda: from_thread.run(following), None)


def _form(body: Iterator[bytes]) -> list[tuple[str, Any]]:
    data = bytearray()
    for chunk in body:
        data += chunk
        if len(data) > MOST_FORM_BYTES:
            raise LadleError(
                "The app takes up to {n} MB of typed text.", n=MOST_FORM_BYTES // 10**6
            )
    return QueryParams(bytes(data)).multi_items()


def _language_of(request: Request) -> Language:
    """Return the language that was chosen on a page, or else the browser's first."""
    first = request.headers.get("accept-language", "").replace(";", ",").partition(",")[0]
    parts = first.split("-")
    for asked in request.cookies.get("ladle-language"), "-".join(parts[:2]), parts[0]:
        with suppress(LadleError):
            return checked_language(asked)
    return "en"
