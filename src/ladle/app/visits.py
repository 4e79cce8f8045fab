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
from ladle.app.projects import INPUT, Project, Version, number_of, projects_in
from ladle.app.runner import Job, Runner
from ladle.app.tasks import Change, Fit, Task
from ladle.errors import LadleError, whole_number
from ladle.locales import Language, Message, joined, say, verbatim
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

    def text(self, field: str) -> str:
        return self.fields.get(field, "").strip()

    def number(self, field: str, lowest: int, highest: int | None = None, typed: str = "") -> int:
        """Return the field's number, or one of several that were `typed` in it."""
        text = unicodedata.normalize("NFKC", typed or self.text(field))
        value = int(text) if text.isdecimal() and len(text) < 20 else text
        with notices.beside(field):
            return whole_number(value, say("This"), lowest, highest)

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
        script += pages.scripts("app", ["forms", "progress", *scripts])
        if self._has_found("project") and self.job and self.job.state == "done":
            self.job.is_seen |= self.is_at(self.job.destination)
        phrases = pages.phrases_in(script, self.language)
        data = (data or {}) | {"language": self.language, "phrases": phrases}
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
            version_label=version_label,
            data=data,
            packed=pages.packed(data, labels.spelling(self.language)),
            spell=labels.spelling(self.language),
            **values,
        )
        return HTMLResponse(html.encode(errors="replace"))


def version_label(version: Version) -> Message:
    """Return a version's title, and how it came about."""
    parts = [version_title(version.name)]
    with suppress(LadleError):  # a damaged record must not hide the other versions
        if isinstance(task := version.task, Fit):
            is_given = isinstance(task.n_topics, int)
            parts.append(
                say("{n} topics", n=task.n_topics) if is_given else say("topics and themes")
            )
        elif isinstance(task, Change):
            parts.append(say("changed from {version}", version=version_title(task.parent)))
        if version.lacks_results:
            parts.append(say("not finished"))
    return joined(parts, verbatim(" · "))


def version_title(name: str) -> Message:
    if number := number_of(name):
        return say("Version {number}", number=number)
    return say("The original") if name == "." else verbatim(name)
