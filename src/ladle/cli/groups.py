"""The commands that compare groups of documents."""

import inspect
from dataclasses import replace
from pathlib import Path
from types import ModuleType
from typing import Any

from ladle.cli import printing, word_lists
from ladle.cli.answers import claimed_for, give, write
from ladle.cli.options import Display
from ladle.errors import LadleError
from ladle.estimator import LDA
from ladle.evaluate.comparisons import comparison_for
from ladle.evaluate.findings import is_clear
from ladle.evaluate.group_words import words_by
from ladle.evaluate.language import checked_language, language_of
from ladle.evaluate.prevalence import prevalence as shares_by_group
from ladle.locales import listed
from ladle.model.fitted import Model
from ladle.operations import coding, files
from ladle.options.groups import Question
from ladle.runs import jobs, results
from ladle.runtime.threads import allowed_jobs
from ladle.storage import tables

_CHARTS = {"panels": "prevalence", "intensity": "intensity", "heat-map": "heat_map"}


def effects(
    path: Path,
    n_themes: int | None,
    question: Question,
    of: str,
    n_seeds: int,
    output: Path | None,
    language: str | None,
    force: bool,
    display: Display,
) -> None:
    checked_language(language or "en")
    with claimed_for(output, force, path):
        model = results.opened(path, n_themes, on_disk=True)
        question = replace(question, controls=word_lists.columns(question.controls, model))
        found = coding.effects(model, question, of, n_seeds, allowed_jobs())
        spoken = language_of(model, language)
        give(found.table(), model, output, display, lambda plot: plot.effects(found.frame(spoken)))


def prevalence(
    path: Path,
    n_themes: int | None,
    question: Question,
    output: Path | None,
    chart: str,
    language: str | None,
    force: bool,
    display: Display,
) -> None:
    checked_language(language or "en")
    if chart not in _CHARTS:
        raise LadleError(
            "--chart is one of {charts}; not {chart!r}.", charts=listed(_CHARTS), chart=chart
        )
    if chart != "panels" and question.within:
        raise LadleError("--within needs a panel for each topic, so leave --chart out.")

    def draw(plot: ModuleType) -> Any:
        figure = getattr(plot, _CHARTS[chart])
        taken = vars(question).keys() & inspect.signature(figure).parameters
        return figure(
            LDA.from_model(model),
            language=language,
            **{name: getattr(question, name) for name in taken},
        )

    with claimed_for(output, force, path):
        model = results.opened(path, n_themes, on_disk=True)
        give(
            shares_by_group(model, comparison_for(model, question)).table(),
            model,
            output,
            display,
            draw,
        )


def words(
    path: Path,
    n_themes: int | None,
    question: Question,
    n_words: int,
    output: Path | None,
    force: bool,
    display: Display,
) -> None:
    if output is not None:
        tables.format_of(output)
    with claimed_for(output, force, path):
        model = results.opened(path, n_themes, on_disk=True)
        frame = (table := words_by(model, comparison_for(model, question), n_words)).frame()
        if output is not None:
            write(table, model, output, display)
    clear = frame[is_clear(frame)]
    if display.json:
        printing.print_json(printing.records(frame))
    elif output is None and len(clear):
        lists = clear.groupby(["topic", "name", "group"], sort=False)["word"].agg(list)
        printing.print_table(lists.rename("words").reset_index())
    printing.tell(f"{table.notes.text()} Words listed with q below 0.05: {len(clear):,}.")


def metadata(path: Path, file: Path, on: str, display: Display) -> None:
    added: list[str] = []

    def joining(model: Model) -> Model:
        new = files.with_metadata(model, file, on)
        before, after = (each.require_documents().corpus.metadata for each in (model, new))
        added.extend(after.columns.difference(before.columns, sort=False))
        return new

    jobs.change(path, joining, [file])
    if display.json:
        printing.print_json({"added": added})
    else:
        printing.print_line(f"Added the columns {', '.join(added)}.")
