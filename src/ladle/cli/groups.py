"""The commands that compare groups of documents."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from types import ModuleType
from typing import Any

import pandas as pd

from ladle.cli import printing, values
from ladle.cli.options import Display
from ladle.errors import LadleError, missing_extra
from ladle.estimator import LDA
from ladle.evaluate.effects import HOLDS_FROM, SIGNIFICANT, outcome
from ladle.evaluate.language import checked_language
from ladle.runs import jobs, results
from ladle.runs.claims import claimed
from ladle.storage import tables
from ladle.storage.atomic import replacing
from ladle.storage.sheets import Sheet

_FIGURES = (".png", ".svg", ".pdf")
_CHARTS = {"panels": "prevalence", "intensity": "intensity", "heat-map": "heat_map"}


def effects(
    path: Path,
    by: str,
    controls: Sequence[str] | None,
    options: dict[str, Any],
    output: Path | None,
    language: str | None,
    force: bool,
    display: Display,
) -> None:
    checked_language(language or "en")
    with _claimed(output, force, path):
        lda = results.opened(path, on_disk=True)
        columns = values.columns(controls, lda.model_)
        table = lda.effects(by, controls=columns, **options)
        _write(output, lda, table, lambda plot: plot.effects(table, language=language), display)
    if display.json:
        printing.print_json(printing.records(table))
    elif output is None:
        numbers = table.select_dtypes(float).map(lambda value: f"{value:.3g}", na_action="ignore")
        printing.print_table(table.assign(**numbers))
    is_clear = table["q_value"] < SIGNIFICANT
    found = f"{is_clear.sum()} of {table['q_value'].count()} tests have q below 0.05."
    if not is_clear.any():
        found += f" {outcome(table, table.attrs['cluster']).en}"
    if "holds" in table and is_clear.any():
        n_holding = (table["holds"][is_clear] >= HOLDS_FROM).sum()
        found += f" {n_holding} of those hold in at least two thirds of the refits."
    printing.tell(f"{table.attrs['description']} {found}")


def prevalence(
    path: Path,
    by: str,
    options: dict[str, Any],
    output: Path | None,
    chart: str,
    language: str | None,
    force: bool,
    display: Display,
) -> None:
    checked_language(language or "en")
    if chart not in _CHARTS:
        raise LadleError(f"--chart is one of {', '.join(_CHARTS)}; not {chart!r}.")
    if chart != "panels" and options["within"]:
        raise LadleError("--within needs a panel for each topic, so leave --chart out.")

    def draw(plot: ModuleType) -> Any:
        unused = () if chart == "panels" else ("within", "cluster")  # these have no intervals
        given = {name: value for name, value in options.items() if name not in unused}
        return getattr(plot, _CHARTS[chart])(lda, by, language=language, **given)

    with _claimed(output, force, path):
        lda = results.opened(path, on_disk=True)
        table = lda.prevalence(by, **options)
        _write(output, lda, table, draw, display)
    if display.json:
        printing.print_json(printing.records(table))
    elif output is None:
        shares = table[["low", "high"]].map("{:.1%}".format, na_action="ignore")
        printing.print_table(table.assign(**shares))
    printing.tell(table.attrs["description"])


def words(
    path: Path,
    by: str,
    n_words: int,
    options: dict[str, Any],
    output: Path | None,
    force: bool,
    display: Display,
) -> None:
    if output is not None:
        tables.format_of(output)
    with _claimed(output, force, path):
        table = results.opened(path, on_disk=True).words_by(by, n_words, **options)
        if output is not None:
            tables.write_table(output, Sheet("Words by group", [tables.columns_of(table)]))
            printing.tell(f"Wrote {output}", display)
    clear = table[table["q_value"] < SIGNIFICANT]
    if display.json:
        printing.print_json(printing.records(table))
    elif output is None and len(clear):
        lists = clear.groupby(["topic", "name", "group"], sort=False)["word"].agg(list)
        printing.print_table(lists.rename("words").reset_index())
    printing.tell(f"{table.attrs['description']} Words listed with q below 0.05: {len(clear):,}.")


def metadata(path: Path, file: Path, on: str, display: Display) -> None:
    added = jobs.add_metadata(path, file, on)
    if display.json:
        printing.print_json({"added": added})
    else:
        printing.say(f"Added the columns {', '.join(added)}.")


def _claimed(output: Path | None, force: bool, model: Path) -> AbstractContextManager[None]:
    if output is None:
        return nullcontext()
    if output.suffix.lower() not in ("", *tables.SUFFIXES, *_FIGURES):
        raise LadleError(
            f"-o takes a table ({', '.join(tables.SUFFIXES)}) or a figure "
            f"({', '.join(_FIGURES)}), not {output.suffix}."
        )
    return claimed(output.parent, [output.name], force, values.paths_in(model))


def _write(
    output: Path | None,
    lda: LDA,
    table: pd.DataFrame,
    draw: Callable[[ModuleType], Any],
    display: Display,
) -> None:
    if output is None:
        return
    if output.suffix.lower() in _FIGURES:
        try:
            from ladle import plot
        except ImportError:
            raise missing_extra("A figure", "plot") from None
        with replacing(output) as file:
            draw(plot).savefig(file, format=output.suffix[1:].lower(), dpi=300)
    else:
        if "name" not in table and tables.format_of(output) == ".xlsx":
            table = table.assign(name=lda.topics()["name"].to_numpy()[table["topic"]])
        shares = {"share", "estimate", "std_error", "low", "high"}
        sheet = Sheet("Topics by group", [tables.columns_of(table)], shares, {"name": 32})
        tables.write_table(output, sheet)
    printing.tell(f"Wrote {output}", display)
