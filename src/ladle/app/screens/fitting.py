"""Starting a fit, choosing the number of topics, and following the work."""

import re
import time
from contextlib import suppress
from pathlib import Path

from starlette.responses import JSONResponse, RedirectResponse, Response

from ladle.app import labels, loaded, notices, project_names, records, tasks, word_lists
from ladle.app.choices import Choices
from ladle.app.projects import Project
from ladle.app.screens import steering
from ladle.app.visits import Visit, typed_number
from ladle.corpus import Corpus
from ladle.corpus.variables import leading_columns
from ladle.errors import LadleError, missing_extra
from ladle.locales import listed, message_of, say
from ladle.options.fitting import MAX_TOPICS
from ladle.readers.intake import SOURCE
from ladle.readers.manifest import MODEL
from ladle.runtime.platforms import scratch_folder
from ladle.text.encoder import SHORT_TEXT, can_run_default
from ladle.text.several_languages import codes_of
from ladle.training.side_input import SideInput
from ladle.training.starting import Recipe
from ladle.training.topic_count import AUTO

_MOST_SEED = 2**32 - 1  # which a page's script holds exactly
_MOST_CANDIDATES = 20  # numbers of topics, each of which costs three fits


def form(visit: Visit) -> Response:
    project, choices = visit.project, visit.project.choices()
    try:
        corpus = loaded.preview(project, choices).corpus
    except LadleError:
        if not project.has_input:
            raise
        return RedirectResponse(visit.url("texts"), 303)
    evidence = records.read(project.file(tasks.EVIDENCE), tasks.Evidence)
    return visit.page(
        "fit",
        columns=[name for name in leading_columns(corpus) if name != SOURCE],
        evidence=evidence if evidence and tasks.is_evidence_for(evidence, choices) else None,
        no_encoder="" if can_run_default() else message_of(missing_extra("light-encoder")),
        languages=listed(codes_of(corpus.steps.languages))
        if corpus.steps and corpus.steps.languages
        else None,
        are_short=are_short(corpus),
    )


def are_short(corpus: Corpus) -> bool:
    return corpus.excerpts is not None and len(corpus.words) < SHORT_TEXT * len(corpus)


def _final_choices(visit: Visit) -> Choices:
    """Return what a fit needs of the choices, once all that was typed has joined them."""
    project = visit.project
    visit.runner.require_idle(project)
    with project.choosing() as choices:
        word_lists.add_all_typed(choices)
        loaded.preview(project, choices)
        choices.begins_at_once = False
    return Choices(choices.reading, choices.words, choices.fitting)


def _seed(choices: Choices) -> int:
    return typed_number(choices.fitting.seed, "seed", 0, _MOST_SEED)


def start(visit: Visit) -> None:
    project, choices = visit.project, _final_choices(visit)
    typed = choices.fitting.k.strip()
    given, seed = typed_number(typed, "k", 1, MAX_TOPICS) if typed else None, _seed(choices)
    _check_steering(project, choices, given or MAX_TOPICS)
    source, vectors = project.relative(loaded.source_of(project)), _embedded(project, choices)
    for latest in list(project.versions().values())[-1:]:
        with suppress(LadleError):  # names that only its file has are to follow too
            project_names.typed_in(project, latest, loaded.model_of(latest))
    with project.lock:
        visit.runner.require_idle(project)
        version = project.new_version()
        if choices.fitting.keywords.strip():
            _write_keywords(version.folder, choices)
        task = tasks.Fit(version.name, source, choices, given or AUTO, seed, vectors)
        steering.begin(visit, version, task)


def _write_keywords(folder: Path, choices: Choices) -> Path:
    # The mark at its start leaves no doubt about the encoding of a short file.
    (path := folder / tasks.KEYWORDS).write_text(choices.fitting.keywords, "utf-8-sig", newline="")
    return path


def _check_steering(project: Project, choices: Choices, n_topics: int) -> None:
    """Check codes and keywords before the fit, so that a fault is shown beside its field."""
    corpus, fitting = loaded.preview(project, choices).corpus, choices.fitting
    side = SideInput(labels=fitting.labels or None)
    with notices.beside("labels"):
        side.labelled(corpus, n_topics)
    if fitting.keywords.strip():
        with scratch_folder() as scratch:
            path = _write_keywords(Path(scratch), choices)
            try:
                Recipe(n_topics, keywords=path).start(corpus, side=side)
            except LadleError as error:
                message = message_of(error).replacing(str(path), say("Keywords"))
                raise notices.FieldError(message, "keywords") from None


def _embedded(project: Project, choices: Choices) -> str | None:
    """Return an earlier model that holds the vectors of the same texts."""

    def texts_of(choices: Choices) -> object:
        words = choices.words
        unanswered = words.no_answer, words.reads_placeholders
        return choices.reading, words.drop_duplicates, unanswered, choices.fitting.encoder

    def has_the_same_lines(path: Path) -> bool:
        steps = loaded.preview(project, choices).corpus.steps
        unread = loaded.model_at(path).sources.unread_lines
        return set(unread) == set(steps.repeated if steps else ())

    for version in project.versions().values() if choices.fitting.encoder else ():
        task, path = version.task, version.file(MODEL)
        is_alike = isinstance(task, tasks.Fit) and texts_of(task.choices) == texts_of(choices)
        if (
            is_alike
            and path.exists()
            and path.stat().st_mtime > loaded.source_of(project).stat().st_mtime
            and has_the_same_lines(path)
        ):
            return project.relative(path)
    return None


def choose(visit: Visit) -> None:
    project, choices = visit.project, _final_choices(visit)
    typed = re.split(r"[\s,;，；、]+", choices.fitting.candidates)
    candidates = {typed_number(each, "candidates", 1, MAX_TOPICS) for each in typed if each}
    if not 2 <= len(candidates) <= _MOST_CANDIDATES:
        said = say("Give from 2 to {most} numbers to compare.", most=_MOST_CANDIDATES)
        raise notices.FieldError(said, "candidates")
    source = project.relative(loaded.source_of(project))
    visit.start(tasks.Choose(source, choices, sorted(candidates), _seed(choices)), visit.url("fit"))


def status(visit: Visit) -> Response:
    if (job := visit.job) is None:
        return JSONResponse({"state": "none"})
    event, stage = job.event, labels.progress(job.event)
    if job.state == "stopping":
        stage = say("Stopping, and saving the work so far")
    share = event.done / event.total if event and event.total else None
    if isinstance(job.task, tasks.Choose) and job.notes:  # one comes as each of its fits begins
        share = (len(job.notes) - 1) / (tasks.N_SEEDS * len(job.task.candidates))
    return JSONResponse(
        {
            "state": job.state,
            "stage": stage.text(visit.language),
            "detail": " · ".join(map(visit.message, [*job.notes[-1:], *job.warnings[-1:]])),
            "share": share,
            "seconds": round(time.monotonic() - job.began),
            "origin": job.origin,
            "destination": job.destination,
        }
    )


def stop(visit: Visit) -> None:
    visit.runner.stop(visit.project.folder)


def dismiss(visit: Visit) -> None:
    visit.runner.forget(visit.project)
