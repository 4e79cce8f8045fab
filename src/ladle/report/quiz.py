"""The page of intrusion tasks, and the files of answers that raters download from it."""

from collections.abc import Iterable, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import msgspec

from ladle.errors import LadleError
from ladle.evaluate import intrusion
from ladle.evaluate.intrusion import QuizScores, Task
from ladle.evaluate.language import language_of
from ladle.evaluate.topics import names
from ladle.model import Model
from ladle.readers.decoding import TextFile
from ladle.report import pages
from ladle.storage.atomic import replacing

_MOST_BYTES = 1_000_000  # of a file of answers


class Answers(msgspec.Struct):
    quiz: str
    rater: str
    answers: dict[int, int]  # from a task's place to the place of the option that was chosen


def write(model: Model, path: Path, language: str | None) -> None:
    if path.suffix.lower() not in (".html", ".htm", ""):
        raise LadleError("A quiz is an .html page, not {suffix}.", suffix=path.suffix)
    tasks = intrusion.tasks_of(model)
    html = pages.rendered(
        "report/quiz.html",
        language_of(model, language),
        pages.scripts("report", ["quiz"]),
        name=intrusion.name_of(tasks),
        tasks=[{"kind": task.kind, "options": task.options, "text": task.text} for task in tasks],
    )
    with replacing(path) as file:
        file.write(html.encode(errors="replace"))


def score(model: Model, paths: Any) -> QuizScores:
    given = paths if isinstance(paths, Iterable) and not isinstance(paths, str) else [paths]
    tasks, raters = intrusion.tasks_of(model), dict[str, tuple[Path, Answers]]()
    for path in given:
        if not isinstance(path, str | PathLike):
            raise LadleError("Give the paths of the files that raters downloaded from the quiz.")
        found = _read(file := Path(path).expanduser(), tasks)
        if (rater := found.rater.strip().casefold()) in raters:
            raise LadleError(
                "{earlier} and {file} are both from the rater {rater!r}. Give one file for each "
                "rater.",
                earlier=raters[rater][0],
                file=file,
                rater=found.rater,
            )
        raters[rater] = file, found
    table, overall = intrusion.scored(
        tasks, [each.answers for _, each in raters.values()], names(model)
    )
    sentence, language = intrusion.described(overall, len(raters)), language_of(model)
    text = sentence if language == "en" else f"{sentence}\n{sentence.text(language)}"
    return QuizScores(table, overall, len(raters), text)


def _read(path: Path, tasks: Sequence[Task]) -> Answers:
    if not path.is_file():
        raise LadleError("There is no file of answers {path}.", path=path)
    try:
        text = TextFile(path).read() if path.stat().st_size <= _MOST_BYTES else ""
        found = msgspec.json.decode(text, type=Answers)
    except (ValueError, RecursionError) as error:
        raise LadleError(
            "{path} is not a file of answers as the quiz's page downloads it: {error}",
            path=path,
            error=error,
        ) from None
    if found.quiz != intrusion.name_of(tasks):
        raise LadleError(
            "{path} answers another model's quiz. Score it with the model that wrote its page, as "
            "it was then, and with its documents if it had them.",
            path=path,
        )
    for place, chosen in found.answers.items():
        if not (0 <= place < len(tasks) and 0 <= chosen < len(tasks[place].options)):
            raise LadleError("{path} has an answer that its quiz doesn't offer.", path=path)
    return found
