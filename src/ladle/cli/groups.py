"""The commands that compare groups of documents."""

import inspect
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from ladle.cli import printing, values, word_lists
from ladle.cli.options import Display
from ladle.errors import LadleError, missing_extra
from ladle.estimator import LDA
from ladle.evaluate import columns
from ladle.evaluate.comparisons import comparison_for
from ladle.evaluate.findings import is_clear
from ladle.evaluate.group_words import words_by
from ladle.evaluate.language import checked_language, language_of
from ladle.evaluate.prevalence import prevalence as shares_by_group
from ladle.evaluate.tables import Table
from ladle.evaluate.topics import names
from ladle.locales import listed
from ladle.model.fitted import Model
from ladle.operations import files
from ladle.options.groups import Question
from ladle.report.workbook import Sheets
from ladle.runs import jobs, results
from ladle.runs.locks import claimed
from ladle.runtime.threads import allowed_jobs
from ladle.storage import tables
from ladle.storage.atomic import replacing
from ladle.studies.refits import seeded_effects

_FIGURES = (".png", ".svg", ".pdf")
_CHARTS = {"panels": "prevalence", "intensity": "intensity", "heat-map": "heat_map"}


def effects(
    path: Path,
    question: Question,
    n_seeds: int,
    output: Path | None,
    language: str | None,
    force: bool,
    display: Display,
) -> None:
    checked_language(language or "en")
    with _claimed(output, force, path):
        model = results.opened(path, on_disk=True)
        question = replace(question, controls=word_lists.columns(question.controls, model))
        found = seeded_effects(model, question, n_seeds, allowed_jobs())
        spoken = language_of(model, language)
        _give(found.table(), model, output, display, lambda plot: plot.effects(found.frame(spoken)))


def prevalence(
    path: Path,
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

    with _claimed(output, force, path):
        model = results.opened(path, on_disk=True)
        _give(
            shares_by_group(model, comparison_for(model, question)).table(),
            model,
            output,
            display,
            draw,
        )


def words(
    path: Path, question: Question, n_words: int, output: Path | None, force: bool, display: Display
) -> None:
    if output is not None:
        tables.format_of(output)
    with _claimed(output, force, path):
        model = results.opened(path, on_disk=True)
        frame = (table := words_by(model, comparison_for(model, question), n_words)).frame()
        if output is not None:
            _write(table, model, output, display)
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


def _claimed(output: Path | None, force: bool, model: Path) -> AbstractContextManager[None]:
    if output is None:
        return nullcontext()
    if output.suffix.lower() not in ("", *tables.SUFFIXES, *_FIGURES):
        raise LadleError(
            "-o takes a table ({suffixes}) or a figure ({figures}), not {suffix}.",
            suffixes=listed(tables.SUFFIXES),
            figures=listed(_FIGURES),
            suffix=output.suffix,
        )
    return claimed(output.parent, [output.name], force, values.paths_in(model))


def _give(
    table: Table,
    model: Model,
    output: Path | None,
    display: Display,
    draw: Callable[[ModuleType], Any],
) -> None:
    """Print the table, or write it or its figure to `output`."""
    if output is not None and output.suffix.lower() in _FIGURES:
        try:
            from ladle import plot
        except ImportError:
            raise missing_extra("plot") from None
        with replacing(output) as file:
            draw(plot).savefig(file, format=output.suffix[1:].lower(), dpi=300)
        printing.tell(f"Wrote {output}", display)
    elif output is not None:
        _write(table, model, output, display)
    if display.json:
        printing.print_json(printing.records(table.frame()))
    elif output is None:
        printing.print_table(table)
    printing.tell(table.notes)


def _write(table: Table, model: Model, output: Path, display: Display) -> None:
    """Write a table. Programs read it, so its columns keep their names from Python."""
    written = {column._replace(sheet_name=None): cells for column, cells in table.columns.items()}
    if "name" not in table.frame() and tables.format_of(output) == ".xlsx":
        written[columns.NAME] = np.array(names(model), object)[table.columns[columns.TOPIC]]
    tables.write_table(output, Sheets().of(table._replace(columns=written)))
    printing.tell(f"Wrote {output}", display)
