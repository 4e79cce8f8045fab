"""One request: what it asks for, and the page that answers it."""

import os
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from starlette.datastructures import QueryParams
from starlette.responses import HTMLResponse

from ladle.app import labels, notices
from ladle.app.choices import Choices
from ladle.app.projects import INPUT, Project, Version, projects_in
from ladle.app.runner import Job, Runner
from ladle.app.tasks import Task
from ladle.app.titles import version_labels, version_title
from ladle.errors import LadleError, whole_number
from ladle.locales import Language, say, verbatim
from ladle.report import pages


class NotFoundError(LadleError):
    pass


@dataclass
class Visit:
    """`fields` are those of the address, and then of the form. `body` is an upload's."""

    root: Path
    runner: Runner
    language: Language
    screen: str
    fields: QueryParams
    body: Iterator[bytes]
    is_refresh: bool = False  # an open page asks, and shows only the live parts of the answer
    began_at: str = ""  # the revision, before anything was read for the answer

    def text(self, field: str) -> str:
        return self.fields.get(field, "").strip()

    def number(self, field: str, lowest: int, highest: int | None = None) -> int:
        return typed_number(self.text(field), field, lowest, highest)

    @cached_property
    def project(self) -> Project:
        """The project that is asked for. Its name is looked up, and never becomes a path."""
        if project := projects_in(self.root).get(self.fields.get("project", "")):
            return project
        raise NotFoundError("There is no such project in the app's folder.")

    @cached_property
    def version(self) -> Version:
        """The version that is asked for, or else the latest."""
        versions = self.project.versions()
        if version := versions.get(self.fields.get("version") or next(reversed(versions), "")):
            return version
        raise NotFoundError("This project has no such version.")

    @cached_property
    def job(self) -> Job | None:
        return self.runner.job_of(self.project) if "project" in self.fields else None

    def revision(self) -> str:
        """Return what changes whenever a page of this project, or the first page, may have."""
        if "project" not in self.fields:
            return str(self.root.stat().st_mtime_ns)
        if (project := projects_in(self.root).get(self.fields["project"])) is None:
            return "removed"
        job = self.runner.job_of(project)
        return f"{project.revision()} {job and (job.began, job.state)}"

    def _choices(self) -> Choices:
        with suppress(LadleError):  # the page that says that they are damaged needs none
            return self.project.choices()
        return Choices()

    def keeping(self) -> dict[str, str]:
        """Return what keeping.js needs."""
        return {"address": self.url("keep"), "state": self.url("state"), "revision": self.began_at}

    def _has_found(self, name: str) -> bool:
        """Tell whether the project or the version was looked up, and exists."""
        return name in vars(self)

    def url(self, screen: str, **fields: Any) -> str:
        """Return a screen's address in this project, and in this version if there is one."""
        version = self.version.name if self._has_found("version") else self.fields.get("version")
        place = {"project": self.fields.get("project"), "version": version} | fields
        given = {name: value for name, value in place.items() if value is not None}
        return f"/{screen}?{urlencode(given, doseq=True)}"

    def message(self, said: str) -> str:
        """Translate one of the library's messages, and call files as the user knows them."""
        text = verbatim(said).text(self.language, labels.spelling(self.language))
        if self._has_found("project"):
            for folder in self.project.folder / INPUT, self.project.folder, INPUT:
                text = text.replace(f"{folder}{os.sep}", "")
        return text

    def start(self, task: Task, destination: str, afterwards: Callable[[], object] = bool) -> None:
        job = Job(task, self.text("origin"), destination)
        self.runner.start(self.project, job, afterwards)

    def is_at(self, address: str) -> bool:
        screen, _, query = address.partition("?")
        version = self.version.name if self._has_found("version") else None
        return (screen, QueryParams(query).get("version")) == (f"/{self.screen}", version)

    def page(
        self,
        template: str,
        views: Sequence[str] = (),
        scripts: Sequence[str] = (),
        data: dict[str, Any] | None = None,
        **values: Any,
    ) -> HTMLResponse:
        """Render a page. `views` are scripts of the report, and `scripts` are the app's own."""
        script = pages.scripts("report", ["elements", *views])
        script += pages.scripts("app", ["keeping", "live", "forms", "progress", *scripts])
        if self._has_found("project") and self.job and self.job.state == "done":
            self.job.is_seen |= self.is_at(self.job.destination) and not self.is_refresh
        phrases = pages.phrases_in(script, self.language)
        data = (data or {}) | {"language": self.language, "phrases": phrases}
        data["keeping"] = self.keeping()
        if self._has_found("version"):
            data["version"] = self.version.name
        html = pages.rendered(
            f"app/pages/{template}.html",
            self.language,
            script,
            visit=self,
            project=self.project if self._has_found("project") else None,
            has_server=True,
            own_style=pages.source("app/pages/app.css"),
            labels=labels.LABELS,
            version_title=version_title,
            version_labels=version_labels,
            choices=self._choices() if self._has_found("project") else Choices(),
            data=data,
            packed=pages.packed(data, labels.spelling(self.language)),
            spell=labels.spelling(self.language),
            **values,
        )
        return HTMLResponse(html.encode(errors="replace"))


def typed_number(typed: str, field: str, lowest: int, highest: int | None = None) -> int:
    """Read a whole number. A fault is shown beside the field."""
    text = unicodedata.normalize("NFKC", typed).strip()
    value = int(text) if text.isdecimal() and len(text) < 20 else text
    with notices.beside(field):
        return whole_number(value, say("This"), lowest, highest)
